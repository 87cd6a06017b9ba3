"""A building of 60 rooms and 500 objects, and then long mixed use of the office.

python benchmarks/scale.py [--minutes 10]
"""

import argparse
import itertools
import resource
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import yaml
from conversation import SCRIPT

from rapport import Rapport

KINDS = ["chair", "plant", "bin", "lamp", "box", "stool", "cone", "ball", "backpack"]
IN_THE_BUILDING = [
    "go to room 7",
    "go to room 59 but stay out of room 30",
    "which is nearer, room 3 or room 40?",
    "visit room 10, room 25, room 44 and room 51 in any order",
    "what's in this room?",
    "go to the nearest chair",
    "which rooms are there?",
]
MIXED = [
    *SCRIPT,
    "call the lab my cave",
    "go to my cave",
    "what do you see?",
    "shake my hand",
    "find a plant",
]


def building() -> dict:
    """Thirty rooms on each side of one corridor, with objects along their walls."""
    corners = {f"room {at + 1}": (at // 2 * 4, 2 if at % 2 else -4) for at in range(60)}
    spots = [(x, y) for x in (0.5, 3.5) for y in (0.6, 1.5, 2.5, 3.4)]
    objects = [
        {"kind": KINDS[(room + at) % len(KINDS)], "at": [x + dx, y + dy]}
        for at in range(9)
        for room, (x, y) in enumerate(corners.values())
        for dx, dy in [spots[at] if at < 8 else (2, 3.5 if y > 0 else 0.5)]
    ]
    rooms = {name: {"box": [x, y, x + 4, y + 4]} for name, (x, y) in corners.items()}
    return {
        "rooms": {"corridor": {"box": [0, 0, 120, 2]}} | rooms,
        "doors": [["corridor", name] for name in rooms],
        "objects": objects[:500],
        "start": [2, 1, 0],
    }


def large(folder: Path) -> None:
    (world := folder / "building.yaml").write_text(yaml.safe_dump(building()))
    began = time.perf_counter()
    with Rapport(world=world, home=folder / "large") as robot:
        print(f"loading the building: {time.perf_counter() - began:.1f} s")
        for text in IN_THE_BUILDING:
            began, clock_s = time.perf_counter(), robot.simulator.data.time
            turn = robot.say(text)
            print(
                f"  {text}: {turn.outcome}, decided in {turn.latency_ms:.0f} ms; "
                f"{robot.simulator.data.time - clock_s:.0f} s of motion in {time.perf_counter() - began:.1f} s"
            )


def lasting(folder: Path, minutes: float) -> None:
    process, texts = psutil.Process(), itertools.cycle(MIXED)
    with Rapport(home=folder / "lasting") as robot:
        for part in range(1, 6):
            until, latencies = time.monotonic() + 12 * minutes, []
            while time.monotonic() < until:
                latencies.append(robot.say(next(texts)).latency_ms)
            memory = sum(one.memory_full_info().pss for one in (process, *process.children(recursive=True)))
            print(
                f"fifth {part}: {robot.simulator.data.time / 60:.0f} min on the robot's clock, {len(latencies)} turns, "
                f"median {np.median(latencies):.0f} ms, {memory / 1e9:.2f} GB, {threading.active_count()} threads",
                flush=True,
            )
    print(f"peak of the main process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of mixed use, as fast as it will go")
    parser.add_argument("--only", choices=("large", "lasting"))
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if given.only != "lasting":
            large(Path(scratch))
        if given.only != "large":
            lasting(Path(scratch), given.minutes)
