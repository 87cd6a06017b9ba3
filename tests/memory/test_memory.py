import sqlite3
import time
from contextlib import closing

import numpy as np
import pytest

from rapport import RapportError
from rapport.agent.beliefs import unit
from rapport.memory.episodic import EpisodicMemory
from rapport.memory.record import Episode, Record


def teach(robot, answer="the north one", times=3):
    for _ in range(times):
        assert robot.say("go to the office").outcome == "asked"
        robot.say(answer)


def rows(tmp_path, query, name="record.sqlite"):
    with closing(sqlite3.connect(tmp_path / "home" / name)) as database:
        return database.execute(query).fetchall()


def test_one_query_ranks_by_the_belief_aware_score(tmp_path):
    chance = np.random.default_rng(0)
    episodes = [
        Episode(
            "",
            "",
            [],
            chance.uniform(0.6, 1),
            unit(chance.normal(size=768)),
            unit(chance.normal(size=256)),
            at,
            time.time(),
        )
        for at in range(60)
    ]
    with closing(Record(tmp_path / "r.sqlite")) as record, closing(EpisodicMemory(record, "p")) as memory:
        memory.add(*episodes)
        sentence, belief = unit(chance.normal(size=768)), unit(chance.normal(size=256))
        exact = sorted(
            episodes, key=lambda e: -(0.6 * sentence @ e.sentence + 0.4 * 0.9 * e.rho * belief @ e.belief)
        )
        assert [e.turn for e in memory.recall(sentence, belief, 0.9, 5)] == [e.turn for e in exact[:5]]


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
