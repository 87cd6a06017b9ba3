"""How people and robots are drawn."""

import mujoco
import numpy as np

from rapport.control.humanoid.motion.clip import KEY_POINTS
from rapport.control.humanoid.robots.meshes import set_mesh
from rapport.control.humanoid.robots.robot import Robot

_MOST_FACES = 1200
ROBOT_GROUP = 2
_LEFT, _RIGHT, _MIDDLE, _PARTNER = (
    (0.2, 0.45, 0.85, 1),
    (0.9, 0.45, 0.15, 1),
    (0.75, 0.75, 0.78, 1),
    (0.45, 0.7, 0.5, 1),
)


def capsules(joints: dict[str, np.ndarray], is_partner: bool) -> list[tuple]:
    """A person in one frame, as the two ends, the radius and the colour of each capsule."""
    hips, neck = joints["hip"].mean(axis=0), joints["shoulder"].mean(axis=0)
    spine = neck - hips
    bones: list[tuple] = [
        (hips + 0.1 * spine, neck - 0.15 * spine, 0.09, _MIDDLE),
        (neck + 0.35 * spine, neck + 0.45 * spine, 0.085, _MIDDLE),
        (*joints["hip"], 0.06, _MIDDLE),
        (*joints["shoulder"], 0.045, _MIDDLE),
    ]
    for start, end, radius in (
        ("shoulder", "elbow", 0.036), ("elbow", "wrist", 0.03),
        ("hip", "knee", 0.055), ("knee", "ankle", 0.042), ("ankle", "toe", 0.028),
    ):  # fmt: skip
        if end in joints:
            bones += [
                (joints[start][side], joints[end][side], radius, (_LEFT, _RIGHT)[side]) for side in (0, 1)
            ]
    return [(*bone[:3], _PARTNER) for bone in bones] if is_partner else bones


def dressed_spec(robot: Robot) -> mujoco.MjSpec:
    """The robot with no contacts and no lights. What is to be seen of it is in `ROBOT_GROUP`."""
    spec = robot.spec()
    dressed = {geom.parent for geom in spec.geoms if not (geom.contype or geom.conaffinity)}
    for geom in spec.geoms:
        if geom.parent in dressed and (geom.contype or geom.conaffinity):
            geom.group = ROBOT_GROUP + 1
        else:
            geom.group = ROBOT_GROUP
            geom.rgba[:3] = np.maximum(geom.rgba[:3], 0.25)
        geom.contype = geom.conaffinity = 0
    for light in spec.lights:
        spec.delete(light)
    _simplify_meshes(spec)
    return spec


def add_statues(
    spec: mujoco.MjSpec, mark: mujoco.MjsFrame, robot: mujoco.MjModel, qpos: np.ndarray, person: np.ndarray
) -> None:
    """Add a dressed robot in one pose, and a person's key points, as fixed shapes that are only to be seen."""
    data, quat = mujoco.MjData(robot), np.empty(4)
    data.qpos = qpos
    mujoco.mj_kinematics(robot, data)

    def add(**shape: object) -> None:
        spec.worldbody.add_geom(contype=0, conaffinity=0, group=ROBOT_GROUP, **shape).set_frame(mark)

    for index in np.flatnonzero(robot.geom_group == ROBOT_GROUP):
        geom, name = robot.geom(index), ""
        if geom.type[0] == mujoco.mjtGeom.mjGEOM_MESH.value:
            mesh, name = robot.mesh(geom.dataid[0]), f"humanoid_{index}"
            set_mesh(
                spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL),
                robot.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]],
                robot.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]],
            )
        mujoco.mju_mat2Quat(quat, data.geom_xmat[index])
        place = {"pos": data.geom_xpos[index], "quat": quat}
        add(type=mujoco.mjtGeom(geom.type[0]), meshname=name, size=geom.size, rgba=geom.rgba, **place)
    for start, end, radius, colour in capsules(dict(zip(KEY_POINTS, person, strict=True)), is_partner=True):
        add(type=mujoco.mjtGeom.mjGEOM_CAPSULE, fromto=[*start, *end], size=[radius, 0, 0], rgba=colour)


def _simplify_meshes(spec: mujoco.MjSpec) -> None:
    """Makers' meshes have far more triangles than the picture has pixels, which is slow in software."""
    import trimesh

    for mesh in spec.meshes:
        if mesh.file.lower().endswith(".stl"):
            shape = trimesh.load_mesh(mesh.file)
            if len(shape.faces) > _MOST_FACES:
                shape = shape.simplify_quadric_decimation(face_count=_MOST_FACES)
                set_mesh(mesh, shape.vertices, shape.faces)
