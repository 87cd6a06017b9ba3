"""Folds the person's reply to a question into the request that the question was about."""

import math
from dataclasses import dataclass, replace
from typing import Any

from rapport.agent.language.clauses import UNKNOWN_SKILL
from rapport.agent.language.interpreter import Reading
from rapport.agent.language.labels import REFUSALS
from rapport.agent.language.quantities import quantity
from rapport.agent.names import words_of
from rapport.agent.places import ORDINALS, Match, Places, Viewpoint
from rapport.agent.questions import Question, comparable
from rapport.agent.slots import AMOUNTS, Slot, rewritten, slots_of, with_value
from rapport.control.skills import flattened
from rapport.control.speech import Answer, Ask, Cancel, Decline, No, Resume, Stop, Yes
from rapport.control.steps import Avoid, GoTo, Move, Step, Steps
from rapport.control.teaching import Forget, Recall, Teaching

_AboutMemory = Forget | Recall | Teaching
_UNITS = {"forward_m": "m", "left_m": "m", "left_deg": "deg", "seconds": "s"}
_SIGNS = dict.fromkeys(("left", "forward", "forwards", "ahead", "counterclockwise", "anticlockwise"), 1)
_SIGNS |= dict.fromkeys(("right", "back", "backward", "backwards", "clockwise"), -1)
_ROUND_A_SIDE = set("to turn go side step towards oh ah well sorry mean meant i".split())
_NOT_UNDERSTOOD = (REFUSALS["off_topic"], UNKNOWN_SKILL)


@dataclass(frozen=True)
class Folded:
    readings: list[Reading]  # of the whole request
    heard: float  # how surely the reply was understood
    confirmed: bool = False  # the person took up the robot's own words
    placed: bool = False  # it settled which place was meant
    helped: bool = True


class Clarification:
    def __init__(
        self, question: Question, candidates: list[Reading], places: Places, view: Viewpoint
    ) -> None:
        self._question, self._candidates, self._places = question, candidates, places
        self._view = replace(view, options=tuple(question.options)) if question.kind == "place" else view

    def fold(self, text: str, readings: list[Reading]) -> Folded | None:
        """The request with the reply folded in, or None if the reply is a request of its own."""
        best = readings[0].plan
        # The question says what kind of words to expect, so "left" or "north" alone needs no parser.
        plain = len(best) == 1 and not isinstance(best[0], Ask | Avoid | Cancel | No | Stop | _AboutMemory)
        if self._question.kind == "place" and isinstance(best[0], Move) and len(text.split()) > 1:
            plain = False  # "back up a little" does not pick the little room
        if plain and (bare := self._filled(text, bare=True)):
            return bare
        folded = [(self._reply(reading.plan), reading.probability) for reading in readings]
        first = folded[0][0]
        if first is None or not first.helped:
            return first
        agreeing = [(reply, share) for reply, share in folded if reply and reply.helped]
        merged = [
            replace(r, probability=r.probability * share) for reply, share in agreeing for r in reply.readings
        ]
        return replace(first, readings=merged, heard=sum(share for _, share in agreeing))

    def _reply(self, plan: Steps) -> Folded | None:
        bans = tuple(step for step in plan if isinstance(step, Avoid))
        first, *rest = [step for step in plan if step not in bans] or plan
        unhelpful = Folded(self._candidates, 1.0, helped=False)
        if isinstance(first, Yes | Resume):
            folded = self._picked(0) if self._question.kind == "confirm" else unhelpful
        elif isinstance(first, Answer):
            folded = self._filled(first.text, bare=False) or unhelpful
        elif isinstance(first, No) and not rest:
            return None if self._question.kind == "confirm" else unhelpful
        elif isinstance(first, Decline):
            return unhelpful if first.reason in _NOT_UNDERSTOOD else None
        elif restated := self._restated(first):
            folded = restated
        else:
            return None
        extra = () if first in bans else bans
        return replace(
            folded, readings=[replace(r, plan=_joined(extra, r.plan, rest)) for r in folded.readings]
        )

    def _restated(self, step: Step) -> Folded | None:
        """The open step said again in full, as in "go to the north one" or "move forward two metres"."""
        slot = self._question.slot
        if slot is None or step.skill != list(flattened(self._candidates[0].plan))[slot.step].skill:
            return None
        value = getattr(step, slot.field)
        if self._question.kind == "place":
            match = self._places.among_options(value, self._view) if isinstance(value, str) else None
            return self._with_places(slot, match) if match else None
        if value is None or getattr(step, "way", None):
            return None
        return self._with(slot, [value])

    def _filled(self, text: str, bare: bool) -> Folded | None:
        question, words = self._question, words_of(text)
        ordinals = [
            ORDINALS[word]
            for word in words
            if word in ORDINALS and (question.kind == "plan" or not word.isdigit())
        ]
        ordinal = (
            ordinals[0]
            if len(ordinals) == 1 and len(words) < 3 and ordinals[0] < len(question.options)
            else None
        )
        if question.kind == "plan" and ordinal is not None:
            return self._picked(question.options[ordinal])
        if question.slot is None:
            return None if bare else self._elsewhere(text)
        if question.kind == "place":
            match = self._places.among_options(text, self._view)
            match = match or (None if bare else self._places.find(text, self._view))
            return self._with_places(question.slot, match) if match else None
        signs = {_SIGNS[word] for word in words if word in _SIGNS}
        if question.kind == "side":
            plain = not set(words) - _SIGNS.keys() - _ROUND_A_SIDE
            if len(signs) != 1 or not plain:
                return None
            sign = signs.pop()
            kept = [c for c in comparable(self._candidates) if slots_of(c.plan)[question.slot] * sign > 0]
            return Folded(_normalised(kept), 1.0)
        size = quantity(text, _UNITS[question.slot.field])
        if size is None and ordinal is not None:
            size = question.options[ordinal]
        return None if size is None else self._with(question.slot, [math.copysign(size, question.options[0])])

    def _picked(self, position: int) -> Folded:
        return Folded([replace(self._candidates[position], probability=1.0)], 1.0, confirmed=True)

    def _elsewhere(self, text: str) -> Folded | None:
        """In reply to a proposal, "no, the lab" or "two metres" changes the one slot that it can mean."""
        steps = list(flattened(self._candidates[0].plan))
        goals = [at for at, step in enumerate(steps) if isinstance(step, GoTo)]
        if len(goals) == 1 and (match := self._places.find(text, self._view)):
            return self._with_places(Slot(goals[0], "target"), match)
        if len(steps) == 1 and (name := AMOUNTS.get(type(steps[0]), ("",))[0]):
            size = quantity(text, _UNITS[name])
            return (
                None
                if size is None
                else self._with(Slot(0, name), [math.copysign(size, getattr(steps[0], name) or 1)])
            )
        return None

    def _with_places(self, slot: Slot, match: Match) -> Folded | None:
        if not match.sure:
            return None
        if match.every:
            readings = [
                replace(c, plan=_for_each(c.plan, slot, match.names)) for c in comparable(self._candidates)
            ]
            return Folded(_normalised(readings), 1.0)
        options = self._question.options
        folded = self._with(slot, match.names)
        if len(match.names) == 1:
            return replace(folded, placed=match.names[0] in options)
        return replace(folded, helped=set(match.names) != set(options))

    def _with(self, slot: Slot, values: list[Any]) -> Folded:
        """Candidates that already hold a value are kept whole, as their other slots may follow from it."""
        alike, readings = comparable(self._candidates), []
        for value in values:
            holding = [c for c in alike if slots_of(c.plan)[slot] == value]
            readings += _normalised(
                holding or [replace(c, plan=with_value(c.plan, slot, value)) for c in alike]
            )
        return Folded(_normalised(readings), 1.0)


def _for_each(plan: Steps, slot: Slot, names: list[str]) -> Steps:
    def rewrite(number: int, step: Step) -> list[Step]:
        if number != slot.step:
            return [step]
        if slot.item is not None:
            return [step.changed(**{slot.field: tuple(dict.fromkeys([*getattr(step, slot.field), *names]))})]
        free = {"any_order": True} if isinstance(step, GoTo) else {}
        return [step.changed(**{slot.field: name}, **free) for name in names]

    return rewritten(plan, rewrite)


def _joined(bans: Steps, plan: Steps, added: list[Step]) -> Steps:
    """An answer that says the rest of the request again does not ask for it twice."""
    kinds = [step.skill for step in added]
    if kinds == ["go_back"] and plan[-1].skill == "go_back":
        added = []
    return (*bans, *plan, *added)


def _normalised(readings: list[Reading]) -> list[Reading]:
    total = sum(reading.probability for reading in readings)
    return [replace(reading, probability=reading.probability / total) for reading in readings]
