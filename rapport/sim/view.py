"""Pictures of the simulator."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from PIL import Image

from rapport.errors import RapportError
from rapport.opengl import drawing
from rapport.sim.scene import build_model
from rapport.sim.simulator import Simulator
from rapport.sim.stage import Stage


def picture(
    simulator: Simulator, stage: Stage, close_up: bool = False, size: Sequence[int] = (1280, 800)
) -> Image.Image:
    """The whole building from above, or the robot from behind. Call it on the main thread."""
    try:
        model = build_model(simulator.world, visuals=True, extras=stage.add_to)
    except ValueError as error:
        raise RapportError(f"A mesh or a texture cannot be drawn: {error}") from error
    model.vis.global_.offwidth, model.vis.global_.offheight = size
    data = mujoco.MjData(model)
    data.qpos[:] = simulator.data.qpos
    data.mocap_pos[:], data.mocap_quat[:] = simulator.data.mocap_pos, simulator.data.mocap_quat
    mujoco.mj_forward(model, data)
    camera, pose = mujoco.MjvCamera(), simulator.pose()
    if close_up:
        camera.lookat, camera.distance = [*pose.ahead(0.3).xy, 0.25], 1.7
        camera.azimuth, camera.elevation = math.degrees(pose.yaw) + 35, -22
    else:
        low, high = np.reshape(simulator.world.floor.bounds, (2, 2))
        camera.lookat, camera.distance = (
            [*(low + high) / 2, 0],
            2.5 + 1.3 * max((high - low) * (size[1] / size[0], 1)),
        )
        camera.azimuth, camera.elevation = 90, -80
    scene, viewport = mujoco.MjvScene(model, model.ngeom + 100), mujoco.MjrRect(0, 0, *size)
    mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
    pixels = np.empty((size[1], size[0], 3), np.uint8)
    with drawing(model) as context:
        mujoco.mjr_render(viewport, scene, context)
        mujoco.mjr_readPixels(pixels, None, viewport, context)
    return Image.fromarray(pixels[::-1])
