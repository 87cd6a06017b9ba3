"""The experiments of `rapport eval reactions`, each of which yields its tables as they are done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rapport.control.humanoid.reaction.choreography import choreograph
from rapport.control.humanoid.reaction.kinds import KINDS
from rapport.control.humanoid.reaction.pairs import Pair, read_pairs
from rapport.control.humanoid.reaction.scoring import Scene
from rapport.control.humanoid.reaction.search import Search
from rapport.errors import RapportError, choices_hint
from rapport.evaluation.reactions import rollouts, windows
from rapport.evaluation.reactions.judge import Judge, recorded
from rapport.evaluation.reactions.rollouts import Trial
from rapport.evaluation.reactions.tables import Table
from rapport.sim.tracker import has_tracker, humanoid_for

EXPERIMENTS = ("search", "ablations", "windows", "physics", "mink")
BASELINE, FULL, TOLD = "candidate 0", "search", "search, told the class"
VARIANTS: dict[str, dict] = {
    BASELINE: {"k": 1, "selector": "first"},
    "random valid": {"selector": "random", "refine": False},
    "human only": {"selector": "human", "refine": False},
    "robot only": {"selector": "robot", "refine": False},
    "joint": {"refine": False},
    FULL: {},
    TOLD: {},
}
_MINK_WINDOWS = 20

Tables = Iterator[tuple[str, Table]]


@dataclass(frozen=True)
class Material:
    measured: list[Pair]
    for_judge: list[Pair]
    about: str

    @classmethod
    def of(cls, data: Sequence[Path], split: str, swap: bool, most: int | None, seed: int) -> Material:
        """The judge of human quality learns from the half of the groups that is not measured."""
        if data:
            measured, rest = (read_pairs(data, part, swap) for part in (split, "all"))
            rest = [pair for pair in rest if split not in ("all", pair.split)]
            source = f"recorded partners from {', '.join(path.name for path in data)} (split: {split})"
        else:
            measured, rest = (
                [pair for n, kind in enumerate(KINDS) for pair in choreograph(kind, count, [seed, count, n])]
                for count in (3, 20)
            )
            source = "GENERATED partners, from the choreography that the shipped weights learned from"
        measured = _some(measured, most)
        return cls(measured, rest, f"{len(measured)} clips of {source}.")


def _some(items: list, most: int | None) -> list:
    return [
        items[n]
        for n in np.unique(np.linspace(0, len(items) - 1, min(most or len(items), len(items)), dtype=int))
    ]


class Experiments:
    """The first robot has the ablations. A run that several experiments need is made once."""

    def __init__(
        self, material: Material, searches: Sequence[Search], window_count: int, download: bool, seed: int
    ) -> None:
        self._download = download
        self._material, self._searches, self._window_count, self._seed = (
            material,
            searches,
            window_count,
            seed,
        )
        self._runs: dict[tuple[int, str], list[Trial]] = {}
        self.skipped: list[str] = []

    def run(self, names: Sequence[str]) -> Tables:
        for name in set(names) - set(EXPERIMENTS):
            raise RapportError(f"--only: '{name}' is no experiment. {choices_hint(name, EXPERIMENTS)}")
        if "search" in names or "ablations" in names:
            yield from self._rollouts("ablations" in names)
        if "windows" in names:
            scenes = self._scenes(self._window_count)
            yield from windows.choosing(scenes, self._searches[0], self._seed).items()
            yield "Whose choice", windows.bodies(scenes, self._searches, self._seed)
        if "physics" in names:
            yield from self._physics()
        if "mink" in names and not find_spec("mink"):
            self.skipped.append("The mink retargeter was skipped: `pip install mink daqp` adds it.")
        elif "mink" in names:
            scenes = self._scenes(min(self._window_count, _MINK_WINDOWS))
            yield "Retargeters, on windows", windows.retargeters(scenes, self._searches[0], self._seed)

    def _trials(self, robot: int, variant: str) -> list[Trial]:
        if (robot, variant) not in self._runs:
            search, pairs = replace(self._searches[robot], **VARIANTS[variant]), self._material.measured
            self._runs[robot, variant] = rollouts.run_trials(
                pairs, search, self._seed, variant, variant == TOLD
            )
        return self._runs[robot, variant]

    def _scenes(self, count: int) -> list[Scene]:
        if not (scenes := [scene for trial in self._trials(0, FULL) for scene in trial.scenes]):
            raise RapportError("these clips are too short for a single search, which comes after 0.2 s.")
        return _some(scenes, count)

    def _rollouts(self, ablations: bool) -> Tables:
        runs = {
            f"{search.robot.name}, {variant}": (self._trials(robot, variant), self._trials(robot, BASELINE))
            for robot, search in enumerate(self._searches)
            for variant in (VARIANTS if ablations and robot == 0 else (BASELINE, FULL))
        }
        yield "Feasibility", {name: rollouts.feasibility(*run) for name, run in runs.items()}
        yield "Interaction", {name: rollouts.interaction(trials) for name, (trials, _) in runs.items()}
        yield "The class at the clip's midpoint", rollouts.prediction(self._trials(0, FULL))
        times = {s.robot.name: rollouts.timing(self._trials(n, FULL)) for n, s in enumerate(self._searches)}
        yield "Median time (ms)", times
        if not self._material.for_judge:
            self.skipped.append("Human quality was skipped: its judge needs groups that are not measured.")
            return
        judge, pairs = Judge(self._material.for_judge, self._seed), self._material.measured
        real = [recorded(pair) for pair in pairs]
        people = {name: [[trial.person for trial in trials] for trials in run] for name, run in runs.items()}
        rows = {"recorded reactor": [real, real]} | people
        yield "Human quality", {name: judge.rate(pairs, *motions) for name, motions in rows.items()}

    def _physics(self) -> Tables:
        table = {
            f"{search.robot.name}, {variant}": rollouts.tracking(self._trials(robot, variant), humanoid)
            for robot, search in enumerate(self._searches)
            if (
                humanoid := humanoid_for(search.robot, (self._download and has_tracker(search.robot)) or None)
            ).physical
            for variant in (BASELINE, FULL)
        }
        if table:
            yield "Tracking in physics", table
        else:
            self.skipped.append(
                "Physics was skipped: it needs g1 and the tracker that `--physics` downloads."
            )
