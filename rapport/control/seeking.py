"""Carries out the steps that need the camera."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

import numpy as np

from rapport.control import routes, sightings
from rapport.control.catalogue import described
from rapport.control.driver import Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import FloorPlan, Pose
from rapport.control.following import follow
from rapport.control.searching import Search
from rapport.control.sight import Count, Describe, Enquiry, Explore, Find, Follow, LastSeen, Photo, Sight
from rapport.control.steps import If, Steps, amount
from rapport.control.survey import Surveyor
from rapport.control.viewpoints import beside
from rapport.perception.objects import MapObject
from rapport.perception.query import Wanted, counted, wanted_by

_BESIDE_M, _BESIDE_PERSON_M, _REACHED_M = 0.45, 0.8, 1.5


def answers_from_map(plan: Steps, eyes: Eyes, pose: Pose) -> list[str]:
    """If the plan is only questions, and none of them needs a new look or a model."""
    floor, questions = eyes.catalogue.floor, [step for step in plan if isinstance(step, Enquiry)]
    for step in questions:
        if step == Describe() or (not isinstance(step, Describe) and wanted_by(step.thing).needs_model):
            return []
        if not isinstance(step, LastSeen):
            rooms = _rooms_of(floor, step.targets) or [str(floor.room_at(pose.xy))]
            if _stale(eyes, rooms, getattr(step, "thing", "")):
                return []
    return [sightings.answer(step, eyes.catalogue, pose) for step in questions] * (
        len(questions) == len(plan)
    )


class Seeker:
    def __init__(self, driver: Driver, eyes: Eyes, speed_m_s: float) -> None:
        self._driver, self._eyes, self._catalogue, self._floor = driver, eyes, eyes.catalogue, driver.floor
        self._surveyor = Surveyor(driver, eyes, speed_m_s)
        self._scorer = cache(partial(eyes.phrase, driver))

    def perform(self, step: Sight) -> str:
        """Returns what was seen, in words."""
        driver, eyes = self._driver, self._eyes
        if not isinstance(step, LastSeen) and step != Photo():
            eyes.open(driver)
        match step:
            case Find():
                return self._find(step)
            case Explore():
                looked = self._toured(asked := self._rooms(step.targets))
                seen = sightings.inventory(self._catalogue.present(looked))
                return sightings.looked_in(looked, asked, "I looked round {}, and saw ", seen)
            case Describe(targets=()):
                return f"I see {sightings.inventory(self._surveyor.look())}"
            case Describe() | Count():
                return self._enquire(step)
            case Photo():
                one = self._search(wanted_by(step.thing)).run(self._rooms(())) if step.thing else None
                if one:
                    self._surveyor.face(one.xy)
                subject = f" of the {described(one)}" if one else ""
                return f"I took a photo{subject}, and saved it as {eyes.photograph(driver)}"
            case Follow():
                return follow(driver, eyes, self._surveyor, step.seconds)
        return sightings.answer(step, self._catalogue, driver.pose, self._scorer)

    def sees(self, test: If) -> bool:
        """Whether the thing that a condition names is at its place."""
        self._eyes.open(self._driver)
        self._toured(_stale(self._eyes, self._rooms([test.target]), str(test.thing)))
        there = sightings.things_at(self._catalogue, test.target)[0]
        wanted = wanted_by(str(test.thing))
        return bool(self._catalogue.matching(wanted, self._driver.pose, there, self._scorer))

    def go_to(self, label: str) -> str:
        return self.perform(
            Find(thing=label.split(" in ")[0].split(" at (")[0], target=label, purpose="go_to")
        )

    def _find(self, step: Find) -> str:
        wanted, catalogue, search = (
            wanted_by(step.thing),
            self._catalogue,
            self._search(wanted_by(step.thing)),
        )
        known = catalogue.map.get(catalogue.number_of(step.target)) if step.target else None
        twins = {other.number for other in search.candidates() if step.target and other is not known}
        one = known and search.confirmed(known)
        if twins and not one:  # one of the others is not what was asked for
            raise StepFailedError("it is no longer where I saw it")
        one = one or search.run(self._rooms(step.targets), only_one=bool(step.purpose) and not wanted.several)
        if wanted.needs_model:
            self._eyes.call(self._driver, one, wanted.noun)
        if step.purpose != "face":
            self._surveyor.go_near(beside(self._driver, one, _BESIDE_PERSON_M if one.moves else _BESIDE_M))
        self._surveyor.face(one.xy)
        return self._found(step, wanted, one, len(search.candidates([catalogue.room_of(one)])) - 1)

    def _found(self, step: Find, wanted: Wanted, one: MapObject, others: int) -> str:
        name = f"{one.colour} {wanted.noun}" if wanted.needs_model else described(one)
        if step.purpose == "face":
            return f"I'm facing the {name}"
        gap_m = float(one.footprint.outside_m(np.array([self._driver.pose.xy]))[0])
        short = f", but could get no nearer than {amount(round(gap_m, 1), ' m')}" * (gap_m > _REACHED_M)
        if step.purpose and short:
            raise StepFailedError(f"I can see it{short}")
        if step.purpose:
            return f"I'm at the {name}"
        also = f". I saw {others} more like it here" * (others > 0 and not step.target)
        return f"I found {counted(name, 1)} {sightings.whereabouts(self._catalogue, one)}{short}{also}"

    def _enquire(self, step: Describe | Count) -> str:
        asked = _rooms_of(self._floor, step.targets) or [self._driver.room]
        stale = _stale(self._eyes, asked, getattr(step, "thing", ""))
        missed = set(stale) - set(self._toured(stale, some=len(stale) == len(asked)))
        step = step.changed(
            targets=tuple(place for place in step.targets if self._rooms([place])[0] not in missed)
        )
        seen = sightings.answer(step, self._catalogue, self._driver.pose, self._scorer)
        return sightings.looked_in([room for room in asked if room not in missed], asked, "", seen)

    def _toured(self, rooms: Sequence[str], some: bool = True) -> list[str]:
        """Look round those of `rooms` that can be reached. With `some`, it fails if none can."""
        driver, surveyor = self._driver, self._surveyor
        ordered = [
            rooms[at] for at in routes.shortest_tour(self._floor, driver.pose.xy, rooms, driver.banned)
        ]
        looked = [room for room in ordered if surveyor.reach(room) and surveyor.survey(room)]
        if rooms and some and not looked:
            raise StepFailedError(sightings.looked_in([], rooms, ""))
        return looked

    def _search(self, wanted: Wanted) -> Search:
        return Search(wanted, self._driver, self._eyes, self._surveyor, self._scorer)

    def _rooms(self, places: Iterable[str]) -> list[str]:
        return _rooms_of(self._floor, places) or list(self._floor.rooms)


def _rooms_of(floor: FloorPlan, places: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(str(floor.room_at(floor.point_of(place))) for place in places))


def _stale(eyes: Eyes, rooms: Iterable[str], thing: str) -> list[str]:
    """The rooms that the map cannot answer for. People come and go, so it never can for them."""
    return [room for room in rooms if wanted_by(thing).noun == "person" or not eyes.knows(room)]
