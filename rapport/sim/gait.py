"""An open-loop trot. It gives joint targets; the body moves only by what the feet push against."""

import math

import numpy as np
from numba import njit

from rapport.sim.go1 import FOOT_RADIUS_M, HIP_OFFSET_M, HIPS, LINK_M

STANDING_M, LYING_M = 0.28, 0.13
_PERIOD_S = 0.24
_LIFT_M = 0.04
_ACCELERATION = np.array([1.5, 1.0, 4.0])  # m/s², m/s², rad/s²
# The integral term on velocity: its rate in 1/s, its limit at a stand, and how that grows with the command.
_TRIM_RATE, _BASE_TRIM, _MAX_TRIM = 2.0, np.array([0.1, 0.1, 0.3]), 0.3
_RISE_M_S = 0.25
_FADE_S = 0.15

_CREEP_M_S = 0.16  # trotting on the spot, it would creep backwards at this speed


class Trot:
    def __init__(self, step_s: float, steps: int) -> None:
        """Each call of `targets` covers `steps` physics steps."""
        self.wanted_height_m = STANDING_M
        self._step_s, self._period_s = step_s, step_s * steps
        self._height_m = STANDING_M
        self._motion = np.zeros((2, 3))  # the ramped command, and its trim
        self._phase = 0.0
        self._stride = 0.0  # from 0, standing, to 1, trotting
        self._targets = np.zeros((steps, 12))

    def targets(
        self, command: tuple[float, float, float], measured: tuple[float, float, float]
    ) -> np.ndarray:
        """Joint angles for the next steps. Velocities are forward, left and yaw, in the body's frame."""
        walking = any(command)
        if walking:
            self.wanted_height_m = STANDING_M
        rise = _RISE_M_S * self._period_s
        self._height_m += min(max(self.wanted_height_m - self._height_m, -rise), rise)
        if self._height_m < STANDING_M - 0.02:  # it gets up before it walks
            command, walking = (0.0, 0.0, 0.0), False
        moving = _ramp(self._motion, command, measured, self._period_s, self._stride)
        fade = self._period_s / _FADE_S
        self._stride = min(max(self._stride + (fade if walking or moving else -fade), 0.0), 1.0)
        _legs(self._targets, self._motion, self._phase, self._step_s, self._stride, self._height_m)
        self._phase = (self._phase + self._period_s / _PERIOD_S) % 1 if self._stride else 0.0
        return self._targets


@njit(cache=True)
def _ramp(motion: np.ndarray, command: tuple, measured: tuple, dt: float, stride: float) -> bool:
    moving = False
    for axis in range(3):
        change = _ACCELERATION[axis] * dt
        motion[0, axis] += min(max(command[axis] - motion[0, axis], -change), change)
        trim = motion[1, axis] + stride * _TRIM_RATE * dt * (motion[0, axis] - measured[axis])
        limit = _BASE_TRIM[axis] + _MAX_TRIM * abs(motion[0, axis])
        motion[1, axis] = min(max(trim, -limit), limit) * stride
        moving = moving or abs(motion[0, axis]) > 1e-9
    return moving


@njit(cache=True)
def _legs(out: np.ndarray, motion: np.ndarray, phase: float, dt: float, stride: float, height: float) -> None:
    forward, left, spin = (motion[0] + motion[1]) * stride
    for step in range(len(out)):
        for leg in range(4):
            offset = math.copysign(HIP_OFFSET_M, HIPS[leg, 1])
            cycle = (phase + step * dt / _PERIOD_S + (0.5 if leg in (1, 2) else 0.0)) % 1
            if cycle < 0.5:  # on the ground, sweeping back
                sweep, lift = 0.5 - 2 * cycle, 0.0
            else:
                swing = 2 * math.pi * (cycle - 0.5)
                sweep, lift = -0.5 * math.cos(swing), _LIFT_M * math.sin(swing) * stride
            sweep *= _PERIOD_S / 2
            x = sweep * (forward + _CREEP_M_S * stride - spin * (HIPS[leg, 1] + offset))
            y = sweep * (left + spin * HIPS[leg, 0]) + offset
            z = lift + FOOT_RADIUS_M - height
            out[step, 3 * leg : 3 * leg + 3] = leg_angles(x, y, z, offset)


@njit(cache=True)
def leg_angles(x: float, y: float, z: float, offset: float) -> tuple[float, float, float]:
    """Hip, thigh and calf angles that put a foot at (x, y, z) from its hip joint."""
    drop = math.sqrt(y * y + z * z - offset * offset)
    bend = math.acos(min(math.hypot(x, drop) / (2 * LINK_M), 1.0))
    return math.atan2(y, -z) - math.atan2(offset, drop), bend - math.atan2(x, drop), -2 * bend
