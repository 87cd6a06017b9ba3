"""The object map: regions from many views, merged into one object each, and kept up to date."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count, permutations

import numpy as np

from rapport.perception.frame import Frame
from rapport.perception.objects import MapObject
from rapport.perception.regions import RANGE_M, Region
from rapport.perception.tracking import GATE, Track

_WHOLE = 0.15  # a view with less than this share of the outline hidden shows a whole object
_MAX_GONE = 100


class ObjectMap:
    """One thread changes it. Any thread may read `objects`, which `publish` replaces."""

    def __init__(self, objects: Iterable[MapObject] = ()) -> None:
        self.objects = tuple(objects)
        self._present = {one.number: one for one in self.objects if not one.gone}
        self._gone = [one for one in self.objects if one.gone]
        self._numbers = count(1 + max((one.number for one in self.objects), default=0))
        self._merged: dict[int, int] = {}

    def get(self, number: int) -> MapObject | None:
        """The object, or what it was merged into."""
        while number in self._merged:
            number = self._merged[number]
        return self._present.get(number)

    def put(self, one: MapObject) -> None:
        self._present[one.number] = one

    def publish(self) -> None:
        self.objects = (*self._gone[-_MAX_GONE:], *self._present.values())

    def drop_missing(self, frame: Frame) -> None:
        """Take away what the frame shows to be no longer there."""
        for one in list(self._present.values()):
            if np.linalg.norm(one.bounds.mean(0) - frame.position) > RANGE_M:
                continue
            visible, missing = frame.checked(one.points)
            if missing.mean() > 0.55 or (missing.mean() > 0.25 and missing.sum() > 0.8 * visible.sum()):
                del self._present[one.number]
                self._gone += [replace(one, gone=True)] * bool(one.kind or one.called)
            elif missing.mean() > 0.12:
                self.put(replace(one, points=one.points[~missing]))

    def add(self, regions: list[Region], now: float) -> list[int | None]:
        """Merge in one frame's regions. Returns each one's object, or None if it runs several together."""
        numbers: list[int | None] = []
        standing: set[int | None] = set()  # the objects that a free-standing region of this frame has gone to
        for region in regions:
            new = MapObject(next(self._numbers), region.points, now, region.resting, region.hidden)
            matches = self._matches(new)
            on_floor = region.heights_m[0] < 0.1 and region.footprint.width_m > 0.2
            stands = (on_floor or region.resting) and region.hidden < 0.3
            if stands and matches and matches[0].number in standing and not matches[0].settled:
                self._split(matches.pop(0), new)
                matches = []
            numbers.append(self._merge(new, matches))
            standing |= {numbers[-1]} if stands else set()
        return numbers

    def tidy(self, time_s: float, seen: Iterable[int]) -> None:
        """Once the objects in `seen` have names: join those that are one, and follow those that moved."""
        for number in seen:
            if (one := self.get(number)) and one.kind:
                self._carry_over(one, time_s)
            for neighbour in list(self._present):  # either may have been merged since the loop began
                one, other = self.get(number), self.get(neighbour)
                if one and other and other is not one and one.overlaps(other):
                    for whole, part in permutations((one, other)):
                        if _is_part(part, whole):
                            self._absorb(whole, part)
                            break
                        if _is_scrap(part, whole):
                            self._absorb(whole, part.unnamed())
                            break

    def _matches(self, new: MapObject) -> list[MapObject]:
        """The objects that a region shows, the one that explains most of it first."""
        found = []
        for old in filter(new.overlaps, self._present.values()):
            lower, upper = sorted((old, new), key=lambda one: one.bounds[0, 2])
            if upper.resting and upper.bounds[0, 2] > lower.bounds[0, 2] + 0.1:
                continue  # a mug is not the table under it
            explained = old.near(_some(new.points)).mean()
            if explained > 0.3 or (explained > 0 and new.near(_some(old.points)).mean() > 0.4):
                found.append((explained, old))
        return [old for _, old in sorted(found, key=lambda pair: (-pair[0], len(pair[1].points)))]

    def _merge(self, new: MapObject, matches: list[MapObject]) -> int | None:
        distinct = [
            old for old in matches if old.hidden < _WHOLE and old.size_m > 0.25 and old.bounds[0, 2] < 0.1
        ]
        named = [old for old in matches if old.kind]
        if len(distinct) > 1 or not all(old.akin(named[0]) for old in named):
            for old in matches:
                self.put(replace(old, seen_at=new.seen_at))
            return None
        if not matches:
            self.put(new)
            return new.number
        first, *others = sorted(matches, key=lambda old: -old.clarity)
        if first.moves:
            self.put(replace(first, points=new.points, seen_at=new.seen_at))
            return first.number
        for part in (new, *others):
            first = self._absorb(first, part)
        return first.number

    def _absorb(self, whole: MapObject, part: MapObject) -> MapObject:
        if self._present.pop(part.number, None):
            self._merged[part.number] = whole.number
        self.put(merged := whole.with_part(part))
        return merged

    def _split(self, old: MapObject, new: MapObject) -> None:
        """What was taken for one object stands as two in this view, so it has to be named again."""
        rest = old.points[~new.near(old.points)]
        if len(rest) and old.near(new.points).mean() > 0.3:
            self.put(replace(old.unnamed(), points=rest))

    def _carry_over(self, one: MapObject, time_s: float) -> None:
        """An object takes the place of its twin that has gone or, if it walks, that could have come here."""
        centre = one.footprint.centre
        alike = [old for old in self._gone if (old.name, old.colour) == (one.name, one.colour)]
        if one.moves and one.track is None:
            alike += [
                old
                for old in self._present.values()
                if (old.name, old.colour) == (one.name, one.colour) and old.seen_at < one.seen_at
                if old.track
                and np.linalg.norm(old.track.velocity) > 0.2
                and old.track.surprise(centre, time_s) < GATE
            ]
        if alike and len(one.studied_from) == 1:
            old = alike[0]
            self._gone = [other for other in self._gone if other is not old]
            self._present.pop(old.number, None)
            self._merged[old.number] = one.number
            one = replace(one, called=one.called or old.called, track=one.track or old.track)
        track = one.track.seen(centre, time_s) if one.track else Track.starting(centre, time_s)
        self.put(replace(one, track=track if one.moves else None))


def _some(points: np.ndarray) -> np.ndarray:
    return points[:: 1 + len(points) // 150]


def _is_part(part: MapObject, whole: MapObject) -> bool:
    """Whether two objects stand in one place, as the front and the back of a wardrobe do."""
    if part.footprint.area > whole.footprint.area:
        return False
    inside = whole.footprint.share_of(part.points, 0.06)
    if whole.akin(part):
        return inside > 0.5 or whole.name == "shoes"
    level = np.abs(part.bounds[:, 2] - whole.bounds[:, 2]).max() < 0.08
    return bool(level and inside > 0.8 and part.footprint.width_m > 0.5 * whole.footprint.depth_m)


def _is_scrap(part: MapObject, whole: MapObject) -> bool:
    """A doubtful sliver that touches something known and lies within it, as a chair's castor does."""
    if part.resting or part.settled or not whole.kind or part.height_m > 0.3 * whole.height_m:
        return False
    within = part.bounds[1, 2] < whole.bounds[1, 2] and whole.footprint.share_of(part.points, 0.06) > 0.8
    return bool(within and whole.near(part.points).any())
