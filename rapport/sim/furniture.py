"""Parametric furniture, made of boxes, cylinders and ellipsoids. Each piece stands on z = 0 and faces +x."""

from dataclasses import dataclass
from typing import Literal

from PIL import ImageColor

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Part:
    shape: Literal["box", "cylinder", "ellipsoid"]
    centre: Vector
    size: Vector  # whole extents
    colour: str | None = None  # None takes the object's own colour


@dataclass(frozen=True)
class Kind:
    colour: str
    parts: tuple[Part, ...]


_WOOD, _STEEL, _DARK, _WHITE = "#8a6240", "#b4b8bc", "#202226", "#f2f2ee"
_MUTED = {"red": "#c0302c", "green": "#34884a", "blue": "#2c58b8", "yellow": "#e8c630", "brown": _WOOD}


def colour_rgb(name: str) -> Vector:
    """A CSS colour name or `#rrggbb`, as red, green and blue from 0 to 1. Raises `ValueError`."""
    key = name.lower().replace(" ", "")
    try:
        red, green, blue = ImageColor.getrgb(_MUTED.get(key, key))[:3]
    except ValueError:
        raise ValueError(f"'{name}' is not a colour. Use a CSS name such as red, or #rrggbb") from None
    return red / 255, green / 255, blue / 255


def _box(size: Vector, base: Vector = (0, 0, 0), colour: str | None = None) -> Part:
    return Part("box", (base[0], base[1], base[2] + size[2] / 2), size, colour)


def _can(width: float, height: float, base: Vector = (0, 0, 0), colour: str | None = None) -> Part:
    return Part("cylinder", (base[0], base[1], base[2] + height / 2), (width, width, height), colour)


def _blob(size: Vector, centre: Vector, colour: str | None = None) -> Part:
    return Part("ellipsoid", centre, size, colour)


def _top_on_legs(depth: float, width: float, height: float, legs: str | None = None) -> tuple[Part, ...]:
    corners = [(x * (depth / 2 - 0.03), y * (width / 2 - 0.03), 0) for x in (-1, 1) for y in (-1, 1)]
    top = _box((depth, width, 0.04), (0, 0, height - 0.04))
    return top, *(_box((0.04, 0.04, height - 0.04), corner, legs) for corner in corners)


def _seat(width: float, cushions: int) -> tuple[Part, ...]:
    each = (width - 0.3) / cushions
    return (
        _box((0.8, width, 0.28)),
        _box((0.2, width, 0.8), (-0.3, 0, 0)),
        *(_box((0.8, 0.15, 0.58), (0, side * (width / 2 - 0.075), 0)) for side in (-1, 1)),
        *(
            _box((0.58, each - 0.03, 0.14), (0.1, (n - (cushions - 1) / 2) * each, 0.28))
            for n in range(cushions)
        ),
    )


def _shelf() -> tuple[Part, ...]:
    spines = ("#9c3030", "#30508c", "#d8c070", "#40784c", _WHITE)
    return (
        _box((0.02, 0.9, 1.6), (-0.14, 0, 0)),
        *(_box((0.3, 0.03, 1.6), (0, side * 0.435, 0)) for side in (-1, 1)),
        *(_box((0.3, 0.9, 0.03), (0, 0, 0.3925 * level)) for level in range(5)),
        *(
            _box(
                (0.2, 0.1, 0.22 + 0.02 * (n % 3)),
                (0, 0.11 * n - 0.34, 0.03 + 0.3925 * level),
                spines[(n + level) % 5],
            )
            for level in range(4)
            for n in range(4 + level % 3)
        ),
    )


def _person() -> tuple[Part, ...]:
    skin = "#c89874"
    return (
        *(_can(0.15, 0.86, (0, side * 0.09, 0), "#30384c") for side in (-1, 1)),
        *(_box((0.26, 0.1, 0.07), (0.04, side * 0.09, 0), _DARK) for side in (-1, 1)),
        _blob((0.26, 0.42, 0.72), (0, 0, 1.15)),
        *(_can(0.09, 0.55, (0, side * 0.23, 0.85)) for side in (-1, 1)),
        *(_blob((0.08, 0.06, 0.13), (0, side * 0.23, 0.8), skin) for side in (-1, 1)),
        _blob((0.2, 0.17, 0.24), (0, 0, 1.61), skin),
        _blob((0.2, 0.18, 0.16), (-0.02, 0, 1.67), "#3a2a1e"),
    )


def _kind(colour: str, *parts: Part) -> Kind:
    return Kind(colour, parts)


# fmt: off
KINDS = {
    "chair": _kind(_WOOD, *_top_on_legs(0.44, 0.44, 0.46), _box((0.04, 0.44, 0.42), (-0.2, 0, 0.46))),
    "table": _kind(_WOOD, *_top_on_legs(0.8, 1.2, 0.74)),
    "coffee table": _kind(_WOOD, *_top_on_legs(0.55, 0.95, 0.45)),
    "desk": _kind("#c8a878", *_top_on_legs(0.7, 1.4, 0.74, _STEEL), _box((0.6, 0.38, 0.5), (0, 0.45, 0.2))),
    "sofa": _kind("#6c7888", *_seat(1.9, 3)),
    "armchair": _kind("#6c7888", *_seat(0.85, 1)),
    "bed": _kind("#5878a8", _box((2.0, 1.4, 0.28), colour=_WOOD), _box((0.06, 1.4, 0.95), (-0.97, 0, 0), _WOOD),
                 _box((1.9, 1.34, 0.18), (0.02, 0, 0.28), _WHITE), _box((1.35, 1.38, 0.2), (0.31, 0, 0.29)),
                 *(_blob((0.38, 0.58, 0.16), (-0.68, y, 0.51), _WHITE) for y in (-0.33, 0.33))),
    "shelf": _kind(_WOOD, *_shelf()),
    "counter": _kind(_WHITE, _box((0.58, 1.5, 0.86)), _box((0.6, 1.54, 0.04), (0, 0, 0.86), "#55585c"),
                     *(_box((0.02, 0.2, 0.02), (0.295, y, 0.74), _STEEL) for y in (-0.5, 0, 0.5))),
    "fridge": _kind(_WHITE, _box((0.62, 0.65, 1.75)), _box((0.01, 0.65, 0.015), (0.31, 0, 1.15), _DARK),
                    *(_box((0.04, 0.03, 0.35), (0.33, 0.25, z), _STEEL) for z in (0.7, 1.25))),
    "tv": _kind(_DARK, _box((0.38, 1.2, 0.42), colour=_WOOD), _box((0.06, 0.2, 0.1), (0, 0, 0.42)),
                _box((0.04, 1.1, 0.64), (0, 0, 0.5)), _box((0.01, 1.04, 0.58), (0.02, 0, 0.53), "#28486c")),
    "plant": _kind("#34884a", _can(0.28, 0.3, colour="#a85838"), _can(0.03, 0.4, (0, 0, 0.3), _WOOD),
                   _blob((0.3, 0.3, 0.4), (0, 0, 0.85)),
                   *(_blob((0.22, 0.22, 0.3), (x, y, 0.62)) for x in (-0.09, 0.09) for y in (-0.09, 0.09))),
    "lamp": _kind("#f0e0b0", _can(0.3, 0.03, colour=_DARK), _can(0.025, 1.3, colour=_DARK),
                  _can(0.34, 0.28, (0, 0, 1.25))),
    "bin": _kind("#70747c", _can(0.28, 0.38), _can(0.3, 0.02, (0, 0, 0.37)), _can(0.26, 0.01, (0, 0, 0.385), _DARK)),
    "toilet": _kind(_WHITE, _can(0.26, 0.3, (0.03, 0, 0)), _blob((0.52, 0.38, 0.22), (0.08, 0, 0.33)),
                    _box((0.18, 0.4, 0.5), (-0.25, 0, 0.3))),
    "sink": _kind(_WHITE, _can(0.18, 0.72), _box((0.44, 0.55, 0.14), (0, 0, 0.72)),
                  _blob((0.3, 0.4, 0.01), (0.03, 0, 0.86), "#a8b8c4"), _can(0.03, 0.14, (-0.17, 0, 0.86), _STEEL),
                  _box((0.14, 0.03, 0.025), (-0.11, 0, 0.98), _STEEL)),
    "laptop": _kind(_STEEL, _box((0.23, 0.33, 0.02)), _box((0.12, 0.28, 0.003), (-0.02, 0, 0.02), _DARK),
                    _box((0.01, 0.33, 0.22), (-0.115, 0, 0.01)),
                    _box((0.004, 0.3, 0.19), (-0.109, 0, 0.03), "#28486c")),
    "mug": _kind(_WHITE, _can(0.085, 0.1), _can(0.07, 0.002, (0, 0, 0.1), "#3a2414"),
                 _box((0.012, 0.012, 0.06), (0, 0.07, 0.02)),
                 *(_box((0.012, 0.035, 0.01), (0, 0.055, z)) for z in (0.02, 0.07))),
    "bottle": _kind("#34884a", _can(0.075, 0.18), _blob((0.075, 0.075, 0.09), (0, 0, 0.18)), _can(0.028, 0.28),
                    _can(0.032, 0.02, (0, 0, 0.28), _WHITE)),
    "ball": _kind("#e07020", _blob((0.22, 0.22, 0.22), (0, 0, 0.11))),
    "backpack": _kind("#2c58b8", _box((0.18, 0.3, 0.32)), _blob((0.18, 0.3, 0.24), (0, 0, 0.32)),
                      _box((0.06, 0.22, 0.18), (0.11, 0, 0.03)),
                      *(_box((0.03, 0.05, 0.32), (-0.1, y, 0.05), _DARK) for y in (-0.08, 0.08))),
    "box": _kind("#b89060", _box((0.45, 0.45, 0.4)), _box((0.452, 0.06, 0.12), (0, 0, 0.282), "#dcc8a0")),
    "book": _kind("#9c3030", _box((0.23, 0.16, 0.04)), _box((0.232, 0.155, 0.03), (0, 0.004, 0.005), _WHITE)),
    "cone": _kind("#f06818", _box((0.32, 0.32, 0.03)),
                  *(_can(0.25 - 0.022 * n, 0.05, (0, 0, 0.03 + 0.05 * n), _WHITE if n in (5, 6) else None)
                    for n in range(10))),
    "fire extinguisher": _kind("#c0302c", _can(0.15, 0.4), _blob((0.15, 0.15, 0.14), (0, 0, 0.4)),
                               _can(0.04, 0.08, (0, 0, 0.45), _DARK), _box((0.14, 0.025, 0.02), (0, 0, 0.52), _DARK),
                               _can(0.02, 0.3, (0, 0.085, 0.18), _DARK)),
    "person": _kind("#3c7c8c", *_person()),
}
# fmt: on
