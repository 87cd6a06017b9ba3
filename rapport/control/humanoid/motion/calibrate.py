"""From a file's own units and axes to metres with z up, with what the file does not say read off the body."""

from dataclasses import dataclass, field

import numpy as np

from rapport.control.humanoid.motion.clip import (
    KEY_POINTS,
    POSITIONS,
    ROLES,
    SPAN_PER_HEIGHT,
    Motion,
    Tracks,
    bone,
    sample,
    span,
    trunk,
)
from rapport.control.humanoid.motion.skeleton import NOT_HUMANOID
from rapport.control.humanoid.vectors import dot, unit
from rapport.errors import RapportError, choices_hint

UNITS_M = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
AXES = {sign + name: float(sign + "1") * np.eye(3)[i] for i, name in enumerate("xyz") for sign in ("", "-")}
PEOPLE = ("reactor", "actor")
HEIGHTS_M = (1.1, 2.3)
ASSUMED_HEIGHT_M = 1.75


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for what is otherwise read from the file."""

    fps: float | None = None
    up: str | None = None
    unit: str | None = None
    height_m: float | None = None
    joints: dict[str, str] = field(default_factory=dict)
    """Joint names by role, such as `{"left_knee": "Bone.014"}`."""
    person: str = PEOPLE[0]
    """Whose part the robot takes in a pair file."""

    def __post_init__(self) -> None:
        given = [("--up", self.up, AXES), ("--unit", self.unit, UNITS_M), ("--person", self.person, PEOPLE)]
        for option, value, choices in given + [("--joint", role, ROLES) for role in self.joints]:
            if value is not None and value not in choices:
                raise RapportError(f"{option}: '{value}' is not known. {choices_hint(value, choices)}")
        if self.height_m is not None and not 0.5 <= self.height_m <= 2.8:
            raise RapportError(f"--height is in metres, from 0.5 to 2.8, not {self.height_m:g}.")


def calibrate(
    tracks: Tracks,
    fps: float,
    options: ReadOptions,
    up: str | None = None,
    rest: Tracks | None = None,
    sided: bool = True,
    unit_m: float | None = None,
) -> Motion:
    """`up` is the format's own axis, `rest` a rig's rest pose, and `sided` says that sides are named."""
    tracks = Motion(tracks, fps).tracks
    if rest:
        tracks = _without_reference_pose(tracks, fps)
    _check_proportions(tracks)
    height = span(tracks) / SPAN_PER_HEIGHT
    unit_m = unit_m or _unit_m(height, options)
    up = options.up or up or _up_axis(tracks, rest, height)
    z = AXES[up]
    x = np.roll(np.abs(z), 1)
    turn = np.array([x, np.cross(z, x), z])
    if "toe" in tracks and _toes_point_down(tracks):
        tracks = {part: track for part, track in tracks.items() if part != "toe"}
    # Knees alone are too weak a clue to overrule the file's names.
    mirrored = ("toe" in tracks or not sided) and _is_left_handed(tracks)
    if mirrored and sided:
        turn[1] *= -1
    elif mirrored:
        tracks = {part: track[:, ::-1] for part, track in tracks.items()}

    def in_world(part: str) -> np.ndarray:
        # An axis of rotation changes its sign in a mirror.
        factor = unit_m if part in POSITIONS else np.linalg.det(turn) if part.endswith("axis") else 1.0
        return np.einsum("ij,fsj->fsi", factor * turn, tracks[part])

    return Motion({part: in_world(part) for part in tracks}, fps, up=up, unit_m=unit_m)


def _unit_m(height: float, options: ReadOptions) -> float:
    if options.height_m:
        return options.height_m / height
    if options.unit:
        return UNITS_M[options.unit]
    common = (size for size in UNITS_M.values() if HEIGHTS_M[0] <= size * height <= HEIGHTS_M[1])
    return next(common, ASSUMED_HEIGHT_M / height)


def _check_proportions(tracks: Tracks) -> None:
    thigh, shin, upper_arm, forearm = (
        np.median(bone(tracks, *ends))
        for ends in (("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist"))
    )
    back = np.median(np.linalg.norm(trunk(tracks), axis=-1))
    if min(thigh, shin, upper_arm, forearm) <= 0.08 * (thigh + shin + back):
        raise RapportError(NOT_HUMANOID.format("a limb has next to no length"))
    for part, length in (("trunk", back), ("arm", upper_arm + forearm)):
        if not 0.3 <= (ratio := length / (thigh + shin)) <= 1.1:
            raise RapportError(NOT_HUMANOID.format(f"its {part} is {ratio:.1f} times as long as its leg"))


def _without_reference_pose(tracks: Tracks, fps: float) -> Tracks:
    """Drop the T-pose that many exporters put first, and any blend out of it: no one moves like that."""
    start = np.concatenate([tracks[part][:24] for part in KEY_POINTS], axis=1)
    speeds = np.linalg.norm(np.diff(start, axis=0), axis=-1).mean(axis=1) * fps / span(tracks)
    if len(speeds) < 3:
        return tracks
    sudden = np.flatnonzero(speeds[: len(speeds) // 3] > 3 * np.median(speeds) + 0.5)
    if not len(sudden) or sudden[0] > 2 or speeds[sudden[0]] * 3 < speeds[sudden].max():
        return tracks
    return {part: track[sudden[-1] + 1 :] for part, track in tracks.items()}


def _up_axis(tracks: Tracks, rest: Tracks | None, height: float) -> str:
    """People mostly stand, as does the rest pose, on a level floor near zero. No one clue is enough."""

    def upright(of: Tracks) -> np.ndarray:
        body = (sample(of["shoulder"]) - sample(of["ankle"])).mean(axis=1)
        return unit(body.T).mean(axis=1)

    points = np.concatenate([sample(tracks[part]) for part in KEY_POINTS], axis=1) / height
    scores = {}
    for name, axis in AXES.items():
        lowest = (points @ axis).min(axis=1)
        scores[name] = (
            upright(tracks) @ axis
            + (0.6 * max(0.0, upright(rest) @ axis) if rest else 0.0)
            + (0.4 if name in ("y", "z") else 0.0)
            - min(2 * lowest.std(), 0.5)
            - min(abs(np.median(lowest)), 0.5)
        )
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if scores[best] - scores[second] < 0.15:
        raise RapportError(f"up could be {best} or {second}. Say which with --up.")
    return best


def _toes_point_down(tracks: Tracks) -> bool:
    """Some rigs end the leg with a point under the ankle, which says nothing of where the foot points."""
    knee, ankle, toe = (sample(tracks[part]).T for part in ("knee", "ankle", "toe"))
    return bool(dot(unit(ankle - knee), unit(toe - ankle)).mean() > 0.9)


def _is_left_handed(tracks: Tracks) -> bool:
    """Whether toes, or else knees, point backwards if the first side is the left and the axes right-handed."""
    hip, knee, ankle = (sample(tracks[part]) for part in ("hip", "knee", "ankle"))
    ahead = sample(tracks["toe"]) - ankle if "toe" in tracks else knee - (hip + ankle) / 2
    return bool(np.sum(np.cross((hip[:, 0] - hip[:, 1])[:, None], knee - ankle) * ahead) < 0)
