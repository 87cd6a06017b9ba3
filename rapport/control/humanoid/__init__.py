"""Human motion retargeted to humanoid robots.

`retarget` does it all for one clip. For a batch, call `make_targets`, `solve` and `measure` in turn.
"""

from rapport.control.humanoid.motion.calibrate import ReadOptions
from rapport.control.humanoid.motion.clip import Motion
from rapport.control.humanoid.motion.files import read_motion
from rapport.control.humanoid.quality import Quality, measure
from rapport.control.humanoid.result import RobotMotion, retarget
from rapport.control.humanoid.robots.robot import Robot, load_robot
from rapport.control.humanoid.solver.solve import solve
from rapport.control.humanoid.targets import Targets, make_targets

__all__ = [
    "Motion",
    "Quality",
    "ReadOptions",
    "Robot",
    "RobotMotion",
    "Targets",
    "load_robot",
    "make_targets",
    "measure",
    "read_motion",
    "retarget",
    "solve",
]
