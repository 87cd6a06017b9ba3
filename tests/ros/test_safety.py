"""Each fault ends with the robot's command at zero and a failure that names it. benchmarks/ros_faults.py times them."""

import math
import signal
import subprocess
import sys

import pytest

from rapport.control.custom import skill
from rapport.control.steps import GoTo, Move, Speed

WATCHFUL = {"late_s": 1.0, "grace_s": 0.1, "scan_timeout_s": 0.1}
KITCHEN = GoTo(target="kitchen")


@pytest.fixture
def walking(rig, until):
    def start(settings=None, **robot):
        started = rig(settings, hurry=False, **robot)
        outcome, go1 = started.start(KITCHEN), started.go1
        until(lambda: go1.walking and math.dist(go1.simulator.pose().xy, (1, 1.5)) > 0.05)
        return started, go1, outcome

    return start


def failure_of(go1, outcome, until):
    ended = outcome.result(60)
    assert ended.status == "failed"
    until(lambda: not go1.walking and not (go1.navigator and go1.navigator.active))
    return ended.failure


@pytest.mark.parametrize(
    ("freeze", "navigator", "said"),
    [
        ("silent", True, "stopped coming"),
        ("repeated", False, "stopped coming"),
        ("restamped", False, "froze"),
    ],
)
def test_frozen_odometry(walking, until, freeze, navigator, said):
    _, go1, outcome = walking(WATCHFUL, navigator=navigator)
    go1.odometry = freeze
    failure = failure_of(go1, outcome, until)
    assert said in failure
    assert "cannot confirm" in failure


def test_a_silent_lidar(walking, until):
    _, go1, outcome = walking(WATCHFUL)
    go1.lidar = False
    assert "the lidar on /scan stopped" in failure_of(go1, outcome, until)


def test_a_connection_that_is_no_longer_read_is_bypassed(walking, until):
    _, go1, outcome = walking(WATCHFUL)
    go1.link("main").reading.clear()
    assert "stopped taking my commands" in failure_of(go1, outcome, until)
    assert go1.commands[-1].client is go1.link("stop")


@pytest.mark.parametrize(("role", "version"), [("main", 1), ("stop", 2), ("goals", 2)])
def test_one_dropped_link_cancels_the_goal_through_another(walking, until, role, version):
    _, go1, outcome = walking(navigator=True, version=version)
    go1.link(role).drop()
    assert "lost the link" in failure_of(go1, outcome, until)


def test_with_no_link_it_says_so_and_a_reconnection_resumes_nothing(walking, until):
    rig, go1, outcome = walking(navigator=True)
    go1.bridge.accepting = False
    for client in list(go1.bridge.clients):
        client.drop()
    assert "may still be moving" in outcome.result(60).failure
    assert "no link" in rig.robot.equipment.doubt()
    assert rig.run(Move(forward_m=0.3)).status == "failed"
    assert go1.navigator.active

    seen, go1.bridge.accepting = len(go1.commands), True
    until(lambda: not go1.navigator.active and len(go1.commands) > seen + 20 and len(go1.bridge.clients) == 4)
    assert not any(any(command.velocity) for command in go1.commands[seen:])
    assert (len(go1.navigator.goals), go1.walking) == (1, False)
    go1.hurry = True
    until(lambda: rig.run(Move(forward_m=-0.2)).status == "done")


@pytest.mark.parametrize(
    ("version", "codes", "said"),
    [
        (1, False, "move_base aborted the goal (Failed to find a plan)"),
        (2, True, "Nav2 aborted the goal (error 208)"),
        (2, False, "Nav2 aborted the goal"),
    ],
)
def test_an_aborted_goal(walking, until, version, codes, said):
    _, go1, outcome = walking(navigator=True, version=version)
    go1.navigator.error_codes = codes
    go1.navigator.abort()
    assert failure_of(go1, outcome, until) == said


def test_a_navigator_is_not_taken_at_its_word(rig):
    lied_to = rig(navigator=True)
    lied_to.go1.navigator.script = "lying"
    assert "Nav2 says it has finished, but I am 4." in lied_to.run(KITCHEN).failure
    del lied_to.go1.bridge.actions["/navigate_to_pose"]
    assert lied_to.run(KITCHEN).failure == "Nav2 did not take the goal (No action server available)"


def test_a_stop_that_the_navigator_ignores_is_not_reported_as_one(walking):
    rig, go1, outcome = walking(navigator=True)
    go1.navigator.script = "deaf"
    rig.executor.stop()
    assert outcome.result(60).status == "failed"
    assert "cannot confirm" in outcome.result().failure


def test_speeds_are_clamped(rig):
    fast = rig()
    outcome = fast.run(Speed(m_per_s=1.0), GoTo(target="(2.5, 0.8)"))
    assert outcome.notes == ("I kept to my limit of 0.4 m/s",)
    velocities = [command.velocity for command in fast.go1.commands]
    assert max(math.hypot(*velocity[:2]) for velocity in velocities) == pytest.approx(0.4)
    assert max(abs(velocity[2]) for velocity in velocities) <= 0.8 + 1e-9


def test_a_skill_that_hangs_or_raises_leaves_the_robot_standing(rig, until):
    started = rig(hurry=False)

    @skill("dawdle")
    def dawdle(robot):
        robot.drive(0.2, forward_m_s=0.3)
        until(lambda: started.go1.walking)
        until(lambda: not started.go1.walking)
        robot.drive(0.2, forward_m_s=0.3)
        raise KeyError("oops")

    assert "KeyError" in failure_of(started.go1, started.start(dawdle()), until)


def test_a_robot_that_does_not_obey_is_reported(rig):
    deaf = rig(least_m_s=5)
    assert "shows no motion" in deaf.run(Move(forward_m=1)).failure


def test_nothing_is_sent_unasked(rig, until):
    idle = rig()
    idle.go1.odometry, began_s = "silent", idle.go1.time_s
    until(lambda: idle.go1.time_s > began_s + 0.5)
    assert idle.go1.commands == []


WALK_AND_WAIT = """
import sys
from rapport.control.executor import Executor
from rapport.control.ros.robot import connected
from rapport.control.steps import GoTo
from rapport.settings import RosSettings

opened = connected(RosSettings(url=sys.argv[1], late_s=10, timeout_s=30))
robot = opened.__enter__()  # and never closed
Executor(robot.base, robot.floor, True, equipment=robot.equipment).start((GoTo(target="(6, 1.5)"),), 0.4)
sys.stdin.readline()
raise KeyError
"""


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGTSTP", "an exception"])
def test_the_end_of_the_process(serve, until, ending):
    go1 = serve(navigator=True, hurry=False)
    command = [sys.executable, "-c", WALK_AND_WAIT, go1.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: go1.walking)
            process.send_signal(getattr(signal, ending)) if ending.startswith(
                "SIG"
            ) else process.stdin.close()
            until(lambda: not go1.walking and not go1.navigator.active)
            assert math.dist(go1.simulator.pose().xy, (6, 1.5)) > 1
            assert ending == "SIGTSTP" or process.wait(60) == (143 if ending == "SIGTERM" else 1)
        finally:
            process.kill()
