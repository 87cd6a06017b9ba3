"""The loops over depth pixels that `regions` needs."""

import numpy as np
from numba import njit

_FLOOR_M, _CEILING_M = 0.012, 2.35
_RIGHT, _DOWN = 1, 2


@njit(cache=True, nogil=True)
def loose(
    points: np.ndarray,
    depth: np.ndarray,
    walls: np.ndarray,
    origin: np.ndarray,
    cell: float,
    reach: float,
    noise: float,
) -> np.ndarray:
    """Which pixels are in reach, and are not floor, wall or ceiling."""
    out = np.zeros(depth.shape, np.bool_)
    for row in range(depth.shape[0]):
        for column in range(depth.shape[1]):
            away, height = depth[row, column], points[row, column, 2]
            if 0 < away < reach and _FLOOR_M + 3 * noise * away < height < _CEILING_M:
                i = int(np.floor((points[row, column, 0] - origin[0]) / cell))
                j = int(np.floor((points[row, column, 1] - origin[1]) / cell))
                out[row, column] = not (0 <= i < walls.shape[0] and 0 <= j < walls.shape[1] and walls[i, j])
    return out


@njit(cache=True, nogil=True)
def links(points: np.ndarray, depth: np.ndarray, used: np.ndarray, focal: float, noise: float) -> np.ndarray:
    """For each pixel, whether one surface joins it to the pixel on its right and to the one below.

    They are joined if they are close in space, or if a plane seen at a slant runs on through both.
    """
    rows, columns = depth.shape
    out = np.zeros(depth.shape, np.uint8)
    for row in range(rows):
        for column in range(columns):
            if not used[row, column]:
                continue
            here = depth[row, column]
            near = 0.012 + 2.2 * here / focal + 4 * noise * here * here
            for down, right, bit in ((0, 1, _RIGHT), (1, 0, _DOWN)):
                r, c = row + down, column + right
                if r == rows or c == columns or not used[r, c]:
                    continue
                gap = 0.0
                for axis in range(3):
                    gap += (points[row, column, axis] - points[r, c, axis]) ** 2
                joined = gap < near * near
                if not joined and gap < 0.09:
                    slope = 1 / depth[r, c] - 1 / here  # on a plane, inverse depth is linear
                    if row >= down and column >= right and used[row - down, column - right]:
                        joined = abs(1 / here - 1 / depth[row - down, column - right] - slope) < 0.15 * abs(
                            slope
                        )
                    if not joined and r + down < rows and c + right < columns and used[r + down, c + right]:
                        joined = abs(1 / depth[r + down, c + right] - 1 / depth[r, c] - slope) < 0.15 * abs(
                            slope
                        )
                if joined:
                    out[row, column] |= bit
    return out


@njit(cache=True, nogil=True)
def components(indices: np.ndarray, joins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`indices` sorted into connected groups, and where each group ends."""
    columns, flat = joins.shape[1], joins.ravel()
    waiting = np.zeros(joins.size, np.bool_)
    waiting[indices] = True
    grouped, ends, filled, groups = np.empty_like(indices), np.empty_like(indices), 0, 0
    for seed in indices:
        if not waiting[seed]:
            continue
        waiting[seed], grouped[filled], at = False, seed, filled
        filled += 1
        while at < filled:
            pixel = grouped[at]
            at += 1
            for step, bit in ((1, _RIGHT), (columns, _DOWN)):
                for other, owner in ((pixel + step, pixel), (pixel - step, pixel - step)):
                    if owner >= 0 and flat[owner] & bit and waiting[other]:
                        waiting[other], grouped[filled] = False, other
                        filled += 1
        ends[groups] = filled
        groups += 1
    return grouped, ends[:groups]


@njit(cache=True, nogil=True)
def touching(labels: np.ndarray, count: int) -> np.ndarray:
    """Which labels lie side by side in the picture."""
    out = np.zeros((count, count), np.bool_)
    for row in range(labels.shape[0] - 1):
        for column in range(labels.shape[1] - 1):
            one = labels[row, column]
            if one >= 0:
                for other in (labels[row + 1, column], labels[row, column + 1]):
                    if other >= 0:
                        out[one, other] = out[other, one] = True
    return out


@njit(cache=True, nogil=True)
def level(points: np.ndarray, indices: np.ndarray, noise: float) -> np.ndarray:
    """Those of `indices` that are at the height of the pixels next to them."""
    columns, flat = points.shape[1], points.reshape(-1, 3)
    step = 1 if noise == 0 else 4
    keep = np.zeros(len(indices), np.bool_)
    for at, pixel in enumerate(indices):
        if step * columns <= pixel < len(flat) - step * columns:
            height = flat[pixel, 2]
            above, below = flat[pixel - step * columns, 2], flat[pixel + step * columns, 2]
            upright = min(abs(above - height), abs(below - height))
            keep[at] = max(upright, abs(flat[pixel + step, 2] - height)) < 0.0009 + 2 * noise
    return indices[keep]


@njit(cache=True, nogil=True)
def hidden_shares(
    labels: np.ndarray, depth: np.ndarray, points: np.ndarray, resting: np.ndarray
) -> np.ndarray:
    """For each label, how much of its outline is cut off. The picture's edge counts most, as it may hide any amount."""
    rows, columns = labels.shape
    outline, cut = np.zeros(len(resting)), np.zeros(len(resting))
    for row in range(rows):
        for column in range(columns):
            label = labels[row, column]
            if label < 0:
                continue
            for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if not (0 <= r < rows and 0 <= c < columns):
                    outline[label] += 3
                    cut[label] += 3
                elif labels[r, c] != label:
                    other = labels[r, c]
                    outline[label] += 1
                    in_front = 0 < depth[r, c] < depth[row, column] - 0.06 and points[r, c, 2] > 0.03
                    under = resting[label] and r > row and points[r, c, 2] < points[row, column, 2]
                    cut[label] += (
                        in_front and not under and not (other >= 0 and resting[other] and not resting[label])
                    )
    return cut / np.maximum(outline, 1)
