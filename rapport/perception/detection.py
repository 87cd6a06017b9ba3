"""What is in a photograph. Nothing is known of its camera, so SAM proposes the regions from a grid of points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import binary_fill_holes, label
from scipy.special import softmax

from rapport.perception import colours
from rapport.perception.frame import LEVEL, Frame
from rapport.perception.query import SYNONYMOUS, wanted_by
from rapport.perception.recognition import Recogniser
from rapport.perception.vocabulary import KINDS, family

_SAM_PX, _CROPS_FROM_PX = 672, 2016
_POINTS, _MAX_REGIONS = 300, 48
_MIN_QUALITY, _MIN_CELLS, _SAME_MASK = 0.6, 12, 0.7
_NAMED_FROM = 0.45


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: tuple[int, int, int, int]  # x0, y0, x1, y1, in the picture's pixels
    colour: str
    position_m: tuple[float, float, float] | None  # forward, left and up from the camera


def detect(
    picture: Image.Image,
    recogniser: Recogniser,
    labels: Sequence[str] = (),
    depth_m: np.ndarray | None = None,
    fov_deg: float = 70.0,
) -> list[Detection]:
    """The likeliest first. A region that fits some other everyday name better than any of `labels` is left out."""
    pixels = np.asarray(_shrunk(picture, _CROPS_FROM_PX))
    masks, quality = _proposals(picture, recogniser)
    if not len(masks):
        return []
    embeddings = recogniser.embedded([_shown(pixels, mask, recogniser) for mask in masks])
    names, probabilities = _named(embeddings, labels, recogniser)
    best, likelihood = probabilities.argmax(1), probabilities.max(1)
    points = None if depth_m is None else _points(depth_m, fov_deg)
    return [
        Detection(
            names[best[at]],
            round(float(likelihood[at] * math.sqrt(quality[at])), 3),
            tuple(_box(masks[at], picture.size).round().astype(int).tolist()),
            colours.name_of(colours.shares(pixels[_resized(masks[at], pixels) > 0.5])),
            None if points is None else _position(points[_resized(masks[at], points) > 0.5]),
        )
        for at in _wholes(masks, best, likelihood, quality)
    ]


def annotated(picture: Image.Image, found: Sequence[Detection]) -> Image.Image:
    drawn, size = picture.copy(), max(12, max(picture.size) // 55)
    pen, font = ImageDraw.Draw(drawn), ImageFont.load_default(size)
    for number, one in reversed(list(enumerate(found))):
        ink, text = f"hsl({137 * number % 360}, 90%, 32%)", f" {one.label} {one.score:.2f} "
        corner = min(one.box[0], picture.width - font.getlength(text)), max(one.box[1] - 1.2 * size, 0)
        pen.rectangle(one.box, outline=ink, width=size // 6)
        pen.rectangle((*corner, corner[0] + font.getlength(text), corner[1] + 1.2 * size), ink)
        pen.text(corner, text, "white", font)
    return drawn


def _shrunk(picture: Image.Image, side_px: int) -> Image.Image:
    scale = min(side_px / max(picture.size), 1)
    return picture.resize((max(round(scale * picture.width), 1), max(round(scale * picture.height), 1)))


def _proposals(picture: Image.Image, recogniser: Recogniser) -> tuple[np.ndarray, np.ndarray]:
    """Distinct masks that SAM is sure of, and their quality."""
    width, height = (16 * max(round(_SAM_PX / 16 * side / max(picture.size)), 1) for side in picture.size)
    spacing = min(math.sqrt(width * height / _POINTS), width, height)
    grid = np.mgrid[spacing / 2 : width : spacing, spacing / 2 : height : spacing].reshape(2, -1).T
    with recogniser.lock:
        found = recogniser.segmenter.at_points(np.asarray(picture.resize((width, height))), grid)
    masks, quality = (found.logits[:, 1:] > 0).flatten(0, 1), found.quality[:, 1:].flatten()
    areas = masks.sum((1, 2))
    edges = masks[:, 0], masks[:, -1], masks[:, :, 0], masks[:, :, -1]
    backdrop = torch.stack([edge.float().mean(1) > 0.3 for edge in edges]).sum(0) >= 3
    order = [
        at
        for at in quality.argsort(descending=True)
        if quality[at] > _MIN_QUALITY and areas[at] >= _MIN_CELLS and not backdrop[at]
    ]
    flat = masks[order].flatten(1).float()
    kept: list[int] = []
    shared = flat @ flat.T
    overlap = shared / (shared.diag()[:, None] + shared.diag() - shared)
    for at in range(len(order)):
        if not (overlap[at, kept] > _SAME_MASK).any():
            kept.append(at)
    chosen = torch.tensor([int(order[at]) for at in kept], dtype=torch.long)
    chosen = chosen[(quality[chosen] * areas[chosen] ** 0.15).argsort(descending=True)[:_MAX_REGIONS]]
    return np.array([_without_specks(mask) for mask in masks[chosen].numpy()]), quality[chosen].numpy()


def _without_specks(mask: np.ndarray) -> np.ndarray:
    pieces = label(mask, np.ones((3, 3)))[0]
    sizes = np.bincount(pieces[mask])
    return mask & (sizes[pieces] > 0.08 * sizes.max())


def _resized(mask: np.ndarray, like: np.ndarray) -> np.ndarray:
    return np.asarray(
        Image.fromarray(mask.astype(np.float32)).resize(like.shape[1::-1], Image.Resampling.BILINEAR)
    )


def _box(mask: np.ndarray, size: Sequence[int]) -> np.ndarray:
    cells = np.argwhere(mask)[:, ::-1]
    return (np.array([cells.min(0), cells.max(0) + 1]) * size / mask.shape[::-1]).ravel()


def _shown(pixels: np.ndarray, mask: np.ndarray, recogniser: Recogniser) -> Image.Image:
    crop = recogniser.crop(pixels, _box(mask, pixels.shape[1::-1]))
    return crop.showing(crop.of_mask(_resized(mask, pixels) > 0.35, 1.0))


def _named(
    embeddings: np.ndarray, labels: Sequence[str], recogniser: Recogniser
) -> tuple[list[str], np.ndarray]:
    """Names, and each region's probability for each. What is left of 1 is "none of these"."""
    scores = recogniser.scores(embeddings)
    if not labels:
        things = [at for at, kind in enumerate(KINDS) if kind.is_thing]
        return [KINDS[at].name for at in things], softmax(scores, axis=1)[:, things]
    columns = []
    for text in labels:
        vector, cosines = recogniser.phrase(text)
        wanted = wanted_by(text)
        alike = family(wanted.kind) if wanted.kind else cosines >= SYNONYMOUS
        own = np.column_stack([scores[:, alike], embeddings @ vector]).max(1)
        columns.append((own, alike))
    rivals = scores[:, ~np.any([alike for _, alike in columns], axis=0)]
    return list(labels), softmax(np.column_stack([*(own for own, _ in columns), rivals]), axis=1)[
        :, : len(labels)
    ]


def _wholes(masks: np.ndarray, names: np.ndarray, likelihood: np.ndarray, quality: np.ndarray) -> list[int]:
    """The named masks, less those that are a part of another, or another with something added."""
    flat = np.array([binary_fill_holes(mask).ravel() for mask in masks], np.float32)  # a cup holds its coffee
    inside = flat @ flat.T / flat.sum(1)[:, None]  # the share of each row's mask that is in each column's
    score = likelihood * np.sqrt(quality)
    kept: list[int] = []
    for at in sorted(
        np.flatnonzero(likelihood >= _NAMED_FROM).tolist(), key=lambda at: -score[at] * flat[at].sum() ** 0.2
    ):
        part, holds = inside[at, kept] > 0.7, inside[kept, at] > 0.7
        if not (part | (holds & ((names[kept] == names[at]) | (inside[at, kept] > 0.4)))).any():
            kept.append(at)
    return sorted(kept, key=lambda at: -score[at])


def _points(depth_m: np.ndarray, fov_deg: float) -> np.ndarray:
    focal_px = depth_m.shape[1] / 2 / math.tan(math.radians(fov_deg) / 2)
    return Frame(depth_m, depth_m, focal_px, LEVEL, np.zeros(3)).points


def _position(points: np.ndarray) -> tuple[float, float, float] | None:
    points = points[points[:, 0] > 0]
    return tuple(np.median(points, axis=0).astype(float).round(2).tolist()) if len(points) else None
