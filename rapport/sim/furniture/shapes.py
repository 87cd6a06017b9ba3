"""The solids that furniture is put together from, as triangle meshes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

Vector = tuple[float, float, float]

WOOD, PALE_WOOD, STEEL, DARK, WHITE = "#8a6240", "#c8a878", "#b4b8bc", "#202226", "#f2f2ee"
_ORIGIN = (0.0, 0.0, 0.0)
_CREASE = 0.75  # the cosine of the sharpest bend in a profile that is still shaded smoothly


@dataclass(frozen=True)
class Part:
    vertices: np.ndarray
    faces: np.ndarray
    colour: str | None = None  # None takes the object's own colour

    def at(self, x: float, y: float, z: float) -> Part:
        return replace(self, vertices=self.vertices + np.array([x, y, z]))

    def turned(self, axes: str, *degrees: float) -> Part:
        """About the origin, and about each of `axes` in turn."""
        return replace(self, vertices=self.vertices @ _rotation(axes, degrees).T)

    def stretched(self, x: float, y: float, z: float = 1.0) -> Part:
        return replace(self, vertices=self.vertices * np.array([x, y, z]))


def _rotation(axes: str, degrees: Sequence[float]) -> np.ndarray:
    return Rotation.from_euler(axes, [degrees], degrees=True).as_matrix()[0]


def joined(parts: Sequence[Part]) -> Part:
    """One mesh, in the first part's colour."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    faces = [part.faces + start for part, start in zip(parts, starts, strict=False)]
    return Part(np.concatenate([part.vertices for part in parts]), np.concatenate(faces), parts[0].colour)


def _skin(rings: np.ndarray, colour: str | None) -> Part:
    """The surface through closed rings of points, which run anticlockwise about the way from one to the next."""
    index = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    after = np.roll(index, -1, axis=1)
    a, b, c, d = index[:-1], after[:-1], after[1:], index[1:]
    return Part(rings.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3), colour)


def _unit_cube() -> Part:
    top = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) / 2
    sides = [np.roll(side, axis, axis=1) for side in (top, -top[::-1]) for axis in range(3)]
    return joined([Part(side, np.array([[0, 1, 2], [0, 2, 3]])) for side in sides]).at(0, 0, 0.5)


_CUBE = _unit_cube()


def box(size: Vector, base: Vector = _ORIGIN, colour: str | None = None) -> Part:
    """`base` is the middle of the underside, here and below."""
    return Part(_CUBE.vertices * size + base, _CUBE.faces, colour)


def pad(size: Vector, radius: float, base: Vector = _ORIGIN, colour: str | None = None) -> Part:
    """A box with rounded edges."""
    quarter = np.linspace(0, np.pi / 2, 4)
    around = (quarter + np.pi / 2 * np.arange(4)[:, None]).ravel()
    up = np.concatenate([quarter - np.pi / 2, quarter])[:, None]
    normals = np.stack(
        np.broadcast_arrays(np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)), -1
    )
    corners = np.empty_like(normals)
    corners[..., 0], corners[..., 1] = np.repeat([1, -1, -1, 1], 4), np.repeat([1, 1, -1, -1], 4)
    corners[..., 2] = np.repeat([-1, 1], 4)[:, None]
    radius = min(radius, min(size) / 2 - 1e-4)
    rings = corners * (np.array(size) / 2 - radius) + radius * normals
    caps = rings[[0, -1]] * (0, 0, 1)
    return _skin(np.concatenate([caps[:1], rings, caps[1:]]), colour).at(*base).at(0, 0, size[2] / 2)


def lathe(
    profile: Sequence[tuple[float, float]], base: Vector = _ORIGIN, colour: str | None = None, sides: int = 20
) -> Part:
    """A profile of (radius, height) points, turned about z. It runs up the outside and down any inside."""
    points = np.array(profile, float)
    steps = np.diff(points, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    creased = (steps[1:] * steps[:-1]).sum(1) < _CREASE
    radius, height = np.repeat(points, [1, *(1 + creased), 1], axis=0).T[..., None]
    around = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.stack(np.broadcast_arrays(radius * np.cos(around), radius * np.sin(around), height), -1)
    return _skin(rings + base, colour)


def can(width: float, height: float, base: Vector = _ORIGIN, colour: str | None = None) -> Part:
    profile = [(0, 0), (width / 2, 0), (width / 2, height), (0, height)]
    return lathe(profile, base, colour, 20 if width > 0.06 else 10)


def disc(width: float, depth: float, centre: Vector, colour: str | None = None) -> Part:
    """A short cylinder that faces +x, such as a knob."""
    return can(width, depth, colour=colour).turned("y", 90).at(*centre)


def blob(size: Vector, centre: Vector = _ORIGIN, colour: str | None = None) -> Part:
    fine = max(size) > 0.05
    angles = np.linspace(0, np.pi, 10 if fine else 6)
    profile = list(zip(np.sin(angles) / 2, -np.cos(angles) / 2, strict=True))
    return lathe(profile, colour=colour, sides=16 if fine else 9).stretched(*size).at(*centre)


def tube(
    path: Sequence[Vector] | np.ndarray, width: float | Sequence[float], colour: str | None = None
) -> Part:
    """A rod along `path`, with one width or a width at each point."""
    points = np.array(path, float)
    along = np.gradient(points, axis=0)
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    side = np.cross(along, np.eye(3)[np.abs(along).max(0).argmin()])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    around = np.linspace(0, 2 * np.pi, 10, endpoint=False)[:, None]
    spokes = side[:, None] * np.cos(around) + np.cross(along, side)[:, None] * np.sin(around)
    rings = points[:, None] + spokes * np.reshape(width, (-1, 1, 1)) / 2
    ends = np.broadcast_to(points[[0, -1], None], (2, *rings.shape[1:]))
    return _skin(np.concatenate([ends[:1], rings[:1], rings, rings[-1:], ends[1:]]), colour)


def bow(centre: Vector, first: Vector, second: Vector, degrees: float = 180.0) -> np.ndarray:
    """Points on an ellipse, from `centre + first` by way of `centre + second`."""
    angles = np.radians(np.linspace(0, degrees, 2 + int(degrees / 20)))[:, None]
    return centre + np.cos(angles) * first + np.sin(angles) * second


def corners(x: float, y: float, z: float = 0.0) -> list[Vector]:
    return [(a * x, b * y, z) for a in (-1, 1) for b in (-1, 1)]
