"""Sites and sensors that make a robot's model report what the quality measures need."""

import mujoco
import numpy as np

from rapport.control.humanoid.robots.anatomy import Anatomy
from rapport.control.humanoid.solver.rig import ANKLE, PARTNER_RADIUS_M, POINTS, Rig

_GEOM = mujoco.mjtObj.mjOBJ_GEOM
_BY_LEAST_DISTANCE = 1


def add_instruments(spec: mujoco.MjSpec, anatomy: Anatomy, rig: Rig, link_joint: np.ndarray) -> np.ndarray:
    """Returns where each group of sensors starts: deepest contact, left foot, right foot and trunk.

    The sites `mark_0` onwards are the rig's points, then the corners of the soles.
    """
    model, data = anatomy.model, anatomy.data
    links = np.concatenate([rig.term_link[:POINTS].ravel(), np.repeat(rig.term_link[ANKLE], 4)])
    vectors = np.concatenate([rig.term_vector[:POINTS].reshape(-1, 3), rig.sole.reshape(-1, 3)])
    for index, (joint, vector) in enumerate(zip(link_joint[links], vectors, strict=True)):
        body = data.body(model.jnt_bodyid[joint])
        world = vector + (data.xanchor[joint] if joint else 0)
        spec.body(body.name).add_site(name=f"mark_{index}", pos=(world - body.xpos) @ body.xmat.reshape(3, 3))

    inert = {"contype": 0, "conaffinity": 0}
    spec.worldbody.add_geom(name="floor", type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1], **inert)
    spec.worldbody.add_body(name="partner", mocap=True).add_geom(
        name="partner", type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[PARTNER_RADIUS_M, 0.25, 0], **inert
    )
    distance = 1 << mujoco.mjtConDataField.mjCONDATA_DIST.value
    spec.add_sensor(type=mujoco.mjtSensor.mjSENS_CONTACT, intprm=[distance, _BY_LEAST_DISTANCE, 1])
    starts = [0]
    left, right = (anatomy.geoms(joint) for joint in link_joint[rig.term_link[ANKLE]])
    trunk = [geom for joint in anatomy.trunk() for geom in anatomy.geoms(joint)]
    for geoms, other, cutoff_m in ((left, "floor", 100.0), (right, "floor", 100.0), (trunk, "partner", 0.3)):
        starts.append(len(spec.sensors))
        for geom in geoms:
            ends = {"objtype": _GEOM, "objname": model.geom(geom).name, "reftype": _GEOM, "refname": other}
            spec.add_sensor(type=mujoco.mjtSensor.mjSENS_GEOMDIST, cutoff=cutoff_m, **ends)

    # Only positions are wanted, so the dynamics are given as little to do as MuJoCo allows.
    off = mujoco.mjtDisableBit
    for flag in (off.mjDSBL_LIMIT, off.mjDSBL_FRICTIONLOSS, off.mjDSBL_ISLAND, off.mjDSBL_WARMSTART):
        spec.option.disableflags |= flag.value
    spec.option.solver, spec.option.iterations = mujoco.mjtSolver.mjSOL_CG, 0
    return np.array(starts)


def reduce_to_hulls(spec: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Keep only the corners of each mesh's convex hull: it collides the same, and loads quickly."""
    from scipy.spatial import ConvexHull

    originals = list(spec.meshes)
    for geom in spec.geoms:
        built = model.geom(geom.name)
        if built.type[0] == mujoco.mjtGeom.mjGEOM_MESH.value:
            mesh = built.dataid[0]
            points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            corners = points[ConvexHull(points, qhull_options="QJ").vertices]
            geom.meshname = spec.add_mesh(name=f"hull_{built.id}", uservert=corners.ravel()).name
            geom.pos, geom.quat, geom.alt.type = (
                built.pos,
                built.quat,
                mujoco.mjtOrientation.mjORIENTATION_QUAT,
            )
        elif geom.meshname:
            geom.meshname, geom.size, geom.pos, geom.quat = "", built.size, built.pos, built.quat
    for mesh in originals:
        spec.delete(mesh)
