"""What the reaction search needs of a humanoid."""

from typing import Protocol

import numpy as np


class Humanoid(Protocol):
    physical: bool
    """Whether `follow` reports what a body under gravity did, or only repeats what it was given."""

    def stand(self, qpos: np.ndarray) -> None:
        """Be at rest in this pose."""

    def follow(self, qpos: np.ndarray) -> np.ndarray:
        """Go for this pose for 20 ms, and return the one that was reached."""


class Playback:
    """Kinematic: every pose is reached exactly."""

    physical = False

    def stand(self, qpos: np.ndarray) -> None:
        pass

    def follow(self, qpos: np.ndarray) -> np.ndarray:
        return qpos
