"""Everyday kinds of object: their names, their usual sizes and the rooms they tend to be in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

_SIZE_SLACK_M = 0.02
# Log odds lost for each factor of e outside the usual size. A part that is hidden makes a thing look smaller.
_TOO_BIG, _TOO_SMALL = 14.0, 7.0


@dataclass(frozen=True)
class Kind:
    names: tuple[str, ...]
    sizes_m: tuple[float, ...]  # the least and the greatest height, then width
    wider: str | None
    rooms: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def is_thing(self) -> bool:
        return self.rooms != ("none",)


def _read() -> list[Kind]:
    kinds: list[Kind] = []
    rooms: tuple[str, ...] = ()
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            rooms = tuple(line.strip("[]").split(", "))
        elif line and not line.startswith("#"):
            names, height, width, *wider = line.split(" | ")
            sizes = tuple(map(float, f"{height}-{width}".split("-")))
            kinds.append(Kind(tuple(names.split(", ")), sizes, next(iter(wider), None), rooms))
    return kinds


KINDS = _read()
BY_NAME = {name: kind for kind in KINDS for name in kind.names}
_LOG_SIZES = np.log(np.array([kind.sizes_m for kind in KINDS]) + _SIZE_SLACK_M)


def family(kind: Kind) -> np.ndarray:
    """Which of `KINDS` count as a `kind`. An office chair counts as a chair."""
    return np.array([kind.name in (other.name, other.wider) for other in KINDS])


def size_log_odds(height_m: float, width_m: float) -> np.ndarray:
    """For each of `KINDS`: 0 if that size is usual for it, and less the farther off it is."""
    size = np.log(np.array([height_m, width_m]) + _SIZE_SLACK_M)
    under, over = np.maximum(_LOG_SIZES[:, ::2] - size, 0), np.maximum(size - _LOG_SIZES[:, 1::2], 0)
    return -(_TOO_SMALL * under + _TOO_BIG * over).sum(1)
