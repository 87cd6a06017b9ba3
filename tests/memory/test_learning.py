import time
from contextlib import closing

import numpy as np
import pytest
import torch

from rapport.agent import weights
from rapport.agent.beliefs import unit
from rapport.memory.adaptation import Adaptation
from rapport.memory.continual import ContinualLearner, task_shifted
from rapport.memory.encoder import shared_encoder
from rapport.memory.episodic import EpisodicMemory
from rapport.memory.influence import trained_influence
from rapport.memory.journal import Episode
from rapport.memory.latent import Importance, LatentEncoder

SLANG = ["time for elevenses", "fancy a cuppa", "grub's up", "put the kettle on"]


@pytest.fixture
def latent():
    return weights.load(LatentEncoder())


def learner_of(latent, **options):
    return ContinualLearner(latent, weights.load(Importance()), **options)


def lessons():
    right, wrong, *said = shared_encoder().phrases(["go to kitchen", "turn left", *SLANG])
    return [
        Episode("", "", [], 0.9, words, right, (words, wrong), asked=True, turn=at, time=time.time())
        for at, words in enumerate(said, 1)
    ]


def fit(latent, episodes):
    return np.mean([np.dot(*latent.embed(np.array([e.sentence, e.meant]))) for e in episodes])


def test_one_query_ranks_by_the_belief_aware_score(latent):
    chance = np.random.default_rng(0)
    episodes = [
        Episode(
            "",
            "",
            [],
            chance.uniform(0.6, 1),
            *map(unit, chance.normal(size=(2, 768))),
            turn=at,
            time=time.time(),
        )
        for at in range(60)
    ]
    sentence, belief = unit(chance.normal(size=768)), unit(chance.normal(size=256))
    exact = sorted(
        episodes,
        key=lambda e: -(0.6 * sentence @ e.sentence + 0.4 * 0.9 * e.rho * belief @ latent.embed(e.meant)),
    )
    with closing(EpisodicMemory(latent, episodes)) as memory:
        assert [e.turn for e in memory.recall(sentence, belief, 0.9, 5)] == [e.turn for e in exact[:5]]


def test_phi_learns_a_persons_wording_and_ewc_keeps_the_rest(latent):
    known = shared_encoder().phrases(
        ["turn left", "back up a bit", "where are you?", "go to the lab", "wait"]
    )
    drifts = []
    for options in ({}, {"strength": 0.0}):
        learner = learner_of(latent, **options)
        assert learner.take(lessons())
        assert fit(learner.latent, lessons()) > fit(latent, lessons()) + 0.05
        drifts.append(np.linalg.norm(learner.latent.embed(known) - latent.embed(known)))
    assert drifts[0] < drifts[1]


def test_the_index_and_the_stored_weights_follow_phi(latent, tmp_path):
    path = tmp_path / "learned.safetensors"
    with closing(Adaptation(learner_of(latent), [], path, lockstep=True, learns=True)) as adaptation:
        adaptation.add(episodes := lessons())
        before = adaptation.memory
        adaptation.adopt()
        assert adaptation.memory is not before
        assert len(adaptation.memory.recall(episodes[0].sentence, np.zeros(256), 0, 5)) == len(episodes)
        restored = learner_of(latent)
        restored.restore(path)
        assert all(
            map(torch.equal, restored.latent.parameters(), adaptation.memory.latent.parameters(), strict=True)
        )


def test_the_influence_predicts_the_settled_belief(latent):
    episodes = lessons()
    person, agent = latent.embed(np.array([episodes[-1].sentence, episodes[-1].meant]))
    assert unit(trained_influence(latent, episodes).on_agent @ person) @ agent > person @ agent


def test_a_fall_in_success_is_a_task_shift():
    def history(asked):
        return [Episode("", "", [], 1, np.zeros(1), np.zeros(1), asked=flag) for flag in asked]

    assert task_shifted(history([False] * 14 + [True] * 6))
    assert not task_shifted(history([False, True] * 10))
