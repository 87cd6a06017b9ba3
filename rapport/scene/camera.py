"""The camera's picture, with a mask on each region that perception proposes in it."""

import io

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw, ImageFont

from rapport.control.catalogue import described
from rapport.control.eyes import Eyes
from rapport.perception.objects import MapObject
from rapport.perception.regions import Region, propose

_WIDTH_PX = 480
_TINTS = 255 * np.array(colormaps["tab10"](range(10)))[:, :3]
_UNNAMED = np.array([255.0, 255.0, 255.0])


def masked_view(eyes: Eyes) -> bytes:
    """A JPEG. It runs no model: a region has a name and a colour once the object map knows what it is."""
    frame = eyes.camera.capture(quick=True)
    rows, columns = frame.depth_m.shape
    pixels = np.array(Image.fromarray(frame.colour).resize((columns, rows)), float)
    flat = pixels.reshape(-1, 3)
    labels: dict[int, tuple[str, np.ndarray]] = {}
    known = [one for one in eyes.catalogue.present() if one.kind]
    for region in propose(frame, eyes.perception.walls):
        one = _object_in(region, known)
        tint = _TINTS[one.number % len(_TINTS)] if one else _UNNAMED
        flat[region.pixels] = 0.55 * flat[region.pixels] + 0.45 * tint
        if one:
            labels.setdefault(one.number, (described(one), region.box[:2] * _WIDTH_PX / columns))
    picture = Image.fromarray(pixels.astype(np.uint8)).resize((_WIDTH_PX, _WIDTH_PX * rows // columns))
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(18)
    for name, (x, y) in labels.values():
        at = min(x + 2, _WIDTH_PX - draw.textlength(name, font) - 2), max(y - 20, 0)
        draw.text(at, name, "white", font, stroke_width=2, stroke_fill="black")
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return jpeg.getvalue()


def _object_in(region: Region, known: list[MapObject]) -> MapObject | None:
    points = region.all_points[:: 1 + len(region.pixels) // 40]
    middle = np.median(points, axis=0)
    close = (one for one in known if (np.abs(middle - middle.clip(*one.bounds)) < 0.1).all())
    share, one = max(
        ((one.near(points).mean(), one) for one in close), key=lambda pair: pair[0], default=(0, None)
    )
    return one if share > 0.4 else None
