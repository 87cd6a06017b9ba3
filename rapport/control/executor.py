"""Runs plans on a thread of its own, so that the conversation goes on while the robot moves."""

import logging
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Literal

from rapport.control.base import BaseFaultError, MobileBase
from rapport.control.driver import CancelledError, Driver, StepFailedError
from rapport.control.equipment import Equipment
from rapport.control.eyes import Eyes
from rapport.control.floorplan import FloorPlan, Pose
from rapport.control.gesture import Gesturer
from rapport.control.performer import Answerer, Performer
from rapport.control.steps import Steps


@dataclass(frozen=True)
class Outcome:
    status: Literal["done", "failed", "stopped"]
    pose: Pose
    visited: tuple[str, ...]
    notes: tuple[str, ...] = ()
    rest: Steps = ()  # a plan that would go on from here
    failure: str = ""
    reached: tuple[tuple[str, str], ...] = ()  # each goal, and the room that it was in


class Executor:
    """With `live`, the robot's clock also runs between plans."""

    def __init__(
        self,
        base: MobileBase,
        floor: FloorPlan,
        live: bool,
        eyes: Eyes | None = None,
        gesturer: Gesturer | None = None,
        equipment: Equipment | None = None,
    ) -> None:
        self.driver, self.eyes, self._gesturer = Driver(base, floor), eyes, gesturer
        self.equipment, self._live = equipment or Equipment(), live
        self.held = False  # while it is set, a new plan waits to start
        self._jobs: SimpleQueue[tuple[Performer, Future[Outcome]] | None] = SimpleQueue()
        self._performer: Performer | None = None
        self._outcome: Future[Outcome] | None = None
        self._thread = threading.Thread(target=self._work, name="executor", daemon=True)
        self._thread.start()

    @property
    def running(self) -> Performer | None:
        return self._performer if self._outcome and not self._outcome.done() else None

    def start(
        self, plan: Steps, speed_m_s: float, banned: Iterable[str] = (), answer: Answerer | None = None
    ) -> Future[Outcome]:
        """Start `plan` in place of whatever is running."""
        self.halt()
        self.driver.begin()
        self._performer, self._outcome = job = (
            Performer(
                self.driver, plan, speed_m_s, banned, answer, self.eyes, self._gesturer, self.equipment
            ),
            Future[Outcome](),
        )
        self._jobs.put(job)
        return job[1]

    def stop(self) -> None:
        """Zero the robot's command before returning. It is safe on any thread, and waits for nothing."""
        self.driver.cancel()

    def halt(self) -> Outcome | None:
        """Stop, and wait for the outcome of the last plan."""
        self.stop()
        return self._outcome.result() if self._outcome else None

    def close(self) -> None:
        self.stop()
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        while True:
            try:
                job = self._jobs.get(block=not self._live)
            except Empty:
                self.driver.base.step()
                continue
            if job is None:
                return
            job[1].set_result(self._carry_out(job[0]))

    def _carry_out(self, performer: Performer) -> Outcome:
        status: Literal["done", "failed", "stopped"] = "done"
        failure = ""
        try:
            with self.equipment.carrying_out():
                while self.held:
                    self.driver.drive()
                performer.run()
        except CancelledError:
            status, failure = "stopped", self.driver.base.fault or ""  # a signal brings both at once
        except (StepFailedError, BaseFaultError) as error:
            status, failure = "failed", str(error)
        except (Exception, SystemExit) as error:  # a user's skill may raise anything
            logging.getLogger(__name__).debug("A step raised an error.", exc_info=True)
            status, failure = "failed", f"it raised {type(error).__name__}: {error}"
        base = self.driver.base
        base.command(0, 0, 0)
        if not self._live:  # no time passes between plans, so the robot comes to rest now
            self.driver.coast()
        rooms, notes, reached = tuple(self.driver.rooms), tuple(performer.notes), tuple(performer.reached)
        return Outcome(status, base.pose(), rooms, notes, performer.rest, failure, reached)
