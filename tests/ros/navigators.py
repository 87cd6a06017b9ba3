"""Stand-ins for Nav2 and move_base: their messages, with Rapport's planner behind them."""

import threading

from rapport.control.driver import CancelledError, Driver, StepFailedError
from rapport.control.floorplan import coordinates
from rapport.control.navigation import walk_to


class Navigator:
    """It is the `MobileBase` of its own driver."""

    def __init__(self, robot):
        self.goals, self.speed_m_s = [], 0.5
        self.active = False
        self.script = None  # "deaf" to cancellations, or "lying" that it has arrived
        self._robot, self._aborted = robot, False
        self.period_s, self.pose, self.fallen = robot.simulator.period_s, robot.simulator.pose, lambda: False
        self.step = robot.await_tick
        self._driver = Driver(self, robot.simulator.world.floor)

    def scan(self):
        return self._robot.scan

    def command(self, *velocity):
        """A goal that ends sends no zero of its own, so that only Rapport's can stop the robot."""
        if any(velocity) or not (self._aborted or self._cancelled):
            self._robot.obey(velocity, hurry=True)

    def cancel(self):
        if self.active and self.script != "deaf":
            self._cancelled = True
            self._driver.cancel()
        return {"return_code": 0, "goals_canceling": []}

    def abort(self):
        self._aborted = True
        self._driver.cancel()

    def walk(self, target):
        assert target["header"]["frame_id"] == "map"
        self.goals.append(point := (target["pose"]["position"]["x"], target["pose"]["position"]["y"]))
        self._driver.begin()
        self._aborted, self._cancelled, self.active = False, False, True
        try:
            if self.script != "lying":
                walk_to(self._driver, coordinates(point), self.speed_m_s)
            return "succeeded"
        except CancelledError, StepFailedError:
            return "cancelled" if self._cancelled else "aborted"
        finally:
            self.active = False


class Nav2(Navigator):
    def __init__(self, robot):
        super().__init__(robot)
        self.error_codes = True  # older releases have none
        robot.bridge.actions["/navigate_to_pose"] = self._act
        robot.bridge.services["/navigate_to_pose/_action/cancel_goal"] = self.cancel
        robot.bridge.declare("/speed_limit", "nav2_msgs/SpeedLimit", self._limit)

    def _limit(self, message, _):
        self.speed_m_s = message["speed_limit"]

    def _act(self, goal):
        status = {"succeeded": 4, "cancelled": 5, "aborted": 6}[self.walk(goal["pose"])]
        values = {"error_code": 208 * (status == 6), "error_msg": ""} if self.error_codes else {"result": {}}
        return {"values": values, "status": status, "result": True}


class MoveBase(Navigator):
    def __init__(self, robot):
        super().__init__(robot)
        self._id, bridge = "", robot.bridge
        bridge.declare("/move_base/goal", "move_base_msgs/MoveBaseActionGoal", self._start)
        bridge.declare("/move_base/cancel", "actionlib_msgs/GoalID", self._cancel)
        bridge.declare("/move_base/status", "actionlib_msgs/GoalStatusArray")
        bridge.declare("/move_base/result", "move_base_msgs/MoveBaseActionResult")

    def _start(self, message, _):
        self._id = message["goal_id"]["id"]
        threading.Thread(target=self._act, args=[message], daemon=True).start()

    def _cancel(self, message, _):
        if message["id"] in ("", self._id):
            self.cancel()

    def _act(self, message):
        code = {"succeeded": 3, "cancelled": 2, "aborted": 4}[self.walk(message["goal"]["target_pose"])]
        status = {
            "goal_id": message["goal_id"],
            "status": code,
            "text": "Failed to find a plan." * (code == 4),
        }
        self._robot.bridge.publish("/move_base/result", {"status": status})
