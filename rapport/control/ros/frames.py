"""The robot's tree of coordinate frames, from the latest message on each."""

import time

import numpy as np

from rapport.control.ros.messages import Message, frame_of, matrix_of

_MAX_DEPTH = 64


class Frames:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Message]] = {}
        self._heard_s: dict[str, float] = {}  # for each parent that has a moving child

    def take(self, message: Message, static: bool = False) -> None:
        """Most of what comes are the legs, so nothing is converted until it is asked for."""
        for one in message["transforms"]:
            self._parents[one["child_frame_id"].lstrip("/")] = frame_of(one), one["transform"]
            if not static:
                self._heard_s[frame_of(one)] = time.monotonic()

    def silent_s(self, parent: str) -> float:
        """How long ago a transform from `parent` came. A static one never gets old."""
        now = time.monotonic()
        return now - self._heard_s.get(parent, now)

    def between(self, target: str, source: str) -> np.ndarray | None:
        """The 4 × 4 that takes points in `source` to `target`, if the two are joined."""
        above_target, above_source = self._lineage(target), self._lineage(source)
        shared = next((name for name in above_source if name in above_target), None)
        if shared is None:
            return None
        try:
            return np.linalg.solve(self._up(above_target, shared), self._up(above_source, shared))
        except ValueError:
            return None

    def _lineage(self, name: str) -> list[str]:
        names = [name]
        while names[-1] in self._parents and len(names) < _MAX_DEPTH:
            names.append(self._parents[names[-1]][0])
        return names

    def _up(self, lineage: list[str], ancestor: str) -> np.ndarray:
        matrix = np.eye(4)
        for name in lineage[: lineage.index(ancestor)]:
            matrix = matrix_of(self._parents[name][1]) @ matrix
        return matrix
