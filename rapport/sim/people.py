"""People who walk a route, round the furniture and round the robot."""

import math

import mujoco
import numpy as np

from rapport.control.floorplan import Point, Pose, bearing, coordinates, wrapped
from rapport.control.occupancy import CELL_M, OccupancyMap
from rapport.control.planner import plan_path, surcharges
from rapport.sim.go1 import OBSTACLE_GROUP
from rapport.sim.world import Walk, World

_COURTESY_M = 0.8  # a person comes no nearer than this to the robot's middle
_ROBOT_M = 0.55  # and plans round a circle of this radius
_RETRY_S = 1.0
_TURN_RAD_S = 3.0


class Walker:
    def __init__(self, world: World, walk: Walk, pose: Pose, furniture: np.ndarray) -> None:
        """`furniture` holds points round everything that stands still."""
        self.pose = pose
        self._floor, self._walk, self._furniture = world.floor, walk, furniture
        stops = [stop if isinstance(stop, str) else coordinates(stop) for stop in walk.to]
        self._route = [coordinates(pose.xy), *stops]
        self._ahead: list[str] = []
        self._path: list[Point] = []
        self._pause_s = 0.0
        if walk.when == "start":
            self._set_off()

    @property
    def walking(self) -> bool:
        return bool(self._ahead)

    def beckon(self, robot: Pose) -> None:
        if not self.walking and self._walk.when == "followed" and math.dist(robot.xy, self.pose.xy) < 6:
            self._set_off()

    def step(self, seconds: float, robot: Pose) -> None:
        self._pause_s -= seconds
        if not self._ahead or self._pause_s > 0:
            return
        if not self._path and not self._plan(robot):
            self._pause_s = _RETRY_S
            return
        stride, here = self._walk.speed_m_s * seconds, self.pose.xy
        while len(self._path) > 1 and math.dist(here, self._path[0]) < max(stride, 2 * CELL_M):
            self._path.pop(0)
        heading = bearing(here, self._path[0])
        there = Pose(*here, heading).ahead(min(stride, math.dist(here, self._path[0]))).xy
        if math.dist(there, robot.xy) < min(_COURTESY_M, math.dist(here, robot.xy)):
            self._path, self._pause_s = [], _RETRY_S
            return
        swing = min(max(wrapped(heading - self.pose.yaw), -_TURN_RAD_S * seconds), _TURN_RAD_S * seconds)
        self.pose = Pose(*there, self.pose.yaw + swing)
        if math.dist(there, self._path[-1]) < 1e-3:
            self._path, self._ahead = [], self._ahead[1:]
            if not self._ahead and self._walk.repeat:
                self._set_off()

    def _set_off(self) -> None:
        """Each walk goes back along the one before."""
        self._ahead, self._route, self._pause_s = self._route[1:], self._route[::-1], self._walk.wait_s

    def _plan(self, robot: Pose) -> bool:
        """Only a robot that is close by is walked round, as it will have moved by the time a far one is reached."""
        grid = OccupancyMap(self._floor)
        grid.block(self._furniture)
        if (away := math.dist(robot.xy, self.pose.xy)) < 2:
            angles, radius = np.linspace(0, math.tau, 72), min(_ROBOT_M, away - 0.25)
            grid.block(radius * np.stack([np.cos(angles), np.sin(angles)], 1) + robot.xy)
        extra = surcharges(self._floor, grid, (), self.pose.xy)
        path = plan_path(self._floor, grid, self.pose.xy, self._ahead[0], extra)
        self._path = [] if path is None else [(x, y) for x, y in path.tolist()]
        return path is not None


def walkers(world: World, model: mujoco.MjModel, data: mujoco.MjData) -> list[Walker]:
    """In the order of the model's mocap bodies."""
    walking = [(entry, entry.walk) for entry in world.objects if entry.walk]
    if not walking:
        return []
    outlines = []
    for geom in np.flatnonzero((model.geom_group == OBSTACLE_GROUP) & (model.geom_bodyid == 0)):
        half = model.geom_size[geom, :2]
        x, y = (np.linspace(-side, side, 2 + int(2 * side / CELL_M)) for side in half)
        edges = [np.broadcast_arrays(*pair) for s in (-1, 1) for pair in ((x, s * half[1]), (s * half[0], y))]
        turn = data.geom_xmat[geom].reshape(3, 3)[:2, :2]
        outlines.append((turn @ np.concatenate(edges, axis=1)).T + data.geom_xpos[geom, :2])
    furniture = np.concatenate(outlines)
    return [
        Walker(world, walk, Pose(entry.at[0], entry.at[1], math.radians(entry.yaw_deg)), furniture)
        for entry, walk in walking
    ]
