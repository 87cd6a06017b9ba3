"""One picture from an RGB-D camera, with where it was taken from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

# The orientation of a camera that looks along x, with z up.
LEVEL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])
_MEDIAN_BEND = 0.6745 * 6**0.5  # of the second differences of unit Gaussian noise
_SAME_PLACE_M, _SAME_WAY = 0.2, np.cos(np.radians(7))
_ROUNDING_M = 0.0004  # what whole millimetres alone can explain


@dataclass(frozen=True)
class Frame:
    """The camera's axes are right, down and ahead. The world's z is up, and its floor is at 0."""

    colour: np.ndarray  # rows × columns × RGB. It covers the same view as `depth`, and may be finer
    depth_m: np.ndarray  # along the optical axis; 0 where there is no reading
    focal_px: float  # in the pixels of `depth_m`
    world_from_camera: np.ndarray  # 3 × 3
    position: np.ndarray
    time_s: float = 0.0  # on the robot's clock

    @property
    def scale(self) -> float:
        """Colour pixels to one depth pixel."""
        return self.colour.shape[1] / self.depth_m.shape[1]

    @cached_property
    def points(self) -> np.ndarray:
        """Where each depth pixel is in the world."""
        return _unprojected(self.depth_m, self.focal_px, self.world_from_camera, self.position)

    @cached_property
    def noise_m(self) -> float:
        """The depth's error at 1 m, which grows with the distance squared. On a plane, inverse depth is linear."""
        depth = self.depth_m[::8, ::4]
        inverse = 1 / np.where(depth > 1, depth, np.nan)
        bends = np.abs(np.diff(inverse, 2))
        bends = bends[np.isfinite(bends)]
        noise_m = float(np.median(bends)) / _MEDIAN_BEND if len(bends) else 0.0
        return noise_m if noise_m > _ROUNDING_M else 0.0

    def repeats(self, other: Frame) -> bool:
        """Whether the two were taken from much the same place, facing much the same way."""
        ahead = self.world_from_camera[:, 2] @ other.world_from_camera[:, 2]
        return bool(np.linalg.norm(self.position - other.position) < _SAME_PLACE_M and ahead > _SAME_WAY)

    def checked(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of some points seen earlier are in plain view, and which of those are no longer there."""
        local = (points - self.position) @ self.world_from_camera
        return _checked(self.depth_m, self.points, local, points[:, 2], self.focal_px)


@njit(cache=True, nogil=True)
def _unprojected(depth: np.ndarray, focal: float, rotation: np.ndarray, position: np.ndarray) -> np.ndarray:
    rows, columns = depth.shape
    points = np.empty((rows, columns, 3), np.float32)
    for row in range(rows):
        down = (row + 0.5 - rows / 2) / focal
        for column in range(columns):
            right = (column + 0.5 - columns / 2) / focal
            for axis in range(3):
                ray = rotation[axis, 0] * right + rotation[axis, 1] * down + rotation[axis, 2]
                points[row, column, axis] = position[axis] + depth[row, column] * ray
    return points


@njit(cache=True, nogil=True)
def _checked(
    depth: np.ndarray, seen: np.ndarray, local: np.ndarray, heights: np.ndarray, focal: float
) -> tuple[np.ndarray, np.ndarray]:
    """A point is missing if all the pixels round it see past it or, where a book lay, the surface under it."""
    rows, columns = depth.shape
    visible, missing = np.zeros(len(local), np.bool_), np.zeros(len(local), np.bool_)
    for at in range(len(local)):
        right, down, ahead = local[at]
        if ahead < 0.2:
            continue
        row, column = int(down / ahead * focal + rows / 2), int(right / ahead * focal + columns / 2)
        if 1 <= row < rows - 1 and 1 <= column < columns - 1 and depth[row, column] > ahead - 0.05:
            visible[at] = missing[at] = True
            for r in range(row - 1, row + 2):
                for c in range(column - 1, column + 2):
                    under = seen[r, c, 2] < heights[at] - 0.008 - ahead / focal and depth[r, c] > ahead - 0.1
                    missing[at] &= under or depth[r, c] > ahead + 0.25
    return visible, missing
