"""`rapport retarget`: human motion to robot motion."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from rapport.errors import RapportError

if TYPE_CHECKING:
    from rapport.control.humanoid import RobotMotion
    from rapport.control.humanoid.batch import Job

READING = "When the file is wrong or does not say"


def retarget(
    files: Annotated[
        list[Path], Argument(help="BVH, pair (.npz), Inter-X or InterHuman (.npy) files, or folders.")
    ],
    robot: Annotated[str, Option(help="g1, h1_2, talos, or a robot's YAML file.")] = "g1",
    out: Annotated[Path | None, Option(help="A file whose ending chooses the format, or a folder.")] = None,
    formats: Annotated[
        list[str] | None,
        Option("--format", help="npz (the default), pkl (GMR), csv (mjlab), mp4 or gif. Repeatable."),
    ] = None,
    video: Annotated[
        Path | None, Option(help="Also film person and robot side by side, as .mp4 or .gif.")
    ] = None,
    out_fps: Annotated[float, Option(help="Frames a second of the robot's motion.")] = 50.0,
    person: Annotated[
        str, Option(help="Whose part the robot takes in a pair: reactor or actor.")
    ] = "reactor",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object for each input.")] = False,
    fps: Annotated[float | None, Option(help="The input's frames a second.", rich_help_panel=READING)] = None,
    up: Annotated[
        str | None, Option(help="The input's up axis: x, y, z, -x, -y or -z.", rich_help_panel=READING)
    ] = None,
    unit: Annotated[
        str | None, Option(help="The input's unit: m, dm, cm, mm, in or ft.", rich_help_panel=READING)
    ] = None,
    height: Annotated[
        float | None, Option(help="The person's height in metres.", rich_help_panel=READING)
    ] = None,
    joint: Annotated[
        list[str] | None,
        Option(help="A joint's role, as in left_knee=Bone.014. Repeatable.", rich_help_panel=READING),
    ] = None,
) -> None:
    """Turn human motion into a humanoid robot's."""
    from rapport.control import humanoid
    from rapport.control.humanoid.batch import plan_jobs
    from rapport.control.humanoid.targets import check_rate

    if bad := [pair for pair in joint or [] if "=" not in pair]:
        raise RapportError(f"--joint: '{bad[0]}' is not ROLE=NAME.")
    options = humanoid.ReadOptions(
        fps, up, unit, height, dict(pair.split("=", 1) for pair in joint or []), person
    )
    check_rate(out_fps)
    jobs = plan_jobs(files, out, formats or [], video, Path(robot).stem)
    body, failed = None, 0
    for job in _with_progress(jobs):
        report: dict[str, Any] = {"input": str(job.source), "valid": False, "frames": 0}
        try:
            motion = humanoid.read_motion(job.source, options)
        except RapportError as error:
            report["error"] = str(error)
        else:
            # A bad clip is refused without the wait for the robot. A bad robot ends the batch.
            body = body or humanoid.load_robot(robot)
            result = humanoid.retarget(motion, body, fps=out_fps)
            try:
                for output in job.outputs:
                    result.save(output)
                report |= _report(result, job.outputs)
            except RapportError as error:
                report["error"] = str(error)
        if "error" in report:
            failed += 1
            print(f"rapport: {report['error']}", file=sys.stderr)
        if as_json or "error" not in report:
            print(json.dumps(report) if as_json else _summary(report), flush=True)
    if failed and len(jobs) > 1:
        raise RapportError(f"{failed} of {len(jobs)} files could not be retargeted.")
    raise typer.Exit(2 if failed else 0)


def _with_progress(jobs: list["Job"]) -> Iterator["Job"]:
    from numba.core import event
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=sys.stdout.isatty()
    )
    task = bar.add_task("Retargeting", total=len(jobs))

    class Compiling(event.Listener):
        def on_start(self, event: event.Event) -> None:
            bar.update(task, description="Compiling the solver, only this once")

        def on_end(self, event: event.Event) -> None:
            pass

    with bar, event.install_listener("numba:compile", Compiling()):
        for job in jobs:
            yield job
            bar.update(task, description="Retargeting", advance=1, refresh=True)


def _report(result: "RobotMotion", outputs: list[Path]) -> dict[str, Any]:
    source, quality = result.source, result.quality
    measures = asdict(quality) | {"feasibility_cost": quality.feasibility_cost}
    return {
        "valid": quality.valid,
        "frames": len(result.qpos),
        "fps": result.fps,
        "robot": result.robot.name,
        "outputs": [str(path) for path in outputs],
        **{name: round(value, 5) if isinstance(value, float) else value for name, value in measures.items()},
        "source": {
            "frames": source.frames,
            "fps": source.fps,
            "up": source.up,
            "unit_m": round(source.unit_m, 6),
            "height_m": round(source.height_m, 2),
        },
    }


def _summary(report: dict[str, Any]) -> str:
    faults = "".join(f"; {fault} in {count} of them" for fault, count in report["faults"].items())
    verdict = "valid" if report["valid"] else "NOT valid"
    return (
        f"{report['input']} -> {', '.join(report['outputs'])}: {verdict}, "
        f"key-point error {100 * report['key_point_error_m']:.1f} cm, "
        f"foot slide {100 * report['foot_slide_m_s']:.1f} cm/s, "
        f"{report['frames']} frames at {report['fps']:g} a second{faults}"
    )
