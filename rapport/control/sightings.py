"""Puts what the object map holds into words."""

import math
import time
from collections import Counter
from collections.abc import Sequence

from rapport.control.catalogue import Catalogue, chosen, described
from rapport.control.floorplan import FloorPlan, Pose
from rapport.control.sight import Count, Describe, LastSeen
from rapport.control.steps import listed, the
from rapport.perception.objects import MapObject
from rapport.perception.query import PhraseScorer, counted, wanted_by
from rapport.perception.vocabulary import Kind

_MAX_KINDS, _MAX_PLACES, _MAX_ROOMS = 24, 4, 12
_ROUND_M = 1.2  # how far from a spot a thing may be, and still be at it


def inventory(objects: Sequence[MapObject]) -> str:
    """Such as "a grey sofa and 2 chairs (red and green)", the largest first."""
    kinds: dict[str, list[MapObject]] = {}
    for one in sorted(objects, key=lambda one: -one.size_m):
        if one.kind or one.called:
            kinds.setdefault(one.name, []).append(one)
    parts = [_group(name, group) for name, group in kinds.items()]
    more = [f"{len(parts) - _MAX_KINDS} more kinds of thing"] * (len(parts) > _MAX_KINDS)
    return listed(parts[:_MAX_KINDS] + more) if parts else "nothing that I can name"


def _group(name: str, group: list[MapObject]) -> str:
    looks = list(dict.fromkeys(map(described, group)))
    if len(looks) == 1:
        return counted(looks[0], len(group))
    return f"{counted(name, len(group))} ({listed(list(dict.fromkeys(one.colour for one in group)))})"


def looked_in(looked: Sequence[str], asked: Sequence[str], template: str, seen: str = "") -> str:
    """`template` takes the rooms that were looked in. Those that were not are always owned up to."""
    missed = [room for room in asked if room not in looked]
    parts = [template.format(_some_rooms(looked)) + seen] if looked else []
    return ". ".join(parts + ([f"I could not get into {_some_rooms(missed)}"] if missed else []))


def _some_rooms(rooms: Sequence[str]) -> str:
    return listed([the(room) for room in rooms]) if len(rooms) <= _MAX_ROOMS else f"{len(rooms)} rooms"


def whereabouts(catalogue: Catalogue, one: MapObject) -> str:
    return f"{catalogue.landmark(one)} in {the(catalogue.room_of(one))}".strip()


def things_at(catalogue: Catalogue, place: str) -> tuple[list[MapObject], str]:
    """What is in a room, on a piece of furniture or round a spot, and the words for "there"."""
    floor = catalogue.floor
    if place in floor.rooms:
        return catalogue.present([place]), f"in {the(place)}"
    point, anchor = floor.point_of(place), catalogue.labels().get(place)
    others = [one for one in catalogue.present([str(floor.room_at(point))]) if one is not anchor]
    if anchor and (upon := [one for one in others if catalogue.support(one) is anchor]):
        return upon, f"on {the(place)}"
    return [one for one in others if math.dist(one.xy, point) < _ROUND_M], f"by {the(place)}"


def answer(
    step: Count | Describe | LastSeen, catalogue: Catalogue, pose: Pose, scorer: PhraseScorer | None = None
) -> str:
    """From the map as it stands."""
    if isinstance(step, LastSeen):
        return _last_seen(step.thing, catalogue, pose, scorer)
    places = [
        things_at(catalogue, place) for place in step.targets or [str(catalogue.floor.room_at(pose.xy))]
    ]
    if isinstance(step, Describe):
        return ". ".join(f"I saw {inventory(objects)} {there}" for objects, there in places)
    wanted = wanted_by(step.thing)
    shades = [word for word in wanted.head.split() if wanted_by(f"{word} one").colours] * bool(wanted.colours)
    name = " ".join([*shades, wanted.noun or "object"])
    found = [(catalogue.matching(wanted, pose, objects, scorer), there) for objects, there in places]
    total, how = (
        sum(len(some) for some, _ in found),
        step.thing.lower().partition(wanted.head)[2] * bool(wanted.relation),
    )
    number = f"1 {name}" if total == 1 and not name.endswith("s") else counted(name, total)
    if total and not wanted.noun:
        number = inventory([one for some, _ in found for one in some])
    if len(found) == 1 or not total:
        text = f"I saw {number}{how} {listed([there for _, there in found], 'or')}"
    else:
        text = f"I saw {number}{how}: {listed([f'{len(some)} {there}' for some, there in found if some])}"
    counted_here = [one for some, _ in found for one in some]
    rest = [
        one
        for one in catalogue.matching(wanted, pose, catalogue.present(), scorer)
        if one not in counted_here
    ]
    if rest and not step.targets:
        rooms = Counter(map(catalogue.room_of, rest))
        text += f". That makes {total + len(rest)} with {listed([f'{n} in {the(room)}' for room, n in rooms.items()])}"
    return text


def _last_seen(thing: str, catalogue: Catalogue, pose: Pose, scorer: PhraseScorer | None) -> str:
    wanted = wanted_by(thing)
    if found := chosen(catalogue.matching(wanted, pose, catalogue.present(), scorer), wanted, pose):
        found.sort(key=lambda one: -one.seen_at)
        places = [
            f"{counted(described(one), 1)} {whereabouts(catalogue, one)}" for one in found[:_MAX_PLACES]
        ]
        more = [f"{len(found) - _MAX_PLACES} more"] * (len(found) > _MAX_PLACES)
        others = f". I also saw {listed(places[1:] + more)}" if len(found) > 1 else ""
        return f"I last saw {places[0]}, {_ago(found[0].seen_at)}{others}"
    if gone := catalogue.matching(wanted, pose, [one for one in catalogue.map.objects if one.gone], scorer):
        one = max(gone, key=lambda one: one.seen_at)
        sighting = f"{counted(described(one), 1)} {whereabouts(catalogue, one)} {_ago(one.seen_at)}"
        return f"I saw {sighting}, but it had gone when I looked again"
    ranks = usual_rooms(wanted.kind, catalogue.floor) if wanted.kind else {}
    best = [the(room) for room, rank in ranks.items() if rank == min(ranks.values())][:_MAX_PLACES]
    guess = f" It would most likely be in {listed(best, 'or')}." if best else ""
    return f'I have not seen one.{guess} Say "find {thing}" and I\'ll look'


def usual_rooms(kind: Kind, floor: FloorPlan) -> dict[str, int]:
    """The rooms whose names suggest that kind of thing, each with its rank. 0 is the likeliest."""
    ranks: dict[str, int] = {}
    for name, room in floor.rooms.items():
        words = " ".join([name, *room.aliases]).lower().replace("_", " ").split()
        if fitting := [at for at, word in enumerate(kind.rooms) if word in words]:
            ranks[name] = fitting[0]
    return ranks


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit}{'s' * (seconds >= 2 * length)} ago"
    return "just now"
