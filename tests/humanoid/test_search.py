from dataclasses import replace

import numpy as np
import pytest

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.choreography import choreograph
from rapport.control.humanoid.reaction.embodiment import size_of
from rapport.control.humanoid.reaction.generator import LearnedGenerator, Situation, check_generator
from rapport.control.humanoid.reaction.kinds import family
from rapport.control.humanoid.reaction.networks import Networks
from rapport.control.humanoid.reaction.outcome import Outcome
from rapport.control.humanoid.reaction.pairs import read_pairs
from rapport.control.humanoid.reaction.rollout import points_of, react
from rapport.control.humanoid.reaction.search import Search, passing
from rapport.control.humanoid.solver.rig import PALM
from rapport.errors import RapportError

STILL = np.tile(body.standing(), (2, 1, 1, 1))


@pytest.fixture(scope="module")
def networks():
    return Networks.load()


@pytest.fixture
def search(g1, networks):
    return Search(g1, networks)


def clip(kind, seconds=2.5, seed=5, size=0.75):
    pair = choreograph(kind, 1, seed, size=size)[0]
    return replace(pair, actor=pair.actor[: int(seconds * pair.fps) + 1].copy())


def offering(height_m, side):
    """Someone 1.1 m away who holds a hand out."""
    pose = body.standing()
    shoulder = pose[body.SHOULDER, side]
    goal = np.array([0.45, 0.05 * body.OUTWARD[side], height_m])
    pose[body.ELBOW : body.WRIST + 1, side] = body.bend_limb(
        shoulder, goal, np.array([0, 0, -1.0]), np.array(body.UPPER_ARM_M), np.array(body.FOREARM_M)
    )
    return np.tile(body.put_at(pose, 1.1, -1), (3, 1, 1, 1))


def test_candidates_differ_and_follow_the_partners_hand(networks):
    generator = LearnedGenerator(networks)
    check_generator(generator)

    def last_wrists(partner):
        futures = generator.sample(Situation(STILL, partner, "handshake"), 16, np.random.default_rng(0))
        return futures[:, -1, body.WRIST]

    low, high, left = (last_wrists(offering(*offer)) for offer in ((1.1, 1), (1.35, 1), (1.1, 0)))
    assert low[:, 1].std(axis=0).max() > 0.01
    assert high[:, 1, 2].mean() > low[:, 1, 2].mean() + 0.1
    assert low[:, 1, 0].mean() > low[:, 0, 0].mean() + 0.2
    assert left[:, 0, 0].mean() > left[:, 1, 0].mean() + 0.2
    not_yet = last_wrists(body.put_at(STILL, 1.1, -1))
    assert not_yet[:, 1, 0].mean() < low[:, 1, 0].mean() - 0.1


def test_every_robot_shakes_hands_validly_with_smooth_seams(robot, networks):
    reaction = react(clip("handshake", size=size_of(robot)), Search(robot, networks))
    assert reaction.valid
    assert reaction.quality.jumps == 0
    assert Outcome.of(reaction).hand_gap_m < 0.08
    assert family(reaction.steps[-1].label) == "offer"


def test_the_partners_future_the_label_and_the_recorded_reactor_are_never_read(search):
    pair = clip("handshake", 2.0)
    other = replace(pair, actor=pair.actor.copy(), reactor=pair.reactor.copy(), label="kick")
    other.actor[25:, :, :, 1] += 0.2  # after 1.2 s
    other.reactor[4:] = np.nan
    first, second = (react(one, search).qpos for one in (pair, other))
    np.testing.assert_array_equal(first[:71], second[:71])
    assert np.abs(first[71:] - second[71:]).max() > 0.01


def test_the_search_beats_candidate_zero_which_is_the_same_at_any_k(search):
    windows, alone = [], []
    pair = clip("push")
    react(pair, search, on_window=windows.append)
    baseline = replace(search, k=1, selector="first")
    react(pair, baseline, on_window=alone.append)
    np.testing.assert_allclose(windows[0].candidates[0].future, alone[0].chosen.future, atol=1e-4)
    # From a blow the search goes further than candidate 0 does, so only single windows compare.
    shares = [w.chosen.quality.feasibility_cost / w.candidates[0].quality.feasibility_cost for w in windows]
    assert np.mean(shares) < 0.92
    ours, first = (react(clip("handshake"), one).quality.feasibility_cost for one in (search, baseline))
    assert ours < 0.92 * first
    for window in windows:
        assert window.chosen.cost() == min(candidate.cost() for candidate in passing(window.candidates))
    assert {window.chosen.origin for window in windows} >= {"refined"}


@pytest.mark.parametrize("blow", ["push", "punch", "kick"])
def test_it_backs_away_from_a_blow_and_never_hits_back(search, blow):
    reaction = react(clip(blow), search)
    assert reaction.valid
    assert Outcome.of(reaction).retreat_m > 0.15
    palms = points_of(reaction.qpos, search.robot)[:, PALM]
    assert np.diff(palms[..., 0], axis=0).max() * 50 < 1.2


class Punching:
    def sample(self, situation, count, random):
        futures = np.tile(situation.own[-1], (count, body.FUTURE, 1, 1, 1))
        out = futures[:, :, body.SHOULDER, 1] + np.array([[[0.3, 0, 0]], [[0.57, 0, 0]]])[:, None]
        share = body.ease(np.arange(1, body.FUTURE + 1) / 4)[:, None]
        for part, goal in zip((body.ELBOW, body.WRIST), out, strict=True):
            futures[:, :, part, 1] += share * (goal - futures[:, :, part, 1])
        return body.with_standard_bones(futures)


class Broken:
    def sample(self, situation, count, random):
        return np.full((count, body.FUTURE, *body.POSE), np.nan)


@pytest.mark.parametrize(("generator", "cause"), [(Punching(), "strikes"), (Broken(), "NaNs")])
def test_with_no_valid_candidate_it_holds_a_safe_stance_and_says_so(search, generator, cause):
    reaction = react(clip("punch", 1.0), replace(search, generator=generator, refine=False), "punch")
    assert not reaction.valid
    assert cause in reaction.messages[0]
    assert np.ptp(reaction.qpos, axis=0).max() < 0.1


def test_the_contract_test_names_what_is_wrong():
    with pytest.raises(RapportError, match="NaNs"):
        check_generator(Broken())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda poses: poses * np.nan, "vanished"),
        (lambda poses: poses * 0, "vanished"),
        (lambda poses: poses * np.array([1, 1, np.nan, 1, 1, 1])[:, None, None], "NaN"),
        (lambda poses: poses + np.array([0, 2.0, 0]), "jumped"),
        (lambda poses: poses * 1000, "human size"),
    ],
)
def test_a_partner_who_cannot_be_trusted_gets_the_safe_stance(search, spoil, cause):
    pair = clip("handshake", 2.0)
    pair.actor[24:] = spoil(pair.actor[24:])
    reaction = react(pair, search)
    assert cause in reaction.messages[0]
    assert not reaction.valid
    assert not reaction.quality.faults
    assert reaction.quality.jumps == 0


@pytest.mark.parametrize("name", ["g1", "h1_2"])
def test_real_people_get_valid_reactions_that_answer_them(data, built_in, networks, name):
    pairs = read_pairs([data / "motion" / "pairs" / source for source in ("sbu", "k3hi")], "development")
    search = Search(built_in(name), networks)
    for labels in (("handshake", "handover"), ("push", "kick")):
        chosen = [pair for pair in pairs if pair.label in labels][::4][:10]
        reactions = [react(pair, search) for pair in chosen]
        answered = [Outcome.of(r).verdict(pair.label)[0] for r, pair in zip(reactions, chosen, strict=True)]
        assert np.mean([reaction.valid for reaction in reactions]) >= 0.85
        assert np.mean(answered) >= 0.75
