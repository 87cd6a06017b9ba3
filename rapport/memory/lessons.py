"""Semantic memory: what one person taught, and what was consolidated from their episodes."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal, get_args

from rapport.memory.record import Record

Kind = Literal["name", "routine", "rule", "fact", "whereabouts", "style", "speed", "habit", "declined"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PREFERENCES = ("routine", "style", "speed", "habit", "declined")
# These speak of places, so they hold in the world in which they were learned. The others hold in all.
_OF_ONE_WORLD = ("name", "routine", "rule", "whereabouts", "habit", "declined")


@dataclass(frozen=True)
class Lesson:
    kind: Kind
    key: str
    says: str  # the lesson as a clause, put to the person
    value: Any  # plain JSON
    evidence: tuple[int, ...] = ()  # the turns that it rests on


class Lessons:
    """Methods that write belong inside `Record.writing`. They take effect at the next `reload`."""

    def __init__(self, record: Record, user: str, world: str, kinds: Collection[Kind] = KINDS) -> None:
        """Lessons of other `kinds` are neither read nor stored."""
        self._run, self._user, self._world, self._kinds = record.run, user, world, kinds
        self._known: dict[tuple[str, str], Lesson] | None = None

    def all(self, *kinds: Kind) -> list[Lesson]:
        """Oldest first."""
        return [lesson for lesson in self._table().values() if not kinds or lesson.kind in kinds]

    def get(self, kind: Kind, key: str) -> Lesson | None:
        return self._table().get((kind, key))

    def put(self, lesson: Lesson) -> None:
        if lesson.kind not in self._kinds:
            return
        content = (lesson.says, json.dumps(lesson.value), json.dumps(lesson.evidence))
        self._run(
            "INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?)", *self._where(lesson), *content
        )

    def drop(self, lesson: Lesson) -> None:
        self._run(
            "DELETE FROM lessons WHERE user = ? AND world = ? AND kind = ? AND key = ?", *self._where(lesson)
        )

    def reload(self) -> None:
        self._known = None

    def _where(self, lesson: Lesson) -> tuple[str, ...]:
        return self._user, self._world * (lesson.kind in _OF_ONE_WORLD), lesson.kind, lesson.key

    def _table(self) -> dict[tuple[str, str], Lesson]:
        if self._known is None:
            rows = self._run(
                "SELECT kind, key, says, value, evidence FROM lessons WHERE user = ? AND world IN ('', ?) "
                "ORDER BY rowid",
                *(self._user, self._world),
            )
            lessons = (Lesson(evidence=tuple(row.pop("evidence")), **row) for row in rows)
            self._known = {
                (lesson.kind, lesson.key): lesson for lesson in lessons if lesson.kind in self._kinds
            }
        return self._known
