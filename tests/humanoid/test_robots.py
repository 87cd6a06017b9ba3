import hashlib
from pathlib import Path

import numpy as np
import pytest

from rapport import optional_downloads
from rapport.control.humanoid import load_robot, retarget
from rapport.control.humanoid.robots import robot as robots
from rapport.control.humanoid.robots.shapes import capsule_gaps, fit_capsules
from rapport.errors import RapportError
from tests.humanoid import people
from tests.humanoid.replay import link_path

EXAMPLES = Path(__file__).parents[2] / "examples"

# Angles in degrees, a T-pose at rest, several joints in a body, no wrists and no ankle roll.
LIMBS = """
<body name="{s}_arm" pos="0 {y}.17 .4">
  <joint name="{s}_a1" axis="0 1 0"/><joint name="{s}_a2" axis="1 0 0"/><joint name="{s}_a3" axis="0 1 0"/>
  <geom fromto="0 {y}.03 0 0 {y}.22 0"/>
  <body name="{s}_forearm" pos="0 {y}.24 0">
    <joint name="{s}_elbow" axis="0 0 {y}1" range="-140 0"/><geom fromto="0 0 0 0 {y}.26 0"/>
  </body>
</body>
<body name="{s}_thigh" pos="0 {y}.09 -.05">
  <joint name="{s}_h1" axis="0 0 1"/><joint name="{s}_h2" axis="1 0 0"/><joint name="{s}_h3" axis="0 1 0"/>
  <geom fromto="0 0 0 0 0 -.33"/>
  <body name="{s}_shin" pos="0 0 -.33">
    <joint name="{s}_knee" axis="0 -1 0" range="-150 0"/><geom fromto="0 0 0 0 0 -.3"/>
    <body name="{s}_foot" pos="0 0 -.33">
      <joint name="{s}_ankle" axis="0 1 0" range="-60 60"/><geom type="box" size=".1 .04 .02" pos=".03 0 -.03"/>
    </body>
  </body>
</body>"""
STICK = f"""<mujoco><default><joint range="-170 170"/><geom type="capsule" size=".03"/></default><worldbody>
<geom type="plane" size="1 1 1"/><body name="crate" pos="2 0 0"><freejoint/><geom type="box" size=".1 .1 .1"/></body>
<body name="trunk" pos="0 0 1"><geom fromto="0 0 .05 0 0 .5" size=".08"/>
<body name="head" pos="0 0 .6"><joint name="neck"/><geom type="sphere" size=".08"/></body>
{LIMBS.format(s="l", y="+")}{LIMBS.format(s="r", y="-")}
</body></worldbody></mujoco>"""
STICK_YAML = """model: stick.xml
hip: [l_thigh, r_thigh]
knee: [l_knee, r_knee]
foot: [l_foot, r_foot]
shoulder: [l_arm, r_arm]
elbow: [l_forearm, r_forearm]
speed_limits: 12
"""
ICUB_YAML = """model: package://example-robot-data/robots/icub_description/robots/icub.urdf
hip: [l_hip_2, r_hip_2]
knee: [l_lower_leg, r_lower_leg]
foot: [l_foot, r_foot]
shoulder: [l_shoulder_2, r_shoulder_2]
elbow: [l_elbow_1, r_elbow_1]
wrist: [l_wrist_1, r_wrist_1]
hand: [l_hand, r_hand]
"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    for module in (robots, optional_downloads):
        monkeypatch.setattr(module, "cache_dir", lambda name: tmp_path / "cache" / name)


def assert_follows_a_person(robot):
    walk = people.walk(left_shoulder=lambda t: (-120 * people.swell(t, 3), -70, 0))
    result = retarget(walk.motion(), robot)
    assert result.quality.valid
    left, right = (link_path(robot, result.qpos[75:76], "elbow", side)[0] for side in (0, 1))
    assert left[2] > right[2] + 0.1
    assert left[1] > right[1]


def test_built_in_robots_keep_the_makers_joints(robot):
    model = robot.spec().compile()
    assert robot.joint_names == [model.joint(joint).name for joint in range(1, model.njnt)]
    assert model.nq == 7 + {"g1": 29, "h1_2": 27, "talos": 32}[robot.name]
    speeds = dict(zip(robot.joint_names, robot.speed_limits, strict=True))
    knee = {"g1": ("left_knee_joint", 20), "h1_2": ("left_knee_joint", 14), "talos": ("leg_left_4_joint", 7)}
    assert knee[robot.name] in speeds.items()
    assert_follows_a_person(robot)


def test_the_example_adds_a_robot_from_its_urdf(own_cache):
    assert_follows_a_person(load_robot(EXAMPLES / "romeo.yaml"))


def test_a_robot_that_faces_backwards_and_has_y_up_meshes(own_cache, write):
    assert_follows_a_person(load_robot(write("icub.yaml", ICUB_YAML)))


def test_a_robot_from_an_mjcf_scene(own_cache, write):
    write("stick.xml", STICK)
    robot = load_robot(write("stick.yaml", STICK_YAML + "rest: {neck: 0.2}\n"))
    assert_follows_a_person(robot)
    assert (
        retarget(people.walk(1).motion(), robot).qpos[:, 7 + robot.joint_names.index("neck")] == 0.2
    ).all()


def test_a_changed_model_is_prepared_again(own_cache, write):
    write("stick.xml", '<mujoco><include file="parts/body.xml"/></mujoco>')
    write("parts/body.xml", STICK)
    path = write("stick.yaml", STICK_YAML)
    before = load_robot(path).span_m
    write("parts/body.xml", STICK.replace(".17 .4", ".17 .45"))
    assert load_robot(path).span_m == pytest.approx(before + 0.05, abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("l_thigh,", "l_tigh,", "Did you mean 'l_thigh'"),
        ("knee:", "knees:", "line 3: knees: this key is not known"),
        ("[l_foot, r_foot]", "[r_foot, l_foot]", "'r_foot' does not hang from knee 'l_knee'"),
        ("[l_foot, r_foot]", "[crate, r_foot]", "not a part of the same robot"),
        ("speed_limits: 12", "", "no speed limit for 'l_a1'"),
        ("12", "{arm*: 3}", r"'arm\*' matches no joint"),
        ("12", "-1", "speed_limits"),
        ("12", "12\nrest: {nek: 1}", "Did you mean 'neck'"),
        ("stick.xml", "gone.xml", "gone.xml: No such file"),
        ("stick.xml", "stick.yaml", "not a valid MJCF or URDF"),
        ('<joint name="neck"/>', '<joint name="neck" type="ball" range="0 9"/>', "'neck' is not a hinge"),
        ("<worldbody>", '<asset><mesh file="gone.stl"/></asset><worldbody>', "gone.stl is missing"),
    ],
)
def test_a_bad_robot_file_is_refused_with_its_cause(own_cache, write, old, new, message):
    write("stick.xml", STICK.replace(old, new) if "<" in old else STICK)
    with pytest.raises(RapportError, match=message):
        load_robot(write("stick.yaml", STICK_YAML.replace(old, new)))


def test_sides_given_the_wrong_way_round_are_refused(own_cache, write):
    write("stick.xml", STICK)
    swapped = STICK_YAML.replace("[l_", "[R_").replace(" r_", " l_").replace("[R_", "[r_")
    with pytest.raises(RapportError, match=r"\[left, right\]"):
        load_robot(write("stick.yaml", swapped))


def test_an_unknown_robot_suggests_the_nearest():
    with pytest.raises(RapportError, match="Did you mean 'h1_2'"):
        load_robot("h1-2")


def test_a_download_is_checked_and_then_kept(own_cache, write, tmp_path, monkeypatch):
    monkeypatch.setenv("RAPPORT_MIRROR", str(tmp_path / "mirror"))
    wanted = ("maker/models", "abc", "robot", {"meshes/a.stl": hashlib.sha256(b"right").hexdigest()})
    with pytest.raises(RapportError, match="RAPPORT_MIRROR"):
        optional_downloads.fetch(*wanted)
    write("mirror/maker/models/abc/robot/meshes/a.stl", "wrong")
    with pytest.raises(RapportError, match="SHA-256"):
        optional_downloads.fetch(*wanted)
    source = write("mirror/maker/models/abc/robot/meshes/a.stl", "right")
    optional_downloads.fetch(*wanted)
    source.unlink()
    assert (optional_downloads.fetch(*wanted) / "meshes" / "a.stl").read_text() == "right"


def test_capsules_hug_the_shapes_that_they_stand_for():
    half = np.array([0.05, 0.08, 0.2])
    capsules = fit_capsules([np.array(list(np.ndindex(2, 2, 2))) * 2 * half - half])
    rays = np.random.default_rng(0).uniform(-1, 1, (500, 3))
    surface = rays / np.abs(rays).max(axis=1, keepdims=True) * half
    gaps = capsule_gaps(capsules, np.column_stack([surface, surface, np.zeros(500)])).min(axis=0)
    assert gaps.max() < 0.012
    assert gaps.min() > -0.025
