"""The G1 in MuJoCo under the TWIST2 whole-body tracker (Ze et al., 2025), as a `Humanoid`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import mujoco
import numpy as np

from rapport.control.humanoid import Robot
from rapport.control.humanoid.performer import Humanoid, Playback
from rapport.downloads import robot_data
from rapport.errors import RapportError
from rapport.optional_downloads import at_hand, fetch

_POLICY, _MODEL = "ckpts/twist2_1017_20k.onnx", "g1/g1_sim2sim_29dof.xml"
SOURCE = (
    "amazon-far/TWIST2",
    "d5c7108e9ef82d1b8770e5b692f27a1294f3aa8a",
    "assets",
    {
        _POLICY: "2d1fb3a31e4e967f70ecfefc3ad1e7b2ac491677068b89f60b565a94e7735061",
        _MODEL: "8e185a84604f2a05eaa6f13efd96bc162a68368b933605fb164e8159cd3593d2",
    },
)
PERIOD_S = 0.02
MOST_ROOT_ERROR_M, MOST_JOINT_RMSE_RAD = 0.2, 0.25

# The tracker's own constants, for two legs, the waist and two arms.
_DEFAULT = np.array(
    [-0.2, 0, 0, 0.4, -0.2, 0] * 2 + [0] * 3 + [0, 0.4, 0, 1.2, 0, 0, 0, 0, -0.4, 0, 1.2, 0, 0, 0]
)
_KP = np.array([100, 100, 100, 150, 40, 40] * 2 + [150] * 3 + [40, 40, 40, 40, 4, 4, 4] * 2, float)
_KD = np.array([2, 2, 2, 4, 2, 2] * 2 + [4] * 3 + [5, 5, 5, 5, 0.2, 0.2, 0.2] * 2)
_SPEED_SCALE = np.where(np.isin(np.arange(29), [4, 5, 10, 11]), 0, 0.05)
# It follows velocities and steps short, so the root's error is fed back, at this rate a second.
PLACE_GAIN, HEADING_GAIN, MOST_CORRECTION_M_S = 7.0, 2.0, 1.5
PACE = 1.6
# With an arm held out it creeps forward and ignores that. So a reference that it has overrun also leans back
# and flexes its hips, by these angles at this error. One that it lags bends half as far the other way.
BEND_RAD, BEND_AT_M, FASTEST_BACK_M_S = (0.1, 0.15), 0.15, 0.8
_SETTLE_S, _HIP_PITCHES = 1.0, [0, 6]


@dataclass(frozen=True)
class Tracking:
    fell: bool
    root_error_m: float
    """The mean distance of the pelvis from where it should be."""
    peak_root_error_m: float
    joint_rmse_rad: float

    @classmethod
    def of(cls, wanted: np.ndarray, reached: np.ndarray) -> Tracking:
        apart = np.linalg.norm(wanted[:, :3] - reached[:, :3], axis=1)
        rmse = np.sqrt(np.mean((wanted[:, 7:] - reached[:, 7:]) ** 2))
        return cls(
            bool(has_fallen(wanted, reached).any()), float(apart.mean()), float(apart.max()), float(rmse)
        )

    @property
    def tracked(self) -> bool:
        return (
            not self.fell
            and self.root_error_m < MOST_ROOT_ERROR_M
            and self.joint_rmse_rad < MOST_JOINT_RMSE_RAD
        )


def has_fallen(wanted: np.ndarray, reached: np.ndarray) -> np.ndarray:
    """The pelvis is 25 cm too low, or tipped by over 60°."""
    upright = 1 - 2 * (reached[..., 4] ** 2 + reached[..., 5] ** 2)
    return ~((reached[..., 2] > wanted[..., 2] - 0.25) & (upright > 0.5))


def has_tracker(robot: Robot) -> bool:
    return robot.file.path.is_relative_to(robot_data("g1_description")) and len(robot.joint_names) == len(_KP)


def humanoid_for(robot: Robot, physics: bool | None = None) -> Humanoid:
    """By default, physics for a G1 whose tracker has been downloaded. `physics=True` downloads it."""
    fits = has_tracker(robot)
    if physics and not fits:
        raise RapportError(f"--physics: there is a tracker only for g1, not for {robot.name}.")
    return TrackedG1() if physics or (physics is None and fits and at_hand(*SOURCE)) else Playback()


def play(humanoid: Humanoid, qpos: np.ndarray) -> np.ndarray:
    humanoid.stand(qpos[0])
    return np.array([humanoid.follow(frame) for frame in qpos])


@cache
def _load() -> tuple[mujoco.MjModel, Any]:
    import onnxruntime

    folder = fetch(*SOURCE)
    spec = mujoco.MjSpec.from_file(str(folder / _MODEL))
    spec.meshdir = str(robot_data("g1_description/meshes"))
    for geom in spec.geoms:
        if not (geom.contype or geom.conaffinity):
            spec.delete(geom)
    for mesh in spec.meshes:
        if all(geom.meshname != mesh.name for geom in spec.geoms):
            spec.delete(mesh)
    for motor, kp, kd in zip(spec.actuators, _KP, _KD, strict=True):
        motor.set_to_position(kp=kp, kv=kd)
        motor.forcelimited, motor.forcerange = True, [-kp, kp]
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return spec.compile(), onnxruntime.InferenceSession(folder / _POLICY, options, ["CPUExecutionProvider"])


def _angles(qpos: np.ndarray) -> tuple[float, float, float]:
    w, x, y, z = qpos[3:7]
    return (
        np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
        np.arcsin(np.clip(2 * (w * y - z * x), -1, 1)),
        np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)),
    )


def _wrapped(angle: float) -> float:
    return (angle + np.pi) % (2 * np.pi) - np.pi


class TrackedG1:
    """Its authors' model on a bare floor, with self-collision. The partner is not solid."""

    physical = True

    def __init__(self) -> None:
        self.model, self._policy = _load()
        self.data = mujoco.MjData(self.model)

    def stand(self, qpos: np.ndarray) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.data.qpos = self._before = qpos
        self._frames, self._output = np.zeros((10, 127), np.float32), np.zeros(len(_KP))
        for _ in range(round(_SETTLE_S / PERIOD_S)):
            self.follow(qpos)

    def follow(self, qpos: np.ndarray) -> np.ndarray:
        data, reference = self.data, self._reference(qpos)
        frame = np.concatenate(
            [
                reference, 0.25 * data.qvel[3:6], _angles(data.qpos)[:2],
                data.qpos[7:] - _DEFAULT, _SPEED_SCALE * data.qvel[6:], self._output,
            ]
        )  # fmt: skip
        seen = np.concatenate([frame, self._frames.ravel(), reference], dtype=np.float32)
        self._output = self._policy.run(None, {"input": seen[None]})[0][0]
        self._frames = np.vstack([self._frames[1:], frame])
        data.ctrl = _DEFAULT + 0.5 * np.clip(self._output, -10, 10)
        mujoco.mj_step(self.model, data, round(PERIOD_S / self.model.opt.timestep))
        self._before = qpos
        return data.qpos.copy()

    def _reference(self, qpos: np.ndarray) -> np.ndarray:
        (roll, pitch, yaw), heading = _angles(qpos), _angles(self.data.qpos)[2]
        behind = PLACE_GAIN * complex(*(self._before[:2] - self.data.qpos[:2]))
        velocity = PACE * complex(*(qpos[:2] - self._before[:2])) / PERIOD_S
        velocity = (velocity + behind / max(1, abs(behind) / MOST_CORRECTION_M_S)) * np.exp(-1j * heading)
        turn = _wrapped(yaw - _angles(self._before)[2]) / PERIOD_S + HEADING_GAIN * _wrapped(yaw - heading)
        overrun = np.clip(-(behind / PLACE_GAIN * np.exp(-1j * heading)).real / BEND_AT_M, -0.5, 1)
        joints = qpos[7:].copy()
        joints[_HIP_PITCHES] -= BEND_RAD[1] * overrun
        forward = max(velocity.real, -FASTEST_BACK_M_S)
        return np.array([forward, velocity.imag, qpos[2], roll, pitch - BEND_RAD[0] * overrun, turn, *joints])
