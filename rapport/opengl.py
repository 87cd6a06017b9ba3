"""An offscreen OpenGL context for MuJoCo."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco

from rapport.errors import RapportError


@contextmanager
def drawing(model: mujoco.MjModel) -> Iterator[mujoco.MjrContext]:
    """On Linux this uses EGL, which needs no display, unless MUJOCO_GL says otherwise."""
    try:
        if sys.platform == "linux" and not os.environ.get("MUJOCO_GL"):
            from mujoco.egl import GLContext
        else:
            GLContext = mujoco.GLContext
        gl = GLContext(model.vis.global_.offwidth, model.vis.global_.offheight)
        gl.make_current()
        context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    except Exception as error:
        raise RapportError(
            f"Drawing needs OpenGL, which did not start ({error}). On Debian or Ubuntu, install libegl1, "
            "libgl1 and libgl1-mesa-dri; or choose a back end with MUJOCO_GL."
        ) from error
    try:
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        yield context
    finally:
        context.free()
        gl.free()
