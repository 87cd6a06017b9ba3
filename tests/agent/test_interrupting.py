"""Talking while the robot walks, on the live clock."""

import pytest


@pytest.fixture
def walking(start, until):
    robot = start(live=True)
    assert robot.say("go to the kitchen and then the lab", wait=False).outcome == "moving"
    until(lambda: robot.simulator.velocity_command[0] > 0)
    return robot


@pytest.mark.parametrize("text", ["stop", "STOP!!", "no no stop please", "wait", "stop and go to the lab"])
def test_stop_zeroes_the_command_before_any_model_runs(walking, text):
    walking.listen(text)
    assert walking.simulator.velocity_command == (0, 0, 0)
    assert walking.wait().outcome == "stopped"
    assert walking.simulator.velocity_command == (0, 0, 0)


def test_a_request_that_a_stop_overtakes_never_starts(robot):
    decide = robot.listen("go to the lab")
    robot.say("stop")
    assert decide()[0].outcome == "stopped"
    assert robot.simulator.data.time == 0


@pytest.mark.parametrize(
    ("text", "goals"),
    [
        ("after that go to the library", ["kitchen", "lab", "library"]),
        ("but first go to the library", ["library", "kitchen", "lab"]),
        ("go to the library instead", ["library"]),
        ("go to the bathroom instead of the lab", ["kitchen", "bathroom"]),
        ("skip the kitchen", ["lab"]),
        ("don't go to the lab", ["kitchen"]),
        ("no, the bathroom", ["bathroom", "lab"]),
        ("slow down", ["kitchen", "lab"]),
        ("what are you doing?", ["kitchen", "lab"]),
        ("go to the garage", ["kitchen", "lab"]),
        ("that's enough", []),
        ("never mind", []),
    ],
)
def test_amending(walking, text, goals):
    walking.say(text, wait=False)
    assert list(walking.status().steps) == [f"go to the {goal}" for goal in goals]


def test_a_paused_plan_resumes_and_a_cancelled_one_does_not(walking):
    walking.say("hold on")
    assert walking.status().steps == ()
    walking.say("carry on", wait=False)
    assert len(walking.status().steps) == 2
    walking.say("cancel that")
    assert walking.say("carry on").outcome == "asked"  # it can only mean "forward", and how far is open


def test_a_question_outlives_an_outcome(start):
    robot = start(live=True)
    robot.say("wait three seconds", wait=False)
    assert robot.say("go to the office").outcome == "asked"
    assert robot.wait().outcome == "done"
    assert robot.say("the second one", wait=False).plan == [{"skill": "go_to", "target": "south office"}]
