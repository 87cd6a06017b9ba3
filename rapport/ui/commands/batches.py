"""What `retarget` and `react` share: their options, the run over many files, and the report on each."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from rapport.errors import RapportError

if TYPE_CHECKING:
    from rapport.control.humanoid import RobotMotion
    from rapport.control.humanoid.batch import Job

RobotName = Annotated[str, Option(help="g1, h1_2, talos, or a robot's YAML file.")]
Out = Annotated[Path | None, Option(help="A file whose ending chooses the format, or a folder.")]
Formats = Annotated[
    list[str] | None,
    Option("--format", help="npz (the default), pkl (GMR), csv (mjlab), mp4 or gif. Repeatable."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object for each input.")]

Report = dict[str, Any]


def run_batch(
    jobs: list[Job],
    participle: str,
    read: Callable[[Path], Any],
    prepare: Callable[[], object],
    work: Callable[[Job, Any], Report],
    in_words: Callable[[Report], str] | None,
) -> None:
    """Print a report on each job, in words or as JSON.

    A bad file is refused without the wait for `prepare`, and the others still run. An error there ends the batch.
    """
    failed = 0
    for job in _with_progress(jobs):
        report: Report = {"input": str(job.source), "valid": False, "frames": 0}
        try:
            content = read(job.source)
        except RapportError as error:
            report["error"] = str(error)
        else:
            prepare()
            try:
                report |= work(job, content)
            except RapportError as error:
                report["error"] = str(error)
        if "error" in report:
            failed += 1
            print(f"rapport: {report['error']}", file=sys.stderr)
        if not in_words:
            rounded = {
                key: round(value, 5) if isinstance(value, float) else value for key, value in report.items()
            }
            print(json.dumps(rounded), flush=True)
        elif "error" not in report:
            print(in_words(report), flush=True)
    if failed and len(jobs) > 1:
        raise RapportError(f"{failed} of {len(jobs)} files could not be {participle}.")
    raise Exit(2 if failed else 0)


def _with_progress(jobs: list[Job]) -> Iterator[Job]:
    from numba.core import event
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    )
    task = bar.add_task("Working", total=len(jobs))

    class Compiling(event.Listener):
        def on_start(self, event: event.Event) -> None:
            bar.update(task, description="Compiling the solver, only this once")

        def on_end(self, event: event.Event) -> None:
            pass

    with bar, event.install_listener("numba:compile", Compiling()):
        for job in jobs:
            yield job
            bar.update(task, description="Working", advance=1, refresh=True)


def motion_report(result: RobotMotion, outputs: list[Path]) -> Report:
    return {
        "valid": result.quality.valid,
        "frames": len(result.qpos),
        "fps": result.fps,
        "robot": result.robot.name,
        "outputs": [str(path) for path in outputs],
        **asdict(result.quality),
        "feasibility_cost": result.quality.feasibility_cost,
    }


def summary(report: dict[str, Any]) -> str:
    faults = "".join(f"; {fault} in {count} of them" for fault, count in report["faults"].items())
    verdict = "valid" if report["valid"] else "NOT valid"
    return (
        f"{report['input']} -> {', '.join(report['outputs'])}: {verdict}, "
        f"key-point error {100 * report['key_point_error_m']:.1f} cm, "
        f"foot slide {100 * report['foot_slide_m_s']:.1f} cm/s, "
        f"{report['frames']} frames at {report['fps']:g} a second{faults}"
    )
