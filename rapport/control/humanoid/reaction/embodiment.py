"""Reactions of the standard person, as targets for one robot."""

from dataclasses import dataclass

import numpy as np

from rapport.control.humanoid.motion.clip import KEY_POINTS
from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver import timeline
from rapport.control.humanoid.solver.solve import solve
from rapport.control.humanoid.targets import ARM_AXES, DEFAULT_FPS, NO_PARTNER, Targets, body_goals
from rapport.control.humanoid.timebase import Timebase

STRIDE = round(DEFAULT_FPS / body.FPS)
"""The robot's frames in one of the search's."""
WINDOW_FRAMES = (body.HISTORY + body.FUTURE - 1) * STRIDE + 1
HELD_FRAMES = (body.HISTORY - 1) * STRIDE + 1


@dataclass(frozen=True)
class Reactions:
    """A batch of human motions at 10 frames a second. Each array begins clips × frames."""

    poses: np.ndarray
    """Of the standard person, in a world that is scaled so that the robot is that person's size."""
    reach: np.ndarray
    """For each side, from 0 to 1: how far the palm goes to `hands`."""
    hands: np.ndarray
    """For each side, the point in the real world where it meets the partner's hand."""

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, index: object) -> Reactions:
        return Reactions(*(array[index] for array in vars(self).values()))

    @classmethod
    def joined(cls, parts: list[Reactions], axis: int) -> Reactions:
        return cls(
            *(np.concatenate(same, axis) for same in zip(*(vars(p).values() for p in parts), strict=True))
        )

    @classmethod
    def untouched(cls, poses: np.ndarray) -> Reactions:
        return cls(poses, np.zeros((*poses.shape[:2], 2)), np.zeros((*poses.shape[:2], 2, 3)))


def size_of(robot: Robot) -> float:
    return robot.span_m / body.SPAN_M


def trunk_of(partner: np.ndarray) -> np.ndarray:
    """Frames of poses as the solver's 3 × (hips, shoulders) × frames."""
    return np.stack([body.middle(partner), body.middle(partner, body.SHOULDER)]).transpose(2, 0, 1)


def targets_for(reactions: Reactions, trunk: np.ndarray, robot: Robot) -> Targets:
    """`trunk` is the partner's in each of the robot's frames of one clip, and so says how long the clips are."""
    clips, frames = len(reactions), trunk.shape[-1]
    time = Timebase(DEFAULT_FPS, np.arange(clips + 1) * frames)

    def at_robot_rate(array: np.ndarray) -> np.ndarray:
        source = np.ascontiguousarray(np.moveaxis(array, 0, -1), float)
        out = np.empty((source[0].size, frames))
        timeline.resample(source.reshape(len(source), -1), 1 / STRIDE, out, 0, frames)
        return out.reshape(*source.shape[1:-1], -1)

    parts = dict(zip(KEY_POINTS, at_robot_rate(reactions.poses.swapaxes(-1, -2)), strict=True))
    parts |= dict.fromkeys(("foot", *ARM_AXES), np.zeros((3, 2, time.frames)))
    goals, footing = body_goals(parts, np.zeros(clips), time, robot)
    reach = np.clip(at_robot_rate(reactions.reach), 0, 1)
    hands = at_robot_rate(reactions.hands.swapaxes(-1, -2))
    return Targets(
        time, goals, footing.planted, footing.aloft, np.zeros(clips), hands, reach, np.tile(trunk, clips)
    )


def standing_at(robot: Robot, place: complex, ahead: complex) -> tuple[Reactions, np.ndarray]:
    """The first frames of a reaction, as the standard person and as the robot's qpos."""
    pose = body.put_at(body.standing(), place / size_of(robot), ahead)
    still = Reactions.untouched(np.tile(pose, (1, body.COMMIT + 1, 1, 1, 1)))
    frames = body.COMMIT * STRIDE + 1
    qpos = solve(targets_for(still, np.full((3, 2, frames), NO_PARTNER), robot), robot)
    return still, np.tile(qpos[0], (frames, 1))
