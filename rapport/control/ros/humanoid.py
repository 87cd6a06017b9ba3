"""Reacts to the skeleton on a topic, and publishes the reaction as a reference for the user's own tracker."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rapport.control.driver import StepFailedError
from rapport.control.gesture import FRAME_S
from rapport.control.ros.inventory import Inventory
from rapport.control.ros.link import Link
from rapport.control.ros.messages import header, on_floor, pose_message, time_of
from rapport.errors import RapportError

if TYPE_CHECKING:
    from rapport.control.humanoid.reaction.rollout import Reactor
    from rapport.control.humanoid.reaction.search import Search
    from rapport.control.ros.skeleton import RosPartner

GESTURE_S, WINDING_DOWN_S = 5.0, 1.5
_SKELETON_EVERY_MS = 20


class RosHumanoid:
    """A `Humanoid` that sends each frame on. Nothing comes back, so it cannot know what was reached."""

    physical = False

    def __init__(self, has: Inventory, link: Link, joint_names: list[str]) -> None:
        self._has, self._link, self._names, self._ros2 = has, link, joint_names, has.ros2
        self._due_s = 0.0

    def stand(self, qpos: np.ndarray) -> None:
        self.follow(qpos)

    def follow(self, qpos: np.ndarray) -> np.ndarray:
        now = time.monotonic()
        time.sleep(max(self._due_s - now, 0))
        self._due_s = max(self._due_s, now - FRAME_S / 2) + FRAME_S
        settings = self._has.settings
        stamped = {"header": header(settings.humanoid_frame, self._has.odometry.now_s(), self._ros2)}
        point = {"positions": qpos[7:].tolist(), "time_from_start": time_of(FRAME_S, self._ros2)}
        root = pose_message((qpos[0], qpos[1], qpos[2] + settings.floor_z_m), qpos[3:7].tolist())
        self._link.publish(
            settings.reference_joints, stamped | {"joint_names": self._names, "points": [point]}
        )
        self._link.publish(settings.reference_root, stamped | {"pose": root})
        return qpos


class RosStage:
    """Nothing is loaded until the first gesture."""

    def __init__(self, has: Inventory, link: Link, seed: int) -> None:
        self._has, self._link, self._seed = has, link, seed
        if has.settings.skeleton in has.topics:
            link.advertise(has.settings.reference_joints, "trajectory_msgs/JointTrajectory")
            link.advertise(has.settings.reference_root, "geometry_msgs/PoseStamped")

    def perform(self, kind: str | None, tick: Callable[[], object]) -> str:
        """`tick` is called for each frame, and may raise to stop it. The tracker is then left the last frame."""
        from rapport.control.humanoid.reaction.rollout import Reactor
        from rapport.control.ros.skeleton import KINDS, RosPartner

        settings, partner = self._has.settings, RosPartner(self._has)
        if (message_kind := self._has.topics[settings.skeleton]) not in KINDS:
            raise StepFailedError(f"{settings.skeleton} is a {message_kind}, and not a {' or '.join(KINDS)}")
        try:
            search = self._search
            self._link.subscribe(settings.skeleton, message_kind, partner.take, _SKELETON_EVERY_MS)
            for _ in range(round(settings.timeout_s / FRAME_S)):
                if len(partner.heard) > 2:
                    break
                tick()
            else:
                raise StepFailedError(f"nothing comes on {settings.skeleton}")
            reactor = Reactor(search, *self._mark(), kind, self._seed)
            self._play(reactor, partner, tick)
        except RapportError as error:
            raise StepFailedError(str(error).rstrip(".")) from error
        finally:
            self._link.unsubscribe(settings.skeleton)
        if fault := next((step.fallback for step in reactor.steps if step.fallback), None):
            raise StepFailedError(f"{fault}, so I sent a safe stance")
        return (
            f"I sent {(len(reactor.qpos) - 1) * FRAME_S:.1f} s of motion to {settings.reference_joints}. "
            "I cannot see whether the humanoid followed it."
        )

    @cached_property
    def _search(self) -> Search:
        from rapport.control.humanoid import load_robot
        from rapport.control.humanoid.reaction.search import Search

        return Search(load_robot(self._has.settings.humanoid))

    def _mark(self) -> tuple[complex, complex]:
        """Where TF has the pelvis or, failing that, the frame's origin."""
        settings = self._has.settings
        pelvis = self._has.frames.between(settings.humanoid_frame, settings.pelvis_frame)
        x, y, yaw = on_floor(np.eye(4) if pelvis is None else pelvis)
        return complex(x, y), complex(np.exp(1j * yaw))

    def _play(self, reactor: Reactor, partner: RosPartner, tick: Callable[[], object]) -> None:
        """Each search runs while the frames of the one before go out."""
        humanoid = RosHumanoid(self._has, self._link, list(reactor.search.robot.joint_names))
        sent = 0
        with ThreadPoolExecutor(1, thread_name_prefix="search") as searches:
            while sent < len(frames := reactor.qpos):
                if reactor.time_s >= GESTURE_S:
                    reactor.kind = "idle"
                more = reactor.time_s < GESTURE_S + WINDING_DOWN_S
                coming = searches.submit(reactor.step, partner) if more else None
                for qpos in frames[sent:]:
                    tick()
                    humanoid.follow(qpos)
                while coming and not coming.done():  # a slow machine holds the pose
                    tick()
                    humanoid.follow(frames[-1])
                sent = len(frames)
                if coming:
                    coming.result()
