"""Walking to a goal: plan, follow the path, and plan again round whatever turns up on it."""

import math
from collections.abc import Callable

import numpy as np

from rapport.control.driver import Driver, StepFailedError
from rapport.control.floorplan import bearing, wrapped
from rapport.control.motions import SETTLE_S, Watchdog, approach, shy, turn
from rapport.control.occupancy import CELL_M
from rapport.control.planner import ROOMY_M, TIGHT_M, plan_path, surcharges

ARRIVED_M = 0.05
_ROOM_TO_TURN_M = 0.2
_MAX_PLANS = 150
_NO_WAY = "the way is blocked, and I found no other"


def walk_to(driver: Driver, goal: str, speed_m_s: float) -> None:
    """Walk to a room, a place or coordinates. It may end short of a point that something stands on."""
    walk_towards(driver, goal, speed_m_s, lambda: False)
    driver.stand(SETTLE_S)


def walk_towards(driver: Driver, goal: str, speed_m_s: float, interrupted: Callable[[], bool]) -> bool:
    """Returns whether it arrived. Either way the robot is still in its stride."""
    floor, grid = driver.floor, driver.map
    extra = surcharges(floor, grid, driver.banned, driver.pose.xy)
    driver.look()
    path = plan_path(floor, grid, driver.pose.xy, goal, extra)
    if path is None and grid.obstacles.any():  # what blocked the way on an earlier trip may have gone
        grid.forget()
        driver.look()
        path = plan_path(floor, grid, driver.pose.xy, goal, extra)
    for _ in range(_MAX_PLANS):
        if path is None:
            break
        if _follow(driver, path, speed_m_s, interrupted):
            return True
        if interrupted():
            return False
        path = plan_path(floor, grid, driver.pose.xy, goal, extra)
    raise StepFailedError(_NO_WAY)


def _follow(driver: Driver, path: np.ndarray, speed_m_s: float, interrupted: Callable[[], bool]) -> bool:
    """Returns False if it is interrupted, or as soon as the map shows the path to be worse than it was planned."""
    driver.path = path
    planned = np.minimum(driver.map.clearance_at(path)[:, 0], ROOMY_M)
    version, at, watchdog = driver.map_version, 0, Watchdog(driver)
    cramped_until = 0  # the point on the path before which it will not try to turn on the spot again
    while (to_end := math.dist(driver.pose.xy, path[-1])) > ARRIVED_M or at < len(path) - 8:
        if interrupted():
            return False
        pose = driver.pose
        at += int(np.square(path[at : at + 10] - pose.xy).sum(1).argmin())
        if version != driver.map_version:
            version, now = driver.map_version, driver.map.clearance_at(path[at:])[:, 0]
            if (now < np.maximum(planned[at:] - 0.08, np.minimum(planned[at:], TIGHT_M) - 0.02)).any():
                return False
        remaining = max((len(path) - 1 - at) * CELL_M, to_end)
        watchdog.check(remaining)
        if watchdog.near_enough():
            break
        tightest = float(planned[at : at + 14].min())
        carrot = path[min(at + (10 if tightest > 0.45 else 6), len(path) - 1)]
        error = wrapped(bearing(pose.xy, carrot) - pose.yaw) if remaining > 0.3 else 0.0
        if abs(error) > 1.0 and at >= cramped_until:
            cramped_until = at + (1 if _turned(driver, error) else 8)
            watchdog = Watchdog(driver)
            continue
        if abs(error) > math.pi / 2:  # with no room to turn, it backs out
            error = wrapped(error + math.pi)
        if abs(error) > 1.0:  # or edges sideways
            error = 0.0
        top = speed_m_s * max(math.cos(error), 0.0) ** 3
        speed = max(approach(remaining, min(top, 0.25 + 3.5 * max(tightest - TIGHT_M, 0))), 0.06)
        forward, left = pose.relative(carrot)
        scale = speed / max(math.hypot(forward, left), 1e-6)
        away_forward, away_left, away_turn = shy(driver)
        driver.drive(scale * forward + away_forward, scale * left + away_left, 2.5 * error + away_turn)
    return True


def _turned(driver: Driver, error: float) -> bool:
    """Turn on the spot, if there is room."""
    if driver.discs(driver.pose)[1, 0] < _ROOM_TO_TURN_M:
        return False
    try:
        turn(driver, error, settle=False)
    except StepFailedError:
        return False
    return True
