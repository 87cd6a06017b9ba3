"""The solver's rounds and their weights."""

import numpy as np

from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.solver.blocks import Round

# Widths of the smoothing of goals and of poses, and what each metre of sensor noise adds to them.
GOAL_SIGMA_S, POSE_SIGMA_S, SIGMA_PER_NOISE = 0.055, 0.05, 3.0
COARSE_FPS = 16.0
STANCE_EASE_S = 0.14
# After committed frames: how long the goals, and the smoothed poses, take to become their own.
TAKE_OVER_S, JOIN_S = 0.5, 0.3


def _gains(**by_term: float) -> np.ndarray:
    gains = np.zeros(terms.TERMS, np.float32)
    for name, gain in by_term.items():
        gains[getattr(terms, name.upper())] = gain
    return gains


# The bones' directions alone find the right way round for each limb.
_SHAPE = _gains(
    hip=2, across=1, upright=1, upper_arm=0.2, forearm=0.1, elbow_axis=0.1, hand=0.02, hand_axis=0.02,
    thigh=0.2, shin=0.1, knee_axis=0.1, foot_axis=0.02,
)  # fmt: skip
_PLACE = _gains(
    shoulder=1, elbow=1, wrist=1, hip=1, knee=1, ankle=1, heel=3, toe=3, across=0.1, upright=0.05,
    upper_arm=0.005, forearm=0.005, elbow_axis=0.01, hand=0.02, hand_axis=0.01,
    knee_axis=0.02, foot_axis=0.05,
)  # fmt: skip
_SOLES = (terms.HEEL, terms.TOE + 1)

# Early rounds push softly from afar and leave room, so that the last has little to do that is not smooth.
SCHEDULE = (
    Round(_SHAPE, steps=4, stay=0.0, coarse=True),
    Round(
        _PLACE, steps=2, stay=0.02, coarse=True, report=_SOLES,
        contact=3.0, clearance_m=0.022, watch_m=0.02, sole=10.0, reach=10.0,
    ),
    Round(
        _PLACE, steps=2, stay=0.06, coarse=True, report=_SOLES, extra_steps=3, deep_m=0.02,
        contact=20.0, clearance_m=0.015, watch_m=0.01, sole=100.0, plant=60.0, reach=30.0,
    ),
    Round(
        _PLACE, steps=1, stay=0.3, limit_speed=True,
        contact=120.0, clearance_m=0.01, watch_m=0.0, sole=200.0, plant=150.0, reach=30.0,
    ),
    Round(
        _PLACE, steps=2, stay=14.0, limit_speed=True, settle=True, extra_steps=4, deep_m=0.01,
        contact=900.0, clearance_m=0.002, watch_m=0.008, sole=400.0, plant=420.0, reach=90.0,
    ),
)  # fmt: skip
