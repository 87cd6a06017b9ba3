"""Seeded trips between rooms, the accuracy of moves and turns, and the simulator's speed.

python benchmarks/navigation.py [--trips 200] [--seed 0]
"""

import argparse
import math
import random
import time

import numpy as np

from rapport.control.executor import Executor
from rapport.control.floorplan import wrapped
from rapport.control.routes import NORMAL_SPEED_M_S, travel_time_s
from rapport.control.steps import GoTo, Move, Turn
from rapport.sim.simulator import Simulator
from rapport.sim.world import World, load_world

TRIPS_PER_START = 5  # then the robot forgets the furniture, so that it keeps meeting it anew


def trips(name: str, count: int, seed: int, speed_m_s: float) -> None:
    world, chance = load_world(name), random.Random(seed)
    floor, simulator = world.floor, Simulator(world, seed)
    executor = Executor(simulator, floor, live=False)
    arrived, touched, falls, errors, began = 0, 0, 0, [], time.perf_counter()
    for trip in range(count):
        if trip % TRIPS_PER_START == 0:
            executor.driver.map.forget()
        start, contacts, clock_s = simulator.pose().xy, simulator.contacts, simulator.data.time
        goal = chance.choice([room for room in floor.rooms if room != floor.room_at(start)])
        outcome = executor.start((GoTo(target=goal),), speed_m_s).result()
        arrived += outcome.status == "done" and floor.room_at(simulator.pose().xy) == goal
        touched += simulator.contacts > contacts
        falls += simulator.fallen()
        expected_s = travel_time_s(floor.distance(start, floor.point_of(goal)), speed_m_s)
        errors.append(expected_s / (simulator.data.time - clock_s) - 1)
    rate = simulator.data.time / (time.perf_counter() - began)
    executor.close()
    print(
        f"{name} at {speed_m_s} m/s: {arrived}/{count} arrived, {touched} with contact, {falls} falls, "
        f"{rate:.0f}× real time; time estimates off by {np.mean(errors):+.0%} ± {np.std(errors):.0%}"
    )


def accuracy(count: int, seed: int) -> None:
    world, chance = (
        World.model_validate({"rooms": {"yard": {"box": [-30, -30, 30, 30]}}}),
        random.Random(seed),
    )
    simulator = Simulator(world, seed)
    executor = Executor(simulator, world.floor, live=False)
    missed_m, missed_deg = [], []
    for _ in range(count):
        metres, degrees, start = chance.uniform(-2, 4), chance.uniform(-360, 360), simulator.pose()
        if math.hypot(*start.ahead(metres).xy) > 25:  # the yard's wall would end the move
            metres = -metres
        executor.start((Move(forward_m=metres),), chance.choice([0.3, NORMAL_SPEED_M_S, 1.0])).result()
        moved = simulator.pose()
        missed_m.append(math.dist(moved.xy, start.ahead(metres).xy))
        executor.start((Turn(left_deg=degrees),), NORMAL_SPEED_M_S).result()
        missed_deg.append(
            abs(math.degrees(wrapped(simulator.pose().yaw - moved.yaw - math.radians(degrees))))
        )
    executor.close()
    print(
        f"{count} moves: error {100 * np.mean(missed_m):.1f} cm on average, {100 * max(missed_m):.1f} cm at worst"
    )
    print(f"{count} turns: error {np.mean(missed_deg):.1f}° on average, {max(missed_deg):.1f}° at worst")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=200, help="in each world")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", type=float, default=NORMAL_SPEED_M_S)
    options = parser.parse_args()
    for world_name in ("home", "office"):
        trips(world_name, options.trips, options.seed, options.speed)
    accuracy(options.trips // 2, options.seed)
