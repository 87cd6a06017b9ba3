"""Connects to a robot, puts its parts together, and stops it however the process ends."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from rapport.control.floorplan import FloorPlan, Pose, Room
from rapport.control.ros.base import RosBase
from rapport.control.ros.camera import RosCamera
from rapport.control.ros.drive import Drive
from rapport.control.ros.equipment import RosEquipment
from rapport.control.ros.findings import no_odometry, no_position
from rapport.control.ros.goals import MoveBase, Nav2
from rapport.control.ros.humanoid import RosStage
from rapport.control.ros.inventory import Inventory
from rapport.control.ros.link import Link
from rapport.control.ros.signals import stopping_on_signals
from rapport.control.ros.vitals import Vitals
from rapport.errors import RapportError
from rapport.settings import RosSettings

OPEN_AREA = "open area"
_OPEN_M = 25  # each way from the start


@dataclass(frozen=True)
class RosRobot:
    base: RosBase
    camera: RosCamera
    equipment: RosEquipment
    stage: RosStage
    floor: FloorPlan  # the one that was given if the robot is on it, or else bare floor
    frame: str  # that its coordinates are in


@contextmanager
def connected(settings: RosSettings, floor: FloorPlan | None = None, seed: int = 0) -> Iterator[RosRobot]:
    with ExitStack() as stack:

        def link() -> Link:
            return stack.enter_context(closing(Link(str(settings.url), settings.timeout_s)))

        has = Inventory(settings, main := link(), wants_map=floor is not None)
        odometry, stop, pictures = has.odometry, link(), link()
        if not odometry.samples and settings.skeleton not in has.topics:
            raise RapportError(f"{settings.url}: {no_odometry(has)}.")
        links, navigator = [main, stop, pictures], None
        if has.navigator and odometry.on_map:
            links.append(link())
            navigator = {"nav2": Nav2, "move_base": MoveBase}[has.navigator](
                settings, links[-1], [stop, main]
            )
        drive = Drive(settings.cmd_vel, has.stamped, main, stop, odometry, navigator)
        vitals = Vitals(settings, main, odometry, has.frames, has.lidar)
        base = stack.enter_context(closing(RosBase(settings, links, drive, odometry, has.lidar, vitals)))
        atexit.register(base.close)
        stack.callback(atexit.unregister, base.close)
        stack.enter_context(stopping_on_signals(base.trip))

        why_unmapped = _why_unmapped(has, floor)
        if floor and why_unmapped:
            print(
                f"The map is not used, nor the names and rules taught on it: {no_position(has)}.",
                file=sys.stderr,
            )
        if floor is None or why_unmapped:
            floor = _bare_floor(odometry.pose)
        equipment = RosEquipment(has, base, drive, navigator, floor, why_unmapped)
        camera = stack.enter_context(closing(RosCamera(has, pictures)))
        frame = settings.map_frame if odometry.on_map else odometry.frame
        yield RosRobot(base, camera, equipment, RosStage(has, main, seed), floor, frame)


def _why_unmapped(has: Inventory, floor: FloorPlan | None) -> str:
    if floor and has.odometry.on_map:
        return ""
    lacks = "no position on the map" if floor else "no map"
    no_lidar = f" and no lidar ({has.settings.scan})" * (has.lidar is None)
    return f'I have {lacks}{no_lidar}, but I can go to spots that you teach me, as in "this spot is the dock"'


def _bare_floor(start: Pose) -> FloorPlan:
    """Its edges keep to a coarse grid, so that they are the same from one start to the next."""
    x, y = (10 * round(part / 10) for part in start.xy)
    return FloorPlan({OPEN_AREA: Room((x - _OPEN_M, y - _OPEN_M, x + _OPEN_M, y + _OPEN_M))})
