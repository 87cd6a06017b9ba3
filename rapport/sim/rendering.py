"""Draws what the robot's camera sees. Run as a module, it serves requests on a socket that it inherits."""

import math
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import mujoco
import numpy as np

from rapport.control.floorplan import Pose
from rapport.errors import RapportError
from rapport.opengl import drawing
from rapport.sim.go1 import CAMERA_FOVY_DEG, VISUAL_GROUP
from rapport.sim.scenery import LOOKS, add_box, add_scenery, yaw_wxyz
from rapport.sim.world import World

MAX_SIZE = (1920, 1440)
_CEILING_M = 2.5
_NEAR_M, _FAR_M = 0.05, 40.0
_HIDDEN_GROUP = 5


class Shot(NamedTuple):
    position: np.ndarray
    world_from_camera: np.ndarray  # the camera's axes are right, down and ahead
    people: list[Pose]
    size: tuple[int, int]  # of the colour picture
    depth_every: int  # colour pixels to one depth pixel


def _indoors(world: World) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    add_scenery(spec, world, _CEILING_M)
    x0, y0, x1, y1 = world.floor.bounds
    spec.add_material(name="ceiling", emission=0.5, rgba=[0.95, 0.95, 0.93, 1])
    add_box(spec.worldbody, (x0, y0, _CEILING_M), (x1, y1, _CEILING_M + 0.1), material="ceiling", **LOOKS)
    spec.worldbody.add_camera(fovy=CAMERA_FOVY_DEG)
    visual = spec.visual
    visual.global_.offwidth, visual.global_.offheight = MAX_SIZE
    visual.quality.offsamples = visual.quality.shadowsize = 0
    spec.stat.extent, visual.map.znear, visual.map.zfar = 1.0, _NEAR_M, _FAR_M
    try:
        return spec.compile()
    except ValueError as error:
        raise RapportError(f"A mesh or a texture cannot be drawn: {error}") from error


class _Painter:
    def __init__(self, model: mujoco.MjModel, context: mujoco.MjrContext) -> None:
        self._model, self._data, self._context = model, mujoco.MjData(model), context
        self._scene, self._camera = mujoco.MjvScene(model, model.ngeom + 10), mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            self._scene.flags[flag] = False
        context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR

    def draw(self, shot: Shot) -> tuple[np.ndarray, np.ndarray]:
        """Colour, and depth in metres."""
        model, data, (width, height) = self._model, self._data, shot.size
        model.cam_pos[0] = shot.position
        mujoco.mju_mat2Quat(model.cam_quat[0], (shot.world_from_camera * (1, -1, -1)).ravel())
        for at, pose in enumerate(shot.people):
            data.mocap_pos[at, :2], data.mocap_quat[at] = pose.xy, yaw_wxyz(pose.yaw)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        model.geom_group = np.where(self._in_view(shot), VISUAL_GROUP, _HIDDEN_GROUP)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, self._camera, everything, self._scene)
        viewport = mujoco.MjrRect(0, 0, width, height)
        colour, buffer = np.empty((height, width, 3), np.uint8), np.empty((height, width), np.float32)
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(colour, buffer, viewport, self._context)
        middles = slice(shot.depth_every // 2, None, shot.depth_every)
        buffer = buffer[::-1][middles, middles]
        depth = _NEAR_M * _FAR_M / (_NEAR_M + buffer * (_FAR_M - _NEAR_M))
        return np.ascontiguousarray(colour[::-1]), np.where(buffer > 0, depth.round(3), 0)

    def _in_view(self, shot: Shot) -> np.ndarray:
        """MuJoCo would draw what is behind the camera too."""
        right, _, ahead = ((self._data.geom_xpos - shot.position) @ shot.world_from_camera).T
        half = math.atan(math.tan(math.radians(CAMERA_FOVY_DEG) / 2) * shot.size[0] / shot.size[1])
        return np.abs(right) * math.cos(half) - ahead * math.sin(half) < self._model.geom_rbound


def serve(link: Connection) -> None:
    """Takes a world, and then answers each shot. A `RapportError` is sent in place of an answer."""
    try:
        model = _indoors(link.recv())
        with drawing(model) as context:
            painter = _Painter(model, context)
            while True:
                link.send(painter.draw(link.recv()))
    except RapportError as error:
        link.recv()
        link.send(error)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the robot, and the conversation goes on
    with suppress(EOFError, OSError):
        serve(Connection(int(sys.argv[1])))
