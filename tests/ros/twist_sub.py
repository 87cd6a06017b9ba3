"""Stands in for Unitree's `twist_sub` and for a teleoperator, on the system's rospy.

Like the driver, it answers each velocity with one `high_state`. It prints each as a line of JSON, and each
odometry message too. A line of input is "freeze", or a forward speed to ask for once.
"""

import json
import sys
import threading
from itertools import count

import rospy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from unitree_legged_msgs.msg import HighState

ticks, state, frozen, lock = count(), HighState(), threading.Event(), threading.Lock()


def tell(**fields):
    with lock:
        print(json.dumps(fields), flush=True)


def take_velocity(message):
    if not frozen.is_set():
        state.position, state.velocity, state.yawSpeed = [1.5, -2, 0.25], [0.5, 0.125, 0], 0.25
        state.imu.quaternion, state.imu.gyroscope = [0.5, 0, 0, 0.75], [next(ticks), 0, 0]
    high_state.publish(state)
    tell(legs=message.linear.x)


def take_odometry(message):
    pose, twist = message.pose.pose, message.twist.twist
    values = [pose.position.x, pose.position.y, pose.orientation.w, pose.orientation.z, twist.linear.x]
    tell(odom=[message.header.frame_id, message.child_frame_id, *values, twist.angular.z])


rospy.init_node("twist_sub")
high_state = rospy.Publisher("high_state", HighState, queue_size=1)
cmd_vel = rospy.Publisher("cmd_vel", Twist, queue_size=1)
rospy.Subscriber("go1/cmd_vel", Twist, take_velocity)
rospy.Subscriber("odom", Odometry, take_odometry)
for line in sys.stdin:
    if line.strip() == "freeze":
        frozen.set()
    else:
        wanted = Twist()
        wanted.linear.x = float(line)
        cmd_vel.publish(wanted)
