"""What a world looks like: floors, walls, lights and the meshes of its objects."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from rapport.errors import RapportError
from rapport.sim.furniture import KINDS, colour_rgb
from rapport.sim.go1 import VISUAL_GROUP
from rapport.sim.world import ObjectEntry, World

LOOKS = {"contype": 0, "conaffinity": 0, "group": VISUAL_GROUP}
_FLOORS = ("#c9ad86", "#a8aeb4", "#d2c4a8", "#a9b5a6", "#c2a78f")
_WALL, _SKIRTING = "#d4d0c4", "#a8a090"
_MESH: dict[str, Any] = {"inertia": mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL}
_MAX_MESH_M = 20


def add_box(body: mujoco.MjsBody, low: ArrayLike, high: ArrayLike, **options: object) -> mujoco.MjsGeom:
    half = np.maximum(np.subtract(high, low), 1e-3) / 2
    return body.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=np.add(low, high) / 2, size=half, **options)


def yaw_wxyz(yaw: float) -> list[float]:
    return [math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]


def holder(spec: mujoco.MjSpec, world: World, index: int) -> tuple[mujoco.MjsBody, mujoco.MjsFrame]:
    """The body and the frame for an object's geoms. One that walks has a mocap body of its own."""
    entry, name = world.objects[index], f"walker {index}"
    pose = {"pos": world.positions[index], "quat": yaw_wxyz(math.radians(entry.yaw_deg))}
    if not entry.walk:
        return spec.worldbody, spec.worldbody.add_frame(**pose)
    body = spec.body(name) or spec.worldbody.add_body(name=name, mocap=True, **pose)
    return body, body.add_frame()


def bounds_of(entry: ObjectEntry) -> np.ndarray:
    """The low and the high corner of an object, in its own frame."""
    if not entry.mesh:
        return KINDS[str(entry.kind)].bounds * entry.size
    vertices = _read(entry.mesh, entry.mesh.stat().st_mtime)[0] * entry.size
    if not (extent_m := float(np.ptp(vertices, axis=0).max())) <= _MAX_MESH_M:
        raise RapportError(f"{entry.mesh}: the mesh is {extent_m:g} units across. It has to be in metres.")
    return np.array([vertices.min(0), vertices.max(0)])


@lru_cache(256)
def _read(path: Path, _changed: float) -> tuple[np.ndarray, np.ndarray]:
    import trimesh

    try:
        mesh = trimesh.load_mesh(path, skip_materials=True, process=False)
        if not len(mesh.faces):
            raise ValueError("no faces")
    except Exception as error:  # each format's reader fails in its own way
        raise RapportError(f"{path}: this cannot be read as a mesh with faces.") from error
    return np.array(mesh.vertices), np.array(mesh.faces)


def add_scenery(spec: mujoco.MjSpec, world: World, wall_height_m: float) -> None:
    ground = spec.worldbody
    for index, room in enumerate(world.floor.rooms.values()):
        rgba = [*colour_rgb(_FLOORS[index % len(_FLOORS)]), 1]
        add_box(ground, (*room.box[:2], 0), (*room.box[2:], 0.002), rgba=rgba, **LOOKS)
    for x0, y0, x1, y1 in world.floor.walls:
        for proud, height, colour in ((0, wall_height_m, _WALL), (0.003, 0.09, _SKIRTING)):
            low, high = (x0 - proud, y0 - proud, 0), (x1 + proud, y1 + proud, height)
            add_box(ground, low, high, rgba=[*colour_rgb(colour), 1], **LOOKS)
    for index, entry in enumerate(world.objects):
        body, frame = holder(spec, world, index)
        for look in _users_mesh(spec, entry, index) if entry.mesh else _kind(spec, entry):
            body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, **look, **LOOKS).set_frame(frame)
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = [0.45] * 3, [0.3] * 3, [0] * 3
    for direction, strength in (((0.5, 0.8, -0.9), 0.28), ((-0.8, -0.35, -0.8), 0.24)):
        ground.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=[strength] * 3,
            specular=[0] * 3,
            castshadow=False,
        )


def _kind(spec: mujoco.MjSpec, entry: ObjectEntry) -> list[dict[str, Any]]:
    kind, looks = KINDS[str(entry.kind)], []
    for number, part in enumerate(kind.parts):
        name = f"{entry.kind} {entry.size} {number}"
        if not spec.mesh(name):
            vertices = (part.vertices * entry.size).ravel()
            spec.add_mesh(name=name, uservert=vertices, userface=part.faces.ravel(), **_MESH)
        looks.append({"meshname": name, "rgba": [*colour_rgb(part.colour or entry.colour or kind.colour), 1]})
    return looks


def _users_mesh(spec: mujoco.MjSpec, entry: ObjectEntry, index: int) -> list[dict[str, Any]]:
    name, path = f"object {index}", Path(str(entry.mesh))
    mesh = spec.add_mesh(name=name, scale=[entry.size] * 3, **_MESH)
    material = spec.add_material(name=name, rgba=[*colour_rgb(entry.colour or "white"), 1])
    if path.suffix.lower() == ".obj":  # MuJoCo's own reader keeps the normals and the texture coordinates
        mesh.file = str(path)
    else:
        mesh.uservert, mesh.userface = (array.ravel() for array in _read(path, path.stat().st_mtime))
    if entry.texture:
        spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=str(entry.texture))
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    return [{"meshname": name, "material": name}]
