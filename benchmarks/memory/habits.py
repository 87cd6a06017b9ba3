"""How quickly the questions die away for simulated people who have habits.

python benchmarks/memory/habits.py [--people 6] [--seed 0] [--plot FILE]

Each person has an office, a bedroom and a lab of their own. Six requests in ten do not say which of two is meant.
"""

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from matplotlib.figure import Figure

from rapport import Rapport
from rapport.agent.beliefs import ASK_BELOW

TASKS = 50
TWINS = {"office": ("north", "south"), "bedroom": ("main", "guest"), "lab": ("wet", "dry")}
SINGLES = ["kitchen", "library"]
TRIPS = [
    *("go to the {}", "head over to the {} please", "could you walk to the {}?", "off to the {}"),
    *("make your way to the {}", "I need you in the {}", "uh go wait in the {}", "get to the {} now"),
]


def write_world(path: Path) -> None:
    names = [f"{which} {kind}" for kind, both in TWINS.items() for which in both] + SINGLES
    corners = {name: (at // 2 * 3, 2 if at % 2 else -3) for at, name in enumerate(names)}
    rooms = {name: {"box": [x, y, x + 3, y + 3]} for name, (x, y) in corners.items()}
    doors = [["hall", name] for name in names]
    path.write_text(yaml.safe_dump({"rooms": rooms | {"hall": {"box": [0, 0, 12, 2]}}, "doors": doors}))


def session(robot: Rapport, chance: random.Random) -> list[tuple[int, bool, float]]:
    """For each task: the questions, whether the robot went wrong, and ρ before any answer."""
    usual, results = {kind: f"{chance.choice(both)} {kind}" for kind, both in TWINS.items()}, []
    for _ in range(TASKS):
        if chance.random() < 0.6:
            said = chance.choice(list(TWINS))
            meant = usual[said]
        else:  # the other office, too, when it is named in full
            kind = chance.choice(list(TWINS))
            said = meant = chance.choice([*SINGLES, f"{chance.choice(TWINS[kind])} {kind}"])
        first = turn = robot.say(chance.choice(TRIPS).format(said))
        questions = 0
        while turn.outcome == "asked":
            turn, questions = robot.say(f"the {meant}"), questions + 1
        results.append((questions, turn.place != meant, first.rho))
    return results


def plot(rho: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes, tasks = figure.subplots(), np.arange(1, TASKS + 1)
    axes.plot(tasks, rho.T, ".", color="0.7", markersize=4)
    axes.plot(tasks, rho.mean(0), label=f"mean of {len(rho)} people")
    axes.axhline(ASK_BELOW, color="firebrick", linestyle="--", label="it asks below this")
    axes.set(xlabel="task", ylabel="ρ before any answer", ylim=(0, 1.03))
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path)
    given = parser.parse_args()
    chance, sessions = random.Random(given.seed), []
    with TemporaryDirectory() as folder:
        write_world(world := Path(folder) / "corridor.yaml")
        for person in range(given.people):
            with Rapport(home=folder, user=f"p{person}", world=world) as robot:
                sessions.append(session(robot, chance))
    questions, wrong, rho = np.array(sessions, float).transpose(2, 0, 1)
    early, late = questions[:, :10].mean(), questions[:, -10:].mean()
    print(
        f"questions per task: {early:.2f} in the first ten, {late:.2f} in the last, {1 - late / early:.0%} fewer"
    )
    early, late = wrong[:, :10].sum(), wrong[:, -10:].sum()
    print(f"wrong actions: {early:.0f} in the first ten, {late:.0f} in the last, {wrong.sum():.0f} in all")
    if given.plot:
        plot(rho, given.plot)
