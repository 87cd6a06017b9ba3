"""Grounds a phrase in the floor plan: "the nearer office", "the room next to the lab", "x 5, y 2"."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from text_to_num import alpha2digit

from rapport.agent.names import Names, Words, words_of
from rapport.control.floorplan import FloorPlan, Point, Pose, bearing, coordinates

COMPASS_DEG = {"east": 0, "northeast": 45, "north": 90, "northwest": 135}
COMPASS_DEG |= {"west": 180, "southwest": -135, "south": -90, "southeast": -45}
ORDINALS = {"former": 0, "latter": -1, "last": -1}
ORDINALS |= {f"{n}{ending}": n - 1 for n in range(1, 10) for ending in ("", "st", "nd", "rd", "th")}

_NEAR = {"nearest", "nearer", "closest", "closer", "quicker", "quickest", "near", "nearby", "close"}
_NEAR |= {"shorter", "shortest", "sooner", "soonest"}
_FAR = {"farthest", "farther", "furthest", "further", "far", "longer"}
_SIZES = dict.fromkeys(("big", "bigger", "biggest", "large", "larger", "largest"), 1)
_SIZES |= dict.fromkeys(("small", "smaller", "smallest", "little"), -1)
_ANY = {"any", "either", "whichever", "whatever", "choose", "pick", "mind", "matter"}
_EVERY = {"both", "all", "every", "each", "everywhere"}
_SELECTORS = {*_NEAR, *_FAR, *_SIZES, *_ANY, *_EVERY, *COMPASS_DEG, *ORDINALS, "other", "left", "right"}
_GENERIC = {"room", "one", "place", "area", "space", "spot", "option", "number", "side", "rooms", "ones"}
_IDLE = set(
    "a is of to in on at you me that thats which ever them those away here from usual i dont doesnt up".split()
)
_IDLE |= set("middle center inside this same as before time it its located back".split())
_IDLE |= set("walk way trip route re are can reach has takes out between".split())
_RELATION = re.compile(
    r" (next to|next door to|beside|adjacent to|opposite|across from|by|near|(?:closest|closer|nearest|nearer) to|"
    r"(?:farthest|furthest|farther|further)(?: away)? from|(?:north|south|east|west) of) (?!you\b|here\b|me\b)"
)
_NUMBERS = (re.compile(r"-?\d*\.?\d+"), re.compile(r"-?\d+(?:,\d+)?"))
_COORDINATE_WORDS = set(
    "the at x y and position point coordinate coordinates location m is equals comma".split()
)
_CLEARLY_M = 0.3


@dataclass(frozen=True)
class Match:
    names: list[str]
    every: bool = False  # all of them are meant, not one
    sure: bool = True  # no word of the phrase went unexplained


@dataclass(frozen=True)
class Viewpoint:
    """What a phrase is relative to."""

    at: Point
    yaw: float
    start: Point
    recent: tuple[str, ...] = ()  # places lately spoken of, the latest last
    options: tuple[str, ...] = ()  # places lately set side by side, in the order said


class Places:
    def __init__(self, floor: FloorPlan, names: Names) -> None:
        self.floor, self.names = floor, names

    def find(self, phrase: str, view: Viewpoint) -> Match | None:
        if phrase in self.names.all:
            return Match([phrase])
        if point := point_in(phrase):
            return Match([coordinates(point)])
        words = self._words(phrase)
        if named := self.names.exactly(words, self.names.all):
            return Match(named)
        return self._pointed_at(" ".join(words), view) or self._described(words, self.names.all, view)

    def find_place(self, phrase: str, view: Viewpoint) -> Match | None:
        """On the floor plan alone, and by words that do not point back at what was said before."""
        return Places(self.floor, self.names).find(phrase, replace(view, recent=(), options=()))

    def among_options(self, phrase: str, view: Viewpoint) -> Match | None:
        """An answer such as "the second one", "the nearer" or "north"."""
        words = self._words(phrase)
        if named := self.names.exactly(words, self.names.all):
            return Match(named) if set(named) <= set(view.options) else None
        match = self._described(words, list(view.options), view) if words else None
        return match if match and match.sure else None

    def _words(self, phrase: str) -> Words:
        return tuple(self.names.mended(word, _SELECTORS) for word in words_of(phrase))

    def _pointed_at(self, phrase: str, view: Viewpoint) -> Match | None:
        if phrase in ("there", "over there", "it", "that", "that room", "that place", "that one"):
            return Match([view.recent[-1]]) if view.recent else None
        if phrase in ("here", "you", "me", "this room", "this place", "this spot"):
            return Match([self.floor.room_at(view.at) or coordinates(view.at)])
        if phrase in ("home", "start", "starting point", "start position", "beginning"):
            return Match([coordinates(view.start)])
        return None

    def _described(self, words: Words, among: list[str], view: Viewpoint) -> Match | None:
        text = re.sub(r"\bless (?:far|time)\b", "nearer", " ".join(words))
        words = tuple(text.split())
        if relation := _RELATION.search(f" {text}"):
            return self._related(
                tuple(text[: relation.start()].split()), relation[1], text[relation.end() - 1 :], among, view
            )
        if words[:1] == ("not",):
            excluded = self._described(words[1:], among, view)
            left = [name for name in among if excluded and name not in excluded.names]
            return Match(left) if left and among is not self.names.all else None
        if len(parts := re.split(r" (?:or|and) ", text)) > 1 and not self.names.knows("and"):
            choosing = {*_NEAR, *_FAR, *_ANY, *_EVERY} & set(words)
            found = [
                self._described(tuple(w for w in p.split() if w not in choosing), among, view) for p in parts
            ]
            if not all(found):
                return None
            names = list(dict.fromkeys(name for match in found if match for name in match.names))
            return self._selected(Match(names, sure=all(m and m.sure for m in found)), sorted(choosing), view)
        return self._named(words, among, view)

    def _named(self, words: Words, among: list[str], view: Viewpoint) -> Match | None:
        knows = self.names.knows
        every = any(
            word == "rooms" or (word[-1] == "s" and not knows(word) and knows(word[:-1])) for word in words
        )
        words = tuple(
            word[:-1] if word[-1] == "s" and not knows(word) and knows(word[:-1]) else word for word in words
        )
        content = [word for word in words if word not in _SELECTORS | _GENERIC | _IDLE]
        selectors, sure = [word for word in words if word in _SELECTORS], True
        if every and "2" in selectors:  # "the two offices"
            selectors.remove("2")
        if content:
            names = self.names.exactly(tuple(content), among) * (not selectors) or self.names.containing(
                content, among
            )
            if not names and not any(word.isdigit() or len(word) == 1 for word in content):
                names, sure = self.names.containing(content[-1:], among), False  # "the red office"
        elif not selectors and not {"room", "rooms", "one"} & set(words):
            return None
        elif among is self.names.all:
            names = self._implied(words, view)
        else:
            names = among
        return self._selected(Match(names, every, sure), selectors, view) if names else None

    def _implied(self, words: Words, view: Viewpoint) -> list[str]:
        """What "the other one" or "the nearest room" chooses from."""
        if {"room", "rooms", "everywhere"} & set(words) and "other" not in words:
            here = self.floor.room_at(view.at) if _NEAR & set(words) else None
            return [room for room in self.floor.rooms if room != here]
        if view.options and (not view.recent or view.recent[-1] in view.options):
            return list(view.options)
        alike = self.names.like(view.recent[-1]) if view.recent else []
        named = [word for word in words if word in _SELECTORS and self.names.knows(word)]
        return alike if len(alike) > 1 else self.names.containing(named, self.names.all) * bool(named)

    def _selected(self, match: Match, selectors: list[str], view: Viewpoint) -> Match | None:
        comparing = bool({*_NEAR, *_FAR, *_SIZES, *COMPASS_DEG} & set(selectors))
        for word in selectors:
            if word in _EVERY:
                match = replace(match, every=True)
            elif named := self.names.containing([word], match.names):
                match = replace(match, names=named)
            elif word not in _ANY or not comparing:
                names = self._select(word, match.names, view)
                if names == [] or (names is None and word.isdigit()):
                    return None
                match = replace(match, names=names or match.names, sure=match.sure and names is not None)
        return match

    def _select(self, word: str, names: list[str], view: Viewpoint) -> list[str] | None:
        """The names that `word` picks out, or None if it says nothing about them."""
        floor = self.floor
        if word in _ANY or word in _NEAR or word in _FAR:
            away = {name: floor.distance(view.at, floor.point_of(name)) for name in names}
            reachable = [name for name in names if math.isfinite(away[name])] or names
            return [(max if word in _FAR else min)(reachable, key=away.__getitem__)]
        if word == "other":
            known = [name for name in (str(floor.room_at(view.at)), *view.recent) if name in names]
            return [name for name in names if name not in known[-1:]]
        if word in ORDINALS:
            listed = set(names) <= set(view.options) and ORDINALS[word] < len(view.options)
            return [view.options[ORDINALS[word]]] if listed else None
        if len(names) == 1:
            return None
        if word in _SIZES:
            return _best(
                names, lambda name: _SIZES[word] * floor.rooms[name].area if name in floor.rooms else 0
            )
        if word in COMPASS_DEG and all(set(words_of(name)) & COMPASS_DEG.keys() for name in names):
            return None  # they are named by the compass, and none of them by this point of it
        angle = (
            math.radians(COMPASS_DEG[word])
            if word in COMPASS_DEG
            else view.yaw + math.pi / (2 if word == "left" else -2)
        )
        return _best(names, lambda name: Pose(0, 0, angle).relative(floor.point_of(name))[0])

    def _related(
        self, head: Words, relation: str, other: str, among: list[str], view: Viewpoint
    ) -> Match | None:
        anchor = self.find(other, view)
        match = self._named(head if set(head) - _IDLE else ("room",), among, view)
        if anchor is None or match is None:
            return None
        floor, names = self.floor, []
        for landmark in anchor.names:
            there = replace(view, at=floor.point_of(landmark))
            others = [name for name in match.names if name != landmark]
            word, room = relation.split()[0], floor.room_at(there.at)
            beside = [
                name
                for name in others
                if room and floor.room_at(floor.point_of(name)) in (room, *floor.neighbours(room))
            ]
            if word in COMPASS_DEG:
                angle = math.radians(COMPASS_DEG[word])
                ahead = [
                    name for name in others if math.cos(bearing(there.at, floor.point_of(name)) - angle) > 0.7
                ]
                names += [name for name in ahead if name in beside] or ahead
            elif others and (word in _FAR or (word in _NEAR and (word != "near" or not beside))):
                names += self._select(word, others, there) or []
            else:
                names += beside if word not in ("opposite", "across") else others
        return Match(list(dict.fromkeys(names)), match.every, match.sure and anchor.sure) if names else None


def _best(names: list[str], score: Callable[[str], float]) -> list[str]:
    top = max(map(score, names))
    return [name for name in names if score(name) > top - _CLEARLY_M]


def point_in(phrase: str) -> Point | None:
    text = re.sub(r"(?:minus|negative|−) ?", "-", alpha2digit(phrase.lower(), "en", 0))
    letters = re.findall(r"[^\W\d_]+", text)
    if set(letters) <= _COORDINATE_WORDS:
        for pattern in _NUMBERS:
            numbers = [float(number.replace(",", ".")) for number in pattern.findall(text)]
            if len(numbers) == 2:
                swapped = [letter for letter in letters if letter in ("x", "y")] == ["y", "x"]
                return (numbers[1], numbers[0]) if swapped else (numbers[0], numbers[1])
    return None
