import subprocess
import sys

import mujoco
import numpy as np
import pytest

from rapport.control.driver import StepFailedError
from rapport.control.humanoid.reaction.kinds import GESTURES
from rapport.sim import tracker
from rapport.sim.stage import Stage
from rapport.sim.tracker import Tracking

REPLIES = {
    "handshake": "shook your hand", "high_five": "high five", "fist_bump": "fist bump", "wave": "waved",
    "bow": "bowed", "hug": "hug", "handover": "held out", "point": "pointed",
}  # fmt: skip


@pytest.fixture(scope="module")
def stages():
    return {}


@pytest.fixture(params=["kinematic", "physics"])
def stage(request, stages, monkeypatch):
    if request.param == "physics":
        request.getfixturevalue("mirror")
    else:
        monkeypatch.setattr(tracker, "at_hand", lambda *source: False)
    return stages.setdefault(request.param, Stage((2, 3, 90)))


@pytest.mark.parametrize("kind", GESTURES)
def test_each_gesture_is_done_and_the_reply_says_how(request, stage, kind):
    ticks = []
    reply = stage.perform(kind, lambda: ticks.append(1))
    assert REPLIES[kind] in reply
    assert len(ticks) == len(stage.last.qpos)
    kinematic = "kinematic" in request.node.name
    assert ("kinematically" in reply) == kinematic == np.array_equal(stage.last.qpos, stage.last.reached)
    assert Tracking.of(stage.last.qpos, stage.last.reached).tracked


def test_unprompted_it_says_what_it_saw_and_a_seed_fixes_the_result():
    first, again = (Stage(None, seed=3).perform(None, lambda: None) for _ in range(2))
    assert first == again
    assert first.startswith("I took that for a ")


def test_a_tick_that_raises_stops_it_at_once():
    stage, ticks = Stage(None), iter(range(20))
    with pytest.raises(StopIteration):
        stage.perform("wave", lambda: next(ticks))
    assert stage.last is None


def test_a_hand_that_is_not_met_is_a_failure(monkeypatch):
    monkeypatch.setattr(tracker, "at_hand", lambda *source: False)
    monkeypatch.setattr(tracker.Playback, "stand", lambda self, qpos: setattr(self, "stuck", qpos))
    monkeypatch.setattr(tracker.Playback, "follow", lambda self, qpos: self.stuck)
    with pytest.raises(StepFailedError, match=r"no nearer than \d+ cm"):
        Stage(None).perform("handshake", lambda: None)


def test_a_pose_that_no_body_can_hold_is_not_tracked(mirror, g1):
    from rapport.control.humanoid.reaction.embodiment import standing_at

    qpos = np.tile(standing_at(g1, 0j, 1 + 0j)[1][0], (100, 1))
    humanoid = tracker.humanoid_for(g1, physics=True)
    assert Tracking.of(qpos, tracker.play(humanoid, qpos)).tracked
    qpos[:, 2] += np.linspace(0, 1, 100)
    assert Tracking.of(qpos, tracker.play(humanoid, qpos)).fell


def test_both_are_drawn_on_their_marks_and_change_no_physics():
    spec = mujoco.MjSpec()
    Stage((2, 3, 90)).add_to(spec)
    model = spec.compile()
    assert model.nq == 0
    assert not model.geom_contype.any()
    robot = model.geom_type == mujoco.mjtGeom.mjGEOM_MESH
    np.testing.assert_allclose(model.geom_pos[robot, :2].mean(axis=0), [2, 3], atol=0.1)
    np.testing.assert_allclose(model.geom_pos[~robot, :2].mean(axis=0), [2, 4.3], atol=0.1)


def test_nothing_is_loaded_until_it_is_used():
    script = "import sys, rapport.sim.stage as s; s.Stage(None); sys.exit('rapport.control.humanoid' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
