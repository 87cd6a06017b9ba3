"""φ over five successive task domains, with and without EWC.

    python benchmarks/memory/continual.py DATA [--development]

DATA is the folder with clinc150. An intent's name stands for a plan, and φ is right when an unseen utterance
lies nearer to its own than to the domain's nine or more others. The learner's settings were chosen with --development,
which uses the other five domains.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch

from rapport.agent import weights
from rapport.memory.continual import EWC_LAMBDA, ContinualLearner
from rapport.memory.encoder import shared_encoder
from rapport.memory.journal import Episode
from rapport.memory.latent import Importance, LatentEncoder

TAUGHT, TESTED = 16, 20  # utterances of each intent


class Domain:
    def __init__(self, utterances: dict[str, list[str]]) -> None:
        encoder, chance = shared_encoder(), random.Random(0)
        self.plans = encoder.phrases([intent.replace("_", " ") for intent in utterances])
        texts = [chance.sample(group, TAUGHT + TESTED) for group in utterances.values()]
        vectors = np.array([encoder.phrases(group) for group in texts])
        self.taught = [(vector, at) for at, group in enumerate(vectors) for vector in group[:TAUGHT]]
        self.tested = vectors[:, TAUGHT:]

    def ranking(self, latent: LatentEncoder, vectors: np.ndarray) -> np.ndarray:
        return np.argsort(-latent.embed(vectors) @ latent.embed(self.plans).T)

    def accuracy(self, latent: LatentEncoder) -> float:
        return float(np.mean(np.arange(len(self.plans)) == self.ranking(latent, self.tested)[..., 0].T))


def domains_in(data: Path, development: bool) -> dict[str, Domain]:
    groups = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, (data / "clinc150" / "utterances.jsonl").read_text().splitlines()):
        groups[row["domain"]][row["intent"]].append(row["text"])
    names = sorted(name for name, intents in groups.items() if len(intents) >= 10)
    return {name: Domain(groups[name]) for name in names[not development :: 2]}


def run(domains: list[Domain], strength: float, seed: int) -> np.ndarray:
    """Accuracy on each domain (columns) at the start and after each one (rows). A misreading is corrected."""
    torch.manual_seed(seed)
    learner = ContinualLearner(weights.load(LatentEncoder()), weights.load(Importance()), strength)
    chance, episodes = random.Random(seed), []
    table = [[domain.accuracy(learner.latent) for domain in domains]]
    for domain in domains:
        for vector, intent in chance.sample(domain.taught, len(domain.taught)):
            ranked = domain.ranking(learner.latent, vector).tolist()
            asked, rival = ranked[0] != intent, next(other for other in ranked if other != intent)
            contrast = (vector, domain.plans[rival]) * asked
            plan, turn = domain.plans[intent], len(episodes) + 1
            episodes.append(Episode("", "", [], 1.0, vector, plan, contrast, asked, turn=turn))
            if asked:
                learner.take(episodes)
        table.append([other.accuracy(learner.latent) for other in domains])
    return np.array(table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--orders", type=int, default=5, help="each starts with another domain")
    given = parser.parse_args()
    named = domains_in(given.data, given.development)
    print("domains:", ", ".join(named))
    every = list(named.values())
    for label, strength in (("with EWC", EWC_LAMBDA), ("without", 0.0)):
        runs = np.array([run(every[at:] + every[:at], strength, at) for at in range(given.orders)])
        table, kept = runs.mean(0), runs[:, -1, 0] / runs[:, 1, 0]
        print(
            f"{label}: first domain {table[0, 0]:.1%} untaught, {table[1, 0]:.1%} once learned, {table[-1, 0]:.1%} "
            f"at the end: {kept.mean():.1%} kept ({kept.min():.1%} at worst). Later domains "
            f"{table[0, 1:].mean():.1%} untaught, {np.diag(table[1:])[1:].mean():.1%} once learned"
        )
