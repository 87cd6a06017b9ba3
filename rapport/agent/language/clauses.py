"""The steps that one tagged clause stands for. Tags that make no sense together raise `ValueError`."""

import re
from collections.abc import Callable
from typing import Any

from rapport.agent.language.labels import Clause
from rapport.agent.language.quantities import quantity, speed
from rapport.control import sight, speech, teaching
from rapport.control.gesture import Gesture
from rapport.control.steps import (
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
    Turn,
    Wait,
)

UNKNOWN_SKILL = "is not one of my skills"
_PACES = ("slow", "normal", "fast", "slower", "faster")
_MOVING = (
    *("go_to", "go_back", "move", "turn", "face", "arc", "square", "patrol", "speed", "ask_time"),
    *("perform", "find", "explore", "follow"),
)


def steps_of(clause: Clause) -> list[Step]:
    if any(name.lower() == "the" for role in ("target", "avoid") for name in clause.slots.get(role, [])):
        raise ValueError("an article is no place")
    steps = (_BUILDERS.get(clause.act) or _BUILDERS[clause.act.partition("_")[0]])(clause)
    if "each" in clause.slots:
        steps = [teaching.AtEach(steps=tuple(steps))]
    if clause.act in _MOVING:
        times = count_of(clause)
        if times > 1 and clause.act != "patrol":
            steps = [Repeat(times=times, steps=tuple(steps))]
        steps = [*_pace(clause), *steps]
    if clause.act == "speed" and not steps:
        raise ValueError("no speed")
    return [*(Avoid(target=name) for name in clause.slots.get("avoid", [])), *steps]


def count_of(clause: Clause) -> int:
    times = _amount(clause, "count", "times") if "count" in clause.slots else 1
    if times is None or times < 1 or times != int(times):
        raise ValueError("no whole count")
    return int(times)


def _amount(clause: Clause, role: str, unit: str) -> float | None:
    text = clause.last(role)
    return None if text is None else quantity(text, unit, lenient=True)


def _targets(clause: Clause) -> tuple[str, ...]:
    return tuple(clause.slots.get("target", []))


def _searched(clause: Clause) -> tuple[str, ...]:
    """With no room named a search covers the building, so "here" must not be lost."""
    here = re.search(r"\b(?:(?:this|the|current) room|(?<!from )here)\b", clause.text, re.IGNORECASE)
    return _targets(clause) or ("this room",) * bool(here)


def _required(clause: Clause, role: str) -> list[str]:
    if role not in clause.slots:
        raise ValueError(f"no {role}")
    return clause.slots[role]


def _pace(clause: Clause) -> list[Step]:
    if rate := clause.last("speed"):
        if (m_per_s := speed(rate)) is None:
            raise ValueError("no speed")
        return [Speed(m_per_s=m_per_s)]
    pace: Any = clause.which(*_PACES)
    return [Speed(pace=pace)] if pace else []


def _go_to(clause: Clause) -> list[Step]:
    if clause.slots.keys() == {"avoid"}:  # "... and keep out of the lab", cut off as a clause of its own
        return []
    any_order = "any_order" in clause.slots
    return [
        *(speech.Skip(target=name) for name in clause.slots.get("reference", [])),
        *(GoTo(target=name, any_order=any_order) for name in _required(clause, "target")),
    ]


def _move(clause: Clause) -> list[Step]:
    if "angle" in clause.slots:
        raise ValueError("a move by an angle")
    metres = _amount(clause, "distance", "m")
    way: Any = clause.which("left", "right", "forward", "back")
    signed = None if metres is None else -metres if way in ("right", "back") else metres
    if way in ("left", "right") or "sideways" in clause.slots:
        return [Sidestep(left_m=signed, way=None if way and metres is not None else way or "either")]
    facing: list[Step] = [Face(target=name) for name in clause.slots.get("compass", [])]
    if signed is not None:
        return [*facing, Move(forward_m=signed)]
    seconds = _amount(clause, "duration", "s")
    return [*facing, Move(way=way or "forward", seconds=seconds, until_blocked="far" in clause.slots)]


def _turn(clause: Clause) -> list[Step]:
    if "distance" in clause.slots:
        raise ValueError("a turn by a distance")
    side: Any = clause.which("left", "right")
    degrees = _amount(clause, "angle", "deg")
    if not {"angle", "small"} & clause.slots.keys():
        degrees = 180 if "around" in clause.slots else 360 if "spin" in clause.slots else 90
    if degrees is None:
        return [Turn(way=side or "either")]
    if side is None and degrees % 180 and degrees > 0:
        return [Turn(left_deg=degrees, way="either")]
    return [Turn(left_deg=-degrees if side == "right" else degrees)]


def _size(clause: Clause, role: str, unit: str, default: float) -> float:
    """An amount that has a default, which must not stand in for words that could not be read."""
    value = _amount(clause, role, unit) if role in clause.slots else default
    if value is None:
        raise ValueError(f"no {role}")
    return value


def _arc(clause: Clause) -> list[Step]:
    usual = Arc()
    radius_m = _size(clause, "distance", "m", _size(clause, "diameter", "m", 2 * usual.radius_m) / 2)
    degrees = _size(clause, "angle", "deg", usual.left_deg)
    return [
        Arc(radius_m=radius_m, left_deg=-degrees if clause.which("left", "right") == "right" else degrees)
    ]


def _square(clause: Clause) -> list[Step]:
    corner = Turn(left_deg=-90 if clause.which("left", "right") == "right" else 90)
    return [Repeat(times=4, steps=(Move(forward_m=_size(clause, "distance", "m", 1.0)), corner))]


def _patrol(clause: Clause) -> list[Step]:
    laps = count_of(clause) if "count" in clause.slots else None
    return [Patrol(targets=_targets(clause), laps=laps, seconds=_amount(clause, "duration", "s"))]


def _if(clause: Clause) -> list[Step]:
    metres, seconds = _amount(clause, "distance", "m"), _amount(clause, "duration", "s")
    than, unless = clause.last("reference"), "unless" in clause.text.lower()
    if thing := clause.last("thing"):
        room = _one(clause, "target") if "target" in clause.slots else "here"
        return [If(target=room, thing=thing, negated=("over" in clause.slots) != unless)]
    if (
        metres is None
        and seconds is None
        and than is None
        and {"distance", "duration", "under"} & set(clause.slots)
    ):
        raise ValueError("nothing to compare with")
    negated = (clause.which("under", "over") == "over") != unless
    return [
        If(
            target=clause.last("target") or "there",
            metres=metres,
            seconds=seconds,
            than=than,
            negated=negated,
        )
    ]


def _variety(clause: Clause) -> Any:
    """Which one of a family of acts the clause has, such as `time` for `ask_time`."""
    return clause.act.partition("_")[2]


def _one(clause: Clause, role: str) -> str:
    """A slot that cannot be said twice, without any quotation marks."""
    (text,) = _required(clause, role)
    return text.strip("\"' ")


def _name_if_any(clause: Clause, role: str = "name") -> str | None:
    return _one(clause, role) if role in clause.slots else None


def _dropped(clause: Clause) -> str:
    """The role of "the dock" in "forget the dock", which may be a stop of the plan or a taught name."""
    return "name" if "name" in clause.slots else "reference"


def _when(clause: Clause) -> str | None:
    return " ".join(clause.slots.get("when", [])) or None


def _routine(clause: Clause) -> list[Step]:
    """Until the other clauses are joined to it, it stands for the last plan."""
    return [teaching.Routine(name=_one(clause, "name"), steps=(speech.Again(),))]


def _only_bans(clause: Clause) -> list[Step]:
    _required(clause, "avoid")
    return []


_BUILDERS: dict[str, Callable[[Clause], list[Step]]] = {
    "nothing": lambda _: [],
    "negated": lambda _: [],
    "speed": lambda _: [],
    "other": lambda _: [speech.Decline(reason=UNKNOWN_SKILL)],
    "go_to": _go_to,
    "go_back": lambda clause: [GoBack(to_start="start" in clause.slots)],
    "move": _move,
    "turn": _turn,
    "face": lambda clause: [Face(target=name) for name in _required(clause, "target")],
    "arc": _arc,
    "square": _square,
    "wait": lambda clause: [Wait(seconds=_amount(clause, "duration", "s"))],
    "patrol": _patrol,
    "avoid": _only_bans,
    "not_before": _only_bans,
    "allow": lambda clause: [speech.Allow(target=name) for name in _required(clause, "target")],
    "skip": lambda clause: [speech.Skip(target=name) for name in _required(clause, _dropped(clause))],
    "repeat": lambda clause: [speech.Again(times=count_of(clause), when=_when(clause))],
    "if": _if,
    "answer": lambda clause: [speech.Answer(text=name) for name in _required(clause, "target")],
    "yes": lambda _: [speech.Yes()],
    "no": lambda _: [speech.No()],
    "stop": lambda _: [speech.Stop()],
    "cancel": lambda _: [speech.Cancel()],
    "resume": lambda _: [speech.Resume()],
    "ask": lambda c: [speech.Ask(about=_variety(c), targets=_targets(c), origin=c.last("reference"))],
    "gesture": lambda clause: [Gesture(kind=_variety(clause))],
    "find": lambda c: [sight.Find(thing=thing, targets=_searched(c)) for thing in _required(c, "thing")],
    "explore": lambda clause: [sight.Explore(targets=_searched(clause))],
    "describe": lambda clause: [sight.Describe(targets=_targets(clause))],
    "count": lambda c: [sight.Count(thing=thing, targets=_targets(c)) for thing in _required(c, "thing")],
    "last_seen": lambda clause: [sight.LastSeen(thing=thing) for thing in _required(clause, "thing")],
    "photo": lambda clause: [sight.Photo(thing=clause.last("thing"))],
    "follow": lambda clause: [sight.Follow(seconds=_amount(clause, "duration", "s"))],
    "name": lambda clause: [teaching.Name(name=_one(clause, "name"), target=_one(clause, "target"))],
    "fact": lambda clause: [teaching.Fact(name=_one(clause, "name"), value=_one(clause, "meaning"))],
    "routine": _routine,
    "style": lambda clause: [teaching.Style(manner=_variety(clause))],
    "perform": lambda clause: [teaching.Perform(name=_one(clause, "name"))],
    "forget": lambda clause: [teaching.Forget(name=_name_if_any(clause, _dropped(clause)))],
    "recall": lambda c: [
        teaching.Recall(about=_variety(c), name=_name_if_any(c), targets=_targets(c), when=_when(c))
    ],
}
