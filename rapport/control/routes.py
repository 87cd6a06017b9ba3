"""Reasoning about distances on the floor plan: tours, travel times, speeds and conditions."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from rapport.control.floorplan import FloorPlan, Point
from rapport.control.steps import MAX_SPEED_M_S, MIN_SPEED_M_S, If, Speed

NORMAL_SPEED_M_S = 0.6
_PACES_M_S = {"slow": 0.3, "normal": NORMAL_SPEED_M_S, "fast": MAX_SPEED_M_S}
_EXACT_TOUR_STOPS = 10
_AT_PLACE_M = 0.75
# Fitted to the trips of benchmarks/navigation.py: corners and doors stretch a walk, and it starts with a turn.
_DETOUR, _OVERHEAD_S = 1.12, 3.0


def speed_after(step: Speed, before_m_s: float) -> float:
    change = {"slower": 1 / 1.5, "faster": 1.5}.get(step.pace or "", 1.0)
    speed = step.m_per_s or _PACES_M_S.get(step.pace or "", before_m_s * change)
    return round(min(max(speed, MIN_SPEED_M_S), MAX_SPEED_M_S), 2)


def travel_time_s(metres: float, speed_m_s: float) -> float:
    return _DETOUR * metres / speed_m_s + _OVERHEAD_S


def is_at(floor: FloorPlan, point: Point, name: str) -> bool:
    if name in floor.rooms:
        return floor.room_at(point) == name
    return math.dist(point, floor.point_of(name)) < _AT_PLACE_M


def holds(test: If, floor: FloorPlan, point: Point, speed_m_s: float, banned: Collection[str]) -> bool:
    metres = floor.distance(point, floor.point_of(test.target), banned)
    if test.than is not None:
        within = metres < floor.distance(point, floor.point_of(test.than), banned)
    elif test.metres is not None:
        within = metres <= test.metres
    elif test.seconds is not None:
        within = travel_time_s(metres, speed_m_s) <= test.seconds
    else:
        within = is_at(floor, point, test.target)
    return within != test.negated


def shortest_tour(
    floor: FloorPlan, start: Point, stops: Sequence[str], banned: Collection[str] = ()
) -> list[int]:
    """The order of `stops` with the shortest walk: exact up to ten of them, nearest first beyond."""
    points = [*(floor.point_of(name) for name in stops), start]
    legs = np.minimum([[floor.distance(a, b, banned) for b in points[:-1]] for a in points], 1e6).tolist()
    if len(stops) > _EXACT_TOUR_STOPS:
        order = [len(stops)]
        while left := [stop for stop in range(len(stops)) if stop not in order]:
            order.append(min(left, key=legs[order[-1]].__getitem__))
        return order[1:]
    # Held-Karp: the best walk for each set of stops made and the last of them.
    best: dict[tuple[int, int], tuple[float, list[int]]] = {(0, len(stops)): (0.0, [])}
    for _ in stops:
        longer: dict[tuple[int, int], tuple[float, list[int]]] = {}
        for (made, last), (length, order) in best.items():
            for stop in range(len(stops)):
                key, total = (made | 1 << stop, stop), length + legs[last][stop]
                if key[0] != made and (key not in longer or total < longer[key][0]):
                    longer[key] = total, [*order, stop]
        best = longer
    return min(best.values())[1]
