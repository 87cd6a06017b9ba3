"""One conversation that several windows and programs share: its turns in order, and a log of its events."""

import asyncio
import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from rapport.agent.language.utterance import MAX_CHARACTERS
from rapport.errors import RapportError
from rapport.evaluation.studies.events import Event

if TYPE_CHECKING:
    from rapport.agent.agent import Decided
    from rapport.agent.turn import Turn
    from rapport.app import Rapport
    from rapport.control.performer import Performer

MAX_WAITING = 20
KEPT_EVENTS = 2000


class Words(BaseModel):
    """Plain English: a request, a question, or the answer to the robot's question."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, strict=True)

    text: str = Field(min_length=1, max_length=MAX_CHARACTERS, examples=["go to the kitchen"])
    wait: bool = Field(True, description="Answer once any motion has ended, and not at the decision")
    heard: float = Field(1.0, ge=0, le=1, description="Your own speech recogniser's confidence")


class BusyError(RapportError):
    """Too many utterances are waiting to be read."""


@dataclass(frozen=True, eq=False)
class Draft:
    """A reply that waits for the wizard, as does any motion that it announces."""

    kind: str
    turn: Turn
    ending: Future[Turn] | None = None

    @property
    def holds_motion(self) -> bool:
        return self.ending is not None and not self.ending.done()


class Session:
    """Any thread may use it. `record` is given each event, and with `wizard` replies wait for `settle`."""

    def __init__(
        self, robot: Rapport, record: Callable[[Event], None] = lambda _: None, wizard: bool = False
    ) -> None:
        self.robot, self._record, self._wizard = robot, record, wizard
        self.drafts: tuple[Draft, ...] = ()
        self.waiting = 0  # utterances that have no decision yet
        self._events: deque[Event] = deque(maxlen=KEPT_EVENTS)
        self._lock = threading.RLock()
        self._turns = ThreadPoolExecutor(1, thread_name_prefix="turns")
        self._plan: list[str] = []
        self._performer: Performer | None = None
        self._moving: set[Future[Turn]] = set()
        self._closed = False

    def say(
        self,
        text: str,
        via: str,
        heard: float = 1.0,
        plan: list[dict[str, Any]] | None = None,
        **times_s: float,
    ) -> Future[Decided]:
        """A stop in `text` is obeyed before anything else, even a refusal. `via` is how the words came."""
        if self._closed:
            raise RapportError("This conversation has ended.")
        decide = self.robot.listen(text, heard, plan)
        with self._lock:
            if self.waiting >= MAX_WAITING:
                raise BusyError(f"{MAX_WAITING} requests are already waiting. Try again in a moment.")
            self.waiting += 1
            self.note("said", text=text, via=via, heard=round(heard, 3), **times_s)
            return self._turns.submit(self._take, decide)

    def stop(self, via: str) -> None:
        try:
            self.say("stop", via)
        except RapportError:  # it gets no reply
            self.robot.stop()

    def note(self, kind: str, **data: Any) -> None:
        with self._lock:
            self._events.append(event := Event(self.latest + 1, time.time(), kind, data))
            self._record(event)

    @property
    def latest(self) -> int:
        return self._events[-1].id if self._events else 0

    def events(self, after: int = 0) -> list[Event]:
        if after >= self.latest:
            return []
        return [event for event in self._events.copy() if event.id > after]

    @property
    def question(self) -> dict[str, Any] | None:
        """The robot's open question and some answers to it, unless the person has just given one."""
        for event in reversed(self._events.copy()):
            options = event.reply and event.data["trace"].get("options")
            if options:
                return {"text": event.reply, "options": options}
            if event.kind in ("said", "reply"):
                break
        return None

    @property
    def idle(self) -> bool:
        """Whether everything that was said has had its last reply."""
        return not (self.waiting or self.drafts or self._moving)

    def state(self) -> dict[str, Any]:
        places = [*self.robot.floor.rooms, *self.robot.floor.places]
        return asdict(self.robot.status()) | {
            "question": self.question,
            "places": places,
            "last_event": self.latest,
        }

    def steps(self) -> list[tuple[str, str]]:
        """The latest plan's steps in words, each `done`, `running`, `ahead` or `dropped`."""
        running = self.robot.executor.running
        self._performer = performer = running or self._performer
        left = [step.words() for step in performer.remaining] if performer else []
        done = self._plan[: max(len(self._plan) - len(left), 0)]
        rest = [
            (words, "dropped" if not running else "ahead" if at else "running")
            for at, words in enumerate(left)
        ]
        return [(words, "done") for words in done] + rest

    def settle(self, draft: Draft, reply: str | None = None, act: bool = True) -> None:
        """Approve a draft, or give another `reply`, which may be empty. Without `act` its motion is called off."""
        with self._lock:
            if draft not in self.drafts:
                return
            self.drafts = tuple(other for other in self.drafts if other is not draft)
            turn, cancelled = draft.turn, draft.holds_motion and not act
            if cancelled:
                self.robot.stop()
            if reply is not None and reply != turn.reply:
                turn = replace(turn, reply=reply, trace=turn.trace | {"options": []})
            if cancelled or turn is not draft.turn:
                self.note("intervention", action="cancel" if cancelled else "override", text=turn.reply)
            self.note(draft.kind, **turn.to_json())
            self._hold()

    def end(self) -> None:
        """Stop the robot, and take no more words."""
        self._closed = True
        self.robot.stop()

    def close(self) -> None:
        self.end()
        self._turns.shutdown(cancel_futures=True)
        self.robot.close()

    def _take(self, decide: Callable[[], Decided]) -> Decided:
        try:
            with self._lock:
                self._hold()
            turn, ending = decide()
            if ending:
                self._moving.add(ending)
                self._plan = [step.words() for step in self.robot.table.plan(turn.plan)]
                self._performer = self.robot.executor.running
            self._deliver(Draft("reply", turn, ending))
        except Exception as error:
            self._failed(error)
            raise
        finally:
            with self._lock:
                self.waiting -= 1
                self._hold()
        if ending:
            ending.add_done_callback(self._ended)
        return turn, ending

    def _ended(self, ending: Future[Turn]) -> None:
        if error := ending.exception():
            self._failed(error)
        else:
            self._deliver(Draft("outcome", ending.result()))
        self._moving.discard(ending)

    def _deliver(self, draft: Draft) -> None:
        with self._lock:
            if self._wizard and draft.turn.outcome != "stopped":
                self.drafts += (draft,)
                self.note("draft", **draft.turn.to_json())
            else:
                self.note(draft.kind, **draft.turn.to_json())

    def _hold(self) -> None:
        if self._wizard:
            self.robot.executor.held = bool(self.waiting) or any(draft.holds_motion for draft in self.drafts)

    def _failed(self, error: BaseException) -> None:
        if not isinstance(error, RapportError):
            logging.getLogger(__name__).error("A turn failed.", exc_info=error)
        self.note("notice", text=f"Something went wrong: {error}")


async def turn_of(decided: Future[Decided], wait: bool) -> dict[str, Any]:
    """The turn at its decision or, with `wait`, once its motion has ended. Giving up on it cancels neither."""
    turn, ending = await asyncio.shield(asyncio.wrap_future(decided))
    return (await asyncio.shield(asyncio.wrap_future(ending)) if ending and wait else turn).to_json()
