"""Looking round a room: one turn on the spot, then a closer look at what is unclear and at the floor not yet seen."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from scipy.ndimage import label

from rapport.control import motions
from rapport.control.driver import Driver, StepFailedError
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Box, Point, bearing, coordinates, wrapped
from rapport.control.navigation import walk_to
from rapport.control.viewpoints import viewing_distance_m, viewpoint
from rapport.perception.frame import Frame
from rapport.perception.objects import MapObject

_VIEWS_ROUND = 6
_CELL_M, _SEEN_WITHIN_M = 0.25, 3.5  # beyond this, a mug is too small to notice
_MIN_PATCH, _WIDE_PATCH = 3, 50  # in cells
_TRIES, _MAX_STUDIES = 2, 3
_LOOKS_PER_M2, _MIN_LOOKS = 0.8, 16


class Coverage:
    """Which parts of a room's floor, or of what stands on it, have been in view."""

    def __init__(self, box: Box) -> None:
        low, high = np.reshape(box, (2, 2)) + np.array([[0.1], [-0.1]])
        self._low, self._seen = (
            low,
            np.zeros(np.maximum(np.round((high - low) / _CELL_M), 1).astype(int), bool),
        )
        self._middles = low + (np.indices(self._seen.shape).transpose(1, 2, 0) + 0.5) * _CELL_M

    def add(self, frame: Frame) -> None:
        points = frame.points[::2, ::8].reshape(-1, 3)
        away = np.linalg.norm(points - frame.position, axis=1)
        cells = np.floor(
            (points[(away > 0) & (away < _SEEN_WITHIN_M) & (points[:, 2] < 1), :2] - self._low) / _CELL_M
        )
        self._seen[tuple(cells[((cells >= 0) & (cells < self._seen.shape)).all(1)].astype(int).T)] = True

    def give_up(self, point: np.ndarray) -> None:
        self._seen |= np.linalg.norm(self._middles - point, axis=-1) < 0.6

    def gaps(self, objects: Sequence[MapObject]) -> list[tuple[np.ndarray, int]]:
        """A point in each unseen patch, and the patch's number of cells."""
        unseen = ~self._seen
        for one in objects:
            unseen &= one.footprint.outside_m(self._middles.reshape(-1, 2)).reshape(unseen.shape) > 0.1
        patches, number = label(unseen)
        found = [self._middles[patches == at + 1] for at in range(number)]
        return [
            (cells[np.linalg.norm(cells - cells.mean(0), axis=1).argmin()], len(cells))
            for cells in found
            if len(cells) >= _MIN_PATCH
        ]


class Surveyor:
    def __init__(self, driver: Driver, eyes: Eyes, speed_m_s: float) -> None:
        self._driver, self._eyes, self._speed_m_s = driver, eyes, speed_m_s
        self._coverage: dict[str, Coverage] = {}
        self._looks: Counter[str] = Counter()
        self._tried: dict[int, list[Point]] = defaultdict(list)

    def survey(self, room: str, enough: Callable[[], bool] = lambda: False) -> bool:
        """Look round the room that the robot is in. If `enough` cuts that short, the next call goes on with it."""
        driver, catalogue = self._driver, self._eyes.catalogue
        if room not in self._coverage:
            self._coverage[room] = Coverage(driver.floor.rooms[room].box)
            self.look_round()
        coverage = self._coverage[room]
        while self._looks[room] < max(_MIN_LOOKS, _LOOKS_PER_M2 * driver.floor.rooms[room].area):
            if enough():
                return False
            self._looks[room] += 1
            objects, here = catalogue.present([room]), driver.pose.xy
            if leads := [one for one in objects if self._unclear(one, objects)]:
                self.study(min(leads, key=lambda one: math.dist(one.xy, here)))
            elif gaps := coverage.gaps(objects):
                point, cells = min(gaps, key=lambda gap: math.dist(gap[0], here))
                coverage.give_up(point)
                wide = cells >= _WIDE_PATCH
                self.go_near(viewpoint(driver, np.array([*point, 0.1]), 0.3, 0.3 if wide else 1.5, objects))
                self.look_round() if wide else self.look_at((point[0], point[1]))
            else:
                break
        self._eyes.mark_surveyed(room)
        return True

    def reach(self, room: str) -> bool:
        """Get into a room, if there is a way that the robot may take."""
        driver = self._driver
        if driver.room != room and room not in driver.banned:
            self._walk(room)
        return driver.room == room

    def study(self, one: MapObject) -> MapObject | None:
        """Look at an object from a good place. Returns it as it now is, or None if it has gone."""
        driver, catalogue, tried = self._driver, self._eyes.catalogue, self._tried[one.number]
        others = [
            other for other in catalogue.present([catalogue.room_of(one)]) if other.number != one.number
        ]
        target = np.array([*one.xy, one.bounds[:, 2].mean()])
        earlier = [] if one.settled else [*tried, *one.studied_from]
        self.go_near(
            viewpoint(driver, target, one.footprint.width_m, viewing_distance_m(one), others, earlier)
        )
        tried.append(driver.pose.xy)
        self.look_at(one.xy)
        return catalogue.map.get(one.number)

    def look(self) -> list[MapObject]:
        return self._see([self._eyes.capture(self._driver)])

    def look_at(self, point: Point) -> list[MapObject]:
        self.face(point, settle=False)
        return self.look()

    def look_round(self) -> list[MapObject]:
        driver, frames = self._driver, [self._eyes.capture(self._driver)]
        odometer = motions.Odometer(driver)
        with suppress(StepFailedError):  # with no room to turn, the views so far will do
            for view in range(1, _VIEWS_ROUND):
                motions.turn(driver, math.tau * view / _VIEWS_ROUND + 0.2, odometer, settle=False)
                frames.append(self._eyes.capture(driver))
        return self._see(frames)

    def face(self, point: Point, settle: bool = True) -> None:
        pose = self._driver.pose
        turn = wrapped(bearing(pose.xy, point) - pose.yaw)
        with suppress(StepFailedError):
            motions.turn(self._driver, turn if settle else turn + math.copysign(0.15, turn), settle=settle)

    def go_near(self, spot: Point | None) -> None:
        """A spot that cannot be reached is no failure: the robot looks from where it got to."""
        if spot and math.dist(spot, self._driver.pose.xy) > 0.15:
            self._walk(coordinates(spot))

    def _walk(self, goal: str) -> None:
        try:
            walk_to(self._driver, goal, self._speed_m_s)
        except StepFailedError:
            if self._driver.base.fallen():
                raise

    def _see(self, frames: list[Frame]) -> list[MapObject]:
        seen = self._eyes.see(self._driver, frames)
        for frame in frames if self._driver.room in self._coverage else ():
            self._coverage[self._driver.room].add(frame)
        return seen

    def _unclear(self, one: MapObject, objects: list[MapObject]) -> bool:
        if one.settled or len(self._tried[one.number]) >= _TRIES or len(one.studied_from) >= _MAX_STUDIES:
            return False
        if one.resting or one.kind:
            return True
        # A piece of something that has a name is not worth a walk.
        return not any(other.kind and other.footprint.share_of(one.points, 0.06) > 0.9 for other in objects)
