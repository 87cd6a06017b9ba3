"""Whether the robot's sensors and the link can be trusted right now."""

import math
import time
import uuid
from typing import NamedTuple

import numpy as np

from rapport.control.floorplan import wrapped
from rapport.control.ros.frames import Frames
from rapport.control.ros.lidar import Lidar
from rapport.control.ros.link import Link
from rapport.control.ros.messages import Message
from rapport.control.ros.odometry import Odometry
from rapport.settings import RosSettings

HEARTBEAT = "/rapport/heartbeat"
_BEAT_S = 0.02
_LOCALISATION_S = 5.0
_BRISK_M_S, _BRISK_RAD_S, _UNDER_WAY_S = 0.25, 0.4, 0.5
# A robot is stuck if it is asked for this much travel, in metres and radians, and makes less than that.
_ASKED, _MADE = np.array([0.8, 0.8, 2.0]), (0.05, 0.1)


class Trouble(NamedTuple):
    reason: str  # as a clause
    final: bool  # or else it may pass in a moment


class Vitals:
    def __init__(
        self, settings: RosSettings, link: Link, odometry: Odometry, frames: Frames, lidar: Lidar | None
    ) -> None:
        self._settings, self._link = settings, link
        self._odometry, self._frames, self._lidar = odometry, frames, lidar
        self._token, self._echoes = uuid.uuid4().hex, False
        self._beat_s, self._unanswered_s = 0.0, math.inf
        self.reset()
        link.advertise(HEARTBEAT, "std_msgs/String")
        link.subscribe(HEARTBEAT, "std_msgs/String", self._take_echo)

    def reset(self) -> None:
        self._jumps, self._brisk_s = self._odometry.jumps, math.inf
        self._asked, self._anchor = np.zeros(3), self._odometry.pose

    def beat(self) -> None:
        """A bridge that still sends but no longer reads would leave the last velocity in force, unnoticed."""
        if (now := time.monotonic()) - self._beat_s >= _BEAT_S:
            self._beat_s, self._unanswered_s = now, min(self._unanswered_s, now)
            self._link.publish(HEARTBEAT, {"data": self._token})

    def commanded(self, velocity: np.ndarray, seconds: float) -> None:
        brisk = np.hypot(*velocity[:2]) >= _BRISK_M_S or abs(velocity[2]) >= _BRISK_RAD_S
        self._brisk_s = min(self._brisk_s, time.monotonic()) if brisk else math.inf
        pose, anchor = self._odometry.pose, self._anchor
        if math.dist(pose.xy, anchor.xy) > _MADE[0] or abs(wrapped(pose.yaw - anchor.yaw)) > _MADE[1]:
            self._asked, self._anchor = np.zeros(3), pose
        self._asked = self._asked + velocity * seconds

    def trouble(self) -> Trouble | None:
        odometry, settings, now = self._odometry, self._settings, time.monotonic()
        late_s = max(settings.late_s, 1.6 * odometry.gap_s)
        if odometry.jumps != self._jumps:
            return Trouble("the odometry jumped", True)
        if odometry.silent_s > late_s:
            return Trouble(f"the odometry on {settings.odom} stopped coming", False)
        if self._echoes and now - self._unanswered_s > settings.late_s - _BEAT_S:
            return Trouble("the bridge stopped taking my commands", False)
        if self._lidar and now - self._lidar.arrived_s > settings.late_s + settings.scan_timeout_s:
            return Trouble(f"the lidar on {settings.scan} stopped coming", False)
        if odometry.on_map and self._frames.silent_s(odometry.map_frame) > settings.late_s + _LOCALISATION_S:
            return Trouble("my position on the map stopped coming", False)
        return self._stuck(late_s) if odometry.samples else None

    def _stuck(self, late_s: float) -> Trouble | None:
        odometry = self._odometry
        same_s = max(late_s - odometry.gap_s, 1.5 * odometry.gap_s)
        under_way = odometry.claims_motion or odometry.changed_s > self._brisk_s + _UNDER_WAY_S
        if under_way and odometry.samples[-1].arrived_s - odometry.changed_s > same_s:
            return Trouble("the odometry froze in mid-stride, or something holds me", True)
        if (np.abs(self._asked) > _ASKED).any():
            return Trouble(
                f"the odometry shows no motion, though I sent it on {self._settings.cmd_vel}", True
            )
        return None

    def _take_echo(self, message: Message) -> None:
        if message["data"] == self._token:
            self._echoes, self._unanswered_s = True, math.inf
