"""A LaserScan, from wherever the lidar is mounted, as the full ring round the body that the map takes."""

import math
import time

import numpy as np

from rapport.control.base import Scan
from rapport.control.driver import DISC_RADIUS_M, DISCS_M
from rapport.control.floorplan import Pose
from rapport.control.ros.frames import Frames
from rapport.control.ros.messages import Message, frame_of, on_floor, seconds_of
from rapport.control.ros.odometry import Odometry

RANGE_M = 3.5
_MAX_RAYS = 360
_OWN_BODY_M = 0.75 * DISC_RADIUS_M  # from its spine


def blind_scan(pose: Pose) -> Scan:
    return Scan(pose, np.full(1, RANGE_M), RANGE_M)


class Lidar:
    def __init__(self, odometry: Odometry, frames: Frames) -> None:
        self.latest: Message | None = None
        self.arrived_s = 0.0
        self._odometry, self._frames = odometry, frames
        self._echoes = np.empty((4, 0))  # in the odometry's frame

    def take(self, message: Message) -> None:
        """A scan that is sent again with its old stamp is no news."""
        stamp_s = seconds_of(message)
        if message["ranges"] and not (self.latest and stamp_s and stamp_s == seconds_of(self.latest)):
            self.latest, self.arrived_s = message, time.monotonic()

    def mounting(self) -> np.ndarray | None:
        return self._frames.between(self._odometry.body_frame, frame_of(self.latest)) if self.latest else None

    def scan(self) -> Scan:
        """Where the lidar does not look, earlier echoes stand, so that the map does not take that for free."""
        message, mounting = self.latest, self.mounting()
        assert message is not None
        odom_from_body = self._odometry.odom_from_body(seconds_of(message))
        odom_from_lidar = odom_from_body if mounting is None else odom_from_body @ mounting
        ranges, step = np.array(message["ranges"], float), message["angle_increment"]
        angles = message["angle_min"] + step * np.arange(len(ranges))
        reach_m = min(message["range_max"] or RANGE_M, 2 * RANGE_M)
        heard = (ranges > message["range_min"]) & (ranges < reach_m)
        flat = np.array([ranges * np.cos(angles), ranges * np.sin(angles), 0 * angles, 0 * angles + 1])
        x, y = np.linalg.solve(odom_from_lidar, self._echoes)[:2]
        unseen = (np.arctan2(y, x) - angles.min()) % math.tau > np.ptp(angles) + 1.5 * abs(step)
        echoes = np.hstack([odom_from_lidar @ flat[:, heard], self._echoes[:, unseen]])

        x, y = np.linalg.solve(odom_from_body, echoes)[:2]
        beyond = np.hypot(x - np.clip(x, DISCS_M[0], DISCS_M[-1]), y) > _OWN_BODY_M
        rays = round(min(math.tau / max(abs(step), 1e-6), _MAX_RAYS))
        away, ray = np.hypot(x, y), np.rint(np.arctan2(y, x) / math.tau * rays).astype(int) % rays
        ring = np.full(rays, max_m := min(reach_m, RANGE_M))
        np.minimum.at(ring, ray[beyond], away[beyond])
        self._echoes = echoes[:, beyond & (away == ring[ray])][:, : 2 * rays]
        return Scan(on_floor(self._odometry.world_from_odom() @ odom_from_body), ring, max_m)
