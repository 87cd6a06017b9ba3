"""Point clouds, and what they cover as seen from above."""

import numpy as np
from scipy.spatial import ConvexHull

VOXEL_M = 0.035
_NUDGES = 0.002 * np.array([[1, 1], [1, -1], [-1, 0]])  # so that a line or a point has a hull too
_ANGLES = np.linspace(0, np.pi / 2, 18, endpoint=False)
_AXES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES), -np.sin(_ANGLES), np.cos(_ANGLES)], 1).reshape(-1, 2, 2)


def thinned(points: np.ndarray) -> np.ndarray:
    """The first of the points in each voxel."""
    cells = np.floor(points / VOXEL_M).astype(np.int64)
    return points[np.unique((cells[:, 0] << 40) + (cells[:, 1] << 20) + cells[:, 2], return_index=True)[1]]


class Footprint:
    """The convex hull of some points on the floor, and the smallest rectangle round it."""

    def __init__(self, points: np.ndarray) -> None:
        flat = points[:, :2].astype(float)
        hull = ConvexHull(np.concatenate([flat, flat[0] + _NUDGES]), qhull_options="QJ")
        self.corners, self.area = hull.points[hull.vertices], float(hull.volume)
        self._edges = hull.equations
        along = _AXES @ self.corners.T
        low, high = along.min(-1), along.max(-1)
        best = (high - low).prod(1).argmin()
        self.centre: np.ndarray = (low[best] + high[best]) / 2 @ _AXES[best]
        self.depth_m, self.width_m = sorted((high - low)[best].tolist())

    def outside_m(self, points: np.ndarray) -> np.ndarray:
        """How far each point is beyond the hull's edges. It is negative inside."""
        return (points[:, :2] @ self._edges[:, :2].T + self._edges[:, 2]).max(1)

    def share_of(self, points: np.ndarray, margin_m: float) -> float:
        return float((self.outside_m(points) < margin_m).mean())
