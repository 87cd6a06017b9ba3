"""The Go1 in a world, as a `MobileBase`."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from rapport.control.base import Scan
from rapport.control.floorplan import Pose
from rapport.errors import RapportError
from rapport.sim.gait import LYING_M, STANDING_M, Trot
from rapport.sim.go1 import OBSTACLE_GROUP
from rapport.sim.people import walkers
from rapport.sim.scene import RUG_M, STEP_S, build_model
from rapport.sim.scenery import yaw_wxyz
from rapport.sim.world import World

_STEPS_PER_CONTROL = 10
_RAYS, _RANGE_M, _NOISE_M = 240, 3.5, 0.005
_BEARINGS = np.linspace(0, math.tau, _RAYS, endpoint=False)
_OBSTACLES_ONLY = (np.arange(mujoco.mjNGROUP) == OBSTACLE_GROUP).astype(np.uint8)
_STILL = (0.0, 0.0, 0.0)


class Snapshot(NamedTuple):
    """What a camera needs of one moment. It is replaced whole, so any thread may read it."""

    time_s: float
    root: list[float]  # the trunk's position, and its orientation as wxyz
    people: list[Pose]


class Simulator:
    """With `live` it keeps to the wall clock. Otherwise time passes only in `step`, as fast as it can."""

    period_s = STEP_S * _STEPS_PER_CONTROL
    fault: str | None = None

    def __init__(self, world: World, seed: int = 0, live: bool = False) -> None:
        self.world = world
        self.model = build_model(world)
        self.data = mujoco.MjData(self.model)
        self.velocity_command = _STILL
        self.contacts = 0  # control steps in which the robot touched a wall or an object
        self.on_step: Callable[[], None] = lambda: None  # for whoever keeps a log of the truth
        self._live, self._due = live, 0.0
        self._random = np.random.default_rng(seed)
        self._gait = Trot(STEP_S, _STEPS_PER_CONTROL)
        self._obstacle = self.model.geom_group == OBSTACLE_GROUP
        self._velocity = _STILL
        self._pose = start = world.start_pose
        stance = self._gait.targets(_STILL, _STILL)[0]
        self.data.qpos[:] = [*start.xy, STANDING_M, *yaw_wxyz(start.yaw), *stance]
        mujoco.mj_forward(self.model, self.data)
        self.people = walkers(world, self.model, self.data)
        self.snapshot = Snapshot(0.0, self.data.qpos[:7].tolist(), [person.pose for person in self.people])
        if self._touching():
            raise RapportError(
                f"start: at {list(start.xy)} the robot, 0.65 m long, would be in a wall or an object."
            )

    def pose(self) -> Pose:
        return self._pose

    def fallen(self) -> bool:
        _, x, y, _ = self.data.qpos[3:7]
        return bool(1 - 2 * (x * x + y * y) < 0.5)

    def command(self, forward_m_s: float, left_m_s: float, left_rad_s: float) -> None:
        self.velocity_command = (float(forward_m_s), float(left_m_s), float(left_rad_s))

    def set_height(self, height_m: float) -> None:
        self._gait.wanted_height_m = min(max(height_m, LYING_M), STANDING_M)

    def beckon(self) -> None:
        """People near by hear that the robot is ready to follow."""
        for person in self.people:
            person.beckon(self._pose)

    def scan(self) -> Scan:
        """Objects are solid down to the floor, so one low, level ring of rays meets them all."""
        pose = self._pose
        rays = np.zeros((_RAYS, 3))
        rays[:, 0], rays[:, 1] = np.cos(_BEARINGS + pose.yaw), np.sin(_BEARINGS + pose.yaw)
        hit, ranges = np.empty(_RAYS, np.int32), np.empty(_RAYS)
        origin = np.array([*pose.xy, RUG_M])
        mujoco.mj_multiRay(
            self.model,
            self.data,
            origin,
            rays.ravel(),
            _OBSTACLES_ONLY,
            True,
            -1,
            hit,
            ranges,
            None,
            _RAYS,
            _RANGE_M,
        )
        noisy = np.minimum(ranges + self._random.normal(0, _NOISE_M, _RAYS), _RANGE_M)
        return Scan(pose, np.where(hit < 0, _RANGE_M, noisy), _RANGE_M)

    def step(self) -> None:
        model, data, before = self.model, self.data, self._pose
        for at, person in enumerate(self.people):
            if person.walking:
                person.step(self.period_s, before)
                data.mocap_pos[at, :2], data.mocap_quat[at] = person.pose.xy, yaw_wxyz(person.pose.yaw)
        ctrl = data.ctrl
        for targets in self._gait.targets(self.velocity_command, self._velocity):
            ctrl[:] = targets
            mujoco.mj_step(model, data)
        x, y, _, qw, qx, qy, qz = root = data.qpos[:7].tolist()
        self.snapshot = Snapshot(data.time, root, [person.pose for person in self.people])
        self._pose = Pose(x, y, math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz)))
        forward, left = before.relative((x, y))
        turned = math.remainder(self._pose.yaw - before.yaw, math.tau)
        self._velocity = (forward / self.period_s, left / self.period_s, turned / self.period_s)
        self.contacts += self._touching()
        self.on_step()
        if self._live:
            now = time.monotonic()
            self._due = max(self._due, now - 2 * self.period_s) + self.period_s  # it never races to catch up
            time.sleep(max(self._due - now, 0))

    def _touching(self) -> bool:
        return bool(self._obstacle[self.data.contact.geom].any())
