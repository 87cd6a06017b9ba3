"""One person's motion, in the form that every file format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rapport.errors import RapportError

SIDES = ("left", "right")
KEY_POINTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
POSITIONS = (*KEY_POINTS, "toe")
ROLES = tuple(f"{side}_{part}" for part in POSITIONS for side in SIDES)

# The share of a standing person's height that lies between ankle and shoulder (Drillis and Contini, 1966).
SPAN_PER_HEIGHT = 0.78
MOST_NOISE_M = 0.03
_FARTHEST = 1e9
MAX_DURATION_S = 3600.0
FPS_RANGE = (5.0, 2000.0)

Tracks = dict[str, np.ndarray]


@dataclass(frozen=True)
class Motion:
    """A person's motion in metres, with z up.

    Each track is frames × side (left, right) × 3. The key points are always there. `toe` is there when
    the source has toes, and the unit vectors `elbow_axis`, `hand` and `hand_axis` when it has rotations.
    """

    tracks: Tracks
    fps: float
    partner: Motion | None = None
    """The other person of a pair, frame for frame."""
    up: str = "z"
    """The axis that was up in the file."""
    unit_m: float = 1.0
    """The length of the file's unit."""

    def __post_init__(self) -> None:
        check_timing(self.frames, self.fps)
        for part, track in self.tracks.items():
            if not (sane := np.abs(track) < _FARTHEST).all():
                frame, side, _ = np.argwhere(~sane)[0]
                raise RapportError(f"frame {frame + 1}: the {SIDES[side]} {part} is NaN or out of range.")

    @classmethod
    def from_joints(cls, positions: np.ndarray, joints: Sequence[str], fps: float) -> Motion:
        """From frames × joints × 3 positions in metres, z up, with joints named like `left_wrist`."""
        return cls(named_tracks(positions, joints), fps)

    def with_partner(self, partner: Motion) -> Motion:
        if (partner.frames, partner.fps) != (self.frames, self.fps):
            raise RapportError(
                f"one person has {self.frames} frames at {self.fps:g} a second, "
                f"and the other {partner.frames} at {partner.fps:g}."
            )
        return replace(self, partner=partner)

    @property
    def frames(self) -> int:
        return len(self.tracks["hip"])

    @property
    def duration_s(self) -> float:
        return (self.frames - 1) / self.fps

    @cached_property
    def height_m(self) -> float:
        return span(self.tracks) / SPAN_PER_HEIGHT

    @cached_property
    def noise_m(self) -> float:
        """The sensor's error, from bones that vary in length and a trunk that shakes."""
        lengths = np.hstack([bone(self.tracks, "hip", "knee"), bone(self.tracks, "knee", "ankle")])
        shake = np.diff(np.hstack([self.tracks[part][:2000] for part in ("hip", "shoulder")]), 4, axis=0)
        # A fourth difference has 70 times the variance of white noise. Limbs are noisier than the trunk.
        jitter = 2 * np.median(np.linalg.norm(shake, axis=-1)) / np.sqrt(70) if len(shake) else 0.0
        return float(min(max(lengths.std(axis=0).mean(), jitter), MOST_NOISE_M))


def check_timing(frames: int, fps: float) -> None:
    if frames < 1:
        raise RapportError("there are no frames.")
    if not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
        raise RapportError(
            f"{fps:g} frames a second is outside {FPS_RANGE[0]:g} to {FPS_RANGE[1]:g}. "
            "Give the true rate with --fps."
        )
    if frames - 1 > MAX_DURATION_S * fps:
        raise RapportError(
            f"the clip lasts {frames / fps / 60:.0f} minutes, over the limit of {MAX_DURATION_S / 60:.0f}."
        )


def named_tracks(positions: np.ndarray, joints: Sequence[str]) -> Tracks:
    """Pick out the joints that are named for their roles, whatever the case and the separator."""
    if positions.ndim != 3 or positions.shape[1:] != (len(joints), 3) or positions.dtype.kind not in "fiu":
        raise RapportError(
            f"expected frames × {len(joints)} joints × 3 numbers, not {positions.dtype} {positions.shape}."
        )
    index = {"".join(filter(str.isalnum, name)).lower(): i for i, name in enumerate(joints)}
    tracks = {}
    for part in POSITIONS:
        missing = [side for side in SIDES if side + part not in index]
        if not missing:
            tracks[part] = positions[:, [index[side + part] for side in SIDES]].astype(float)
        elif part in KEY_POINTS:
            role = f"{missing[0]}_{part}"
            raise RapportError(f"no joint is called {role}. Name it with --joint {role}=NAME.")
    return tracks


def sample(track: np.ndarray, most: int = 64) -> np.ndarray:
    """A few evenly spread frames, for facts about the body that do not need them all."""
    return track[:: -(-len(track) // most)]


def bone(tracks: Tracks, start: str, end: str) -> np.ndarray:
    """A bone's length in sampled frames × sides."""
    return np.linalg.norm(sample(tracks[end]) - sample(tracks[start]), axis=-1)


def trunk(tracks: Tracks) -> np.ndarray:
    """From between the hips to between the shoulders, in sampled frames."""
    return (sample(tracks["shoulder"]) - sample(tracks["hip"])).mean(axis=1)


def span(tracks: Tracks) -> float:
    """The length from ankle to shoulder when standing straight, by which people and robots are sized."""
    legs = np.median(bone(tracks, "hip", "knee") + bone(tracks, "knee", "ankle"))
    backs = np.sort(np.linalg.norm(trunk(tracks), axis=-1))
    # A bent back is shorter from end to end.
    return float(legs + backs[len(backs) * 3 // 4])
