"""Frames in, the object map brought up to date. The models see only what is new or unclear."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from rapport.perception import colours
from rapport.perception.frame import Frame
from rapport.perception.objectmap import ObjectMap
from rapport.perception.objects import MIN_MASK_QUALITY, Appearance, MapObject, wholeness
from rapport.perception.regions import Region, Walls, propose

if TYPE_CHECKING:
    from rapport.perception.recognition import Recogniser

_CLEAR_PX = 75  # CLIP does little better on a larger crop
_ROUGH_WEIGHT = 0.4
_WORTH_STUDYING, _CLEARER_BY, _NEW_ANGLE_M, _MAX_STUDIES = 0.3, 0.2, 0.7, 4


@cache
def shared_recogniser(sam: str, clip: str) -> Recogniser:
    """The models are frozen, so every robot in a process can use the same ones."""
    from rapport.perception.recognition import Recogniser  # importing open_clip takes seconds

    return Recogniser(sam, clip)


def clarity(region: Region) -> float:
    """From 0 to 1: how large and how whole the region is in its picture."""
    side_px = region.frame.scale * math.sqrt(np.prod(region.box[2:] - region.box[:2]))
    return min(side_px / _CLEAR_PX, 1.0) * (1 - region.hidden) ** 2


def colours_of(region: Region) -> np.ndarray:
    frame = region.frame
    rows, columns = np.divmod(region.pixels[:: 1 + len(region.pixels) // 400], frame.depth_m.shape[1])
    return colours.shares(
        frame.colour[((rows + 0.5) * frame.scale).astype(int), ((columns + 0.5) * frame.scale).astype(int)]
    )


def appearances(
    regions: Sequence[Region], recogniser: Recogniser, rough: bool = False
) -> list[Appearance | None]:
    """None for a region whose mask is poor, which is the first half of the dual-fidelity filter."""
    crops, shapes = [], []
    for region in regions:
        frame, mask = region.frame, np.zeros(region.frame.depth_m.shape, bool)
        mask.ravel()[region.pixels] = True
        crops.append(crop := recogniser.crop(frame.colour, region.box * frame.scale))
        shapes.append(crop.of_mask(mask, frame.scale))
    masks = recogniser.masks(crops, shapes)
    good = [at for at, (_, quality) in enumerate(masks) if quality >= MIN_MASK_QUALITY]
    found: list[Appearance | None] = [None] * len(regions)
    if good:
        embeddings = recogniser.embedded(
            [crops[at].showing(np.maximum(masks[at][0], shapes[at])) for at in good], rough
        )
        for at, embedding in zip(good, embeddings, strict=True):
            weight = masks[at][1] * clarity(regions[at]) ** 3 * (_ROUGH_WEIGHT if rough else 1)
            found[at] = Appearance(embedding, recogniser.scores(embedding), colours_of(regions[at]), weight)
    return found


class Perception:
    """`recogniser` gives the models. It is first called when there is something to name."""

    def __init__(self, objects: ObjectMap, walls: Walls, recogniser: Callable[[], Recogniser]) -> None:
        self.map, self.walls, self.recogniser = objects, walls, recogniser
        self.studied = 0  # regions that the models have been run on
        self._before: Frame | None = None  # the first frame from the latest viewpoint

    def see(self, frames: Sequence[Frame]) -> set[int]:
        """Returns the numbers of the objects in view. Each is studied in the best of the frames, if at all."""
        views: list[tuple[int, Region]] = []
        for frame in frames:
            self.map.drop_missing(frame)
            regions = propose(frame, self.walls)
            numbers = self.map.add(regions, time.time())
            views += [(number, region) for number, region in zip(numbers, regions, strict=True) if number]
        best: dict[int, Region] = {}
        for number, region in sorted(views, key=lambda view: clarity(view[1]) * len(view[1].points) ** 0.3):
            if one := self.map.get(number):
                best[one.number] = region
        wanted = [(one, region) for number, region in best.items() if (one := self._to_study(number, region))]
        self.studied += len(wanted)
        for first in (True, False):  # a rough look settles most things, and the rest get another
            if some := [(one, region) for one, region in wanted if (one.appearance is None) == first]:
                found = appearances([region for _, region in some], self.recogniser(), rough=first)
                for (one, region), new in zip(some, found, strict=True):
                    self.map.put(_studied(one, region, new))
        self.map.tidy(frames[-1].time_s, best)
        self.map.publish()
        if not (self._before and frames[-1].repeats(self._before)):
            self._before = frames[-1]
        return {one.number for one in map(self.map.get, best) if one}

    def _to_study(self, number: int, region: Region) -> MapObject | None:
        one = self.map.get(number)
        if one is None or (clear := _clarity_of(one, region)) < _WORTH_STUDYING:
            return None
        if (
            one.appearance
            and clear > 0.6
            and np.minimum(one.appearance.colours, colours_of(region)).sum() < 0.2
        ):
            return one.unnamed()  # it was swapped
        moved_m = min((math.dist(at, region.frame.position[:2]) for at in one.studied_from), default=math.inf)
        if one.settled or len(one.studied_from) >= _MAX_STUDIES or self._seen_before(region):
            return None
        return (
            one
            if clear > one.clarity + _CLEARER_BY or (moved_m > _NEW_ANGLE_M and clear > 0.8 * one.clarity)
            else None
        )

    def _seen_before(self, region: Region) -> bool:
        """The same surfaces from the same viewpoint are no news, however they fall into regions this time."""
        if not (self._before and region.frame.repeats(self._before)):
            return False
        visible, missing = self._before.checked(region.points)
        return bool(visible.mean() > 0.5 and missing.mean() < 0.15)


def _clarity_of(one: MapObject, region: Region) -> float:
    """A region may be whole in its picture, and still be only a piece of its object."""
    return clarity(region) * wholeness(region.size_m, one.size_m)


def _studied(one: MapObject, region: Region, new: Appearance | None) -> MapObject:
    x, y = region.frame.position[:2].tolist()
    new = new and new.weighed(wholeness(region.size_m, one.size_m) ** 3)
    return replace(
        one,
        appearance=one.appearance + new if one.appearance and new else one.appearance or new,
        clarity=max(one.clarity, _clarity_of(one, region)),
        studied_from=(*one.studied_from, (x, y)),
    )
