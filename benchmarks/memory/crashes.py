"""Kills a talking robot at random moments, and checks that every turn that it answered is in the record.

python benchmarks/memory/crashes.py [--kills 100]
"""

import argparse
import multiprocessing
import random
import time
from contextlib import closing
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from rapport import Rapport
from rapport.memory.encoder import shared_encoder
from rapport.memory.home import Home
from rapport.memory.record import Record

SCRIPT = ["go to the office", "the {} one", "call the lab my cave", "turn left {} degrees", "forget my cave"]


def talk(home: str, seed: int, answered: Connection) -> None:
    chance = random.Random(seed)
    with Rapport(home=home) as robot:
        answered.send(None)
        for at in count(chance.choice([0, 2, 3])):
            line = SCRIPT[at % len(SCRIPT)]
            text = line.format(
                chance.randint(5, 90) if "degrees" in line else chance.choice(["north", "south"])
            )
            answered.send((text, robot.say(text).reply))


def killed(home: str, seed: int) -> list[tuple[str, str]]:
    """The turns that were answered. One kill in five falls in the start-up."""
    context, chance = multiprocessing.get_context("fork"), random.Random(seed)
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=talk, args=(home, seed, writer))
    child.start()
    if chance.random() > 0.2:
        assert reader.poll(120), "it did not start"
    time.sleep(chance.uniform(0, 1.2))
    assert child.is_alive(), "it died by itself"
    child.kill()
    child.join()
    messages = []
    while reader.poll():
        messages.append(reader.recv())
    return messages[1:]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    kills = parser.parse_args().kills
    torch.set_num_threads(1)  # its thread pool would not survive the fork
    shared_encoder()
    with TemporaryDirectory() as folder:
        answered, lost, known = 0, 0, 0
        for seed in range(kills):
            turns = killed(folder, seed)
            with closing(Record(Home(Path(folder)).record)) as record:
                assert record.run("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
                rows = record.run("SELECT text, reply FROM turns ORDER BY id")
            recorded = [(row["text"], row["reply"]) for row in rows[known:]]
            lost += sum(recorded[at : at + 1] != [turn] for at, turn in enumerate(turns))
            answered, known = answered + len(turns), len(rows)
    print(f"{kills} kills: {lost} of {answered} answered turns were lost")
