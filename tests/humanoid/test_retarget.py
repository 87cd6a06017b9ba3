import numpy as np
import pytest

from rapport.control.humanoid import Motion, make_targets, measure, read_motion, retarget, solve
from rapport.control.humanoid.solver.rig import HEEL, PALM, TOE
from rapport.errors import RapportError
from tests.humanoid import people
from tests.humanoid.people import JOINTS, Person, act, swell
from tests.humanoid.replay import foot_heights, frames, link_path, mark_path


def test_every_shared_clip_retargets_with_no_options(data, robot):
    clips = sorted((data / "motion" / "bvh").glob("*.bvh"))
    assert clips
    results = {clip.name: retarget(clip, robot) for clip in clips}
    for name, result in results.items():
        quality = result.quality
        assert set(quality.faults) <= {"self-collision"}, name
        assert quality.foot_slide_m_s < 0.05, name
        assert len(result.qpos) / result.fps == pytest.approx(result.source.duration_s, abs=0.04)
        if robot.name != "talos":
            assert quality.valid_frames >= 0.99, name
            assert quality.key_point_error_m < 0.1, name


def test_planted_feet_stay_planted_on_the_floor(robot):
    result = retarget(people.squat().motion(), robot)
    assert result.quality.valid
    assert np.ptp(result.qpos[:, 2]) > 0.1
    assert np.abs(foot_heights(robot, result.qpos)).max() < 0.005
    for side in (0, 1):
        assert np.ptp(link_path(robot, result.qpos, "foot", side), axis=0).max() < 0.005


def test_a_walk_neither_floats_nor_sinks_nor_slides_on_a_raised_and_tilted_floor(robot):
    walk = people.walk()
    walk.positions[..., 2] += 0.4 + 0.03 * walk.positions[..., 0]
    result = retarget(walk.motion(), robot)
    heights = foot_heights(robot, result.qpos)
    assert result.qpos[-1, 0] - result.qpos[0, 0] > 1.5
    assert np.abs(heights.min(axis=1)).max() < 0.012
    assert heights.max() > 0.04
    for side, name in enumerate(("left_ankle", "right_ankle")):
        still = np.linalg.norm(np.diff(walk.at(name), axis=0), axis=1) < 1e-6
        planted = (
            np.interp(np.arange(len(heights) - 1) + 0.5, (np.arange(len(still)) + 0.5) * 50 / 30, still) == 1
        )
        speed = (
            np.linalg.norm(np.diff(link_path(robot, result.qpos, "foot", side)[:, :2], axis=0), axis=1) * 50
        )
        assert planted.mean() > 0.3
        assert speed[planted].mean() < 0.02


def test_a_jump_leaves_the_floor_and_lands(g1):
    jump = act(2.0)
    t = np.arange(len(jump.positions)) / jump.fps
    jump.positions[..., 2] += np.maximum(0.3 - 9.81 / 2 * (t - 1) ** 2, 0)[:, None]
    result = retarget(jump.motion(), g1)
    heights = foot_heights(g1, result.qpos).min(axis=1)
    assert result.quality.valid
    assert heights[50] == pytest.approx(0.3 * 0.77, abs=0.04)
    assert np.abs(heights[[0, 25, 75, -1]]).max() < 0.005


@pytest.mark.parametrize(("yaw_deg", "by"), [(180, (0, 0, 0)), (90, (3, -2, 0)), (-133, (2000, 5000, 0))])
def test_the_result_is_the_same_at_any_heading_and_place(robot, yaw_deg, by):
    walk = people.walk()
    ahead, turned = (retarget(person.motion(), robot).qpos for person in (walk, walk.moved(yaw_deg, by)))
    np.testing.assert_allclose(turned[:, 7:], ahead[:, 7:], atol=0.01)
    expected = Person(ahead[:, None, :3], {}, 50).moved(yaw_deg, by).positions[:, 0]
    np.testing.assert_allclose(turned[:, :3], expected, atol=0.002)


def test_a_t_pose_first_frame_changes_nothing(g1, write):
    walk = people.walk().moved(170, (2, 1, 0))
    plain, posed = (
        retarget(write("clip.bvh", people.bvh(walk, t_pose_first=first)), g1) for first in (False, True)
    )
    np.testing.assert_allclose(posed.qpos, plain.qpos, atol=1e-6)


def test_a_spin_is_smooth_through_every_turn(g1):
    result = retarget(act(3, pelvis=lambda t: (0, 0, 360 * t)).motion(), g1)
    assert np.linalg.norm(np.diff(result.qpos[:, 3:7], axis=0), axis=1).max() < 0.1
    assert result.quality.key_point_error_m < 0.04


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("manner", [{}, {"up": "mirrored y"}, {"names": "numbered", "up": "z"}], ids=str)
def test_raising_a_hand_raises_the_same_hand(robot, write, side, manner):
    path = write("clip.bvh", people.bvh(people.raise_hand(("left", "right")[side]), **manner))
    top = retarget(path, robot).qpos[50:51]
    raised, other, shoulder = (
        link_path(robot, top, *where)[0, 2]
        for where in (("wrist", side), ("wrist", 1 - side), ("shoulder", side))
    )
    assert raised > shoulder + 0.15
    assert other < shoulder - 0.2


def test_joints_recover_from_their_limits(robot):
    def wound_up(t):
        return -360 * np.clip(t / 2 - 0.5, 0, 1), -65, 0

    qpos = retarget(act(5, shoulder=wound_up).motion(), robot).qpos
    low, high = robot.limits.T
    assert ((qpos[:, 7:] >= low) & (qpos[:, 7:] <= high)).all()
    assert np.ptp(qpos[:, 7:], axis=0).max() > 2
    np.testing.assert_allclose(qpos[-1, 7:], qpos[0, 7:], atol=0.05)


def test_smooth_input_gives_smooth_output_and_noise_is_kept_out(robot):
    person = people.squat(left_shoulder=lambda t: (-80 * swell(t), -60, 0))
    clean = retarget(person.motion(), robot).quality
    shaken = person.positions + np.random.default_rng(0).normal(0, 0.01, person.positions.shape)
    noisy = retarget(Motion.from_joints(shaken, JOINTS, 30), robot).quality
    assert clean.jerk_rad_s3 < 100
    assert noisy.jerk_rad_s3 < 300
    assert clean.jumps == noisy.jumps == 0
    assert noisy.valid


@pytest.mark.parametrize("fps", [30, 50, 120])
def test_speed_limits_hold_when_the_person_is_faster_than_the_robot(built_in, fps):
    talos = built_in("talos")
    flail = act(2, shoulder=lambda t: (-140 * swell(t, 0.7), -60, 0))
    qpos = retarget(flail.motion(), talos, fps=fps).qpos
    speeds = np.abs(np.diff(qpos[:, 7:], axis=0)) * fps / talos.speed_limits
    assert len(qpos) == 2 * fps + 1
    assert 0.9 < speeds.max() <= 1


def test_an_arm_sent_through_the_body_stays_outside_it(robot):
    through = act(2, shoulder=lambda t: (-12, -78 - 30 * swell(t), 0))
    assert np.abs(through.at("left_wrist")[30, 1]) < 0.05
    result = retarget(through.motion(), robot)
    assert min(data.contact.dist.min(initial=0) for data in frames(robot, result.qpos)) > -0.01


def offer(height_m):
    """A person who holds out their right hand from 0.7 s on."""

    def lift(t):
        return -(30 + 80 * (height_m - 1.1)) * swell(np.minimum(t, 0.7), 1.4), -80, 0

    return act(2, right_shoulder=lift, right_elbow=lambda t: (0, 0, -50))


def test_a_short_robot_meets_a_hand_where_it_is_in_the_world(g1):
    person, hands = offer(1.25), np.full((61, 2, 3), np.nan)
    hands[30:, 1] = goal = [0.5, -0.15, 1.25]
    free, reaching = retarget(person.motion(), g1), retarget(person.motion(), g1, hands=hands)
    assert np.linalg.norm(mark_path(g1, free.qpos[-1:], PALM, 1) - goal) > 0.2
    assert np.linalg.norm(mark_path(g1, reaching.qpos[50:], PALM, 1) - goal, axis=1).max() < 0.02
    assert reaching.quality.valid
    assert reaching.quality.jumps == 0


def test_in_a_pair_the_robot_shakes_the_partners_hand(robot):
    person = offer(1.1)
    x, y, _ = person.at("right_wrist")[-1]
    partner = person.moved(180, (2 * x + 0.12, 2 * y, 0))
    result = retarget(person.motion().with_partner(partner.motion()), robot)
    assert (
        np.linalg.norm(
            mark_path(robot, result.qpos[-20:], PALM, 1) - partner.at("right_wrist")[-1], axis=1
        ).max()
        < 0.08
    )
    assert not result.quality.faults


def test_the_trunk_keeps_clear_of_the_partners(robot):
    person = act(1).motion()
    paired = person.with_partner(act(1).moved(180, (0.17, 0, 0)).motion())
    targets = make_targets([paired], robot)
    assert "touching the partner's trunk" in measure(retarget(person, robot).qpos, targets, robot)[0].faults
    assert not retarget(paired, robot).quality.faults


def test_a_batch_on_threads_gives_what_each_clip_gives_alone(g1):
    motions = [person.motion() for person in (people.walk(8, 24), act(0), people.squat(), people.walk(6, 60))]
    targets = make_targets(motions, g1)
    together = solve(targets, g1, threads=2)
    np.testing.assert_array_equal(together, solve(targets, g1, threads=1))
    for motion, clip in zip(motions, targets.time.clips, strict=True):
        np.testing.assert_allclose(together[clip], retarget(motion, g1).qpos, atol=0.01)


@pytest.mark.parametrize(("fps", "held"), [(10, 2), (50, 6)])
def test_candidates_carry_on_from_a_committed_state(robot, fps, held):
    committed = retarget(people.squat(30).moved(15, (0.06, 0.03, 0)).motion(), robot, fps=fps).qpos[
        fps // 2 :
    ][:held]
    committed[:, 3:7] *= -1
    lifts = np.linspace(0, 50, 16)
    candidates = [
        act(0.9, 10, left_shoulder=lambda t, a=a: (-a * swell(t, 1.8), -70, 0)).motion() for a in lifts
    ]
    targets = make_targets(candidates, robot, fps)
    qpos = solve(targets, robot, committed)
    for clip, quality in zip(targets.time.clips, measure(qpos, targets, robot), strict=True):
        np.testing.assert_array_equal(qpos[clip][:held], committed)
        assert np.abs(np.diff(qpos[clip, 3:7], axis=0)).max() < 0.2
        assert not quality.faults
        assert quality.jumps == 0
    first = qpos[targets.time.clips[0]]
    for term, side in ((HEEL, 0), (TOE, 1)):
        assert np.ptp(mark_path(robot, first[held - 1 :], term, side), axis=0).max() < 0.01
    reach = link_path(robot, qpos[targets.time.starts[1:] - 1], "wrist", 0)[:, 0]
    assert reach[-1] - reach[0] > 0.15


def test_windows_solved_one_after_another_have_smooth_seams(g1):
    person = people.squat(seconds=3, left_shoulder=lambda t: (-80 * swell(t), -60, 0))
    whole = retarget(person.motion(), g1)
    qpos = whole.qpos[:6]
    for first in range(0, 61, 6):
        window = Motion.from_joints(person.positions[first : first + 28 : 3], JOINTS, 10)
        qpos = np.vstack([qpos, solve(make_targets([window], g1), g1, qpos[-6:])[6:16]])
    rolled = measure(qpos, make_targets([Motion.from_joints(person.positions[:70], JOINTS, 30)], g1), g1)[0]
    assert rolled.valid
    assert rolled.jerk_rad_s3 < 150


def test_bad_history_and_hands_are_refused(g1):
    motion = act(1).motion()
    targets = make_targets([motion], g1)
    for history in (np.zeros((2, 5)), np.full((2, 36), np.nan), np.zeros((99, 36))):
        with pytest.raises(RapportError, match="history must be"):
            solve(targets, g1, history)
    with pytest.raises(RapportError, match="31 frames × 2 × 3"):
        retarget(motion, g1, hands=np.zeros((5, 2, 3)))


def test_depth_camera_handshakes_meet_the_partners_hand(data, g1):
    motions = [read_motion(path) for path in sorted((data / "motion" / "pairs").glob("*/handshake*.npz"))]
    targets = make_targets(motions, g1)
    qpos = solve(targets, g1)
    palms = np.array([mark_path(g1, qpos, PALM, side) for side in (0, 1)]).transpose(2, 0, 1)
    misses = np.linalg.norm(palms - targets.hands, axis=0)[targets.reach > 0.95]
    assert len(misses) > 500
    assert np.percentile(misses, 95) < 0.04
    assert np.mean([quality.valid_frames for quality in measure(qpos, targets, g1)]) > 0.98
