"""Seeded flats for the perception benchmarks, furnished from the built-in kinds or from a folder of meshes."""

import csv
import math
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rapport.sim.furniture import KINDS
from rapport.sim.world import World

COLOURS = ("red", "green", "blue", "yellow", "black", "white")
_PAINTED = {
    "chair",
    "office chair",
    "sofa",
    "armchair",
    "bin",
    "mug",
    "bottle",
    "backpack",
    "suitcase",
    "ball",
}
# For each room: what stands on the floor, and what is put on its tables.
_CONTENTS = {
    "kitchen": (
        "counter, fridge, stove, sink, bin, table, stool, chair",
        "mug, kettle, microwave, bowl, bottle",
    ),
    "living room": (
        "sofa, tv, armchair, coffee table, lamp, plant, ball, shelf, person",
        "book, mug, teddy bear",
    ),
    "bedroom": ("bed, wardrobe, nightstand, suitcase, chair, lamp, backpack", "book, teddy bear, bottle"),
    "study": ("desk, office chair, shelf, bin, box, plant, table, chair", "laptop, monitor, mug, book"),
    "bathroom": ("toilet, sink, bathtub, washing machine, bin, box", ""),
    "hall": ("fire extinguisher, cone, backpack, plant", ""),
}
_GAP_M, _DOOR_M, _MIDDLE_M = 0.08, 1.0, 0.6


@dataclass(frozen=True)
class Piece:
    name: str  # what it should be called
    entry: dict  # its line in the world file, but for the place
    half_m: tuple[float, float]  # half its depth and half its width
    height_m: float
    front_deg: float = 0.0
    surface: bool = False


def built_in(kind: str, chance: random.Random) -> Piece:
    colour = {"colour": chance.choice(COLOURS)} if kind in _PAINTED else {}
    half = np.abs(KINDS[kind].bounds).max(0).tolist()
    return Piece(kind, {"kind": kind, **colour}, (half[0], half[1]), half[2], surface=KINDS[kind].surface)


def catalogue(folder: Path) -> list[Piece]:
    """The meshes that `folder/catalog.csv` lists. They face −y."""
    with (folder / "catalog.csv").open(encoding="utf-8") as file:
        return [
            Piece(
                row["category"],
                {"mesh": str(folder / row["mesh"]), "texture": str(folder / row["texture"])},
                (float(row["size_y_m"]) / 2, float(row["size_x_m"]) / 2),
                float(row["size_z_m"]),
                front_deg=-90,
                surface=row["category"] in ("table", "desk", "nightstand"),
            )
            for row in csv.DictReader(file)
        ]


def flat(seed: int, meshes: list[Piece] | None = None) -> tuple[World, list[str]]:
    """A hall with three rooms off it, and the true name of each object."""
    chance = random.Random(seed)
    names = chance.sample([name for name in _CONTENTS if name != "hall"], 3)
    edges = np.cumsum([0, *(round(chance.uniform(3.8, 5.2), 1) for _ in names)]).tolist()
    depth = round(chance.uniform(4, 5), 1)
    rooms = {"hall": {"box": [0, -2, edges[-1], 0]}}
    rooms |= {name: {"box": [edges[at], 0, edges[at + 1], depth]} for at, name in enumerate(names)}
    fields = {"rooms": rooms, "doors": [["hall", name] for name in names], "start": [edges[-1] / 2, -1, 0]}
    floor, placed = World.model_validate(fields).floor, []
    shuffled = chance.sample(meshes or [], len(meshes or []))
    for at, (name, room) in enumerate(floor.rooms.items()):
        if meshes:
            share = shuffled[at - 1 :: 3] * (name != "hall")
            small = [
                piece for piece in share if piece.height_m < 0.42 and piece.name not in ("ball", "shoes")
            ]
            standing = [piece for piece in share if piece not in small]
        else:
            kinds, things = (text.split(", ") * bool(text) for text in _CONTENTS[name])
            standing = [
                built_in(kind, chance)
                for kind in kinds
                if chance.random() < (0.5 if name == "hall" else 0.85)
            ]
            small = [built_in(kind, chance) for kind in things if chance.random() < 0.7]
        clear = [(*door.at, _DOOR_M, _DOOR_M) for door in floor.doors] + [
            (*room.centre, _MIDDLE_M, _MIDDLE_M)
        ]
        placed += _furnished(room.box, standing, small, clear, chance, roomy=name != "hall")
    return World.model_validate(fields | {"objects": [entry for _, entry in placed]}), [
        name for name, _ in placed
    ]


def _furnished(box, standing, small, taken, chance, roomy):
    """Most things stand against a wall, facing the room. Small ones go on a table if there is space."""
    placed, tables = [], []

    def place(piece, area, others, height, against_wall):
        for _ in range(60):
            side = chance.randrange(4)
            yaw = 90 * side + (0 if against_wall else chance.uniform(-60, 60))
            cos, sin = abs(math.cos(math.radians(yaw))), abs(math.sin(math.radians(yaw)))
            half = np.array([[cos, sin], [sin, cos]]) @ piece.half_m
            low, high = np.add(area[:2], half), np.subtract(area[2:], half)
            at = [chance.uniform(a, b) for a, b in zip(low, high, strict=True)]
            if against_wall:
                at[side % 2] = (low if side < 2 else high)[side % 2]
            gap = _GAP_M if against_wall or height else 0.25
            if (low <= high).all() and all(
                (np.abs(np.subtract(at, o[:2])) > half + o[2:] + gap).any() for o in others
            ):
                others.append((*at, *half))
                spot = {"at": [*map(float, at), height], "yaw_deg": yaw - piece.front_deg}
                placed.append((piece.name, piece.entry | spot))
                if piece.surface:
                    inner = (0.7 if "mesh" in piece.entry else 1) * half - 0.02  # a mesh's top may be round
                    tables.append(((*(at - inner), *(at + inner)), [], piece.height_m))
                return True
        return False

    inside = np.add(box, [0.08, 0.08, -0.08, -0.08])
    for piece in standing:
        loose = roomy and not piece.surface and max(piece.half_m) < 0.35 and piece.height_m < 1.1
        place(piece, inside, taken, 0.0, against_wall=not (loose and chance.random() < 0.5))
    for piece in small:
        if not any(place(piece, *table, False) for table in chance.sample(tables, len(tables))):
            place(piece, inside, taken, 0.0, False)
    return placed
