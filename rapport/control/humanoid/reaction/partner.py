"""The person whom the robot reacts to: where their poses come from, whether to trust them, and what comes next."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rapport.control.humanoid.reaction import body, features
from rapport.control.humanoid.reaction.pairs import resampled

SPANS_M = (0.6, 2.2)
JUMP_M = 0.5
"""Of the trunk, from one frame to the next."""
TRUSTED_AFTER = 4
"""Good frames, after a fault."""
# How long the trunk, and a hand on its own, are expected to keep going.
TRUNK_COAST_S, HAND_COAST_S = 0.35, 0.12


class PartnerSource(Protocol):
    def see(self, times_s: np.ndarray) -> np.ndarray:
        """Poses at these recent times, of which the last is now, in metres. NaN where a joint was not seen."""


@dataclass(frozen=True)
class RecordedPartner:
    """Gives away nothing that was recorded after now."""

    poses: np.ndarray
    fps: float

    def see(self, times_s: np.ndarray) -> np.ndarray:
        ends = np.minimum((times_s * self.fps + 1e-6).astype(int) + 1, len(self.poses))
        seen = resampled(self.poses[: ends[-1]], self.fps, times_s)
        # A fault between two of the search's frames counts too.
        for pose, end in zip(seen, ends, strict=True):
            between = self.poses[max(end - int(np.ceil(self.fps / body.FPS)), 0) : end]
            if faulty := [frame for frame in between if fault_in(frame)]:
                pose[:] = faulty[0]
        return seen


def fault_in(pose: np.ndarray) -> str | None:
    """Why this is no person's pose, as a clause."""
    if not (known := np.abs(pose) < 1e6).all():
        return "some of the person's joints are NaN" if known.any() else "the person has vanished"
    size = body.span(pose)
    if size < 1e-3:
        return "the person has vanished"
    return None if SPANS_M[0] < size < SPANS_M[1] else "the person's joints make no body of human size"


class Watch:
    """The partner's frames since the last fault."""

    def __init__(self) -> None:
        self.frames = np.empty((0, *body.POSE))
        self.fault: str | None = None

    def add(self, poses: np.ndarray) -> None:
        for pose in poses:
            fault = fault_in(pose)
            if (
                not fault
                and len(self.frames)
                and body.length(_centre(pose) - _centre(self.frames[-1])) > JUMP_M
            ):
                fault = "the person jumped to another place"
            if fault:
                self.frames, self.fault = self.frames[:0], fault
            else:
                self.frames = np.concatenate([self.frames[1 - features.MEMORY_FRAMES :], pose[None]])
                self.fault = self.fault if len(self.frames) < TRUSTED_AFTER else None


def _centre(poses: np.ndarray) -> np.ndarray:
    return (body.middle(poses) + body.middle(poses, body.SHOULDER)) / 2


def latest(frames: np.ndarray, count: int) -> np.ndarray:
    """The last frames, with the first repeated where there are too few."""
    return frames[np.maximum(np.arange(len(frames) - count, len(frames)), 0)]


def forecast(frames: np.ndarray) -> np.ndarray:
    """The partner through a whole window: its history as seen, and then coasting to rest."""
    recent = latest(frames, 3)
    rates = (recent[2] - recent[0]) * body.FPS / 2
    trunk = _centre(rates) * [1, 1, 0]
    t = np.arange(1, body.FUTURE + 1)[:, None, None, None] / body.FPS
    coming = recent[2] - trunk * TRUNK_COAST_S * np.expm1(-t / TRUNK_COAST_S)
    coming[:, body.WRIST] -= (rates[body.WRIST] - trunk) * HAND_COAST_S * np.expm1(-t[:, 0] / HAND_COAST_S)
    return np.concatenate([recent[-body.HISTORY :], coming])
