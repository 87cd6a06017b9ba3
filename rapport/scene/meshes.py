"""MuJoCo's shapes as light triangle meshes, for a browser that may have no graphics card."""

import hashlib
from collections.abc import Iterable
from typing import cast
from uuid import uuid4

import mujoco
import numpy as np
import trimesh
from scipy.spatial.transform import Rotation
from trimesh import Trimesh, creation

from rapport.downloads import cache_dir

_SUN = np.array([0.35, -0.5, 0.79])
_SIDES, _LEAST_FACES, _SLOW_FACES = 8, 60, 1000


def mesh_of(model: mujoco.MjModel, geoms: Iterable[int], faces_per_m: int) -> Trimesh:
    """Some geoms of one body as one mesh in that body's frame. Each keeps faces in proportion to its length."""
    parts = []
    for index in geoms:
        geom, shape = model.geom(index), _shape(model, index)
        shape = _kept_light(shape, round(faces_per_m * max(shape.extents)) + _LEAST_FACES, geom.bodyid[0] > 0)
        vertices = Rotation.from_quat(geom.quat, scalar_first=True).apply(shape.vertices) + geom.pos
        parts.append(coloured(Trimesh(vertices, shape.faces, process=False), _colour(model, index)))
    return cast(Trimesh, trimesh.util.concatenate(parts))


def coloured(mesh: Trimesh, rgb: Iterable[float]) -> Trimesh:
    colours = np.tile([*rgb, 1.0], (len(mesh.vertices), 1))
    return Trimesh(mesh.vertices, mesh.faces, vertex_colors=colours, process=False)


def sunlit(mesh: Trimesh) -> Trimesh:
    """With the light painted on to each face, so that drawing it takes no lighting."""
    colours = np.array(mesh.visual.vertex_colors, float)[mesh.faces]  # type: ignore[union-attr]
    colours[..., :3] *= (0.78 + 0.27 * (mesh.face_normals @ _SUN))[:, None, None]
    corners = np.arange(mesh.faces.size).reshape(-1, 3)
    return Trimesh(
        mesh.triangles.reshape(-1, 3),
        corners,
        vertex_colors=colours.reshape(-1, 4).clip(0, 255).astype(np.uint8),
        process=False,
    )


def capsule(radius_m: float, length_m: float) -> Trimesh:
    return creation.capsule(length_m, radius_m, [_SIDES, _SIDES])


def _kept_light(shape: Trimesh, most_faces: int, as_hull: bool) -> Trimesh:
    """A robot's fine meshes take seconds, so the result is kept in the cache."""
    if len(shape.faces) < _SLOW_FACES:
        return _lightened(shape, most_faces, as_hull)
    digest = hashlib.sha256(shape.vertices.tobytes() + shape.faces.tobytes()).hexdigest()[:16]
    path = cache_dir("view") / f"{digest}-{most_faces}-{as_hull:d}.ply"
    if not path.exists():
        _lightened(shape, most_faces, as_hull).export(part := path.with_suffix(f".{uuid4()}"), "ply")
        part.replace(path)
    return trimesh.load_mesh(path, process=False)


def _lightened(shape: Trimesh, most_faces: int, as_hull: bool) -> Trimesh:
    """Edge collapse stalls on a robot maker's mesh of many loose parts, so that is drawn as its hull."""
    if len(shape.faces) <= most_faces:
        return shape
    lighter = shape.simplify_quadric_decimation(face_count=most_faces)
    if len(lighter.faces) <= 1.2 * most_faces or not as_hull:
        return lighter
    return _lightened(shape.convex_hull, most_faces, as_hull=False)


def _shape(model: mujoco.MjModel, index: int) -> Trimesh:
    geom, kinds = model.geom(index), mujoco.mjtGeom
    match kinds(geom.type[0]):
        case kinds.mjGEOM_MESH:
            mesh = model.mesh(geom.dataid[0])
            vertices = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            return Trimesh(vertices, model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]])
        case kinds.mjGEOM_BOX:
            return creation.box(2 * geom.size)
        case kinds.mjGEOM_CYLINDER:
            return creation.cylinder(geom.size[0], 2 * geom.size[1], _SIDES)
        case kinds.mjGEOM_CAPSULE:
            return capsule(geom.size[0], 2 * geom.size[1])
    return creation.icosphere(1, geom.size[0])


def _colour(model: mujoco.MjModel, index: int) -> np.ndarray:
    """A textured shape gets its texture's mean colour."""
    if (material := model.geom_matid[index]) < 0:
        return model.geom_rgba[index, :3]
    texture = model.mat_texid[material, mujoco.mjtTextureRole.mjTEXROLE_RGB]
    if texture < 0:
        return model.mat_rgba[material, :3]
    texels = model.tex_data[model.tex_adr[texture] :]
    count, channels = model.tex_width[texture] * model.tex_height[texture], model.tex_nchannel[texture]
    return (
        model.mat_rgba[material, :3] * texels[: count * channels].reshape(-1, channels)[:, :3].mean(0) / 255
    )
