"""Searching for one object: first where the map has it, then room by room, the likely ones first."""

from collections.abc import Sequence

from rapport.control.catalogue import chosen
from rapport.control.driver import Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.sight import SEVERAL
from rapport.control.sightings import looked_in, usual_rooms
from rapport.control.survey import Surveyor
from rapport.perception.objects import MapObject
from rapport.perception.query import PhraseScorer, Wanted
from rapport.perception.vocabulary import KINDS

_LIKELY_ROOM_M = 30.0  # a likely room is worth this much more walking


class Search:
    def __init__(
        self, wanted: Wanted, driver: Driver, eyes: Eyes, surveyor: Surveyor, scorer: PhraseScorer
    ) -> None:
        self._wanted, self._driver, self._eyes, self._surveyor = wanted, driver, eyes, surveyor
        self._scorer = scorer
        self._doubted: set[int] = set()

    def run(self, rooms: Sequence[str], only_one: bool = False) -> MapObject:
        """An object that has just been seen from close by. With `only_one`, a second match ends the search."""
        thorough, left, looked = only_one or self._wanted.compares, list(rooms), []

        def enough() -> bool:
            return not thorough and bool(self.candidates(rooms))

        while (found := self.candidates(rooms)) or left:
            # "The nearest" or "the biggest" cannot be told from part of a room.
            near = [self._driver.room] * ("nearest" in self._wanted.choices)
            near += map(self._eyes.catalogue.room_of, found[:1] * thorough)
            unexplored = [room for room in near if room in left and not self._eyes.explored(room)]
            if found and not unexplored:
                if only_one and len(found) > 1:
                    raise StepFailedError(SEVERAL)
                if one := self.confirmed(found[0]):
                    return one
                continue
            room = unexplored[0] if unexplored else min(left, key=self._cost)
            if not self._surveyor.reach(room):
                left.remove(room)
            elif self._surveyor.survey(room, enough):
                left.remove(room)
                looked.append(room)
        raise StepFailedError(looked_in(looked, rooms, "I looked in {} and did not see one"))

    def candidates(self, rooms: Sequence[str] = ()) -> list[MapObject]:
        catalogue, pose = self._eyes.catalogue, self._driver.pose
        among = [one for one in catalogue.present(rooms) if one.number not in self._doubted]
        return chosen(catalogue.matching(self._wanted, pose, among, self._scorer), self._wanted, pose)

    def confirmed(self, one: MapObject) -> MapObject | None:
        """Nothing is claimed from memory alone, nor from one unclear view."""
        before, now = one.seen_at, None
        self._doubted.add(one.number)
        for _ in range(2 * self._surveyor.reach(self._eyes.catalogue.room_of(one))):
            now = self._surveyor.study(now or one)
            if now is None or not self._wanted.fits(now, self._scorer):
                return None
            if now.seen_at > before and now.settled:
                break
        if now is None or now.seen_at == before:
            return None
        self._doubted -= {one.number, now.number}
        return now

    def _cost(self, room: str) -> float:
        wanted, driver = self._wanted, self._driver
        kind = wanted.kind or KINDS[self._scorer(wanted.noun or "object")[1].argmax()]
        rank = usual_rooms(kind, driver.floor).get(room)
        likely = 0.0 if rank is None or "nearest" in wanted.choices else 1 - 0.07 * rank
        walk_m = driver.floor.distance(driver.pose.xy, driver.floor.point_of(room), driver.banned)
        return walk_m - _LIKELY_ROOM_M * (likely + (room == driver.room) - 3 * self._eyes.knows(room))
