"""One round of the solver over a range of frames, a block at a time."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rapport.control.humanoid.solver.contacts import add_self_contacts, add_world_contacts, find_close
from rapport.control.humanoid.solver.kinematics import Work, advance, forward, placed, turned
from rapport.control.humanoid.solver.lanes import (
    WIDTH,
    any_less,
    constant3,
    entry,
    get,
    get3,
    kernel,
    load,
    plus,
    put,
    scratch,
    spread,
    store,
)
from rapport.control.humanoid.solver.newton import add_priors, find_step, linearise
from rapport.control.humanoid.solver.rig import ANKLE, HEEL, PALM, POINTS, ROOT, TERMS, Rig

# What is left of a sole's distance from the floor is taken out by moving the whole robot.
SOLE_RANGE_M = (-0.004, 0.01)
# After a step this long, other capsules may be close.
STALE_STEP = 0.1


class Frames(NamedTuple):
    """Float32 tables with a column for each frame, padded to a whole number of blocks."""

    goal: np.ndarray
    """Terms × sides × 3 rows, then the two ends of the partner's trunk."""
    grip: np.ndarray
    """From 0 to 1: how firmly each heel, toe and palm is held, and in the last row, that a foot is down."""
    pose: np.ndarray
    room: np.ndarray
    """Links × 2 rows: the angles between which a joint stays within its speed limit."""
    reached: np.ndarray
    """Where each term ended up, laid out as the goals are."""


def make_frames(rig: Rig, count: int) -> Frames:
    # An odd number of blocks keeps the rows of a column out of each other's cache sets.
    links, blocks = len(rig.parent), -(-count // WIDTH) | 1
    return Frames(
        *(
            scratch(rows * blocks).reshape(rows, -1)
            for rows in (6 * TERMS + 6, 7, links + 1, 2 * links, 6 * TERMS)
        )
    )


class Round(NamedTuple):
    """Weights are relative to a key point's, which is 1 for a square metre."""

    gains: np.ndarray
    """For each term."""
    steps: int
    stay: float
    """Holds the pose where the round began, which is the smoothed result of the round before."""
    extra_steps: int = 0
    """Taken only by blocks in which a push is still deeper than `deep_m`."""
    deep_m: float = 0.0
    relax: float = 0.002
    ease: float = 1.5
    damping: float = 0.01
    contact: float = 0.0
    clearance_m: float = 0.0
    """Between capsules, where their push begins."""
    sole: float = 0.0
    plant: float = 0.0
    reach: float = 0.0
    watch_m: float = 0.02
    """Capsules further than this from a push when the round begins are left out of it."""
    coarse: bool = False
    """Solve only every few frames, and interpolate the rest."""
    limit_speed: bool = False
    report: tuple[int, int] = (0, 0)
    """The range of terms to write to `reached`."""
    settle: bool = False


@kernel
def _load(rig: Rig, frames: Frames, plan: Round, work: Work, at: int) -> None:
    for row in range(len(work.goal)):
        put(work.goal, row, load(frames.goal, row, at))
    for term in range(2 * TERMS):
        weight = spread(plan.gains[term // 2])
        if HEEL <= term // 2 <= PALM:
            weight += load(frames.grip, term - 2 * HEEL, at) * (
                plan.reach if term // 2 == PALM else plan.plant
            )
        put(work.weight, term, weight)
    for row in range(len(work.pose)):
        put(work.pose, row, load(frames.pose, row, at))
    for link in range(len(rig.parent)):
        put(work.moved, link, spread(0.0))
        low, high = spread(rig.bounds[link, 0]), spread(rig.bounds[link, 1])
        if plan.limit_speed and link > ROOT:
            low, high = (
                max(low, load(frames.room, 2 * link, at)),
                min(high, load(frames.room, 2 * link + 1, at)),
            )
        put(work.room, 2 * link, low)
        put(work.room, 2 * link + 1, high)


@kernel
def _finish(rig: Rig, frames: Frames, plan: Round, work: Work, at: int) -> None:
    forward(rig, work)
    if plan.settle:
        lowest = spread(np.inf)
        for corner in range(8):
            foot = rig.term_link[ANKLE, corner // 4]
            lowest = min(lowest, placed(work.frame, foot, constant3(rig.sole, 3 * corner))[2])
        lowest += get(work.pose, 2)
        drop = max(lowest - SOLE_RANGE_M[1], 0.0) * load(frames.grip, len(frames.grip) - 1, at)
        put(work.pose, 2, get(work.pose, 2) + max(SOLE_RANGE_M[0] - lowest, 0.0) - drop)
    for term in range(2 * plan.report[0], 2 * plan.report[1]):
        link = rig.term_link.flat[term]
        value = turned(work.frame, link, constant3(rig.term_vector, 3 * term))
        if term < 2 * POINTS:
            value = plus(value, plus(get3(work.frame, 12 * link + 9), get3(work.pose, 0)))
        store(frames.reached, 3 * term, at, value[0])
        store(frames.reached, 3 * term + 1, at, value[1])
        store(frames.reached, 3 * term + 2, at, value[2])
    for row in range(len(work.pose)):
        store(frames.pose, row, at, get(work.pose, row))


def _compile(sources: str) -> Callable[[Rig, Frames, Round, Work, int, int], None]:
    """Numba's cache watches only this file and the closure, so the closure holds a digest of the others."""

    @entry
    def run_round(rig: Rig, frames: Frames, plan: Round, work: Work, first: int, end: int) -> None:
        _ = sources
        for at in range(first, end, WIDTH):
            _load(rig, frames, plan, work, at)
            close, deepest, longest = np.int64(0), spread(0.0), spread(np.inf)
            for step in range(plan.steps + plan.extra_steps):
                if step >= plan.steps and not any_less(plan.deep_m, deepest):
                    break
                forward(rig, work)
                linearise(rig, work)
                add_priors(rig, work, plan.stay, plan.relax, plan.ease, plan.damping)
                if plan.contact:
                    if any_less(STALE_STEP, longest) or step >= plan.steps:
                        close = find_close(rig, work, plan.clearance_m, plan.watch_m)
                    deepest = add_self_contacts(rig, work, close, plan.clearance_m, plan.contact)
                    add_world_contacts(rig, work, plan.contact, plan.sole)
                longest = find_step(work, 3 if plan.limit_speed else 2)
                advance(work)
            _finish(rig, frames, plan, work, at)

    return run_round


run_round = _compile(
    hashlib.sha256(
        b"".join(
            Path(__file__).with_stem(name).read_bytes()
            for name in ("lanes", "kinematics", "contacts", "newton", "rig")
        )
    ).hexdigest()
)
