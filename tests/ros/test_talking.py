"""The whole product over the bridge."""

import math
import socket
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rapport.errors import RapportError
from rapport.settings import load_settings
from rapport.ui.cli import app
from tests.ros.conftest import FLAT, PATIENT
from tests.ros.maps import pixels_of, save_map


@pytest.fixture
def talk(serve, start, stack):
    def begin(world=None, **robot):
        go1 = serve(**robot)
        talker = start(ros=PATIENT | {"url": go1.url}, world=world)
        stack.callback(talker.close)
        return go1, talker

    return begin


def told(robot, line):
    """How sure the parser is does not matter here."""
    turn = robot.say(line)
    return robot.say("yes") if turn.outcome == "asked" else turn


def test_a_stock_go1_goes_to_taught_spots_and_names_what_it_lacks(talk):
    go1, robot = talk(version=1, lidar=False, position=None, least_m_s=0.2)
    for line in ("this spot is the dock", "walk forward one metre", "go to the dock"):
        assert told(robot, line).outcome == "done"
    assert math.dist(go1.simulator.pose().xy, (1, 1.5)) < 0.15
    for line, lacks in {
        "go to the kitchen": "no map and no lidar",
        "what do you see?": "camera",
        "walk forward as far as you can": "lidar",
        "shake my hand": "/skeleton",
    }.items():
        turn = told(robot, line)
        assert (turn.outcome, lacks in turn.reply) == ("declined", True), turn.reply
    go1.bridge.close()
    assert told(robot, "turn left").outcome == "failed"
    assert "could not send a stop" in robot.say("stop").reply


def test_a_room_that_is_taught_on_a_bare_map_is_kept_out_of(talk, tmp_path):
    go1, robot = talk(save_map(tmp_path, *pixels_of(FLAT.floor)), navigator=True)
    hall = robot.status().place
    for line in (
        "call this room the lobby",
        "go to x 5.5, y 1.5",
        "go to x 2, y 4.2",
        "stay out of the lobby",
    ):
        assert told(robot, line).outcome == "done", line
    assert len(go1.navigator.goals) == 2
    turn = told(robot, "go to x 5.5, y 1.5")
    assert (turn.outcome, hall in turn.visited, len(go1.navigator.goals)) == ("done", False, 2)


def test_a_rule_that_only_a_lidar_could_keep_is_declined(talk, write_world):
    go1, robot = talk(write_world(**FLAT.model_dump(mode="json")), navigator=True, lidar=False)
    turn = told(robot, "go to the kitchen, but not through the study")
    assert (turn.outcome, "lidar" in turn.reply, go1.navigator.goals) == ("declined", True, [])


def test_a_map_is_not_used_without_a_position_on_it(talk, capsys, monkeypatch):
    monkeypatch.setitem(PATIENT, "timeout_s", 2)
    _, robot = talk("home", position=None)
    assert "The map is not used" in capsys.readouterr().err
    assert "no position on the map" in told(robot, "go to the kitchen").reply


def doctor(url, tmp_path, timeout_s=30):
    (config := tmp_path / "settings.yaml").write_text(f"ros: {{timeout_s: {timeout_s}}}")
    result = CliRunner().invoke(app, ["doctor", "--ros", url, "--config", str(config)])
    lines = (line.split(":")[0].split(maxsplit=1) for line in result.stdout.splitlines())
    return result, {name: verdict for verdict, name in lines}


def test_the_doctor_lists_what_there_is_and_sends_nothing(serve, tmp_path):
    go1 = serve(lidar=False, navigator=True, stamped=True)
    result, found = doctor(go1.url, tmp_path)
    assert {found[name] for name in ("Bridge", "Velocity", "Navigator")} == {"ok"}
    assert {found[name] for name in ("Lidar", "Camera", "Skeleton")} == {"missing"}
    assert "TwistStamped" in result.stdout
    assert go1.commands == []


def test_the_doctor_gives_up_on_silence(serve, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"ws://127.0.0.1:{mute.getsockname()[1]}"
        assert "did not answer" in doctor(url, tmp_path, 0.3)[0].stdout
    result, found = doctor(url, tmp_path)
    assert (result.exit_code, found, "refused" in result.stdout) == (1, {"Bridge": "PROBLEM"}, True)
    go1 = serve()
    go1.bridge._work = lambda client: None
    assert "answered nothing" in doctor(go1.url, tmp_path, 2)[0].stdout


def test_a_robot_with_no_odometry_is_refused(serve, start):
    go1 = serve(position=None)
    go1.odometry = "silent"
    with pytest.raises(RapportError, match=r"no odometry comes on /odom.*relay"):
        start(ros={"url": go1.url, "timeout_s": 2})


def test_there_is_no_default_address_or_world():
    example = Path(__file__).parents[2] / "examples" / "turtlebot.yaml"
    assert (load_settings(example).ros.url, load_settings(example).world) == (None, "office")
    settings = load_settings(example, ros="ws://robot:9090")
    assert (settings.world, settings.ros.max_sideways_m_s) == ("unmapped", 0)
    for url in ("robot:9090", "http://robot:9090", "ws://robot:port"):
        with pytest.raises(RapportError, match=r"ros\.url"):
            load_settings(ros=url)


def test_download_names_what_it_could_not_get(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "there").mkdir()
    for name in ("model.safetensors", "open_clip_model.safetensors"):
        (tmp_path / "there" / name).touch()
    (config := tmp_path / "settings.yaml").write_text(
        "vision: {sam: empty, clip: there}\nvoice: {whisper: there}"
    )
    result = CliRunner().invoke(app, ["download", "--config", str(config)])
    assert result.exit_code == 1
    assert "PROBLEM  SAM" in result.stdout
    assert "ok       Whisper" in result.stdout
