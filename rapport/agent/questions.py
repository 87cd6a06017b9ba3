"""Chooses the question whose answer tells most, and words it with the real options."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from rapport.agent.language.interpreter import Reading
from rapport.agent.slots import AMOUNTS, UNITS, Slot, place_fields, places_in, slots_of
from rapport.control.skills import flattened
from rapport.control.speech import Chat, Decline
from rapport.control.steps import Move, Sidestep, Steps, Turn, Wait, amount, in_words, listed, the
from rapport.control.teaching import Teaching

_WORTH_NAMING = 0.1  # an option's probability, against the best one's
_MAX_NAMED = 6
_COUNTS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


@dataclass(frozen=True)
class Question:
    kind: Literal["place", "side", "amount", "plan", "confirm"]
    text: str
    options: list[Any]  # values of the slot or, for `plan`, positions among the candidates
    slot: Slot | None = None


def comparable(candidates: list[Reading]) -> list[Reading]:
    """The candidates that differ from the best one in nothing but the values of their slots."""

    def outline(reading: Reading) -> list[Any]:
        return [
            (slot, value if slot.field == "skill" else None) for slot, value in slots_of(reading.plan).items()
        ]

    wanted = outline(candidates[0])
    return [candidate for candidate in candidates if outline(candidate) == wanted]


def best_question(candidates: list[Reading]) -> Question:
    best = candidates[0]
    steps = list(flattened(best.plan))
    shares: dict[Slot, dict[Any, float]] = defaultdict(lambda: defaultdict(float))
    for candidate in comparable(candidates):
        if _only_reorders(candidate, best):
            continue
        for slot, value in slots_of(candidate.plan).items():
            shares[slot][value] += candidate.probability
    # Rounded, so that of equally open slots the earliest is asked about.
    for slot in sorted(shares, key=lambda slot: -round(_entropy(shares[slot]), 6)):
        top, step = max(shares[slot].values()), steps[slot.step]
        options = [value for value, share in shares[slot].items() if share >= _WORTH_NAMING * top]
        if len(options) > 1 and slot.field in place_fields(step):
            return Question("place", _which_place(options), options, slot)
        if len(options) > 1 and None not in options and slot.field == AMOUNTS.get(type(step), ("",))[0]:
            return _about_amount(step, slot, options)  # type: ignore[arg-type]
    if replaced := _replaced(best.plan):
        return Question(
            "confirm", f"You taught me that {replaced}. Shall I {in_words(best.plan)} instead?", []
        )
    for at, rival in enumerate(candidates[1:2], 1):
        distinct = in_words(rival.plan) != in_words(best.plan) and not isinstance(
            rival.plan[0], Chat | Decline
        )
        if distinct and rival.probability > 0.4 * best.probability:
            return Question(
                "plan", f"Shall I (1) {in_words(best.plan)}, or (2) {in_words(rival.plan)}?", [0, at]
            )
    return Question("confirm", f"Shall I {in_words(best.plan)}?", [])


def _only_reorders(rival: Reading, best: Reading) -> bool:
    """Doubt about the order is no doubt about any one place."""
    theirs, ours = places_in(rival.plan), places_in(best.plan)
    return not best.left_open and theirs != ours and sorted(theirs) == sorted(ours)


def briefly(question: Question) -> str:
    named = question.kind == "place" and len(question.options) <= _MAX_NAMED
    return (
        f"{listed(question.options, 'or').capitalize()}?" if named else question.text.partition("?")[0] + "?"
    )


def answers_to(question: dict[str, Any]) -> list[str]:
    """Words that would each answer the question."""
    match question["kind"]:
        case "amount":
            return [amount(size, UNITS[question["slot"][1]]) for size in question["options"]]
        case "plan":
            return ["the first", "the second"]
    return question["options"][:_MAX_NAMED] or ["yes", "no"]


def doubt_behind(question: dict[str, Any], plan: Steps) -> str:
    """Why a question was needed, as a clause about the request."""
    if question["kind"] == "place":
        return f"that could mean {listed([the(name) for name in question['options'][:_MAX_NAMED]], 'or')}"
    if question["kind"] in ("side", "amount"):
        return f"that does not say {'which way' if question['kind'] == 'side' else 'how much'}"
    if replaced := _replaced(plan):
        return f"you had taught me that {replaced}"
    return f"I was not sure that you wanted me to {in_words(plan)}"


def _replaced(plan: Steps) -> str:
    return " and that ".join(step.replaces for step in plan if isinstance(step, Teaching) and step.replaces)


def _entropy(shares: dict[Any, float]) -> float:
    total = sum(shares.values())
    return -sum(share * math.log(share / total) for share in shares.values() if share > 0)


def _which_place(options: list[str]) -> str:
    names = [the(name) for name in options]
    if len(names) > _MAX_NAMED:
        return f"There are {len(names)}, such as {listed(names[:_MAX_NAMED])}. Which one?"
    return f"There are {_COUNTS[len(names)]}: {listed(names)}. Which one?"


def _about_amount(step: Move | Sidestep | Turn | Wait, slot: Slot, options: list[float]) -> Question:
    if min(options) < 0 < max(options):
        sides = "forward or backwards" if isinstance(step, Move) else "left or right"
        return Question("side", f"Shall I {step.gist().split()[0]} {sides}?", sides.split(" or "), slot)
    options = sorted(options, key=abs)[:: 1 + len(options) // 5]
    sizes = listed([amount(option, UNITS[slot.field]) for option in options], "or")
    how = "How long" if isinstance(step, Wait) else "How far"
    return Question("amount", f"{how} shall I {step.gist()}? For example {sizes}.", options, slot)
