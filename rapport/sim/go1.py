"""The Unitree Go1 as a MuJoCo model, from its maker's URDF."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from rapport.downloads import cache_dir, robot_data

LEGS = ("FR", "FL", "RR", "RL")
JOINTS = tuple(f"{leg}_{joint}_joint" for leg in LEGS for joint in ("hip", "thigh", "calf"))
# From the URDF, in metres: each leg's hip in the trunk's frame, and the lengths that follow it.
HIPS = np.array([[0.1881, -0.04675], [0.1881, 0.04675], [-0.1881, -0.04675], [-0.1881, 0.04675]])
HIP_OFFSET_M, LINK_M, FOOT_RADIUS_M = 0.08, 0.213, 0.02
# The camera is on a mast, from which it sees on to tables and counters. It looks a little down.
CAMERA_M, CAMERA_PITCH_DEG, CAMERA_FOVY_DEG = np.array([0.1, 0.0, 0.79]), 16.0, 80.0
HEIGHT_M = 1.1  # what it has to fit under, with the mast
SERVO_KP, SERVO_KV = 120.0, 2.0

# Geom groups, and the collision bits that let the robot touch the world but not itself.
VISUAL_GROUP, ROBOT_GROUP, OBSTACLE_GROUP = 1, 3, 4
_FACES_PER_MESH = 6000
_COLOURS = {"trunk": (0.62, 0.64, 0.68, 1), "calf": (0.12, 0.12, 0.13, 1)}


def go1_spec(visuals: bool) -> mujoco.MjSpec:
    """The robot, free to move and with a position servo on each joint."""
    urdf = ElementTree.parse(robot_data("go1_description/urdf/go1.urdf")).getroot()
    for link in urdf.findall("link"):
        if link.get("name") == "base":  # its inertia is not physically possible
            link.remove(link.findall("inertial")[0])
        for visual in link.findall("visual"):
            mesh = visual.find("geometry/mesh")
            if visuals and mesh is not None:
                mesh.set("filename", str(_converted(Path(mesh.attrib["filename"]).name)))
            else:
                link.remove(visual)
    options = {"discardvisual": "false", "strippath": "false", "fusestatic": "true"}
    ElementTree.SubElement(ElementTree.SubElement(urdf, "mujoco"), "compiler", options)
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))
    spec.body("base").add_freejoint()
    for geom in list(spec.geoms):
        if geom.type == mujoco.mjtGeom.mjGEOM_MESH:
            geom.group, geom.rgba = (
                VISUAL_GROUP,
                _COLOURS.get(geom.meshname.split("_")[0], (0.45, 0.47, 0.5, 1)),
            )
        elif geom.parent.name == "trunk" or geom.parent.name.endswith(("hip", "thigh", "calf", "foot")):
            geom.group, geom.contype, geom.conaffinity = ROBOT_GROUP, 0, 1
        else:  # rotors and sensors, which lie inside the shell
            spec.delete(geom)
    if visuals:
        looks = {"contype": 0, "conaffinity": 0, "group": VISUAL_GROUP, "mass": 0, "rgba": _COLOURS["calf"]}
        mast = [*CAMERA_M[:2], 0, *CAMERA_M]
        spec.body("base").add_geom(
            type=mujoco.mjtGeom.mjGEOM_CYLINDER, fromto=mast, size=[0.009, 0, 0], **looks
        )
        spec.body("base").add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX, pos=CAMERA_M, size=[0.015, 0.06, 0.015], **looks
        )
    for name in JOINTS:
        joint = spec.joint(name)
        joint.armature, joint.frictionloss = 0.01, 0.0
        spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT).set_to_position(
            kp=SERVO_KP, kv=SERVO_KV
        )
    return spec


def _converted(name: str) -> Path:
    """MuJoCo reads no DAE, and the originals are far finer than a view needs."""
    path = cache_dir("go1") / Path(name).with_suffix(".stl")
    if not path.exists():
        import trimesh

        print(f"Converting the Go1's {name} (once).", file=sys.stderr)
        mesh = trimesh.load_mesh(robot_data(f"go1_description/meshes/{name}"))
        mesh = trimesh.Trimesh(mesh.vertices, mesh.faces)
        if len(mesh.faces) > _FACES_PER_MESH:
            mesh = mesh.simplify_quadric_decimation(face_count=max(_FACES_PER_MESH, len(mesh.faces) // 10))
        partial = path.with_suffix(".part")
        mesh.export(partial, file_type="stl")
        partial.replace(path)
    return path
