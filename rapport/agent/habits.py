"""How a person's past answers tilt a choice, and when they are consolidated into a habit."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from rapport.agent.slots import AMOUNTS, UNITS, places_in
from rapport.control.skills import flattened
from rapport.control.steps import Steps, amount, listed, the
from rapport.memory.journal import Episode
from rapport.memory.lessons import Lesson, Lessons

# The odds on the latest answer, by how often in a row it was given. Two are not enough to act on; three are.
_ODDS = (1.6, 2.2, 9.0, 14.0, 20.0)
_HABIT, _KEPT_ANSWERS = 3, 12

# What was left open: the places that a phrase could mean or, alone, the gist of a step that had no amount.
Options = Sequence[str]


@dataclass(frozen=True)
class Habits:
    recalled: Sequence[Episode]
    lessons: Lessons

    def streak(self, options: Options) -> tuple[Any, int]:
        """The latest answer and how often in a row it was given, or None and 0."""
        return _streak(self._answers(options))

    def shares(self, options: Options, values: Sequence[Any]) -> list[float]:
        """A probability for each of `values`. Whoever keeps changing their mind needs a longer streak."""
        answers = self._answers(options)
        latest, streak = _streak(answers)
        if latest not in values or len(values) == 1:
            return [1 / len(values)] * len(values)
        broken = sum(len(list(run)) < _HABIT for _, run in groupby(answers[:-streak]))
        odds = _ODDS[min(max(streak - max(broken - 1, 0), 1), len(_ODDS)) - 1]
        return [(odds if value == latest else 1 / (len(values) - 1)) / (odds + 1) for value in values]

    def consolidated(self, choices: list[dict[str, Any]]) -> Iterator[Lesson]:
        """The habits that this turn's `choices` make or change. They outlast the episodes that they rest on."""
        for choice in choices:
            options, history = choice["options"], self._history(choice["options"])[1 - _KEPT_ANSWERS :]
            answers = [*(answer for _, answer in history), choice["chosen"]]
            latest, streak = _streak(answers)
            if streak >= _HABIT or self.lessons.get("habit", _key(options)):
                value = {"options": list(options), "answers": answers}
                says = _described(options, latest, streak, choice.get("unit"))
                yield Lesson("habit", _key(options), says, value, tuple(turn for turn, _ in history))

    def _history(self, options: Options) -> list[tuple[int, Any]]:
        habit = self.lessons.get("habit", _key(options))
        answers = dict(zip(habit.evidence, habit.value["answers"], strict=True)) if habit else {}
        for episode in self.recalled:
            for choice in episode.choices:
                if set(choice["options"]) == set(options):
                    answers[episode.turn] = choice["chosen"]
        return sorted(answers.items())[-_KEPT_ANSWERS:]

    def _answers(self, options: Options) -> list[Any]:
        return [answer for _, answer in self._history(options)]


def choices_in(plan: Steps, left_open: Sequence[Options]) -> list[dict[str, Any]]:
    """How `plan` settles each thing that was left open, where it does."""
    choices: dict[str, dict[str, Any]] = {}
    for options in left_open:
        if len(named := set(places_in(plan)) & set(options)) == 1:
            choices[_key(options)] = {"options": list(options), "chosen": named.pop()}
        sized = [step for step in flattened(plan) if type(step) in AMOUNTS and [step.gist()] == list(options)]
        if len(sized) == 1 and (size := getattr(sized[0], name := AMOUNTS[type(sized[0])][0])):
            choices[_key(options)] = {"options": list(options), "chosen": abs(size), "unit": UNITS[name]}
    return list(choices.values())


def _key(options: Options) -> str:
    return json.dumps(sorted(options))


def _streak(answers: list[Any]) -> tuple[Any, int]:
    return next(((answer, len(list(run))) for answer, run in groupby(reversed(answers))), (None, 0))


def _described(options: Options, latest: Any, streak: int, unit: str | None) -> str:
    times = f"the last {streak} times" if streak > 1 else "last time"
    if unit:
        return f'by "{options[0]}" you meant {amount(latest, unit)} {times}'
    others = listed([the(name) for name in options if name != latest][:3], "or")
    return f"you meant {the(latest)} and not {others} {times}"
