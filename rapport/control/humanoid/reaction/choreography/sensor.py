"""What a depth camera's skeleton tracker makes of a person."""

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.choreography.figure import Dice

# Shoulder, elbow, wrist, hip, knee and ankle, in metres, at the noisiest.
_JITTER_M = np.array([0.012, 0.022, 0.03, 0.01, 0.03, 0.05])[:, None, None]


def sensed(poses: np.ndarray, dice: Dice) -> np.ndarray:
    """Clips × frames of poses with jitter, drift and bias, limbs that are lost for a while, and sides mixed up."""
    frames = poses.shape[1]
    level = dice.between(0, 1) * dice.chance(0.85)
    white, bias = (dice.random.standard_normal((dice.clips, count, *body.POSE)) for count in (frames, 1))
    errors = 0.7 * white + 0.6 * bias + dice.drift(frames, 0.25, *body.POSE, rate=body.FPS)
    seen = poses + errors * _JITTER_M * level[..., None, None, None]
    seen[..., 2] += (level * dice.between(-0.06, 0.06))[..., None, None]

    def spell(chance: float, longest_s: float) -> np.ndarray:
        since = np.arange(frames) / body.FPS - dice.between(-0.5 * longest_s, 2.5)
        return dice.chance(chance * level) & (since >= 0) & (since < dice.between(0.1, longest_s))

    for side in (0, 1):
        for joint, longest_s, far_m in ((body.ELBOW, 1.5, 0.16), (body.KNEE, 0.4, 0.1)):
            astray = spell(0.7, longest_s)[..., None] * dice.random.normal(0, far_m, (dice.clips, 1, 3))
            seen[:, :, joint, side] += 0.5 * astray
            seen[:, :, joint + 1, side] += astray
    # From behind, a tracker takes the left for the right.
    swapped = spell(0.15, 4.0)
    seen[swapped] = seen[swapped][:, :, ::-1]
    return seen.astype(np.float32)
