"""What a reaction achieved, measured on the robot's own motion, and that in words."""

from dataclasses import dataclass

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.kinds import BLOWS
from rapport.control.humanoid.reaction.rollout import Reaction, points_of
from rapport.control.humanoid.solver.rig import PALM

MEETS_WITHIN_M = {"handshake": 0.08, "handover": 0.2, "high_five": 0.12, "fist_bump": 0.12}
RETREAT_M, BOW_DEG, EMBRACE_M, RAISED_M, POINTING_M = 0.15, 12.0, 0.35, -0.12, 0.25
_DONE = {
    "handshake": "I shook your hand",
    "handover": "I reached for what you held out",
    "high_five": "I gave you a high five",
    "fist_bump": "I gave you a fist bump",
}


@dataclass(frozen=True)
class Outcome:
    """Each is the best that any frame reached."""

    hand_gap_m: float
    """From a palm to a hand of the partner's."""
    retreat_m: float
    """Of the pelvis, straight away from where the partner began."""
    lean_deg: float
    embrace_m: float
    """From the further palm to the partner's trunk."""
    raised_m: float
    """Of a palm over its shoulder."""
    stretch_m: float
    """From a shoulder to its palm, along the floor."""

    @classmethod
    def of(cls, reaction: Reaction) -> Outcome:
        points, partner = points_of(reaction.reached, reaction.robot), reaction.partner
        palms, path = points[:, PALM], body.on_floor(reaction.reached)
        away = body.bearing(path[0] - body.place(partner[0]))
        spine = body.direction(body.middle(points, body.SHOULDER) - body.middle(points))
        lean = np.degrees(np.arcsin((body.on_floor(spine) * np.conj(body.facing(points))).real))
        arms = palms - points[:, body.SHOULDER]
        return cls(
            hand_gap_m=float(body.length(palms[:, None] - partner[:, body.WRIST, :, None]).min()),
            retreat_m=float(((path - path[0]) * np.conj(away)).real.max()),
            lean_deg=float(lean.max() - lean[0]),
            embrace_m=float(body.gap_to_trunk(palms, partner).max(axis=1).min()),
            raised_m=float(arms[..., 2].max()),
            stretch_m=float(np.abs(body.on_floor(arms)).max()),
        )

    def verdict(self, kind: str) -> tuple[bool, str]:
        """Whether that answers this class, and a clause that says what happened."""
        if kind in MEETS_WITHIN_M:
            gap = _cm(self.hand_gap_m)
            if self.hand_gap_m <= MEETS_WITHIN_M[kind]:
                return True, f"{_DONE[kind]}: my palm came within {gap} of your hand"
            return False, f"my palm came no nearer than {gap} to your hand"
        if kind in BLOWS:
            if self.retreat_m >= RETREAT_M:
                return True, f"I stepped back {_cm(self.retreat_m)}"
            return False, "I did not get out of the way"
        gestures = {
            "wave": (self.raised_m > RAISED_M, "I waved", "my hand did not come up to my shoulder"),
            "bow": (self.lean_deg > BOW_DEG, f"I bowed by {self.lean_deg:.0f}°", "I hardly bent forward"),
            "hug": (self.embrace_m < EMBRACE_M, "I gave you a hug", "my arms did not get round you"),
            "point": (self.stretch_m > POINTING_M, "I pointed the way you did", "my arm stayed down"),
        }
        if kind in gestures:
            done, success, failure = gestures[kind]
            return done, success if done else failure
        return (
            True,
            f"I made room by {_cm(self.retreat_m)}" if self.retreat_m >= RETREAT_M else "I did not back away",
        )


def _cm(metres: float) -> str:
    return f"{max(np.ceil(100 * metres), 1):.0f} cm"
