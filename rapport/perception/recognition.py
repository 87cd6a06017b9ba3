"""From a box in a picture to what is in it: SAM's mask, CLIP's vector, and how well each name fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate

from rapport.perception.embedding import Embedder
from rapport.perception.masks import Segmenter
from rapport.perception.objects import MIN_MASK_QUALITY
from rapport.perception.vocabulary import KINDS

CROP_PX, _THUMBNAIL_PX, _FINER_PX = 224, 96, 192
_MARGIN = 1.2
_BACKDROP, _FADE = 235, 0.85  # what is not the object fades this far towards this grey


@dataclass(frozen=True)
class Crop:
    """A square round a box, scaled to `CROP_PX`."""

    picture: np.ndarray
    square: tuple[int, int, int, int]  # in the whole picture
    box: np.ndarray  # in the crop

    @classmethod
    def around(cls, whole: np.ndarray, box: np.ndarray) -> Crop:
        side = max(round(_MARGIN * (box[2:] - box[:2]).max()), 16)
        x, y = ((box[:2] + box[2:] - side) / 2).round().astype(int).tolist()
        square = (x, y, x + side, y + side)
        picture = _cut(whole, square, 1.0, _BACKDROP, Image.Resampling.BICUBIC)
        return cls(picture, square, (box - (x, y, x, y)) * CROP_PX / side)

    def of_mask(self, mask: np.ndarray, scale: float) -> np.ndarray:
        """The same square of a mask whose pixels are `scale` times as large, from 0 to 1."""
        return _cut(mask.astype(np.uint8) * 255, self.square, scale, 0, Image.Resampling.BILINEAR) / 255

    def showing(self, matte: np.ndarray) -> Image.Image:
        keep = (1 - _FADE * (1 - matte))[..., None]
        return Image.fromarray((keep * self.picture + (1 - keep) * _BACKDROP).astype(np.uint8))


def _cut(
    whole: np.ndarray, square: Sequence[int], scale: float, fill: int, how: Image.Resampling
) -> np.ndarray:
    exact = np.array(square) / scale
    (x0, y0), (x1, y1) = map(math.floor, exact[:2]), map(math.ceil, exact[2:])
    padded = np.full((y1 - y0, x1 - x0, *whole.shape[2:]), fill, np.uint8)
    inside = whole[max(y0, 0) : y1, max(x0, 0) : x1]
    padded[max(-y0, 0) :, max(-x0, 0) :][: inside.shape[0], : inside.shape[1]] = inside
    return np.asarray(Image.fromarray(padded).resize((CROP_PX,) * 2, how, tuple(exact - (x0, y0, x0, y0))))


class Recogniser:
    def __init__(self, sam: str, clip: str) -> None:
        self.segmenter, self.embedder = Segmenter(sam), Embedder(clip)
        self.lock = Lock()  # several robots in one process share the models
        self._names = self.embedder.names([name for kind in KINDS for name in kind.names], keep=True)
        self._starts = np.cumsum([0, *(len(kind.names) for kind in KINDS[:-1])])

    crop = staticmethod(Crop.around)

    def masks(self, crops: Sequence[Crop], expected: Sequence[np.ndarray]) -> list[tuple[np.ndarray, float]]:
        """For each crop, the mask of SAM's that agrees best with the expected one, and its quality.

        Most outlines show in a thumbnail. Only a poor mask is made again from a finer picture.
        """
        masks = self._masks(crops, expected, _THUMBNAIL_PX)
        if poor := [at for at, (_, quality) in enumerate(masks) if quality < MIN_MASK_QUALITY]:
            finer = self._masks([crops[at] for at in poor], [expected[at] for at in poor], _FINER_PX)
            for at, mask in zip(poor, finer, strict=True):
                masks[at] = mask
        return masks

    def _masks(
        self, crops: Sequence[Crop], expected: Sequence[np.ndarray], side_px: int
    ) -> list[tuple[np.ndarray, float]]:
        pictures = np.array([Image.fromarray(crop.picture).resize((side_px, side_px)) for crop in crops])
        with self.lock:
            found = self.segmenter.in_boxes(pictures, np.stack([c.box for c in crops]) * side_px / CROP_PX)
        mattes = interpolate(found.logits, (CROP_PX, CROP_PX), mode="bilinear").sigmoid()
        wanted = torch.as_tensor(np.stack(expected))[:, None] > 0.5
        agreement = ((mattes > 0.5) & wanted).sum((2, 3)) / ((mattes > 0.5) | wanted).sum((2, 3)).clamp(min=1)
        best, quality = agreement.argmax(1), (agreement * found.quality).sqrt()
        return [(mattes[at, one].numpy(), float(quality[at, one])) for at, one in enumerate(best)]

    def embedded(self, pictures: Sequence[Image.Image], rough: bool = False) -> np.ndarray:
        with self.lock:
            return self.embedder.pictures(pictures, rough)

    def scores(self, embeddings: np.ndarray) -> np.ndarray:
        """Log odds for each of `KINDS`, by the best of its names."""
        return self.embedder.sharpness * np.maximum.reduceat(
            embeddings @ self._names.T, self._starts, axis=-1
        )

    def phrase(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """A vector that scores embeddings as `scores` does, and the cosine of `text` with each of `KINDS`."""
        with self.lock:
            vector = self.embedder.names([text])[0]
        return self.embedder.sharpness * vector, self.scores(vector) / self.embedder.sharpness
