"""A Gymnasium environment in which the Go1 has to reach another room."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict

from rapport.control.driver import MAX_BACKWARDS_M_S, MAX_SIDEWAYS_M_S, MAX_TURN_RAD_S
from rapport.control.steps import MAX_SPEED_M_S
from rapport.sim.buildings import world_named
from rapport.sim.simulator import Simulator
from rapport.sim.world import MAX_SIDE_M

_CONTROLS_PER_STEP = 5
_ARRIVAL_REWARD, _CONTACT_COST = 10.0, 1.0

Observation = dict[str, np.ndarray]


class NavigationEnv(gymnasium.Env[Observation, np.ndarray]):
    """An action is the forward, left and turning speed for 0.2 s, each as a share of its limit."""

    def __init__(self, world: str = "office") -> None:
        self._world, self.floor = (loaded := world_named(world)), loaded.floor
        self._simulator, self._goal = Simulator(loaded), ""
        scan, far_m = self._simulator.scan(), 2 * MAX_SIDE_M
        self.action_space = Box(-1, 1, (3,))
        self.observation_space: Any = Dict(
            ranges=Box(0, scan.max_m, scan.ranges_m.shape), goal=Box(-far_m, far_m, (2,))
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self._simulator = Simulator(self._world, int(self.np_random.integers(2**31)))
        here = self.floor.room_at(self._simulator.pose().xy)
        self._goal = (options or {}).get("goal") or str(
            self.np_random.choice([room for room in self.floor.rooms if room != here])
        )
        return self._observed()

    def step(self, action: np.ndarray) -> tuple[Observation, float, bool, bool, dict]:
        simulator, (forward, left, turn) = self._simulator, np.clip(action, -1, 1)
        before_m, contacts = self._to_go_m(), simulator.contacts
        limit_m_s = MAX_SPEED_M_S if forward > 0 else MAX_BACKWARDS_M_S
        simulator.command(forward * limit_m_s, left * MAX_SIDEWAYS_M_S, turn * MAX_TURN_RAD_S)
        for _ in range(_CONTROLS_PER_STEP):
            simulator.step()
        observation, info = self._observed()
        progress_m = before_m - self._to_go_m()
        reward = (progress_m if math.isfinite(progress_m) else 0) + _ARRIVAL_REWARD * info["is_success"]
        reward -= _CONTACT_COST * (simulator.contacts > contacts)
        return observation, reward, info["is_success"] or simulator.fallen(), False, info

    def _to_go_m(self) -> float:
        return self.floor.distance(self._simulator.pose().xy, self.floor.point_of(self._goal))

    def _observed(self) -> tuple[Observation, dict]:
        pose = self._simulator.pose()
        observation = {
            "ranges": self._simulator.scan().ranges_m.clip(0).astype(np.float32),
            "goal": np.array(pose.relative(self.floor.point_of(self._goal)), np.float32),
        }
        arrived = self.floor.rooms[self._goal].holds(pose.xy, margin=0.2)
        return observation, {"pose": pose, "goal": self._goal, "is_success": arrived}
