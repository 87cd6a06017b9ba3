"""One object of the map. It never changes: each view replaces it, so any thread may read it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax

from rapport.perception import colours
from rapport.perception.footprints import Footprint, thinned
from rapport.perception.tracking import Track
from rapport.perception.vocabulary import BY_NAME, KINDS, Kind, family, size_log_odds

# The dual-fidelity filter: the quality from which a mask counts, and the probability from which a name is used.
MIN_MASK_QUALITY, NAMED_FROM = 0.35, 0.5
_SURE, _SURE_AT_FIRST_SIGHT, _CLEAR_VIEW = 0.9, 0.97, 0.7
_FAIR_VIEW, _NAMED_UNCLEAR_FROM = 0.6, 0.75
_NEAR_M = 0.05
_MOVERS = ("person", "dog", "cat", "robot")
_FAMILIES = np.array([family(BY_NAME[kind.wider or kind.name]) for kind in KINDS])


def wholeness(seen_m: float, whole_m: float) -> float:
    """From 0 to 1, for a piece of that size. Most of a thing is as good as all of it."""
    return min(1.25 * (seen_m + 1e-3) / (whole_m + 1e-3), 1.0)


@dataclass(frozen=True)
class Appearance:
    """The mean over some views, in which a clear view counts for more."""

    embedding: np.ndarray
    scores: np.ndarray  # log odds for each of `KINDS`, which can be read with no model loaded
    colours: np.ndarray
    weight: float

    def weighed(self, factor: float) -> Appearance:
        return replace(self, weight=self.weight * factor)

    def __add__(self, other: Appearance) -> Appearance:
        weight = self.weight + other.weight
        pairs = (self.embedding, other.embedding), (self.scores, other.scores), (self.colours, other.colours)
        embedding, scores, covered = ((self.weight * a + other.weight * b) / weight for a, b in pairs)
        return Appearance(embedding, scores, covered, weight)


@dataclass(frozen=True, eq=False)
class MapObject:
    number: int
    points: np.ndarray
    seen_at: float  # seconds since the epoch
    resting: bool = False  # it stands on something
    hidden: float = 1.0  # the least share of its outline that any view had cut off
    appearance: Appearance | None = None
    clarity: float = 0.0  # of the best view that the models were run on, from 0 to 1
    studied_from: tuple[tuple[float, float], ...] = ()
    gone: bool = False  # a later look found its place empty
    called: tuple[str, ...] = ()  # words outside the vocabulary that it was found by
    track: Track | None = None

    @cached_property
    def footprint(self) -> Footprint:
        return Footprint(self.points)

    @cached_property
    def bounds(self) -> np.ndarray:
        return np.array([self.points.min(0), self.points.max(0)])

    @property
    def xy(self) -> tuple[float, float]:
        x, y = (self.track.position if self.track else self.footprint.centre).tolist()
        return x, y

    @property
    def height_m(self) -> float:
        return float(self.bounds[1, 2] - self.bounds[0, 2])

    @property
    def size_m(self) -> float:
        return max(self.height_m, self.footprint.width_m)

    @cached_property
    def log_odds(self) -> np.ndarray:
        """For each of `KINDS`, from its looks and its size."""
        if self.appearance is None:
            return np.zeros(len(KINDS))
        return self.appearance.scores + size_log_odds(self.height_m + 0.01, self.footprint.width_m + 0.01)

    @cached_property
    def probabilities(self) -> np.ndarray:
        return softmax(self.log_odds)

    @property
    def confidence(self) -> float:
        """Doubt between a chair and an armchair does not count."""
        return float(self.probabilities[_FAMILIES[self.probabilities.argmax()]].sum())

    @property
    def named_from(self) -> float:
        """A name that only a poor view gave has to be likelier."""
        return NAMED_FROM if self.clarity >= _FAIR_VIEW else _NAMED_UNCLEAR_FROM

    @cached_property
    def kind(self) -> Kind | None:
        """None is "none of these": no name is likely enough, or the likeliest is that of a part."""
        best = KINDS[self.probabilities.argmax()]
        return best if best.is_thing and self.confidence >= self.named_from else None

    @property
    def name(self) -> str:
        return self.kind.name if self.kind else next(iter(self.called), "object")

    @property
    def colour(self) -> str:
        return colours.name_of(self.appearance.colours) if self.appearance else ""

    @property
    def moves(self) -> bool:
        return self.name in _MOVERS

    @property
    def settled(self) -> bool:
        """Another look would be unlikely to change its name."""
        sure = _SURE if len(self.studied_from) > 1 else _SURE_AT_FIRST_SIGHT
        return self.clarity >= _CLEAR_VIEW and self.confidence >= sure

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

    def near(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` lie on it."""
        return np.isfinite(self._tree.query(points, distance_upper_bound=_NEAR_M)[0])

    def overlaps(self, other: MapObject) -> bool:
        return bool(
            (
                np.minimum(self.bounds[1], other.bounds[1]) + _NEAR_M
                > np.maximum(self.bounds[0], other.bounds[0])
            ).all()
        )

    def akin(self, other: MapObject) -> bool:
        return bool(
            self.kind and other.kind and _FAMILIES[self.probabilities.argmax(), other.probabilities.argmax()]
        )

    def unnamed(self) -> MapObject:
        return replace(self, appearance=None, clarity=0.0, studied_from=(), called=())

    def with_part(self, other: MapObject) -> MapObject:
        """What was seen of a piece says little about the whole."""
        points = thinned(np.concatenate([self.points, other.points]))
        size_m = max(Footprint(points).width_m, float(np.ptp(points[:, 2])))
        shares = {one: wholeness(one.size_m, size_m) for one in (self, other)}
        looks = [one.appearance.weighed(share**3) for one, share in shares.items() if one.appearance]
        rise_m = float(other.bounds[0, 2] - self.bounds[0, 2])
        return replace(
            self,
            points=points,
            seen_at=max(self.seen_at, other.seen_at),
            resting=other.resting if rise_m < -0.1 else self.resting or (other.resting and rise_m < 0.1),
            hidden=min(self.hidden, other.hidden),
            appearance=sum(looks[1:], looks[0]) if looks else None,
            clarity=max(one.clarity * share for one, share in shares.items()),
            studied_from=self.studied_from + other.studied_from,
            called=tuple(dict.fromkeys(self.called + other.called)),
        )
