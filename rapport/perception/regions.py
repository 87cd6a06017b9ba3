"""Proposes objects from depth alone: what is neither floor nor wall, cut where it breaks or rests on a surface."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from rapport.perception import pixels
from rapport.perception.footprints import Footprint, thinned
from rapport.perception.frame import Frame

RANGE_M = 5.0
_WALL_CELL_M, _WALL_MARGIN_M = 0.02, 0.015
_MIN_PIXELS = 12
_MIN_SURFACE_M2, _MIN_HEIGHT_M, _MIN_SIZE_M = 0.07, 0.016, 0.06
_FOOT_M, _SEAT_M = 0.14, 0.6  # the highest that the foot of a lamp or a cone is, and that a seat is
_LEG_M, _LEAF_M, _STALK_M = 0.09, 0.4, 0.12


class Walls:
    """The walls of a floor plan, as boxes (x0, y0, x1, y1) on a fine grid."""

    def __init__(self, boxes: Sequence[Sequence[float]] = ()) -> None:
        grown = np.reshape(boxes, (-1, 2, 2)) + _WALL_MARGIN_M * np.array([[-1], [1]])
        self.origin = grown[:, 0].min(0, initial=0)
        cells = ((grown - self.origin) / _WALL_CELL_M).astype(int)
        self.solid = np.zeros(cells[:, 1].max(0, initial=0) + 1, bool)
        for (x0, y0), (x1, y1) in cells:
            self.solid[x0 : x1 + 1, y0 : y1 + 1] = True


@dataclass
class Region:
    frame: Frame
    pixels: np.ndarray  # flat indices into the depth picture
    resting: bool = False  # it stands on another region
    hidden: float = 0.0  # the share of its outline that something in front, or the picture's edge, cuts off

    @cached_property
    def points(self) -> np.ndarray:
        return thinned(self.all_points[:: 1 + len(self.pixels) // 12_000])

    @property
    def all_points(self) -> np.ndarray:
        return self.frame.points.reshape(-1, 3)[self.pixels]

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint(self.points if len(self.pixels) > 1500 else self.all_points)

    @cached_property
    def heights_m(self) -> tuple[float, float]:
        heights = self.frame.points.reshape(-1, 3)[self.pixels, 2]
        return float(heights.min()), float(heights.max())

    @cached_property
    def box(self) -> np.ndarray:
        """x0, y0, x1, y1, in depth pixels."""
        rows, columns = np.divmod(self.pixels, self.frame.depth_m.shape[1])
        return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])

    @property
    def size_m(self) -> float:
        return max(self.footprint.width_m, self.heights_m[1] - self.heights_m[0])


def propose(frame: Frame, walls: Walls) -> list[Region]:
    """The largest first."""
    noise = frame.noise_m
    loose = pixels.loose(frame.points, frame.depth_m, walls.solid, walls.origin, _WALL_CELL_M, RANGE_M, noise)
    links = pixels.links(frame.points, frame.depth_m, loose, frame.focal_px, noise)
    pieces = [Region(frame, found) for found in _connected(np.flatnonzero(loose), links)]
    wholes = _with_parts(pieces, frame)
    regions = [region for whole in wholes for region in _unstacked(whole, links, noise)]
    regions = [region for region in regions if region.size_m >= _MIN_SIZE_M]
    shares = pixels.hidden_shares(_labelled(regions, frame), frame.depth_m, frame.points, _resting(regions))
    for region, share in zip(regions, shares, strict=True):
        region.hidden = float(share)
    return sorted(regions, key=lambda region: -len(region.pixels))


def _resting(regions: list[Region]) -> np.ndarray:
    return np.array([region.resting for region in regions], bool)


def _connected(indices: np.ndarray, links: np.ndarray) -> list[np.ndarray]:
    grouped, ends = pixels.components(indices, links)
    spans = zip([0, *ends[:-1].tolist()], ends.tolist(), strict=False)
    return [grouped[start:end] for start, end in spans if end - start >= _MIN_PIXELS]


def _labelled(regions: list[Region], frame: Frame) -> np.ndarray:
    labels = np.full(frame.depth_m.shape, -1, np.int32)
    for number, region in enumerate(regions):
        labels.ravel()[region.pixels] = number
    return labels


def _with_parts(pieces: list[Region], frame: Frame) -> list[Region]:
    """A table hides the top of its own far legs. Such a piece goes to the one whose footprint it lies in.

    A leaf's stalk is too thin to see. Such a piece goes to the one that it hangs beside.
    """
    pieces = sorted(pieces, key=lambda piece: -len(piece.pixels))
    touching = pixels.touching(_labelled(pieces, frame), len(pieces))
    groups: dict[int, list[Region]] = {}
    for at, piece in enumerate(pieces):
        thin = piece.footprint.width_m < _LEG_M and piece.heights_m[0] < 0.05
        for whole, group in groups.items():
            if (
                (thin or touching[at, whole])
                and piece.heights_m[0] < pieces[whole].heights_m[1] - 0.02
                and piece.heights_m[1] < pieces[whole].heights_m[1] + 0.1
                and pieces[whole].footprint.share_of(piece.points, 0.05) > 0.8
            ) or any(_hangs_beside(piece, other) or _one_stalk(piece, other) for other in group):
                group.append(piece)
                break
        else:
            groups[at] = [piece]
    return [
        pieces[at] if len(group) == 1 else Region(frame, np.concatenate([part.pixels for part in group]))
        for at, group in groups.items()
    ]


def _hangs_beside(piece: Region, other: Region) -> bool:
    """A mug is close to its counter too, but wholly above it."""
    low = piece.heights_m[0]
    if low < 0.1 or piece.size_m > _LEAF_M or other.heights_m[1] < low + 0.04:
        return False
    if math.dist(piece.footprint.centre, other.footprint.centre) > other.footprint.width_m + _LEAF_M:
        return False
    return bool(cdist(piece.points, other.points[other.points[:, 2] > low + 0.02]).min(initial=1) < _STALK_M)


def _one_stalk(*pieces: Region) -> bool:
    """A crown reaches down into its pot, or into the leaves under it, and is about as wide or wider."""
    lower, upper = sorted(pieces, key=lambda piece: piece.heights_m[0])
    return (
        0.1 < upper.heights_m[0] < lower.heights_m[1] - 0.01 < upper.heights_m[1] - 0.1
        and 0.6 * lower.footprint.width_m < upper.footprint.width_m < 2 * _LEAF_M
        and math.dist(lower.footprint.centre, upper.footprint.centre) < 0.4 * upper.footprint.width_m
    )


def _unstacked(region: Region, links: np.ndarray, noise: float) -> Iterator[Region]:
    """The region, less whatever stands on its level surfaces, and each of those things."""
    frame, rest = region.frame, region.pixels
    if region.footprint.area >= _MIN_SURFACE_M2:
        points = frame.points.reshape(-1, 3)
        for level_m, surface in _surfaces(region, noise):
            for found in _connected(rest[points[rest, 2] > level_m + 0.006 + 3 * noise], links):
                thing = Region(frame, found, resting=True)
                low, high = thing.heights_m
                if (
                    low < level_m + 0.04
                    and high > level_m + _MIN_HEIGHT_M
                    and not _is_backrest(thing, surface)
                    and surface.share_of(thing.points, 0.04) > 0.7
                ):
                    rest = np.setdiff1d(rest, found, assume_unique=True)
                    yield thing
    yield region if rest is region.pixels else Region(frame, rest)


def _is_backrest(thing: Region, seat: Footprint) -> bool:
    """It is as wide as its seat or, if only some of it shows, it rises from the very edge."""
    at_edge = seat.outside_m(thing.footprint.centre[None])[0] > -0.04
    tall = np.ptp(thing.heights_m) > 0.45 * seat.width_m and thing.heights_m[0] < _SEAT_M
    return bool(thing.footprint.width_m >= 0.78 * seat.width_m or (at_edge and tall))


def _surfaces(region: Region, noise: float) -> Iterator[tuple[float, Footprint]]:
    level = pixels.level(region.frame.points, region.pixels, noise)
    points = region.frame.points.reshape(-1, 3)[level]
    points = points[points[:, 2] > _FOOT_M]
    for _ in range(3):
        if len(points) < 30:
            return
        commonest = (np.bincount((points[:, 2] / 0.01).astype(int)).argmax() + 0.5) * 0.01
        on_it = np.abs(points[:, 2] - commonest) < 0.011 + 3 * noise
        surface = Footprint(points[on_it][:: 1 + on_it.sum() // 1500])
        if on_it.sum() >= 30 and surface.area >= _MIN_SURFACE_M2:
            yield float(np.median(points[on_it, 2])), surface
        points = points[~on_it]
