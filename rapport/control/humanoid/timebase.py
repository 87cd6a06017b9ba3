"""Clips of different lengths and rates, laid end to end at one rate so that they are worked on as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rapport.control.humanoid.solver import timeline


@dataclass(frozen=True)
class Timebase:
    fps: float
    starts: np.ndarray
    """Each clip's first frame, and after them the number of frames in all."""

    @classmethod
    def of(cls, durations_s: Sequence[float], fps: float) -> Timebase:
        return cls(fps, np.cumsum([0, *(int(duration * fps + 1e-6) + 1 for duration in durations_s)]))

    @property
    def frames(self) -> int:
        return int(self.starts[-1])

    @property
    def clips(self) -> list[slice]:
        return [slice(first, end) for first, end in pairwise(self.starts)]

    def per_frame(self, per_clip: Sequence[float] | np.ndarray) -> np.ndarray:
        return np.repeat(per_clip, np.diff(self.starts), axis=-1)

    def gather(self, tracks: Sequence[np.ndarray | None], rates: Sequence[float]) -> np.ndarray:
        """Each clip's frames × 2 × 3 track, as 3 × 2 × frames at this rate. A missing one is zeros."""
        out = np.zeros((6, self.frames))
        for track, rate, clip in zip(tracks, rates, self.clips, strict=True):
            if track is not None:
                source = np.ascontiguousarray(track, float).reshape(-1, 6)
                timeline.resample(source, rate / self.fps, out, clip.start, clip.stop)
        return out.reshape(2, 3, -1).transpose(1, 0, 2)

    def smoothed(
        self, signals: np.ndarray, sigma_s: float | np.ndarray, keep_peaks: bool = True
    ) -> np.ndarray:
        table = np.array(signals, float, order="C")
        self.smooth(table.reshape(-1, self.frames), sigma_s, keep_peaks)
        return table

    def smooth(self, table: np.ndarray, sigma_s: float | np.ndarray, keep_peaks: bool = True) -> None:
        timeline.smooth(table, self.starts, np.full(len(self.starts) - 1, sigma_s * self.fps), keep_peaks)

    def rate(self, signals: np.ndarray) -> np.ndarray:
        """Change a second, by central differences within each clip."""
        frame = np.arange(self.frames)
        before = np.maximum(frame - 1, self.per_frame(self.starts[:-1]))
        after = np.minimum(frame + 1, self.per_frame(self.starts[1:] - 1))
        return (signals.take(after, -1) - signals.take(before, -1)) * (
            self.fps / np.maximum(after - before, 1)
        )
