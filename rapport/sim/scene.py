"""Builds the MuJoCo model of a world with the Go1 in it."""

from collections.abc import Callable

import mujoco
import numpy as np

from rapport.sim.go1 import HEIGHT_M, OBSTACLE_GROUP, go1_spec
from rapport.sim.scenery import add_box, add_scenery, bounds_of, holder
from rapport.sim.world import World

STEP_S = 0.004
RUG_M = 0.015  # anything flatter is walked over
_WALL_HEIGHT_M = 2.0
_STANCE_M = 0.17  # half the width of someone standing
_SOLID = {"contype": 1, "conaffinity": 0}


def build_model(
    world: World, visuals: bool = False, extras: Callable[[mujoco.MjSpec], None] | None = None
) -> mujoco.MjModel:
    """Walls and objects collide as boxes. `visuals` adds what a camera would see, and changes no physics."""
    spec = go1_spec(visuals)
    spec.option.timestep = STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    ground = spec.worldbody
    ground.add_geom(
        name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], rgba=[0.9, 0.9, 0.9, 1], **_SOLID
    )
    for x0, y0, x1, y1 in world.floor.walls:
        add_box(ground, (x0, y0, 0), (x1, y1, _WALL_HEIGHT_M), group=OBSTACLE_GROUP, **_SOLID)
    for index, entry in enumerate(world.objects):
        (low, high), height = bounds_of(entry), world.positions[index][2]
        body, frame = holder(spec, world, index)
        if height + low[2] < HEIGHT_M and height + high[2] > RUG_M:
            low = np.array([*low[:2], -height])  # the robot cannot pass under it, so it is solid to the floor
            add_box(body, low, high, group=OBSTACLE_GROUP, **_SOLID).set_frame(frame)
    for x, y in world.marks:
        low, high = (
            np.array([x - _STANCE_M, y - _STANCE_M, 0]),
            np.array([x + _STANCE_M, y + _STANCE_M, HEIGHT_M]),
        )
        add_box(ground, low, high, group=OBSTACLE_GROUP, **_SOLID)
    if visuals:
        add_scenery(spec, world, _WALL_HEIGHT_M)
    if extras:
        extras(spec)
    return spec.compile()
