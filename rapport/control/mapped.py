"""A floor plan from an occupancy map. It is cut into rooms where it narrows, so they may have any shape."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from skimage.morphology import local_maxima, reconstruction
from skimage.segmentation import expand_labels, watershed

from rapport.control.floorplan import Box, Door, FloorPlan, Point, Room
from rapport.control.mapfile import Raster
from rapport.control.occupancy import CELL_M

_NARROWING = 0.8  # a doorway is at most this share of the width on each side of it
_LEAST_ROOM_M, _FURNITURE_M = 0.35, 1.0  # the radius that a room holds; an island too small to be a wall
_WALL_CELLS, _REACH_CELLS = 2, 6


class Label(NamedTuple):
    """A room that the user has named: by a box, or else by a point in it."""

    box: Box | None
    at: Point | None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MappedRoom(Room):
    """`box` only bounds it."""

    depth_m: Raster = field(repr=False)  # how far inside it each cell is; negative outside
    middle: Point
    floor_m2: float

    @property
    def centre(self) -> Point:
        return self.middle

    @property
    def area(self) -> float:
        return self.floor_m2

    def holds(self, point: Point, margin: float = 0.0) -> bool:
        return bool(self.depth_m.at(point) > margin)

    def outside_m(self, points: np.ndarray) -> np.ndarray:
        return np.maximum(-self.depth_m.at(points), super().outside_m(points))

    def shared_wall(self, other: Room) -> Box | None:
        return None


@dataclass(frozen=True, kw_only=True)
class MappedFloor(FloorPlan):
    numbers: Raster = field(repr=False)  # of the room that each cell is in, from 1; it reaches into the walls
    clearance_m: Raster = field(repr=False)

    @cached_property
    def walls(self) -> list[Box]:
        """Whatever borders the floor, be it occupied or unknown."""
        free = self.clearance_m.cells > 0
        solid = ndimage.maximum_filter(free, 2 * _WALL_CELLS + 1) & ~free
        return [_box(self.numbers, spans) for spans in _rectangles(solid)]

    def room_at(self, point: Point) -> str | None:
        return self._names[int(self.numbers.at(point))]

    def neighbours(self, name: str) -> list[str]:
        own = self.numbers.cells == self._names.index(name)
        touching = np.unique(self.numbers.cells[ndimage.binary_dilation(own) & ~own])
        return [str(self._names[number]) for number in touching if number]

    def wall_distance(self, points: np.ndarray) -> np.ndarray:
        return np.maximum(self.clearance_m.at(points) - CELL_M / 2, 0)

    @cached_property
    def _names(self) -> list[str | None]:
        return [None, *self.rooms]


def mapped_floor(raster: Raster, labels: Mapping[str, Label], places: dict[str, Point]) -> MappedFloor:
    """Rooms that have no label are "area 1" and so on, largest first. Raises `ValueError`."""
    free = ndimage.binary_opening(raster.cells, np.ones((3, 3)))  # stray rays through windows are no floor
    islands, _ = ndimage.label(~free)
    sides_m = [
        CELL_M * max(span.stop - span.start for span in spans) for spans in ndimage.find_objects(islands)
    ]
    bare = (np.array([0, *sides_m]) < _FURNITURE_M)[islands]
    width_m = ndimage.distance_transform_edt(bare) * CELL_M
    numbers = _labelled(Raster(_areas(width_m), raster.corner), width_m, labels)
    free &= numbers > 0
    clearance = Raster(ndimage.distance_transform_edt(free) * CELL_M, raster.corner)
    spare = (name for n in count(1) if (name := f"area {n}") not in (*labels, *places))
    names = [*labels, *(next(spare) for _ in range(numbers.max() - len(labels)))]
    reaching = Raster(expand_labels(numbers, _REACH_CELLS), raster.corner)
    aliases = [label.aliases for label in labels.values()] + [()] * len(names)
    rooms: dict[str, Room] = {
        name: _room(name, reaching, number, clearance, aliases[number - 1])
        for number, name in enumerate(names, 1)
    }
    if not rooms:
        raise ValueError("the map has no floor that is wide enough for the robot. Is its resolution right?")
    doors = tuple(_doors(numbers, clearance, names))
    return MappedFloor(rooms, doors, places, numbers=reaching, clearance_m=clearance)


def _areas(width_m: np.ndarray) -> np.ndarray:
    """A watershed from each peak of the width that a narrowing parts from all higher ones."""
    height = np.log(np.maximum(width_m, _LEAST_ROOM_M * _NARROWING))
    peaks = local_maxima(reconstruction(height + math.log(_NARROWING), height)) & (width_m > _LEAST_ROOM_M)
    markers, _ = ndimage.label(peaks, np.ones((3, 3)))
    return np.asarray(watershed(-width_m, markers, mask=width_m > 0))


def _labelled(areas: Raster, width_m: np.ndarray, labels: Mapping[str, Label]) -> np.ndarray:
    """The labels get the first numbers. An area goes to them if it has their point, or is half in their boxes."""
    markers, claimed = np.zeros(areas.cells.shape, int), {0}
    points = np.moveaxis(np.indices(markers.shape) + 0.5, 0, -1) * CELL_M + areas.corner
    nearest_m = np.full(markers.shape, np.inf)
    for number, (name, label) in enumerate(labels.items(), 1):
        if label.box:
            inside = (Room(label.box).outside_m(points) <= 0) & (areas.cells > 0)
            markers[inside], nearest_m[inside] = number, -1
        elif label.at:
            if not (area := int(areas.at(label.at))):
                raise ValueError(f"rooms.{name}: {list(label.at)} is not on the map's free floor")
            away_m = np.linalg.norm(points - label.at, axis=-1)
            nearer = (areas.cells == area) & (away_m < nearest_m)
            markers[nearer], nearest_m[nearer] = number, away_m[nearer]
    sizes = np.bincount(areas.cells.ravel())
    left = np.bincount(areas.cells[markers == 0], minlength=len(sizes))
    claimed |= set(np.flatnonzero(left <= sizes / 2).tolist())
    unclaimed = [area for area in np.argsort(-left, kind="stable").tolist() if area not in claimed]
    renumbered = np.zeros(len(sizes), int)
    renumbered[unclaimed] = len(labels) + 1 + np.arange(len(unclaimed))
    markers = np.where(markers > 0, markers, renumbered[areas.cells])
    return np.asarray(watershed(-width_m, markers, mask=areas.cells > 0))


def _room(name: str, numbers: Raster, number: int, clearance: Raster, aliases: tuple[str, ...]) -> MappedRoom:
    own = numbers.cells == number
    if not (floor := own & (clearance.cells > 0)).any():
        raise ValueError(f"rooms.{name}: none of the map's free floor is in it")
    spans = ndimage.find_objects(own.view(np.uint8))[0]
    margin = 2 * _REACH_CELLS
    inside = np.pad(own[spans], margin)
    depth = (ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)) * CELL_M
    roomy = np.minimum(depth[margin:-margin, margin:-margin], clearance.cells[spans])
    best = np.argwhere(roomy >= 0.9 * roomy.max())
    middle = best[np.linalg.norm(best - np.argwhere(floor[spans]).mean(0), axis=1).argmin()]
    box = _box(numbers, spans)
    return MappedRoom(
        box,
        aliases,
        depth_m=Raster(depth.astype(np.float32), (box[0] - margin * CELL_M, box[1] - margin * CELL_M)),
        middle=numbers.point(middle + [span.start for span in spans]),
        floor_m2=float(floor.sum() * CELL_M**2),
    )


def _doors(numbers: np.ndarray, clearance: Raster, names: list[str]) -> Iterator[Door]:
    """The widest spot of each stretch where two rooms meet."""
    beside = ndimage.maximum_filter(numbers, 3)
    meeting = (beside != numbers) & (numbers > 0) & (clearance.cells > 0)
    for first, second in np.unique([numbers[meeting], beside[meeting]], axis=1).T:
        stretches, found = ndimage.label(meeting & (numbers == first) & (beside == second), np.ones((3, 3)))
        cells = np.argwhere(stretches)
        for stretch in range(1, found + 1):
            own = cells[stretches[tuple(cells.T)] == stretch]
            widest = own[clearance.cells[tuple(own.T)].argmax()]
            width_m = 2 * float(clearance.cells[tuple(widest)]) - CELL_M
            yield Door((names[first - 1], names[second - 1]), clearance.point(widest), round(width_m, 2))


def _box(raster: Raster, spans: tuple[slice, ...]) -> Box:
    low, high = ([getattr(span, end) - 0.5 for span in spans] for end in ("start", "stop"))
    return *raster.point(tuple(low)), *raster.point(tuple(high))


def _rectangles(solid: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Runs along y, joined along x where they are the same."""
    edges = np.argwhere(np.diff(solid, axis=1, prepend=False, append=False))
    runs = sorted(zip(edges[::2, 1].tolist(), edges[1::2, 1].tolist(), edges[::2, 0].tolist(), strict=True))
    for (low, high, _), same in groupby(enumerate(runs), lambda one: (*one[1][:2], one[1][2] - one[0])):
        xs = [run[2] for _, run in same]
        yield slice(xs[0], xs[-1] + 1), slice(low, high)
