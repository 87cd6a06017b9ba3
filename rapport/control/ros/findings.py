"""What `rapport doctor --ros` says of a robot. It only listens."""

from collections.abc import Iterator
from contextlib import closing
from typing import Literal

from rapport.control.floorplan import FloorPlan, coordinates
from rapport.control.ros.camera import RosCamera, no_camera
from rapport.control.ros.inventory import Inventory
from rapport.control.ros.link import Link
from rapport.errors import RapportError
from rapport.settings import RosSettings

# What is `missing` costs some skills. With a `PROBLEM` the robot cannot be driven as it is set up.
Finding = tuple[Literal["ok", "missing", "PROBLEM"], str, str]
_TWISTS = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")
_SLOWEST_GAP_S = 0.12


def no_odometry(has: Inventory) -> str:
    hint = _others(has, "odom", "nav_msgs/Odometry")
    relay = ". A stock Go1 needs the relay, ros/go1_relay.py" * (not hint)
    return f"no odometry comes on {has.settings.odom}{hint}{relay}"


def no_position(has: Inventory) -> str:
    settings, frame = has.settings, has.odometry.frame or "odom"
    return (
        f"TF does not join '{settings.map_frame}' to '{frame}', and nothing comes on {settings.amcl}. "
        f"If the odometry is in the map's coordinates, set ros.map_frame to {frame}"
    )


def findings(settings: RosSettings, floor: FloorPlan | None) -> Iterator[Finding]:
    try:
        with closing(Link(str(settings.url), settings.timeout_s)) as link:
            has = Inventory(settings, link, wants_map=floor is not None)
            yield from (_bridge(has), _velocity(has), _odometry(has), _position(has, floor), _lidar(has))
            yield from (_navigator(has), _camera(has, link), _skeleton(has))
    except RapportError as error:
        yield "PROBLEM", "Bridge", str(error)


def _others(has: Inventory, setting: str, *kinds: str) -> str:
    names = [name for name in has.of_kind(*kinds) if name != getattr(has.settings, setting)]
    return f". ros.{setting} could be {' or '.join(names[:5])}" if names else ""


def _bridge(has: Inventory) -> Finding:
    if not has.listed:
        return "missing", "Bridge", "it answers, but its rosapi node does not, so no navigator can be found"
    return "ok", "Bridge", f"{has.settings.url}, ROS {1 + has.ros2}, {len(has.topics)} topics"


def _velocity(has: Inventory) -> Finding:
    settings, kind = has.settings, _TWISTS[has.stamped]
    if not has.may_have(settings.cmd_vel):
        return "PROBLEM", "Velocity", f"there is no {settings.cmd_vel}{_others(has, 'cmd_vel', *_TWISTS)}"
    if (found := has.topics.get(settings.cmd_vel, kind)) != kind:
        return "PROBLEM", "Velocity", f"{settings.cmd_vel} takes {found}, and Rapport would send {kind}"
    limit = f"at most {settings.max_speed_m_s:g} m/s. The robot needs a velocity timeout of its own"
    return "ok", "Velocity", f"{settings.cmd_vel}, {kind}, {limit}"


def _odometry(has: Inventory) -> Finding:
    odometry = has.odometry
    if not odometry.samples:
        return "PROBLEM", "Odometry", no_odometry(has)
    for _ in range(10):
        odometry.wait(_SLOWEST_GAP_S)
    if not odometry.gap_s or max(odometry.gap_s, odometry.silent_s / 3) > _SLOWEST_GAP_S:
        return "PROBLEM", "Odometry", f"{has.settings.odom} is too slow to steer by. It needs 10 Hz or more"
    frames = f"'{odometry.frame}' to '{odometry.body_frame}'"
    return "ok", "Odometry", f"{has.settings.odom}, {frames}, {1 / odometry.gap_s:.0f} Hz"


def _position(has: Inventory, floor: FloorPlan | None) -> Finding:
    if not has.odometry.on_map:
        return "PROBLEM" if floor else "missing", "Position", no_position(has)
    here = has.odometry.pose.xy
    where = f"{coordinates(here)} in '{has.settings.map_frame}'"
    if floor is None:
        return "missing", "Position", f"{where}, but there are no rooms without a map from --world"
    if room := floor.room_at(here):
        return "ok", "Position", f"{where}: {room}"
    return "PROBLEM", "Position", f"{where}, which is off the map"


def _lidar(has: Inventory) -> Finding:
    if has.lidar is None:
        hint = _others(has, "scan", "sensor_msgs/LaserScan")
        return (
            "missing",
            "Lidar",
            f"nothing comes on {has.settings.scan}, so the robot sees no obstacle{hint}",
        )
    unplaced = ". TF does not place it, so it is taken to be at the body's middle, facing ahead"
    return "ok", "Lidar", has.settings.scan + unplaced * (has.lidar.mounting() is None)


def _navigator(has: Inventory) -> Finding:
    if has.navigator and has.odometry.on_map:
        return "ok", "Navigator", f"{has.navigator}, at {getattr(has.settings, has.navigator)}"
    why = f"{has.navigator} needs a position on the map" if has.navigator else "no Nav2 or move_base"
    return "missing", "Navigator", f"{why}, so Rapport's own planner steers"


def _camera(has: Inventory, link: Link) -> Finding:
    if has.camera_topics is None:
        hint = _others(has, "colour", "sensor_msgs/CompressedImage")
        return "missing", "Camera", f"sight needs {no_camera(has)}{hint}"
    try:
        with closing(RosCamera(has, link)) as camera:
            frame = camera.capture()
    except RapportError as error:
        return "missing", "Camera", str(error)
    return "ok", "Camera", f"{' and '.join(has.camera_topics[:2])}, {frame.position[2]:.2f} m above the floor"


def _skeleton(has: Inventory) -> Finding:
    topic = has.settings.skeleton
    if topic in has.topics:
        return "ok", "Skeleton", f"{topic}, {has.topics[topic]}"
    return "missing", "Skeleton", f"there is no {topic}, so there are no gestures"
