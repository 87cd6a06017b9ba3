"""Appliances, plumbing and screens."""

from collections.abc import Iterator

from rapport.sim.furniture.shapes import (
    DARK,
    STEEL,
    WOOD,
    Part,
    Vector,
    blob,
    bow,
    box,
    can,
    corners,
    disc,
    lathe,
    pad,
    tube,
)

_GLASS, _CHROME, _HOLLOW = "#303a44", "#8c9298", "#c4ccd2"


def _handle(start: Vector, end: Vector) -> Iterator[Part]:
    yield tube([start, end], 0.024, _CHROME)
    for x, y, z in (start, end):
        yield tube([(x - 0.04, y, z), (x + 0.01, y, z)], 0.024, _CHROME)


def _tap(x: float, z: float) -> Iterator[Part]:
    yield tube([(x, 0, z), *bow((x + 0.06, 0, z + 0.11), (-0.06, 0, 0), (0, 0, 0.06))], 0.026, _CHROME)
    yield from (can(0.045, 0.055, (x, y, z), _CHROME) for y in (-0.09, 0.09))


def _screen(width: float, height: float) -> list[Part]:
    """Upright on the origin, showing hills under a sky."""
    return [
        box((0.004, width, height), colour="#4c8cd0"),
        box((0.006, width, 0.22 * height), colour="#3c7838"),
        blob((0.008, 0.6 * width, 0.42 * height), (0, -0.19 * width, 0.22 * height), "#509440"),
        blob((0.008, 0.2 * width, 0.12 * height), (0, 0.22 * width, 0.74 * height), "#f0f4f8"),
    ]


def fridge() -> Iterator[Part]:
    yield box((0.54, 0.65, 1.75), (-0.04, 0, 0))
    yield box((0.02, 0.63, 1.73), (0.24, 0, 0), DARK)
    yield pad((0.07, 0.65, 1.1), 0.02, (0.28, 0, 0.06))
    yield pad((0.07, 0.65, 0.57), 0.02, (0.28, 0, 1.18))
    yield from _handle((0.34, -0.25, 0.68), (0.34, -0.25, 1.1))
    yield from _handle((0.34, -0.25, 1.24), (0.34, -0.25, 1.52))
    yield box((0.004, 0.09, 0.02), (0.316, 0.2, 1.66), _CHROME)


def stove() -> Iterator[Part]:
    yield box((0.58, 0.6, 0.88))
    yield box((0.56, 0.58, 0.012), (0, 0, 0.88), STEEL)
    for burner in corners(0.13, 0.14, 0.892):
        yield can(0.19, 0.012, burner, DARK)
    yield box((0.012, 0.54, 0.5), (0.292, 0, 0.2), DARK)
    yield box((0.014, 0.4, 0.27), (0.293, 0, 0.28), "#585048")
    yield from _handle((0.33, -0.23, 0.65), (0.33, 0.23, 0.65))
    yield from (disc(0.045, 0.025, (0.29, y, 0.79), DARK) for y in (-0.22, -0.11, 0, 0.11, 0.22))


def microwave() -> Iterator[Part]:
    yield pad((0.35, 0.5, 0.28), 0.012, (0, 0, 0.01))
    yield from (can(0.03, 0.012, foot, DARK) for foot in corners(0.14, 0.21))
    yield box((0.008, 0.35, 0.23), (0.176, -0.055, 0.035), DARK)
    yield box((0.01, 0.26, 0.15), (0.177, -0.07, 0.075), "#505860")
    yield box((0.02, 0.014, 0.19), (0.185, 0.1, 0.055), STEEL)
    yield box((0.008, 0.08, 0.035), (0.176, 0.185, 0.225), "#205030")
    yield from (disc(0.05, 0.016, (0.175, 0.185, z), _CHROME) for z in (0.08, 0.16))


def washing_machine() -> Iterator[Part]:
    yield pad((0.58, 0.6, 0.85), 0.015)
    yield tube(bow((0.29, 0, 0.4), (0, 0.19, 0), (0, 0, 0.19), 380), 0.06, _CHROME)
    yield blob((0.07, 0.36, 0.36), (0.29, 0, 0.4), _GLASS)
    yield box((0.004, 0.6, 0.006), (0.291, 0, 0.7), _CHROME)
    yield box((0.008, 0.16, 0.08), (0.291, -0.19, 0.735), _HOLLOW)
    yield box((0.008, 0.14, 0.05), (0.291, 0.18, 0.75), DARK)
    yield disc(0.075, 0.025, (0.29, 0, 0.775), _CHROME)


def sink() -> Iterator[Part]:
    yield lathe([(0.13, 0), (0.09, 0.08), (0.075, 0.4), (0.1, 0.7)], (-0.04, 0, 0))
    outside = [(0.08, 0.66), (0.17, 0.71), (0.21, 0.78), (0.22, 0.86), (0.185, 0.86)]
    yield lathe(outside).stretched(1, 1.27)
    yield lathe([(0.185, 0.86), (0.16, 0.79), (0.1, 0.75), (0, 0.74)], colour=_HOLLOW).stretched(1, 1.27)
    yield can(0.045, 0.006, (0, 0, 0.745), DARK)
    yield pad((0.1, 0.44, 0.09), 0.02, (-0.18, 0, 0.78))
    yield from _tap(-0.18, 0.87)


def toilet() -> Iterator[Part]:
    bowl = [(0.14, 0), (0.115, 0.06), (0.115, 0.18), (0.165, 0.28), (0.185, 0.39), (0.13, 0.39)]
    yield lathe(bowl).stretched(1.28, 1).at(0.1, 0, 0)
    yield lathe([(0.13, 0.39), (0.1, 0.29), (0, 0.26)], colour="#9cb4c4").stretched(1.28, 1).at(0.1, 0, 0)
    yield tube(bow((0.1, 0, 0.405), (0.205, 0, 0), (0, 0.16, 0), 380), 0.05)
    yield blob((0.035, 0.35, 0.42), (-0.135, 0, 0.61))
    yield pad((0.3, 0.22, 0.39), 0.04, (-0.16, 0, 0))
    yield pad((0.17, 0.4, 0.38), 0.03, (-0.25, 0, 0.38))
    yield pad((0.19, 0.42, 0.035), 0.015, (-0.245, 0, 0.76))
    yield can(0.05, 0.01, (-0.25, 0, 0.795), _CHROME)


def bathtub() -> Iterator[Part]:
    outside = [(0, 0.1), (0.22, 0.1), (0.3, 0.2), (0.33, 0.52), (0.36, 0.55), (0.35, 0.58), (0.31, 0.57)]
    yield lathe(outside, sides=28).stretched(1, 2.2)
    yield lathe([(0.31, 0.57), (0.27, 0.24), (0.2, 0.16), (0, 0.15)], colour=_HOLLOW, sides=28).stretched(
        1, 2.2
    )
    yield from (blob((0.08, 0.08, 0.18), foot, _CHROME) for foot in corners(0.17, 0.4, 0.09))
    yield from _tap(-0.33, 0.57)


def tv() -> Iterator[Part]:
    yield box((0.38, 1.2, 0.42), colour=WOOD)
    yield from (box((0.004, 0.54, 0.13), (0.191, y, 0.24), "#30261c") for y in (-0.29, 0.29))
    yield box((0.2, 0.4, 0.015), (0, 0, 0.42))
    yield box((0.04, 0.1, 0.1), (-0.01, 0, 0.42))
    yield box((0.04, 1.1, 0.64), (0, 0, 0.5))
    yield from (part.at(0.02, 0, 0.53) for part in _screen(1.04, 0.58))


def monitor() -> Iterator[Part]:
    yield pad((0.18, 0.24, 0.015), 0.007)
    yield box((0.025, 0.06, 0.25), (-0.03, 0, 0))
    yield box((0.03, 0.54, 0.33), (0, 0, 0.11))
    yield from (part.at(0.015, 0, 0.13) for part in _screen(0.51, 0.295))


def laptop() -> Iterator[Part]:
    yield pad((0.23, 0.33, 0.018), 0.006)
    yield box((0.055, 0.1, 0.002), (0.075, 0, 0.017), _CHROME)
    for row in range(5):
        for key in range(12):
            yield box((0.018, 0.02, 0.004), (0.023 * row - 0.075, 0.0245 * (key - 5.5), 0.017), DARK)
    lid = [pad((0.01, 0.33, 0.22), 0.004), box((0.004, 0.32, 0.21), (0.004, 0, 0.005), DARK)]
    for part in [*lid, *(part.at(0.005, 0, 0.018) for part in _screen(0.3, 0.188))]:
        yield part.turned("y", -14).at(-0.11, 0, 0.012)
