"""A robot behind rosbridge as a `MobileBase`, and the guard that stops it when anything goes wrong."""

import math
import threading
import time
from collections.abc import Sequence

import numpy as np

from rapport.control.base import BaseFaultError, Scan
from rapport.control.floorplan import Pose
from rapport.control.ros.drive import Drive
from rapport.control.ros.lidar import Lidar, blind_scan
from rapport.control.ros.link import Link
from rapport.control.ros.odometry import Odometry
from rapport.control.ros.velocity import Shaper
from rapport.control.ros.vitals import Vitals
from rapport.settings import RosSettings

LINK_LOST = "I lost the link to the robot"
_TICK_S = 0.01
_UNATTENDED_S = 0.5  # a velocity or a goal lapses if it is not asked for again
_LONGEST_STEP_S = 0.25
_UPRIGHT = 0.5


class RosBase:
    """Late data stop the robot at once. If they stay away, or a link drops, the plan is over: see `begin`."""

    period_s = 0.04

    def __init__(
        self,
        settings: RosSettings,
        links: Sequence[Link],
        drive: Drive,
        odometry: Odometry,
        lidar: Lidar | None,
        vitals: Vitals,
    ) -> None:
        self.fault: str | None = None
        self.destination: Pose | None = None  # while there is one, a command sets the navigator's speed
        self._settings, self._links, self._drive = settings, links, drive
        self._odometry, self._lidar, self._vitals = odometry, lidar, vitals
        self._shaper, self._lock = Shaper(settings), threading.RLock()
        self._commanded_s, self._due_s, self._troubled_s = -math.inf, -math.inf, 0.0
        self._closed = threading.Event()
        for link in links:
            link.on_change = self._link_changed
        self._guard = threading.Thread(target=self._watch, name="guard", daemon=True)
        self._guard.start()

    def pose(self) -> Pose:
        return self._odometry.pose

    def fallen(self) -> bool:
        samples = self._odometry.samples
        return bool(samples and samples[-1].odom_from_body[2, 2] < _UPRIGHT)

    def scan(self) -> Scan:
        self.check()
        return self._lidar.scan() if self._lidar else blind_scan(self.pose())

    def command(self, forward_m_s: float, left_m_s: float, left_rad_s: float) -> None:
        wanted = forward_m_s, left_m_s, left_rad_s
        with self._lock:
            self._commanded_s = time.monotonic()
            if not any(wanted):
                self._halt()
                return
            self.check()
            if not math.isfinite(sum(wanted)):
                self._halt()
            elif self._troubled_s or self._vitals.trouble():
                return
            elif self.destination:
                self._drive.head_for(self.destination, min(forward_m_s, self._settings.max_speed_m_s))
            elif self._drive.move(self._shaper.shaped(wanted)):
                self._vitals.commanded(self._shaper.clamped(wanted), self.period_s)

    def set_height(self, height_m: float) -> None:
        raise BaseFaultError(f"{self._settings.cmd_vel} cannot set the body's height")

    def step(self) -> None:
        odometry, give_up_s = self._odometry, time.monotonic() + _LONGEST_STEP_S
        now_s = odometry.now_s(odometry.gap_s)
        self._due_s = min(max(self._due_s, now_s - self.period_s), now_s) + self.period_s
        while (
            left_s := self._due_s - odometry.now_s(odometry.gap_s)
        ) > 1e-4 and time.monotonic() < give_up_s:
            odometry.wait(min(max(left_s, 0.002), _TICK_S))

    def check(self) -> None:
        if self.fault:
            raise BaseFaultError(self.fault)

    def begin(self) -> None:
        """Only this lifts a fault, and only a new request calls it. So a reconnection resumes nothing."""
        with self._lock:
            self._vitals.reset()
            self._commanded_s, self._troubled_s = time.monotonic(), 0.0
            self.fault = None if all(link.up for link in self._links) else LINK_LOST

    def trip(self, reason: str) -> None:
        """Stop, and fail the running plan."""
        with self._lock:
            self.fault = self.fault or reason
            if self._attended():
                self._halt()

    def seen_at_rest(self) -> bool:
        quiet = not self._drive.goal_unconfirmed and not self._vitals.trouble()
        return quiet and (not self._odometry.samples or self._odometry.at_rest())

    def close(self) -> None:
        with self._lock:
            self.fault = self.fault or "I was shut down"
            self._halt()
        self._drive.linger()
        self._closed.set()
        self._guard.join()

    def _attended(self) -> bool:
        """Whether the robot is ours at present. If not, somebody may be driving it by hand."""
        return self._drive.moving or time.monotonic() - self._commanded_s < 2 * _UNATTENDED_S

    def _halt(self) -> None:
        self._shaper.reset()
        self._vitals.commanded(np.zeros(3), 0)
        self._drive.halt()

    def _link_changed(self, up: bool) -> None:
        with self._lock:
            self._drive.halt_again() if up else self.trip(LINK_LOST)

    def _watch(self) -> None:
        while not self._closed.wait(_TICK_S):
            with self._lock:
                try:
                    self._tick()
                except Exception as error:  # the guard must outlive any fault of its own
                    self.trip(f"my safety guard raised {type(error).__name__}: {error}")

    def _tick(self) -> None:
        """Trouble is timed in ticks, so that a pause of this whole process is not laid at the robot's door."""
        self._drive.repeat()
        if not self._attended():
            return
        self._vitals.beat()
        trouble = self._vitals.trouble()
        self._troubled_s = self._troubled_s + _TICK_S if trouble else 0.0
        if trouble and not self.fault and (trouble.final or self._troubled_s > self._settings.grace_s):
            self.trip(trouble.reason)
        elif self._drive.moving and (trouble or time.monotonic() - self._commanded_s > _UNATTENDED_S):
            self._halt()
