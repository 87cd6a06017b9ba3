"""Meshes that MuJoCo cannot read, such as COLLADA and ASCII STL, put into the model by way of trimesh."""

from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from rapport.control.humanoid.vectors import rotate
from rapport.errors import RapportError

_STL_MOST_FACES = 200_000
_Y_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def convert_meshes(spec: mujoco.MjSpec, model: Path) -> None:
    foreign = [mesh for mesh in spec.meshes if mesh.file and not _mujoco_reads(Path(mesh.file), model)]
    for mesh in foreign:
        mesh.name = mesh.name or Path(mesh.file).stem
    shapes = {mesh.name: _read(Path(mesh.file)) for mesh in foreign}
    y_up = {mesh.name: shapes[mesh.name][0] for mesh in foreign if _says_y_up(Path(mesh.file))}
    # Some URDFs are drawn for tools that honour COLLADA's up axis, and others for RViz, which does not.
    # The right reading is the one that puts the meshes around their links' centres of mass.
    turn = min((np.eye(3), _Y_TO_Z_UP), key=lambda turn: _misfit(spec, y_up, turn))
    for mesh in foreign:
        vertices, faces = shapes[mesh.name]
        set_mesh(mesh, vertices @ turn.T if mesh.name in y_up else vertices, faces)


def set_mesh(mesh: mujoco.MjsMesh, vertices: np.ndarray, faces: np.ndarray) -> None:
    """Give a mesh its content in place of its file."""
    mesh.name = mesh.name or Path(mesh.file).stem
    mesh.file = mesh.content_type = ""
    mesh.uservert, mesh.userface = vertices.ravel(), faces.ravel()


def one_line(error: Exception) -> str:
    return " ".join(str(error).split()).removeprefix("Error: ").rstrip(".") + "."


def _mujoco_reads(mesh: Path, model: Path) -> bool:
    if not mesh.is_file():
        raise RapportError(f"{model}: its mesh {mesh} is missing.")
    if mesh.suffix.lower() != ".stl":
        return mesh.suffix.lower() in (".obj", ".msh")
    with mesh.open("rb") as file:
        faces = int.from_bytes(file.read(84)[80:], "little")
    return faces <= _STL_MOST_FACES and mesh.stat().st_size == 84 + 50 * faces


def _read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    import trimesh

    try:
        scene = trimesh.load_scene(path)
        shape = scene.to_mesh()
        unit_m = trimesh.units.unit_conversion(scene.units, "meters") if scene.units else 1.0
    except Exception as error:
        raise RapportError(f"{path}: this mesh cannot be read: {one_line(error)}") from error
    return shape.vertices * unit_m, shape.faces


def _says_y_up(path: Path) -> bool:
    return path.suffix.lower() == ".dae" and ElementTree.parse(path).findtext("{*}asset/{*}up_axis") == "Y_UP"


def _misfit(spec: mujoco.MjSpec, vertices: dict[str, np.ndarray], turn: np.ndarray) -> float:
    total = 0.0
    for geom in spec.geoms:
        if geom.meshname in vertices and geom.parent.mass > 0:
            middle = turn @ vertices[geom.meshname].mean(axis=0) * spec.mesh(geom.meshname).scale
            in_link = geom.pos + rotate(geom.quat[:, None], middle[:, None])[:, 0]
            total += float(np.linalg.norm(in_link - geom.parent.ipos))
    return total
