"""Seeded flats for the perception benchmarks, furnished from the built-in kinds or from a folder of meshes."""

import csv
import random
from pathlib import Path

import numpy as np

from rapport.sim.furnishing import CONTENTS, Piece, furnished, usual_pieces
from rapport.sim.world import World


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
    names = chance.sample([name for name in CONTENTS if name != "hall"], 3)
    edges = np.cumsum([0, *(round(chance.uniform(3.8, 5.2), 1) for _ in names)]).tolist()
    depth = round(chance.uniform(4, 5), 1)
    rooms = {"hall": {"box": [0, -2, edges[-1], 0]}}
    rooms |= {name: {"box": [edges[at], 0, edges[at + 1], depth]} for at, name in enumerate(names)}
    fields = {"rooms": rooms, "doors": [["hall", name] for name in names], "start": [edges[-1] / 2, -1, 0]}
    floor, placed = World.model_validate(fields).floor, []
    shuffled = chance.sample(meshes or [], len(meshes or []))
    for at, name in enumerate(floor.rooms):
        if meshes:
            share = shuffled[at - 1 :: 3] * (name != "hall")
            small = [
                piece for piece in share if piece.height_m < 0.42 and piece.name not in ("ball", "shoes")
            ]
            standing = [piece for piece in share if piece not in small]
        else:
            standing, small = usual_pieces(name, chance)
        placed += furnished(floor, name, standing, small, chance)
    world = World.model_validate(fields | {"objects": [entry for _, entry in placed]})
    return world, [name for name, _ in placed]
