"""The relay on a real rosmaster and rospy, as Debian packages them for the system's Python."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

PYTHON, HERE = "/usr/bin/python3", Path(__file__).parent
# The fields of Unitree's HighState that the relay reads. genpy makes the class, as catkin would.
MESSAGES = '''
from genpy.dynamic import generate_dynamic

HighState = generate_dynamic("unitree_legged_msgs/HighState", """IMU imu
float32[3] position
float32[3] velocity
float32 yawSpeed
""" + "=" * 80 + """
MSG: unitree_legged_msgs/IMU
float32[4] quaternion
float32[3] gyroscope
float32[3] accelerometer
""")["unitree_legged_msgs/HighState"]
'''
# Left alone, rosmaster and rospy listen on every interface unless their own address is a loopback one.
LOOPBACK = {"ROS_IP": "127.0.0.1", "ROS_HOSTNAME": "127.0.0.1"}


class Go1:
    def __init__(self, launch):
        self.legs, self.odometry = [], []
        self.driver = launch(HERE / "twist_sub.py", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.relay = launch(HERE.parents[1] / "ros" / "go1_relay.py")
        threading.Thread(target=self._read, daemon=True).start()

    def tell(self, line):
        print(line, file=self.driver.stdin, flush=True)

    def obeys(self, speed):
        self.tell(speed)
        return self.legs[-1:] != [0]

    def _read(self):
        with suppress(ValueError):  # it is closed at the end
            for line in self.driver.stdout:
                for name, value in json.loads(line).items() if line.startswith("{") else ():
                    (self.legs if name == "legs" else self.odometry).append(value)


@pytest.fixture
def go1(stack, tmp_path, until):
    if not Path(PYTHON).exists() or subprocess.call([PYTHON, "-c", "import rosmaster, rospy, nav_msgs.msg"]):
        pytest.skip(
            "it needs Debian's python3-rosmaster, python3-rospy, python3-geometry-msgs and python3-nav-msgs"
        )
    (tmp_path / "unitree_legged_msgs").mkdir()
    (tmp_path / "unitree_legged_msgs" / "msg.py").write_text(MESSAGES)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    places = {"ROS_MASTER_URI": f"http://127.0.0.1:{port}", "ROS_HOME": tmp_path, "PYTHONPATH": tmp_path}

    def launch(*arguments, **options):
        process = subprocess.Popen([PYTHON, *arguments], env=os.environ | LOOPBACK | places, **options)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    launch("/usr/bin/rosmaster", "--core", "-p", str(port))
    until(listens)
    robot = Go1(launch)
    until(lambda: robot.odometry)
    return robot


def test_odometry_flows_unasked_and_velocities_are_clamped_and_lapse(go1, until):
    assert go1.odometry[-1] == ["odom", "base_link", 1.5, -2, 0.5, 0.75, 0.5, 0.25]
    assert set(go1.legs) == {0}
    until(lambda: go1.obeys(5))
    until(lambda: go1.legs[-1] == 0)
    assert set(go1.legs) == {0, 0.6}

    until(lambda: go1.obeys(0.3))
    go1.tell("freeze")
    until(lambda: not go1.obeys(0.3))
    odometry, legs = len(go1.odometry), len(go1.legs)
    until(lambda: go1.obeys("nan") or len(go1.legs) > legs + 20)
    assert (len(go1.odometry), go1.legs[-1]) == (odometry, 0)


def test_the_last_word_of_a_relay_that_is_ended_is_zero(go1, until):
    until(lambda: go1.obeys(0.3))
    go1.relay.terminate()
    while go1.relay.poll() is None:
        go1.tell(0.3)
        time.sleep(0.01)
    until(lambda: go1.legs[-1] == 0)
    assert go1.relay.returncode == 0
