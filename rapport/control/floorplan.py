"""What the robot is given, as from a SLAM map: walls, doors and named places. It holds no furniture."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import csgraph_from_dense, shortest_path

WALL_THICKNESS_M = 0.1
# The Go1 is 0.36 m across its legs, and needs room to sway.
NARROWEST_DOOR_M = 0.6

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # x0, y0, x1, y1


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float  # radians

    @property
    def xy(self) -> Point:
        return self.x, self.y

    def ahead(self, forward_m: float, left_m: float = 0.0) -> Pose:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(
            self.x + cos * forward_m - sin * left_m, self.y + sin * forward_m + cos * left_m, self.yaw
        )

    def relative(self, point: Point) -> Point:
        """`point` in the robot's frame."""
        cos, sin, dx, dy = math.cos(self.yaw), math.sin(self.yaw), point[0] - self.x, point[1] - self.y
        return cos * dx + sin * dy, cos * dy - sin * dx


def wrapped(angle: float) -> float:
    return math.remainder(angle, math.tau)


def bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


def coordinates(point: Point, digits: int = 2) -> str:
    """The name by which a plan knows a point."""
    return f"({round(point[0], digits) + 0:g}, {round(point[1], digits) + 0:g})"


@dataclass(frozen=True)
class Room:
    box: Box
    aliases: tuple[str, ...] = ()

    @property
    def centre(self) -> Point:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    @property
    def area(self) -> float:
        return (self.box[2] - self.box[0]) * (self.box[3] - self.box[1])

    def nearest(self, point: Point, margin: float) -> Point:
        """The point nearest to `point` that lies this far inside."""
        x0, y0, x1, y1 = self.box
        return min(max(point[0], x0 + margin), x1 - margin), min(max(point[1], y0 + margin), y1 - margin)

    def holds(self, point: Point, margin: float = 0.0) -> bool:
        x0, y0, x1, y1 = self.box
        return x0 + margin <= point[0] <= x1 - margin and y0 + margin <= point[1] <= y1 - margin

    def outside_m(self, points: np.ndarray) -> np.ndarray:
        """How far each point is beyond the furthest of its sides; negative inside."""
        return np.maximum(self.box[:2] - points, points - self.box[2:]).max(-1)

    def shared_wall(self, other: Room) -> Box | None:
        """The stretch of wall that two rooms have in common, as a box with no thickness."""
        x0, y0 = max(self.box[0], other.box[0]), max(self.box[1], other.box[1])
        x1, y1 = min(self.box[2], other.box[2]), min(self.box[3], other.box[3])
        thin, long = sorted((x1 - x0, y1 - y0))
        return (x0, y0, x1, y1) if abs(thin) < 1e-6 < long else None


@dataclass(frozen=True)
class Door:
    rooms: tuple[str, str]
    at: Point
    width: float


@dataclass(frozen=True)
class FloorPlan:
    rooms: dict[str, Room]
    doors: tuple[Door, ...] = ()
    places: dict[str, Point] = field(default_factory=dict)
    # Where the objects that the camera has named stand. The object map keeps it up to date.
    things: dict[str, Point] = field(default_factory=dict, compare=False, repr=False)
    _door_distances: dict[frozenset[str], np.ndarray] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def bounds(self) -> Box:
        boxes = np.array([room.box for room in self.rooms.values()])
        return (*boxes[:, :2].min(0).tolist(), *boxes[:, 2:].max(0).tolist())

    @cached_property
    def walls(self) -> list[Box]:
        """Solid boxes. Rooms that share a wall give one, and doors are gaps."""
        lines: dict[tuple[int, float], list[Point]] = {}
        for x0, y0, x1, y1 in (room.box for room in self.rooms.values()):
            for along, across, span in (
                (0, y0, (x0, x1)),
                (0, y1, (x0, x1)),
                (1, x0, (y0, y1)),
                (1, x1, (y0, y1)),
            ):
                lines.setdefault((along, round(across, 6)), []).append(span)
        half, walls = WALL_THICKNESS_M / 2, []
        for (along, across), spans in lines.items():
            doors = [door for door in self.doors if abs(door.at[1 - along] - across) < 1e-6]
            gaps = [(door.at[along] - door.width / 2, door.at[along] + door.width / 2) for door in doors]
            for low, high in _solid([(low - half, high + half) for low, high in spans], gaps):
                walls.append(
                    (across - half, low, across + half, high)
                    if along
                    else (low, across - half, high, across + half)
                )
        return walls

    def room_at(self, point: Point) -> str | None:
        return next((name for name, room in self.rooms.items() if room.holds(point)), None)

    def point_of(self, name: str) -> Point:
        """Where a room's middle, a place, a thing or `coordinates(...)` is."""
        if name in self.rooms:
            return self.rooms[name].centre
        if name in self.places:
            return self.places[name]
        if name in self.things:
            return self.things[name]
        x, y = name.strip("()").split(",")
        return float(x), float(y)

    def neighbours(self, name: str) -> list[str]:
        return [other for other, room in self.rooms.items() if self.rooms[name].shared_wall(room)]

    def connected(self, name: str) -> list[str]:
        return [room for door in self.doors if name in door.rooms for room in door.rooms if room != name]

    def wall_distance(self, points: np.ndarray) -> np.ndarray:
        walls, points = np.array(self.walls), points[:, None]
        outside = np.maximum(np.maximum(walls[:, :2] - points, points - walls[:, 2:]), 0)
        return np.linalg.norm(outside, axis=-1).min(1)

    def distance(self, start: Point, end: Point, banned: Collection[str] = ()) -> float:
        """The walk from door to door, in metres, with no furniture. It is infinite if there is no way."""
        first, last = self.room_at(start), self.room_at(end)
        if first is None or last is None:
            return math.inf
        if first == last:
            return math.dist(start, end)
        between = self._between_doors(frozenset(banned) - {first})
        ways = (
            math.dist(start, self.doors[out].at) + between[out, into] + math.dist(self.doors[into].at, end)
            for out in self._doors_of[first]
            for into in self._doors_of[last] * (last not in banned)
        )
        return float(min(ways, default=math.inf))

    @cached_property
    def _doors_of(self) -> dict[str, list[int]]:
        wide = [(at, door) for at, door in enumerate(self.doors) if door.width >= NARROWEST_DOOR_M]
        return {name: [at for at, door in wide if name in door.rooms] for name in self.rooms}

    def _between_doors(self, banned: frozenset[str]) -> np.ndarray:
        if banned not in self._door_distances:
            direct = np.full((len(self.doors) + 1,) * 2, np.inf)
            for name in self.rooms.keys() - banned:
                for a, b in combinations(self._doors_of[name], 2):
                    direct[a, b] = math.dist(self.doors[a].at, self.doors[b].at)
            if len(self._door_distances) > 64:
                self._door_distances.clear()
            self._door_distances[banned] = shortest_path(
                csgraph_from_dense(direct, null_value=np.inf), directed=False
            )
        return self._door_distances[banned]


def _solid(spans: list[Point], gaps: list[Point]) -> Iterator[Point]:
    """The union of `spans`, less `gaps`."""
    start = None
    for edge in sorted({edge for span in spans + gaps for edge in span}):
        inside = [any(low <= edge + 1e-6 < high for low, high in group) for group in (spans, gaps)]
        if inside == [True, False]:
            start = edge if start is None else start
        elif start is not None:
            yield start, edge
            start = None
