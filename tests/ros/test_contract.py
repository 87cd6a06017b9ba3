"""What every `MobileBase` has to do. The truth is read from the simulator, never from the base."""

import math
from contextlib import closing

import numpy as np
import pytest

from rapport.control.executor import Executor
from rapport.control.floorplan import wrapped
from rapport.control.steps import Arc, Avoid, GoTo, Move, Sidestep, Turn
from rapport.sim.simulator import Simulator
from tests.ros.conftest import FLAT

BASES = {
    "mujoco": None,
    "ros1": {"version": 1, "position": "amcl"},
    "ros2": {"version": 2, "stamped": True},
    "ros1-move_base": {"version": 1, "navigator": True},
    "ros2-nav2": {"version": 2, "navigator": True},
}


@pytest.fixture(params=BASES)
def body(request, stack):
    """An executor, and the simulator behind it."""
    if (options := BASES[request.param]) is None:
        simulator = Simulator(FLAT)
        return stack.enter_context(closing(Executor(simulator, FLAT.floor, live=False))), simulator
    rig = request.getfixturevalue("rig")(**options)
    return rig.executor, rig.simulator


def done(executor, *plan):
    outcome = executor.start(plan, 0.6).result(120)
    assert outcome.status == "done", outcome.failure
    return outcome


def test_it_senses_where_it_is_and_moves_as_told(body):
    executor, simulator = body
    base, start = executor.driver.base, simulator.pose()
    assert base.pose() == pytest.approx(start, abs=0.02)
    assert not base.fallen()
    scan = base.scan()
    bearings = scan.pose.yaw + np.linspace(0, math.tau, len(scan.ranges_m), endpoint=False)
    echoes = (scan.pose.xy + scan.ranges_m[:, None] * np.c_[np.cos(bearings), np.sin(bearings)])[
        scan.ranges_m < scan.max_m
    ]
    assert len(echoes) > 150
    assert np.quantile(FLAT.floor.wall_distance(echoes), 0.95) < 0.05

    done(executor, Move(forward_m=0.8), Sidestep(left_m=-0.3), Turn(left_deg=90))
    assert start.relative(simulator.pose().xy) == pytest.approx((0.8, -0.3), abs=0.1)
    assert wrapped(simulator.pose().yaw - start.yaw) == pytest.approx(math.pi / 2, abs=0.1)
    start = simulator.pose()
    outcome = done(executor, Arc(radius_m=0.5, left_deg=-90))
    assert start.relative(simulator.pose().xy) == pytest.approx((0.5, -0.5), abs=0.1)
    assert outcome.pose == pytest.approx(simulator.pose(), abs=0.05)
    assert not any(simulator.velocity_command)


def test_it_reaches_rooms_and_keeps_a_ban(body):
    executor, simulator = body
    rooms = []
    simulator.on_step = lambda: rooms.append(FLAT.floor.room_at(simulator.pose().xy))
    assert done(executor, GoTo(target="kitchen")).visited == ("hall", "kitchen")
    assert set(rooms) == {"hall", "kitchen"}
    done(executor, Avoid(target="(4, 1.5)"), GoTo(target="(2.5, 2)"))
    assert "study" in rooms
    assert math.dist(simulator.pose().xy, (2.5, 2)) < 0.2
    assert simulator.contacts == 0


def test_it_stops_before_a_wall_and_when_told(body, until):
    executor, simulator = body
    outcome = executor.start((Move(forward_m=-3),), 0.6).result(120)
    assert (outcome.status, simulator.contacts) == ("failed", 0)
    assert outcome.failure.startswith("something is in the way")

    start = simulator.pose()

    def stop_once_under_way():
        if math.dist(simulator.pose().xy, start.xy) > 0.5:
            simulator.on_step = lambda: None
            executor.stop()

    simulator.on_step = stop_once_under_way
    outcome = executor.start((GoTo(target="kitchen"),), 0.6).result(120)
    assert (outcome.status, outcome.rest) == ("stopped", (GoTo(target="kitchen"),))
    until(lambda: not any(simulator.velocity_command))
    assert FLAT.floor.room_at(simulator.pose().xy) == "hall"
