"""A person's skeleton on a topic, and a record of the reference that comes back."""

import threading

import numpy as np

from rapport.control.gesture import FRAME_S
from rapport.control.humanoid import load_robot
from rapport.control.humanoid.reaction.choreography import choreograph
from rapport.control.humanoid.reaction.embodiment import size_of

_RATE_HZ = 30


class Visitor:
    """Offers `kind` once, in step with the reference, so that it waits for a slow machine."""

    def __init__(self, go1, kind, seed=0):
        self.robot, self.visible = load_robot("g1"), True
        self.pair = choreograph(kind, 1, seed, size=size_of(self.robot))[0]
        self.joints, self.roots, self.seen = [], [], []  # a person's pose for each root
        self._go1, self._elapsed_s, self._closed = go1, 0.0, threading.Event()
        bridge = go1.bridge
        bridge.declare("/skeleton", "geometry_msgs/PoseArray")
        bridge.declare(
            "/rapport/reference/joints", "trajectory_msgs/JointTrajectory", lambda m, _: self.joints.append(m)
        )
        bridge.declare("/rapport/reference/root", "geometry_msgs/PoseStamped", self._take_root)
        self._thread = threading.Thread(target=self._act, daemon=True)
        self._thread.start()

    @property
    def qpos(self):
        roots = [[*root["position"].values(), *map(root["orientation"].get, "wxyz")] for root in self.roots]
        return np.hstack([roots, [one["points"][0]["positions"] for one in self.joints[: len(roots)]]])

    def close(self):
        self._closed.set()
        self._thread.join()

    def _pose(self):
        return self.pair.actor[min(int(self._elapsed_s * self.pair.fps), len(self.pair.actor) - 1)]

    def _take_root(self, message, _):
        self._elapsed_s += FRAME_S * (self.roots[-1:] != [message["pose"]])
        self.roots.append(message["pose"])
        self.seen.append(self._pose())

    def _act(self):
        while not self._closed.wait(1 / _RATE_HZ):
            if self._go1.bridge.wanted("/skeleton"):
                points = self._pose().reshape(-1, 3).tolist() * self.visible
                poses = [{"position": dict(zip("xyz", point, strict=True))} for point in points]
                self._go1.bridge.publish("/skeleton", {"header": self._go1.header("odom"), "poses": poses})
