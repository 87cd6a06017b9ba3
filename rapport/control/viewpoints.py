"""Where to stand to see something, or to be next to it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import label
from scipy.spatial.distance import cdist

from rapport.control.driver import Driver
from rapport.control.floorplan import Point
from rapport.control.planner import TIGHT_M, surcharges
from rapport.perception.objects import MapObject

_EYE_M = 1.05
_ROOM_TO_TURN_M, _PASSING_M = 0.47, 1.2
_HEIGHT_CELL_M = 0.1
_ALONG = np.linspace(0.08, 0.95, 16)[:, None]


def viewing_distance_m(one: MapObject) -> float:
    """From its middle, for the whole of it to be in the picture and as large as it can be."""
    to_front = max(
        0.8 if one.resting else 1.05, 0.7 * one.footprint.width_m, 2.6 * (one.bounds[1, 2] - _EYE_M)
    )
    return float(to_front + one.footprint.depth_m / 2 + 0.1)


def viewpoint(
    driver: Driver,
    target: np.ndarray,
    width_m: float,
    distance_m: float,
    others: Sequence[MapObject],
    tried: Sequence[Point] = (),
) -> Point | None:
    """A spot about `distance_m` from a point in space, with none of `others` in between, at a new angle."""
    spots, cost = _spots(driver, (target[0], target[1]))
    if not len(spots):
        return None
    away = spots - target[:2]
    ranges = np.linalg.norm(away, axis=1)
    towards = away / np.maximum(ranges, 1e-6)[:, None]
    cost += np.where(ranges < distance_m, 3.0, 1.0) * np.abs(ranges - distance_m)
    cost += 3 * _blocked(spots, towards, target, width_m, others)
    room = driver.floor.rooms[str(driver.floor.room_at((target[0], target[1])))]
    inwards = room.centre - target[:2]  # things mostly face the middle of their room
    cost -= 0.5 * towards @ inwards / max(float(np.linalg.norm(inwards)), 1.0)
    for earlier in tried:
        if abs(math.dist(earlier, target[:2]) - distance_m) < 0.8:
            cost += 1.2 * (towards @ (earlier - target[:2]) > 0.85 * math.dist(earlier, target[:2]))
    return _point(spots[cost.argmin()])


def beside(driver: Driver, one: MapObject, gap_m: float) -> Point | None:
    """The spot nearest to the object that leaves `gap_m` from the robot's middle to its edge."""
    spots, cost = _spots(driver, one.xy)
    cost += 1.5 * np.linalg.norm(spots - one.xy, axis=1) + 10 * np.maximum(
        gap_m - one.footprint.outside_m(spots), 0
    )
    return _point(spots[cost.argmin()]) if len(spots) else None


def aside(driver: Driver, person: Point) -> Point | None:
    """A spot off the person's ways out, or None if the robot is off them already.

    From a doorway that they are close to, it may be in the room behind, and then off the ways on from that door too.
    """
    floor, here = driver.floor, driver.pose.xy
    starts = {str(floor.room_at(person)): person}
    for door in floor.doors:
        if (
            math.dist(door.at, here) < 0.7
            and math.dist(door.at, person) < 1.6
            and floor.room_at(person) in door.rooms
        ):
            starts = dict.fromkeys(door.rooms, door.at) | starts
    lines = [(start, door.at) for room, start in starts.items() for door in floor.doors if room in door.rooms]
    in_rooms = (_spots(driver, floor.rooms[room].nearest(here, 0.3)) for room in starts)
    spots, cost = map(np.concatenate, zip(*in_rooms, strict=True))
    if not (lines and len(spots)):
        return None
    ways = np.concatenate([np.linspace(*line, 40) for line in lines])
    wanting = np.maximum(_PASSING_M - cdist([here, *spots], ways).min(axis=1), 0)
    past_them = cdist([person], (here + _ALONG[..., None] * (spots - here)).reshape(-1, 2)).reshape(
        len(_ALONG), -1
    )
    cost += 20 * np.maximum(0.7 - past_them.min(axis=0), 0) + np.linalg.norm(spots - here, axis=1)
    best = (0.3 * cost + 4 * wanting[1:]).argmin()
    return _point(spots[best]) if wanting[0] > wanting[1 + best] + 0.1 else None


def _point(spot: np.ndarray) -> Point:
    return float(spot[0]), float(spot[1])


def _spots(driver: Driver, near: Point) -> tuple[np.ndarray, np.ndarray]:
    """Where the robot can get to in the room of `near`, and a cost for the walk and for being cramped."""
    floor, grid, here = driver.floor, driver.map, driver.pose.xy
    free = (grid.clearance >= TIGHT_M) & np.isfinite(surcharges(floor, grid, driver.banned, here))
    areas = label(free, np.ones((3, 3)))[0]
    own = areas[grid.window((here[0] - 0.2, here[1] - 0.2, here[0] + 0.2, here[1] + 0.2))]
    box = np.array(floor.rooms[str(floor.room_at(near))].box) + np.array([0.3, 0.3, -0.3, -0.3])
    box = np.clip(box, np.tile(near, 2) - 4, np.tile(near, 2) + 4)
    rows, columns = grid.window(tuple(box))
    usable = np.isin(areas[rows, columns], own[own > 0]) & (grid.clearance[rows, columns] > TIGHT_M + 0.08)
    cells = 2 * np.argwhere(usable[::2, ::2]) + np.array([rows.start, columns.start])
    spots = grid.points(cells)
    cramped = 12 * np.maximum(_ROOM_TO_TURN_M - grid.clearance[tuple(cells.T)], 0)
    return spots, cramped + 0.15 * np.linalg.norm(spots - here, axis=1)


def _blocked(
    spots: np.ndarray, towards: np.ndarray, target: np.ndarray, width_m: float, others: Sequence[MapObject]
) -> np.ndarray:
    """For each spot, the share of three lines of sight that pass lower than the top of something."""
    if not others:
        return np.zeros(len(spots))
    points = np.concatenate([one.points for one in others])
    origin, side = target[:2] - 6, int(12 / _HEIGHT_CELL_M)

    def cells(xy: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(np.moveaxis(np.clip((xy - origin) / _HEIGHT_CELL_M, 0, side - 1).astype(int), -1, 0))

    tops = np.zeros((side, side))
    np.maximum.at(tops, cells(points[:, :2]), points[:, 2])
    across = np.array([-0.35, 0, 0.35])[:, None, None, None] * width_m * towards[:, ::-1] * (1, -1)
    lines = spots + _ALONG[..., None] * (target[:2] + across - spots)
    return (tops[cells(lines)] > _EYE_M + _ALONG * (target[2] - _EYE_M)).any(1).mean(0)
