"""Offers the place that usually comes next. An offer is only words: nothing moves until the person says yes."""

import json
import time
from collections import Counter
from itertools import pairwise
from typing import TypedDict

from rapport.control.steps import the
from rapport.memory.journal import Journal
from rapport.memory.lessons import Lesson, Lessons

PLANS_BETWEEN_OFFERS = 5
_VISITS_READ, _OCCASIONS = 600, 10
_LEAST_TIMES, _LEAST_SHARE = 3, 0.7
_FADE = 3  # each refusal multiplies the fresh evidence that is needed, so the second is final
_NEXT_WITHIN_S, _OPEN_FOR_S = 1800, 120


class Offer(TypedDict):
    after: str
    place: str
    text: str
    reason: str
    time: float


def offer_after(place: str, journal: Journal, lessons: Lessons) -> Offer | None:
    if (style := lessons.get("style", "suggestions")) and style.value == "no_suggestions":
        return None
    goals = [visit for visit in journal.visits(limit=_VISITS_READ) if visit.goal]
    following = [
        second
        for first, second in pairwise(goals)
        if first.place == place and first.turn != second.turn and second.time - first.time < _NEXT_WITHIN_S
    ][-_OCCASIONS:]
    for usual, count in Counter(visit.place for visit in following).most_common(1):
        refusals = old.evidence if (old := lessons.get("declined", json.dumps([place, usual]))) else ()
        fresh = sum(visit.place == usual and visit.turn > max(refusals, default=0) for visit in following)
        enough = fresh >= _LEAST_TIMES * _FADE ** len(refusals) and count >= _LEAST_SHARE * len(following)
        if enough and usual != place and not lessons.get("rule", usual):
            share = f"{count} of the last {len(following)} times"
            return Offer(
                after=place,
                place=usual,
                text=f"You usually send me to {the(usual)} next. Shall I go there?",
                reason=f"I suggested {the(usual)} as it came after {the(place)} {share}.",
                time=time.time(),
            )
    return None


def is_open(offer: Offer) -> bool:
    return time.time() - offer["time"] < _OPEN_FOR_S


def refusal_of(offer: Offer, lessons: Lessons) -> Lesson:
    key = json.dumps([offer["after"], offer["place"]])
    says = f"you turned down {the(offer['place'])} as a suggestion after {the(offer['after'])}"
    return Lesson("declined", key, says, None, old.evidence if (old := lessons.get("declined", key)) else ())
