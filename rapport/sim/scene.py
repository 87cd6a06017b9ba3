"""Builds the MuJoCo model of a world with the Go1 in it."""

import math

import mujoco
import numpy as np

from rapport.errors import RapportError
from rapport.sim.furniture import KINDS, colour_rgb
from rapport.sim.go1 import HEIGHT_M, OBSTACLE_GROUP, VISUAL_GROUP, go1_spec
from rapport.sim.world import ObjectEntry, World

STEP_S = 0.004
RUG_M = 0.015  # anything flatter is walked over
_WALL_HEIGHT_M = 2.0
_FLOORS = ("#c9ad86", "#b8bec4", "#d2c4a8", "#a9b5a6", "#c2a78f")
_SHAPES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
    "ellipsoid": mujoco.mjtGeom.mjGEOM_ELLIPSOID,
}
_SOLID = {"contype": 1, "conaffinity": 0}
_LOOKS = {"contype": 0, "conaffinity": 0, "group": VISUAL_GROUP}


def build_model(world: World, visuals: bool = False) -> mujoco.MjModel:
    """Walls and objects collide as boxes. `visuals` adds what a camera would see, and changes no physics."""
    spec = go1_spec(visuals)
    spec.option.timestep = STEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    ground = spec.worldbody
    ground.add_geom(
        name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], rgba=[0.9, 0.9, 0.9, 1], **_SOLID
    )
    for x0, y0, x1, y1 in world.floor.walls:
        low, high = np.array([x0, y0, 0]), np.array([x1, y1, _WALL_HEIGHT_M])
        _box(ground, low, high, group=OBSTACLE_GROUP, **_SOLID)
        if visuals:
            _box(ground, low, high, rgba=[0.93, 0.92, 0.88, 1], **_LOOKS)
    for index, entry in enumerate(world.objects):
        half_yaw = math.radians(entry.yaw_deg) / 2
        position = [*entry.at, 0.0][:3]
        frame = ground.add_frame(pos=position, quat=[math.cos(half_yaw), 0, 0, math.sin(half_yaw)])
        low, high = (
            _add_mesh(spec, frame, entry, index, visuals)
            if entry.mesh
            else _add_kind(spec, frame, entry, visuals)
        )
        if position[2] + low[2] < HEIGHT_M and position[2] + high[2] > RUG_M:
            low[2] = -position[2]  # the robot cannot pass under it, so it is solid to the floor
            _box(ground, low, high, group=OBSTACLE_GROUP, **_SOLID).set_frame(frame)
    if visuals:
        _decorate(spec, world)
    return spec.compile()


def _box(body: mujoco.MjsBody, low: np.ndarray, high: np.ndarray, **options: object) -> mujoco.MjsGeom:
    return body.add_geom(
        type=_SHAPES["box"], pos=(low + high) / 2, size=np.maximum(high - low, 1e-3) / 2, **options
    )


def _add_kind(spec: mujoco.MjSpec, frame: mujoco.MjsFrame, entry: ObjectEntry, visuals: bool) -> np.ndarray:
    """Returns the low and high corners of the object, in its own frame."""
    kind = KINDS[str(entry.kind)]
    centres, halves = np.array([p.centre for p in kind.parts]), np.array([p.size for p in kind.parts]) / 2
    for part, half in zip(kind.parts, halves, strict=True) if visuals else ():
        rgba = [*colour_rgb(part.colour or entry.colour or kind.colour), 1]
        size = half[[0, 2, 1]] if part.shape == "cylinder" else half
        spec.worldbody.add_geom(
            type=_SHAPES[part.shape], pos=part.centre, size=size, rgba=rgba, **_LOOKS
        ).set_frame(frame)
    return np.array([(centres - halves).min(0), (centres + halves).max(0)])


def _add_mesh(
    spec: mujoco.MjSpec, frame: mujoco.MjsFrame, entry: ObjectEntry, index: int, visuals: bool
) -> np.ndarray:
    import trimesh

    try:
        bounds = np.array(trimesh.load_mesh(entry.mesh, skip_materials=True, process=False).bounds, float)
        extent_m = float((bounds[1] - bounds[0]).max())
    except Exception as error:  # each format's reader fails in its own way
        raise RapportError(f"{entry.mesh}: this cannot be read as a mesh with faces.") from error
    if not extent_m <= 20:
        raise RapportError(f"{entry.mesh}: the mesh is {extent_m:g} units across. It has to be in metres.")
    if visuals:
        name = f"object {index}"
        spec.add_mesh(name=name, file=str(entry.mesh), inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        material = spec.add_material(name=name, rgba=[*colour_rgb(entry.colour or "white"), 1])
        if entry.texture:
            spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=str(entry.texture))
            material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, material=name, **_LOOKS
        ).set_frame(frame)
    return bounds


def _decorate(spec: mujoco.MjSpec, world: World) -> None:
    for index, room in enumerate(world.floor.rooms.values()):
        low, high = np.array([*room.box[:2], 0]), np.array([*room.box[2:], 0.002])
        _box(spec.worldbody, low, high, rgba=[*colour_rgb(_FLOORS[index % len(_FLOORS)]), 1], **_LOOKS)
    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.4] * 3, [0.35] * 3
    spec.visual.headlight.specular = [0] * 3
    sun = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    spec.worldbody.add_light(
        type=sun, dir=[0.3, 0.45, -1], diffuse=[0.35] * 3, specular=[0] * 3, castshadow=False
    )
