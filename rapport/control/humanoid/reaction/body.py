"""A person as twelve key points, and the geometry that every part of the search shares.

A pose is an array that ends in part × side × 3: shoulder, elbow, wrist, hip, knee and ankle, left then right.
Points and directions on the floor are complex numbers.
"""

import numpy as np

from rapport.control.humanoid.motion.clip import KEY_POINTS, SIDES
from rapport.control.humanoid.solver.rig import ANKLE, ELBOW, HIP, KNEE, SHOULDER, WRIST

__all__ = ["ANKLE", "ELBOW", "HIP", "KNEE", "SHOULDER", "WRIST"]

FPS = 10
HISTORY, FUTURE, COMMIT = 2, 8, 2
"""Frames of a window that have happened, that are predicted, and that are played before the next search."""
JOINTS = [f"{side}_{part}" for part in KEY_POINTS for side in SIDES]
POSE = (len(KEY_POINTS), 2, 3)
OUTWARD = np.array([1.0, -1.0])

# The standard person, who is 1.75 m tall. Every reaction is made for this body and then scaled.
THIGH_M, SHIN_M, TRUNK_M, UPPER_ARM_M, FOREARM_M = 0.44, 0.43, 0.495, 0.3, 0.27
HALF_SHOULDERS_M, HALF_HIPS_M, ANKLE_M = 0.185, 0.095, 0.07
SPAN_M, ARM_M = THIGH_M + SHIN_M + TRUNK_M, UPPER_ARM_M + FOREARM_M


def length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def direction(vectors: np.ndarray) -> np.ndarray:
    return vectors / (length(vectors)[..., None] + 1e-9)


def on_floor(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def lifted(points: np.ndarray, height: np.ndarray | float = 0.0) -> np.ndarray:
    return np.stack(np.broadcast_arrays(points.real, points.imag, height), axis=-1)


def bearing(offsets: np.ndarray) -> np.ndarray:
    return np.exp(1j * np.angle(offsets))


def ease(share: np.ndarray) -> np.ndarray:
    """From 0 to 1 with the least jerk."""
    u = np.clip(share, 0, 1)
    return u**3 * (10 + u * (6 * u - 15))


def middle(poses: np.ndarray, part: int = HIP) -> np.ndarray:
    return (poses[..., part, 0, :] + poses[..., part, 1, :]) / 2


def place(poses: np.ndarray) -> np.ndarray:
    return on_floor(middle(poses))


def facing(poses: np.ndarray) -> np.ndarray:
    return bearing(-1j * on_floor(poses[..., HIP, 0, :] - poses[..., HIP, 1, :]))


def span(poses: np.ndarray) -> np.ndarray:
    """From ankle to shoulder, were the person to stand straight."""
    legs = length(poses[..., KNEE : ANKLE + 1, :, :] - poses[..., HIP:ANKLE, :, :]).sum(axis=(-1, -2)) / 2
    return legs + length(middle(poses, SHOULDER) - middle(poses))


def _spread(values: np.ndarray | complex, over: np.ndarray) -> np.ndarray:
    return np.reshape(values, np.shape(values) + (1,) * (over.ndim - 1 - np.ndim(values)))


def seen_from(poses: np.ndarray, origin: np.ndarray | complex, ahead: np.ndarray | complex) -> np.ndarray:
    """In a frame on the floor. `origin` and `ahead` have the poses' leading axes, or the first of them."""
    return lifted((on_floor(poses) - _spread(origin, poses)) * np.conj(_spread(ahead, poses)), poses[..., 2])


def put_at(poses: np.ndarray, origin: np.ndarray | complex, ahead: np.ndarray | complex) -> np.ndarray:
    """The reverse of `seen_from`."""
    return lifted(on_floor(poses) * _spread(ahead, poses) + _spread(origin, poses), poses[..., 2])


def mirrored(poses: np.ndarray) -> np.ndarray:
    return poses[..., ::-1, :] * [1, -1, 1]


def bend_limb(
    root: np.ndarray, goal: np.ndarray, pole: np.ndarray, upper: np.ndarray | float, lower: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the end of a limb that reaches for `goal`, with its joint bent towards `pole`."""
    along = direction(goal - root)
    far = np.clip(length(goal - root), 0.3 * (upper + lower), 0.997 * (upper + lower))
    near = (far**2 + upper**2 - lower**2) / (2 * far)
    out = direction(pole - along * np.sum(pole * along, axis=-1, keepdims=True))
    aside = np.sqrt(np.maximum(upper**2 - near**2, 0))
    return root + along * near[..., None] + out * aside[..., None], root + along * far[..., None]


def with_standard_bones(poses: np.ndarray) -> np.ndarray:
    """The same posture, with the standard person's trunk and limbs. The ankles stay where they can."""
    out = np.empty_like(poses)
    hips = middle(poses)
    neck = hips + TRUNK_M * direction(middle(poses, SHOULDER) - hips)
    for part, centre, half in ((HIP, hips, HALF_HIPS_M), (SHOULDER, neck, HALF_SHOULDERS_M)):
        across = direction(poses[..., part, :1, :] - poses[..., part, 1:, :])
        out[..., part, :, :] = centre[..., None, :] + across * half * OUTWARD[:, None]
    for part, bone in ((ELBOW, UPPER_ARM_M), (WRIST, FOREARM_M)):
        along = direction(poses[..., part, :, :] - poses[..., part - 1, :, :])
        out[..., part, :, :] = out[..., part - 1, :, :] + bone * along
    hip, knee, ankle = (poses[..., part, :, :] for part in (HIP, KNEE, ANKLE))
    pole = knee - (hip + ankle) / 2 + 0.1 * lifted(facing(poses))[..., None, :]
    out[..., KNEE, :, :], out[..., ANKLE, :, :] = bend_limb(out[..., HIP, :, :], ankle, pole, THIGH_M, SHIN_M)
    return out


def standing() -> np.ndarray:
    """The standard person at ease at the origin, facing x."""
    hip = ANKLE_M + 0.98 * (THIGH_M + SHIN_M)
    left = np.array(
        [
            [0, HALF_SHOULDERS_M, hip + TRUNK_M],
            [-0.01, HALF_SHOULDERS_M + 0.07, hip + TRUNK_M - 0.29],
            [0.09, HALF_SHOULDERS_M + 0.09, hip + TRUNK_M - 0.54],
            [0, HALF_HIPS_M, hip],
            [0.08, 0.11, 0.5],
            [-0.02, 0.13, ANKLE_M],
        ]
    )
    return with_standard_bones(np.stack([left, left * [1, -1, 1]], axis=1))


def offered_hand(partner: np.ndarray, towards: np.ndarray | complex) -> tuple[np.ndarray, np.ndarray]:
    """For each side: how far out a hand is held along `towards` in arm lengths, and that as a share of an offer."""
    arm = ARM_M / SPAN_M * span(partner)[..., None]
    hands = partner[..., WRIST, :, :] - middle(partner, SHOULDER)[..., None, :]
    out = (on_floor(hands) * np.conj(np.asarray(towards)[..., None])).real / arm
    return out, ease((out - 0.2) / 0.3) * ease((hands[..., 2] / arm + 0.98) / 0.2)


def gap_to_trunk(points: np.ndarray, poses: np.ndarray) -> np.ndarray:
    """From each of … × points × 3 to the line from the person's hips to their head."""
    hips = middle(poses)[..., None, :]
    spine = 1.4 * (middle(poses, SHOULDER)[..., None, :] - hips)
    share = np.clip(np.sum((points - hips) * spine, axis=-1) / (length(spine) ** 2 + 1e-9), 0, 1)
    return length(points - hips - share[..., None] * spine)
