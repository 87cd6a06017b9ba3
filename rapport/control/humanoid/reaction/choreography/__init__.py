"""Seeded two-person choreography: the generator's training motion, and the simulated person."""

from collections.abc import Sequence

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.choreography.actor import SCRIPTS, Act
from rapport.control.humanoid.reaction.choreography.figure import LEAD_S, RATE, Dice
from rapport.control.humanoid.reaction.choreography.reactor import Response
from rapport.control.humanoid.reaction.choreography.sensor import sensed
from rapport.control.humanoid.reaction.kinds import KINDS
from rapport.control.humanoid.reaction.pairs import Pair
from rapport.errors import RapportError, choices_hint

SECONDS = 4.5
_TAIL_S = 0.6
_TIME = np.arange(-LEAD_S * RATE, (SECONDS + _TAIL_S) * RATE) / RATE
_KEPT = slice(round(LEAD_S * RATE), round((LEAD_S + SECONDS) * RATE) + 1)


def choreograph(kind: str, count: int, seed: int | Sequence[int], *, size: float | None = None) -> list[Pair]:
    """Pairs in their plain form: from rest to rest, with the reactor at the origin and facing about along x.

    `size` is the reactor's, relative to a person of 1.75 m.
    """
    dice = Dice(np.random.default_rng(seed), count)
    sizes = dice.between(0.85, 1.05) if size is None else dice.between(size, size)
    onset = dice.between(0.4, 0.7)
    actor = _act(kind, dice, onset, sizes, dice.between(0, 0.15))
    belief = np.where(onset + 0.15 < _TIME, KINDS.index(kind), KINDS.index("idle"))
    reactor = Response(dice, actor, belief, sizes).perform()
    return [
        Pair(f"{kind}_{n}", actor[n, _KEPT], reactor[n, _KEPT], RATE, kind, f"{kind}_{n}", onset[n, 0])
        for n in range(count)
    ]


def rehearse(kind: str, count: int, random: np.random.Generator) -> list[Pair]:
    """Pairs as varied as a robot will meet, for training.

    Bodies, hands and headings differ, clips begin in mid-gesture, and the actor is seen through a noisy sensor.
    The reactor is often slow to see what is meant, or takes it for something else, as the robot will.
    """
    dice = Dice(random, count)
    onset = np.where(dice.chance(0.8), dice.between(-0.4, 0.35), dice.between(0.35, 1.5))
    sizes = dice.between(0.68, 1.15)
    actor = _act(kind, dice, onset, sizes, np.minimum(dice.between(0, 1.3), 1))
    guesses = dice.random.integers(len(KINDS), size=(2, count, 1))
    first = np.where(dice.chance(0.55), KINDS.index("idle"), guesses[0])
    then = np.where(dice.chance(0.85), KINDS.index(kind), guesses[1])
    since = np.rint(np.maximum(onset + dice.between(-0.5, 1.1), 0) * body.FPS) / body.FPS
    reactor = Response(dice, actor, np.where(since + 1e-6 < _TIME, then, first), sizes).perform()
    people = np.stack([actor, reactor])[:, :, _KEPT][:, :, :: RATE // body.FPS]
    left_handed = dice.chance(0.45)[:, 0]
    people[:, left_handed] = body.mirrored(people[:, left_handed])
    heading = np.exp(1j * dice.between(-np.pi, np.pi))[:, 0]
    actor, reactor = (body.put_at(person, 0, heading).astype(np.float32) for person in people)
    actor = sensed(actor, dice)
    return [
        Pair(
            f"{kind}_{clip}", actor[clip], reactor[clip], body.FPS, kind, f"{kind}_{clip}",
            onset_s=onset[clip, 0], answer=(KINDS[then[clip, 0]], since[clip, 0]),
        )
        for clip in range(count)
    ]  # fmt: skip


def _act(kind: str, dice: Dice, onset: np.ndarray, other_size: np.ndarray, loose: np.ndarray) -> np.ndarray:
    if kind not in SCRIPTS:
        raise RapportError(f"'{kind}' is no known gesture. {choices_hint(kind, SCRIPTS)}")
    act = Act(dice, _TIME - onset, other_size, loose)
    SCRIPTS[kind](act)
    return act.perform()
