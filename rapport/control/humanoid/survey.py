"""A robot motion replayed in MuJoCo: where its parts are in each frame, and what they touch."""

import os
import threading
from dataclasses import dataclass
from functools import lru_cache

import mujoco
import numpy as np
from mujoco.batch import Batch

from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver.rig import POINTS
from rapport.control.humanoid.threads import usable_cores
from rapport.control.humanoid.vectors import norm, unit

_FRAMES_AT_ONCE = 768


@dataclass(frozen=True)
class Survey:
    """Frames are the last axis."""

    points: np.ndarray
    """The rig's points × 3 × side."""
    soles: np.ndarray
    """The eight corners of the soles × 3."""
    centre_of_mass: np.ndarray
    foot_height: np.ndarray
    """Per side: the lowest point of the foot's collision shapes."""
    self_depth: np.ndarray
    partner_depth: np.ndarray


@lru_cache(maxsize=4)
def _batch(robot: Robot, threads: int, owner: tuple[int, int]) -> Batch:
    """Making one takes as long as a hundred frames. Each process and thread needs its own."""
    return Batch(robot.model, _FRAMES_AT_ONCE, threads)


def survey(qpos: np.ndarray, partner: np.ndarray, robot: Robot, threads: int | None = None) -> Survey:
    """`partner` is 3 × (hips, shoulders) × frames."""
    model, count = robot.model, len(qpos)
    marks = [model.site(f"mark_{index}").id for index in range(2 * POINTS + 8)]
    spine = partner[:, 1] - partner[:, 0] + [[0], [0], [1e-9]]
    x, y, z = unit(spine) * np.copysign(1, spine[2])
    turn = unit(np.array([1 + z, -y, x, np.zeros(count)]))
    batch = _batch(robot, threads or usable_cores(), (os.getpid(), threading.get_ident()))
    sites, centres, sensors = (batch.bind(name) for name in ("site_xpos", "subtree_com", "sensordata"))
    sizes = batch.expand("geom_size")[:, model.geom("partner").id]
    world, centre, readings = (
        np.empty((len(marks), 3, count)),
        np.empty((3, count)),
        np.empty((model.nsensor, count)),
    )
    for first in range(0, count, batch.nsim):
        frames, n = slice(first, first + batch.nsim), min(batch.nsim, count - first)
        batch.qpos[:n] = qpos[frames]
        batch.mocap_pos[:n, -1], batch.mocap_quat[:n, -1] = (
            partner[..., frames].mean(axis=1).T,
            turn[:, frames].T,
        )
        sizes[:n, 1] = norm(spine[:, frames]) / 2 + 1e-3
        batch.forward(np.arange(n), mujoco.mjtStage.mjSTAGE_ACC)
        world[..., frames] = sites[:n, marks].transpose(1, 2, 0)
        centre[:, frames], readings[:, frames] = centres[:n, model.jnt_bodyid[0]].T, sensors[:n].T
    deepest, *feet, trunk = np.split(readings, robot.sensor_starts[1:])
    points, soles = world[: 2 * POINTS].reshape(POINTS, 2, 3, count).swapaxes(1, 2), world[2 * POINTS :]
    # A foot with no shapes has only its sole.
    heights = [foot if len(foot) else soles[4 * side :][:4, 2] for side, foot in enumerate(feet)]
    return Survey(
        points,
        soles,
        centre,
        np.array([height.min(axis=0) for height in heights]),
        np.abs(deepest.min(axis=0, initial=0)),
        np.abs(trunk.min(axis=0, initial=0)),
    )
