"""Things that can be carried, and people."""

from collections.abc import Iterator

import numpy as np

from rapport.sim.furniture.shapes import (
    DARK,
    STEEL,
    WHITE,
    Part,
    blob,
    bow,
    box,
    can,
    corners,
    lathe,
    pad,
    tube,
)

_SIDES = (-1, 1)
_GOLDEN_DEG = 137.5


def plant() -> Iterator[Part]:
    yield lathe([(0, 0), (0.1, 0), (0.135, 0.25), (0.15, 0.25), (0.15, 0.3), (0.13, 0.3)], colour="#a85838")
    yield can(0.26, 0.01, (0, 0, 0.275), "#34261a")
    for n in range(26):
        height, lean = 0.42 + 0.018 * n, 72 - 2.0 * n
        leaf = blob((0.012, 0.1, 0.2), (0, 0, 0.09)).turned("y", lean).at(0.05, 0, height)
        yield leaf.turned("z", _GOLDEN_DEG * n)
        yield tube([(0.01, 0, 0.28), (0.02, 0, height - 0.06), (0.055, 0, height)], 0.012).turned(
            "z", _GOLDEN_DEG * n
        )


def lamp() -> Iterator[Part]:
    yield lathe([(0, 0), (0.15, 0), (0.15, 0.02), (0.03, 0.05), (0.016, 0.09), (0.016, 1.4)], colour=DARK)
    yield lathe([(0, 1.24), (0.19, 1.24), (0.11, 1.53), (0, 1.53)])


def bin_() -> Iterator[Part]:
    yield lathe([(0, 0.02), (0.135, 0.02), (0.145, 0.38)])
    yield can(0.285, 0.035, colour=DARK)
    yield can(0.3, 0.02, (0, 0, 0.375), DARK)
    yield lathe([(0.148, 0.395), (0.14, 0.42), (0.09, 0.445), (0, 0.455)])
    yield tube(bow((0, 0, 0.45), (0, 0.04, 0), (0, 0, 0.03)), 0.012, DARK)
    yield box((0.06, 0.08, 0.015), (0.15, 0, 0.015), DARK)
    for rib in range(16):
        yield tube([(0.135, 0, 0.06), (0.143, 0, 0.35)], 0.014).turned("z", 22.5 * rib)


def mug() -> Iterator[Part]:
    yield lathe([(0, 0), (0.039, 0), (0.043, 0.006), (0.043, 0.1), (0.038, 0.1)])
    yield lathe([(0.038, 0.1), (0.038, 0.08)], colour=WHITE)
    yield can(0.076, 0.002, (0, 0, 0.08), "#3a2414")
    yield tube(bow((0, 0.04, 0.052), (0, 0, 0.03), (0, 0.036, 0)), 0.013)


def bottle() -> Iterator[Part]:
    yield lathe([(0, 0), (0.037, 0), (0.037, 0.17), (0.032, 0.195), (0.016, 0.23), (0.014, 0.28)])
    yield can(0.076, 0.07, (0, 0, 0.06), WHITE)
    yield can(0.033, 0.022, (0, 0, 0.278), WHITE)


def bowl() -> Iterator[Part]:
    yield lathe([(0, 0), (0.045, 0), (0.045, 0.008), (0.08, 0.035), (0.1, 0.085), (0.094, 0.085)])
    yield lathe([(0.094, 0.085), (0.074, 0.04), (0.04, 0.016), (0, 0.014)], colour="#dcdcd4")


def kettle() -> Iterator[Part]:
    yield lathe([(0, 0), (0.09, 0), (0.095, 0.03), (0.085, 0.09), (0.055, 0.135), (0, 0.148)])
    yield blob((0.03, 0.03, 0.03), (0, 0, 0.157), DARK)
    yield tube([(0, 0.07, 0.05), (0, 0.115, 0.085), (0, 0.14, 0.135)], (0.045, 0.03, 0.02))
    yield tube(bow((0, 0, 0.12), (0, 0.068, 0), (0, 0, 0.11)), 0.016, DARK)


def ball() -> Iterator[Part]:
    yield blob((0.22, 0.22, 0.22), (0, 0, 0.11))
    seam = tube(bow((0, 0, 0), (0.108, 0, 0), (0, 0.108, 0), 380), 0.007, DARK)
    for tilt in ((25, 0), (70, 0), (115, 0), (0, 90)):
        yield seam.turned("xy", *tilt).turned("y", 30).at(0, 0, 0.11)


def backpack() -> Iterator[Part]:
    yield pad((0.17, 0.3, 0.26), 0.05)
    yield blob((0.17, 0.3, 0.42), (0, 0, 0.23))
    yield pad((0.08, 0.23, 0.18), 0.03, (0.09, 0, 0.03))
    yield box((0.006, 0.18, 0.008), (0.13, 0, 0.165), DARK)
    yield tube(bow((0.03, 0, 0.2), (0, 0.142, 0), (0, 0, 0.222)), 0.01, DARK)
    yield tube(bow((-0.02, 0, 0.425), (0, 0.04, 0), (0, 0, 0.055)), 0.014, DARK)
    for side in _SIDES:
        yield pad((0.1, 0.05, 0.13), 0.02, (0, side * 0.15, 0.02), DARK)
        strap = tube(bow((-0.05, 0, 0.22), (0, 0, 0.17), (-0.1, 0, 0)), 0.016, DARK)
        yield strap.stretched(1, 3).at(0, side * 0.075, 0)


def suitcase() -> Iterator[Part]:
    yield pad((0.24, 0.4, 0.55), 0.045, (0, 0, 0.05))
    yield pad((0.014, 0.406, 0.556), 0.007, (0, 0, 0.047), DARK)
    yield from (pad((0.25, 0.025, 0.44), 0.012, (0, y, 0.1)) for y in (-0.12, -0.04, 0.04, 0.12))
    yield from (blob((0.055, 0.04, 0.06), wheel, DARK) for wheel in corners(0.08, 0.15, 0.03))
    yield from (can(0.018, 0.3, (-0.07, side * 0.08, 0.58), STEEL) for side in _SIDES)
    yield pad((0.03, 0.2, 0.03), 0.012, (-0.07, 0, 0.87), DARK)


def carton() -> Iterator[Part]:
    yield box((0.45, 0.45, 0.4))
    yield box((0.452, 0.07, 0.12), (0, 0, 0.282), "#dcc8a0")
    yield box((0.45, 0.004, 0.004), (0, 0, 0.399), "#6c5030")
    yield box((0.452, 0.13, 0.08), (0, 0.12, 0.06), WHITE)
    yield box((0.11, 0.452, 0.03), (0, 0, 0.3), "#4c3820")


def book() -> Iterator[Part]:
    yield from (box((0.24, 0.17, 0.004), (0, 0, z)) for z in (0, 0.038))
    yield pad((0.24, 0.014, 0.042), 0.006, (0, -0.082, 0))
    yield box((0.23, 0.16, 0.034), (0, 0, 0.004), "#f0e8d0")
    for x, width in ((-0.07, 0.11), (-0.04, 0.08), (0.08, 0.06)):
        yield box((0.014, width, 0.001), (x, 0, 0.042), "#e8d080")


def cone() -> Iterator[Part]:
    yield pad((0.32, 0.32, 0.03), 0.01)
    heights = np.array([0.03, 0.2, 0.28, 0.34, 0.41, 0.53])
    rings = list(zip(0.125 - 0.2 * heights, heights, strict=True))
    for band in range(5):
        yield lathe(rings[band : band + 2], colour=WHITE if band % 2 else None)
    yield can(0.038, 0.002, (0, 0, 0.528))


def fire_extinguisher() -> Iterator[Part]:
    yield lathe([(0, 0), (0.075, 0), (0.075, 0.38), (0.062, 0.425), (0.025, 0.455), (0, 0.456)])
    yield can(0.152, 0.11, (0, 0, 0.17), WHITE)
    yield can(0.036, 0.06, (0, 0, 0.45), STEEL)
    for lift in (-8, 22):
        yield box((0.025, 0.13, 0.012), (0, 0.045, 0), DARK).turned("x", lift).at(0, 0, 0.51)
    yield tube([*bow((0, -0.015, 0.4), (0, 0, 0.085), (0, -0.085, 0), 90), (0, -0.1, 0.22)], 0.02, DARK)
    yield tube([(0, -0.1, 0.23), (0, -0.1, 0.13)], (0.022, 0.045), DARK)


def teddy_bear() -> Iterator[Part]:
    yield blob((0.17, 0.19, 0.22), (0, 0, 0.11))
    yield blob((0.15, 0.16, 0.145), (0.01, 0, 0.27))
    yield blob((0.07, 0.07, 0.055), (0.075, 0, 0.255), "#e8d4b0")
    yield blob((0.02, 0.026, 0.018), (0.108, 0, 0.265), DARK)
    for side in _SIDES:
        yield blob((0.03, 0.06, 0.06), (0, side * 0.062, 0.335))
        yield blob((0.016, 0.016, 0.016), (0.075, side * 0.03, 0.295), DARK)
        yield blob((0.15, 0.06, 0.06)).turned("yz", 25, side * 50).at(0.04, side * 0.11, 0.15)
        yield blob((0.17, 0.075, 0.075)).turned("z", side * 25).at(0.1, side * 0.075, 0.038)


def person() -> Iterator[Part]:
    skin, trousers, hair = "#c89874", "#30384c", "#3a2a1e"
    chest = [(0.16, 0.92), (0.15, 1.08), (0.175, 1.28), (0.185, 1.38), (0.14, 1.45), (0.05, 1.48)]
    yield lathe(chest).stretched(0.64, 1)
    yield blob((0.22, 0.33, 0.26), (0, 0, 0.9), trousers)
    yield can(0.09, 0.1, (0, 0, 1.45), skin)
    yield blob((0.19, 0.16, 0.23), (0.01, 0, 1.62), skin)
    yield blob((0.2, 0.175, 0.18), (-0.015, 0, 1.66), hair)
    yield blob((0.04, 0.026, 0.045), (0.1, 0, 1.61), skin)
    yield blob((0.012, 0.045, 0.012), (0.09, 0, 1.565), "#904840")
    for side in _SIDES:
        leg = [(0, side * 0.1, 0.06), (0.015, side * 0.095, 0.5), (0, side * 0.08, 0.9)]
        shoulder, elbow, wrist = (
            (0, side * 0.185, 1.41),
            (-0.01, side * 0.22, 1.14),
            (0.04, side * 0.225, 0.9),
        )
        yield tube(leg, (0.1, 0.13, 0.175), trousers)
        yield pad((0.26, 0.1, 0.08), 0.035, (0.045, side * 0.1, 0), DARK)
        yield blob((0.11, 0.11, 0.11), shoulder)
        yield tube([shoulder, elbow, wrist], (0.105, 0.085, 0.065))
        yield blob((0.08, 0.045, 0.15), (0.05, side * 0.225, 0.84), skin)
        yield blob((0.014, 0.022, 0.014), (0.095, side * 0.033, 1.64), DARK)
