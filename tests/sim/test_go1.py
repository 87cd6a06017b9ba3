import random

import mujoco
import numpy as np
import pytest

from rapport.sim.gait import leg_angles
from rapport.sim.go1 import FOOT_RADIUS_M, HIP_OFFSET_M, HIPS, LEGS
from rapport.sim.simulator import Simulator
from rapport.sim.world import World


@pytest.fixture
def simulator():
    return Simulator(World.model_validate({"rooms": {"yard": {"box": [-50, -50, 50, 50]}}}))


def run(simulator, seconds):
    for _ in range(round(seconds / simulator.period_s)):
        simulator.step()


def test_leg_angles_agree_with_the_urdf(simulator):
    model, data = simulator.model, simulator.data
    wanted = np.random.default_rng(0).uniform([-0.1, -0.1, -0.33], [0.1, 0.1, -0.15], (4, 3))
    data.qpos[:7] = 0, 0, 0, 1, 0, 0, 0
    data.qpos[7:] = np.ravel(
        [leg_angles(*foot, np.sign(hip[1]) * HIP_OFFSET_M) for foot, hip in zip(wanted, HIPS, strict=True)]
    )
    mujoco.mj_kinematics(model, data)
    for leg, hip, foot in zip(LEGS, HIPS, wanted, strict=True):
        (sphere,) = np.flatnonzero(
            (model.geom_bodyid == model.body(f"{leg}_calf").id) & (model.geom_size[:, 0] == FOOT_RADIUS_M)
        )
        assert data.geom_xpos[sphere] == pytest.approx(foot + np.append(hip, 0), abs=1e-6)


@pytest.mark.parametrize("velocity", [(0.1, 0, 0), (1.0, 0, 0), (-0.4, 0, 0), (0, 0.3, 0)])
def test_it_holds_the_commanded_velocity(simulator, velocity):
    simulator.command(*velocity)
    run(simulator, 3)
    before = simulator.pose()
    run(simulator, 4)
    assert np.array(before.relative(simulator.pose().xy)) / 4 == pytest.approx(velocity[:2], abs=0.04)


def test_it_moves_only_by_pushing_on_the_floor(simulator):
    simulator.model.opt.gravity[:], simulator.data.qpos[2] = 0, 1
    simulator.command(0.6, 0, 0)
    run(simulator, 2)
    assert abs(simulator.pose().x) < 0.1


def test_no_run_of_commands_tips_it_over(simulator):
    chance = random.Random(0)
    for _ in range(100):
        simulator.command(
            chance.choice([1, chance.uniform(-0.5, 1)]), chance.uniform(-0.3, 0.3), chance.uniform(-1.2, 1.2)
        )
        run(simulator, chance.uniform(0.1, 1.5))
        assert not simulator.fallen()
