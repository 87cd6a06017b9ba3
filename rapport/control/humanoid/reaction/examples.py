"""Pairs cut into what the networks learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

from rapport.control.humanoid.reaction import body, features
from rapport.control.humanoid.reaction.choreography import SECONDS, rehearse
from rapport.control.humanoid.reaction.choreography.figure import Dice
from rapport.control.humanoid.reaction.choreography.sensor import sensed
from rapport.control.humanoid.reaction.pairs import Pair, at_search_rate

FRAMES = round(SECONDS * body.FPS) + 1
IGNORED = -100
# How often each class is rehearsed, which is also the predictor's prior.
SHARES = {
    "handshake": 1.5, "handover": 1.5, "high_five": 0.4, "fist_bump": 0.4, "wave": 0.4, "bow": 0.4, "hug": 0.7,
    "point": 1.0, "push": 1.4, "punch": 1.4, "kick": 1.4, "approach": 1.2, "depart": 1.0, "idle": 0.4,
}  # fmt: skip
_AT_ONCE = 500

Batch = Callable[[np.random.Generator], list[Pair]]


def rehearsed(count: int) -> list[Batch]:
    """About `count` clips of choreography."""
    wanted = {kind: int(np.ceil(count * share / sum(SHARES.values()))) for kind, share in SHARES.items()}
    return [
        partial(rehearse, kind, min(_AT_ONCE, clips - first))
        for kind, clips in wanted.items()
        for first in range(0, clips, _AT_ONCE)
    ]


def varied(pairs: Sequence[Pair], count: int) -> list[Batch]:
    """`count` cuts of recordings, each mirrored or not, faster or slower, resized and seen anew."""

    def cuts(first: int, random: np.random.Generator) -> list[Pair]:
        return [_vary(pairs[n % len(pairs)], random) for n in range(first, min(first + _AT_ONCE, count))]

    return [partial(cuts, first) for first in range(0, count if pairs else 0, _AT_ONCE)]


def _vary(pair: Pair, random: np.random.Generator) -> Pair:
    fps = pair.fps * random.uniform(0.8, 1.25)
    spare = len(pair.actor) - int(SECONDS * fps)
    first = random.integers(max(spare * (random.random() < 0.7), int(0.15 * fps)) + 1)
    cut = slice(min(first, len(pair.actor) - 1), first + int(SECONDS * fps) + 2)
    reactor = gaussian_filter1d(pair.reactor[cut], 0.08 * fps, axis=0, mode="nearest")
    people = np.array([at_search_rate(person, fps)[:FRAMES] for person in (pair.actor[cut], reactor)])
    people = body.mirrored(people) if random.random() < 0.5 else people
    actor, reactor = body.seen_from(people, body.place(people[1, 0]), 1) * random.uniform(0.92, 1.08)
    reactor[..., 2] -= reactor[:, body.ANKLE, :, 2].min(axis=1)[:, None, None] - body.ANKLE_M
    # A smaller body in the reactor's place, as a short robot is.
    reactor *= random.uniform(0.75, 1.05)
    if random.random() < 0.5:
        actor = sensed(actor[None], Dice(random, 1))[0]
    return replace(pair, actor=actor, reactor=reactor, fps=body.FPS)


def _stacked(pairs: Sequence[Pair]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both people, held at their last frame up to one length, and which frames are real."""
    held = [np.minimum(np.arange(FRAMES), len(pair.actor) - 1) for pair in pairs]
    actor, reactor = (
        np.array([getattr(pair, role)[frames] for pair, frames in zip(pairs, held, strict=True)], np.float32)
        for role in ("actor", "reactor")
    )
    return actor, reactor, np.array(held) == np.arange(FRAMES)


def sequences(pairs: Sequence[Pair], classes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For the predictor: each clip's frames, and their classes. Before the actor begins, that is `idle`."""
    actor, reactor, real = _stacked(pairs)
    labels = np.where(real, [[classes.index(pair.label)] for pair in pairs], IGNORED)
    early = np.arange(FRAMES) / body.FPS < [[pair.onset_s] for pair in pairs]
    labels[early] = classes.index("idle") if "idle" in classes else IGNORED
    return features.watched(actor, body.place(reactor[:, 0])), labels


def windows(
    pairs: Sequence[Pair], classes: list[str], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the generator and the scorer: contexts, futures and classes, with the reactor as the standard person."""
    actor, reactor, real = _stacked(pairs)
    size = (np.median(body.span(reactor), axis=1) / body.SPAN_M)[:, None, None, None, None]
    actor, reactor = actor / size, body.with_standard_bones(reactor / size)
    answers = [pair.answer or (pair.label, 0.0) for pair in pairs]
    since = np.arange(FRAMES) / body.FPS - np.array([[start] for _, start in answers]) + 1e-6
    # Most of what there is to learn is in the first moments of an answer.
    wanted = (since >= 0) & (random.random(since.shape) < np.clip(1 - since / 2, 0.3, 1))
    clip, frame = np.nonzero((wanted & np.roll(real, -2, axis=1))[:, : FRAMES - body.FUTURE])

    def cut(poses: np.ndarray, before: int, after: int) -> np.ndarray:
        padded = np.concatenate([np.repeat(poses[:, :1], before - 1, axis=1), poses], axis=1)
        return np.moveaxis(sliding_window_view(padded, before + after, axis=1)[clip, frame], -1, 1)

    own = _astray(cut(reactor, body.HISTORY, body.FUTURE), random)
    history, coming = own[:, : body.HISTORY], own[:, body.HISTORY :]
    kinds = np.array([classes.index(kind) for kind, _ in answers])[clip]
    return (
        features.context(history, cut(actor, features.PARTNER_FRAMES, 0)),
        features.future(history, coming),
        kinds,
    )


def _astray(own: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Histories a little off, and futures that come back from it, so that errors do not add up in a rollout."""
    far = np.array([0.012, 0.025, 0.03, 0.006, 0.012, 0.0])[:, None, None]
    level = random.random((len(own), 1, 1, 1, 1)) ** 2
    off, trunk, drift = (
        random.standard_normal((len(own), 1, *shape)) for shape in (body.POSE, (1, 1, 3), body.POSE)
    )
    t = (np.arange(own.shape[1]) - body.HISTORY + 1)[:, None, None, None] / body.FPS
    errors = ((off + 3 * t * drift) * far + 0.015 * trunk * (far > 0) * [1, 1, 0.5]) * (
        1 - body.ease(t / 0.6)
    )
    return (own + level * errors).astype(np.float32)
