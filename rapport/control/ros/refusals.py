"""Why a robot cannot do a step with the sensors that it has."""

from rapport.control.floorplan import FloorPlan
from rapport.control.gesture import Gesture
from rapport.control.ros.camera import no_camera
from rapport.control.ros.inventory import Inventory
from rapport.control.sight import Describe, Find, Follow, LastSeen, Photo, Sight
from rapport.control.steps import Action, Avoid, GoTo, If, Move, Patrol, Sidestep, Speed, Step, Wait


def lack(step: Step, has: Inventory, floor: FloorPlan, why_unmapped: str, handed_over: bool) -> str | None:
    """What `step` needs, and why that is not to be had. `handed_over` is whether a navigator would steer."""
    settings = has.settings
    if isinstance(step, Gesture):
        return (
            None if settings.skeleton in has.topics else f"your skeleton, and there is no {settings.skeleton}"
        )
    if not isinstance(step, Action) or isinstance(step, Wait | Speed | Avoid):
        return None
    if not has.odometry.samples:
        return f"odometry, and nothing comes on {settings.odom}"
    if isinstance(step, Sidestep) and not settings.max_sideways_m_s:
        return "a robot that can walk sideways"

    looks = isinstance(step, Sight) or (isinstance(step, If) and step.thing is not None)
    roams = looks and not isinstance(step, LastSeen) and step not in (Describe(), Photo())
    searches = roams and not isinstance(step, Follow) and not (isinstance(step, Find) and step.target)
    goals = step.targets if isinstance(step, Patrol) else (step.target,) if isinstance(step, GoTo) else ()
    unmapped = f". {why_unmapped}" * bool(why_unmapped and (searches or floor.rooms.keys() & goals))
    if looks and not has.camera_topics:
        return no_camera(has) + unmapped
    if unmapped:
        return f"rooms{unmapped}"
    if has.lidar:
        return None
    no_lidar = f"a lidar, and nothing comes on {settings.scan}"
    if roams or floor.things.keys() & goals or (isinstance(step, Move) and step.until_blocked):
        return no_lidar
    if handed_over or all(goal.startswith("(") for goal in goals):
        return None
    return no_lidar + ". The robot's own navigator could not keep to your rules" * bool(has.navigator)
