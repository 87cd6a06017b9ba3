"""Walking behind a person. CLIP finds them; after that depth, colour and a Kalman track keep hold of them."""

import math
from concurrent.futures import Future
from contextlib import suppress

import numpy as np

from rapport.control.driver import MAX_TURN_RAD_S, Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Point, Pose, bearing, coordinates, wrapped
from rapport.control.motions import shy
from rapport.control.navigation import walk_towards
from rapport.control.planner import plan_path, surcharges
from rapport.control.sight import FOLLOW_S
from rapport.control.steps import MAX_SPEED_M_S, amount
from rapport.control.survey import Surveyor
from rapport.control.viewpoints import aside
from rapport.errors import RapportError
from rapport.perception.frame import Frame
from rapport.perception.objects import MapObject
from rapport.perception.pipeline import colours_of
from rapport.perception.regions import RANGE_M, Region
from rapport.perception.tracking import GATE, Track

_GLANCE_S, _REPLAN_S = 0.16, 0.6
_BEHIND_M, _CLOSEST_M, _SET_OFF_M = 1.0, 1.15, 1.5
_OUT_OF_SIGHT_S, _WAITING_S, _STANDING_S = 0.8, 2.0, 20.0
_ASIDE_M_S, _MAKING_WAY_S = 0.35, 10.0
_JUMP_M = 1.5  # how far from the prediction a sighting may be, however long it has been
_SAME_CLOTHES, _SURELY_SAME = 0.45, 0.6
_WALKING_M_S = 1.4


class _Leader:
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
        near = [at for at, _, share in alike if share > _SAME_CLOTHES and math.dist(at, expected) < _JUMP_M]
        point = min(near, key=lambda point: math.dist(point, expected), default=None)
        if point is not None and self.track.surprise(point, frame.time_s) < GATE:
            self._note(self.track.seen(point, frame.time_s))
        elif (
            not self.in_sight
        ):  # they may be anywhere that they could have walked to, so it has to be plainer
            for at, top_m, share in alike:
                in_reach = math.dist(at, self.xy) < _WALKING_M_S * unseen_s
                if in_reach and share > _SURELY_SAME and abs(top_m - self._top_m) < 0.15:
                    self._note(Track.starting(at, frame.time_s))
                    break

    def _note(self, track: Track) -> None:
        self.track, self.seen_s = track, self._driver.time_s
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
    made_way_s = -math.inf
    while driver.time_s - began_s < limit_s:
        if not seconds and driver.time_s - leader.moved_s > _STANDING_S:
            ending = f"you had stood still for {amount(_STANDING_S, ' s')}"
            break
        if leader.in_sight and driver.time_s - leader.moved_s > _WAITING_S and made_way_s < leader.moved_s:
            made_way_s = driver.time_s
            _make_way(driver, leader)
        if not _kept_up(driver, leader, staying=made_way_s > leader.moved_s) and not _caught_up(
            driver, leader
        ):
            person = _nearest_person(driver, surveyor.look(), leader.colours)
            person = person or _nearest_person(driver, surveyor.look_round(), leader.colours)
            if person is None:
                raise StepFailedError("I lost sight of you")
            surveyor.face(person.xy, settle=False)
            leader = _Leader(driver, eyes, person)
    driver.stand(0.5)
    if not _nearest_person(driver, surveyor.look()) and driver.time_s - leader.moved_s > _STANDING_S:
        surveyor.face(leader.xy)
        if not _nearest_person(driver, surveyor.look()):  # it was only something of their size and colour
            raise StepFailedError("I lost sight of you")
    return f"I followed you until {ending}"


def _make_way(driver: Driver, leader: _Leader) -> None:
    """Someone who has stopped may be waiting to get past, in a doorway or a corridor."""
    floor, grid, here = driver.floor, driver.map, driver.pose.xy
    spot, until_s = aside(driver, leader.xy), driver.time_s + _MAKING_WAY_S
    extra = surcharges(floor, grid, driver.banned, here)
    if not spot or (path := plan_path(floor, grid, here, coordinates(spot), extra)) is None:
        return
    for point in (*path[4::4].tolist(), spot):
        while driver.time_s < until_s and leader.in_sight and math.dist(driver.pose.xy, point) > 0.12:
            leader.watch()
            towards = np.array(driver.pose.relative(point))
            towards /= np.linalg.norm(towards)
            free = driver.obstruction(driver.pose.ahead(*0.1 * towards), 0.03) is None
            forward, left, turn = shy(driver)
            forward, left = _ASIDE_M_S * free * towards + (forward, left)
            driver.drive(forward, left, turn + _turn_to(driver, leader))  # it keeps its camera on them


def _caught_up(driver: Driver, leader: _Leader) -> bool:
    """Go where they were bound when they vanished, and turn until they are in sight."""

    def sighted() -> bool:
        leader.watch()
        return leader.in_sight

    with suppress(StepFailedError):
        walk_towards(driver, coordinates(_bound_for(driver, leader)), MAX_SPEED_M_S, sighted)
    side = math.copysign(MAX_TURN_RAD_S, driver.pose.relative(leader.ahead(3))[1])
    until_s = driver.time_s + math.tau / MAX_TURN_RAD_S
    while driver.time_s < until_s and not sighted():
        forward, left, turn = shy(driver)
        driver.drive(forward, left, turn + side)
    return leader.in_sight


def _bound_for(driver: Driver, leader: _Leader) -> Point:
    """Beyond a door that they were walking towards, or else further on in their room."""
    floor, room = driver.floor, driver.floor.room_at(leader.xy)
    for door in floor.doors if leader.gap_m < RANGE_M - 1 else ():
        gap_m = math.dist(door.at, leader.xy)
        if room in door.rooms and gap_m < 1.8 and math.dist(door.at, leader.ahead(gap_m)) < 1.2 * gap_m:
            return floor.rooms[door.rooms[door.rooms[0] == room]].nearest(door.at, 0.7)
    return floor.rooms[room].nearest(leader.ahead(2), 0.7) if room else leader.xy


def _turn_to(driver: Driver, leader: _Leader) -> float:
    error = wrapped(bearing(driver.pose.xy, leader.xy) - driver.pose.yaw)
    turned = driver.pose._replace(yaw=driver.pose.yaw + math.copysign(0.3, error))
    return 2.5 * error * (abs(error) > 0.15 and driver.obstruction(turned, 0.05) is None)


def _kept_up(driver: Driver, leader: _Leader, staying: bool) -> bool:
    """A short stretch of following. Returns False once the person is out of sight."""
    until_s = driver.time_s + _REPLAN_S

    def interrupted() -> bool:
        leader.watch()
        return driver.time_s >= until_s or (leader.in_sight and leader.gap_m < _CLOSEST_M)

    if not leader.in_sight:
        return False
    if leader.gap_m > _SET_OFF_M and not staying:
        with suppress(StepFailedError):
            if not walk_towards(driver, coordinates(leader.behind()), MAX_SPEED_M_S, interrupted):
                return True
    for _ in range(5):
        leader.watch()
        forward, left, turn = shy(driver)
        driver.drive(forward, left, turn + _turn_to(driver, leader))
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
