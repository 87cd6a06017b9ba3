"""Seats, tables, beds and storage."""

from collections.abc import Iterator

from rapport.sim.furniture.shapes import (
    DARK,
    STEEL,
    WHITE,
    WOOD,
    Part,
    Vector,
    blob,
    box,
    can,
    corners,
    lathe,
    pad,
    tube,
)

_SIDES = (-1, 1)
_GAP = "#30261c"
_SPINES = ("#9c3030", "#30508c", "#d8c070", "#40784c", WHITE, "#503060", "#c87838")


def _top_on_legs(depth: float, width: float, height: float, leg: float) -> Iterator[Part]:
    yield box((depth, width, 0.035), (0, 0, height - 0.035))
    yield box((depth - 0.08, width - 0.08, 0.06), (0, 0, height - 0.095))
    for corner in corners(depth / 2 - leg / 2 - 0.015, width / 2 - leg / 2 - 0.015):
        yield box((leg, leg, height - 0.035), corner)


def _drawers(front: Vector, width: float, height: float, count: int) -> Iterator[Part]:
    x, y, bottom = front
    yield box((0.004, width, height), front, _GAP)
    for level in range(count):
        z = bottom + level * height / count
        yield box((0.02, width - 0.02, height / count - 0.016), (x, y, z + 0.008))
        yield box((0.025, 0.12, 0.018), (x + 0.015, y, z + 0.55 * height / count), STEEL)


def chair() -> Iterator[Part]:
    yield pad((0.44, 0.44, 0.04), 0.015, (0, 0, 0.42))
    for x, y, _ in corners(0.19, 0.19):
        yield box((0.04, 0.04, 0.43 if x > 0 else 0.9), (x, y, 0))
    for side in _SIDES:
        yield box((0.36, 0.02, 0.025), (0, side * 0.19, 0.17))
    yield box((0.03, 0.4, 0.08), (-0.19, 0, 0.81))
    yield box((0.025, 0.4, 0.04), (-0.19, 0, 0.53))
    for y in (-0.1, 0, 0.1):
        yield box((0.018, 0.045, 0.26), (-0.19, y, 0.56))


def office_chair() -> Iterator[Part]:
    for spoke in range(5):
        yield tube([(0, 0, 0.13), (0.27, 0, 0.07)], 0.04, DARK).turned("z", 72 * spoke)
        yield blob((0.055, 0.045, 0.06), (0.27, 0, 0.03), DARK).turned("z", 72 * spoke)
    yield can(0.05, 0.32, (0, 0, 0.11), STEEL)
    yield pad((0.47, 0.47, 0.09), 0.045, (0.02, 0, 0.42))
    yield pad((0.08, 0.43, 0.48), 0.04).turned("y", -6).at(-0.21, 0, 0.56)
    yield tube([(-0.1, 0, 0.42), (-0.25, 0, 0.44), (-0.27, 0, 0.75)], 0.05, DARK)
    for side in _SIDES:
        yield tube([(0, side * 0.2, 0.43), (0, side * 0.27, 0.48), (0, side * 0.27, 0.66)], 0.03, DARK)
        yield pad((0.27, 0.055, 0.03), 0.014, (0, side * 0.27, 0.66), DARK)


def stool() -> Iterator[Part]:
    yield lathe([(0, 0.58), (0.16, 0.58), (0.17, 0.6), (0.16, 0.625), (0, 0.63)])
    for quarter in range(4):
        yield tube([(0.16, 0.16, 0), (0.085, 0.085, 0.59)], 0.035).turned("z", 90 * quarter)
        yield tube([(0.13, 0.13, 0.22), (0.13, -0.13, 0.22)], 0.022).turned("z", 90 * quarter)


def _couch(width: float, cushions: int) -> Iterator[Part]:
    each = (width - 0.32) / cushions
    yield pad((0.76, width - 0.04, 0.2), 0.03, (0, 0, 0.09))
    yield pad((0.16, width - 0.1, 0.66), 0.05, (-0.32, 0, 0.09))
    for foot in corners(0.32, width / 2 - 0.09):
        yield can(0.05, 0.1, foot, _GAP)
    for side in _SIDES:
        yield pad((0.8, 0.17, 0.52), 0.07, (0, side * (width / 2 - 0.085), 0.09))
    for y in ((n - (cushions - 1) / 2) * each for n in range(cushions)):
        yield pad((0.6, each - 0.005, 0.16), 0.055, (0.1, y, 0.28))
        yield pad((0.18, each - 0.005, 0.44), 0.08).turned("y", -12).at(-0.16, y, 0.41)


def sofa() -> Iterator[Part]:
    return _couch(1.9, 3)


def armchair() -> Iterator[Part]:
    return _couch(0.85, 1)


def table() -> Iterator[Part]:
    return _top_on_legs(0.8, 1.2, 0.74, 0.06)


def coffee_table() -> Iterator[Part]:
    yield from _top_on_legs(0.55, 0.95, 0.45, 0.05)
    yield box((0.48, 0.88, 0.02), (0, 0, 0.12))


def desk() -> Iterator[Part]:
    yield box((0.7, 1.4, 0.035), (0, 0, 0.705))
    yield box((0.62, 0.4, 0.705), (0, 0.47, 0))
    yield box((0.62, 0.03, 0.705), (0, -0.66, 0))
    yield box((0.02, 0.95, 0.35), (-0.25, -0.19, 0.355))
    yield from _drawers((0.311, 0.47, 0.05), 0.37, 0.63, 3)


def nightstand() -> Iterator[Part]:
    yield box((0.38, 0.42, 0.38), (0, 0, 0.1))
    yield box((0.42, 0.46, 0.02), (0, 0, 0.48))
    yield from (box((0.04, 0.04, 0.1), foot) for foot in corners(0.16, 0.18))
    yield from _drawers((0.191, 0, 0.12), 0.38, 0.34, 2)


def wardrobe() -> Iterator[Part]:
    yield box((0.54, 1.0, 1.86))
    yield box((0.6, 1.06, 0.05), (0, 0, 1.86))
    yield box((0.004, 0.96, 1.42), (0.271, 0, 0.41), _GAP)
    yield from _drawers((0.271, 0, 0.06), 0.96, 0.34, 2)
    for side in _SIDES:
        yield box((0.02, 0.465, 1.4), (0.275, side * 0.24, 0.42))
        yield box((0.03, 0.018, 0.2), (0.295, side * 0.05, 1.0), STEEL)


def bed() -> Iterator[Part]:
    yield box((1.96, 1.4, 0.18), (0, 0, 0.12), WOOD)
    yield pad((0.06, 1.4, 0.95), 0.025, (-0.97, 0, 0), WOOD)
    yield from (box((0.07, 0.07, 0.12), foot, WOOD) for foot in corners(0.93, 0.65))
    yield pad((1.9, 1.32, 0.2), 0.06, (0.01, 0, 0.28), WHITE)
    yield pad((1.42, 1.4, 0.3), 0.07, (0.29, 0, 0.21))
    yield pad((0.24, 1.39, 0.24), 0.07, (-0.35, 0, 0.285), WHITE)
    for side in _SIDES:
        yield pad((0.4, 0.56, 0.14), 0.07, colour=WHITE).turned("y", 22).at(-0.76, side * 0.32, 0.5)


def shelf() -> Iterator[Part]:
    yield box((0.02, 0.9, 1.6), (-0.14, 0, 0))
    yield from (box((0.3, 0.03, 1.6), (0, side * 0.435, 0)) for side in _SIDES)
    yield from (box((0.3, 0.88, 0.03), (0, 0, 0.3925 * level)) for level in range(5))
    for level in range(4):
        for n in range(11 + level * 5 % 6):
            size = (0.22, 0.044, 0.22 + 0.02 * ((n * n + level) % 5))
            base = (-0.02, (0.047 * n - 0.395) * (-1) ** level, 0.03 + 0.3925 * level)
            yield box(size, base, _SPINES[(3 * n + level) % len(_SPINES)])


def counter() -> Iterator[Part]:
    yield box((0.5, 1.46, 0.1), (-0.03, 0, 0), DARK)
    yield box((0.55, 1.5, 0.76), (-0.015, 0, 0.1))
    yield box((0.6, 1.54, 0.04), (0, 0, 0.86), "#55585c")
    for y in (-0.495, 0, 0.495):
        yield from _drawers((0.261, y, 0.68), 0.49, 0.17, 1)
        yield box((0.004, 0.49, 0.57), (0.261, y, 0.11), _GAP)
        yield box((0.02, 0.47, 0.55), (0.261, y, 0.12))
        yield box((0.025, 0.018, 0.13), (0.28, y + 0.18, 0.5), STEEL)
