"""Spoken commands against the same commands typed: python benchmarks/voice.py ../shared/data

Piper says each command in three voices, and noise is added. The sound goes through the hands-free path in blocks,
as from a page. `--split development` takes other commands and other noise, for tuning.
"""

import argparse
import json
import random
import time
import zlib
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from rapport import Rapport
from rapport.downloads import cache_dir
from rapport.ui.voice.audio import RATE_HZ, decode
from rapport.ui.voice.handsfree import HandsFree
from rapport.ui.voice.hearing import Utterance, heard_by
from rapport.ui.voice.synthesis import spoken

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
SHARES = {"scout": 60, "lang2ltl": 20, "alfred": 10, "huric": 10}  # of 100 commands
ROOMS = ("kitchen", "bedroom", "bathroom", "lab", "office", "living room")
WORLD = {
    "rooms": {"hallway": {"box": [0, 0, 24, 16]}}
    | {name: {"box": [4 * at, 16, 4 * at + 4, 20]} for at, name in enumerate(ROOMS)},
    "doors": [["hallway", name] for name in ROOMS],
    "start": [12, 8, 0],
}
MOST_WORDS, BLOCK = 20, 688  # a page sends 43 ms at a time


def commands(data: Path, split: str) -> list[str]:
    rows = [json.loads(line) for line in (data / "language" / "commands.jsonl").read_text().splitlines()]
    rows = [
        row
        for row in rows
        if row["kind"] in ("move", "turn", "goto", "sequence")
        and len(row["text"].split()) <= MOST_WORDS
        and zlib.crc32(row["text"].encode()) % 2 == (split == "test")
    ]
    texts = {source: sorted({row["text"] for row in rows if row["source"] == source}) for source in SHARES}
    return [
        text for source, count in SHARES.items() for text in random.Random(0).sample(texts[source], count)
    ]


def recording(text: str, voice: str) -> np.ndarray:
    """Cut to the speech. Piper is random, so each one is kept."""
    path = cache_dir("voice-benchmark") / f"{voice}-{zlib.crc32(text.encode())}.wav"
    if not path.exists():
        path.write_bytes(spoken(text, voice))
    samples = decode(path.read_bytes())
    loud = np.flatnonzero(np.abs(samples) > 0.02 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]]


def noise(count: int, pink: bool, chance: np.random.Generator) -> np.ndarray:
    hz = np.fft.rfftfreq(count, 1 / RATE_HZ).clip(50)
    samples = np.fft.irfft(np.fft.rfft(chance.normal(size=count)) / hz ** (0.5 * pink), count)
    return (samples / samples.std()).astype(np.float32)


def decision(robot: Rapport, text: str, heard: float = 1.0) -> tuple[str, object]:
    turn = robot.say(text, wait=False, heard=heard)
    plan = None if turn.outcome == "declined" else turn.plan or turn.trace.get("best")
    return turn.outcome, plan


def by_voice(robot: Rapport, sound: np.ndarray) -> tuple[list[Utterance], list[tuple[str, object]], float]:
    """Also the time of the last decision, had the blocks come in real time."""
    microphone, said, decisions = HandsFree(partial(heard_by, robot)), [], []
    clock_s = decided_s = 0.0
    for start in range(0, len(sound), BLOCK):
        clock_s, began = max(clock_s, (start + BLOCK) / RATE_HZ), time.perf_counter()
        found = [
            one for one in microphone.feed(sound[start : start + BLOCK], None) if isinstance(one, Utterance)
        ]
        said, decisions = said + found, decisions + [decision(robot, u.text, u.confidence) for u in found]
        clock_s += time.perf_counter() - began
        decided_s = clock_s if found else decided_s
    return said, decisions, decided_s


def verdict(typed: tuple[str, object], decisions: list[tuple[str, object]]) -> str:
    if decisions == [typed]:
        return "the same plan"
    if any(outcome == "moving" and plan != typed[1] for outcome, plan in decisions):
        return "a wrong motion with no question"
    if [plan for _, plan in decisions] == [typed[1]]:
        return (
            "the same plan, but asked about"
            if decisions[0][0] == "asked"
            else "the same plan, with no question"
        )
    return "no motion"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("test", "development"), default="test")
    parser.add_argument("--whisper")
    parser.add_argument("--snr-db", type=float, default=15.0)
    parser.add_argument("--every", type=int, default=1, help="take every Nth command")
    options = parser.parse_args()
    verdicts, outcomes, delays = Counter[str](), Counter[str](), []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        (world := folder / "world.yaml").write_text(yaml.safe_dump(WORLD))
        voice = {"whisper": options.whisper} if options.whisper else {}
        robot = stack.enter_context(
            Rapport(
                world=world,
                home=folder,
                live=True,
                voice=voice,
                ablate=["preferences", "episodic_memory", "co_adaptation"],
            )
        )
        robot.executor.held = (
            True  # so each command finds the robot in one place, and with no memory of the last
        )
        heard_by(robot, recording("hello there", VOICES[0]))
        for text in commands(options.data, options.split)[:: options.every]:
            typed = decision(robot, text)
            outcomes[typed[0]] += 1
            for name in VOICES:
                robot.say("never mind")
                speech, chance = (
                    recording(text, name),
                    np.random.default_rng(zlib.crc32(f"{text}{name}".encode())),
                )
                sound = np.pad(speech, (RATE_HZ // 2, 3 * RATE_HZ // 2))
                sound += (
                    noise(len(sound), chance.random() < 0.5, chance)
                    * speech.std()
                    / 10 ** (options.snr_db / 20)
                )
                said, decisions, decided_s = by_voice(robot, sound / 2)
                verdicts[found := verdict(typed, decisions)] += 1
                length_s = len(speech) / RATE_HZ
                delays.append((decided_s - 0.5 - length_s if said else np.inf, length_s))
                if found != "the same plan":
                    print(
                        f"{found}: {text!r} ({typed[0]}) by {name}:",
                        *((u.text, round(u.confidence, 2)) for u in said),
                        flush=True,
                    )
            robot.say("never mind")
        chance = np.random.default_rng(0)
        noises = [
            level * noise(4 * RATE_HZ, pink, chance)
            for level in np.geomspace(1e-4, 0.3, 20)
            for pink in (0, 1)
        ]
        commanded = sum(bool(by_voice(robot, sound)[0]) for sound in noises)
    print(
        f"\n{robot.settings.voice.whisper}, {options.split}, {options.snr_db:g} dB. Typed: {dict(outcomes)}"
    )
    for found, count in verdicts.most_common():
        print(f"{count / verdicts.total():6.1%} ({count} of {verdicts.total()}) {found}")
    delay_s, length_s = np.array(delays).T
    print(
        f"End of speech to decision: median {np.median(delay_s):.2f} s, of utterances of {np.median(length_s):.2f} s"
    )
    print(f"As a share of each utterance's length: median {np.median(delay_s / length_s):.2f}")
    print(f"Noise alone: {commanded} of {len(noises)} clips gave words")


if __name__ == "__main__":
    main()
