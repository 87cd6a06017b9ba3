from pathlib import Path

import pytest

from rapport import RapportError

LIE_DOWN = Path(__file__).parents[2] / "examples/lie_down.yaml"
SKILLS = '''
from typing import Literal
from rapport import skill

@skill("announce {message}")
def announce(robot, message: str):
    """Say something aloud."""
    return f"announcing: {message}"

@skill("flash the light {times}", "flash the {colour} light")
def flash(robot, times: int = 1, colour: Literal["red", "green"] = "red"):
    """Flash a light."""
    return f"{times} {colour}"

@skill("charge ahead")
def charge(robot):
    """Run blindly."""
    robot.drive(60, forward_m_s=9)

@skill("divide by zero")
def divide(robot):
    """Go wrong."""
    return 1 / 0
'''


@pytest.fixture
def skilled(start, tmp_path):
    (tmp_path / "skills.py").write_text(SKILLS)
    return start(skills=tmp_path / "skills.py")


def test_lie_down_lowers_the_body_until_the_next_walk(start):
    robot = start(config=LIE_DOWN)
    turn = robot.say("go to the library and lie down")
    assert (turn.outcome, turn.place) == ("done", "library")
    assert robot.simulator.data.qpos[2] < 0.16
    assert robot.say("go to the lobby").place == "lobby"
    assert robot.simulator.data.qpos[2] > 0.25
    assert robot.say("could you lie down there for 3 seconds").plan == [{"skill": "lie_down", "seconds": 3}]
    assert "lie down" in robot.say("what can you do?").reply


@pytest.mark.parametrize(
    "text",
    ["don't lie down", "slow down", "lie down for two hours", "lie down twice", "sit down", "roll over"],
)
def test_other_words_do_not_run_it(start, text):
    robot = start(config=LIE_DOWN)
    robot.say(text)
    assert robot.simulator.data.time == 0


def test_stop_cancels_it(start, until):
    robot = start(config=LIE_DOWN, live=True)
    robot.say("lie down for four minutes", wait=False)
    until(lambda: robot.simulator.data.qpos[2] < 0.2)
    robot.say("stop")
    assert robot.wait().outcome == "stopped"


def test_arguments_are_typed(skilled):
    assert skilled.say("announce lunch is served").plan == [
        {"skill": "announce", "message": "lunch is served"}
    ]
    assert skilled.say("please flash the light three times").reply.startswith("3 red")
    assert skilled.say("flash the green light").reply.startswith("1 green")


def test_a_skill_cannot_hit_a_wall_or_crash_the_robot(skilled):
    assert skilled.say("charge ahead").outcome == "failed"
    assert skilled.simulator.contacts == 0
    assert "ZeroDivisionError" in skilled.say("divide by zero").reply
    assert skilled.say("turn left").outcome == "done"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "SyntaxError"),
        ("x = 1", "no function"),
        ("from rapport import skill\n@skill('hop')\ndef hop(robot, n): pass", "line 2.*'n' needs a type"),
        ("from rapport import skill\n@skill('hop')\ndef move(robot): pass", "already a skill"),
    ],
)
def test_a_broken_file_is_explained(start, tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source)
    with pytest.raises(RapportError, match=f"bad.py.*{message}"):
        start(skills=tmp_path / "bad.py")
