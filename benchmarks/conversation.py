"""How quickly Rapport starts, decides and stops.

python benchmarks/conversation.py [--episodes 200 2000 20000]
"""

import argparse
import random
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rapport import Rapport
from rapport.memory.encoder import WIDTH, shared_encoder
from rapport.memory.home import Home
from rapport.memory.journal import Episode, Journal, Visit
from rapport.memory.record import Record

SCRIPT = [
    "go to the office",
    "the north one, and uh come back here after",
    "turn left forty five degrees",
    "could you head over to the kitchen but stay out of the meeting room",
    "which is nearer, the lab or the library?",
    "back up a foot",
    "bring me a coffee",
    "visit the lab, the lobby and the bathroom in any order",
    "I'm hungry",
    "no thanks",
    "where did you go last?",
    "how many times have you been to the lab?",
    "if the lab is less than 10 m away go there, otherwise go to the lobby",
]


def fill(folder: Path, count: int) -> None:
    """Trips with random vectors, from the last few minutes. One in ten of them took a choice."""
    vectors = np.random.default_rng(0).normal(size=(count, 2, WIDTH)) / WIDTH**0.5
    plan = [{"skill": "go_to", "target": "lab"}]
    turn = {
        "reply": "I'm in the lab.",
        "outcome": "done",
        "rho": 0.9,
        "plan": plan,
        "trace": {},
        "reason": "",
    }
    folder.mkdir()
    with closing(Record(Home(folder).record)) as record, record.writing():
        journal = Journal(record, "default", "office")
        for at, pair in enumerate(vectors):
            choices = [{"options": ["lab", "library"], "chosen": "lab"}] * (at % 10 == 0)
            number = journal.add_turn("go to the lab", turn)
            journal.add_episode(Episode("go to the lab", "go to the lab", choices, 0.9, *pair, turn=number))
            journal.finish_turn(number, "done", turn["reply"], "", [Visit("lab", "lab", True)])


def seconds(*arguments: str, text: str = "") -> float:
    began = time.perf_counter()
    command = [str(Path(sys.executable).with_name("rapport")), *arguments]
    subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    return time.perf_counter() - began


def decisions(home: Path) -> None:
    encoder, decided, bare = shared_encoder(), [], []
    with Rapport(home=home) as robot:
        for text in SCRIPT * 3:
            decided.append(robot.say(text).latency_ms)
            began = time.perf_counter()
            encoder.encode(text)
            bare.append(1000 * (time.perf_counter() - began))
    median, pass_ms = np.median(decided), np.median(bare)
    print(f"  text to decision: median {median:.1f} ms, 95th percentile {np.percentile(decided, 95):.1f} ms")
    print(f"  one bare pass of the encoder: {pass_ms:.1f} ms, so the ratio is {median / pass_ms:.2f}")


def stops(home: Path, count: int = 20) -> None:
    """Typed on the live clock. A late step is one that began after the text arrived, with a command to move."""
    with Rapport(home=home, live=True) as robot:
        simulator, delays, late = robot.simulator, [], []
        step, log = simulator.step, []
        simulator.step = lambda: (log.append((time.perf_counter(), any(simulator.velocity_command))), step())
        for _ in range(count):
            robot.say("go to the kitchen", wait=False)
            time.sleep(random.uniform(0.5, 0.9))
            assert any(simulator.velocity_command)
            began = time.perf_counter()
            finish = robot.listen("stop")
            delays.append(1000 * (time.perf_counter() - began))
            assert not any(simulator.velocity_command)
            finish()
            time.sleep(0.2)
            late.append(sum(moving for when, moving in log if when > began))
    print(
        f"stop: zero within {max(delays):.2f} ms at worst of {count}; at most {max(late)} late control steps"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, nargs="+", default=[200, 2000, 20000])
    stored = parser.parse_args().episodes
    print(f"rapport --help: {seconds('--help'):.2f} s")
    with TemporaryDirectory() as folder:
        for episodes in stored:
            fill(place := Path(folder) / str(episodes), episodes)
            size_mb = Home(place).record.stat().st_size / 1e6
            first = seconds("chat", "--home", str(place), text="where are you")
            print(f"with {episodes} stored episodes, in {size_mb:.1f} MB")
            print(f"  rapport chat, from start to exit with one question: {first:.1f} s")
            decisions(place)
        stops(Path(folder) / "stops")
