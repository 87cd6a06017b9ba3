"""Paths over the occupancy map, by scikit-image's minimum-cost search."""

from collections.abc import Collection

import numpy as np
from scipy.ndimage import uniform_filter1d
from skimage.graph import MCP_Geometric

from rapport.control.floorplan import FloorPlan, Point, Room
from rapport.control.occupancy import CELL_M, OccupancyMap

# Clearances of the robot's middle: the least that it fits in lengthwise, and enough to turn on the spot.
TIGHT_M, ROOMY_M = 0.27, 0.55
BANNED_SPOT_M = 0.75
_BANNED_MARGIN_M = 0.2
_DOOR_COST_M = 3.0
_LEAVING_COST = 30.0
_SPOT_TOLERANCE_M = 0.7


def surcharges(floor: FloorPlan, grid: OccupancyMap, banned: Collection[str], start: Point) -> np.ndarray:
    """Extra cost of each cell, for doors and bans.

    Doors cost a few metres, so that the robot keeps to the corridor and does not cut through an office.
    A banned area that the robot stands in is dear, so that it leaves quickly.
    """
    cost = np.zeros(grid.clearance.shape, np.float32)
    for door in floor.doors:
        across = floor.rooms[door.rooms[0]].shared_wall(floor.rooms[door.rooms[1]])
        if across:
            cost[grid.window(across)] = _DOOR_COST_M / CELL_M
    for name in banned:
        if name in floor.rooms:
            area, margin = floor.rooms[name], _BANNED_MARGIN_M
        else:
            area, margin = Room(floor.point_of(name) * 2), BANNED_SPOT_M
        points = grid.points(np.moveaxis(np.indices(cost.shape), 0, -1))
        inside = area.outside_m(np.array(start)) <= margin + CELL_M
        cost[area.outside_m(points) <= margin + CELL_M / 2] += _LEAVING_COST if inside else np.inf
    return cost


def plan_path(
    floor: FloorPlan, grid: OccupancyMap, start: Point, goal: str, extra: np.ndarray
) -> np.ndarray | None:
    """Points about a cell apart from `start` to the best free spot for `goal`, or None if there is no way."""
    cost = 1 + 12 * (np.maximum(ROOMY_M - grid.clearance, 0) / (ROOMY_M - TIGHT_M)) ** 2 + extra
    cost[grid.clearance < TIGHT_M] = np.inf
    near = grid.window((start[0] - 0.2, start[1] - 0.2, start[0] + 0.2, start[1] + 0.2))
    cost[near] = np.where(np.isinf(cost[near]) & (grid.clearance[near] > 0.12), _LEAVING_COST, cost[near])

    ends = _ends(floor, grid, goal, cost)
    if not len(ends):
        return None
    search = MCP_Geometric(cost)
    # The search stops at the best end. If that cannot be reached, it has covered all that can.
    totals, _ = search.find_costs([grid.cell(start)], ends[:1])
    reached = ends[np.isfinite(totals[tuple(ends.T)])]
    if not len(reached):
        return None
    path = grid.points(np.array(search.traceback(reached[0]), float))
    smooth = uniform_filter1d(path, 5, axis=0, mode="nearest")
    wanted = floor.point_of(goal)
    smooth[-1] = wanted if np.linalg.norm(path[-1] - wanted) < CELL_M else path[-1]
    return smooth


def _ends(floor: FloorPlan, grid: OccupancyMap, goal: str, cost: np.ndarray) -> np.ndarray:
    """The cells that would do for `goal`, best first."""
    x, y = point = floor.point_of(goal)
    room = floor.rooms[str(floor.room_at(point))]
    rows, columns = grid.window(room.box)
    cells = np.argwhere(np.isfinite(cost[rows, columns])) + np.array([rows.start, columns.start])
    cells = cells[room.outside_m(grid.points(cells)) <= CELL_M / 2]  # a room on a map need not fill its box
    points, clearance = grid.points(cells), grid.clearance[tuple(cells.T)]
    away = np.hypot(points[:, 0] - x, points[:, 1] - y)
    if goal in floor.rooms:  # well inside, near the middle, and with room to turn
        inset = np.minimum(points - room.box[:2], room.box[2:] - points).min(1)
        fits, penalty = (
            inset >= min(0.45, inset.max(initial=0)),
            20 * np.maximum(ROOMY_M + 0.05 - clearance, 0),
        )
    else:
        fits, penalty = away <= _SPOT_TOLERANCE_M, 2 * np.maximum(0.42 - clearance, 0)
    return cells[fits][np.argsort((away + penalty)[fits], kind="stable")]
