"""What the executor needs of a robot that walks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rapport.control.floorplan import Pose
from rapport.perception.frame import Frame


class BaseFaultError(Exception):
    """The robot, or the link to it, cannot go on. No step may work round that. The message is a clause."""


@dataclass(frozen=True)
class Scan:
    """Level range readings, evenly spaced anticlockwise from straight ahead. `max_m` means no echo."""

    pose: Pose
    ranges_m: np.ndarray
    max_m: float


class Camera(Protocol):
    @property
    def time_s(self) -> float:
        """The clock that its frames are stamped by."""

    def capture(self, quick: bool = False) -> Frame:
        """What is in view now. A `quick` frame is coarse, for tracking. It may be called from any thread."""


class MobileBase(Protocol):
    period_s: float  # one control step
    fault: str | None  # why it has halted by itself

    def pose(self) -> Pose: ...

    def fallen(self) -> bool: ...

    def scan(self) -> Scan: ...

    def command(self, forward_m_s: float, left_m_s: float, left_rad_s: float) -> None:
        """Hold this velocity. It may be called from any thread."""

    def set_height(self, height_m: float) -> None:
        """Stand with the body at this height, until the robot next walks."""

    def step(self) -> None:
        """Return when one control step has passed on the robot's clock."""
