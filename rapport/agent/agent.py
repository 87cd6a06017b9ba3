"""Takes utterances and outcomes from any thread, and puts them through the graph one at a time."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from rapport.agent import replies
from rapport.agent.graph import Conversation
from rapport.agent.language import utterance
from rapport.agent.pilot import Motion, Pilot
from rapport.agent.state import Event
from rapport.agent.turn import Turn
from rapport.control.executor import Outcome
from rapport.control.floorplan import FloorPlan, Pose
from rapport.control.sight import SEVERAL, Enquiry
from rapport.control.skills import to_json
from rapport.memory.encoder import SentenceEncoder

# The turn as decided and, if the robot set off, the turn as it will have ended.
Decided = tuple[Turn, Future[Turn] | None]


class Agent:
    def __init__(
        self, conversation: Conversation, pilot: Pilot, floor: FloorPlan, encoder: SentenceEncoder
    ) -> None:
        self._conversation, self._pilot, self._floor, self._encoder = conversation, pilot, floor, encoder
        self._lock = threading.Lock()
        self._outcomes = ThreadPoolExecutor(2, thread_name_prefix="outcomes")

    def listen(
        self, text: str, heard: float = 1.0, plan: list[dict[str, Any]] | None = None
    ) -> Callable[[], Decided]:
        """Obey any stop in `text` now, and return the rest of the turn, to be run on any thread.

        A `plan` takes the place of the interpreter's readings. It is grounded, gated and rehearsed like them.
        """
        arrived = time.perf_counter()
        text = utterance.tidied(text[: 10 * utterance.MAX_CHARACTERS])
        only_stop = utterance.is_only_stop(text)
        if only_stop or utterance.opens_with_stop(text):
            self._pilot.stop()
        event = Event(
            kind="stop" if only_stop else "text", text=text, heard=heard, stops_seen=self._pilot.stops
        )
        return partial(self._decide, event | {"plan": plan or []}, arrived)

    def close(self) -> None:
        self._pilot.stop()
        self._outcomes.shutdown()

    def _decide(self, event: Event, arrived: float) -> Decided:
        if reason := utterance.unreadable(event["text"], self._encoder):
            refusal = {"reply": f"That {reason}.", "outcome": "declined", "rho": 0.0, "plan": [], "trace": {}}
            return self._turn(refusal | {"decided": time.perf_counter()}, arrived), None
        try:
            with self._lock:
                state = self._conversation.handle(event)
                turn, motion = self._turn(state["turn"], arrived), state["decision"].motion
                return turn, self._outcomes.submit(
                    self._finish, event, turn, state["turn"], motion
                ) if motion else None
        except BaseException:  # motion that was not recorded or reported must not go on
            self._pilot.stop()
            raise

    def _turn(self, fields: dict[str, Any], arrived: float) -> Turn:
        pose, latency_ms = self._pilot.pose, round(1000 * (fields["decided"] - arrived), 1)
        place = self._floor.room_at(pose.xy)
        said = fields["reply"], fields["outcome"], round(fields["rho"], 4), fields["plan"]
        return Turn(*said, _in_degrees(pose), place, [place] if place else [], latency_ms, fields["trace"])

    def _finish(self, event: Event, turn: Turn, fields: dict[str, Any], motion: Motion) -> Turn:
        outcome = motion.outcome.result()
        report = replies.report(motion.plan, motion.origin, outcome, self._floor)
        reply, short = (
            replies.sentences(fields["notice"], text)
            for text in (report, replies.in_brief(outcome) or report)
        )
        reopened = outcome.failure == SEVERAL and not event.get("reopened")
        if reopened:
            outcome = replace(outcome, status="stopped")
        ended = Event(kind="outcome", turn=fields["id"], outcome=outcome.status, reply=reply, short=short)
        with self._lock:
            reply = self._conversation.handle(ended | {"visits": self._visits(outcome)})["turn"]["reply"]
        pose, place = _in_degrees(outcome.pose), self._floor.room_at(outcome.pose.xy)
        answered = outcome.status == "done" and all(isinstance(step, Enquiry) for step in motion.plan)
        turn = replace(turn, reply=reply, outcome="answered" if answered else outcome.status, pose=pose)
        if reopened:  # the search for "the chair" found two, so the rest of the plan is grounded again
            rest = Event(plan=to_json(outcome.rest), reopened=True)
            again, ending = self._decide(event | rest, time.perf_counter())
            again = ending.result() if ending else again
            visited = [*outcome.visited, *again.visited[1:]]
            return replace(again, visited=visited, latency_ms=turn.latency_ms)
        return replace(turn, place=place, visited=list(outcome.visited))

    def _visits(self, outcome: Outcome) -> list[list[Any]]:
        """Each room entered on the way, then each goal reached: its name, its room and whether it was a goal."""
        passed = Counter(outcome.visited[1:]) - Counter(room for _, room in outcome.reached)
        on_the_way = [[room, room, False] for room in passed.elements()]
        return on_the_way + [[goal, room, True] for goal, room in outcome.reached]


def _in_degrees(pose: Pose) -> tuple[float, float, float]:
    return round(pose.x, 3), round(pose.y, 3), round(math.degrees(pose.yaw), 1)
