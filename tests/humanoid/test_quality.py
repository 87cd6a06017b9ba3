"""Each measure, on a motion that is spoilt by a known amount."""

import mujoco
import numpy as np
import pytest

from rapport.control.humanoid import make_targets, measure, retarget
from tests.humanoid.people import act
from tests.humanoid.replay import foot_heights, frames

T = np.arange(101) / 50


@pytest.fixture
def standing(g1):
    return retarget(act(2).motion(), g1)


@pytest.fixture
def judge(standing, g1):
    """The quality after adding to the named joints, or to the root's x or z."""

    def judge(**changes):
        qpos = standing.qpos.copy()
        for name, change in changes.items():
            qpos[:, "xyz".index(name) if len(name) == 1 else 7 + g1.joint_names.index(f"{name}_joint")] += (
                change
            )
        return measure(qpos, standing.targets, g1)[0]

    return judge


def test_standing_still_is_valid_and_costs_little(judge):
    quality = judge()
    assert quality.valid
    assert (quality.valid_frames, quality.jumps, quality.imbalance_m) == (1, 0, 0)
    assert quality.feasibility_cost < 0.1


def test_key_point_error_and_slide(judge):
    assert judge(x=1.0).key_point_error_m == pytest.approx(1.0, abs=0.02)
    sliding = judge(x=0.12 * (T - 1))
    assert sliding.foot_slide_m_s == pytest.approx(0.12, abs=0.001)
    assert not sliding.faults
    assert not sliding.valid


def test_floor(judge, standing, g1):
    lowest = foot_heights(g1, standing.qpos).min()
    assert judge(z=-0.03).penetration_m == pytest.approx(0.03 - lowest, abs=1e-4)
    assert judge(z=-0.03 * (T > 1)).faults == {"foot in the floor": 50}
    assert judge(z=0.03).faults == {"no foot on the floor": 101}
    assert judge(z=0.015).valid


def test_jerk_speed_and_jumps(judge):
    waving = judge(left_wrist_roll=0.5 * np.sin(2 * np.pi * T))
    assert waving.jerk_rad_s3 == pytest.approx(0.5 * (2 * np.pi) ** 3 / np.sqrt(2 * 29), rel=0.03)
    assert waving.peak_speed == pytest.approx(np.pi / 37, rel=0.01)
    jumping = judge(left_wrist_roll=1.0 * (T > 1))
    assert (jumping.jumps, jumping.faults) == (2, {"joint too fast": 1})


def test_limits_and_numbers(judge):
    assert judge(left_wrist_roll=3.0).faults == {"joint past its limit": 101}
    assert judge(left_elbow=np.where(T == 1, np.nan, 0)).faults["not finite"] == 1


def test_self_collision_is_as_deep_as_in_the_makers_model(judge, standing, g1):
    quality = judge(left_hip_roll=-0.35)
    model = g1.spec().compile()
    data = mujoco.MjData(model)
    data.qpos = standing.qpos[0]
    data.joint("left_hip_roll_joint").qpos -= 0.35
    mujoco.mj_forward(model, data)
    assert quality.faults["self-collision"] == 101
    assert quality.penetration_m == pytest.approx(-data.contact.dist.min(), abs=0.002)


def test_balance(standing, g1):
    leaning = standing.qpos.copy()
    leaning[:, 3:7] = np.cos(0.25), 0, np.sin(0.25), 0
    data = next(frames(g1, leaning))
    toes = max(data.site(f"mark_{index}").xpos[0] for index in range(18, 26))
    outside = data.subtree_com[1, 0] - toes
    assert outside > 0.1
    assert measure(leaning, standing.targets, g1)[0].imbalance_m == pytest.approx(outside, abs=0.005)


def test_another_rate_is_measured_at_50_hz(standing, g1):
    targets = make_targets([act(2).motion()] * 2, g1, fps=10)
    qpos = np.tile(standing.qpos[::5], (2, 1))
    qpos[21:, 0] += 0.05 * T[::5]
    qpos[21:, 2] += 0.03
    still, adrift = measure(qpos, targets, g1)
    assert still.valid
    assert adrift.foot_slide_m_s == pytest.approx(0.05, abs=0.001)
    assert adrift.faults == {"no foot on the floor": 101}
