"""Many people at once, posed from a path, a lean and goals for the hands. Arrays begin clips × frames."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.body import OUTWARD, bend_limb, ease, lifted, on_floor

RATE = 20
LEAD_S = 1.0
"""Each clip is made from this long before its start, so that it can begin in mid-stride."""


@dataclass(frozen=True)
class Dice:
    """One random number for each clip, as a column."""

    random: np.random.Generator
    clips: int

    def between(self, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
        return low + (high - low) * self.random.random((self.clips, 1))

    def chance(self, probability: float | np.ndarray) -> np.ndarray:
        return self.between(0, 1) < probability

    def point(self, *ranges: tuple[float, float]) -> np.ndarray:
        return np.stack([self.between(*limits) for limits in ranges], axis=-1)

    def drift(self, frames: int, seconds: float, *shape: int, rate: float = RATE) -> np.ndarray:
        """Noise of size 1 that changes over about this long."""
        white = self.random.standard_normal((self.clips, frames, *shape), np.float32)
        return gaussian_filter1d(white, seconds * rate, axis=1, mode="wrap") * np.sqrt(3.5 * seconds * rate)


def follow(goals: np.ndarray, lag_s: np.ndarray) -> np.ndarray:
    """Goals pursued smoothly and this much later, with no sight of what is to come."""
    share = (1 / (1 + lag_s * RATE / 3)).reshape(-1, *[1] * (goals.ndim - 2))
    out = goals.astype(np.result_type(goals, float))
    for _ in range(3):
        for frame in range(1, out.shape[1]):
            out[:, frame] = out[:, frame - 1] + share * (out[:, frame] - out[:, frame - 1])
    return out


class Figure:
    """Walks as it is made. Then `bend` it, and ask for its `joints`."""

    def __init__(
        self, dice: Dice, size: np.ndarray, variety: float, path: np.ndarray, yaw: np.ndarray
    ) -> None:
        """`size` is relative to the standard person, and `variety` is how much the proportions differ."""
        self.dice, self.size = dice, size
        self.leg, self.back, self.arm, self.width = (
            size * dice.between(1 - variety * low, 1 + variety * high)
            for low, high in ((0.05, 0.05), (0.14, 0.05), (0.05, 0.1), (0.22, 0.1))
        )
        self.ahead = np.exp(1j * yaw)
        self.ankles = _step(dice, size, path, self.ahead)
        raised = self.ankles[..., 2] - self.ankles[:, :1, :, 2]
        # The weight goes over the foot that stays down.
        sway = gaussian_filter1d(np.tanh(40 * (raised[..., 1] - raised[..., 0])), 0.1 * RATE, axis=1)
        self.path = path + 1j * self.ahead * sway * size * dice.between(0.02, 0.045)
        self.poses = np.empty((*path.shape, *body.POSE))

    def bend(self, lean: np.ndarray, twist: np.ndarray, towards: np.ndarray, shift: np.ndarray) -> None:
        """Lean and shift the weight along `towards`, and turn the chest to the left by `twist`."""
        size, back = self.size, self.back * body.TRUNK_M
        centre = self.path + towards * (shift - 0.16 * size * np.sin(lean))
        across = 1j * self.ahead * np.exp(0.3j * twist) * body.HALF_HIPS_M * size
        hips = centre[..., None] + across[..., None] * OUTWARD
        leg = self.leg * (body.THIGH_M + body.SHIN_M)
        stride = np.abs(hips - on_floor(self.ankles))
        most = np.sqrt(np.maximum((0.99 * leg[..., None]) ** 2 - stride**2, 0.1)) + self.ankles[..., 2]
        height = np.minimum(most.min(axis=-1), size * body.ANKLE_M + leg * self.dice.between(0.965, 0.988))
        height = gaussian_filter1d(minimum_filter1d(height, 5, axis=1), 0.08 * RATE, axis=1)
        self.poses[:, :, body.HIP] = lifted(hips, height[..., None])
        self.chest = self.ahead * np.exp(1j * twist)
        across = 1j * self.chest * body.HALF_SHOULDERS_M * self.width
        shoulders = (centre + towards * back * np.sin(lean))[..., None] + across[..., None] * OUTWARD
        self.poses[:, :, body.SHOULDER] = lifted(shoulders, (height + back * np.cos(lean))[..., None])

    @property
    def shoulders(self) -> np.ndarray:
        return self.poses[:, :, body.SHOULDER]

    @property
    def arm_m(self) -> np.ndarray:
        return (self.arm * body.ARM_M)[..., None, None]

    def hanging(self) -> np.ndarray:
        """Hands at the sides, from the shoulders in arm lengths. Each swings with the other side's foot."""
        ahead = ((on_floor(self.ankles) - self.path[..., None]) * np.conj(self.ahead[..., None])).real
        swing = gaussian_filter1d(ahead[..., ::-1] - ahead, 0.1 * RATE, axis=1)
        rest = self.dice.point((0.08, 0.22), (0.13, 0.2), (-0.96, -0.92))[:, :, None]
        forward = rest[..., 0] + swing * self.dice.between(0.1, 0.4)[..., None]
        return lifted((forward + 1j * rest[..., 1] * OUTWARD) * self.chest[..., None], rest[..., 2])

    def joints(self, hands: np.ndarray) -> np.ndarray:
        """`hands` are from the shoulders, along the world's axes, in arm lengths."""
        poses, arm, leg = self.poses, self.arm[..., None], self.leg[..., None]
        out = self.dice.between(0.25, 0.7)[..., None]
        raised = ease((hands[..., 2] + 0.9) / 0.9)
        pole = lifted(self.chest[..., None] * (raised - 0.9 + 1j * out * OUTWARD), -0.3 - raised)
        poses[:, :, body.ELBOW], poses[:, :, body.WRIST] = bend_limb(
            self.shoulders,
            self.shoulders + hands * self.arm_m,
            pole,
            arm * body.UPPER_ARM_M,
            arm * body.FOREARM_M,
        )
        pole = lifted(self.ahead[..., None] * (1 + 0.08j * OUTWARD), 0.5)
        poses[:, :, body.KNEE], poses[:, :, body.ANKLE] = bend_limb(
            poses[:, :, body.HIP], self.ankles, pole, leg * body.THIGH_M, leg * body.SHIN_M
        )
        return poses


def _step(dice: Dice, size: np.ndarray, path: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """Ankles that stand still until the body is about to leave them behind, and then step one at a time."""
    clips, frames = path.shape
    every = np.arange(clips)
    homes = path[..., None] + (ahead * size)[..., None] * (
        -0.02 + 1j * OUTWARD * dice.between(0.12, 0.145)[..., None]
    )
    swing = np.rint(dice.between(0.35, 0.45)[:, 0] * RATE).astype(int)
    lift, patience = ((size * dice.between(*limits))[:, 0] for limits in ((0.08, 0.12), (0.08, 0.13)))
    feet = homes[:, 0] + ahead[:, :1] * size * dice.between(-0.04, 0.04) * OUTWARD
    side, done = dice.chance(0.5)[:, 0].astype(int), swing + 9
    start, end = feet[every, side], feet[every, side]
    ankles = np.empty((clips, frames, 2, 3))
    for frame in range(frames):
        soon, later = (np.minimum(frame + reach, frames - 1) for reach in (swing * 3 // 4, swing * 3 // 2))
        behind = np.abs(homes[every, soon] - feet)
        # In a walk the feet take turns.
        walking = (done < swing + 3) & (behind[every, 1 - side] > 0.6 * patience)
        going = (done >= swing) & (walking | (behind.max(axis=1) > patience))
        side = np.where(going, np.where(walking, 1 - side, behind.argmax(axis=1)), side)
        other, turn = feet[every, 1 - side], ahead[every, later]
        apart = (homes[every, later, side] - other) * np.conj(turn)
        aside = OUTWARD[side] * np.clip(apart.imag * OUTWARD[side], 0.21 * size[:, 0], 0.5 * size[:, 0])
        landing = other + turn * (np.clip(apart.real, -0.65 * size[:, 0], 0.65 * size[:, 0]) + 1j * aside)
        start, end = np.where(going, feet[every, side], start), np.where(going, landing, end)
        done = np.where(going, 0, done) + 1
        share = np.minimum(done / swing, 1)
        feet[every, side] = start + (end - start) * ease(share)
        ankles[:, frame] = lifted(feet, size * body.ANKLE_M)
        ankles[every, frame, side, 2] += lift * np.abs(np.sin(np.pi * share)) ** 1.5
    return ankles
