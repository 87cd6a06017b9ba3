"""What the robot remembers of its time with one person: where it went, what was asked, and why it acted."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rapport.agent.names import Words, words_of
from rapport.agent.periods import period_in, position_in, spoken
from rapport.agent.rehearsal import ImpossibleError
from rapport.agent.vocabulary import Vocabulary, unanchored
from rapport.control.skills import SkillTable
from rapport.control.steps import Action, Steps, listed, the
from rapport.control.teaching import Recall
from rapport.memory.journal import ALWAYS, Journal, Period, Visit

_MAX_LISTED = 12
_PAST = {"visited", "went", "sent", "were", "been", "walked", "had"}
_USUAL = {"usual", "favourite", "favorite", "regular"}
_ANY_PLACE = {"place", "spot", "room"}


@dataclass(frozen=True)
class Recollection:
    journal: Journal
    vocabulary: Vocabulary
    table: SkillTable

    def answer(self, step: Recall, text: str) -> tuple[str, str | None]:
        """The answer and, if that is one place, the place."""
        words = words_of(step.when or "")
        match step.about:
            case "went":
                return self._went(words)
            case "asked":
                return self._asked(words), None
            case "visits" if step.targets:
                period = period_in(words, datetime.now())
                answers = (self._visits(name, period, step.when) for name in step.targets)
                return ". ".join(answers), step.targets[0]
            case "visits":
                usual = self._usual()
                counts = listed(
                    [f"{the(name)} ({_times(count)})" for name, count in usual] or ["nowhere yet"]
                )
                return f"You send me most to {counts}", usual[0][0] if usual else None
            case "why":
                said = set(words_of(text))
                asking = bool({"ask", "asking", "question", "unclear"} & said) and not {"not", "didn"} & said
                reason = self.journal.last_reason("asked" if asking else "%")
                return reason or f"I have not {'asked you' if asking else 'done'} anything yet", None
        return self.vocabulary.recited(step.name, text), None

    def place(self, phrase: str) -> str | None:
        """What "the first room you visited" or "my usual place" means. None for any other kind of phrase."""
        words = words_of(phrase)
        if len(words) == 2 and words[0] in _USUAL and words[1] in _ANY_PLACE:
            usual = self._usual()
            if not usual or usual[0][1] < 2 or (len(usual) > 1 and usual[0][1] == usual[1][1]):
                raise ImpossibleError("You have no one usual place yet")
            return usual[0][0]
        if not _PAST & set(words):
            return None
        places = list(dict.fromkeys(visit.place for visit in self._goals(words, otherwise=-1)))
        if not places:
            raise ImpossibleError("I remember no such trip")
        return " or ".join(places[:_MAX_LISTED])

    def plan(self, when: str | None) -> Steps:
        """An earlier plan, to be done again."""
        found = _picked(self._tasks, words_of(when or ""), otherwise=-1)
        if not found:
            raise ImpossibleError(f"I remember no task to repeat{' from then' * bool(when)}")
        if len({row["request"] for row in found}) > 1:
            raise ImpossibleError(
                f'I was given {len(found)} tasks then. Say which, as in "the first thing {when}"'
            )
        try:
            plan = self.table.plan(self.journal.plan_of(found[-1]["turn"]))
        except ValueError as error:
            raise ImpossibleError("That task used a skill that I no longer have") from error
        if not any(isinstance(step, Action) for step in plan):
            raise ImpossibleError("That was not a task that I could repeat")
        return unanchored(plan)

    def _tasks(self, period: Period) -> list[dict[str, Any]]:
        return self.journal.requests(period)

    def _trips(self, period: Period) -> list[Visit]:
        return [visit for visit in self.journal.visits(period) if visit.goal]

    def _goals(self, words: Words, otherwise: int | None) -> list[Visit]:
        for at, word in enumerate(words):
            if word in ("before", "after") and (
                named := self.vocabulary.places_named(" ".join(words[at + 1 :]))
            ):
                trips = self._trips(ALWAYS)
                marks = [n for n, visit in enumerate(trips) if {visit.place, visit.room} & set(named)]
                beside = marks[-1] + (1 if word == "after" else -1) if marks else -1
                return trips[beside : beside + 1] if beside >= 0 else []
        return _picked(self._trips, words, otherwise)

    def _went(self, words: Words) -> tuple[str, str | None]:
        goals = self._goals(words, otherwise=None)
        if not goals:
            return f"I remember no {'such ' * bool(words)}trip with you", None
        if len(goals) == 1:
            return f"I went to {self._called(goals[0])}, {spoken(goals[0].time, datetime.now())}", goals[
                0
            ].place
        return f"I went to {_in_turn([self._called(visit) for visit in goals], 'trips')}", None

    def _asked(self, words: Words) -> str:
        rows = _picked(self._tasks, words, otherwise=None)
        if not rows:
            return f"I remember no {'such ' * bool(words)}task from you"
        when = f", {spoken(rows[0]['time'], datetime.now())}" * (len(rows) == 1)
        quoted = ['"{}"'.format(row["request"].replace(" / ", ", ")) for row in rows]
        return f"You said {_in_turn(quoted, 'tasks')}{when}"

    def _visits(self, name: str, period: Period | None, when: str | None) -> str:
        visits = [
            visit for visit in self.journal.visits(period or ALWAYS) if name in (visit.place, visit.room)
        ]
        during = f" {when}" * bool(period)
        if not visits:
            return f"I have not been to {the(name)} with you{during}"
        passing = sum(not visit.goal for visit in visits)
        besides = f" ({passing} of them on my way)" * (0 < passing < len(visits))
        last = spoken(visits[-1].time, datetime.now())
        return f"I have been to {the(name)} {_times(len(visits))}{during}{besides}, most recently {last}"

    def _usual(self) -> list[tuple[str, int]]:
        return Counter(visit.place for visit in self._trips(ALWAYS)).most_common(3)

    def _called(self, visit: Visit) -> str:
        return the(visit.place) + f" in {the(visit.room)}" * (visit.place != visit.room)


def _picked[Item](fetch: Callable[[Period], list[Item]], words: Words, otherwise: int | None) -> list[Item]:
    """What happened when `words` say. With no period, "first" and "all" are of today, if anything happened today."""
    now = datetime.now()
    period, position = period_in(words, now), position_in(words)
    if period is None and position is None:
        position = otherwise
    if period is None and (position or 0) >= 0 and "ever" not in words:
        items = fetch(period_in(("today",), now) or ALWAYS) or fetch(ALWAYS)
    else:
        items = fetch(period or ALWAYS)
    return items if position is None else items[position : position + 1 or None] * (-position <= len(items))


def _in_turn(items: Sequence[str], noun: str) -> str:
    earlier = f" (the last {_MAX_LISTED} of {len(items)} {noun})" * (len(items) > _MAX_LISTED)
    return ", then ".join(items[-_MAX_LISTED:]) + earlier


def _times(count: int) -> str:
    return f"{count} time{'s' * (count != 1)}"
