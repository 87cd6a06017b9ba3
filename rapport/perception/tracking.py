"""A constant-velocity Kalman filter, for things that move on the floor."""

from dataclasses import dataclass

import numpy as np

_ACCELERATION = 1.0  # the density of random acceleration, in m²/s³
_MEASUREMENT_M, _WALKING_M_S = 0.08, 0.8
_COAST_S = 1.5  # no one is assumed to walk straight on for longer
GATE = 13.8  # the 99.9% point of χ² with two degrees of freedom


@dataclass(frozen=True)
class Track:
    state: np.ndarray  # rows: position and velocity; columns: x and y
    covariance: np.ndarray  # of position and velocity, the same along both axes
    time_s: float

    @classmethod
    def starting(cls, point: np.ndarray, time_s: float) -> Track:
        return cls(np.array([point, (0, 0)], float), np.diag([_MEASUREMENT_M, _WALKING_M_S]) ** 2, time_s)

    @property
    def position(self) -> np.ndarray:
        return self.state[0]

    @property
    def velocity(self) -> np.ndarray:
        return self.state[1]

    def at(self, time_s: float) -> Track:
        dt = max(time_s - self.time_s, 0.0)
        step = np.array([[1, min(dt, _COAST_S)], [0, 1]])
        noise = _ACCELERATION * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
        return Track(step @ self.state, step @ self.covariance @ step.T + noise, time_s)

    def surprise(self, point: np.ndarray, time_s: float) -> float:
        """The squared Mahalanobis distance of a sighting."""
        expected = self.at(time_s)
        return float(
            np.square(point - expected.position).sum() / (expected.covariance[0, 0] + _MEASUREMENT_M**2)
        )

    def seen(self, point: np.ndarray, time_s: float) -> Track:
        expected = self.at(time_s)
        gain = expected.covariance[0] / (expected.covariance[0, 0] + _MEASUREMENT_M**2)
        state = expected.state + np.outer(gain, point - expected.position)
        return Track(state, expected.covariance - np.outer(gain, expected.covariance[0]), time_s)
