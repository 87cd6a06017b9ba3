"""People's motions scaled to a robot: what the solver aims for, and what the measures compare with."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rapport.control.humanoid.footing import Footing, find_footing
from rapport.control.humanoid.motion.clip import KEY_POINTS, SPAN_PER_HEIGHT, Motion
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.timebase import Timebase
from rapport.control.humanoid.vectors import UP, cross, dot, norm, square_to, unit
from rapport.errors import RapportError

DEFAULT_FPS = 50.0
FPS_RANGE = (5.0, 240.0)
ORDINARY_SPAN_M = 1.75 * SPAN_PER_HEIGHT
# Two people's hands are meeting once their wrists are nearer than the first, and have met at the second.
MEETING_M = (0.35, 0.2)
REACH_FADE_S = 0.5
NO_PARTNER = -1e3
ARM_AXES = ("elbow_axis", "hand", "hand_axis")


@dataclass(frozen=True)
class Targets:
    """A batch of clips, end to end. Frames are the last axis of each array."""

    time: Timebase
    goals: np.ndarray
    """Terms × 3 × side × frames: points in the world, then directions, as listed in `solver.rig`."""
    planted: np.ndarray
    """Heel and toe × side × frames."""
    aloft: np.ndarray
    noise_m: np.ndarray
    """Per clip: the sensor's error."""
    hands: np.ndarray
    """3 × side × frames: where in the world each palm should be, as far as `reach` says."""
    reach: np.ndarray
    """Side × frames, from 0 (follow the person) to 1 (go to `hands`)."""
    partner: np.ndarray
    """3 × (hips, shoulders) × frames: the partner's trunk, or far under the floor where there is none."""


def check_rate(fps: float) -> None:
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise RapportError(
            f"the robot's frame rate must be from {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}, not {fps:g}."
        )


def make_targets(
    motions: Sequence[Motion],
    robot: Robot,
    fps: float = DEFAULT_FPS,
    hands: Sequence[np.ndarray] | None = None,
) -> Targets:
    """`hands` has, for each motion, frames × side × 3 world positions for the palms, or NaN for none.

    Without it, a hand goes to the partner's wherever the person's did.
    """
    check_rate(fps)
    time, rates = (
        Timebase.of([motion.duration_s for motion in motions], fps),
        [motion.fps for motion in motions],
    )

    def track(part: str) -> np.ndarray:
        return time.gather([motion.tracks.get(part) for motion in motions], rates)

    spans = np.array([motion.height_m * SPAN_PER_HEIGHT for motion in motions])
    noise_m = np.array([motion.noise_m for motion in motions]) * ORDINARY_SPAN_M / spans
    to_ordinary, to_robot = time.per_frame(ORDINARY_SPAN_M / spans), robot.span_m / ORDINARY_SPAN_M
    world = {part: track(part) for part in KEY_POINTS}
    body = {part: points * to_ordinary for part, points in world.items()}
    toed = time.per_frame(["toe" in motion.tracks for motion in motions])
    body["foot"] = (track("toe") - world["ankle"]) * (to_ordinary * toed)
    body |= {part: track(part) for part in ARM_AXES}
    goals, footing = body_goals(body, noise_m, time, robot)
    palms, reach, partner, centre = _meet_partner(motions, world, time)
    goals[: terms.POINTS, :2] += (centre * (1 - to_ordinary * to_robot))[:2, None]
    # The partner stands on the same floor. A person's ankle is 4% of their height above it.
    floor = (footing.floor - 0.07) / to_ordinary
    palms[2] -= floor
    partner[2] -= floor
    if hands is not None:
        palms, reach = _given_hands(motions, hands, time)
    return Targets(time, goals, footing.planted, footing.aloft, noise_m, palms, reach, partner)


def body_goals(
    body: dict[str, np.ndarray], noise_m: np.ndarray, time: Timebase, robot: Robot
) -> tuple[np.ndarray, Footing]:
    """The goals for a person of ordinary height, scaled about the origin and stood on the floor.

    `body` has the key points, `foot` and `ARM_AXES`. The last two are zero where the source lacks them.
    """
    goals, to_robot = np.empty((terms.TERMS, 3, 2, time.frames)), robot.span_m / ORDINARY_SPAN_M
    _directions(goals, body)
    footing = find_footing(body, goals[terms.KNEE_AXIS], noise_m, time)
    goals[terms.FOOT_AXIS] = footing.left
    for term, part in enumerate(KEY_POINTS):
        goals[term] = body[part] * to_robot
        goals[term, 2] += robot.ankle_height_m - footing.floor * to_robot
    _extremities(goals, robot, footing.forward, footing.clearance * to_robot)
    return goals, footing


def _directions(goals: np.ndarray, body: dict[str, np.ndarray]) -> None:
    """An uncertain direction, such as a straight elbow's axis, is short and so counts for less."""
    shoulder, elbow, wrist, hip, knee, ankle = (body[part] for part in KEY_POINTS)
    elbow_axis, hand, hand_axis = (body[part] for part in ARM_AXES)
    across = unit(np.stack([hip[:, 0] - hip[:, 1], shoulder[:, 0] - shoulder[:, 1]], axis=1))
    goals[terms.ACROSS] = across
    goals[terms.UPRIGHT] = unit(square_to((shoulder - hip).sum(axis=1, keepdims=True), across))
    upper_arm = goals[terms.UPPER_ARM] = unit(elbow - shoulder)
    forearm = goals[terms.FOREARM] = unit(wrist - elbow)
    thigh = goals[terms.THIGH] = unit(knee - hip)
    shin = goals[terms.SHIN] = unit(ankle - knee)

    def hinge(upper: np.ndarray, lower: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        bend = cross(upper, lower)
        # A joint that is bent against its usual axis by a little is overstretched, not turned round.
        axis = 6 * bend * dot(bend, bend) + square_to(otherwise, upper)
        return axis / np.maximum(norm(axis), 1.0)

    axis = hinge(upper_arm, forearm, np.where(norm(elbow_axis) > 0, elbow_axis, -0.3 * across[:, 1:]))
    goals[terms.ELBOW_AXIS] = axis
    goals[terms.KNEE_AXIS] = unit(hinge(thigh, shin, across[:, :1] + cross(unit(body["foot"]), shin)))
    rotated = norm(hand) > 0
    goals[terms.HAND] = np.where(rotated, hand, forearm)
    goals[terms.HAND_AXIS] = np.where(rotated, hand_axis, axis)


def _extremities(goals: np.ndarray, robot: Robot, forward: np.ndarray, clearance: np.ndarray) -> None:
    """Put the robot's own feet and palms on the person's ankles and wrists."""
    vector, up = robot.rig.term_vector.astype(float), cross(forward, goals[terms.FOOT_AXIS])
    for term in (terms.HEEL, terms.TOE):
        x, y, z = (vector[term] - vector[terms.ANKLE]).T[:, :, None]
        goals[term] = goals[terms.ANKLE] + x * forward + y * goals[terms.FOOT_AXIS] + z * up
    soles = goals[terms.HEEL : terms.TOE + 1]
    soles[:, 2] += clearance - soles[:, 2].min(axis=0)
    goals[terms.PALM] = goals[terms.WRIST] + goals[terms.HAND] * robot.length_m(terms.WRIST, terms.PALM)


def _meet_partner(
    motions: Sequence[Motion], world: dict[str, np.ndarray], time: Timebase
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The hands' goals and reach, the partner's trunk, and the point about which the person is scaled.

    Alone, that point is where they start. In a pair it is midway, so a small robot stands closer.
    """
    hips = world["hip"].mean(axis=1)
    centre = time.per_frame(hips[:, time.starts[:-1]])
    paired = time.per_frame([motion.partner is not None for motion in motions])
    if not paired.any():
        return (
            np.zeros_like(world["wrist"]),
            np.zeros((2, time.frames)),
            np.full_like(world["hip"], NO_PARTNER),
            centre,
        )
    hip, shoulder, wrist = (
        time.gather(
            [m.partner.tracks[part] if m.partner else None for m in motions], [m.fps for m in motions]
        )
        for part in ("hip", "shoulder", "wrist")
    )
    trunk = np.stack([hip.mean(axis=1), shoulder.mean(axis=1)], axis=1)
    towards = time.smoothed(world["wrist"][:, None] - wrist[:, :, None], 0.08)
    gaps = norm(towards)
    # Of the partner's two hands, the nearer; and smoothly from one to the other.
    share = time.smoothed(gaps[0] > gaps[1], 0.1, keep_peaks=False)
    gap, theirs = gaps.min(axis=0), wrist[:, :1] + share * (wrist[:, 1:] - wrist[:, :1])
    hands = theirs + (world["wrist"] - theirs) * (0.05 / np.maximum(gap, 0.1))
    # Hands that hang at the sides may pass each other without meeting.
    raised = np.clip((dot(unit(world["wrist"] - world["shoulder"]), UP) + 0.95) / 0.1, 0, 1)
    meeting = np.clip((MEETING_M[0] - gap) / (MEETING_M[0] - MEETING_M[1]), 0, 1) * raised * paired
    between = time.smoothed((hips + trunk[:, 0]) / 2, 0.5, keep_peaks=False)
    reach = time.smoothed(meeting, 0.08, keep_peaks=False)
    return hands, reach, np.where(paired, trunk, NO_PARTNER), np.where(paired, between, centre)


def _given_hands(
    motions: Sequence[Motion], hands: Sequence[np.ndarray], time: Timebase
) -> tuple[np.ndarray, np.ndarray]:
    """The goals with their gaps filled, and a reach that is whole where they are given and fades outside."""
    filled, near = [], []
    for motion, given in zip(motions, hands, strict=True):
        if np.shape(given) != (motion.frames, 2, 3) or np.isinf(given).any():
            raise RapportError(f"hands must be {motion.frames} frames × 2 × 3, each a finite number or NaN.")
        frames = np.arange(motion.frames)
        filled.append(np.zeros((motion.frames, 2, 3)))
        near.append(np.zeros((motion.frames, 2, 3)))
        for side in (0, 1):
            if len(known := np.flatnonzero(~np.isnan(given[:, side]).any(axis=1))):
                filled[-1][:, side] = np.transpose(
                    [np.interp(frames, known, axis) for axis in given[known, side].T]
                )
                nearest = known[np.rint(np.interp(frames, known, np.arange(len(known)))).astype(int)]
                away = np.minimum(np.abs(frames - nearest) / (motion.fps * REACH_FADE_S), 1)
                near[-1][:, side] = (0.5 + 0.5 * np.cos(np.pi * away))[:, None]
    rates = [motion.fps for motion in motions]
    return time.gather(filled, rates), np.clip(time.gather(near, rates)[0], 0, 1)
