#!/usr/bin/env python3
"""Gives a stock Unitree Go1 a velocity timeout and odometry, in ROS 1. It runs beside Unitree's driver.

    rosrun unitree_legged_real twist_sub cmd_vel:=go1/cmd_vel
    python3 go1_relay.py

`twist_sub` repeats its last velocity to the legs for ever, and publishes `high_state` only in answer to a
velocity. So the relay sends one all the time: the latest from `cmd_vel` while that is fresh, and else zero.

It needs nothing of Rapport, and keeps to the syntax of Melodic's Python 2.7.
"""

import math
import signal
import threading
import time

import rospy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from unitree_legged_msgs.msg import HighState

RATE_HZ = 50
# Neither ROS time nor the wall clock will do: one can be paused, and the other set back.
clock = getattr(time, "monotonic", time.time)


def clamped(value, limit):
    return 0.0 if math.isnan(value) or math.isinf(value) else max(-limit, min(value, limit))


class Relay:
    def __init__(self):
        self.timeout_s = rospy.get_param("~timeout", 0.3)
        self.max_speed_m_s = rospy.get_param("~max_speed", 0.6)
        self.max_turn_rad_s = rospy.get_param("~max_turn", 1.0)
        self.frames = rospy.get_param("~odom_frame", "odom"), rospy.get_param("~base_frame", "base_link")
        self.lock, self.closing = threading.RLock(), False  # a signal handler may come back in
        self.wanted, self.wanted_s = Twist(), clock()
        self.reading, self.reading_s = None, clock()
        self.to_legs = rospy.Publisher("go1/cmd_vel", Twist, queue_size=1, tcp_nodelay=True)
        self.odometry = rospy.Publisher("odom", Odometry, queue_size=1, tcp_nodelay=True)
        rospy.Subscriber("cmd_vel", Twist, self.take_velocity, queue_size=1, tcp_nodelay=True)
        rospy.Subscriber("high_state", HighState, self.take_state, queue_size=1, tcp_nodelay=True)
        rospy.on_shutdown(self.close)

    def take_velocity(self, message):
        wanted = Twist()
        wanted.linear.x = clamped(message.linear.x, self.max_speed_m_s)
        wanted.linear.y = clamped(message.linear.y, self.max_speed_m_s)
        wanted.angular.z = clamped(message.angular.z, self.max_turn_rad_s)
        with self.lock:
            self.wanted, self.wanted_s = wanted, clock()
        self.send()

    def take_state(self, state):
        """The driver repeats its last state when the legs' computer falls silent. A live IMU never repeats."""
        imu = state.imu
        reading = tuple(state.position), tuple(imu.quaternion), tuple(imu.gyroscope), tuple(imu.accelerometer)
        if reading == self.reading or not any(imu.quaternion):
            return
        self.reading, self.reading_s = reading, clock()
        message = Odometry()
        message.header.stamp = rospy.Time.now()
        message.header.frame_id, message.child_frame_id = self.frames
        pose, twist = message.pose.pose, message.twist.twist
        pose.position.x, pose.position.y, pose.position.z = state.position
        turned = pose.orientation
        turned.w, turned.x, turned.y, turned.z = imu.quaternion
        twist.linear.x, twist.linear.y = state.velocity[:2]
        twist.angular.z = state.yawSpeed
        if not self.closing:
            self.odometry.publish(message)

    def send(self):
        with self.lock:
            fresh = all(0 <= clock() - then_s < self.timeout_s for then_s in (self.wanted_s, self.reading_s))
            self.to_legs.publish(self.wanted if fresh and not self.closing else Twist())

    def run(self):
        while not self.closing:
            self.send()
            time.sleep(1.0 / RATE_HZ)

    def close(self):
        """rospy calls this while the topics are still open."""
        self.closing = True
        for _ in range(10):
            self.send()
            time.sleep(1.0 / RATE_HZ)


def main():
    rospy.init_node("go1_relay")
    signal.signal(signal.SIGHUP, lambda *_: rospy.signal_shutdown("the terminal has gone"))
    relay = Relay()
    try:
        relay.run()
    finally:
        rospy.signal_shutdown("the relay has ended")


if __name__ == "__main__":
    main()
