"""Pretrains φ with a triplet loss, so that an utterance lies near its plan and far from near misses."""

import random

import numpy as np
import torch
from rich.progress import Progress

from rapport.agent.beliefs import DESCRIBED_PLACE, gists_of
from rapport.agent.language.assembly import assemble
from rapport.agent.language.decoding import plan_of_kind
from rapport.agent.language.labels import KINDS, clauses_of
from rapport.agent.training.examples import UNLABELLED, Example
from rapport.agent.training.tagger import FeatureBook
from rapport.memory.encoder import SentenceEncoder
from rapport.memory.latent import LatentEncoder

_MARGIN = 1.0
_PULL, _PUSH = 12.0, 6.0
_BATCH, _RIVALS = 256, 48
_OPPOSITES = {"left": "right", "right": "left", "forward": "backwards", "backwards": "forward"}


def train_latent(
    examples: list[Example], features: FeatureBook, encoder: SentenceEncoder, epochs: int, progress: Progress
) -> LatentEncoder:
    pairs = [(features[e.text].vector, gists) for e in examples if (gists := _gists(e, features))]
    pool = [gist for _, gists in pairs for gist in gists]
    texts = list({*pool, *map(_opposite, pool), DESCRIBED_PLACE})
    vectors = {texts[at]: encoded.vector for at, encoded in encoder.encode_all(texts)}

    def embedded(plans: list[list[str]]) -> torch.Tensor:
        return latent(torch.from_numpy(np.stack([sum(vectors[gist] for gist in plan) for plan in plans])))

    latent = LatentEncoder()
    optimiser = torch.optim.AdamW(latent.parameters(), 1e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, epochs)
    for _ in progress.track(range(epochs), description="Training φ"):
        random.shuffle(pairs)
        for batch in (pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)):
            said = latent(torch.nn.functional.dropout(torch.stack([vector for vector, _ in batch]), 0.15))
            right = embedded([_loosened(gists) for _, gists in batch])
            wrong = embedded([_near_miss(gists, pool) for _, gists in batch])
            # The triplet loss only ranks, and ρ reads the cosine itself. So that is also drawn to 1 for
            # the right plan, and below 0 for plans of other skills.
            verbs = [{gist.split()[0] for gist in gists} for _, gists in batch]
            unrelated = torch.tensor([[not (mine & theirs) for theirs in verbs[:_RIVALS]] for mine in verbs])
            cosines = said @ right.T
            loss = torch.nn.functional.triplet_margin_loss(said, right, wrong, _MARGIN)
            loss = loss + _PULL * (1 - cosines.diagonal()).square().mean()
            loss = loss + _PUSH * (unrelated * cosines[:, :_RIVALS].relu().square()).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        schedule.step()
    return latent.eval()


def _gists(example: Example, features: FeatureBook) -> list[str]:
    if example.kind:
        return gists_of(plan_of_kind(KINDS[example.kind]))
    if example.labels[0, 0] == UNLABELLED:
        return []
    try:
        return gists_of(assemble(clauses_of(example.text, features[example.text].spans, example.labels)))
    except ValueError:
        return []


def _opposite(gist: str) -> str:
    verb, _, way = gist.rpartition(" ")
    return f"{verb} {_OPPOSITES[way]}" if way in _OPPOSITES and " " not in verb else gist


def _loosened(gists: list[str]) -> list[str]:
    """A goal that grounding reached by a description, and not by its name, fits any named one."""
    return [DESCRIBED_PLACE if gist.startswith("go to") and random.random() < 0.3 else gist for gist in gists]


def _near_miss(gists: list[str], pool: list[str]) -> list[str]:
    """The plan with about half of its steps reversed or replaced."""
    wrong = list(gists)
    for at in random.sample(range(len(gists)), (len(gists) + 1) // 2):
        wrong[at] = _opposite(gists[at]) if random.random() < 0.5 else gists[at]
        while wrong[at] == gists[at]:
            wrong[at] = random.choice(pool)
    return wrong
