"""Turns readings into candidate plans with real places and amounts, each with its probability."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from rapport.agent.habits import Habits
from rapport.agent.language.interpreter import Reading
from rapport.agent.language.quantities import quantity
from rapport.agent.names import words_of
from rapport.agent.places import COMPASS_DEG, Match, Viewpoint
from rapport.agent.rooms import SUITABLE
from rapport.agent.slots import AMOUNTS, place_fields, places_in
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
from rapport.control.teaching import AtEach

_BEAM = 256
# The chance that a guess is wanted: at an implied goal, or at a name with a word that does not fit.
GUESS = 0.55
NOTHING = (Chat(remark="noted"),)


@dataclass(frozen=True)
class Context:
    pose: Pose
    view: Viewpoint
    start: Pose  # where the robot was switched on
    speed_m_s: float
    habits: Habits
    origin: Pose | None = None  # where the last plan, or the running one, began
    last_plan: Steps = ()
    goals: tuple[str, ...] = ()  # what is left of the running plan or, in a correction, of a stopped one
    unfinished: bool = False  # a plan is running, or was stopped
    correcting: bool = False  # the person says that the last request was misread


@dataclass(frozen=True)
class _Partial:
    """One way to ground the steps so far."""

    view: Viewpoint
    probability: float = 1.0
    steps: Steps = ()
    moved: bool = False
    queued: bool = False  # it follows the running plan
    meant: dict[str, str] = field(default_factory=dict)  # a phrase means one place throughout a request
    left_open: tuple[tuple[str, ...], ...] = ()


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
            for plan, share, left_open in self._plans(reading):
                key = None if isinstance(plan[0], Decline) else plan
                first = Reading(plan, 0.0, reading.joining, reading.said or reading.plan, left_open)
                known = pooled.get(key, first)
                pooled[key] = replace(
                    known, probability=known.probability + share * reading.probability / total
                )
        return sorted(pooled.values(), key=lambda reading: -reading.probability)

    def _plans(self, reading: Reading) -> list[tuple[Steps, float, tuple[tuple[str, ...], ...]]]:
        start = _Partial(self._context.view, queued=reading.joining == "queue" and bool(self._context.goals))
        try:
            partials = self._extended([start], reading.plan)
        except _UngroundableError as error:
            return [((Decline(reason=str(error)[:300]),), 1.0, ())]
        unwanted = 1 - sum(partial.probability for partial in partials)
        plans = [(partial.steps, partial.probability, partial.left_open) for partial in partials]
        return plans + [(NOTHING, unwanted, ())] * (unwanted > 1e-6)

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
                yield _then(before, GoTo(target=self._suitable(step, before.view)), share=GUESS)
            case GoBack(pose=None):
                earlier = context.start if step.to_start else context.origin
                pose = context.pose if before.moved and not before.queued else earlier
                if pose is None:
                    raise _UngroundableError("I have not been anywhere else yet")
                yield _then(before, step.changed(pose=tuple(round(value, 2) for value in pose)))
            case Face() if (point := "".join(words_of(step.target)).removeprefix("due")) in COMPASS_DEG:
                yield _then(before, Face(target=point, yaw_deg=COMPASS_DEG[point]))
            case Move() | Sidestep() | Turn() | Wait():
                yield from self._sized(step, before)
            case AtEach():
                yield from self._at_each(step, before)
            case _ if recast := self._places.recast(step, before.view):
                yield from self._extended([before], recast)
            case _:
                for placed, partial in self._placed(step, before):
                    yield from self._nested(placed, partial)

    def _on_its_own(self, text: str, before: _Partial) -> Iterator[_Partial]:
        """With no question open, a place is a goal in place of the current one, and an amount lacks a direction."""
        if self._places.find(text, before.view):
            for after in self._step(GoTo(target=text), before):
                new = after.steps[len(before.steps) :]
                swapping = self._context.goals and not before.moved
                yield replace(after, steps=(*before.steps, *self._swapped(new))) if swapping else after
        elif quantity(text, "m") is None and (degrees := quantity(text, "deg")):
            yield from self._step(Turn(left_deg=degrees, way="either"), before)
        elif metres := quantity(text, "m"):
            yield from (_then(before, Move(forward_m=sign * metres), share=0.5) for sign in (1, -1))
        else:
            raise _UngroundableError("is not an order or a place that I know")

    def _swapped(self, new: Steps) -> Steps:
        """`new` takes the turn of the goal that it is most like, such as the other office, or else of the next."""
        context, target = self._context, getattr(new[0], "target", None) or ""
        alike = [name for name in self._places.names.like(target) if name != target]
        wrong = next((goal for goal in context.goals if goal in alike), None)
        if wrong is None and context.correcting and set(alike) & set(places_in(context.last_plan)):
            new = (*new, GoTo(target=context.goals[0]))  # the wrong one has been visited already
        return (*[Resume()] * context.correcting, Skip(target=wrong or context.goals[0]), *new)

    def _at_each(self, step: AtEach, before: _Partial) -> Iterator[_Partial]:
        steps, laps = list(before.steps), 1
        if steps and isinstance(patrol := steps[-1], Patrol) and patrol.laps:
            steps[-1:], laps = [GoTo(target=target) for target in patrol.targets], patrol.laps
        goals = [*takewhile(lambda one: isinstance(one, GoTo), reversed(steps))][::-1]
        if not goals:
            raise _UngroundableError('does not say which places "each" means')
        lead = steps[: -len(goals)]
        if all(getattr(goal, "any_order", False) for goal in goals):
            tour = shortest_tour(self._floor, self._context.pose.xy, places_in(tuple(goals)))
            goals = [goals[at].changed(any_order=False) for at in tour]
        for inner in self._extended([replace(before, steps=())], step.steps):
            lap = tuple(one for goal in goals for one in (goal, *inner.steps))
            yield replace(inner, steps=(*lead, *([Repeat(times=laps, steps=lap)] if laps > 1 else lap)))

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

    def _sized(self, step: Move | Sidestep | Turn | Wait, before: _Partial) -> Iterator[_Partial]:
        if isinstance(step, Move) and step.until_blocked:
            yield _then(before, Move(until_blocked=True, way=step.way or "forward"))
            return
        (name, usual), habits = AMOUNTS[type(step)], self._context.habits
        value, way = getattr(step, name), getattr(step, "way", None)
        if isinstance(step, Move) and value is None and step.seconds is not None:
            value = round(step.seconds * self._context.speed_m_s, 2)
        undirected = way == "either" or (way is None and value is None and isinstance(step, Sidestep | Turn))
        signs = (1, -1) if undirected else (-1,) if way in ("back", "right") else (1,)
        for sign in signs:
            if value is not None:
                sized = type(step).model_validate({name: sign * abs(value) if way else value})
                yield _then(before, sized, share=1 / len(signs))
                continue
            vague = (type(step).model_validate({name: sign * usual[0]}).gist(),)
            sizes = sorted({*usual, habits.streak(vague)[0] or usual[0]})
            opened = replace(before, left_open=(*before.left_open, vague))
            for size, share in zip(sizes, habits.shares(vague, sizes), strict=True):
                yield _then(opened, type(step).model_validate({name: sign * size}), share=share / len(signs))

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
        sure = 1.0 if match.sure else GUESS
        if match.every and several:
            yield match.names, replace(before, probability=before.probability * sure)
            return
        if len(match.names) > 1:
            before = replace(before, left_open=(*before.left_open, tuple(match.names)))
        for name, odds in zip(
            match.names, self._context.habits.shares(match.names, match.names), strict=True
        ):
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
