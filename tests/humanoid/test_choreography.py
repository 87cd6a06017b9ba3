import numpy as np
import pytest

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.choreography import choreograph, rehearse
from rapport.control.humanoid.reaction.kinds import HAND_CONTACTS, KINDS
from rapport.errors import RapportError


@pytest.mark.parametrize("kind", KINDS)
def test_both_keep_their_bones_and_step_without_sliding(kind):
    for pair in choreograph(kind, 4, seed=1):
        for person in (pair.actor, pair.reactor):
            bones = body.length(person[:, [1, 2, 4, 5]] - person[:, [0, 1, 3, 4]])
            assert np.ptp(bones, axis=0).max() < 1e-6
            ankles = person[:, body.ANKLE]
            down = ankles[..., 2] < ankles[..., 2].min() + 0.003
            assert down.any(axis=1).mean() > 0.9
            slide = np.abs(np.diff(body.on_floor(ankles), axis=0)) * pair.fps
            assert slide[down[1:] & down[:-1]].mean() < 0.01


@pytest.mark.parametrize("kind", HAND_CONTACTS)
def test_hands_meet(kind):
    for pair in choreograph(kind, 6, seed=2):
        gaps = body.length(pair.actor[:, body.WRIST, None] - pair.reactor[:, body.WRIST, :, None])
        assert gaps.min() < 0.2


def test_a_seed_fixes_the_clips_and_clips_differ():
    first, again = (rehearse("handshake", 40, np.random.default_rng(3)) for _ in range(2))
    np.testing.assert_array_equal(first[7].actor, again[7].actor)
    actors = np.array([pair.actor for pair in first])
    higher_hand = actors[:, :, body.WRIST, :, 2].mean(axis=1).argmax(axis=1)
    assert 0.2 < higher_hand.mean() < 0.8
    assert np.ptp(body.span(actors).mean(axis=1)) > 0.15
    assert np.ptp(np.angle(body.place(actors[:, 0]))) > 5


def test_an_unknown_gesture_suggests_the_nearest():
    with pytest.raises(RapportError, match="Did you mean 'high_five'"):
        choreograph("highfive", 1, 0)
