"""Experiments on single windows, in which every variant chooses among the same candidates."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rapport.control.humanoid import solve
from rapport.control.humanoid.reaction.embodiment import HELD_FRAMES, STRIDE, Reactions, size_of, targets_for
from rapport.control.humanoid.reaction.scoring import Scene
from rapport.control.humanoid.reaction.search import REFINEMENTS, SELECTORS, Candidate, Search, select
from rapport.control.humanoid.reaction.training import progress
from rapport.control.humanoid.targets import NO_PARTNER
from rapport.control.humanoid.threads import usable_cores
from rapport.evaluation.reactions.rollouts import gain
from rapport.evaluation.reactions.tables import PERCENT, Row, Table, estimate, mean

SWEEP = (1, 2, 4, 8, 16, 32, 64, 128)


def _row(choices: Sequence[tuple[Candidate | None, Candidate]]) -> Row:
    """Each choice, or None for the safe stance, with its window's candidate 0."""
    made = [(chosen, first) for chosen, first in choices if chosen]
    return {
        "Valid": mean([chosen is not None and chosen.quality.valid for chosen, _ in choices], PERCENT),
        "Feasibility gain": mean([gain(*choice) for choice in made], PERCENT),
        "Human-space cost": mean([chosen.cost("human") for chosen, _ in made]),
        "Robot-space cost": mean([chosen.cost("robot") for chosen, _ in made]),
        "Joint cost": mean([chosen.cost() for chosen, _ in made]),
    }


def choosing(scenes: Sequence[Scene], search: Search, seed: int) -> dict[str, Table]:
    """Selectors, the number of candidates, and refinement against drawing as many more."""
    random, k, wide = np.random.default_rng(seed), search.k, max(SWEEP[-1], search.k + REFINEMENTS)
    choices: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for scene in progress(scenes, "Choosing among candidates"):
        drawn = search.judge(scene, search.draw(scene, wide, random), "drawn")
        refined = drawn[:k] + search.refinements(scene, drawn[:k], None)
        variants = {
            "Selectors, on windows": {name: (drawn[:k], name) for name in reversed(SELECTORS)},
            "Candidates, on windows": {f"K = {n}": (drawn[:n], "joint" if n > 1 else "first") for n in SWEEP},
            "Refinement against flat sampling, on windows": {
                f"{len(refined)} drawn": (drawn[: len(refined)], "joint"),
                f"{min(k, len(drawn))} drawn and the rest refined": (refined, "joint"),
            },
        }
        for title, rows in variants.items():
            for name, (candidates, selector) in rows.items():
                choices[title][name].append((select(candidates, selector, random), drawn[0]))
    return {title: {name: _row(made) for name, made in rows.items()} for title, rows in choices.items()}


def _scene_for(scene: Scene, search: Search) -> Scene:
    """The same window for another robot, with the world scaled along with the body."""
    size = size_of(search.robot)
    past = Reactions(scene.past.poses, scene.past.reach, scene.past.hands * size / scene.size)
    nobody = np.full((3, 2, (past.poses.shape[1] - 1) * STRIDE + 1), NO_PARTNER)
    history = solve(targets_for(past, nobody, search.robot), search.robot)[-HELD_FRAMES:]
    return replace(scene, size=size, past=past, history=history)


def bodies(scenes: Sequence[Scene], searches: Sequence[Search], seed: int) -> Table:
    """How often the best human candidate and each robot's differ, and what another's choice costs a robot."""
    random, names = np.random.default_rng(seed), [search.robot.name for search in searches]
    outcomes = defaultdict(list)
    for scene in progress(scenes, "Comparing bodies"):
        futures = searches[0].draw(scene, searches[0].k, random)
        judged = [search.judge(_scene_for(scene, search), futures, "drawn") for search in searches]
        picks = {"human": _index(judged[0], "human", random)}
        picks |= {name: _index(ones, "robot", random) for name, ones in zip(names, judged, strict=True)}
        for name, candidates in zip(names, judged, strict=True):
            for other, pick in picks.items():
                if other != name and pick is not None and (own := picks[name]) is not None:
                    mine, theirs = candidates[own], candidates[pick]
                    extra = theirs.cost("robot") / mine.cost("robot") - 1
                    outcomes[f"{name} with the choice for {other}"].append(
                        (own != pick, extra, -gain(theirs, mine), not theirs.quality.valid)
                    )
    columns = ("Choices differ", "Extra robot-space cost", "Extra feasibility cost", "Not valid")
    return {
        name: {
            column: mean(values, PERCENT) for column, values in zip(columns, np.transpose(rows), strict=True)
        }
        for name, rows in outcomes.items()
    }


def _index(candidates: list[Candidate], selector: str, random: np.random.Generator) -> int | None:
    chosen = select(candidates, selector, random)
    return next((index for index, candidate in enumerate(candidates) if candidate is chosen), None)


def retargeters(scenes: Sequence[Scene], search: Search, seed: int) -> Table:
    """The same search on both retargeters, on the same cores. It needs `mink`."""
    from rapport.evaluation.reactions.gmr import Gmr

    def run(variant: Search) -> tuple[np.ndarray, Row]:
        variant.window(scenes[0], np.random.default_rng(seed))
        windows, ms = [], np.empty(len(scenes))
        for index, scene in enumerate(progress(scenes, "Comparing retargeters")):
            start = time.perf_counter()
            windows.append(variant.window(scene, np.random.default_rng([seed, index])))
            ms[index] = 1000 * (time.perf_counter() - start)
        return ms, {
            "Valid windows": mean([window.valid for window in windows], PERCENT),
            "Valid candidates": mean(
                [np.mean([c.quality.valid for c in w.candidates]) for w in windows], PERCENT
            ),
            "Cost F": mean([window.chosen.quality.feasibility_cost for window in windows]),
            "Median window (ms)": estimate(lambda rows: np.median(ms[rows]), len(ms), "{:,.0f}"),
        }

    ours_ms, ours = run(search)
    with Gmr(search.robot, usable_cores()) as gmr:
        theirs_ms, theirs = run(replace(search, retargeter=gmr.carry_on))
    ours["Times as fast"] = estimate(lambda n: np.median(theirs_ms[n]) / np.median(ours_ms[n]), len(scenes))
    return {"Rapport": ours, "GMR's recipe on mink": theirs}
