"""Retargeting from end to end, and the robot motion that comes of it."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from rapport.control.humanoid.atomic import replacing
from rapport.control.humanoid.motion.clip import Motion
from rapport.control.humanoid.motion.files import read_motion
from rapport.control.humanoid.quality import Quality, measure
from rapport.control.humanoid.robots.robot import Robot, load_robot
from rapport.control.humanoid.solver.solve import solve
from rapport.control.humanoid.targets import DEFAULT_FPS, Targets, make_targets
from rapport.control.humanoid.video import write_video
from rapport.errors import RapportError


@dataclass(frozen=True)
class RobotMotion:
    qpos: np.ndarray
    """Frames × (root position, root quaternion wxyz, joint angles), in MuJoCo's order."""
    robot: Robot
    source: Motion
    targets: Targets

    @property
    def fps(self) -> float:
        return self.targets.time.fps

    @property
    def joint_names(self) -> list[str]:
        return self.robot.joint_names

    @cached_property
    def quality(self) -> Quality:
        return measure(self.qpos, self.targets, self.robot)[0]

    def save(self, path: str | Path) -> None:
        """Write the format that the name ends in: .npz, .pkl (GMR), .csv (mjlab), .mp4 or .gif."""
        path = Path(path)
        if path.suffix.lower() not in WRITERS:
            raise RapportError(f"{path}: the name must end in one of {', '.join(WRITERS)}.")
        with replacing(path) as partial:
            WRITERS[partial.suffix](self, partial)


def retarget(
    motion: Motion | str | Path,
    robot: Robot | str | Path = "g1",
    *,
    fps: float = DEFAULT_FPS,
    hands: np.ndarray | None = None,
) -> RobotMotion:
    """One person's motion, or a file of it, as a robot's at `fps` frames a second.

    `hands` gives world positions for the palms, as the motion's frames × (left, right) × 3. Where it is NaN,
    that hand follows the person's.
    """
    motion = motion if isinstance(motion, Motion) else read_motion(motion)
    robot = robot if isinstance(robot, Robot) else load_robot(robot)
    targets = make_targets([motion], robot, fps, None if hands is None else [hands])
    return RobotMotion(solve(targets, robot), robot, motion, targets)


def _write_npz(motion: RobotMotion, path: Path) -> None:
    np.savez(path, qpos=motion.qpos, joint_names=np.array(motion.joint_names), fps=motion.fps)


def _write_gmr(motion: RobotMotion, path: Path) -> None:
    """GMR's loader also looks up the last two keys, which its own scripts leave empty."""
    qpos = motion.qpos
    content = {
        "fps": motion.fps,
        "root_pos": qpos[:, :3],
        "root_rot": qpos[:, [4, 5, 6, 3]],
        "dof_pos": qpos[:, 7:],
    }
    path.write_bytes(pickle.dumps(content | {"local_body_pos": None, "link_body_list": None}, protocol=4))


def _write_csv(motion: RobotMotion, path: Path) -> None:
    np.savetxt(path, motion.qpos[:, [0, 1, 2, 4, 5, 6, 3, *range(7, motion.qpos.shape[1])]], "%.7f", ",")


def _write_video(motion: RobotMotion, path: Path) -> None:
    write_video(path, motion.qpos, motion.robot, motion.source, motion.targets)


FILMS = (".mp4", ".gif")
WRITERS: dict[str, Callable[[RobotMotion, Path], None]] = {
    ".npz": _write_npz,
    ".pkl": _write_gmr,
    ".csv": _write_csv,
    **dict.fromkeys(FILMS, _write_video),
}
