"""How good a robot motion is. Everything is measured with MuJoCo, at 50 Hz, and none of it by the solver."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.survey import Survey, survey
from rapport.control.humanoid.targets import Targets
from rapport.control.humanoid.vectors import norm

RATE_HZ = 50.0
DEEPEST_M, HIGHEST_FOOT_M = 0.01, 0.02
MOST_SLIDE_M_S, MOST_ERROR_M = 0.1, 0.1
JERK_UNIT_RAD_S3, BALANCE_UNIT_M = 100.0, 0.1
# A jump is a step that differs from the step before by this much.
JUMP_RAD, JUMP_M = 0.2, 0.05
REACHING = 0.05
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Quality:
    key_point_error_m: float
    """The mean over shoulders, elbows, wrists, hips, knees and ankles. A hand that is reaching is exempt."""
    foot_slide_m_s: float
    """The mean horizontal speed of a heel or toe while the person's is planted."""
    penetration_m: float
    """The deepest that a foot goes into the floor, a link into another, or the trunk into the partner's."""
    jerk_rad_s3: float
    """RMS over the joints."""
    jumps: int
    peak_speed: float
    """As a share of the joint's limit."""
    imbalance_m: float
    """The mean distance of the centre of mass outside the feet, seen from above."""
    valid_frames: float
    """The share of frames that pass every per-frame check."""
    faults: dict[str, int]
    """How many frames fail each check that any frame fails."""

    @property
    def valid(self) -> bool:
        return (
            not self.faults and self.foot_slide_m_s < MOST_SLIDE_M_S and self.key_point_error_m < MOST_ERROR_M
        )

    @property
    def feasibility_cost(self) -> float:
        return (
            self.key_point_error_m / MOST_ERROR_M
            + self.foot_slide_m_s / MOST_SLIDE_M_S
            + self.jerk_rad_s3 / JERK_UNIT_RAD_S3
            + self.penetration_m / DEEPEST_M
            + self.peak_speed
            + self.imbalance_m / BALANCE_UNIT_M
        ) / 6


def measure(qpos: np.ndarray, targets: Targets, robot: Robot, threads: int | None = None) -> list[Quality]:
    """The quality of each clip in a batch, whose frames `qpos` holds end to end at the targets' rate."""
    return inspect(qpos, targets, robot, threads)[0]


def inspect(
    qpos: np.ndarray, targets: Targets, robot: Robot, threads: int | None = None
) -> tuple[list[Quality], Survey]:
    """As `measure`, with what MuJoCo saw."""
    clock = _Clock(targets)
    finite = np.isfinite(qpos).all(axis=1)
    qpos = clock.poses(np.where(finite[:, None], qpos, robot.rest_qpos))
    seen = survey(qpos, clock.blend(targets.partner), robot, threads)

    counted = np.ones((terms.ANKLE + 1, 2, len(qpos)), bool)
    counted[terms.WRIST] = clock.blend(targets.reach) < REACHING
    error = norm(
        (seen.points[: terms.ANKLE + 1] - clock.blend(targets.goals[: terms.ANKLE + 1])).swapaxes(0, 1)
    )
    slide = norm(np.diff(seen.points[terms.HEEL : terms.TOE + 1, :2]).swapaxes(0, 1)) * RATE_HZ
    planted = clock.throughout(targets.planted)
    planted = planted[..., 1:] & planted[..., :-1]
    steps = np.diff(qpos[:, 7:], axis=0, prepend=qpos[:1, 7:])
    steps[clock.starts[:-1]] = 0
    speed = (np.abs(steps) * (RATE_HZ / robot.speed_limits)).max(axis=1)
    failed = _failures(qpos, seen, speed, ~clock.throughout(~targets.aloft), robot)
    failed["not finite"] = ~clock.throughout(finite)
    depth = np.maximum.reduce([seen.self_depth, seen.partner_depth, -seen.foot_height.min(axis=0)])
    imbalance, bad = _outside(seen.centre_of_mass, seen.soles), np.any(list(failed.values()), axis=0)

    def quality(first: int, end: int) -> Quality:
        clip, between = slice(first, end), slice(first, end - 1)
        changes, root_changes = np.diff(steps[first + 1 : end], axis=0), np.diff(qpos[clip, :3], 2, axis=0)
        jerk = np.diff(changes, axis=0) * RATE_HZ**3
        return Quality(
            key_point_error_m=_mean(error[..., clip][counted[..., clip]]),
            foot_slide_m_s=_mean(slide[..., between][planted[..., between]]),
            penetration_m=float(depth[clip].max()),
            jerk_rad_s3=_mean(jerk**2) ** 0.5,
            jumps=int(np.sum((np.abs(changes) > JUMP_RAD).any(axis=1) | (norm(root_changes.T) > JUMP_M))),
            peak_speed=float(speed[clip].max()),
            imbalance_m=_mean(imbalance[clip]),
            valid_frames=1 - _mean(bad[clip]),
            faults={check: int(frames[clip].sum()) for check, frames in failed.items() if frames[clip].any()},
        )

    return [quality(first, end) for first, end in pairwise(clock.starts)], seen


def _failures(
    qpos: np.ndarray, seen: Survey, speed: np.ndarray, aloft: np.ndarray, robot: Robot
) -> dict[str, np.ndarray]:
    low, high = robot.limits.T
    lowest = seen.foot_height.min(axis=0)
    return {
        "joint past its limit": ((qpos[:, 7:] < low - _ROUNDING) | (qpos[:, 7:] > high + _ROUNDING)).any(
            axis=1
        ),
        "joint too fast": speed > 1 + _ROUNDING,
        "foot in the floor": lowest < -DEEPEST_M,
        "no foot on the floor": (lowest > HIGHEST_FOOT_M) & ~aloft,
        "self-collision": seen.self_depth > DEEPEST_M,
        "touching the partner's trunk": seen.partner_depth > 0,
    }


class _Clock:
    """The instants at 50 Hz in each clip, as the two frames around each and the share of the later one."""

    def __init__(self, targets: Targets) -> None:
        time = targets.time
        self.same = time.fps == RATE_HZ
        lengths = np.diff(time.starts) - 1
        counts = np.floor(lengths * RATE_HZ / time.fps + _ROUNDING).astype(int) + 1
        self.starts = np.cumsum([0, *counts])
        within = (np.arange(self.starts[-1]) - np.repeat(self.starts[:-1], counts)) * time.fps / RATE_HZ
        instants = np.repeat(time.starts[:-1], counts) + np.round(within, 5)
        self.before, self.after = np.floor(instants).astype(int), np.ceil(instants).astype(int)
        self.after = np.minimum(self.after, np.repeat(time.starts[1:] - 1, counts))
        self.share = instants - self.before

    def blend(self, signals: np.ndarray) -> np.ndarray:
        if self.same:
            return signals
        return signals[..., self.before] * (1 - self.share) + signals[..., self.after] * self.share

    def throughout(self, flags: np.ndarray) -> np.ndarray:
        return flags[..., self.before] & flags[..., self.after]

    def poses(self, qpos: np.ndarray) -> np.ndarray:
        """MuJoCo normalises the quaternions."""
        if self.same:
            return qpos
        before, after = qpos[self.before], qpos[self.after]
        after[:, 3:7] *= np.copysign(1, np.sum(before[:, 3:7] * after[:, 3:7], axis=1, keepdims=True))
        return before + self.share[:, None] * (after - before)


def _outside(point: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Per frame, the distance from a 2-D point to the convex hull of corners × 2 × frames."""
    around = corners[:, 0] - point[0] + 1j * (corners[:, 1] - point[1])
    angles = np.sort(np.angle(around), axis=0)
    surrounded = np.diff(angles, axis=0, append=angles[:1] + 2 * np.pi).max(axis=0) < np.pi
    start, end = (around[:, ~surrounded][index] for index in np.triu_indices(len(corners), 1))
    along = np.clip((start / (start - end + 1e-12)).real, 0, 1)
    distance = np.zeros(len(surrounded))
    distance[~surrounded] = np.abs(start + along * (end - start)).min(axis=0)
    return distance


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else 0.0
