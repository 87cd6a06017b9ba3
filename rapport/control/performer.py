"""Carries out a grounded plan, step by step, and keeps what is left of it up to date."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count

from rapport.control import motions, routes
from rapport.control.custom import CustomStep
from rapport.control.driver import CancelledError, Driver, StepFailedError
from rapport.control.equipment import Equipment
from rapport.control.eyes import Eyes
from rapport.control.floorplan import coordinates, wrapped
from rapport.control.gesture import FRAME_S, Gesture, Gesturer
from rapport.control.seeking import Seeker
from rapport.control.sight import Sight
from rapport.control.speech import Ask
from rapport.control.steps import (
    MAX_DISTANCE_M,
    MAX_DURATION_S,
    Arc,
    Avoid,
    Face,
    GoBack,
    GoTo,
    If,
    Move,
    Patrol,
    Repeat,
    Sidestep,
    Speed,
    Step,
    Steps,
    Turn,
    Wait,
    amount,
    the,
)

_NEAR_ENOUGH_M = 0.5

# Answers a question that stands inside a plan, at the current speed.
Answerer = Callable[[Ask, float], str]


class Performer:
    def __init__(
        self,
        driver: Driver,
        plan: Steps,
        speed_m_s: float,
        banned: Iterable[str],
        answer: Answerer | None,
        eyes: Eyes | None,
        gesturer: Gesturer | None,
        equipment: Equipment,
    ) -> None:
        self._answer, self._eyes, self._gesturer = answer, eyes, gesturer
        self._equipment, self.speed_m_s = equipment, min(speed_m_s, equipment.top_speed_m_s)
        self.notes: list[str] = []  # sentences on what was measured, for the reply
        self.reached: list[tuple[str, str]] = []  # each goal, and the room that it was in
        self._driver, self._banned = driver, set(banned)
        self._queue = deque(plan)  # the step in hand comes first
        self._left: Callable[[], Step] | None = None  # what is left of that step, if it can be cut down
        self._standing: list[Step] = []  # the speed and the bans that this plan has set

    @property
    def remaining(self) -> Steps:
        steps, left = tuple(self._queue.copy()), self._left
        return (left(), *steps[1:]) if left and steps else steps

    @property
    def rest(self) -> Steps:
        """A plan that goes on from here."""
        return (*self._standing, *remaining) if (remaining := self.remaining) else ()

    def run(self) -> None:
        self._driver.look()
        while self._queue:
            self._driver.banned = self._banned
            try:
                inner = self._perform(self._queue[0]) or ()
            except CancelledError:
                if self._left:
                    self._driver.coast()  # the robot does not stop dead, and that counts as done
                    self._queue[0] = self._left()
                raise
            finally:
                self._left = None
            self._queue.popleft()
            self._queue.extendleft(reversed(inner))

    def _perform(self, step: Step) -> Steps | None:
        """Do one step, or return the steps that it stands for."""
        driver, pose = self._driver, self._driver.pose
        match step:
            case GoTo():
                self._go_to(step.target, step.not_through)
                self.reached.append((step.target, driver.room))
            case GoBack(pose=(x, y, yaw)):
                self._go_to(coordinates((x, y)))
                with suppress(StepFailedError):  # it is back, whichever way it faces
                    motions.turn(driver, wrapped(yaw - driver.pose.yaw))
            case Move() | Sidestep():
                self._slide(step)
            case Turn() | Arc():
                self._rotate(step)
            case Face(yaw_deg=float(yaw_deg)):
                motions.turn(driver, wrapped(math.radians(yaw_deg) - pose.yaw))
            case Face():
                forward, left = pose.relative(driver.floor.point_of(step.target))
                motions.turn(driver, math.atan2(left, forward) * (math.hypot(forward, left) > 0.2))
            case Wait(seconds=float(seconds)):
                began = driver.time_s
                self._left = lambda: Wait(seconds=max(round(seconds - driver.time_s + began, 1), 0))
                driver.stand(seconds)
            case Speed():
                wanted = routes.speed_after(step, self.speed_m_s)
                self.speed_m_s = min(wanted, self._equipment.top_speed_m_s)
                if self.speed_m_s < wanted:
                    self.notes.append(f"I kept to my limit of {amount(self.speed_m_s, ' m/s')}")
                self._standing = [kept for kept in self._standing if isinstance(kept, Avoid)]
                self._standing.append(Speed(m_per_s=self.speed_m_s))
            case Avoid():
                self._banned.add(step.target)
                self._standing.append(step)
            case Patrol():
                self._patrol(step)
            case Repeat():
                return (*step.steps, step.changed(times=step.times - 1)) if step.times > 1 else step.steps
            case If():
                if step.thing:
                    holds = self._seeker().sees(step) != step.negated
                else:
                    holds = routes.holds(step, driver.floor, pose.xy, self.speed_m_s, self._banned)
                self.notes.append(step.condition(holds))
                return step.then if holds else step.otherwise
            case Ask() if self._answer:
                self.notes.append(self._answer(step, self.speed_m_s))
            case Gesture():
                self._gesture(step)
            case CustomStep():
                self.notes += filter(None, [step.perform(driver)])
            case _ if isinstance(step, Sight):
                self.notes.append(self._seeker().perform(step))
            case _:
                raise StepFailedError("it is not a step that I can carry out")
        return None

    def _seeker(self) -> Seeker:
        if self._eyes is None:
            raise StepFailedError("I have no camera")
        return Seeker(self._driver, self._eyes, self.speed_m_s)

    def _gesture(self, step: Gesture) -> None:
        """The legged robot stands meanwhile, and its clock paces the humanoid."""
        if self._gesturer is None:
            raise StepFailedError("there is no humanoid here")
        driver, times_s = self._driver, count(self._driver.time_s, FRAME_S)

        def tick() -> None:
            driver.check()
            due_s = next(times_s)
            while driver.time_s < due_s:
                driver.drive()

        self.notes.append(self._gesturer(None if step.kind == "react" else step.kind, tick))

    def _go_to(self, goal: str, not_through: Iterable[str] = ()) -> None:
        driver = self._driver
        driver.banned = self._banned | set(not_through)
        if goal in driver.floor.things:
            self.notes.append(self._seeker().go_to(goal))
            return
        self._equipment.walk_to(driver, goal, self.speed_m_s)
        short = math.dist(driver.pose.xy, driver.floor.point_of(goal))
        if goal not in driver.floor.rooms and short > _NEAR_ENOUGH_M:
            raise StepFailedError(f"something is in the way, so I stopped {amount(short, ' m')} short")
        if goal not in driver.floor.rooms and short > 0.2:
            self.notes.append(f"{amount(short, ' m')} is as near to {the(goal)} as I can stand")

    def _slide(self, step: Move | Sidestep) -> None:
        driver, start = self._driver, self._driver.pose
        field, axis = ("forward_m", 0) if isinstance(step, Move) else ("left_m", 1)
        open_ended = isinstance(step, Move) and step.until_blocked
        metres = MAX_DISTANCE_M * (-1 if step.way == "back" else 1) if open_ended else getattr(step, field)

        def walked_m() -> float:
            return start.relative(driver.pose.xy)[axis]

        if not open_ended:
            self._left = lambda: step.changed(**{field: round(metres - walked_m(), 2)})
        try:
            motions.slide_to(driver, start.ahead(*((0, metres) if axis else (metres, 0))), self.speed_m_s)
        except StepFailedError as error:
            driver.coast()
            if not open_ended:
                raise StepFailedError(f"{error}, so I stopped after {amount(walked_m(), ' m')}") from error
            self.notes.append(f"I walked {amount(walked_m(), ' m')}, which is as far as I can go")

    def _rotate(self, step: Turn | Arc) -> None:
        odometer, left_rad = motions.Odometer(self._driver), math.radians(step.left_deg or 0)
        self._left = lambda: step.changed(left_deg=float(round(math.degrees(left_rad - odometer.turned()))))
        if isinstance(step, Arc):
            motions.arc(self._driver, step.radius_m, left_rad, self.speed_m_s, odometer)
        else:
            motions.turn(self._driver, left_rad, odometer)

    def _patrol(self, step: Patrol) -> None:
        """The time limit is checked at each stop, so the robot ends in a room and not in a doorway."""
        driver, stops, limit_s = self._driver, step.targets, step.seconds or MAX_DURATION_S
        deadline_s = driver.time_s + limit_s
        made, wanted = 0, len(stops) * step.laps if step.laps else math.inf

        def left() -> Step:
            laps, at = divmod(made, len(stops))
            return Patrol(
                targets=stops[at:] + stops[:at],
                laps=step.laps and max(step.laps - laps, 1),
                seconds=step.seconds and max(round(deadline_s - driver.time_s), 1),
            )

        self._left = left
        while made < wanted and driver.time_s < deadline_s:
            self._go_to(goal := stops[made % len(stops)])
            self.reached.append((goal, driver.room))
            driver.stand(0.5)
            made += 1
        ending = f", until my time of {amount(limit_s, ' s')} was up" * (made < wanted)
        self.notes.append(f"I patrolled and made {made} stop{'s' * (made != 1)}{ending}")
