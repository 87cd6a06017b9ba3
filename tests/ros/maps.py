"""Draws a world as the map files that SLAM would have saved."""

import math

import numpy as np
import yaml
from PIL import Image

from rapport.control.floorplan import Pose


def pixels_of(floor, resolution=0.05, turn=0.0):
    """The picture and its origin, in a map's frame in which the building is turned by `turn` about zero."""
    x0, y0, x1, y1 = floor.bounds
    corners = np.array([Pose(0, 0, turn).ahead(x, y).xy for x in (x0, x1) for y in (y0, y1)])
    low, high = corners.min(0) - 1, corners.max(0) + 1
    x, y = np.meshgrid(
        *(np.arange(a + resolution / 2, b, resolution) for a, b in zip(low, high, strict=True))
    )
    x, y = math.cos(turn) * x + math.sin(turn) * y, math.cos(turn) * y - math.sin(turn) * x
    pixels = np.full(x.shape, 205, np.uint8)
    for shade, boxes in ((254, [room.box for room in floor.rooms.values()]), (0, floor.walls)):
        for x0, y0, x1, y1 in boxes:
            pixels[(x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)] = shade
    return pixels[::-1], [*low.tolist(), 0.0]


def save_map(folder, pixels, origin, image="map.pgm", **keys):
    Image.fromarray(np.ascontiguousarray(pixels)).save(folder / image)
    usual = {"resolution": 0.05, "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    (path := folder / "map.yaml").write_text(
        yaml.safe_dump({"image": image, "origin": origin} | usual | keys)
    )
    return path
