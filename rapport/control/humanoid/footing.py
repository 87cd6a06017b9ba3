"""Where a person's floor is, how their feet lie on it, and when a heel or a toe is planted.

Lengths are in metres of a person of ordinary height. Arrays are 3 × side × frames.
"""

from dataclasses import dataclass

import numpy as np

from rapport.control.humanoid.solver import timeline
from rapport.control.humanoid.timebase import Timebase
from rapport.control.humanoid.vectors import UP, cross, norm, square_to, unit

# A point is planted while it is slower and lower than this. A noisy sensor is allowed more.
PLANTED_SPEED_M_S, PLANTED_HEIGHT_M = 0.25, 0.035
# The share of the body's own speed that is allowed as well: a runner's foot never quite stops.
PLANTED_PACE = 0.15
SHORTEST_STANCE_S = 0.06
LONGEST_CREEP_M = 0.12
ALOFT_M = 0.02


@dataclass(frozen=True)
class Footing:
    floor: np.ndarray
    """Per frame: the height of the ankle of a foot that stands flat."""
    clearance: np.ndarray
    """Side × frames: the height of the sole's lowest point."""
    forward: np.ndarray
    left: np.ndarray
    planted: np.ndarray
    """Heel and toe × side × frames."""

    @property
    def aloft(self) -> np.ndarray:
        """Per frame: neither foot is on the floor."""
        return self.clearance.min(axis=0) > ALOFT_M


def find_footing(
    body: dict[str, np.ndarray], knee_axis: np.ndarray, noise_m: np.ndarray, time: Timebase
) -> Footing:
    """`body` has the key points and `foot`, from ankle to toe, which is zero where there are no toes."""
    ankle, foot = body["ankle"], body["foot"]
    calm = time.smoothed(np.array([ankle, ankle + foot]), 0.02 + 2 * noise_m, keep_peaks=False)
    speed = norm(time.rate(calm).swapaxes(0, 1))
    flat = _flat_pitch(foot, calm[0, 2] + 0.1 * speed.sum(axis=0), time)
    # Both are the ankle's height when the foot is flat.
    height = calm[:, 2] + np.array([np.zeros_like(flat), norm(foot) * np.sin(flat)])
    others = np.array([body[part][2] for part in ("knee", "hip", "wrist", "elbow", "shoulder")]).min(
        axis=(0, 1)
    )
    lowest = np.minimum(height.min(axis=(0, 1)), others + 0.03)
    # Noise must not pass for a jump, so in a noisy clip heights count for less.
    trust = time.per_frame(1 / (1 + 60 * noise_m))
    ground = (
        timeline.find_ground(lowest * trust, body["hip"][2].mean(axis=0) * trust, time.starts, time.fps)
        / trust
    )
    height -= ground
    noise = time.per_frame(noise_m)
    pace = norm(time.rate(time.smoothed(body["hip"][:2].mean(axis=1), 0.15, keep_peaks=False)))
    planted = (speed < PLANTED_SPEED_M_S + PLANTED_PACE * pace + 5 * noise) & (
        height < PLANTED_HEIGHT_M + 2 * noise
    )
    shortest = max(1, round(SHORTEST_STANCE_S * time.fps))
    for point, side in np.ndindex(2, 2):
        path = np.ascontiguousarray(calm[point, :2, side])
        timeline.tidy_stances(planted[point, side], path, time.starts, shortest, LONGEST_CREEP_M)
    forward, left = _foot_axes(foot, unit(body["knee"] - ankle), knee_axis, flat, height[0])
    return Footing(time.smoothed(ground, 0.25, keep_peaks=False), height.min(axis=0), forward, left, planted)


def _flat_pitch(foot: np.ndarray, unrest: np.ndarray, time: Timebase) -> np.ndarray:
    """How steeply ankle to toe points down in a flat foot, from the frames when it is lowest and stillest."""
    pitch = np.arcsin(-unit(foot)[2])
    flat = np.empty_like(pitch)
    for clip in time.clips:
        count = (clip.stop - clip.start) // 5 + 1
        resting = np.argpartition(unrest[:, clip], count - 1, axis=1)[:, :count]
        flat[:, clip] = np.sort(pitch[:, clip][[[0], [1]], resting], axis=1)[:, count // 2, None]
    return np.clip(flat, -0.2, 1.0)


def _foot_axes(
    foot: np.ndarray, shin: np.ndarray, knee_axis: np.ndarray, flat: np.ndarray, lift: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """On the floor a foot is level from side to side, and in the air it follows the shin."""
    above = UP + np.clip(lift / 0.1 - 0.3, 0, 1) * (shin - UP)
    along = unit(
        np.where(norm(foot) > 0, foot, cross(knee_axis, UP + np.clip(lift / 0.3 - 0.3, 0, 1) * (shin - UP)))
    )
    left = unit(cross(above, along) + 0.1 * square_to(square_to(knee_axis, unit(above)), along))
    left = unit(square_to(left, along))
    return along * np.cos(flat) + cross(along, left) * np.sin(flat), left
