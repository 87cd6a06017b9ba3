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
from rapport.memory.latent import Importance, LatentEncoder, fisher_information, task_loss

_PUSH = 6.0
_FISHER_SAMPLES = 4096
_BATCH, _RIVALS = 256, 48
_OPPOSITES = {"left": "right", "right": "left", "forward": "backwards", "backwards": "forward"}


def train_latent(
    examples: list[Example], features: FeatureBook, encoder: SentenceEncoder, epochs: int, progress: Progress
) -> tuple[LatentEncoder, Importance]:
    pairs = [(features[e.text].vector, gists) for e in examples if (gists := _gists(e, features))]
    pool = [gist for _, gists in pairs for gist in gists]
    texts = list({*pool, *map(_opposite, pool), DESCRIBED_PLACE})
    vectors = {texts[at]: encoded.vector for at, encoded in encoder.encode_all(texts)}

    def triplets(batch: list[tuple[torch.Tensor, list[str]]]) -> torch.Tensor:
        plans = [(_loosened(gists), _near_miss(gists, pool)) for _, gists in batch]
        summed = np.array([[sum(vectors[gist] for gist in plan) for plan in both] for both in plans])
        said = torch.nn.functional.dropout(torch.stack([vector for vector, _ in batch]), 0.15)
        return torch.cat([said[:, None], torch.from_numpy(summed)], dim=1)

    latent = LatentEncoder()
    optimiser = torch.optim.AdamW(latent.parameters(), 1e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, epochs)
    for _ in progress.track(range(epochs), description="Training φ"):
        random.shuffle(pairs)
        for batch in (pairs[start : start + _BATCH] for start in range(0, len(pairs), _BATCH)):
            said, right, wrong = latent(triplets(batch)).unbind(1)
            # Plans of other skills are pushed below a cosine of 0.
            verbs = [{gist.split()[0] for gist in gists} for _, gists in batch]
            unrelated = torch.tensor([[not (mine & theirs) for theirs in verbs[:_RIVALS]] for mine in verbs])
            cosines = said @ right[:_RIVALS].T
            loss = task_loss(said, right, wrong) + _PUSH * (unrelated * cosines.relu().square()).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        schedule.step()
    importance, fisher = Importance(), fisher_information(latent, triplets(pairs[:_FISHER_SAMPLES]))
    for parameter, value in zip(importance.parameters(), fisher, strict=True):
        parameter.data = value.sqrt()
    return latent.eval(), importance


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
