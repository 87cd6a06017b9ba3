"""Walking behind a person. CLIP finds them; after that depth, colour and a Kalman track keep hold of them."""

import math
from concurrent.futures import Future
from contextlib import suppress

import numpy as np

from rapport.control.driver import Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Point, bearing, coordinates, wrapped
from rapport.control.motions import shy
from rapport.control.navigation import walk_towards
from rapport.control.sight import FOLLOW_S
from rapport.control.steps import MAX_SPEED_M_S, amount
from rapport.control.survey import Surveyor
from rapport.errors import RapportError
from rapport.perception.frame import Frame
from rapport.perception.objects import MapObject
from rapport.perception.pipeline import colours_of
from rapport.perception.regions import Region
from rapport.perception.tracking import GATE, Track

_GLANCE_S, _REPLAN_S = 0.16, 0.6
_BEHIND_M, _CLOSEST_M, _SET_OFF_M = 1.0, 1.15, 1.5
_OUT_OF_SIGHT_S, _STANDING_S = 0.8, 20.0
_JUMP_M = 1.5  # how far from the prediction a sighting may be, however long it has been
_SAME_CLOTHES = 0.45


class _Leader:
    """The person's track, and the trail that they have left."""

    def __init__(self, driver: Driver, eyes: Eyes, person: MapObject) -> None:
        self._driver, self._eyes = driver, eyes
        self.colours = person.appearance.colours if person.appearance else np.zeros(1)
        self.track = Track.starting(np.array(person.xy), eyes.camera.time_s)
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
        """A little way back along the trail or, once they are out of sight, its end."""
        back = (point for point in reversed(self.trail) if math.dist(point, self.xy) >= _BEHIND_M)
        point = next(back, None) if self.in_sight else self.xy
        return point if point and math.dist(point, self.xy) < self.gap_m else self.xy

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
        points = [
            region.footprint.centre
            for region in regions
            if region.heights_m[1] > 1.1 and 0.15 < region.footprint.width_m < 0.9
            if math.dist(region.footprint.centre, expected) < _JUMP_M
            if np.minimum(colours_of(region), self.colours).sum() > _SAME_CLOTHES
        ]
        point = min(points, key=lambda point: math.dist(point, expected), default=None)
        if point is not None and self.track.surprise(point, frame.time_s) < GATE:
            self.track, self.seen_s = self.track.seen(point, frame.time_s), self._driver.time_s
            if math.dist(self.xy, self.trail[-1]) > 0.25:
                self.trail, self.moved_s = [*self.trail[-50:], self.xy], self._driver.time_s


def follow(driver: Driver, eyes: Eyes, surveyor: Surveyor, seconds: float | None) -> str:
    """Without `seconds` it also ends once the person has stood still for a while."""
    person = _nearest_person(driver, surveyor.look()) or _nearest_person(driver, surveyor.look_round())
    if person is None:
        raise StepFailedError("I do not see anyone here")
    surveyor.face(person.xy, settle=False)
    leader, began_s, limit_s = _Leader(driver, eyes, person), driver.time_s, seconds or FOLLOW_S
    eyes.on_follow()
    ending = f"my time of {amount(limit_s, ' s')} was up"
    while driver.time_s - began_s < limit_s:
        if not seconds and driver.time_s - leader.moved_s > _STANDING_S:
            ending = f"you had stood still for {amount(_STANDING_S, ' s')}"
            break
        if not _kept_up(driver, leader):
            surveyor.face(tuple(leader.track.position + leader.track.velocity), settle=False)
            person = _nearest_person(driver, surveyor.look(), leader.colours)
            person = person or _nearest_person(driver, surveyor.look_round(), leader.colours)
            if person is None:
                raise StepFailedError("I lost sight of you")
            surveyor.face(person.xy, settle=False)
            leader = _Leader(driver, eyes, person)
    driver.stand(0.5)
    surveyor.look()
    return f"I followed you until {ending}"


def _kept_up(driver: Driver, leader: _Leader) -> bool:
    """A short stretch of following. Returns False at the end of the trail, with the person out of sight."""
    until_s = driver.time_s + _REPLAN_S

    def interrupted() -> bool:
        leader.watch()
        return driver.time_s >= until_s or (leader.in_sight and leader.gap_m < _CLOSEST_M)

    if not leader.in_sight or leader.gap_m > _SET_OFF_M:
        with suppress(StepFailedError):
            if not walk_towards(driver, coordinates(leader.behind()), MAX_SPEED_M_S, interrupted):
                return True
        if not leader.in_sight:
            return False
    for _ in range(5):
        leader.watch()
        error = wrapped(bearing(driver.pose.xy, leader.xy) - driver.pose.yaw)
        forward, left, turn = shy(driver)
        free = (
            driver.obstruction(driver.pose._replace(yaw=driver.pose.yaw + math.copysign(0.3, error)), 0.05)
            is None
        )
        driver.drive(forward, left, turn + 2.5 * error * (free and abs(error) > 0.15))
    return True


def _nearest_person(
    driver: Driver, seen: list[MapObject], colours: np.ndarray | None = None
) -> MapObject | None:
    people = [
        one
        for one in seen
        if one.name == "person" and one.appearance
        if colours is None or np.minimum(one.appearance.colours, colours).sum() > _SAME_CLOTHES
    ]
    return min(people, key=lambda one: math.dist(one.xy, driver.pose.xy), default=None)
