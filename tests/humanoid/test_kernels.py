"""The solver's maths against independent methods: MuJoCo, finite differences and LAPACK."""

import mujoco
import numpy as np
import pytest

from rapport.control.humanoid.solver import rig as terms
from rapport.control.humanoid.solver import timeline
from rapport.control.humanoid.solver.blocks import Round, make_frames, run_round
from rapport.control.humanoid.solver.kinematics import make_work
from rapport.control.humanoid.solver.lanes import WIDTH
from rapport.control.humanoid.solver.rig import POINTS, ROOT, TERMS
from rapport.control.humanoid.vectors import product, rotate, unit

GAINS = np.ones(TERMS, np.float32)


def random_block(robot, seed=0):
    random, frames = np.random.default_rng(seed), make_frames(robot.rig, WIDTH)
    low, high = robot.rig.bounds[ROOT + 1 :].T
    frames.pose[:3] = random.normal(0, 0.1, (3, WIDTH)) + np.array([[0], [0], [0.45]])
    frames.pose[3:7] = unit(random.normal(size=(4, WIDTH)))
    frames.pose[7:] = random.uniform(low + 0.01, high - 0.01, (WIDTH, len(low))).T
    frames.goal[:] = random.normal(0, 0.3, frames.goal.shape)
    frames.grip[:] = random.uniform(size=frames.grip.shape)
    return frames


def run(robot, frames, plan, pose=None):
    """One round from a copy of the pose. The work tables are left as they were before its last step."""
    work = make_work(robot.rig)
    run_round(
        robot.rig, frames._replace(pose=(frames.pose if pose is None else pose).copy()), plan, work, 0, WIDTH
    )
    return work


def nudged(pose, link, by):
    pose = pose.copy()
    if 3 <= link <= ROOT:
        pose[3:7] = product(
            np.append(np.cos(by / 2), np.sin(by / 2) * np.eye(3)[link - 3])[:, None], pose[3:7]
        )
    else:
        pose[link + (link > ROOT)] += by
    return pose


def reached(robot, frames, pose=None):
    run(robot, frames, Round(GAINS, steps=0, stay=0.0, report=(0, TERMS)), pose)
    return frames.reached.astype(float)


def test_kinematics_agree_with_mujoco_on_the_makers_model(robot):
    model, rig, frames = robot.spec().compile(), robot.rig, random_block(robot)
    got = reached(robot, frames).reshape(2 * TERMS, 3, WIDTH)
    data, joints = mujoco.MjData(model), robot.link_joint[rig.term_link.ravel()]
    data.qpos = robot.rest_qpos
    mujoco.mj_kinematics(model, data)
    bodies = model.jnt_bodyid[joints]
    local = np.einsum("tji,tj->ti", data.xmat[bodies].reshape(-1, 3, 3), rig.term_vector.reshape(-1, 3))
    for lane, pose in enumerate(frames.pose.T.astype(float)):
        data.qpos = robot.rest_qpos
        data.qpos[:3] = pose[:3] + rotate(pose[3:7, None], robot.rest_qpos[:3, None])[:, 0]
        mujoco.mju_mulQuat(data.qpos[3:7], pose[3:7], robot.rest_qpos[3:7])
        data.qpos[6 + robot.link_joint[ROOT + 1 :]] += pose[7:]
        mujoco.mj_kinematics(model, data)
        expected = np.einsum("tij,tj->ti", data.xmat[bodies].reshape(-1, 3, 3), local)
        expected[: 2 * POINTS] += data.xanchor[joints[: 2 * POINTS]]
        np.testing.assert_allclose(got[..., lane], expected, atol=2e-5)


@pytest.mark.parametrize(
    "plan",
    [
        Round(GAINS, steps=1, stay=0.0, relax=0.0, ease=0.0, plant=2.0, reach=3.0),
        Round(0 * GAINS, steps=1, stay=0.0, relax=0.1, ease=50.0),
        Round(0 * GAINS, steps=1, stay=0.0, relax=0.0, ease=0.0, contact=10.0, sole=10.0, clearance_m=0.02),
    ],
    ids=["goals", "priors", "contacts"],
)
def test_gradients_agree_with_finite_differences(robot, plan):
    frames, by = random_block(robot), 2e-3
    gradient = -run(robot, frames, plan).descent
    slopes = np.array(
        [
            np.diff(
                [run(robot, frames, plan, nudged(frames.pose, link, d)).cost[0] for d in (-by, by)], axis=0
            )[0]
            for link in range(len(gradient))
        ]
    ) / (2 * by)
    size = np.linalg.norm(slopes, axis=0)
    assert np.median(size) > 1
    assert (np.linalg.norm(gradient - slopes, axis=0) < 0.02 * size + 1e-3).all()


def curvature(work):
    links = len(work.step)
    lower = work.hessian.T.reshape(WIDTH, links, links).astype(float)
    return lower + np.tril(lower, -1).swapaxes(1, 2)


def test_the_hessian_is_the_jacobians_square(robot):
    frames, by = random_block(robot), 5e-3
    directions = frames.goal[6 * POINTS : 6 * TERMS].reshape(-1, 3, WIDTH)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    work = run(robot, frames, Round(GAINS, steps=1, stay=0.0, relax=0.0, ease=0.0, damping=0.0))
    jacobian = np.array(
        [
            reached(robot, frames, nudged(frames.pose, link, by))
            - reached(robot, frames, nudged(frames.pose, link, -by))
            for link in range(len(work.step))
        ]
    ) / (2 * by)
    np.testing.assert_allclose(curvature(work), np.einsum("irw,jrw->wij", jacobian, jacobian), atol=0.01)


def test_the_step_solves_the_system_when_contacts_couple_the_limbs(robot):
    frames = random_block(robot)
    work = run(
        robot, frames, Round(0.01 * GAINS, steps=1, stay=30.0, ease=0.0, contact=100.0, clearance_m=0.02)
    )
    free = ~work.stop[::2].any(axis=0) & (np.abs(work.step).max(axis=0) < 0.6)
    expected = np.linalg.solve(curvature(work), work.descent.T[..., None])[..., 0]
    left, right = robot.rig.term_link[terms.SHOULDER]
    assert free.sum() >= 4
    assert (curvature(work)[:, left:right, right:] != 0).any()
    np.testing.assert_allclose(work.step.T[free], expected[free], atol=1e-4)


@pytest.mark.parametrize("held", [0, 3])
def test_the_speed_limit_holds_wherever_each_frame_goes_within_its_room(held):
    random, starts = np.random.default_rng(1), np.array([0, 40, 43, 100])
    angles = np.cumsum(random.normal(0, 0.3, (5, 100)), axis=1).astype(np.float32)
    for start in starts[:-1]:
        angles[:, start : start + held] = 0
    most, room = np.float32([0.05, 0.1, 0.2, 0.4, 9]), np.zeros((10, 100), np.float32)
    before = angles.copy()
    timeline.limit_speed(angles, most, starts, held, room)
    assert ((room[::2] - 1e-6 <= angles) & (angles <= room[1::2] + 1e-6)).all()
    moved = np.where(random.random(angles.shape) < 0.5, room[::2], room[1::2])
    assert (np.abs(np.delete(np.diff(moved), starts[1:-1] - 1, axis=1)) <= most[:, None] + 1e-5).all()
    np.testing.assert_array_equal(angles[-1], before[-1])
    np.testing.assert_array_equal(angles[:, 43 : 43 + held], 0)


def test_smoothing_adds_no_lag_and_keeps_clips_apart():
    t = np.arange(100) / 50
    clean = np.concatenate([np.sin(2 * np.pi * t), 5 + t])[None]
    table = clean + np.append(0.05 * np.sin(np.pi * np.arange(100) * 70 / 99), np.zeros(100))
    timeline.smooth(table, np.array([0, 100, 200]), np.array([2.5, 2.5]), True)
    np.testing.assert_allclose(table, clean, atol=0.005)
