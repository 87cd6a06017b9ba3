"""Whether what is taught survives 50 other tasks and a restart, and stays with the person who taught it.

python benchmarks/memory/teaching.py [--people 5] [--seed 0]
"""

import argparse
import math
import random
from collections.abc import Callable
from tempfile import TemporaryDirectory

from rapport import Rapport
from rapport.agent.turn import Turn

ROOMS = ["lab", "kitchen", "library", "meeting room", "north office", "south office"]
NICKNAMES = ["my cave", "the bunker", "the hive", "my nest", "the batcave", "headquarters"]
SPOTS = ["the dock", "the perch", "base camp", "the kennel"]
ROUTINES = ["the grand tour", "night watch", "the milk run", "lap one"]
ERRANDS = ["turn left", "turn around", "where are you?", "wait two seconds", "which way are you facing?"]

Probe = tuple[str, Callable[[Turn], bool]]


def teach(robot: Rapport, chance: random.Random) -> dict[str, Probe]:
    """Teaches one thing of each kind, and returns what to say later and what has to come of it."""
    named, first, second, kept = chance.sample(ROOMS, 4)
    nickname, spot, routine = (chance.choice(words) for words in (NICKNAMES, SPOTS, ROUTINES))
    banned, there = chance.choice(["bathroom", "storage room"]), robot.say("go to x 9, y 5.5").pose[:2]
    for text in (
        f"this spot is {spot}",
        f"call the {named} {nickname}",
        f"{routine} means go to the {first} and then the {second}",
        f"never go in the {banned}",
        "when I say hurry, full speed",
        f"remember that my keys are in the {kept}",
        "keep it short",
    ):
        robot.say(text)
    return {
        "name": (f"go to {nickname}", lambda turn: (turn.outcome, turn.place) == ("done", named)),
        "spot": (f"go to {spot}", lambda turn: math.dist(turn.pose[:2], there) < 0.3),
        "routine": (routine, lambda turn: first in turn.visited and turn.place == second),
        "rule": (f"go to the {banned}", lambda turn: turn.outcome == "declined"),
        "pace": (
            "hurry to the lobby",
            lambda turn: turn.place == "lobby" and any(step.get("pace") == "fast" for step in turn.plan),
        ),
        "fact": ("where are my keys?", lambda turn: kept in turn.reply),
        "style": ("go to the hall", lambda turn: turn.reply == "Done."),
    }


def passed(robot: Rapport, probes: dict[str, Probe]) -> set[str]:
    return {kind for kind, (text, holds) in probes.items() if holds(robot.say(text))}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chance, kept, leaked, total = random.Random(given.seed), 0, 0, 0
    with TemporaryDirectory() as home:
        for person in range(given.people):
            with Rapport(home=home, user=f"p{person}") as robot:
                probes = teach(robot, chance)
                for _ in range(50):
                    robot.say(chance.choice([*ERRANDS, *(f"go to the {room}" for room in ROOMS)]))
            with Rapport(home=home, user=f"p{person}") as robot:
                own = passed(robot, probes)
            with Rapport(home=home, user=f"stranger{person}") as robot:
                # "Hurry" means speed to anyone, so it cannot show a leak.
                others = passed(robot, {kind: probe for kind, probe in probes.items() if kind != "pace"})
            print(f"p{person}: lost {sorted(probes.keys() - own)}, leaked {sorted(others)}")
            kept, leaked, total = kept + len(own), leaked + len(others), total + len(probes)
    print(f"{kept}/{total} taught things still worked, and {leaked} worked for another person")
