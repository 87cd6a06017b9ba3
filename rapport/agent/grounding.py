"""Turns readings into candidate plans with real places and amounts, each with its probability."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rapport.agent.habits import habit_odds
from rapport.agent.language.interpreter import Reading
from rapport.agent.language.quantities import quantity
from rapport.agent.names import words_of
from rapport.agent.places import COMPASS_DEG, Match, Viewpoint
from rapport.agent.rooms import SUITABLE
from rapport.agent.slots import place_fields
from rapport.agent.things import Things
from rapport.control.floorplan import Pose
from rapport.control.routes import shortest_tour
from rapport.control.sight import Sight
from rapport.control.skills import branches
from rapport.control.speech import Again, Allow, Answer, Ask, Chat, Decline, Need, Resume, Skip
from rapport.control.steps import (
    Arc,
    Avoid,
    Face,
    GoBack,
    GoTo,
    Move,
    Patrol,
    Repeat,
    Sidestep,
    Step,
    Steps,
    Turn,
    Wait,
)
from rapport.memory.record import Episode

_BEAM = 256
# The chance that a guess is wanted: at an implied goal, or at a name with a word that does not fit.
_GUESS = 0.55
# The field that a step's amount is in, and the amounts that are likely when none was said.
AMOUNTS: dict[type[Step], tuple[str, tuple[float, ...]]] = {
    Move: ("forward_m", (0.25, 0.5, 1.0, 1.5, 2.0, 3.0)),
    Sidestep: ("left_m", (0.25, 0.5, 1.0)),
    Turn: ("left_deg", (10.0, 15.0, 30.0, 45.0)),
    Wait: ("seconds", (5.0, 10.0, 30.0)),
}
_NOTHING = (Chat(remark="noted"),)


@dataclass(frozen=True)
class Context:
    pose: Pose
    view: Viewpoint
    start: Pose  # where the robot was switched on
    speed_m_s: float
    origin: Pose | None = None  # where the last plan, or the running one, began
    last_plan: Steps = ()
    goal: str | None = None  # where the robot is walking to
    unfinished: bool = False  # a plan is running, or was stopped
    recalled: Sequence[Episode] = ()


@dataclass(frozen=True)
class _Partial:
    """One way to ground the steps so far."""

    view: Viewpoint
    probability: float = 1.0
    steps: Steps = ()
    moved: bool = False
    queued: bool = False  # it follows the running plan
    meant: dict[str, str] = field(default_factory=dict)  # a phrase means one place throughout a request


class _UngroundableError(Exception):
    """The message completes "That ..." or, with a capital, is a sentence of its own."""


class Grounder:
    def __init__(self, places: Things, context: Context) -> None:
        self._places, self._floor, self._context = places, places.floor, context

    def candidates(self, readings: Sequence[Reading]) -> list[Reading]:
        """Best first, with probabilities that sum to 1. Readings that come to the same plan are pooled."""
        pooled: dict[Steps | None, Reading] = {}
        total = sum(reading.probability for reading in readings)
        for reading in readings:
            for plan, share in self._plans(reading):
                key = None if isinstance(plan[0], Decline) else plan
                known = pooled.get(key, replace(reading, plan=plan, probability=0.0, said=reading.plan))
                pooled[key] = replace(
                    known, probability=known.probability + share * reading.probability / total
                )
        return sorted(pooled.values(), key=lambda reading: -reading.probability)

    def _plans(self, reading: Reading) -> list[tuple[Steps, float]]:
        start = _Partial(self._context.view, queued=reading.joining == "queue" and bool(self._context.goal))
        try:
            partials = self._extended([start], reading.plan)
        except _UngroundableError as error:
            return [((Decline(reason=str(error)[:300]),), 1.0)]
        unwanted = 1 - sum(partial.probability for partial in partials)
        return [(p.steps, p.probability) for p in partials] + [(_NOTHING, unwanted)] * (unwanted > 1e-6)

    def _extended(self, partials: list[_Partial], plan: Steps) -> list[_Partial]:
        for step in plan:
            partials = [longer for partial in partials for longer in self._step(step, partial)]
            if len(partials) > _BEAM:
                raise _UngroundableError("leaves too much open. Please say it in smaller parts")
        return partials

    def _step(self, step: Step, before: _Partial) -> Iterator[_Partial]:
        context = self._context
        match step:
            case Answer():
                yield from self._on_its_own(step.text, before)
            case Resume() if not context.unfinished:  # "proceed", with nothing to go on with
                yield from self._step(Move(way="forward"), before)
            case Again():
                if not context.last_plan:
                    raise _UngroundableError("I have done nothing yet that I could repeat")
                repeat = Repeat(times=step.times, steps=context.last_plan)
                yield _then(before, repeat) if step.times > 1 else _then(before, *repeat.steps)
            case Need():
                yield _then(before, GoTo(target=self._suitable(step, before.view)), share=_GUESS)
            case GoBack(pose=None):
                earlier = context.start if step.to_start else context.origin
                pose = context.pose if before.moved and not before.queued else earlier
                if pose is None:
                    raise _UngroundableError("I have not been anywhere else yet")
                yield _then(before, step.changed(pose=tuple(round(value, 2) for value in pose)))
            case Face() if (point := "".join(words_of(step.target)).removeprefix("due")) in COMPASS_DEG:
                yield _then(before, Face(target=point, yaw_deg=COMPASS_DEG[point]))
            case Move() | Sidestep() | Turn() | Wait():
                options = self._amounts(step)
                yield from (_then(before, option, share=1 / len(options)) for option in options)
            case _ if recast := self._places.recast(step, before.view):
                yield from self._extended([before], recast)
            case _:
                for placed, partial in self._placed(step, before):
                    yield from self._nested(placed, partial)

    def _on_its_own(self, text: str, before: _Partial) -> Iterator[_Partial]:
        """With no question open, a place is a goal in place of the current one, and an amount lacks a direction."""
        goal = self._context.goal
        if self._places.find(text, before.view):
            skipped = [Skip(target=goal)] if goal and not before.steps else []
            yield from self._step(GoTo(target=text), _then(before, *skipped))
        elif quantity(text, "m") is None and (degrees := quantity(text, "deg")):
            yield from self._step(Turn(left_deg=degrees, way="either"), before)
        elif metres := quantity(text, "m"):
            yield from (_then(before, Move(forward_m=sign * metres), share=0.5) for sign in (1, -1))
        else:
            raise _UngroundableError("is not an order or a place that I know")

    def _nested(self, steps: list[Step], before: _Partial) -> Iterator[_Partial]:
        options = [(steps[0], before)]
        for key, inner in branches(steps[0]).items():
            options = [
                (step.changed(**{key: ending.steps}), replace(ending, steps=partial.steps))
                for step, partial in options
                for ending in self._extended([replace(partial, steps=())], inner)
            ]
        for step, partial in options:
            if isinstance(step, GoTo):  # "the nearest office" after this step is nearest to its goal
                partial = replace(partial, view=replace(partial.view, at=self._floor.point_of(step.target)))
            yield _then(partial, step, *steps[1:])

    def _amounts(self, step: Move | Sidestep | Turn | Wait) -> list[Step]:
        if isinstance(step, Move) and step.until_blocked:
            return [Move(until_blocked=True, way=step.way or "forward")]
        name, usual = AMOUNTS[type(step)]
        value, way = getattr(step, name), getattr(step, "way", None)
        if isinstance(step, Move) and value is None and step.seconds is not None:
            value = round(step.seconds * self._context.speed_m_s, 2)
        if value is not None and way is None:
            return [type(step).model_validate({name: value})]
        undirected = way == "either" or (way is None and isinstance(step, Sidestep | Turn))
        signs = (1, -1) if undirected else (-1,) if way in ("back", "right") else (1,)
        sizes = usual if value is None else (abs(value),)
        return [type(step).model_validate({name: sign * size}) for sign in signs for size in sizes]

    def _placed(self, step: Step, before: _Partial) -> Iterator[tuple[list[Step], _Partial]]:
        """Each way to give `step` real places. "Both offices" makes several steps of one."""
        if isinstance(step, Ask) and step.about in ("nearer", "farther", "rooms"):
            step = self._compared(step, before.view)
        options: list[tuple[dict[str, tuple[str, ...]], _Partial]] = [({}, before)]
        for name in place_fields(step):
            value = getattr(step, name)
            several = isinstance(value, tuple) or isinstance(step, GoTo | Avoid | Allow | Skip)
            for phrase in value if isinstance(value, tuple) else [value]:
                options = [
                    (found | {name: (*found.get(name, ()), *names)}, after)
                    for found, partial in options[: _BEAM + 1]
                    for names, after in self._meanings(phrase, partial, several)
                ]
        for found, partial in options:
            fields = {
                key: names if isinstance(getattr(step, key), tuple) else names[0]
                for key, names in found.items()
            }
            placed = step.changed(**fields)
            if isinstance(placed, Patrol):
                placed = self._round(placed, partial.view)
            if len(targets := found.get("target", ())) > 1:
                free = {"any_order": True} if isinstance(step, GoTo) else {}
                yield [placed.changed(target=target, **free) for target in targets], partial
            else:
                yield [placed], partial

    def _meanings(self, phrase: str, before: _Partial, several: bool) -> Iterator[tuple[list[str], _Partial]]:
        match = Match([before.meant[phrase]]) if phrase in before.meant else self._match(phrase, before.view)
        sure = 1.0 if match.sure else _GUESS
        if match.every and several:
            yield match.names, replace(before, probability=before.probability * sure)
            return
        for name, odds in zip(match.names, habit_odds(match.names, self._context.recalled), strict=True):
            view = replace(before.view, recent=(*before.view.recent, name))
            meant = before.meant | ({phrase: name} if len(match.names) > 1 else {})
            yield (
                [name],
                replace(before, view=view, meant=meant, probability=before.probability * odds * sure),
            )

    def _match(self, phrase: str, view: Viewpoint) -> Match:
        match = self._places.find(phrase, view)
        if match is None:
            raise _UngroundableError(f'I don\'t know where "{phrase[:80]}" is')
        for name in match.names:
            if self._floor.room_at(self._floor.point_of(name)) is None:
                raise _UngroundableError(f"The point {name} is outside the building")
        return match

    def _compared(self, step: Ask, view: Viewpoint) -> Ask:
        """A comparison is between all that its phrases could mean."""
        phrases = step.targets or (view.options if step.about != "rooms" else ())
        names = [name for phrase in phrases for name in self._match(phrase, view).names]
        return step.changed(targets=tuple(dict.fromkeys(names)))

    def _round(self, patrol: Patrol, view: Viewpoint) -> Patrol:
        floor, targets = self._floor, patrol.targets
        if not targets:
            rooms = [
                name for name in floor.rooms if math.isfinite(floor.distance(view.at, floor.point_of(name)))
            ]
            targets = tuple(rooms[at] for at in shortest_tour(floor, view.at, rooms))
        return patrol.changed(targets=targets, laps=patrol.laps or (None if patrol.seconds else 2))

    def _suitable(self, need: Need, view: Viewpoint) -> str:
        names, floor = self._places.names, self._floor
        for kind in SUITABLE[need.kind]:
            if found := names.containing(words_of(kind), names.all):
                return min(found, key=lambda name: floor.distance(view.at, floor.point_of(name)))
        raise _UngroundableError("I know of no room here that suits that")


def _then(before: _Partial, *steps: Step, share: float = 1.0) -> _Partial:
    moved = before.moved or any(
        isinstance(step, GoTo | Move | Sidestep | Arc | Patrol | Repeat | Sight) for step in steps
    )
    return replace(before, steps=(*before.steps, *steps), probability=before.probability * share, moved=moved)
