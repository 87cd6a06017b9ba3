"""Puts furniture into a room at random, clear of its doors and its middle."""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from rapport.control.floorplan import FloorPlan
from rapport.sim.furniture import KINDS

COLOURS = ("red", "green", "blue", "yellow", "black", "white")
_PAINTED = "chair, office chair, sofa, armchair, bin, mug, bottle, backpack, suitcase, ball".split(", ")
# For each kind of room: what stands on the floor, and what is put on its tables.
CONTENTS = {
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

Footprint = tuple[float, ...]  # its middle, and half its extent along x and y


@dataclass(frozen=True)
class Piece:
    name: str  # what it should be called
    entry: dict[str, Any]  # its line in the world file, but for the place
    half_m: tuple[float, float]  # half its depth and half its width
    height_m: float
    front_deg: float = 0.0
    surface: bool = False


def usual_pieces(room_kind: str, chance: random.Random) -> tuple[list[Piece], list[Piece]]:
    """Most of what such a room holds: the pieces that stand on the floor, and the small ones."""
    kinds, things = (text.split(", ") * bool(text) for text in CONTENTS[room_kind])
    share = 0.5 if room_kind == "hall" else 0.85
    standing = [_built_in(kind, chance) for kind in kinds if chance.random() < share]
    return standing, [_built_in(kind, chance) for kind in things if chance.random() < 0.7]


def _built_in(kind: str, chance: random.Random) -> Piece:
    colour = {"colour": chance.choice(COLOURS)} if kind in _PAINTED else {}
    half = np.abs(KINDS[kind].bounds).max(0).tolist()
    return Piece(kind, {"kind": kind, **colour}, (half[0], half[1]), half[2], surface=KINDS[kind].surface)


def furnished(
    floor: FloorPlan, name: str, standing: list[Piece], small: list[Piece], chance: random.Random
) -> list[tuple[str, dict[str, Any]]]:
    """Each piece that fitted, with its entry. Most stand against a wall; small ones go on a table with space."""
    room, placed = floor.rooms[name], []
    taken: list[Footprint] = [(*door.at, _DOOR_M, _DOOR_M) for door in floor.doors]
    taken.append((*room.centre, _MIDDLE_M, _MIDDLE_M))
    tables: list[tuple[Any, list[Footprint], float]] = []

    def place(piece: Piece, area: Any, others: list[Footprint], height: float, against_wall: bool) -> bool:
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
            apart = ((np.abs(np.subtract(at, other[:2])) > half + other[2:] + gap).any() for other in others)
            if (low <= high).all() and all(apart):
                others.append((*at, *half))
                spot = {"at": [*map(float, at), height], "yaw_deg": yaw - piece.front_deg}
                placed.append((piece.name, piece.entry | spot))
                if piece.surface:
                    inner = (0.7 if "mesh" in piece.entry else 1) * half - 0.02  # a mesh's top may be round
                    tables.append(((*(at - inner), *(at + inner)), [], piece.height_m))
                return True
        return False

    inside = np.add(room.box, [0.08, 0.08, -0.08, -0.08])
    for piece in standing:
        loose = name != "hall" and not piece.surface and max(piece.half_m) < 0.35 and piece.height_m < 1.1
        place(piece, inside, taken, 0.0, against_wall=not (loose and chance.random() < 0.5))
    for piece in small:
        if not any(place(piece, *table, False) for table in chance.sample(tables, len(tables))):
            place(piece, inside, taken, 0.0, False)
    return placed
