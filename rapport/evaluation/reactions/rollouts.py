"""Whole reactions to every clip, and the tables that are read off them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rapport.control.humanoid.performer import Humanoid
from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.embodiment import size_of
from rapport.control.humanoid.reaction.kinds import family
from rapport.control.humanoid.reaction.outcome import Outcome
from rapport.control.humanoid.reaction.pairs import Pair
from rapport.control.humanoid.reaction.rollout import NO_LABEL, Reaction, react
from rapport.control.humanoid.reaction.scoring import Scene
from rapport.control.humanoid.reaction.search import Candidate, Search, Window
from rapport.control.humanoid.reaction.training import progress
from rapport.evaluation.reactions.tables import PERCENT, Row, Table, mean, pooled
from rapport.sim.tracker import MOST_ROOT_ERROR_M, Tracking, play


@dataclass(frozen=True)
class Trial:
    pair: Pair
    reaction: Reaction
    scenes: list[Scene]
    gains: list[float]
    """In each window: how much lower the choice's feasibility cost is than candidate 0's."""

    @property
    def person(self) -> np.ndarray:
        """The chosen human motion, in metres."""
        frames = int(self.pair.duration_s * body.FPS + 1e-6) + 1
        return self.reaction.human.poses[0, :frames] * size_of(self.reaction.robot)

    @property
    def midpoint_label(self) -> str:
        """That of the last search which had seen no more than half of the clip."""
        early = [step.label for step in self.reaction.steps if step.time_s <= self.pair.duration_s / 2 + 1e-6]
        return early[-1] if early else NO_LABEL


def gain(chosen: Candidate, first: Candidate) -> float:
    return 1 - chosen.quality.feasibility_cost / first.quality.feasibility_cost


def run_trials(
    pairs: Sequence[Pair], search: Search, seed: int, title: str, told: bool = False
) -> list[Trial]:
    """With `told`, the search is given each clip's true class, where it knows that class."""

    def trial(index: int, pair: Pair) -> Trial:
        windows: list[Window] = []
        kind = pair.label if told and pair.label in search.networks.classes else None
        reaction = react(pair, search, kind, seed=[seed, index], on_window=windows.append)
        searched = [window for window in windows if window.candidates]
        gains = [gain(window.chosen, window.candidates[0]) for window in searched]
        return Trial(pair, reaction, [window.scene for window in searched], gains)

    return [trial(*item) for item in progress(enumerate(pairs), f"{search.robot.name}: {title}", len(pairs))]


def feasibility(trials: Sequence[Trial], baseline: Sequence[Trial]) -> Row:
    ours, theirs = ([trial.reaction.quality for trial in run] for run in (trials, baseline))
    gains = [1 - a.feasibility_cost / b.feasibility_cost for a, b in zip(ours, theirs, strict=True)]
    return {
        "Valid windows": pooled([[step.valid for step in t.reaction.steps] for t in trials], PERCENT),
        "Valid rollouts": mean([trial.reaction.valid for trial in trials], PERCENT),
        "Gain, windows": pooled([trial.gains for trial in trials], PERCENT),
        "Gain, rollouts": mean(gains, PERCENT),
        "Cost F": mean([quality.feasibility_cost for quality in ours]),
        "Key points (cm)": mean([100 * quality.key_point_error_m for quality in ours]),
        "Foot slide (cm/s)": mean([100 * quality.foot_slide_m_s for quality in ours]),
        "Jerk (rad/s³)": mean([quality.jerk_rad_s3 for quality in ours]),
    }


def interaction(trials: Sequence[Trial]) -> Row:
    def achieved(*labels: str) -> list[bool]:
        return [Outcome.of(t.reaction).verdict(t.pair.label)[0] for t in trials if t.pair.label in labels]

    return {
        "Handshake within 8 cm": mean(achieved("handshake"), PERCENT),
        "Handover within 20 cm": mean(achieved("handover"), PERCENT),
        "Retreat of 15 cm from a push or kick": mean(achieved("push", "kick"), PERCENT),
    }


def prediction(trials: Sequence[Trial]) -> Table:
    def row(some: Sequence[Trial]) -> Row:
        return {
            "Right family": mean([family(t.midpoint_label) == family(t.pair.label) for t in some], PERCENT),
            "Right class": mean([t.midpoint_label == t.pair.label for t in some], PERCENT),
        }

    labels = sorted({trial.pair.label for trial in trials})
    return {"all": row(trials)} | {
        label: row([t for t in trials if t.pair.label == label]) for label in labels
    }


def tracking(trials: Sequence[Trial], humanoid: Humanoid) -> Row:
    motions = progress([trial.reaction.qpos for trial in trials], "Tracking in physics")
    results = [Tracking.of(qpos, play(humanoid, qpos)) for qpos in motions]
    return {
        "Tracked": mean([result.tracked for result in results], PERCENT),
        "With the peak root error under 20 cm": mean(
            [result.tracked and result.peak_root_error_m < MOST_ROOT_ERROR_M for result in results], PERCENT
        ),
        "Falls": mean([result.fell for result in results], PERCENT),
        "Root error (cm)": mean([100 * result.root_error_m for result in results]),
        "Joint RMSE (rad)": mean([result.joint_rmse_rad for result in results]),
    }


def timing(trials: Sequence[Trial]) -> Row:
    steps = [trial.reaction.steps for trial in trials]
    stages = dict.fromkeys(stage for clip in steps for step in clip for stage in step.stage_ms)
    return {
        stage: pooled([[step.stage_ms.get(stage, 0) for step in clip] for clip in steps], average=np.median)
        for stage in stages
    } | {"whole window": pooled([[step.ms for step in clip] for clip in steps], average=np.median)}
