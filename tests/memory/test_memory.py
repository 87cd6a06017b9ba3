import resource
import sqlite3
from contextlib import closing

import pytest

from rapport import RapportError
from rapport.memory.home import Home


def teach(robot, answer="the north one", times=3):
    for _ in range(times):
        assert robot.say("go to the office").outcome == "asked"
        robot.say(answer)


def rows(tmp_path, query, name="record.sqlite"):
    with closing(sqlite3.connect(tmp_path / "home" / name)) as database:
        return database.execute(query).fetchall()


def test_a_habit_outlives_distractors_and_a_restart_and_is_one_persons(start):
    robot = start(user="p01")
    teach(robot)
    for _ in range(10):
        robot.say("go to the south office")
        robot.say("turn left")
    robot.close()
    robot = start(user="p01")
    turn = robot.say("could you head over to the office please")
    assert (turn.outcome, turn.place) == ("done", "north office")
    assert robot.say("go to the south office").place == "south office"
    robot.close()
    assert start(user="p02").say("go to the office").outcome == "asked"


def test_a_correction_breaks_a_habit(robot):
    teach(robot)
    assert robot.say("go to the office").place == "north office"
    assert robot.say("no, the other one").place == "south office"
    teach(robot, "south", times=2)
    assert robot.say("go to the office").place == "south office"


def test_a_correction_mends_the_running_plan_and_marks_the_episode(start, tmp_path):
    robot = start()
    teach(robot)
    robot.close()
    robot = start(live=True)
    assert robot.say("go to the office and then the lab", wait=False).outcome == "moving"
    turn = robot.say("no, I meant the other office", wait=False)
    assert [step["target"] for step in turn.plan] == ["south office", "lab"]
    assert rows(tmp_path, "SELECT request FROM episodes WHERE corrected") == [
        ("go to the office and then the lab",)
    ]


def test_a_usual_amount_is_learned(robot):
    for _ in range(3):
        assert robot.say("move forward").outcome == "asked"
        robot.say("40 cm")
    assert [step["forward_m"] for step in robot.say("move forward").plan] == [0.4]


def test_mixed_answers_make_no_habit(robot):
    for answer in ["north", "south"] * 3:
        teach(robot, answer, times=1)


def test_turns_are_recorded_and_checkpoints_pruned(robot, tmp_path):
    for text in ["hello'); DROP TABLE turns; --", "go to the office", "north", "stop"]:
        robot.say(text)
    assert [row[0] for row in rows(tmp_path, "SELECT outcome FROM turns")][1:] == ["asked", "done", "stopped"]
    assert rows(tmp_path, "SELECT COUNT(*) FROM checkpoints", "conversations.sqlite") == [(1,)]


def test_a_restart_keeps_bans_and_drops_questions_and_plans(start):
    robot = start()
    robot.say("never go into the lab")
    robot.say("I'm hungry")
    robot.close()
    robot = start()
    for text in ("yes", "carry on", "go to the lab"):
        robot.say(text)
    assert robot.simulator.data.time == 0


def test_a_second_process_and_a_newer_format_are_refused(start, tmp_path):
    robot = start()
    with pytest.raises(RapportError, match="another Rapport"):
        start()
    robot.close()
    rows(tmp_path, "PRAGMA user_version = 99")
    with pytest.raises(RapportError, match="newer"):
        start()


def test_damaged_checkpoints_and_weights_are_rebuilt(start, tmp_path):
    robot = start()
    teach(robot)
    robot.close()
    home = Home(tmp_path / "home")
    for path in (home.conversations, home.learned("default")):
        path.write_bytes(b"not what it was" * 1000)
    assert start().say("go to the office").place == "north office"


def test_a_full_disk_is_named_and_loses_nothing(start, tmp_path):
    robot = start()
    robot.say("call the lab my cave")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
    try:
        with pytest.raises(RapportError, match="disk has room"):
            robot.say("call the kitchen the bunker")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert robot.say("go to my cave").place == "lab"
    assert "bunker" not in robot.say("what have I taught you?").reply
    assert rows(tmp_path, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("ablated", ["preferences", "episodic_memory"])
def test_without_a_part_no_habit_forms(start, ablated):
    teach(start(ablate=[ablated]), times=4)


@pytest.mark.parametrize("ablated", ["static", "uncertainty"])
def test_without_uncertainty_it_guesses(start, ablated):
    assert start(ablate=[ablated]).say("go to the office").outcome == "done"
