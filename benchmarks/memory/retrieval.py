"""Belief-aware retrieval beside text-only retrieval, and Chroma's recall against exact scoring.

    python benchmarks/memory/retrieval.py DATA

DATA is the folder with commands.jsonl. 2,000 of its moves, turns and trips are the episodes, and other
speakers' are the queries. An episode is relevant if its plan has the query's gist. The belief is that of the
turn before: of the same gist when the person goes on with one activity, and of any other when they do not.
"""

import random
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from rapport.agent import weights
from rapport.agent.training.corpora import read_rows
from rapport.control.steps import GoTo, Move, Turn
from rapport.memory.encoder import shared_encoder
from rapport.memory.episodic import BELIEF_WEIGHT, BUFFER_EPISODES, TEXT_WEIGHT, EpisodicMemory
from rapport.memory.journal import Episode
from rapport.memory.latent import LatentEncoder

CONFIDENCE = 0.95


def gist_of(expect: dict) -> str:
    if "targets" in expect:
        return GoTo(target=expect["targets"][-1]).gist()
    step = Move(forward_m=expect["forward_m"]) if "forward_m" in expect else Turn(left_deg=expect["turn_deg"])
    return step.gist()


def encoded(path: Path, split: str, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gists, the vectors of the words, and those of the gists."""
    rows = [row for row in read_rows(path, split) if row["kind"] in ("move", "turn", "goto")]
    rows = random.Random(0).choices(rows, k=count)
    gists, encoder = [gist_of(row["expect"]) for row in rows], shared_encoder()
    return np.array(gists), encoder.phrases([row["text"] for row in rows]), encoder.phrases(gists)


if __name__ == "__main__":
    commands, latent = Path(sys.argv[1]) / "commands.jsonl", weights.load(LatentEncoder())
    stored, sentences, plans = encoded(commands, "train", BUFFER_EPISODES)
    wanted, queries, meant = encoded(commands, "test", 400)
    chance, now = np.random.default_rng(0), time.time()
    rho, beliefs = chance.uniform(0.6, 1, len(stored)), latent.embed(meant)
    episodes = [
        Episode("", "", [], rho[at], sentences[at], plans[at], turn=at, time=now) for at in range(len(rho))
    ]
    weighted = rho[:, None] * latent.embed(plans)
    with closing(EpisodicMemory(latent, episodes)) as memory:
        for label, cues, confidence in (
            ("text only", beliefs, 0.0),
            ("belief-aware, same activity", beliefs, CONFIDENCE),
            ("belief-aware, new activity", chance.permutation(beliefs), CONFIDENCE),
        ):
            began = time.perf_counter()
            recalled = [
                memory.recall(query, cue, confidence, 5) for query, cue in zip(queries, cues, strict=True)
            ]
            each_ms = 1000 * (time.perf_counter() - began) / len(queries)
            found = np.array([[episode.turn for episode in five] for five in recalled])
            exact = TEXT_WEIGHT * queries @ sentences.T + BELIEF_WEIGHT * confidence * cues @ weighted.T
            # Repeated requests tie, so a hit is any episode that scores as high as the true fifth.
            hits = np.take_along_axis(exact, found, 1) >= np.sort(exact)[:, -5:-4] - 1e-5
            relevant = np.mean(stored[found] == wanted[:, None])
            print(
                f"{label}: {relevant:.1%} of the top 5 relevant, recall@5 {hits.mean():.4f}, {each_ms:.1f} ms a query"
            )
