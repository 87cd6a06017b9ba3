"""Finds out what the robot behind a bridge has, and listens to its sensors. It sends the robot nothing."""

import time
from concurrent.futures import wait
from functools import partial

from rapport.control.ros.frames import Frames
from rapport.control.ros.lidar import Lidar
from rapport.control.ros.link import Link
from rapport.control.ros.odometry import Odometry
from rapport.errors import RapportError
from rapport.settings import RosSettings

_ODOM_EVERY_MS, _SCAN_EVERY_MS = 15, 30
_TF_SETTLES_S = 0.4


class Inventory:
    """Without the bridge's `rosapi` node nothing is listed, and sensors are known by their messages alone."""

    def __init__(self, settings: RosSettings, link: Link, wants_map: bool) -> None:
        self.settings, self.frames = settings, Frames()
        self.odometry = odometry = Odometry(self.frames, settings.map_frame, settings.base_frame)
        asked = link.call("/rosapi/topics"), link.call("/rosapi/action_servers")
        link.subscribe(settings.odom, "nav_msgs/Odometry", odometry.take, _ODOM_EVERY_MS)
        wait(asked, settings.timeout_s)
        if not asked[0].done() and not odometry.samples:
            raise RapportError(
                f"{settings.url} took the connection, but answered nothing within {settings.timeout_s:g} s."
            )
        topics, actions = (answer.result() if answer.done() else {} for answer in asked)
        self.listed, self._long_names = bool(topics), any("/msg/" in kind for kind in topics.get("types", ()))
        self.topics: dict[str, str] = {
            name: kind.replace("/msg/", "/")
            for name, kind in zip(topics.get("topics", ()), topics.get("types", ()), strict=False)
        }
        self.navigator = self._navigator(actions.get("action_servers", ()))

        lidar = Lidar(odometry, self.frames)
        wants_map |= bool(self.navigator or {settings.amcl, "/map"} & self.topics.keys())
        if self.may_have(settings.scan):
            link.subscribe(settings.scan, "sensor_msgs/LaserScan", lidar.take, _SCAN_EVERY_MS)
        link.subscribe(settings.tf, "tf2_msgs/TFMessage", self.frames.take)
        link.subscribe(settings.tf_static, "tf2_msgs/TFMessage", partial(self.frames.take, static=True))
        link.subscribe(settings.amcl, "geometry_msgs/PoseWithCovarianceStamped", odometry.take_fix)
        self._await(lidar, wants_map)
        self.lidar = lidar if lidar.latest and odometry.samples else None
        if odometry.located:
            odometry.use_map()

    def may_have(self, topic: str) -> bool:
        return topic in self.topics or not self.listed

    def of_kind(self, *kinds: str) -> list[str]:
        return sorted(name for name, kind in self.topics.items() if kind in kinds)

    @property
    def ros2(self) -> bool:
        return self._long_names or self.odometry.ros2

    @property
    def stamped(self) -> bool:
        found = self.topics.get(self.settings.cmd_vel) == "geometry_msgs/TwistStamped"
        return found if self.settings.stamped is None else self.settings.stamped

    @property
    def camera_topics(self) -> tuple[str, str, str] | None:
        """Colour, depth and CameraInfo. Where a default name is not there, a sole candidate is taken."""
        images = self.of_kind("sensor_msgs/CompressedImage")
        colour = self._topic("colour", [n for n in images if n.endswith("/compressed") and "depth" not in n])
        depth = self._topic("depth", [n for n in images if n.endswith("/compressedDepth") and "depth" in n])
        beside = f"{(colour or '').rsplit('/', 2)[0]}/camera_info"
        infos = self.of_kind("sensor_msgs/CameraInfo")
        info = self._topic("camera_info", [beside] if beside in infos else infos)
        return (colour, depth, info) if colour and depth and info and self.odometry.samples else None

    def _topic(self, setting: str, candidates: list[str]) -> str | None:
        name: str = getattr(self.settings, setting)
        if self.may_have(name):
            return name
        return candidates[0] if len(candidates) == 1 and name == getattr(RosSettings(), setting) else None

    def _navigator(self, actions: list[str]) -> str | None:
        settings = self.settings
        if settings.navigator != "auto":
            return None if settings.navigator == "own" else settings.navigator
        if f"{settings.move_base}/status" in self.topics:
            return "move_base"
        return "nav2" if settings.nav2 in actions else None

    def _await(self, lidar: Lidar, wants_map: bool) -> None:
        began_s, settings = time.monotonic(), self.settings
        while (waited_s := time.monotonic() - began_s) < settings.timeout_s:
            scanned = lidar.latest or not self.may_have(settings.scan)
            joined = self.odometry.located and lidar.mounting() is not None
            placed = self.odometry.located if wants_map else self.odometry.samples
            if placed and scanned and (joined or waited_s > _TF_SETTLES_S):
                return
            time.sleep(0.01)
