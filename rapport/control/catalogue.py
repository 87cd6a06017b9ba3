"""The object map, laid over the floor plan: which objects a phrase means, and what to call each one."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from rapport.control.floorplan import FloorPlan, Pose, coordinates
from rapport.control.steps import the
from rapport.perception.objectmap import ObjectMap
from rapport.perception.objects import MapObject
from rapport.perception.query import PhraseScorer, Wanted, wanted_by

_BY_M, _ABOUT_AS_NEAR_M = 1.5, 0.35
_CLEARLY_BIGGER = 1.12


class Catalogue:
    """It needs no model, and any thread may use it."""

    def __init__(self, floor: FloorPlan, objects: ObjectMap) -> None:
        self.floor, self.map = floor, objects
        self._numbers: dict[str, int] = {}
        self._labels: tuple[tuple[MapObject, ...], dict[str, MapObject]] = ((), {})

    def present(self, rooms: Collection[str] = ()) -> list[MapObject]:
        """All that may be an object, with a name or without."""
        return [one for one in self.map.objects if not one.gone and (not rooms or self.room_of(one) in rooms)]

    def room_of(self, one: MapObject) -> str:
        return str(self.floor.room_at(one.xy))

    def labels(self) -> dict[str, MapObject]:
        """A name for each object that no other has. The floor plan then knows it as a place."""
        objects, labels = self._labels
        if objects is not self.map.objects:
            objects = self.map.objects
            labels = self._labelled([one for one in objects if not one.gone and (one.kind or one.called)])
            self._numbers |= {label: one.number for label, one in labels.items()}
            self.floor.things.update({label: one.xy for label, one in labels.items()})
            self._labels = objects, labels
        return labels

    def number_of(self, label: str) -> int:
        return self._numbers[label]

    def matching(
        self, wanted: Wanted, pose: Pose, among: Sequence[MapObject], scorer: PhraseScorer | None = None
    ) -> list[MapObject]:
        """Those that fit in kind, colour and relation, the nearest first."""
        found = [one for one in among if wanted.fits(one, scorer)]
        if found and wanted.relation:
            found = self._related(found, wanted, pose, scorer)
        return sorted(found, key=lambda one: self.floor.distance(pose.xy, one.xy))

    def support(self, one: MapObject) -> MapObject | None:
        return next((other for other in self.labels().values() if _is_on(one, other)), None)

    def landmark(self, one: MapObject) -> str:
        """Such as "on the desk" or "by the sofa", or nothing."""
        if under := self.support(one):
            return f"on the {under.name}"
        others = [o for o in self.labels().values() if o.name != one.name and not (o.resting or o.moves)]
        others = [o for o in others if self.room_of(o) == self.room_of(one) and _gap_m(one, o) < 0.8]
        return f"by the {min(others, key=lambda other: _gap_m(one, other)).name}" if others else ""

    def _labelled(self, objects: list[MapObject]) -> dict[str, MapObject]:
        names = [described(one) for one in objects]
        taken = [*self.floor.rooms, *self.floor.places]
        for detail in (lambda o: f"in {the(self.room_of(o))}", lambda o: f"at {coordinates(o.xy, 1)}"):
            uses = Counter(names + taken)
            names = [
                f"{name} {detail(one)}" if uses[name] > 1 else name
                for name, one in zip(names, objects, strict=True)
            ]
        return dict(zip(names, objects, strict=True))

    def _related(
        self, found: list[MapObject], wanted: Wanted, pose: Pose, scorer: PhraseScorer | None
    ) -> list[MapObject]:
        floor, relation, place = self.floor, wanted.relation, self._place(wanted.anchor)
        if place in floor.rooms and relation not in ("nearest", "farthest"):
            inside = [one for one in found if self.room_of(one) == place]
            if inside or relation != "by":
                return inside
        if place:
            gaps = [floor.distance(floor.point_of(place), one.xy) for one in found]
            reach_m = math.inf if place in floor.rooms else _BY_M + 0.5
        else:
            anchor = wanted_by(wanted.anchor)
            anchors = chosen(self.matching(anchor, pose, self.present(), scorer), anchor, pose)
            if relation in ("on", "in"):
                return [one for one in found if any(_is_on(one, other) for other in anchors)]
            pairs = [[other for other in anchors if other is not one] for one in found]
            gaps = [
                min((self._walk_m(one, o) for o in others), default=math.inf)
                for one, others in zip(found, pairs, strict=True)
            ]
            reach_m = _BY_M if relation == "by" else 0.1 if relation == "under" else math.inf
        known = [(gap, one) for gap, one in zip(gaps, found, strict=True) if math.isfinite(gap)]
        if known and relation in ("nearest", "farthest"):
            return [(min if relation == "nearest" else max)(known, key=lambda pair: pair[0])[1]]
        reach_m = min(reach_m, min(gaps) + _ABOUT_AS_NEAR_M)
        return [one for gap, one in known if gap <= reach_m]

    def _place(self, phrase: str) -> str | None:
        spoken = phrase.removeprefix("the ")
        return next(
            (name for name in (*self.floor.rooms, *self.floor.places) if wanted_by(name).head == spoken), None
        )

    def _walk_m(self, one: MapObject, other: MapObject) -> float:
        apart = self.room_of(one) != self.room_of(other)
        return _BY_M + self.floor.distance(one.xy, other.xy) if apart else _gap_m(one, other)


def described(one: MapObject) -> str:
    return one.name if one.name == "person" else f"{one.colour} {one.name}"


def chosen(found: list[MapObject], wanted: Wanted, pose: Pose) -> list[MapObject]:
    """What words such as "nearest" and "big" leave of some matches, which come nearest first."""
    for choice in sorted(wanted.choices, key=lambda choice: choice in ("nearest", "any")):
        if len(found) < 2:
            break
        if choice in ("nearest", "any", "farthest"):
            found = found[-1:] if choice == "farthest" else found[:1]
        elif choice in ("biggest", "smallest"):
            sizes = np.array([one.size_m for one in found]) ** (1 if choice == "biggest" else -1)
            found = [
                one for one, size in zip(found, sizes, strict=True) if size * _CLEARLY_BIGGER > sizes.max()
            ]
        elif choice in ("left", "right"):
            found = [(max if choice == "left" else min)(found, key=lambda one: pose.relative(one.xy)[1])]
        elif choice == "other" and math.dist(found[0].xy, pose.xy) < _BY_M:
            found = found[1:]
    return found


def _gap_m(one: MapObject, other: MapObject) -> float:
    return max(float(other.footprint.outside_m(one.footprint.corners).min()), 0.0)


def _is_on(one: MapObject, other: MapObject) -> bool:
    raised = other.bounds[0, 2] + 0.15 < one.bounds[0, 2] < other.bounds[1, 2] + 0.1
    return bool(raised and other.footprint.outside_m(one.footprint.centre[None])[0] < 0.05)
