import json
import math
import time
from unittest.mock import patch

from typer.testing import CliRunner

from rapport.ui.cli import app


def says(robot, *lines):
    return [robot.say(line) for line in lines][-1]


def test_what_is_taught_outlives_a_restart_and_is_one_persons(start):
    robot = start(user="p01")
    spot = robot.say("go to x 9, y 5.5").pose[:2]
    for lesson in (
        "this spot is the dock",
        "call the lab my cave",
        "rounds means go to the kitchen and then the library",
        "never go in the bathroom",
        "when I say hurry, full speed",
        "my mug is the blue one",
        "keep it short",
    ):
        turn = robot.say(lesson)
        assert (turn.outcome, turn.pose[:2]) == ("done", spot), turn.reply
    robot.close()
    robot = start(user="p01")
    assert math.dist(robot.say("go to the dock").pose[:2], spot) < 0.3
    turn = robot.say("hurry to my cave")
    assert (turn.place, turn.reply, turn.plan[0]["skill"]) == ("lab", "Done.", "speed")
    turn = robot.say("do the rounds")
    assert ("kitchen" in turn.visited, turn.place) == (True, "library")
    assert robot.say("go to the bathroom").outcome == "declined"
    assert all(word in robot.say("what have I taught you?").reply for word in ("dock", "blue", "bathroom"))
    robot.close()
    robot = start(user="p02")
    assert robot.say("go to my cave").outcome == "declined"
    assert robot.say("go to the bathroom").reply == "I'm in the bathroom."
    assert "nothing" in robot.say("what have I taught you?").reply


def test_a_contradiction_is_raised(robot):
    turn = says(robot, "call the lab my cave", "call the library my cave")
    assert (turn.outcome, "the lab" in turn.reply) == ("asked", True)
    assert says(robot, "no", "go to my cave").place == "lab"
    assert says(robot, "call the library my cave", "yes", "go to my cave").place == "library"


def test_forgetting_by_talking(robot):
    says(robot, "call the lab my cave", "call the kitchen the bunker", "never go in the library")
    assert says(robot, "forget my cave", "go to my cave").outcome == "declined"
    assert robot.say("go to the bunker").place == "kitchen"
    assert robot.say("forget everything I taught you").outcome == "asked"
    assert says(robot, "yes", "go to the library").place == "library"
    assert robot.say("go to the bunker").outcome == "declined"


def test_stop_cannot_be_given_another_meaning(robot):
    assert robot.say("when I say stop, go to the kitchen").outcome in ("declined", "stopped")
    assert robot.say("stop").place == "lobby"


def test_recall(start):
    robot = start()
    with patch("time.time", return_value=time.time() - 86400):
        robot.say("go to the library")
    says(robot, "go to the lab", "go to the office", "north", "go to the lab", "go to the kitchen")
    assert "north office or" in robot.say("why did you ask me that?").reply.replace("the ", "")
    robot.close()
    robot = start()
    assert "the lab" in robot.say("where did you go first?").reply
    assert '"go to the library"' in robot.say("what did I ask yesterday?").reply
    assert "2 times" in robot.say("how many times have you been to the lab?").reply
    assert robot.say("do that again").place == "kitchen"


def test_a_suggestion_waits_for_a_yes_and_fades_when_declined(robot):
    def offers(rounds):
        for _ in range(rounds):
            if "Shall I" in (turn := robot.say("go to the library")).reply:
                assert turn.place == "library"
                yield turn
            robot.say("go to the lobby")

    next(offers(5))
    assert robot.say("yes").place == "lobby"
    next(offers(5))
    assert robot.say("no thanks").place == "library"
    assert not list(offers(6))


def test_show_export_and_forget(start, tmp_path):
    def memory(command, user, *more):
        result = CliRunner().invoke(
            app, ["memory", command, "--user", user, "--home", str(tmp_path / "home"), *more]
        )
        assert result.exit_code == 0, result.exception
        return result.stdout

    for user, name in (("p01", "atlantis"), ("p02", "timbuktu")):
        robot = start(user=user)
        says(robot, f"call the lab {name}", *["go to the office", "the north one"] * 3, f"go to {name}")
        robot.close()
    shown = memory("show", "p01")
    assert all(text in shown for text in ('"call the lab atlantis"', "habit", "usual place"))
    assert len(json.loads(memory("export", "p01"))["turns"]) == 8
    memory("forget", "p01", "--yes")
    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file())
    assert (b"atlantis" in stored, b'"p01"' in stored, b"timbuktu" in stored) == (False, False, True)
    assert start(user="p02").say("go to timbuktu").place == "lab"
