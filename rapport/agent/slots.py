"""A plan as a set of slots, so that plans can be compared and changed slot by slot."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, NamedTuple

from rapport.control.custom import CustomStep
from rapport.control.skills import branches, flattened
from rapport.control.steps import Move, Sidestep, Step, Steps, Turn, Wait

_PLACE_FIELDS = ("target", "targets", "not_through", "than", "origin")
# The field that a step's amount is in, and the amounts that are likely when none was said.
AMOUNTS: dict[type[Step], tuple[str, tuple[float, ...]]] = {
    Move: ("forward_m", (0.25, 0.5, 1.0, 1.5, 2.0, 3.0)),
    Sidestep: ("left_m", (0.25, 0.5, 1.0)),
    Turn: ("left_deg", (10.0, 15.0, 30.0, 45.0)),
    Wait: ("seconds", (5.0, 10.0, 30.0)),
}
UNITS = {"forward_m": " m", "left_m": " m", "left_deg": "°", "seconds": " s"}


class Slot(NamedTuple):
    step: int  # counted through nested steps too
    field: str
    item: int | None = None  # the position, in a field that holds several values


def place_fields(step: Step) -> list[str]:
    return (
        []
        if isinstance(step, CustomStep)
        else [field for field in _PLACE_FIELDS if getattr(step, field, None)]
    )


def slots_of(plan: Steps) -> dict[Slot, Any]:
    slots: dict[Slot, Any] = {}
    for at, step in enumerate(flattened(plan)):
        for field in type(step).model_fields:
            value = getattr(step, field)
            if field in place_fields(step) and isinstance(value, tuple):
                slots |= {Slot(at, field, item): name for item, name in enumerate(value)}
            elif field not in branches(step):
                slots[Slot(at, field)] = value
    return slots


def places_in(plan: Steps) -> list[str]:
    steps = list(flattened(plan))
    return [value for slot, value in slots_of(plan).items() if slot.field in place_fields(steps[slot.step])]


def rewritten(plan: Steps, rewrite: Callable[[int, Step], Iterable[Step]]) -> Steps:
    """The plan with each step, nested ones included, replaced by what `rewrite` makes of it and its number."""
    numbers = count()

    def walk(steps: Steps) -> Steps:
        result: list[Step] = []
        for step in steps:
            number = next(numbers)
            result += rewrite(
                number, step.changed(**{key: walk(inner) for key, inner in branches(step).items()})
            )
        return tuple(result)

    return walk(plan)


def with_value(plan: Steps, slot: Slot, value: Any) -> Steps:
    def rewrite(number: int, step: Step) -> list[Step]:
        if number != slot.step:
            return [step]
        old = getattr(step, slot.field)
        new = value if slot.item is None else (*old[: slot.item], value, *old[slot.item + 1 :])
        return [step.changed(**{slot.field: new})]

    return rewritten(plan, rewrite)
