"""The occupancy map: the floor plan's walls, and whatever the range sensor has found since."""

import math

import numpy as np
from numba import njit
from scipy.ndimage import distance_transform_edt

from rapport.control.base import Scan
from rapport.control.floorplan import Box, FloorPlan, Point

CELL_M = 0.05
# Clearance is tracked up to this distance. Beyond it, all floor is equally free.
REACH_M = 0.75
_MARGIN_M = 0.2
_SEEN_THROUGH_M = 0.15


class OccupancyMap:
    def __init__(self, floor: FloorPlan) -> None:
        x0, y0, x1, y1 = floor.bounds
        self.origin = np.array([x0, y0]) - _MARGIN_M  # the middle of cell (0, 0)
        shape = tuple(round((side + 2 * _MARGIN_M) / CELL_M) + 1 for side in (x1 - x0, y1 - y0))
        free = np.zeros(shape, bool)
        for room in floor.rooms.values():
            free[self.window(room.box)] = True
        for wall in floor.walls:
            free[self.window(wall)] = False
        self._from_walls = np.minimum(distance_transform_edt(free) * CELL_M, REACH_M).astype(np.float32)
        self.clearance = self._from_walls.copy()  # metres to the nearest wall or obstacle
        self.obstacles = np.zeros(shape, bool)

    def cell(self, point: Point) -> tuple[int, int]:
        row, column = np.rint((point - self.origin) / CELL_M)
        return int(row), int(column)

    def points(self, cells: np.ndarray) -> np.ndarray:
        return self.origin + cells * CELL_M

    def window(self, box: Box) -> tuple[slice, slice]:
        low, high = self.cell(box[:2]), self.cell(box[2:])
        return slice(max(low[0], 0), high[0] + 1), slice(max(low[1], 0), high[1] + 1)

    def clearance_at(self, points: np.ndarray) -> np.ndarray:
        """For each point: its clearance, and the x and y slope of the clearance there."""
        return _sample(self.clearance, (points - self.origin) / CELL_M)

    def update(self, scan: Scan) -> bool:
        """Add what the scan hit and drop what it saw through. Returns whether anything changed."""
        x, y = (scan.pose.xy - self.origin) / CELL_M
        grids = self.obstacles, self.clearance, self._from_walls
        return _integrate(*grids, x, y, scan.pose.yaw, scan.ranges_m / CELL_M, scan.max_m / CELL_M)

    def block(self, points: np.ndarray) -> None:
        """Mark points as occupied."""
        cells = np.rint((points - self.origin) / CELL_M).astype(int)
        self.obstacles[tuple(np.clip(cells, 0, np.array(self.obstacles.shape) - 1).T)] = True
        np.minimum(self.clearance, distance_transform_edt(~self.obstacles) * CELL_M, out=self.clearance)

    def forget(self) -> None:
        self.obstacles[:] = False
        self.clearance[:] = self._from_walls


@njit(cache=True)
def _sample(field: np.ndarray, cells: np.ndarray) -> np.ndarray:
    out = np.empty((len(cells), 3))
    for at in range(len(cells)):
        x, y = (
            min(max(cells[at, 0], 0), field.shape[0] - 1.001),
            min(max(cells[at, 1], 0), field.shape[1] - 1.001),
        )
        i, j = int(x), int(y)
        u, v = x - i, y - j
        a, b, c, d = field[i, j], field[i + 1, j], field[i, j + 1], field[i + 1, j + 1]
        out[at, 0] = (a * (1 - u) + b * u) * (1 - v) + (c * (1 - u) + d * u) * v
        out[at, 1] = ((b - a) * (1 - v) + (d - c) * v) / CELL_M
        out[at, 2] = ((c - a) * (1 - u) + (d - b) * u) / CELL_M
    return out


@njit(cache=True)
def _around(grid: np.ndarray, i: int, j: int, cells: int) -> tuple[range, range]:
    rows = range(max(i - cells, 0), min(i + cells + 1, grid.shape[0]))
    return rows, range(max(j - cells, 0), min(j + cells + 1, grid.shape[1]))


@njit(cache=True)
def _stamp(clearance: np.ndarray, i: int, j: int) -> None:
    rows, columns = _around(clearance, i, j, int(REACH_M / CELL_M))
    for a in rows:
        for b in columns:
            clearance[a, b] = min(clearance[a, b], math.sqrt((a - i) ** 2 + (b - j) ** 2) * CELL_M)


@njit(cache=True)
def _integrate(
    obstacles: np.ndarray,
    clearance: np.ndarray,
    from_walls: np.ndarray,
    x: float,
    y: float,
    yaw: float,
    ranges: np.ndarray,
    max_range: float,
) -> bool:
    """Lengths are in cells."""
    rays, reach, changed = len(ranges), int(REACH_M / CELL_M), False
    rows, columns = _around(obstacles, int(x), int(y), int(max_range))
    for i in rows:
        for j in columns:
            if obstacles[i, j]:
                away = math.hypot(i - x, j - y)
                ray = round((math.atan2(j - y, i - x) - yaw) / (2 * math.pi) * rays)
                spread = 1 + int(rays / (2 * math.pi) / max(away, 1.0))  # every ray that could touch the cell
                nearest = min([ranges[(ray + k) % rays] for k in range(-spread, spread + 1)])
                if nearest > away + _SEEN_THROUGH_M / CELL_M:
                    obstacles[i, j], changed = False, True
    if changed:
        rows, columns = _around(obstacles, int(x), int(y), int(max_range) + reach)
        for i in rows:
            clearance[i, columns.start : columns.stop] = from_walls[i, columns.start : columns.stop]
        rows, columns = _around(obstacles, int(x), int(y), int(max_range) + 2 * reach)
        for i in rows:
            for j in columns:
                if obstacles[i, j]:
                    _stamp(clearance, i, j)
    for ray in range(rays):
        angle = yaw + 2 * math.pi * ray / rays
        i, j = round(x + ranges[ray] * math.cos(angle)), round(y + ranges[ray] * math.sin(angle))
        inside = 0 <= i < obstacles.shape[0] and 0 <= j < obstacles.shape[1]
        if ranges[ray] < max_range and inside and not obstacles[i, j] and from_walls[i, j] > 1.2 * CELL_M:
            obstacles[i, j], changed = True, True
            _stamp(clearance, i, j)
    return changed
