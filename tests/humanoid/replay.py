"""Facts about a robot motion, taken straight from MuJoCo."""

import mujoco
import numpy as np

from rapport.control.humanoid.solver.rig import ANKLE


def frames(robot, qpos):
    data = mujoco.MjData(robot.model)
    for pose in qpos:
        data.qpos = pose
        mujoco.mj_forward(robot.model, data)
        yield data


def link_path(robot, qpos, part, side):
    """Frames × 3: the origin of the link that the robot's file gives for this part."""
    name = robot.description.links(part)[side]
    return np.array([data.body(name).xpos.copy() for data in frames(robot, qpos)])


def mark_path(robot, qpos, term, side):
    return np.array([data.site(f"mark_{2 * term + side}").xpos.copy() for data in frames(robot, qpos)])


def foot_heights(robot, qpos):
    """Frames × side: the distance from the floor to the nearest shape of each foot."""
    model = robot.model
    feet = model.body_weldid[model.jnt_bodyid[robot.link_joint[robot.rig.term_link[ANKLE]]]]
    geoms = [np.flatnonzero(model.body_weldid[model.geom_bodyid] == foot) for foot in feet]
    floor = model.geom("floor").id
    return np.array(
        [
            [
                min(mujoco.mj_geomDistance(model, data, floor, geom, 9, None) for geom in foot)
                for foot in geoms
            ]
            for data in frames(robot, qpos)
        ]
    )
