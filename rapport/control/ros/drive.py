"""What is sent to make the robot move, and to make it stop. The caller holds one lock round every call."""

import math
import time

from rapport.control.floorplan import Pose
from rapport.control.ros.goals import Goal, Navigator
from rapport.control.ros.link import Link
from rapport.control.ros.messages import header, twist
from rapport.control.ros.odometry import Odometry
from rapport.control.ros.velocity import Velocity

_STILL = (0.0, 0.0, 0.0)
_REPEAT_S, _ZEROS = 0.05, 6
_CANCEL_S, _CANCELS = 0.2, 10
_AFTER_RECONNECTION = 20  # zeros: a new ROS 1 publisher takes a while to reach its subscribers


class Drive:
    """Velocities go out on `main`. Zero also goes on `stop`, which nothing else can hold up."""

    def __init__(
        self,
        topic: str,
        stamped: bool,
        main: Link,
        stop: Link,
        odometry: Odometry,
        navigator: Navigator | None,
    ) -> None:
        self.moving = False
        self.goal: Goal | None = None  # the one that is wanted
        self._topic, self._stamped, self._main, self._stop = topic, stamped, main, stop
        self._odometry, self._navigator = odometry, navigator
        self._unwanted: Goal | None = None
        self._zeros = self._cancels = 0  # still to be sent
        self._zeroed_s = self._cancelled_s = -math.inf
        for link in (main, stop):
            link.advertise(topic, "geometry_msgs/TwistStamped" if stamped else "geometry_msgs/Twist")

    @property
    def can_stop(self) -> bool:
        return self._main.up or self._stop.up

    @property
    def goal_unconfirmed(self) -> bool:
        """Whether the navigator has yet to say that a cancelled goal is over."""
        return bool(self._unwanted and not self._unwanted.ended)

    @property
    def stopping_a_goal(self) -> bool:
        return bool(self._cancels) and self.goal_unconfirmed

    def move(self, velocity: Velocity) -> bool:
        """Returns False while the navigator may still be driving."""
        if self.stopping_a_goal:
            return False
        self.moving, self._zeros, self._unwanted = True, 0, None
        self._publish(self._main, velocity)
        return True

    def head_for(self, pose: Pose, speed_m_s: float) -> None:
        """A cancellation that is still on its way would take the new goal too, so that is waited for."""
        settled = not self.stopping_a_goal and time.monotonic() - self._cancelled_s > 2 * _CANCEL_S
        if self._navigator and self.goal is None and settled:
            self.moving, self._zeros, self._unwanted = True, 0, None
            self.goal = self._navigator.send(pose, speed_m_s)

    def halt(self) -> None:
        self._zero()
        self._zeros = max(self._zeros, _ZEROS * self.moving)
        if self.goal:
            self._unwanted, self._cancels = self.goal, _CANCELS
            self._cancel()
        self.moving, self.goal = False, None

    def halt_again(self) -> None:
        """A link is back, and the last stop may never have arrived."""
        self._zeros, self._cancels = _AFTER_RECONNECTION, _CANCELS * bool(self._cancels)

    def repeat(self) -> None:
        """A cancellation can overtake its goal, and a navigator can slip in one more velocity."""
        now = time.monotonic()
        if self.stopping_a_goal:
            self._zeros = max(self._zeros, _ZEROS)
            if now - self._cancelled_s >= _CANCEL_S:
                self._cancel()
        if self._zeros and now - self._zeroed_s >= _REPEAT_S:
            self._zero()
            self._zeros -= 1

    def linger(self) -> None:
        """The bridge throws away what it has not yet read from a connection that closes."""
        until_s = time.monotonic() + _CANCEL_S * _CANCELS
        time.sleep(2 * _REPEAT_S)
        while self._zeros and self.can_stop and time.monotonic() < until_s:
            time.sleep(_REPEAT_S)

    def _zero(self) -> None:
        self._zeroed_s = time.monotonic()
        for link in (self._stop, self._main):
            self._publish(link, _STILL)

    def _cancel(self) -> None:
        if self._navigator and self._unwanted and not self._unwanted.ended:
            self._navigator.cancel(self._unwanted)
            self._cancelled_s = time.monotonic()
            self._cancels -= self.can_stop

    def _publish(self, link: Link, velocity: Velocity) -> None:
        message, odometry = twist(*velocity), self._odometry
        if self._stamped:
            message = {
                "header": header(odometry.body_frame, odometry.now_s(), odometry.ros2),
                "twist": message,
            }
        link.publish(self._topic, message)
