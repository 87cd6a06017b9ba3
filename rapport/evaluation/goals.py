"""What a task asks for, judged by where the robot truly went and, for a question, by what it answered."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field
from text_to_num import alpha2digit

from rapport.control.floorplan import FloorPlan, Point, Pose, bearing, wrapped
from rapport.files import Entry

if TYPE_CHECKING:
    from rapport.control.humanoid.reaction.rollout import Reaction

_MOVE_M, _TURN_DEG, _FACE_DEG, _STILL_M = 0.15, 10.0, 15.0, 0.05
_CRUISE_S = 2.0
_NOTHING = re.compile(r"\b(no|not|none|nothing|zero|0)\b|n't\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")

Spot = str | Point  # a room, a named place or coordinates


def _several(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], BeforeValidator(_several)]


class Gestured(NamedTuple):
    kind: str
    achieved: bool  # as measured on the humanoid's motion
    room: str | None  # where the legged robot was meanwhile

    @classmethod
    def of(cls, reaction: Reaction, kind: str, room: str | None) -> Gestured:
        """`kind` is what the person really did."""
        from rapport.control.humanoid.reaction.outcome import Outcome  # it loads the solver

        return cls(kind, Outcome.of(reaction).verdict(kind)[0], room)


@dataclass(frozen=True)
class Evidence:
    floor: FloorPlan
    track: np.ndarray  # rows of seconds, x, y and yaw in radians, from the request on. It has at least one
    reply: str = ""  # the last one
    questions: int = 0
    gestures: Sequence[Gestured] = ()

    @property
    def walked_m(self) -> float:
        """In strides of about half a second, so that the gait's sway does not count."""
        strides = np.unique(self.track[:, 0] // 0.5, return_index=True)[1]
        return float(np.hypot(*np.diff(self.track[[*strides, -1], 1:3], axis=0).T).sum())

    @property
    def cruise_m_s(self) -> float:
        """The best speed that was held for two seconds."""
        times, *axes, _ = self.track.T
        gone = [np.interp(times + _CRUISE_S, times, axis) - axis for axis in axes]
        return float(np.hypot(*gone).max()) / _CRUISE_S

    def point(self, spot: Spot) -> Point:
        return self.floor.point_of(spot) if isinstance(spot, str) else spot

    def at(self, spot: Spot, within_m: float) -> np.ndarray:
        """For each row of the track, whether the robot was there."""
        points = self.track[:, 1:3]
        if isinstance(spot, str) and spot in self.floor.rooms:
            low, high = np.reshape(self.floor.rooms[spot].box, (2, 2))
            return np.all((low < points) & (points < high), axis=1)
        return np.hypot(*(points - self.point(spot)).T) <= within_m


class Goal(Entry):
    """Every field that is given has to hold."""

    visit: Annotated[tuple[Spot, ...], BeforeValidator(_several)] = ()  # in order, ending at the last
    any_order: bool = False
    within_m: float = Field(default=0.5, gt=0)  # of a place or a point
    avoid: Words = ()
    move_m: tuple[float, float] | None = None  # where it ends: forward and left of how it stood
    turn_deg: float | None = None
    face: Spot | None = None
    stay: bool = False
    speed_m_s: tuple[float, float] | None = None
    gesture: str | None = None
    gesture_in: str | None = None
    answer: Words = ()  # the first place that the reply names is one of these,
    given: Words = ()  # not counting these
    number: tuple[float, float] | None = None  # the reply's first number lies between these
    exists: bool | None = None
    says: Words = ()
    max_words: int | None = None
    max_questions: int | None = None

    @property
    def names(self) -> list[str]:
        spots = (*self.visit, *self.avoid, self.face, self.gesture_in, *self.answer, *self.given)
        return [spot for spot in spots if isinstance(spot, str)]

    def met(self, evidence: Evidence) -> bool:
        return not self.unmet(evidence)

    def unmet(self, evidence: Evidence) -> list[str]:
        """The fields that do not hold."""
        checks = self._motion(evidence) | self._reply(evidence)
        return [field for field, holds in checks.items() if not holds]

    def shortest_m(self, evidence: Evidence) -> float:
        """From door to door, with no furniture. 0 if there is nowhere to go."""
        start, points = tuple(evidence.track[0, 1:3]), [evidence.point(spot) for spot in self.visit]
        return min(
            sum(evidence.floor.distance(a, b, self.avoid) for a, b in pairwise([start, *order]))
            for order in (permutations(points) if self.any_order and len(points) < 8 else [points])
        )

    def _motion(self, evidence: Evidence) -> dict[str, bool]:
        track = evidence.track
        start, end = Pose(*track[0, 1:]), Pose(*track[-1, 1:])
        turned_deg = math.degrees(np.unwrap(track[:, 3])[-1] - start.yaw)
        strayed_m = np.hypot(*(track[:, 1:3] - start.xy).T).max()
        made = [one for one in evidence.gestures if one.achieved and self.gesture in (one.kind, "react")]
        off_deg = 0.0
        if self.face is not None:
            off_deg = math.degrees(wrapped(bearing(end.xy, evidence.point(self.face)) - end.yaw))
        return {
            "visit": not self.visit or self._visited(evidence),
            "avoid": not any(evidence.at(name, self.within_m).any() for name in self.avoid),
            "move_m": self.move_m is None or math.dist(start.relative(end.xy), self.move_m) <= _MOVE_M,
            "turn_deg": self.turn_deg is None or abs(_either_way(turned_deg, self.turn_deg)) <= _TURN_DEG,
            "face": abs(off_deg) <= _FACE_DEG,
            "stay": not self.stay or (strayed_m <= _STILL_M and abs(turned_deg) <= _TURN_DEG),
            "speed_m_s": _between(evidence.cruise_m_s, self.speed_m_s),
            "gesture": not self.gesture or any(self.gesture_in in (None, one.room) for one in made),
        }

    def _visited(self, evidence: Evidence) -> bool:
        there = [evidence.at(spot, self.within_m) for spot in self.visit]
        if self.any_order:
            return all(rows.any() for rows in there) and any(rows[-1] for rows in there)
        since = 0
        for rows in there:
            if not rows[since:].any():
                return False
            since += int(rows[since:].argmax())
        return bool(there[-1][-1])

    def _reply(self, evidence: Evidence) -> dict[str, bool]:
        reply, floor = evidence.reply, evidence.floor
        named = [name for name in named_in(reply, [*floor.rooms, *floor.places]) if name not in self.given]
        number = _NUMBER.search(alpha2digit(reply, "en", threshold=0))
        admits = re.search(r"\b(could ?not|can ?not|can't|don't know)\b", reply)
        return {
            "answer": not self.answer or any(name in self.answer for name in named[:1]),
            "number": self.number is None or (number is not None and _between(float(number[0]), self.number)),
            "exists": self.exists is None or (not admits and self.exists != bool(_NOTHING.search(reply))),
            "says": all(named_in(reply, [word]) for word in self.says),
            "max_words": self.max_words is None or len(reply.split()) <= self.max_words,
            "max_questions": self.max_questions is None or evidence.questions <= self.max_questions,
        }


def named_in(text: str, names: Iterable[str]) -> list[str]:
    """The `names` that stand in `text` as whole words or their plurals, in the text's order."""
    known = {name.lower(): name for name in names}
    pattern = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    return [known[found] for found in re.findall(rf"\b({pattern})s?\b", text.lower()) if known]


def _between(value: float, limits: tuple[float, float] | None) -> bool:
    return limits is None or limits[0] <= value <= limits[1]


def _either_way(turned_deg: float, wanted_deg: float) -> float:
    """A half turn is right in both directions."""
    return abs(turned_deg) - 180 if abs(wanted_deg) == 180 else turned_deg - wanted_deg
