import json
import os
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pexpect
import pytest

from rapport.control.humanoid import result, retarget
from rapport.errors import RapportError
from tests.humanoid import people

WALK = people.bvh(people.walk(1))
RAPPORT = str(Path(sys.executable).with_name("rapport"))


@pytest.fixture
def run(rapport):
    return partial(rapport, "retarget")


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_the_three_motion_formats_hold_the_same_motion(run, write, g1):
    write("walk.bvh", WALK)
    status, (line,), _ = run(
        "walk.bvh", "--robot", "g1", "--out", "a.npz", "--format", "pkl", "--format", "CSV", "--json"
    )
    report, ours, gmr = json.loads(line), np.load("a.npz"), pickle.loads(Path("a.pkl").read_bytes())
    assert (status, report["valid"], report["frames"]) == (0, True, 51)
    assert (ours["qpos"].shape, ours["fps"], list(ours["joint_names"])) == ((51, 36), 50, g1.joint_names)
    position, wxyz, joints = np.split(ours["qpos"], [3, 7], axis=1)
    xyzw = np.roll(wxyz, -1, axis=1)
    assert gmr["fps"] == 50
    for key, expected in {"root_pos": position, "root_rot": xyzw, "dof_pos": joints}.items():
        np.testing.assert_array_equal(gmr[key], expected)
    np.testing.assert_allclose(
        np.loadtxt("a.csv", delimiter=","), np.hstack([position, xyzw, joints]), atol=1e-6
    )


def test_options_reach_the_reader_and_the_default_name_has_the_robots(run, write):
    write("walk.bvh", WALK)
    _, (line,), _ = run("walk.bvh", "--fps", 15, "--out-fps", 30, "--height", 1.6, "--json")
    assert json.loads(line)["source"]["height_m"] == 1.6
    assert np.load("walk_g1.npz")["qpos"].shape == (61, 36)


def test_one_bad_file_does_not_end_a_folder(run, write, tmp_path):
    for name, text in {
        "a.bvh": WALK,
        "b.bvh": WALK[:-300],
        "more/a.BVH": WALK,
        "._a.bvh": "",
        "notes.txt": "",
    }.items():
        write(f"clips/{name}", text)
    for _ in range(2):
        status, lines, errors = run("clips", "--out", "clips/robot", "--json")
        assert (status, [json.loads(line)["valid"] for line in lines]) == (2, [True, False, True])
        assert "b.bvh, line" in errors
        assert files_in(tmp_path / "clips" / "robot") == ["a.npz", "more/a.npz"]


def test_files_of_one_name_keep_their_folders(run, write, tmp_path):
    assert run(write("one/a.bvh", WALK), write("two/a.bvh", WALK), "--out", "robot")[0] == 0
    assert files_in(tmp_path / "robot") == ["one/a.npz", "two/a.npz"]


def test_a_folder_shows_progress_in_a_terminal(write, tmp_path, g1):
    write("clips/a.bvh", WALK)
    screen, status = pexpect.run(
        f"{RAPPORT} retarget clips",
        cwd=tmp_path,
        withexitstatus=True,
        timeout=120,
        env=os.environ | {"TERM": "xterm"},
    )
    assert status == 0
    assert b"100%" in screen
    assert b"a_g1.npz" in screen


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cut.bvh", "--out", "old.npz"], "cut.bvh, line"),
        (["gone.bvh"], "gone.bvh: No such file"),
        (["a.bvh", "--robot", "g2"], "no built-in robot"),
        (["a.bvh", "--out", "a.json"], "must end in one of"),
        (["a.bvh", "--out", "a.bvh/a.npz"], "cannot write"),
        (["a.bvh", "--format", "fbx"], "--format"),
        (["a.bvh", "--up", "w"], "--up"),
        (["a.bvh", "--height", "175"], "in metres"),
        (["a.bvh", "--out-fps", "0"], "frame rate"),
        (["a.bvh", "--joint", "left_knee"], "ROLE=NAME"),
        (["a.bvh", "--joint", "left_knee=LeftLag"], "Did you mean 'LeftLeg'"),
        (["a.bvh", "cut.bvh", "--out", "old.npz"], "can hold one clip"),
        (["a.bvh", "a.npy", "--out", "results"], "would both be written"),
        (["pair.npz", "--out", "."], "would replace this human motion"),
        (["a.bvh", "--out", "pair.npz"], "would replace this human motion"),
    ],
    ids=str,
)
def test_bad_input_gets_one_message_and_changes_no_file(run, write, tmp_path, arguments, message):
    for name, text in {"a.bvh": WALK, "a.npy": "", "cut.bvh": WALK[:-300], "old.npz": "kept"}.items():
        write(name, text)
    np.savez("pair.npz", joints=people.JOINTS)
    before = files_in(tmp_path)
    status, lines, errors = run(*arguments)
    assert (status, lines, len(errors.splitlines())) == (2, [], 1)
    assert message in errors
    assert files_in(tmp_path) == before
    assert Path("old.npz").read_text() == "kept"


def test_a_write_that_fails_leaves_the_old_file(g1, write, tmp_path, monkeypatch):
    def fill_the_disk(motion, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setitem(result.WRITERS, ".csv", fill_the_disk)
    path = write("walk.csv", "old")
    with pytest.raises(RapportError, match="No space left"):
        retarget(people.act(0).motion(), g1).save(path)
    assert (files_in(tmp_path), path.read_text()) == (["walk.csv"], "old")


@pytest.mark.parametrize("name", ["film.mp4", "film.gif"])
def test_the_video_shows_the_person_and_the_robot_moving(write, tmp_path, g1, name):
    write("walk.bvh", people.bvh(people.walk(0.4)))
    subprocess.run([RAPPORT, "retarget", "walk.bvh", "--video", name], cwd=tmp_path, check=True)
    reader = imageio_ffmpeg.read_frames(tmp_path / name)
    width, height = next(reader)["size"]
    film = np.array([np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader], int)
    person, robot = np.split(film, 2, axis=2)
    assert len(film) == 11
    assert (person[..., 2] - person[..., 0] > 80).any(axis=(1, 2)).all()
    assert not (robot[..., 2] - robot[..., 0] > 80).any()
    assert (robot.max(axis=-1) < 80).any(axis=(1, 2)).all()
    assert np.abs(robot[-1] - robot[0]).max() > 100


def test_the_python_example_runs(tmp_path):
    example = Path(__file__).parents[2] / "examples" / "retarget_wave.py"
    subprocess.run([sys.executable, example, "wave.npz"], cwd=tmp_path, check=True)
    assert np.ptp(np.load(tmp_path / "wave.npz")["qpos"][:, 7:], axis=0).max() > 1
