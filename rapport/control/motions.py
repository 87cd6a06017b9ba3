"""Closed-loop moves, turns and arcs. Each raises `StepFailedError` if it cannot finish."""

import math

from rapport.control.driver import (
    BRAKING_M_S2,
    DISCS_M,
    MAX_BACKWARDS_M_S,
    MAX_SIDEWAYS_M_S,
    MAX_TURN_RAD_S,
    Driver,
    StepFailedError,
)
from rapport.control.floorplan import Point, Pose, wrapped

SETTLE_S = 0.5
_CLOSE_M, _CLOSE_RAD = 0.02, math.radians(1.5)
_GAIN = 2.0  # 1/s
_KEEP_OFF_M = 0.08
_STALL_S = 6.0
# A robot that lags, or cannot step sideways, may never close the last gap. After a while that has to do.
_NEAR_M, _NEAR_S = 0.15, 2.0


def approach(remaining: float, top: float) -> float:
    """A signed speed that comes to rest at the goal."""
    speed = min(top, _GAIN * abs(remaining), math.sqrt(BRAKING_M_S2 * abs(remaining)))
    return math.copysign(speed, remaining)


def shy(driver: Driver) -> tuple[float, float, float]:
    """A velocity in the robot's frame that eases each end of the body away from what is too close."""
    pose = driver.pose
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    forward = left = turn = 0.0
    for along, (gap, slope_x, slope_y) in zip(DISCS_M.tolist(), driver.discs(pose).tolist(), strict=True):
        if (push := 4 * (_KEEP_OFF_M + 0.02 - gap)) > 0:
            sideways = push * (cos * slope_y - sin * slope_x)
            forward, left, turn = (
                forward + push * (cos * slope_x + sin * slope_y),
                left + sideways,
                turn + 8 * along * sideways,
            )
    return forward, left, turn


class Watchdog:
    """Fails a step whose remaining distance has stopped falling."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._best, self._since = driver, math.inf, driver.time_s

    def check(self, remaining: float) -> None:
        if remaining < self._best - 0.03:
            self._best, self._since = remaining, self._driver.time_s
        elif self._driver.time_s - self._since > _STALL_S:
            raise StepFailedError("there is not enough room")

    def near_enough(self) -> bool:
        return self._best < _NEAR_M and self._driver.time_s - self._since > _NEAR_S


def slide_to(driver: Driver, goal: Pose, speed_m_s: float) -> None:
    """Walk in a straight line to `goal`, which has the heading that the robot keeps throughout."""
    for _ in range(3):  # coming to a stand shifts the body a little, so look again
        watchdog = Watchdog(driver)
        while (away := math.dist(driver.pose.xy, goal.xy)) > _CLOSE_M / 2 or _off(driver, goal) > _CLOSE_RAD:
            watchdog.check(away)
            if watchdog.near_enough():
                break
            pose = driver.pose
            forward, left = (part / max(away, 1e-6) for part in pose.relative(goal.xy))
            top = min(
                speed_m_s,
                MAX_BACKWARDS_M_S if forward < 0 else math.inf,
                MAX_SIDEWAYS_M_S / max(abs(left), 1e-6),
            )
            speed = approach(away, top)
            stopping = min(away, 0.06 + speed**2 / (2 * BRAKING_M_S2))
            if reason := driver.obstruction(pose.ahead(forward * stopping, left * stopping), 0.05):
                raise StepFailedError(reason)
            speed = max(speed, 0.04)
            driver.drive(speed * forward, speed * left, _GAIN * wrapped(goal.yaw - pose.yaw))
        driver.stand(SETTLE_S)
        if math.dist(driver.pose.xy, goal.xy) < (_NEAR_M if away > _CLOSE_M / 2 else _CLOSE_M * 1.5):
            break
    if _off(driver, goal) > _CLOSE_RAD:
        turn(driver, wrapped(goal.yaw - driver.pose.yaw))


def _off(driver: Driver, goal: Pose) -> float:
    return abs(wrapped(goal.yaw - driver.pose.yaw))


class Odometer:
    """The angle turned since it was made, past whole turns. It has to be read at least every half turn."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._start, self._turned = driver, driver.pose.yaw, 0.0

    def turned(self) -> float:
        """One value is read and one written, so any thread may call this."""
        before = self._turned
        self._turned = before + wrapped(self._driver.pose.yaw - self._start - before)
        return self._turned


def turn(driver: Driver, left_rad: float, odometer: Odometer | None = None, settle: bool = True) -> None:
    """Turn on the spot. Close to a wall, the body shifts away by as much as it needs."""
    odometer, spot = odometer or Odometer(driver), driver.pose.xy
    for _ in range(4):
        watchdog, near = Watchdog(driver), 0
        while near < (6 if settle else 1):  # the trot rocks the heading, so be near for most of a stride
            remaining = left_rad - odometer.turned()
            near = near + 1 if abs(remaining) < (2 * _CLOSE_RAD if settle else 0.25) else 0
            watchdog.check(abs(remaining))
            spot = _turn_step(driver, remaining, spot)
        if not settle:
            return
        driver.stand(SETTLE_S)
        if abs(left_rad - odometer.turned()) < _CLOSE_RAD:
            return
    if abs(left_rad - odometer.turned()) > 2 * _CLOSE_RAD:
        raise StepFailedError("I could not settle on the heading")


def _turn_step(driver: Driver, remaining: float, spot: Point) -> Point:
    """Returns the spot to go on turning on, which gives way to whatever is too close."""
    pose = driver.pose
    away_forward, away_left, _ = shy(driver)
    spot = pose.xy if away_forward or away_left else spot
    back_forward, back_left = pose.relative(spot)
    rate = math.copysign(min(MAX_TURN_RAD_S, 3 * abs(remaining)), remaining)
    now, soon = (driver.discs(pose._replace(yaw=pose.yaw + ahead_s * rate))[:, 0] for ahead_s in (0, 0.25))
    closest = soon[soon < now].min(initial=1.0)
    rate *= min(max((closest - 0.03) / 0.09, -0.3), 1.0)
    driver.drive(away_forward + _GAIN * back_forward, away_left + _GAIN * back_left, rate)
    return spot


def arc_pose(start: Pose, radius_m: float, left_rad: float) -> Pose:
    """Where an arc from `start` has got to after turning by `left_rad`."""
    end = start.ahead(
        radius_m * math.sin(abs(left_rad)), math.copysign(radius_m * (1 - math.cos(left_rad)), left_rad)
    )
    return end._replace(yaw=start.yaw + left_rad)


def arc(driver: Driver, radius_m: float, left_rad: float, speed_m_s: float, odometer: Odometer) -> None:
    start, side = driver.pose, math.copysign(1, left_rad)
    top, done, speed = min(speed_m_s, 0.7 * MAX_TURN_RAD_S * radius_m), 0.0, 0.0
    watchdog = Watchdog(driver)
    while (remaining := (abs(left_rad) - done) * radius_m) > _CLOSE_M:
        speed = min(approach(remaining, top), speed + BRAKING_M_S2 * driver.base.period_s)
        stopping = min(remaining, 0.06 + speed**2 / (2 * BRAKING_M_S2))
        if reason := driver.obstruction(arc_pose(start, radius_m, side * (done + stopping / radius_m)), 0.05):
            raise StepFailedError(reason)
        wanted = arc_pose(start, radius_m, side * done)
        forward, left = driver.pose.relative(wanted.xy)
        heading = side * done - odometer.turned()
        driver.drive(speed + _GAIN * forward, _GAIN * left, side * speed / radius_m + _GAIN * heading)
        done += speed * driver.base.period_s / radius_m * (math.hypot(forward, left) < 0.15)
        watchdog.check(remaining)
    slide_to(driver, arc_pose(start, radius_m, left_rad), top)
