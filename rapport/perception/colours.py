"""Everyday colour names, from pixels and from words."""

import numpy as np
from PIL import ImageColor
from skimage.color import rgb2hsv

NAMES = tuple("black white grey brown beige red orange yellow green teal blue purple pink".split())
# What else a person may mean by a word.
_LOOSELY = {"brown": "brown beige", "wooden": "brown beige", "wood": "brown beige", "cream": "beige white"}
_LOOSELY |= {"green": "green teal", "blue": "blue teal", "silver": "grey white", "gold": "yellow"}
_LOOSELY |= {
    "golden": "yellow",
    "tan": "beige brown",
    "beige": "beige",
    "burgundy": "red",
    "violet": "purple",
}
_SHADE = 0.8  # of a surface in a room's light
_SAMPLES = 400
_ENOUGH = 0.3


def shares(pixels: np.ndarray) -> np.ndarray:
    """How much of some RGB pixels each of `NAMES` covers."""
    turn, saturation, value = rgb2hsv(pixels[None, :: 1 + len(pixels) // _SAMPLES] / 255)[0].T
    hue = 360 * turn
    plain, warm, reddish = saturation < 0.17, (hue >= 12) & (hue < 44), (hue < 12) | (hue > 338)
    rules = [
        ("black", (value < 0.16) | ((value < 0.25) & (saturation < 0.35))),
        ("white", plain & (value > 0.6)),
        ("grey", plain),
        ("pink", (hue > 300) & (value > 0.55) & ~(reddish & (saturation > 0.55))),
        ("pink", reddish & (saturation < 0.4) & (value > 0.55)),
        ("red", reddish),
        ("orange", warm & (saturation > 0.7) & (value > 0.47)),
        ("beige", (hue < 65) & (saturation < 0.44) & (value > 0.5)),
        ("brown", warm),
        ("yellow", (hue < 68) & (value > 0.52)),
        ("green", hue < 168),
        ("teal", hue < 192),
        ("blue", hue < 258),
    ]
    chosen = np.select(
        [holds for _, holds in rules], [NAMES.index(n) for n, _ in rules], NAMES.index("purple")
    )
    return np.bincount(chosen, minlength=len(NAMES)) / len(chosen)


def name_of(covered: np.ndarray) -> str:
    """A true colour says more than the white or black beside it: a bed with a blue quilt is blue."""
    return NAMES[int((covered * np.where(np.arange(len(NAMES)) < 4, 1.0, 1.7)).argmax())]


def meant_by(word: str) -> frozenset[str]:
    """The names that a colour word covers. There are none if it is no colour."""
    if word in _LOOSELY:
        return frozenset(_LOOSELY[word].split())
    if word in NAMES or word not in ImageColor.colormap:
        return frozenset({word} & set(NAMES))
    return frozenset({name_of(shares(_SHADE * np.array([ImageColor.getrgb(word)[:3]])))})


def fits(covered: np.ndarray, wanted: frozenset[str]) -> bool:
    return name_of(covered) in wanted or sum(covered[NAMES.index(name)] for name in wanted) >= _ENOUGH
