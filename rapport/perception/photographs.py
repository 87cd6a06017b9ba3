"""People's own picture and depth files."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from rapport.errors import RapportError

MAX_MEGAPIXELS = 80
_MIN_SIDE_PX = 16
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")
_TOO_LARGE = f"the picture is over the limit of {MAX_MEGAPIXELS} megapixels"


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """Upright, as a viewer would show it. The size is checked before any pixel is decoded."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise Image.DecompressionBombError
            if min(image.size) < _MIN_SIDE_PX:
                raise RapportError(f"{path}: the picture has to be at least {_MIN_SIDE_PX} pixels a side.")
            yield ImageOps.exif_transpose(image)
    except Image.DecompressionBombError as error:
        raise RapportError(f"{path}: {_TOO_LARGE}.") from error
    except UnidentifiedImageError as error:
        raise RapportError(f"{path}: this is not a picture in one of {', '.join(_FORMATS)}.") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise RapportError(f"{path}: {cause}.") from error


def read_picture(path: Path) -> Image.Image:
    """As 8-bit RGB. What is transparent is laid on white."""
    with _opened(path) as image:
        if image.mode[0] in "IF":  # Pillow would clip these, and not scale them
            grey = np.nan_to_num(np.asarray(image, float)).clip(0)
            image = Image.fromarray((255 * grey / (grey.max() or 1)).astype(np.uint8))
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(
            "RGB"
        )


def read_depth(path: Path, size: tuple[int, int]) -> np.ndarray:
    """In metres, with 0 for no reading. Whole numbers are millimetres. It has to cover a picture of `size`."""
    if path.suffix.lower() == ".npy":
        try:
            depth = np.lib.format.open_memmap(path, "r").squeeze()
        except (OSError, ValueError) as error:
            raise RapportError(
                f"{path}: {getattr(error, 'strerror', 'this is not an array of numbers')}."
            ) from error
    else:
        with _opened(path) as image:
            depth = np.asarray(image)
    if depth.ndim != 2 or depth.dtype.kind not in "iuf" or depth.itemsize < 2:
        raise RapportError(
            f"{path}: depth has to be one channel of 16-bit millimetres or of floating-point metres, "
            f"and this is {depth.dtype} of shape {depth.shape}."
        )
    if depth.size > MAX_MEGAPIXELS * 1e6:
        raise RapportError(f"{path}: {_TOO_LARGE}.")
    rows, columns = depth.shape
    if abs(columns * size[1] - rows * size[0]) > 0.02 * rows * size[0]:
        raise RapportError(
            f"{path}: depth of {columns}×{rows} does not cover a picture of {size[0]}×{size[1]}."
        )
    metres = np.nan_to_num(np.array(depth, np.float32), posinf=0).clip(0) / (
        1 if depth.dtype.kind == "f" else 1000
    )
    if not metres.any():
        raise RapportError(f"{path}: there is no reading in this depth picture.")
    return metres


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    if Image.registered_extensions().get(path.suffix.lower()) not in _FORMATS:
        raise RapportError(f"{path}: the name has to end as a picture's does, such as in .jpg or .png.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise RapportError(f"{path}: this would overwrite the input.")


def write_picture(picture: Image.Image, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, quality=90)
    except OSError as error:
        raise RapportError(f"{path}: this cannot be written: {error.strerror or error}.") from error
