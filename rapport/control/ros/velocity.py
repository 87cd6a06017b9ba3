"""From the velocity that the controller wants to one that is safe to send, and that the robot obeys."""

import numpy as np

from rapport.settings import RosSettings

Velocity = tuple[float, float, float]  # forward and left in m/s, and the turn in rad/s


class Shaper:
    def __init__(self, settings: RosSettings) -> None:
        self._settings = settings
        self._owed = np.zeros(3)

    def clamped(self, wanted: Velocity) -> np.ndarray:
        """All parts shrink together, so that a curve keeps its shape."""
        limits = self._settings
        velocity = np.array(wanted, float)
        velocity /= max(
            np.hypot(*velocity[:2]) / limits.max_speed_m_s, abs(velocity[2]) / limits.max_turn_rad_s, 1
        )
        velocity[1] = np.clip(velocity[1], -limits.max_sideways_m_s, limits.max_sideways_m_s)
        return velocity

    def shaped(self, wanted: Velocity) -> Velocity:
        """A Go1 ignores slow commands. Those become pulses at the least speed it obeys, with the same mean."""
        limits, velocity = self._settings, self.clamped(wanted)
        if np.abs(velocity[:2]).max() >= limits.min_speed_m_s:
            self.reset()
        else:
            for part, least in ((slice(2), limits.min_speed_m_s), (slice(2, 3), limits.min_turn_rad_s)):
                if np.abs(velocity[part]).max() < least:
                    owed = self._owed[part] + velocity[part]
                    size = np.abs(owed).max()
                    velocity[part] = owed * least / size if size >= least else 0
                    self._owed[part] = owed - velocity[part]
        forward, left, turn = self.clamped((velocity[0], velocity[1], velocity[2])).tolist()
        return forward, left, turn

    def reset(self) -> None:
        self._owed[:] = 0
