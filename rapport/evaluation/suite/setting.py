"""What one task is written against: a world, a start in its hall, and the suite's wording."""

import math
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from num2words import num2words

from rapport.sim.buildings import world_named
from rapport.sim.world import ObjectEntry

Fields = dict[str, Any]
# Writes a task, or returns None if the setting has no clear case of it.
Writer = Callable[["Setting"], Fields | None]

_CLEARLY_M = 1.5
_LENGTHS = {
    "half a metre": 0.5,
    "{} metres": 2.0,
    "{} feet": 0.9144,
    "{} centimetres": 0.8,
    "a metre and a half": 1.5,
}
_COUNTS = {2.0: 2, 0.9144: 3, 0.8: 80}


@cache
def wording() -> dict[str, list[str]]:
    return dict(yaml.safe_load(Path(__file__).with_name("wording.yaml").read_text(encoding="utf-8")))


class Setting:
    def __init__(self, name: str, chance: random.Random) -> None:
        self.name, self.chance, self.world = name, chance, _world(name)
        self.floor = floor = self.world.floor
        x0, y0, x1, y1 = floor.rooms["hall"].box
        x = round(chance.uniform(x0 + 3.5, x1 - 3.5), 1)
        self.start = (x, round((y0 + y1) / 2, 2), chance.choice([0, 180]))
        self._rooms = [room for room in floor.rooms if room != "hall"]

    def rooms(self, count: int) -> list[str]:
        return self.chance.sample(self._rooms, count)

    def twins(self) -> tuple[str, str]:
        """The word that two rooms share, and one of the two."""
        nouns = [room.split()[-1] for room in self._rooms]
        noun = next(word for word in nouns if nouns.count(word) == 2 and word != "room")
        return noun, self.chance.choice([room for room in self._rooms if room.endswith(noun)])

    def chain(self) -> list[str] | None:
        """Three rooms with doors from one to the next, so that the hall is another way between the ends."""
        for middle in self._rooms:
            ends = [room for room in self.floor.connected(middle) if "hall" in self.floor.connected(room)]
            if len(ends) == 2:
                first, last = self.chance.sample(ends, 2)
                return [first, middle, last]
        return None

    def distances(self, room: str) -> tuple[float, float]:
        """From the start: in a straight line, and on foot."""
        here, there = self.start[:2], self.floor.point_of(room)
        return math.dist(here, there), self.floor.distance(here, there)

    def near_and_far(self) -> list[str] | None:
        """Two rooms that are in the same order by either measure."""
        near, far = self.rooms(2)
        gaps = [b - a for a, b in zip(self.distances(near), self.distances(far), strict=True)]
        return [near, far] if min(gaps) > _CLEARLY_M else None

    def things(self, room: str, kind: str) -> list[ObjectEntry]:
        return [
            one for one in self.world.objects if one.kind == kind and self.floor.room_at(_xy(one)) == room
        ]

    def length(self) -> tuple[str, float]:
        words, metres = self.chance.choice(list(_LENGTHS.items()))
        return words.format(self.number(_COUNTS.get(metres, 0))), metres

    def angle(self) -> tuple[str, str, int]:
        """In words, its side, and in degrees to the left."""
        degrees, side = (
            self.chance.choice([20, 30, 45, 60, 75, 90, 120, 135]),
            self.chance.choice(["left", "right"]),
        )
        return f"{self.number(degrees)} degrees", side, degrees if side == "left" else -degrees

    def number(self, value: int) -> str:
        return str(self.chance.choice([value, num2words(value)]))

    def plainly(self, key: str, **slots: Any) -> str:
        return self.chance.choice(wording()[key]).format(**slots)

    def say(self, key: str, **slots: Any) -> str:
        """As speech comes: some with a lead-in or a courtesy, some typed with care, some with no punctuation."""
        text, chance = self.plainly(key, **slots), self.chance
        if chance.random() < 0.35:
            text = f"{self.plainly('opener')} {text}"
        if chance.random() < 0.2:
            text = f"{text}, {self.plainly('closer')}"
        bare = text if key == "coordinates" else text.lower().replace(",", "").replace("?", "")
        return chance.choice([text, bare, text[0].upper() + text[1:]])

    def errands(self, without: list[str]) -> list[str]:
        """Distractors: trips to other rooms, and small things in between."""
        rooms = self.chance.sample([room for room in self._rooms if room not in without], 2)
        return [
            self.say("goto", a=rooms[0]),
            self.say("idle"),
            self.say("goto", a=rooms[1]),
            self.say("idle"),
        ]


_world = cache(world_named)


def _xy(entry: ObjectEntry) -> tuple[float, float]:
    return entry.at[0], entry.at[1]
