"""What a ROS robot can do with the sensors that it has, and who steers it to a goal."""

import math
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from rapport.control.base import BaseFaultError
from rapport.control.driver import CancelledError, Driver, StepFailedError
from rapport.control.equipment import Equipment
from rapport.control.floorplan import FloorPlan, Pose, bearing
from rapport.control.motions import SETTLE_S
from rapport.control.planner import plan_path, surcharges
from rapport.control.ros.base import RosBase
from rapport.control.ros.drive import Drive
from rapport.control.ros.goals import Navigator
from rapport.control.ros.inventory import Inventory
from rapport.control.ros.refusals import lack
from rapport.control.skills import flattened
from rapport.control.steps import (
    MAX_DURATION_S,
    Avoid,
    Speed,
    Steps,
    amount,
)

_ARRIVED_M = 0.5
_STANDSTILL_S, _PROGRESS_M = 30.0, 0.2  # a navigator's recoveries take a while
_TO_REST_S = 2.5
_UNSENT = "I could not send a stop, so the robot may still be moving"
_UNSEEN = "I sent a stop, but cannot confirm that the robot stands, or where"


class RosEquipment(Equipment):
    def __init__(
        self,
        inventory: Inventory,
        base: RosBase,
        drive: Drive,
        navigator: Navigator | None,
        floor: FloorPlan,
        why_unmapped: str,
    ) -> None:
        self.top_speed_m_s, self.why_unmapped = inventory.settings.max_speed_m_s, why_unmapped
        self._inventory, self._base, self._drive = inventory, base, drive
        self._navigator, self._floor = navigator, floor
        self._unseen = False  # the last plan ended without the robot being seen at rest

    def refusal(self, plan: Steps, banned: Collection[str], speed_m_s: float) -> str | None:
        steps = list(flattened(plan))
        bans = bool(banned) or any(isinstance(s, Avoid) or getattr(s, "not_through", ()) for s in steps)
        paced = speed_m_s < self.top_speed_m_s or any(isinstance(step, Speed) for step in steps)
        handed_over = self._hands_over(bans, paced)
        for step in steps:
            if needed := lack(step, self._inventory, self._floor, self.why_unmapped, handed_over):
                return f"I cannot {step.words()}: that needs {needed}"
        return None

    @contextmanager
    def carrying_out(self) -> Iterator[None]:
        self._base.begin()
        try:
            yield
        except BaseFaultError as error:
            raise BaseFaultError(f"{error}. {self._brought_to_rest() or 'I sent a stop'}") from error
        except BaseException as error:
            if doubt := self._brought_to_rest():
                cause = "I was told to stop" if isinstance(error, CancelledError) else error
                raise BaseFaultError(f"{cause}. {doubt}") from error
            raise
        self._unseen = False

    def walk_to(self, driver: Driver, goal: str, speed_m_s: float) -> None:
        navigator = self._navigator
        if not (navigator and self._hands_over(bool(driver.banned), speed_m_s < self.top_speed_m_s)):
            super().walk_to(driver, goal, speed_m_s)
            return
        destination = self._base.destination = self._destination(driver, goal)
        try:
            self._await_goal(driver, navigator.name, speed_m_s)
        finally:
            self._base.destination = None
            self._base.command(0, 0, 0)
        driver.stand(SETTLE_S)
        short_m = math.dist(driver.pose.xy, destination.xy)
        if driver.room != goal if goal in self._floor.rooms else short_m > _ARRIVED_M:
            raise StepFailedError(
                f"{navigator.name} says it has finished, but I am {amount(short_m, ' m')} away"
            )

    def doubt(self) -> str | None:
        if not self._drive.can_stop:
            return f"I have no link to the robot. {_UNSENT}"
        return _UNSEEN if self._unseen and not self._base.seen_at_rest() else None

    def _hands_over(self, bans: bool, paced: bool) -> bool:
        """The robot's navigator knows nothing of bans, and `move_base` nothing of our speed."""
        return bool(self._navigator and not bans and (self._navigator.keeps_speed or not paced))

    def _destination(self, driver: Driver, goal: str) -> Pose:
        """The middle of a room may be a table. The robot ends facing the way it came in."""
        floor, here, point = self._floor, driver.pose, self._floor.point_of(goal)
        origin = here.xy
        if not self.why_unmapped:
            path = plan_path(floor, driver.map, here.xy, goal, surcharges(floor, driver.map, (), here.xy))
            if path is not None:
                origin, point = tuple(path[-10:][0]), tuple(path[-1]) if goal in floor.rooms else point
        return Pose(*point, bearing(origin, point) if math.dist(here.xy, point) > _ARRIVED_M else here.yaw)

    def _await_goal(self, driver: Driver, name: str, speed_m_s: float) -> None:
        began_s = moved_s = driver.time_s
        mark = driver.pose.xy
        while not ((goal := self._drive.goal) and goal.ended):
            driver.drive(speed_m_s)
            if math.dist(mark, driver.pose.xy) > _PROGRESS_M:
                mark, moved_s = driver.pose.xy, driver.time_s
            if driver.time_s - moved_s > _STANDSTILL_S:
                raise StepFailedError(f"{name} got me nowhere in {_STANDSTILL_S:g} s")
            if driver.time_s - began_s > MAX_DURATION_S:
                raise StepFailedError(f"{name} had not arrived after {MAX_DURATION_S:g} s")
        if goal.failure:
            raise StepFailedError(goal.failure)

    def _brought_to_rest(self) -> str | None:
        """Returns what is in doubt."""
        self._base.command(0, 0, 0)
        until_s = time.monotonic() + _TO_REST_S
        self._base.step()
        while self._drive.can_stop and not self._base.seen_at_rest() and time.monotonic() < until_s:
            self._base.step()
        self._unseen = not (self._drive.can_stop and self._base.seen_at_rest())
        return None if not self._unseen else _UNSEEN if self._drive.can_stop else _UNSENT
