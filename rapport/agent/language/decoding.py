"""From the tagger's scores to a ranked list of plans.

Labellings are drawn from the scores with a fixed seed, and those that assemble into the same plan pool
their probability. So doubt about a word that changes nothing costs nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from rapport.agent.language.assembly import assemble
from rapport.agent.language.interpreter import Joining, Reading
from rapport.agent.language.labels import KINDS, REFUSALS, REMARKS, Clause, clauses_of
from rapport.control.speech import Chat, Decline, Need
from rapport.control.steps import Steps

DRAWS = 100
_MAX_READINGS = 6
_JOININGS: dict[str, Joining] = {"queue": "queue", "first": "first"}


def labellings(scores: list[np.ndarray], temperature: float, draws: int) -> Iterator[tuple[np.ndarray, int]]:
    """Distinct labellings (words × role, opens a clause, act, link), each with how often it was drawn."""
    roles, opens, acts, links = (score / temperature for score in scores)
    random = np.random.default_rng(0)
    per_word = np.stack([_draw(softmax(score, axis=-1), draws, random) for score in (roles, opens)], axis=-1)
    per_word[:, 0, 1] = 1
    labels = np.concatenate([per_word, np.zeros_like(per_word)], axis=-1)
    cuts, which = np.unique(per_word[:, :, 1], axis=0, return_inverse=True)
    for index, cut in enumerate(cuts):
        rows = np.flatnonzero(which == index)
        edges = [*np.flatnonzero(cut).tolist(), len(cut)]
        for column, score in ((2, acts), (3, links)):  # a clause's words vote on its act and its link
            votes = softmax([score[first:end].mean(0) for first, end in pairwise(edges)], axis=-1)
            labels[rows, :, column] = np.repeat(_draw(votes, len(rows), random), np.diff(edges), axis=1)
    for raw, count in Counter(row.tobytes() for row in labels).most_common():
        yield np.frombuffer(raw, labels.dtype).reshape(-1, 4), count


def _draw(probabilities: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
    thresholds = probabilities.cumsum(-1)[:, :-1]
    return (random.random((draws, len(probabilities), 1)) > thresholds).sum(-1)


def decode(
    text: str,
    spans: list[tuple[int, int]],
    kind_scores: np.ndarray,
    word_scores: list[np.ndarray],
    temperature: float,
    build: Callable[[list[Clause]], Steps] = assemble,
) -> list[Reading]:
    kinds = softmax(kind_scores / temperature)
    shares: Counter[Steps] = Counter()
    joinings: dict[Steps, Joining] = {}
    for kind, share in zip(KINDS[1:], kinds[1:], strict=True):
        shares[plan_of_kind(kind)] += share
    for labels, count in labellings(word_scores, temperature, DRAWS if kinds[0] > 1 / DRAWS else 1):
        clauses = clauses_of(text, spans, labels)
        try:
            plan = build(clauses)
        except ValueError:
            continue
        shares[plan] += kinds[0] * count / DRAWS
        joinings.setdefault(plan, _JOININGS.get(clauses[0].link, "replace"))
    likeliest, *others = (plan for plan, _ in shares.most_common() if isinstance(plan[0], Decline))
    shares[likeliest] += sum(
        shares.pop(plan) for plan in others
    )  # whatever the reason, declining is one choice
    ranked = shares.most_common(_MAX_READINGS)
    return [
        Reading(plan, float(share), joinings.get(plan, "replace")) for plan, share in ranked if share > 0.005
    ]


def plan_of_kind(kind: str) -> Steps:
    if kind in REFUSALS:
        return (Decline(reason=REFUSALS[kind]),)
    if kind in REMARKS:
        return (Chat.model_validate({"remark": kind}),)
    return (Need.model_validate({"kind": kind.removeprefix("need_")}),)
