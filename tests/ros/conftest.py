from contextlib import ExitStack, closing

import pytest

from rapport.control.executor import Executor
from rapport.settings import RosSettings
from rapport.sim.world import World

FLAT = World.model_validate(
    {
        "rooms": {
            "hall": {"box": [0, 0, 4, 3]},
            "kitchen": {"box": [4, 0, 7, 3]},
            "study": {"box": [0, 3, 7, 5.5]},
        },
        "doors": [["hall", "kitchen"], ["hall", "study"], ["kitchen", "study"]],
        "objects": [{"kind": "box", "at": [1, 4.8]}],
        "start": [1, 1.5, 20],
    }
)
# A busy test machine must not pass for a fault of the robot.
PATIENT = {"late_s": 10, "timeout_s": 30}


class Rig:
    """An executor that drives the simulated Go1 through the test bridge."""

    def __init__(self, stack, go1, mapped=True, **settings):
        from rapport.control.ros.robot import connected

        self.go1, self.simulator = go1, go1.simulator
        settings = RosSettings(url=go1.url, **PATIENT | settings)
        self.robot = robot = stack.enter_context(
            connected(settings, go1.simulator.world.floor if mapped else None)
        )
        self.executor = Executor(robot.base, robot.floor, True, None, robot.stage.perform, robot.equipment)
        stack.callback(self.executor.close)

    def start(self, *plan, speed=0.6, banned=()):
        return self.executor.start(plan, speed, banned)

    def run(self, *plan, **options):
        return self.start(*plan, **options).result(120)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(stack):
    """Starts robots, and afterwards checks that every message fitted its ROS definition."""
    pytest.importorskip("roslibpy")
    from tests.ros.robot import RosGo1

    def start(world=FLAT, **options):
        robots.append(stack.enter_context(closing(RosGo1(world, **options))))
        return robots[-1]

    robots = []
    yield start
    stack.close()
    assert not [error for robot in robots for error in robot.bridge.errors]


@pytest.fixture
def rig(stack, serve):
    return lambda settings=None, mapped=True, **robot: Rig(stack, serve(**robot), mapped, **settings or {})
