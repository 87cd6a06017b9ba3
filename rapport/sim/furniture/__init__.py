"""The kinds of object that a world can hold. Each stands on z = 0 and faces +x."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import ImageColor

from rapport.sim.furniture import belongings, fittings, rooms
from rapport.sim.furniture.shapes import DARK, PALE_WOOD, STEEL, WHITE, WOOD, Part, Vector, joined

_MUTED = {"red": "#c0302c", "green": "#34884a", "blue": "#2c58b8", "yellow": "#e8c630", "brown": WOOD}
_MUTED |= {"black": DARK, "orange": "#f07818"}


def colour_rgb(name: str) -> Vector:
    """A CSS colour name or `#rrggbb`, as red, green and blue from 0 to 1. Raises `ValueError`."""
    key = name.lower().replace(" ", "")
    try:
        red, green, blue = ImageColor.getrgb(_MUTED.get(key, key))[:3]
    except ValueError:
        raise ValueError(f"'{name}' is not a colour. Use a CSS name such as red, or #rrggbb") from None
    return red / 255, green / 255, blue / 255


@dataclass(frozen=True)
class Kind:
    build: Callable[[], Iterator[Part]]
    colour: str
    surface: bool = False  # its top is for putting things on
    portable: bool = False  # with no height given, it rests on any surface under it

    @cached_property
    def parts(self) -> list[Part]:
        """One mesh for each colour."""
        pieces = list(self.build())
        colours = dict.fromkeys(piece.colour for piece in pieces)
        return [joined([piece for piece in pieces if piece.colour == colour]) for colour in colours]

    @cached_property
    def bounds(self) -> np.ndarray:
        """The low and the high corner."""
        vertices = np.concatenate([part.vertices for part in self.parts])
        return np.array([vertices.min(0), vertices.max(0)])


KINDS = {
    "armchair": Kind(rooms.armchair, "#7c8088"),
    "backpack": Kind(belongings.backpack, "blue"),
    "ball": Kind(belongings.ball, "orange"),
    "bathtub": Kind(fittings.bathtub, WHITE),
    "bed": Kind(rooms.bed, "#5878a8"),
    "bin": Kind(belongings.bin_, "#84888c"),
    "book": Kind(belongings.book, "#9c3030", portable=True),
    "bottle": Kind(belongings.bottle, "green", portable=True),
    "bowl": Kind(belongings.bowl, "blue", portable=True),
    "box": Kind(belongings.carton, "#b89060"),
    "chair": Kind(rooms.chair, WOOD),
    "coffee table": Kind(rooms.coffee_table, WOOD, surface=True),
    "cone": Kind(belongings.cone, "#f06818"),
    "counter": Kind(rooms.counter, WHITE, surface=True),
    "desk": Kind(rooms.desk, PALE_WOOD, surface=True),
    "fire extinguisher": Kind(belongings.fire_extinguisher, "red"),
    "fridge": Kind(fittings.fridge, WHITE),
    "kettle": Kind(belongings.kettle, STEEL, portable=True),
    "lamp": Kind(belongings.lamp, "#f4ecd4"),
    "laptop": Kind(fittings.laptop, STEEL, portable=True),
    "microwave": Kind(fittings.microwave, WHITE, portable=True),
    "monitor": Kind(fittings.monitor, DARK, portable=True),
    "mug": Kind(belongings.mug, WHITE, portable=True),
    "nightstand": Kind(rooms.nightstand, WOOD, surface=True),
    "office chair": Kind(rooms.office_chair, "#34363c"),
    "person": Kind(belongings.person, "#3c6c9c"),
    "plant": Kind(belongings.plant, "green"),
    "shelf": Kind(rooms.shelf, WOOD),
    "sink": Kind(fittings.sink, WHITE),
    "sofa": Kind(rooms.sofa, "#7c8088"),
    "stool": Kind(rooms.stool, WOOD),
    "stove": Kind(fittings.stove, WHITE),
    "suitcase": Kind(belongings.suitcase, "red"),
    "table": Kind(rooms.table, WOOD, surface=True),
    "teddy bear": Kind(belongings.teddy_bear, "#a87848", portable=True),
    "toilet": Kind(fittings.toilet, WHITE),
    "tv": Kind(fittings.tv, DARK),
    "wardrobe": Kind(rooms.wardrobe, PALE_WOOD),
    "washing machine": Kind(fittings.washing_machine, WHITE),
}
