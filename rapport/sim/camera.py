"""The RGB-D camera on the Go1's mast.

It draws in a process of its own, which starts at the first picture: macOS allows OpenGL only on a main thread.
"""

import math
import subprocess
import sys
import threading
from multiprocessing import Pipe
from multiprocessing.connection import Connection

import numpy as np
from scipy.spatial.transform import Rotation

from rapport.errors import RapportError
from rapport.perception.frame import LEVEL, Frame
from rapport.sim.go1 import CAMERA_FOVY_DEG, CAMERA_M, CAMERA_PITCH_DEG
from rapport.sim.rendering import MAX_SIZE, Shot
from rapport.sim.simulator import Simulator, Snapshot

_QUICK_SIZE = (320, 240)
_BODY_FROM_CAMERA = Rotation.from_euler("y", CAMERA_PITCH_DEG, degrees=True).as_matrix() @ LEVEL


class MastCamera:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._server: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._lock = threading.Lock()

    @property
    def time_s(self) -> float:
        return self._simulator.snapshot.time_s

    def capture(self, quick: bool = False) -> Frame:
        return self.frame_at(self._simulator.snapshot, quick)

    def frame_at(self, moment: Snapshot, quick: bool = False) -> Frame:
        body = Rotation.from_quat(moment.root[3:], scalar_first=True).as_matrix()
        size, every = (_QUICK_SIZE, 1) if quick else (MAX_SIZE, 3)
        shot = Shot(moment.root[:3] + body @ CAMERA_M, body @ _BODY_FROM_CAMERA, moment.people, size, every)
        colour, depth = self._drawn(shot)
        focal_px = len(depth) / 2 / math.tan(math.radians(CAMERA_FOVY_DEG) / 2)
        return Frame(colour, depth, focal_px, shot.world_from_camera, shot.position, moment.time_s)

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            server[0].kill()
            server[0].wait()
            server[1].close()

    def _drawn(self, shot: Shot) -> tuple[np.ndarray, np.ndarray]:
        with self._lock:
            try:
                link = self._server[1] if self._server else self._started()
                link.send(shot)
                answer = link.recv()
            except EOFError, OSError:
                answer = RapportError('The camera\'s renderer ended. "rapport doctor" checks OpenGL.')
            if isinstance(answer, RapportError):
                self.close()
                raise answer
            return answer

    def _started(self) -> Connection:
        """`multiprocessing` would run the user's own script again in the new process."""
        ours, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-P", "-m", "rapport.sim.rendering", str(theirs.fileno())]
            quiet = subprocess.DEVNULL
            self._server = (
                subprocess.Popen(command, stdin=quiet, stdout=quiet, pass_fds=[theirs.fileno()]),
                ours,
            )
        ours.send(self._simulator.world)
        return ours
