"""The object map, searches and following, in seeded flats. All is scored from the simulator's state.

python benchmarks/perception.py map|find|follow [--worlds 5] [--seed 0] [--meshes FOLDER]
"""

import argparse
import math
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from perception_worlds import catalogue, flat

from rapport.app import opened_eyes
from rapport.control.executor import Executor, Outcome
from rapport.control.eyes import Eyes
from rapport.control.floorplan import Pose
from rapport.control.routes import NORMAL_SPEED_M_S
from rapport.control.sight import Explore, Find, Follow
from rapport.control.steps import Step
from rapport.perception.vocabulary import BY_NAME, KINDS
from rapport.settings import load_settings
from rapport.sim.furnishing import COLOURS
from rapport.sim.furniture import KINDS as BUILT_IN
from rapport.sim.scenery import bounds_of
from rapport.sim.simulator import Simulator
from rapport.sim.world import ObjectEntry, World, load_world

WITHIN_M, BESIDE_M = 0.5, 1.5
PRESENT_TASKS, ABSENT_TASKS = 4, 2  # in each world


@dataclass
class Robot:
    simulator: Simulator
    eyes: Eyes
    do: Callable[[Step], Outcome]


@contextmanager
def new_robot(world: World, options: argparse.Namespace) -> Iterator[Robot]:
    """With an empty map."""
    with tempfile.TemporaryDirectory() as home:
        simulator, settings = Simulator(world), load_settings(options.config, home=home)
        with (
            opened_eyes(simulator, settings) as eyes,
            closing(Executor(simulator, world.floor, False, eyes)) as executor,
        ):
            yield Robot(simulator, eyes, lambda step: executor.start((step,), NORMAL_SPEED_M_S).result())


def frame_of(entry: ObjectEntry) -> Pose:
    return Pose(entry.at[0], entry.at[1], math.radians(entry.yaw_deg))


def middle(entry: ObjectEntry) -> tuple[float, float]:
    return frame_of(entry).ahead(*bounds_of(entry).mean(0)[:2]).xy


def gap_m(entry: ObjectEntry, point: tuple[float, float]) -> float:
    local, (low, high) = frame_of(entry).relative(point), bounds_of(entry)[:, :2]
    return math.dist(local, np.clip(local, low, high))


def same_kind(first: str, second: str) -> bool:
    """An armchair may be called a chair, and the other way round. It may not be called an office chair."""
    a, b = BY_NAME[first], BY_NAME[second]
    return a is b or a.wider == b.name or b.wider == a.name


def map_scores(seed: int, world: World, names: list[str], options: argparse.Namespace) -> Counter:
    with new_robot(world, options) as robot:
        outcome = robot.do(Explore())
        unmatched = [one for one in robot.eyes.catalogue.present() if one.kind]
        tally = Counter(true=len(names), mapped=len(unmatched), robot_s=round(robot.simulator.data.time))
        tally.update(studies=robot.eyes.perception.studied, touched=bool(robot.simulator.contacts))
    print(f"  {outcome.failure}\n" * bool(outcome.failure), end="")
    for entry, name in zip(world.objects, names, strict=True):
        at = middle(entry)
        near = [one for one in unmatched if same_kind(one.name, name) and math.dist(one.xy, at) <= WITHIN_M]
        if near:
            unmatched.remove(min(near, key=lambda one: math.dist(one.xy, at)))
            tally["right"] += 1
        else:
            print(f"  missed: {name} at {np.round(at, 1)}")
    for one in unmatched:
        print(f"  wrong: {one.name} at {np.round(one.xy, 1)}")
    return tally


def find_scores(seed: int, world: World, names: list[str], options: argparse.Namespace) -> Counter:
    """Each search for something that is there starts from an empty map. The others follow the last of those."""
    chance, tally = random.Random(seed), Counter()
    objects = list(zip(world.objects, names, strict=True))
    painted = [(entry, name) for entry, name in objects if entry.colour in COLOURS]
    for number, (entry, name) in enumerate(chance.sample(objects, PRESENT_TASKS), 1):
        colour = entry.colour if entry.colour in COLOURS else None
        fitting = [e for e, n in objects if same_kind(n, name) and colour in (None, e.colour)]
        with new_robot(world, options) as robot:
            outcome = robot.do(Find(thing=f"the {colour or ''} {name}"))
            found = outcome.status == "done" and min(gap_m(e, outcome.pose.xy) for e in fitting) < BESIDE_M
            tally.update(present=1, found=found, robot_s=round(robot.simulator.data.time))
            if not found:
                print(f"  not found: {colour or ''} {name} at {entry.at}: {outcome.failure or outcome.notes}")
            for thing in absent_things(objects, painted, chance) if number == PRESENT_TASKS else ():
                outcome = robot.do(Find(thing=thing))
                tally.update(absent=1, claimed=outcome.status == "done")
                if outcome.status == "done":
                    print(f"  claimed: {thing}: {outcome.notes}")
            tally["touched"] += bool(robot.simulator.contacts)
    return tally


def absent_things(objects: list, painted: list, chance: random.Random) -> list[str]:
    """A kind that other worlds have, any everyday kind, or a kind that is here but not in that colour."""
    kinds = [list(BUILT_IN), [kind.name for kind in KINDS if kind.is_thing]]
    pools = [[f"a {k}" for k in pool if not any(same_kind(k, n) for _, n in objects)] for pool in kinds]
    recoloured = [
        f"the {colour} {name}"
        for _, name in painted
        for colour in COLOURS
        if not any(same_kind(n, name) and e.colour in (colour, None) for e, n in objects)
    ]
    pools += [recoloured] * bool(recoloured)
    return [chance.choice(chance.choice(pools)) for _ in range(ABSENT_TASKS)]


def follow_scores(seed: int, world: World, names: list[str], options: argparse.Namespace) -> Counter:
    """The person starts in the hall, and walks into each of the three rooms."""
    chance, (hall, *rooms) = random.Random(seed), world.floor.rooms
    chance.shuffle(rooms)
    walk = {"to": rooms, "when": "followed", "speed_m_s": round(chance.uniform(0.4, 0.8), 2)}
    at = world.start_pose.ahead(chance.choice([-1.5, 1.5])).xy
    person = ObjectEntry.model_validate(
        {"kind": "person", "colour": chance.choice(COLOURS), "at": at, "walk": walk}
    )
    still = [entry for entry in world.objects if gap_m(entry, at) > 0.5]
    with new_robot(world.model_copy(update={"objects": (*still, person)}), options) as robot:
        outcome, walker = robot.do(Follow()), robot.simulator.people[0]
        with_them = math.dist(outcome.pose.xy, walker.pose.xy) < 2.5 and not walker.walking
        followed = outcome.status == "done" and with_them and {hall, *rooms} <= set(outcome.visited)
        if not followed:
            print(f"  {walk}: {outcome.failure or outcome.notes}, by way of {outcome.visited}")
        return Counter(walks=1, followed=followed, touched=bool(robot.simulator.contacts))


def main() -> None:
    scorers = {"map": map_scores, "find": find_scores, "follow": follow_scores}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=scorers)
    parser.add_argument("--worlds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the first world")
    parser.add_argument("--meshes", type=Path, help="a folder with a catalog.csv, to furnish the worlds from")
    parser.add_argument("--world", help="a built-in world or a file, in place of the seeded flats")
    parser.add_argument("--config", type=Path, help="a settings file, to name other models")
    options, total = parser.parse_args(), Counter()
    for seed in range(options.seed, options.seed + options.worlds):
        began = time.perf_counter()
        world, names = flat(seed, options.meshes and catalogue(options.meshes))
        if options.world:
            world = load_world(options.world)
            names = [str(entry.kind) for entry in world.objects]
        total.update(tally := scorers[options.what](seed, world, names, options))
        print(f"world {seed}: {dict(tally)} in {time.perf_counter() - began:.0f} s", flush=True)
    shares = {"precision": ("right", "mapped"), "recall": ("right", "true"), "found": ("found", "present")}
    shares |= {"falsely claimed": ("claimed", "absent"), "followed": ("followed", "walks")}
    for name, (part, whole) in shares.items():
        if total[whole]:
            print(f"{name}: {total[part]} of {total[whole]}, {total[part] / total[whole]:.1%}")
    print(f"runs with a contact: {total['touched']}")


if __name__ == "__main__":
    main()
