"""The parser and ρ on speakers who were left out of training.

    python benchmarks/language.py DATA [--split validation] [--errors] [--config FILE]

DATA is the folder with commands.jsonl. Tune on the validation split only.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from scipy.stats import mannwhitneyu

from rapport import Rapport
from rapport.agent.training.corpora import is_right, read_rows
from rapport.control.floorplan import Pose, wrapped

TWINS = [
    ("north ward", "south ward"),
    ("big greenhouse", "small greenhouse"),
    ("red booth", "blue booth"),
    ("staff canteen", "visitor canteen"),
    ("pottery studio", "dance studio"),
]
SINGLES = ["kitchen", "office", "lab", "bedroom", "bathroom", "living room"]
NUMBER = (
    r"(?:\d+|a|half|and|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred)"
)
AMOUNT = re.compile(
    rf" (?:about |another )?(?:{NUMBER} )+(?:more )?(?:feet|foot|meters?|inch(?:es)?|yards?)\b"
)
SIDE = re.compile(r" (?:to (?:the|your) )?(?:left|right)\b")
NO_MOTION = {"stop", "cancel", "no", "yes", "resume", "chat", "speed", "avoid", "allow", "last_seen"}


def write_world(path: Path) -> None:
    """A hall that is long enough for any move, with rooms along both sides."""
    names = SINGLES + [name for pair in TWINS for name in pair]
    boxes = {name: [at // 2 * 4, 20 if at % 2 else -4] for at, name in enumerate(names)}
    rooms = {name: {"box": [x, y, x + 4, y + 4]} for name, (x, y) in boxes.items()}
    world = {"rooms": rooms | {"hallway": {"box": [0, 0, 32, 20]}}, "start": [16, 10, 0]}
    path.write_text(yaml.safe_dump(world | {"doors": [["hallway", name] for name in names]}))


def run(arguments: list[str], lines: list[str]) -> list[dict]:
    command = [str(Path(sys.executable).with_name("rapport")), *arguments]
    output = subprocess.run(
        command, input="\n".join(lines), capture_output=True, text=True, check=True
    ).stdout
    return [json.loads(line) for line in output.splitlines()]


def plans(rows: list[dict], config: list[str], errors: bool) -> None:
    scores = defaultdict(list)
    for row, parsed in zip(rows, run(["parse", *config], [row["text"] for row in rows]), strict=True):
        right = is_right(parsed["plan"], row)
        for key in (row["kind"], "all", *["move, turn and goto"] * (row["kind"] in ("move", "turn", "goto"))):
            scores[key].append(right)
        if errors and not right:
            print("  wrong:", row["text"], parsed)
    for key, values in sorted(scores.items()):
        print(f"{key:20} {sum(values)}/{len(values)} right, {np.mean(values):.1%}")


def walked(rows: list[dict], world: Path, options: list[str]) -> None:
    """Each row starts where the last ended, and the hall's middle is returned to between them."""
    chosen = random.Random(0).sample([row for row in rows if row["kind"] in ("move", "turn")], 20)
    lines = [line for row in chosen for line in ("go to x 16, y 10", row["text"])]
    turns = run(["chat", "--json", "--world", str(world), *options], lines)
    good = 0
    for row, before, after in zip(chosen, turns[::2], turns[1::2], strict=True):
        start = Pose(*before["pose"][:2], math.radians(before["pose"][2]))
        missed_m = math.dist(start.ahead(row["expect"].get("forward_m", 0)).xy, after["pose"][:2])
        missed_rad = wrapped(math.radians(after["pose"][2] - row["expect"].get("turn_deg", 0)) - start.yaw)
        good += after["outcome"] == "done" and missed_m <= 0.05 and abs(missed_rad) <= math.radians(3)
    print(f"through rapport chat: {good}/20 ended within 5 cm and 3° of what was meant")


def minimal_pairs(rows: list[dict]) -> list[tuple[dict, str]]:
    """Real sentences, each with a copy that lacks just the distance, the side or the room's qualifier."""
    pairs, chance = [], random.Random(0)
    for row in rows:
        text, expect = row["text"], row["expect"]
        if row["kind"] == "move" and AMOUNT.search(text):
            pairs.append((row, AMOUNT.sub("", text)))
        elif row["kind"] == "turn" and expect["turn_deg"] % 180 and SIDE.search(text):
            pairs.append((row, SIDE.sub("", text)))
        targets = expect.get("targets", [])
        # ALFRED's goals are furniture, so only sentences that end on the bare goal can be about a room.
        if targets and (row["source"] == "lang2ltl" or re.search(rf"the {targets[-1]}\W*$", text)):
            for twins in chance.sample(TWINS, 3):
                old, new = chance.choice(targets), chance.choice(twins)
                renamed = expect | {"targets": [new if name == old else name for name in targets]}
                clear = row | {"text": text.replace(old, new), "expect": renamed}
                pairs.append((clear, text.replace(old, new.split()[1])))
    return pairs


def decided(robot: Rapport, text: str) -> tuple[object, bool]:
    """The turn, and whether the robot would have moved. A stop between hearing and deciding holds it still."""
    decide = robot.listen(text)
    robot.stop()
    turn, _ = decide()
    robot.say("stop")
    return turn, turn.outcome == "stopped" and any(step["skill"] not in NO_MOTION for step in turn.plan)


def auroc(clear: list[float], ambiguous: list[float]) -> float:
    return mannwhitneyu(clear, ambiguous).statistic / (len(clear) * len(ambiguous))


def alignment(robot: Rapport, rows: list[dict], errors: bool) -> None:
    pairs = minimal_pairs(rows)
    clear = [decided(robot, row["text"]) for row, _ in pairs]
    vague = [decided(robot, text) for _, text in pairs]
    rho = [[turn.rho for turn, _ in group] for group in (clear, vague)]
    plain = [[turn.trace["c_h"] * turn.trace["c_a"] ** 2 for turn, _ in group] for group in (clear, vague)]
    confidence = np.array([turn.trace["c_a"] for turn, _ in clear + vague])
    right = np.array(
        [is_right(t.trace["best"], row) for (t, _), (row, _) in zip(clear + vague, pairs * 2, strict=True)]
    )
    bins = np.minimum((10 * confidence).astype(int), 9)
    error = sum(abs((confidence - right)[bins == at].sum()) for at in range(10)) / len(bins)
    print(f"{len(pairs)} minimal pairs: AUROC of ρ {auroc(*rho):.4f}; without the cosine {auroc(*plain):.4f}")
    print(f"  asks on {np.mean([turn.outcome == 'asked' for turn, _ in clear]):.1%} of the clear ones")
    print(f"  declines {np.mean([turn.outcome == 'declined' for turn, _ in clear]):.1%} of the clear ones")
    print(f"  acts without asking on {np.mean([moved for _, moved in vague]):.1%} of the ambiguous ones")
    print(f"  calibration error of c_A {error:.3f} (10 bins)")
    for (row, text), (turn, moved), (other, acted) in zip(pairs, clear, vague, strict=True) if errors else ():
        print(*[f"  held: {row['text']} -> {turn.reply} {turn.trace}\n"] * (not moved), end="")
        print(*[f"  acted: {text} -> {other.plan}\n"] * acted, end="")
    refusals = [row["text"] for row in rows if row["expect"].get("decline")]
    print(
        f"moves on {sum(decided(robot, text)[1] for text in refusals)}/{len(refusals)} rows that must be declined"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=["train", "validation", "test"])
    parser.add_argument("--errors", action="store_true", help="list what went wrong")
    parser.add_argument("--config")
    given = parser.parse_args()
    commands = read_rows(given.data / "commands.jsonl", given.split)
    config = ["--config", given.config] if given.config else []
    plans(commands, config, given.errors)
    with TemporaryDirectory() as folder:
        write_world(hall := Path(folder) / "hall.yaml")
        walked(commands, hall, [*config, "--home", f"{folder}/walked"])
        with Rapport(config=given.config, world=hall, home=f"{folder}/pairs") as rapport:
            alignment(rapport, commands, given.errors)
