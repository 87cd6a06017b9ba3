"""`rapport retarget`: human motion to robot motion."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from rapport.errors import RapportError
from rapport.ui.commands.batches import AsJson, Formats, Out, RobotName, motion_report, run_batch, summary

if TYPE_CHECKING:
    from rapport.control.humanoid import Motion
    from rapport.control.humanoid.batch import Job

READING = "When the file is wrong or does not say"


def retarget(
    files: Annotated[
        list[Path], Argument(help="BVH, pair (.npz), Inter-X or InterHuman (.npy) files, or folders.")
    ],
    robot: RobotName = "g1",
    out: Out = None,
    formats: Formats = None,
    video: Annotated[
        Path | None, Option(help="Also film person and robot side by side, as .mp4 or .gif.")
    ] = None,
    out_fps: Annotated[float, Option(help="Frames a second of the robot's motion.")] = 50.0,
    person: Annotated[
        str, Option(help="Whose part the robot takes in a pair: reactor or actor.")
    ] = "reactor",
    as_json: AsJson = False,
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
    body = cache(partial(humanoid.load_robot, robot))

    def work(job: Job, motion: Motion) -> dict[str, Any]:
        result = humanoid.retarget(motion, body(), fps=out_fps)
        for output in job.outputs:
            result.save(output)
        source = {
            "frames": motion.frames,
            "fps": motion.fps,
            "up": motion.up,
            "unit_m": round(motion.unit_m, 6),
            "height_m": round(motion.height_m, 2),
        }
        return motion_report(result, job.outputs) | {"source": source}

    jobs = plan_jobs(files, out, formats or [], video, Path(robot).stem)
    read = partial(humanoid.read_motion, options=options)
    run_batch(jobs, "retargeted", read, body, work, None if as_json else summary)
