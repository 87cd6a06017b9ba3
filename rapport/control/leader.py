"""The person who is followed. Depth, the colours of their clothes and a Kalman track keep hold of them."""

import math
from concurrent.futures import Future

import numpy as np

from rapport.control.driver import Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Point, Pose, bearing, wrapped
from rapport.errors import RapportError
from rapport.perception.frame import Frame
from rapport.perception.objects import MapObject
from rapport.perception.pipeline import colours_of
from rapport.perception.regions import Region
from rapport.perception.tracking import GATE, Track

SAME_CLOTHES, _SURELY_SAME = 0.45, 0.6
_GLANCE_S, _OUT_OF_SIGHT_S = 0.16, 0.8
_BEHIND_M, _WALKING_M_S = 1.0, 1.4
_JUMP_M = 1.5  # how far from the prediction a sighting may be, and still carry the track on


class Leader:
    """The person's track, and the trail that they have left."""

    def __init__(self, driver: Driver, eyes: Eyes, person: MapObject) -> None:
        self._driver, self._eyes = driver, eyes
        self.colours = person.appearance.colours if person.appearance else np.zeros(1)
        self.track = Track.starting(np.array(person.xy), eyes.camera.time_s)
        self._top_m = float(person.bounds[1, 2])
        self.trail: list[Point] = [person.xy]
        self.moved_s = self.seen_s = self._asked_s = driver.time_s
        self._pending: Future[tuple[Frame, list[Region]]] | None = None

    @property
    def xy(self) -> Point:
        return float(self.track.position[0]), float(self.track.position[1])

    @property
    def in_sight(self) -> bool:
        return self._driver.time_s - self.seen_s < _OUT_OF_SIGHT_S

    @property
    def gap_m(self) -> float:
        return math.dist(self._driver.pose.xy, self.xy)

    def behind(self) -> Point:
        """A little way back along the trail."""
        back = (point for point in reversed(self.trail) if math.dist(point, self.xy) >= _BEHIND_M)
        point = next(back, None)
        here = self._driver.pose.xy
        keeps_sight = point and abs(wrapped(bearing(here, point) - bearing(here, self.xy))) < 0.4
        return point if point and keeps_sight and math.dist(point, self.xy) < self.gap_m else self.xy

    def ahead(self, metres: float) -> Point:
        """Straight on from their last steps."""
        return Pose(*self.xy, bearing(self.trail[-3:][0], self.xy)).ahead(metres).xy

    def watch(self) -> None:
        """To be called at each control step. It never waits for the camera."""
        if self._pending is None and self._driver.time_s - self._asked_s >= _GLANCE_S - 1e-6:
            self._pending, self._asked_s = self._eyes.glance(), self._driver.time_s
        if self._pending and self._pending.done():
            pending, self._pending = self._pending, None
            try:
                self._update(*pending.result())
            except RapportError as error:
                raise StepFailedError(str(error).rstrip(".")) from error

    def _update(self, frame: Frame, regions: list[Region]) -> None:
        expected = self.track.at(frame.time_s).position
        unseen_s = self._driver.time_s - self.seen_s
        alike = [
            (region.footprint.centre, region.heights_m[1], np.minimum(colours_of(region), self.colours).sum())
            for region in regions
            if region.heights_m[1] > 1.1 and 0.15 < region.footprint.width_m < 0.9
        ]
        near = [at for at, _, share in alike if share > SAME_CLOTHES and math.dist(at, expected) < _JUMP_M]
        point = min(near, key=lambda point: math.dist(point, expected), default=None)
        if point is not None and self.track.surprise(point, frame.time_s) < GATE:
            self._note(self.track.seen(point, frame.time_s))
        elif not self.in_sight:  # they may have gone far, so the likeness has to be plainer
            for at, top_m, share in alike:
                in_reach = math.dist(at, self.xy) < _WALKING_M_S * unseen_s
                if in_reach and share > _SURELY_SAME and abs(top_m - self._top_m) < 0.15:
                    self._note(Track.starting(at, frame.time_s))
                    break

    def _note(self, track: Track) -> None:
        self.track, self.seen_s = track, self._driver.time_s
        if math.dist(self.xy, self.trail[-1]) > 0.25:
            self.trail, self.moved_s = [*self.trail[-50:], self.xy], self._driver.time_s
