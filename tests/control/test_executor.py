import math
import random

import pytest

from rapport.control.executor import Executor
from rapport.control.floorplan import wrapped
from rapport.control.steps import Arc, Avoid, Face, GoTo, Move, Patrol, Repeat, Sidestep, Turn, Wait
from rapport.sim.simulator import Simulator
from rapport.sim.world import World, load_world

YARD = {"rooms": {"yard": {"box": [-10, -10, 10, 10]}}}
RING = {
    "rooms": {"a": {"box": [0, 0, 4, 4]}, "b": {"box": [4, 0, 8, 4]}, "c": {"box": [0, 4, 8, 7]}},
    "doors": [["a", "b"], ["a", "c"], ["b", "c"]],
}
IN_THE_DOOR = {"kind": "sofa", "at": [4.5, 2]}


@pytest.fixture
def go():
    executors = []

    def start(world):
        world = load_world(world) if isinstance(world, str) else World.model_validate(world)
        simulator = Simulator(world)
        executors.append(executor := Executor(simulator, world.floor, live=False))
        return simulator, lambda *plan, speed=0.6: executor.start(plan, speed).result()

    start.executors = executors
    yield start
    for executor in executors:
        executor.close()


@pytest.mark.parametrize(("name", "speed"), [("home", 0.6), ("office", 1.0)])
def test_every_room_and_place_is_reached_untouched(go, name, speed):
    simulator, run = go(name)
    floor = simulator.world.floor
    for goal in [*floor.rooms, *floor.places]:
        assert run(GoTo(target=goal), speed=speed).status == "done"
        assert floor.room_at(simulator.pose().xy) == floor.room_at(floor.point_of(goal))
    assert simulator.contacts == 0


@pytest.mark.parametrize("seed", range(4))
def test_clutter_is_walked_round(go, seed):
    chance = random.Random(seed)
    kinds = ["chair", "bin", "book", "ball", "cone", "mug", "box"]
    clutter = [
        {"kind": chance.choice(kinds), "at": [chance.uniform(2, 10), chance.uniform(0.4, 5.6)]}
        for _ in range(14)
    ]
    simulator, run = go({"rooms": {"a": {"box": [0, 0, 12, 6]}}, "objects": clutter, "start": [0.8, 3, 180]})
    assert run(GoTo(target="(11.2, 3)")).status == "done"
    assert math.dist(simulator.pose().xy, (11.2, 3)) < 0.1
    assert simulator.contacts == 0


@pytest.mark.parametrize(
    ("step", "x", "y", "yaw_deg"),
    [
        (Move(forward_m=2), 2, 0, 0),
        (Move(forward_m=-0.1), -0.1, 0, 0),
        (Sidestep(left_m=-0.5), 0, -0.5, 0),
        (Turn(left_deg=-135), 0, 0, -135),
        (Turn(left_deg=5), 0, 0, 5),
        (Arc(radius_m=1, left_deg=-90), 1, -1, -90),
        (Arc(), 0, 0, 0),
        (Face(target="(0, 5)"), 0, 0, 90),
        (Repeat(times=2, steps=(Move(forward_m=1), Turn(left_deg=90))), 1, 1, 180),
    ],
)
def test_motions_end_where_they_should(go, step, x, y, yaw_deg):
    pose = go(YARD)[1](step).pose
    assert math.dist(pose.xy, (x, y)) < 0.05
    assert abs(wrapped(pose.yaw - math.radians(yaw_deg))) < math.radians(3)


def test_a_blocked_door_is_gone_round(go):
    simulator, run = go(RING | {"objects": [IN_THE_DOOR], "start": [0.6, 2, 0]})
    assert run(GoTo(target="b")).visited == ("a", "c", "b")
    assert simulator.contacts == 0


def test_no_way_through_fails_and_ends_the_plan(go):
    simulator, run = go(RING | {"objects": [IN_THE_DOOR]})
    outcome = run(Avoid(target="c"), GoTo(target="b"), Move(forward_m=1))
    assert (outcome.status, outcome.visited, outcome.rest[-1]) == ("failed", ("a",), Move(forward_m=1))
    assert simulator.velocity_command == (0, 0, 0)


def test_a_move_stops_short_of_furniture_and_says_so(go):
    simulator, run = go(YARD | {"objects": [{"kind": "bin", "at": [2.5, 0]}]})
    outcome = run(Move(forward_m=5), speed=1.0)
    assert outcome.status == "failed"
    assert "in the way" in outcome.failure
    assert simulator.contacts == 0


def test_a_turn_beside_a_wall_makes_room_for_itself(go):
    simulator, run = go(RING | {"start": [2, 0.3, 0]})
    assert run(Turn(left_deg=180)).status == "done"
    assert simulator.contacts == 0


def test_a_patrol_ends_at_its_time_limit(go):
    simulator, run = go(RING)
    outcome = run(Patrol(targets=("b", "a"), seconds=30))
    assert 30 < simulator.data.time < 48
    assert outcome.visited[:3] == ("a", "b", "a")


def test_the_rest_of_a_stopped_plan_finishes_it(go):
    simulator, run = go(YARD)
    step = simulator.step
    simulator.step = lambda: (step(), 1.0 < simulator.pose().x < 1.03 and go.executors[0].stop())
    stopped = run(Move(forward_m=3), Wait(seconds=1))
    simulator.step = step
    assert stopped.status == "stopped"
    assert run(*stopped.rest).pose.x == pytest.approx(3, abs=0.15)
