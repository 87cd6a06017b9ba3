"""`rapport react`: a humanoid's reaction to a recorded person."""

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rapport.errors import RapportError
from rapport.ui.commands.batches import AsJson, Formats, Out, RobotName, motion_report, run_batch, summary

if TYPE_CHECKING:
    from rapport.control.humanoid.batch import Job
    from rapport.control.humanoid.reaction.search import Search
    from rapport.evaluation.reactions.performance import Performer

Count = Annotated[int, Option("-k", min=1, max=1024, help="Candidates in each search. 1 is no search.")]
Weights = Annotated[Path | None, Option(help="A folder from `rapport train reactions`.")]
Generator = Annotated[str | None, Option(help="Your own generator, as module:Class.")]
Candidates = Annotated[Path | None, Option(help="A folder of clips made elsewhere, to choose among.")]
Swap = Annotated[bool, Option("--swap", help="Exchange the roles of actor and reactor.")]
Seed = Annotated[int, Option(min=0, help="Seeds everything that is drawn at random.")]


def react(
    pairs: Annotated[
        list[Path], Argument(help="Pair (.npz), Inter-X or InterHuman (.npy) files, or folders.")
    ],
    robot: RobotName = "g1",
    k: Count = 16,
    out: Out = None,
    formats: Formats = None,
    video: Annotated[Path | None, Option(help="Also film the reaction, as .mp4 or .gif.")] = None,
    picture: Annotated[bool, Option("--picture", help="Also draw one search's candidates, as .png.")] = False,
    kind: Annotated[
        str | None, Option(help="The class, such as handshake, so that it is not predicted.")
    ] = None,
    physics: Annotated[
        bool | None,
        Option(help="Perform it in physics (g1), or not. By default, if the tracker is downloaded."),
    ] = None,
    weights: Weights = None,
    generator: Generator = None,
    candidates: Candidates = None,
    swap: Swap = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Search for a humanoid's reaction to a recorded person."""
    from rapport.control.humanoid.batch import plan_jobs
    from rapport.control.humanoid.reaction.pairs import pair_files, read_pair
    from rapport.control.humanoid.result import FILMS

    @cache
    def performer() -> Performer:
        from rapport.evaluation.reactions.performance import Performer

        search = make_search(robot, k, weights, generator, candidates)
        search.check_kind(kind)
        return Performer(search, physics)

    def work(job: Job, pair: Any) -> dict[str, Any]:
        done, outputs = performer().perform(pair, kind, seed), list(job.outputs)
        for message in done.report["messages"]:
            print(f"rapport: {job.source}: {message}.", file=sys.stderr)
        for output in outputs:
            done.reaction.motion(reached=output.suffix.lower() in FILMS).save(output)
        if picture and done.window:
            from rapport.control.humanoid.reaction.picture import draw_candidates

            outputs.append(outputs[0].with_suffix(".png"))
            draw_candidates(done.window, outputs[-1])
        return motion_report(done.reaction.motion(), outputs) | done.report

    jobs = plan_jobs(pairs, out, formats or [], video, Path(robot).stem, lambda folder: pair_files([folder]))
    run_batch(
        jobs, "reacted to", lambda path: read_pair(path, swap), performer, work, None if as_json else _summary
    )


def make_search(
    robot: str, k: int, weights: Path | None, generator: str | None, candidates: Path | None
) -> Search:
    from rapport.control.humanoid import load_robot
    from rapport.control.humanoid.reaction.generator import ClipGenerator, load_generator
    from rapport.control.humanoid.reaction.networks import Networks
    from rapport.control.humanoid.reaction.search import Search

    if generator and candidates:
        raise RapportError("give --generator or --candidates, not both.")
    networks = Networks.load(weights)
    source = load_generator(generator) if generator else ClipGenerator(candidates) if candidates else None
    return Search(load_robot(robot), networks, source, k, selector="joint" if k > 1 else "first")


def _summary(report: dict[str, Any]) -> str:
    performed = "played kinematically, without physics"
    if "tracked" in report:
        performed = "tracked in physics" if report["tracked"] else "NOT tracked in physics"
    return (
        f"{summary(report)}\n  seen as {', '.join(dict.fromkeys(report['labels'])) or 'nothing'}; "
        f"nearest hands {100 * report['hand_gap_m']:.0f} cm, retreat {100 * report['retreat_m']:.0f} cm; "
        f"{report['window_ms']:.0f} ms a search; {performed}"
    )
