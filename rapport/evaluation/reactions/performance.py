"""One reaction to a recorded person, performed by the humanoid and reported."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from rapport.control.humanoid.reaction.outcome import Outcome
from rapport.control.humanoid.reaction.pairs import Pair
from rapport.control.humanoid.reaction.rollout import Reaction, react
from rapport.control.humanoid.reaction.search import Search, Window
from rapport.sim.tracker import Tracking, humanoid_for, play


@dataclass(frozen=True)
class Performance:
    reaction: Reaction
    window: Window | None
    """The one whose candidates' costs differ most."""
    report: dict[str, Any]


class Performer:
    """The motion is chosen first and performed afterwards, so it is the same with physics and without."""

    def __init__(self, search: Search, physics: bool | None) -> None:
        self._search, self._humanoid = search, humanoid_for(search.robot, physics)

    def perform(self, pair: Pair, kind: str | None, seed: int) -> Performance:
        telling: list[Window] = []

        def keep(window: Window) -> None:
            if window.candidates:
                telling[:] = [max([*telling, window], key=lambda w: np.std([c.cost() for c in w.candidates]))]

        reaction = react(pair, self._search, kind, seed=seed, on_window=keep)
        steps, outcome = reaction.steps, Outcome.of(reaction)
        report = {
            "valid": reaction.valid,
            "labels": [step.label for step in steps],
            "window_ms": float(np.median([step.ms for step in steps] or 0)),
            "valid_windows": sum(step.valid for step in steps),
            "hand_gap_m": outcome.hand_gap_m,
            "retreat_m": outcome.retreat_m,
            "messages": reaction.messages,
            "performed": "physics" if self._humanoid.physical else "kinematic",
        }
        performed = replace(reaction, reached=play(self._humanoid, reaction.qpos))
        if self._humanoid.physical:
            tracking = Tracking.of(performed.qpos, performed.reached)
            report |= {"tracked": tracking.tracked, **asdict(tracking)}
        return Performance(performed, telling[0] if telling else None, report)
