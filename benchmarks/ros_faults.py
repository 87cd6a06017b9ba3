"""Injects faults while `rapport chat --ros` walks with its default settings, and times the zero at the bridge.

python -m benchmarks.ros_faults [--each 20] [--only KIND ...] [--seed 0]
"""

import argparse
import json
import math
import os
import pty
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from queue import SimpleQueue
from statistics import median

import yaml

from rapport.sim.world import World
from tests.ros.robot import RosGo1

WORLD = {
    "rooms": {
        "kitchen": {"box": [0, 0, 4, 4]},
        "hall": {"box": [4, 0, 14, 4]},
        "lab": {"box": [14, 0, 18, 4]},
    },
    "doors": [{"between": ["hall", room], "width": 1.6} for room in ("kitchen", "lab")],
    "start": [6, 2, 0],
}
# For each kind: its forms, and the words by which a reply names each.
FAULTS = {
    "dropped": dict.fromkeys(("main", "stop", "goals", "all"), "lost the link"),
    "frozen": dict.fromkeys(("silent", "repeated", "restamped"), "odometry"),
    "aborted": {"goal": "aborted the goal"},
    "sigterm": {"signal": "SIGTERM"},
    "blocked": {
        "unread": "stopped taking",
        "mute": "stopped coming",
        "stop": "I stopped",
        "goals": "I stopped",
    },
}
LIMIT_S = 0.2


class Chat:
    """The command, typed at through a terminal."""

    def __init__(self, url: str, folder: Path) -> None:
        self._keys, terminal = pty.openpty()
        command = [Path(sys.executable).with_name("rapport"), "chat", "--json", "--ros", url]
        command += ["--world", folder / "world.yaml", "--home", folder / "home"]
        environment = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen(
            command, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, env=environment
        )
        os.close(terminal)
        self.turns, self._prompted = SimpleQueue(), threading.Event()
        for job in (self._drain, self._read):
            threading.Thread(target=job, daemon=True).start()
        self._prompted.wait(120)

    def say(self, text: str) -> None:
        os.write(self._keys, f"{text}\r".encode())

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self._keys)

    def _drain(self) -> None:
        with suppress(OSError):
            while shown := os.read(self._keys, 4096):
                if b">" in shown:
                    self._prompted.set()

    def _read(self) -> None:
        for line in self.process.stdout:
            self.turns.put(json.loads(line))


def until(condition: Callable[[], object]) -> None:
    deadline_s = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline_s:
            raise TimeoutError
        time.sleep(0.005)


def inject(go1: RosGo1, chat: Chat, kind: str, form: str) -> None:
    match kind, form:
        case "dropped", _:
            go1.bridge.accepting = False
            for client in list(go1.bridge.clients) if form == "all" else [go1.link(form)]:
                client.drop()
        case "frozen", _:
            go1.odometry = form
        case "aborted", _:
            go1.navigator.abort()
        case "sigterm", _:
            chat.process.terminate()
        case "blocked", "unread" | "mute":
            (client := go1.link("main")).reading.clear()
            client.muted = form == "mute"
        case "blocked", _:
            go1.link(form).reading.clear()
            chat.say("stop")


def trial(go1: RosGo1, chat: Chat, kind: str, form: str, chance: random.Random) -> tuple[float | None, str]:
    """How long the lasting zero took, where a link remained, and what was wrong."""
    links, simulator = len(go1.bridge.clients), go1.simulator
    chat.say("go to the lab" if simulator.pose().x < 9 else "go to the kitchen")
    until(lambda: go1.walking)
    time.sleep(chance.uniform(0.3, 1.3))
    until(lambda: go1.walking)
    began_s, seen = time.monotonic(), len(go1.commands)
    inject(go1, chat, kind, form)
    turn = chat.turns.get(timeout=30)
    if kind == "blocked" and form in ("stop", "goals"):  # the stop has a turn of its own
        turn = max(turn, chat.turns.get(timeout=30), key=lambda one: one["plan"][0]["skill"] == "go_to")
    driven, pose = go1.walking or bool(go1.navigator and go1.navigator.active), simulator.pose()
    commands = go1.commands[seen:]
    moved_s = max((one.arrived_s for one in commands if any(one.velocity)), default=began_s)
    zero_s = next((one.arrived_s for one in commands if one.arrived_s > moved_s), math.inf)

    go1.bridge.accepting, go1.odometry = True, "live"
    for client in go1.bridge.clients:
        client.muted = False
        client.reading.set()
    if kind != "sigterm":
        until(lambda: len(go1.bridge.clients) == links)
    time.sleep(0.3)
    seen = len(go1.commands)
    time.sleep(0.7)
    doubts = "cannot confirm" in turn["reply"] or "may still be moving" in turn["reply"]
    untrue = {
        "the outcome": turn["outcome"] not in ("failed", "stopped"),
        "the cause": FAULTS[kind][form] not in turn["reply"],
        "the pose": not doubts and math.dist(turn["pose"][:2], pose.xy) > 0.1,
        "still driven": driven and not (form == "all" and "may still be moving" in turn["reply"]),
        "resumed": go1.walking or any(any(one.velocity) for one in go1.commands[seen:]),
    }
    wrong = ", ".join(name for name, is_wrong in untrue.items() if is_wrong)
    return None if form == "all" else zero_s - began_s, wrong and f"{wrong}: {turn['reply']}"


def run(kind: str, count: int, chance: random.Random, folder: Path) -> None:
    setups = [
        (version, steered) for version in (1, 2) for steered in (True, False) if steered or kind != "aborted"
    ]
    delays_ms, truthful, made = [], 0, 0
    for at, (version, steered) in enumerate(setups):
        forms = [form for form in FAULTS[kind] if steered or form != "goals"]
        go1 = RosGo1(World.model_validate(WORLD), version, navigator=steered, hurry=False)
        with closing(go1):
            chat = None
            for _ in range(at, count, len(setups)):
                chat, form = chat or Chat(go1.url, folder), forms[made % len(forms)]
                delay_s, wrong = trial(go1, chat, kind, form, chance)
                made, truthful = made + 1, truthful + (not wrong)
                delays_ms += [] if delay_s is None else [1000 * delay_s]
                if wrong or (delay_s or 0) > LIMIT_S:
                    print(
                        f"  {kind}, {form}, ROS {version}, navigator {steered}: {delay_s} s. {wrong}",
                        flush=True,
                    )
                if kind == "sigterm":
                    chat = chat.close()
            if chat:
                chat.close()
    in_time = sum(delay <= 1000 * LIMIT_S for delay in delays_ms)
    print(
        f"{kind}: zero in time {in_time}/{len(delays_ms)} with a link left, median {median(delays_ms):.0f} ms, "
        f"worst {max(delays_ms):.0f} ms; truthful {truthful}/{made}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "world.yaml").write_text(yaml.safe_dump(WORLD))
        for kind in arguments.only:
            run(kind, arguments.each, random.Random(f"{arguments.seed} {kind}"), Path(folder))


if __name__ == "__main__":
    main()
