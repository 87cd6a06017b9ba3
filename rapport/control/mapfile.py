"""ROS map files, as map_server and Nav2 read them: a YAML file that names a PGM or a PNG."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationInfo
from scipy import ndimage

from rapport.control.floorplan import Point, Pose
from rapport.control.occupancy import CELL_M
from rapport.files import Entry

MAX_PIXELS = 8192**2
_UNKNOWN_GREY = 205
_BORDER = 8  # cells


def _picture(path: Path, info: ValidationInfo) -> Path:
    """map_saver writes the path that it saved to, which is wrong once the files have been copied elsewhere."""
    folder, path = (info.context or {}).get("folder", Path()), Path(str(path).replace("\\", "/"))
    for found in (folder / path, folder / path.name):
        if found.is_file():
            return found
    raise ValueError(f"there is no file {folder / path}")


@dataclass(frozen=True, eq=False)
class Raster:
    """Cells of `CELL_M`, indexed by x and then y."""

    cells: np.ndarray
    corner: Point  # the low one of cell (0, 0)

    def at(self, points: np.ndarray | Point) -> np.ndarray:
        """Beyond the edge, it gives the edge's value."""
        index = np.clip(
            (np.asarray(points) - self.corner) // CELL_M, 0, np.array(self.cells.shape) - 1
        ).astype(int)
        return np.asarray(self.cells[index[..., 0], index[..., 1]])

    def point(self, cell: tuple[float, ...] | np.ndarray) -> Point:
        """A cell's middle."""
        x, y = (round(float(low + (at + 0.5) * CELL_M), 4) for low, at in zip(self.corner, cell, strict=True))
        return x, y


class MapFile(Entry):
    model_config = ConfigDict(extra="ignore")

    image: Annotated[Path, AfterValidator(_picture)]
    resolution: float = Field(ge=0.005, le=0.5)
    origin: tuple[float, ...] = Field(min_length=2, max_length=3)
    negate: bool = False
    occupied_thresh: float = Field(default=0.65, ge=0, le=1)
    free_thresh: float = Field(default=0.196, ge=0, le=1)
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda v: str(v).lower())] = "trinary"

    def free(self, max_side_m: float) -> Raster:
        """Where the robot may walk. A cell is free only if every pixel in it is. Raises `ValueError`."""
        free = self._free_pixels()[::-1].T
        if not free.any():
            raise ValueError(f"{self.image} shows no free floor. Are negate and free_thresh right?")
        spans = ndimage.find_objects(free.view(np.uint8))[0]
        origin = Pose(*(*self.origin, 0.0)[:3])
        ends = [(span.start * self.resolution, span.stop * self.resolution) for span in spans]
        corners = np.array([origin.ahead(x, y).xy for x in ends[0] for y in ends[1]])
        if np.ptp(corners, axis=0).max() > max_side_m:
            raise ValueError(
                f"the map's floor is over the limit of {max_side_m:g} m a side. Units are metres"
            )
        low, shape = (
            corners.min(0) - _BORDER * CELL_M,
            np.ceil(np.ptp(corners, axis=0) / CELL_M) + 2 * _BORDER,
        )
        cropped = ndimage.minimum_filter(free[spans], max(round(CELL_M / self.resolution), 1))
        cos, sin = math.cos(origin.yaw), math.sin(origin.yaw)
        first = np.array(origin.relative(tuple(low + CELL_M / 2))) / self.resolution - 0.5
        cells = ndimage.affine_transform(
            cropped,
            np.array([[cos, sin], [-sin, cos]]) * CELL_M / self.resolution,
            first - [span.start for span in spans],
            output_shape=tuple(shape.astype(int)),
            order=0,
            mode="grid-constant",
        )
        return Raster(cells, (float(low[0]), float(low[1])))

    def _free_pixels(self) -> np.ndarray:
        try:
            with warnings.catch_warnings(action="ignore"), Image.open(self.image) as picture:
                if picture.width * picture.height > MAX_PIXELS:
                    raise Image.DecompressionBombError
                if picture.mode.startswith("I"):  # 16 bits
                    grey, opaque = (np.asarray(picture) >> 8).astype(np.uint8), np.True_
                else:
                    both = np.asarray(picture.convert("RGBA").convert("LA"))
                    grey, opaque = both[..., 0], both[..., 1] == 255
        except Image.DecompressionBombError as error:
            raise ValueError(f"{self.image} is over the limit of {MAX_PIXELS:,} pixels") from error
        except (OSError, ValueError) as error:
            raise ValueError(f"{self.image} cannot be read as a picture: {error}") from error
        shades = np.arange(256)
        occupancy = shades / 100 if self.mode == "raw" else (shades if self.negate else 255 - shades) / 255
        is_free = occupancy < self.free_thresh
        # Nav2's saver writes a free_thresh of 0.25, by which its own grey for "unknown" would be free.
        is_free[_UNKNOWN_GREY] &= self.mode != "trinary"
        return np.asarray(is_free[grey] & opaque)
