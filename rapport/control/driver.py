"""The one way in which anything moves the robot: a control step at a time, guarded and cancellable."""

import math
import threading
from collections.abc import Collection

import numpy as np

from rapport.control.base import MobileBase
from rapport.control.floorplan import FloorPlan, Pose
from rapport.control.occupancy import OccupancyMap
from rapport.control.steps import MAX_SPEED_M_S, the

MAX_SIDEWAYS_M_S, MAX_BACKWARDS_M_S, MAX_TURN_RAD_S = 0.3, 0.5, 1.2
# The body is covered by three discs along its length.
DISCS_M, DISC_RADIUS_M = np.array([-0.23, 0.0, 0.17]), 0.2
BRAKING_M_S2 = 1.2
_COAST_S = 0.9
_SCAN_EVERY = 2
_NO_PATH = np.empty((0, 2))


class CancelledError(Exception):
    """The person stopped the robot, or gave it something else to do."""


class StepFailedError(Exception):
    """A step could not be finished. The message says why, as a clause: "the way is blocked"."""


class Driver:
    def __init__(self, base: MobileBase, floor: FloorPlan) -> None:
        self.base, self.floor, self.map = base, floor, OccupancyMap(floor)
        self.banned: Collection[str] = ()
        self.map_version = 0
        self.rooms: list[str] = []  # those walked through since `begin`
        self.path = _NO_PATH  # the latest one planned, for display
        self._ticks = 0
        self._cancelled = False
        self._command_lock = threading.Lock()

    @property
    def pose(self) -> Pose:
        return self.base.pose()

    @property
    def room(self) -> str:
        return str(self.floor.room_at(self.pose.xy))

    @property
    def time_s(self) -> float:
        """Time spent on plans, by the robot's clock."""
        return self._ticks * self.base.period_s

    def begin(self) -> None:
        self._cancelled, self.rooms, self.path = False, [], _NO_PATH
        self._note_room()

    def cancel(self) -> None:
        """Zero the command now. No later `drive` can overwrite it."""
        with self._command_lock:
            self._cancelled = True
            self.base.command(0, 0, 0)

    def check(self) -> None:
        """For waits in which no time passes on the robot's clock."""
        if self._cancelled:
            raise CancelledError

    def look(self) -> None:
        self.map_version += self.map.update(self.base.scan())

    def drive(self, forward_m_s: float = 0.0, left_m_s: float = 0.0, left_rad_s: float = 0.0) -> None:
        """Hold a velocity, clamped to what the robot can do, for one control step."""
        if not math.isfinite(forward_m_s + left_m_s + left_rad_s):
            raise StepFailedError("it asked for a speed that is not a number")
        with self._command_lock:
            self.check()
            self.base.command(
                min(max(forward_m_s, -MAX_BACKWARDS_M_S), MAX_SPEED_M_S),
                min(max(left_m_s, -MAX_SIDEWAYS_M_S), MAX_SIDEWAYS_M_S),
                min(max(left_rad_s, -MAX_TURN_RAD_S), MAX_TURN_RAD_S),
            )
        self.base.step()
        self._ticks += 1
        if self._ticks % _SCAN_EVERY == 0:
            self.look()
            self._note_room()
            if self.base.fallen():
                raise StepFailedError("I have fallen over")

    def stand(self, seconds: float) -> None:
        for _ in range(round(seconds / self.base.period_s)):
            self.drive()

    def coast(self) -> None:
        """Let the robot come to rest with no command, also after a cancellation."""
        self.base.command(0, 0, 0)
        for _ in range(round(_COAST_S / self.base.period_s)):
            self.base.step()

    def discs(self, pose: Pose) -> np.ndarray:
        """For each disc of the body at `pose`: the gap round it, and the direction in which that grows."""
        centres = DISCS_M[:, None] * (math.cos(pose.yaw), math.sin(pose.yaw)) + pose.xy
        gaps = self.map.clearance_at(centres)
        gaps[:, 0] -= DISC_RADIUS_M
        return gaps

    def obstruction(self, pose: Pose, margin_m: float) -> str | None:
        """Why the robot may not go on to `pose`. Moving away from something that is too close is allowed."""
        room = self.floor.room_at(pose.xy)
        if room in self.banned and room != self.floor.room_at(self.pose.xy):
            return f"I am to keep out of {the(str(room))}"
        there, here = self.discs(pose)[:, 0], self.discs(self.pose)[:, 0]
        return "something is in the way" if ((there < margin_m) & (there < here - 0.015)).any() else None

    def _note_room(self) -> None:
        point = self.pose.xy
        last = self.floor.rooms[self.rooms[-1]] if self.rooms else None
        # The margin keeps a sway in a doorway from counting as a visit.
        if (last is None or not last.holds(point, margin=-0.1)) and (room := self.floor.room_at(point)):
            self.rooms.append(room)
