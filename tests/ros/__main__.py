"""Serves the simulated Go1 as a ROS robot on loopback, to try `--ros` without one: python -m tests.ros"""

import argparse
import threading
from contextlib import closing, suppress

from rapport.sim.mapped import load_building
from tests.ros.robot import RosGo1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--world", default="home")
parser.add_argument("--version", type=int, choices=(1, 2), default=2)
parser.add_argument("--stock", action="store_true", help="only cmd_vel and odometry")
arguments = parser.parse_args()
stock = {"lidar": False, "position": None, "least_m_s": 0.2}
parts = stock if arguments.stock else {"navigator": True, "camera": True}
go1 = RosGo1(load_building(arguments.world), arguments.version, hurry=False, **parts)
with closing(go1), suppress(KeyboardInterrupt):
    print(go1.url, flush=True)
    threading.Event().wait()
