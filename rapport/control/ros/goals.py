"""Goals for the robot's own navigation stack: Nav2's `NavigateToPose`, or `move_base`."""

import math
import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from rapport.control.floorplan import Pose
from rapport.control.ros.link import Link
from rapport.control.ros.messages import Message, header, pose_message
from rapport.settings import RosSettings

_MOVE_BASE_ENDINGS = {2: "cancelled", 3: "", 4: "aborted", 5: "rejected", 8: "cancelled", 9: "lost"}
# Some bridges give no status. The robot's pose then has to tell.
_NAV2_ENDINGS = {"SUCCEEDED": "", "UNKNOWN": "", "CANCELED": "cancelled", "ABORTED": "aborted"}


@dataclass
class Goal:
    id: str = field(default_factory=lambda: f"rapport-{uuid.uuid4().hex}")
    ended: bool = False
    failure: str = ""  # as a clause


class Navigator(ABC):
    """Goals have a link of their own, as an older bridge reads nothing more from it while one runs."""

    name: str
    keeps_speed: bool  # whether it can be told a speed limit

    def __init__(self, settings: RosSettings, link: Link, others: Sequence[Link]) -> None:
        self._settings, self._link, self._others = settings, link, others

    @abstractmethod
    def send(self, pose: Pose, speed_m_s: float) -> Goal: ...

    @abstractmethod
    def cancel(self, goal: Goal) -> None: ...

    def _target(self, pose: Pose, ros2: bool) -> Message:
        """A stamp of zero asks for the latest transform, whatever the clock."""
        wxyz = math.cos(pose.yaw / 2), 0, 0, math.sin(pose.yaw / 2)
        return {
            "header": header(self._settings.map_frame, 0, ros2),
            "pose": pose_message((*pose.xy, 0), wxyz),
        }

    def _end(self, goal: Goal, ending: str, detail: object = "") -> None:
        why = f" ({str(detail)[:200].rstrip('. ')})" if detail else ""
        goal.failure = f"{self.name} {ending} the goal{why}" if ending else ""
        goal.ended = True


class Nav2(Navigator):
    name, keeps_speed = "Nav2", True

    def __init__(self, settings: RosSettings, link: Link, others: Sequence[Link]) -> None:
        super().__init__(settings, link, others)
        link.advertise(settings.speed_limit, "nav2_msgs/SpeedLimit")

    def send(self, pose: Pose, speed_m_s: float) -> Goal:
        goal, settings = Goal(), self._settings
        self._link.publish(settings.speed_limit, {"percentage": False, "speed_limit": speed_m_s})
        request = {
            "id": goal.id,
            "action": settings.nav2,
            "action_type": "nav2_msgs/action/NavigateToPose",
            "args": {"pose": self._target(pose, ros2=True)},
            "feedback": False,
        }
        refused = lambda result: self._end(goal, "did not take", result["values"])  # noqa: E731
        self._link.send_goal(request, partial(self._take_result, goal), refused)
        return goal

    def cancel(self, goal: Goal) -> None:
        """The action's own service gets through on any link. With no goal named, it cancels all."""
        for link in self._others:
            link.call(f"{self._settings.nav2}/_action/cancel_goal")
        self._link.send({"op": "cancel_action_goal", "id": goal.id, "action": self._settings.nav2})

    def _take_result(self, goal: Goal, result: Message) -> None:
        values = result["values"] or {}
        values = values.get("result", values) or {}
        code = values.get("error_code")  # older releases have none
        ending = _NAV2_ENDINGS.get(result["status"].name, "dropped") or ("gave up" if code else "")
        self._end(goal, ending, values.get("error_msg") or (code and f"error {code}"))


class MoveBase(Navigator):
    name, keeps_speed = "move_base", False

    def __init__(self, settings: RosSettings, link: Link, others: Sequence[Link]) -> None:
        super().__init__(settings, link, others)
        self._goal, name = Goal(), settings.move_base
        link.advertise(f"{name}/goal", "move_base_msgs/MoveBaseActionGoal")
        link.subscribe(
            f"{name}/status", "actionlib_msgs/GoalStatusArray", lambda m: self._take(m["status_list"])
        )
        link.subscribe(
            f"{name}/result", "move_base_msgs/MoveBaseActionResult", lambda m: self._take([m["status"]])
        )
        for other in others:
            other.advertise(f"{name}/cancel", "actionlib_msgs/GoalID")

    def send(self, pose: Pose, speed_m_s: float) -> Goal:
        self._goal = goal = Goal()
        message = {"goal_id": {"id": goal.id}, "goal": {"target_pose": self._target(pose, ros2=False)}}
        self._link.publish(f"{self._settings.move_base}/goal", message)
        return goal

    def cancel(self, goal: Goal) -> None:
        for link in self._others:
            link.publish(f"{self._settings.move_base}/cancel", {"id": goal.id})

    def _take(self, statuses: list[Message]) -> None:
        goal = self._goal
        for status in statuses:
            if status["goal_id"]["id"] == goal.id and status["status"] in _MOVE_BASE_ENDINGS:
                self._end(goal, _MOVE_BASE_ENDINGS[status["status"]], status["text"])
