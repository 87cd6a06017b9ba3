"""One person's history in the record: their turns, episodes and the places that they had the robot visit."""

import json
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rapport.memory.record import Record


@dataclass(frozen=True)
class Episode:
    """A request that came to a plan. Its vectors are the sentence encoder's, so they outlast any change of φ."""

    request: str  # with the answers to any questions
    did: str
    choices: list[dict[str, Any]]  # each with the `options` that were open, and the one `chosen`
    rho: float
    sentence: np.ndarray  # e: the request as first put
    meant: np.ndarray  # the plan
    # If the person had to make it clear: all their words, and the plan that those were nearly taken for.
    contrast: tuple[np.ndarray, ...] = ()
    asked: bool = False  # it took an answer or a correction to get to the plan
    corrected: bool = False  # the person then said that the plan was wrong
    turn: int = 0
    time: float = 0.0


class Visit(NamedTuple):
    place: str
    room: str
    goal: bool  # the robot was sent there, and was not only on its way
    turn: int = 0
    time: float = 0.0


class Period(NamedTuple):
    since: float = 0.0
    until: float = math.inf


ALWAYS = Period()


class Journal:
    """Methods that write belong inside `Record.writing`."""

    def __init__(self, record: Record, user: str, world: str) -> None:
        self._run, self._user, self._world = record.run, user, world

    def add_turn(self, text: str, turn: dict[str, Any]) -> int:
        """`turn` has the reply, outcome, rho, plan, trace and reason. Returns the new turn's id."""
        said = (self._user, self._world, time.time(), text, turn["reply"], turn["outcome"], turn["rho"])
        details = (json.dumps(turn["plan"]), json.dumps(turn["trace"]), turn["reason"])
        insert = "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        return int(self._run(insert, *said, *details)[0]["id"])

    def add_episode(self, episode: Episode) -> None:
        vectors = np.array([episode.sentence, episode.meant, *episode.contrast], "<f2").tobytes()
        fields = (episode.request, episode.did, json.dumps(episode.choices), episode.asked, episode.corrected)
        self._run(
            "INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?)", episode.turn, *fields, vectors
        )

    def finish_turn(self, turn: int, outcome: str, reply: str, reason: str, visits: Iterable[Visit]) -> None:
        update = "UPDATE turns SET outcome = ?, reply = ?, reason = trim(reason || ' ' || ?) WHERE id = ?"
        self._run(update, outcome, reply, reason, turn)
        for visit in visits:
            row = (turn, self._user, self._world, time.time(), visit.place, visit.room, visit.goal)
            self._run("INSERT INTO visits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *row)

    def episodes(self, since: float, limit: int, width: int) -> list[Episode]:
        """The latest ones in any world, oldest first. `width` is that of their vectors."""
        rows = self._run(
            "SELECT request, did, choices, rho, asked, corrected, turn, time, vectors FROM turns "
            "JOIN episodes ON id = turn WHERE user = ? AND time > ? ORDER BY time DESC, id DESC LIMIT ?",
            *(self._user, since, limit),
        )
        episodes = []
        for row in reversed(rows):
            sentence, meant, *contrast = np.frombuffer(row.pop("vectors"), "<f2").reshape(-1, width)
            episodes.append(Episode(sentence=sentence, meant=meant, contrast=tuple(contrast), **row))
        return episodes

    def requests(self, period: Period = ALWAYS) -> list[dict[str, Any]]:
        """The `turn`, `request` and `time` of each episode in this world, oldest first."""
        return self._run(
            "SELECT turn, request, time FROM turns JOIN episodes ON id = turn "
            "WHERE user = ? AND world = ? AND time >= ? AND time < ? ORDER BY time, id",
            *(self._user, self._world, *period),
        )

    def plan_of(self, turn: int) -> list[dict[str, Any]]:
        return list(self._run("SELECT plan FROM turns WHERE id = ?", turn)[0]["plan"])

    def visits(self, period: Period = ALWAYS, limit: int = -1) -> list[Visit]:
        """The latest ones in this world, oldest first."""
        rows = self._run(
            "SELECT place, room, goal, turn, time FROM visits WHERE user = ? AND world = ? AND time >= ? "
            "AND time < ? ORDER BY time DESC, id DESC LIMIT ?",
            *(self._user, self._world, *period, limit),
        )
        return [Visit(**row) for row in reversed(rows)]

    def last_reason(self, outcome: str = "%") -> str | None:
        """Why the robot did what it last did or, given an `outcome`, what last ended so."""
        rows = self._run(
            "SELECT reason FROM turns WHERE user = ? AND reason != '' AND outcome LIKE ? "
            "ORDER BY time DESC, id DESC LIMIT 1",
            *(self._user, outcome),
        )
        return rows[0]["reason"] if rows else None
