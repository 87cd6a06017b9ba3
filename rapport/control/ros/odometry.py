"""Where the robot is and what time it is there, from odometry and, on a map, TF or AMCL."""

import math
import threading
import time
from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from rapport.control.floorplan import Pose, wrapped
from rapport.control.ros.frames import Frames
from rapport.control.ros.messages import Message, frame_of, is_ros2, matrix_of, numbers, on_floor, seconds_of

_KEPT, _LONGEST_GAP_S = 300, 0.25
_SAME_CLOCK_S = 5.0  # a stamp that is further than this from the odometry's is from another clock
_JUMP_M, _FASTEST_M_S = 0.5, 3.0
_STILL_S, _STILL_M, _STILL_RAD = 0.3, 0.03, 0.06
_CREEPING = 0.03  # m/s or rad/s


class Sample(NamedTuple):
    stamp_s: float  # on the robot's clock
    arrived_s: float  # on ours
    odom_from_body: np.ndarray


class Odometry:
    def __init__(self, frames: Frames, map_frame: str, body_frame: str) -> None:
        self.frame, self.body_frame, self.map_frame = "", body_frame, map_frame
        self.ros2 = False
        self.on_map = False  # set once, at the start, so that coordinates keep their meaning
        self.jumps = 0
        self.changed_s = 0.0  # when the pose last differed from the one before
        self.claims_motion = False  # whether each message since then gave a speed
        self.gap_s = 0.0  # between messages, as a rule
        self.samples: deque[Sample] = deque(maxlen=_KEPT)
        self.pose = Pose(0.0, 0.0, 0.0)
        self._frames, self._news = frames, threading.Condition()
        self._from_amcl: np.ndarray | None = None
        self._early_fix: Message | None = None
        self._gaps_s: deque[float] = deque(maxlen=15)

    @property
    def located(self) -> bool:
        return bool(self.samples) and self._map_from_odom() is not None

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self.samples[-1].arrived_s if self.samples else 0.0

    def now_s(self, ahead_s: float = math.inf) -> float:
        """The robot's clock, which in Gazebo is not the wall's. It runs on for `ahead_s` after a message."""
        return self.samples[-1].stamp_s + min(self.silent_s, ahead_s) if self.samples else time.time()

    def wait(self, seconds: float) -> None:
        """Until the next message, at the latest."""
        with self._news:
            self._news.wait(seconds)

    def take(self, message: Message) -> None:
        """A repeated message counts for nothing, and so does one with NaN in its pose."""
        matrix, now = matrix_of(message["pose"]["pose"]), time.monotonic()
        sample = Sample(seconds_of(message) or time.time(), now, matrix)
        last = self.samples[-1] if self.samples else None
        changed = last is None or not np.array_equal(matrix, last.odom_from_body)
        if last and not changed and sample.stamp_s == last.stamp_s:
            return
        self.frame, self.ros2 = frame_of(message), is_ros2(message)
        self.body_frame = message["child_frame_id"].lstrip("/") or self.body_frame
        speeds = np.abs([numbers(part) for part in message["twist"]["twist"].values()])
        self.claims_motion = (changed or self.claims_motion) and bool((speeds > _CREEPING).any())
        self.changed_s = now if changed else self.changed_s
        if last:
            passed_s = max(now - last.arrived_s, sample.stamp_s - last.stamp_s)
            step_m = math.dist(matrix[:2, 3], last.odom_from_body[:2, 3])
            self.jumps += step_m > _JUMP_M + _FASTEST_M_S * passed_s
            self._gaps_s.append(now - last.arrived_s)
            self.gap_s = min(median(self._gaps_s), _LONGEST_GAP_S)
        self.samples.append(sample)
        if self._early_fix:
            self.take_fix(self._early_fix)
        self.pose = on_floor(self.world_from_odom() @ matrix)
        with self._news:
            self._news.notify_all()

    def take_fix(self, message: Message) -> None:
        """AMCL's pose, which comes seldom. Odometry carries it on."""
        self._early_fix = None if self.samples else message
        if self.samples and frame_of(message) == self.map_frame:
            then = self.odom_from_body(seconds_of(message))
            self._from_amcl = matrix_of(message["pose"]["pose"]) @ np.linalg.inv(then)

    def use_map(self) -> None:
        self.on_map = True
        self.pose = on_floor(self.world_from_odom() @ self.samples[-1].odom_from_body)

    def world_from_odom(self) -> np.ndarray:
        correction = self._map_from_odom() if self.on_map else None
        return np.eye(4) if correction is None else correction

    def odom_from_body(self, stamp_s: float) -> np.ndarray:
        """When another sensor took its reading."""
        samples = tuple(self.samples)
        if not self.shares_clock(stamp_s):
            return samples[-1].odom_from_body
        return min(reversed(samples), key=lambda sample: abs(sample.stamp_s - stamp_s)).odom_from_body

    def shares_clock(self, stamp_s: float) -> bool:
        return abs(stamp_s - self.samples[-1].stamp_s) < _SAME_CLOCK_S

    def at_rest(self) -> bool:
        samples = tuple(self.samples)
        earlier = (one for one in reversed(samples) if samples[-1].stamp_s - one.stamp_s >= _STILL_S)
        a, b = (on_floor(one.odom_from_body) for one in (next(earlier, samples[0]), samples[-1]))
        return math.dist(a.xy, b.xy) < _STILL_M and abs(wrapped(a.yaw - b.yaw)) < _STILL_RAD

    def _map_from_odom(self) -> np.ndarray | None:
        from_tf = self._frames.between(self.map_frame, self.frame)
        return self._from_amcl if from_tf is None else from_tf
