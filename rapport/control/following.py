"""Walking behind a person: keeping up, making way for them, and finding them again."""

import math
from contextlib import suppress

import numpy as np

from rapport.control.driver import MAX_TURN_RAD_S, Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Point, bearing, coordinates, wrapped
from rapport.control.leader import SAME_CLOTHES, Leader
from rapport.control.motions import shy
from rapport.control.navigation import walk_towards
from rapport.control.planner import plan_path, surcharges
from rapport.control.sight import FOLLOW_S
from rapport.control.steps import MAX_SPEED_M_S, amount
from rapport.control.survey import Surveyor
from rapport.control.viewpoints import aside
from rapport.perception.objects import MapObject
from rapport.perception.regions import RANGE_M

_CLOSEST_M, _SET_OFF_M, _REPLAN_S = 1.15, 1.5, 0.6
_WAITING_S, _STANDING_S = 2.0, 20.0
_ASIDE_M_S, _MAKING_WAY_S = 0.35, 10.0
_ROOMS_TRIED = 3


def follow(driver: Driver, eyes: Eyes, surveyor: Surveyor, seconds: float | None) -> str:
    """Without `seconds` it also ends once the person has stood still for a while."""
    person = _nearest_person(driver, surveyor.look()) or _nearest_person(driver, surveyor.look_round())
    if person is None:
        raise StepFailedError("I do not see anyone here")
    surveyor.face(person.xy, settle=False)
    leader, began_s, limit_s = Leader(driver, eyes, person), driver.time_s, seconds or FOLLOW_S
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
        staying = made_way_s > leader.moved_s
        if not (_kept_up(driver, leader, staying) or _caught_up(driver, leader)):
            person = _nearest_person(driver, surveyor.look(), leader.colours)
            person = person or _nearest_person(driver, surveyor.look_round(), leader.colours)
            if person is None:
                raise StepFailedError("I lost sight of you")
            surveyor.face(person.xy, settle=False)
            leader = Leader(driver, eyes, person)
    driver.stand(0.5)
    there = [one for one in surveyor.look() if one.kind and math.dist(one.xy, leader.xy) < 0.4]
    if there and not _nearest_person(driver, there):  # it was only something of their size and colour
        raise StepFailedError("I lost sight of you")
    return f"I followed you until {ending}"


def _make_way(driver: Driver, leader: Leader) -> None:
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


def _caught_up(driver: Driver, leader: Leader) -> bool:
    """Look where they were bound when they vanished, and then into the nearest rooms."""
    floor = driver.floor
    if _seen_from(driver, leader, _bound_for(driver, leader)):
        return True
    tried = {driver.room}
    for _ in range(_ROOMS_TRIED):
        ways = [
            (math.dist(door.at, driver.pose.xy), room, door.at)
            for door in floor.doors
            for room in door.rooms
            if tried & set(door.rooms) and room not in tried | set(driver.banned)
        ]
        if not ways:
            break
        _, room, door_at = min(ways)
        tried.add(room)
        if _seen_from(driver, leader, floor.rooms[room].nearest(door_at, 0.7)):
            return True
    return False


def _seen_from(driver: Driver, leader: Leader, point: Point) -> bool:
    """Walk there and turn round, until they are in sight."""

    def sighted() -> bool:
        leader.watch()
        return leader.in_sight

    with suppress(StepFailedError):
        walk_towards(driver, coordinates(point), MAX_SPEED_M_S, sighted)
    side = math.copysign(MAX_TURN_RAD_S, driver.pose.relative(leader.ahead(3))[1])
    until_s = driver.time_s + math.tau / MAX_TURN_RAD_S
    while driver.time_s < until_s and not sighted():
        forward, left, turn = shy(driver)
        driver.drive(forward, left, turn + side)
    return leader.in_sight


def _bound_for(driver: Driver, leader: Leader) -> Point:
    """Beyond a door that they were walking towards, or else further on in their room."""
    floor, room = driver.floor, driver.floor.room_at(leader.xy)
    for door in floor.doors if leader.gap_m < RANGE_M - 1 else ():
        gap_m = math.dist(door.at, leader.xy)
        if room in door.rooms and gap_m < 1.8 and math.dist(door.at, leader.ahead(gap_m)) < 1.2 * gap_m:
            return floor.rooms[door.rooms[door.rooms[0] == room]].nearest(door.at, 0.7)
    return floor.rooms[room].nearest(leader.ahead(2), 0.7) if room else leader.xy


def _turn_to(driver: Driver, leader: Leader) -> float:
    error = wrapped(bearing(driver.pose.xy, leader.xy) - driver.pose.yaw)
    turned = driver.pose._replace(yaw=driver.pose.yaw + math.copysign(0.3, error))
    return 2.5 * error * (abs(error) > 0.15 and driver.obstruction(turned, 0.05) is None)


def _kept_up(driver: Driver, leader: Leader, staying: bool) -> bool:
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
        if colours is None or np.minimum(one.appearance.colours, colours).sum() > SAME_CLOTHES
    ]
    return min(people, key=lambda one: math.dist(one.xy, driver.pose.xy), default=None)
