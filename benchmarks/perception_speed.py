"""One view through Rapport's pipeline, and through stock SAM with CLIP on each mask, in one run.

python benchmarks/perception_speed.py [--views 3] [--seed 0] [--meshes FOLDER]

The stock generator takes minutes a view. Times are CPU seconds, so run it with OMP_NUM_THREADS=1.
"""

import argparse
import math
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from perception import same_kind
from perception_worlds import catalogue, flat
from PIL import Image
from segment_anything import SamAutomaticMaskGenerator

from rapport.perception.frame import Frame
from rapport.perception.masks import load_sam
from rapport.perception.objectmap import ObjectMap
from rapport.perception.pipeline import Perception, shared_recogniser
from rapport.perception.recognition import Recogniser
from rapport.perception.regions import Walls
from rapport.perception.vocabulary import KINDS
from rapport.settings import VisionSettings
from rapport.sim.camera import MastCamera
from rapport.sim.scenery import bounds_of, yaw_wxyz
from rapport.sim.simulator import Simulator
from rapport.sim.world import World

MIN_PIXELS = 30  # of the depth picture, for an object to count as in view
Sighting = tuple[str, np.ndarray]  # a name, and the points that it was given to


def views(world: World, room: str) -> tuple[Frame, Frame]:
    """From inside the door of a room, and again a step further on."""
    door = next(door for door in world.floor.doors if room in door.rooms)
    simulator = Simulator(world)
    with closing(MastCamera(simulator)) as camera:
        roots = ([door.at[0], door.at[1] + step, 0.3, *yaw_wxyz(math.pi / 2)] for step in (0.3, 0.35))
        first, second = (camera.frame_at(simulator.snapshot._replace(root=root)) for root in roots)
    return first, second


def ours(perception: Perception, frame: Frame) -> list[Sighting]:
    perception.see([replace(frame)])  # a copy, so that its points are computed on the clock
    return [(one.name, one.points) for one in perception.map.objects if one.kind]


def stock(generator: SamAutomaticMaskGenerator, recogniser: Recogniser, frame: Frame) -> list[Sighting]:
    """It gets the same picture, the same CLIP, the same crops and the same names."""
    picture = np.asarray(Image.fromarray(frame.colour).resize((1024, 768), Image.Resampling.LANCZOS))
    masks, crops = [found["segmentation"] for found in generator.generate(picture)], []
    scale = frame.colour.shape[1] / picture.shape[1]
    for mask in masks:
        cells = np.argwhere(mask)[:, ::-1]
        crop = recogniser.crop(frame.colour, scale * np.concatenate([cells.min(0), cells.max(0) + 1]))
        crops.append(crop.showing(crop.of_mask(mask, scale)))
    best = recogniser.scores(recogniser.embedded(crops)).argmax(1)
    small = (np.asarray(Image.fromarray(mask).resize(frame.depth_m.shape[::-1])) for mask in masks)
    return [(KINDS[at].name, frame.points[mask]) for at, mask in zip(best, small, strict=True)]


def on_object(world: World, index: int, points: np.ndarray) -> np.ndarray:
    entry = world.objects[index]
    low, high = bounds_of(entry) + np.array([[-0.02, -0.02, 0.015], [0.02, 0.02, 0.01]])
    cos, sin = math.cos(math.radians(entry.yaw_deg)), math.sin(math.radians(entry.yaw_deg))
    local = (points - world.positions[index]) @ np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return ((low < local) & (local < high)).all(1)


def recalled(world: World, index: int, name: str, sightings: list[Sighting]) -> bool:
    """Some mask with the right name lies mostly on the object."""
    return any(
        same_kind(label, name) and len(points) and on_object(world, index, points).mean() > 0.5
        for label, points in sightings
    )


def timed(work, *arguments):
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--views", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--meshes", type=Path, help="every second view is of a world furnished from these")
    parser.add_argument("--no-stock", action="store_true")
    options, vision, total = parser.parse_args(), VisionSettings(), Counter()
    recogniser = shared_recogniser(vision.sam, vision.clip)
    generator = SamAutomaticMaskGenerator(load_sam(vision.sam))
    for seed in range(options.seed, options.seed + options.views):
        world, names = flat(seed, catalogue(options.meshes) if options.meshes and seed % 2 else None)
        frame, later = views(world, list(world.floor.rooms)[1])
        warm, perception = (
            Perception(ObjectMap(), Walls(world.floor.walls), lambda: recogniser) for _ in "12"
        )
        ours(warm, frame), ours(warm, later)
        found, new_s = timed(ours, perception, frame)
        tally = Counter(new_s=new_s, again_s=timed(ours, perception, later)[1])
        theirs, tally["stock_s"] = ([], 0) if options.no_stock else timed(stock, generator, recogniser, frame)
        for index, name in enumerate(names):
            if on_object(world, index, frame.points.reshape(-1, 3)).sum() >= MIN_PIXELS:
                tally.update(in_view=1, ours=recalled(world, index, name, found))
                tally.update(stock=recalled(world, index, name, theirs))
        total.update(tally)
        print(f"view {seed}:", {key: round(value, 3) for key, value in tally.items()}, flush=True)
    print(
        f"a new view: {total['new_s'] / options.views:.2f} s, {total['stock_s'] / total['new_s']:.0f}× as fast"
    )
    print(f"nothing new: {total['again_s'] / total['new_s']:.1%} of that")
    print(f"of {total['in_view']} objects in view, Rapport named {total['ours']} and stock {total['stock']}")


if __name__ == "__main__":
    main()
