"""An offscreen OpenGL context for MuJoCo. Run as a module, it tries one out."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import mujoco

from rapport.errors import RapportError


def _started(width: int, height: int) -> Any:
    """On Linux, unless MUJOCO_GL says otherwise: EGL, which needs no display, and failing that the desktop's."""
    # PyTorch's optimisers import Triton, whose own LLVM crashes the process if Mesa's was loaded first.
    with suppress(ImportError):
        import_module("triton")
    if sys.platform == "linux" and not os.environ.get("MUJOCO_GL"):
        try:
            from mujoco.egl import GLContext

            return GLContext(width, height)
        except Exception:  # PyOpenGL reports a missing library in several ways
            if not os.environ.get("DISPLAY"):
                raise
    return mujoco.GLContext(width, height)


@contextmanager
def drawing(model: mujoco.MjModel) -> Iterator[mujoco.MjrContext]:
    try:
        gl = _started(model.vis.global_.offwidth, model.vis.global_.offheight)
        gl.make_current()
        context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    except Exception as error:
        raise RapportError(
            f"Drawing needs OpenGL, which did not start ({' '.join(str(error).split())}). On Debian or Ubuntu, "
            "install libegl1, libgl1 and libgl1-mesa-dri; or choose a back end with MUJOCO_GL."
        ) from error
    try:
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
        yield context
    finally:
        context.free()
        gl.free()


if __name__ == "__main__":
    try:
        with drawing(mujoco.MjModel.from_xml_string("<mujoco/>")):
            from OpenGL import GL

            print(f"drawing with {GL.glGetString(GL.GL_RENDERER).decode()}")
    except RapportError as failure:
        sys.exit(str(failure))
