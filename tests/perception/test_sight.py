"""Conversations that need the camera, with the real models."""

import json
import math
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
import yaml
from PIL import Image

from rapport import Rapport, RapportError

ROOMS = {"lounge": {"box": [0, 0, 4, 3.5]}, "kitchen": {"box": [4, 0, 7, 3.5]}}
RED_CHAIR = {"kind": "chair", "colour": "red", "at": [0.5, 0.5], "yaw_deg": 45}
GREEN_CHAIR = {"kind": "chair", "colour": "green", "at": [3.4, 3], "yaw_deg": -135}
PLANT = {"kind": "plant", "at": [2.6, 3.1]}
TABLE = {"kind": "table", "at": [6.5, 1.75]}
MUG = {"kind": "mug", "colour": "blue", "at": [6.4, 1.6]}
OBJECTS = [RED_CHAIR, GREEN_CHAIR, PLANT, TABLE, MUG]
FLAT = {"rooms": ROOMS, "doors": [["lounge", "kitchen"]], "objects": OBJECTS, "start": [2, 1.7, 0]}


def near(turn, entry):
    return math.dist(turn.pose[:2], entry["at"]) < 1.2


@pytest.fixture(scope="module")
def explorer(tmp_path_factory):
    """One robot that has explored the flat, for the tests that leave its map as it is."""
    folder = tmp_path_factory.mktemp("explored")
    (folder / "flat.yaml").write_text(yaml.safe_dump(FLAT))
    with Rapport(world=folder / "flat.yaml", home=folder / "home") as robot:
        assert robot.say("explore the house").outcome == "done"
        yield robot


def test_a_tour_maps_each_object_once(explorer):
    mapped = explorer.eyes.catalogue.labels()
    assert sorted(mapped) == ["blue mug", "brown table", "green chair", "green plant", "red chair"]
    for entry in OBJECTS:
        assert (
            min(math.dist(one.xy, entry["at"]) for one in mapped.values() if one.name == entry["kind"]) < 0.2
        )
    assert explorer.simulator.contacts == 0


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("what's in the kitchen?", "a brown table and a blue mug in the kitchen"),
        ("how many chairs are in the lounge?", "2 chairs in the lounge"),
        ("how many chairs are in the house?", "2 chairs"),
        ("is there a sofa in the lounge?", "no sofas"),
        ("where did you last see the mug?", "a blue mug on the table in the kitchen"),
        ("where did you last see the ball?", "not seen one"),
        ("how far is the red chair?", "The red chair is"),
    ],
)
def test_questions_are_answered_from_the_map_without_moving(explorer, question, answer):
    before = explorer.simulator.pose()
    turn = explorer.say(question)
    assert (turn.outcome, explorer.simulator.pose()) == ("answered", before)
    assert answer in turn.reply


def test_two_chairs_bring_a_question_and_a_relation_does_not(explorer):
    asked = explorer.say("go to the chair")
    assert asked.outcome == "asked" and asked.rho < 0.6
    assert "red chair" in asked.reply and "green chair" in asked.reply
    assert near(explorer.say("the red one"), RED_CHAIR)
    assert near(explorer.say("go to the chair by the plant"), GREEN_CHAIR)


def test_a_condition_is_settled_by_what_is_there(explorer):
    assert (
        explorer.say("if there is a mug in the kitchen go there, otherwise go to the lounge").place
        == "kitchen"
    )
    assert (
        explorer.say("if there is a ball in the kitchen go there, otherwise go to the lounge").place
        == "lounge"
    )


def test_a_search_for_what_is_not_there_says_where_it_looked(explorer):
    turn = explorer.say("find my red mug")
    assert turn.outcome == "failed"
    assert all(words in turn.reply for words in ("the kitchen", "the lounge", "did not see one"))


def test_a_photo_is_saved(explorer):
    turn = explorer.say("take a photo")
    (path,) = (explorer.settings.home / "photos").iterdir()
    assert str(path) in turn.reply and Image.open(path).size == (1920, 1440)


def test_a_second_chair_found_on_the_way_brings_the_question(start, write_world):
    robot = start(world=write_world(**FLAT))
    assert robot.say("go to the chair").outcome == "asked"
    assert near(robot.say("the green one"), GREEN_CHAIR)


def test_what_is_on_something_that_has_not_been_seen(start, write_world):
    assert "a blue mug on the table" in start(world=write_world(**FLAT)).say("what's on the table?").reply


def test_this_room_is_not_the_building(start, write_world):
    assert start(world=write_world(**FLAT)).say("explore this room").visited == ["lounge"]


def test_the_map_outlives_a_restart_and_follows_a_change(start, write_world):
    with start(world=write_world(**FLAT)) as robot:
        found = robot.say("find my blue mug")
        assert (found.outcome, found.place) == ("done", "kitchen") and near(found, MUG)
    with start(world="home") as robot:
        assert "not seen one" in robot.say("where did you last see the mug?").reply
    robot = start(world=write_world(**FLAT | {"objects": [TABLE]}))
    assert "on the table" in robot.say("where did you last see the mug?").reply
    robot.say("explore the kitchen")
    assert "it had gone" in robot.say("where did you last see the mug?").reply


def test_it_follows_a_person_through_three_rooms(start, write_world):
    rooms = ROOMS | {"study": {"box": [4, 3.5, 7, 7]}}
    person = {"kind": "person", "at": [3, 1.7], "walk": {"to": [[5.5, 6]], "when": "followed"}}
    doors = [["lounge", "kitchen"], ["kitchen", "study"]]
    robot = start(world=write_world(rooms=rooms, doors=doors, objects=[person], start=[1, 1.7, 0]))
    turn = robot.say("follow me for 20 seconds")
    assert (turn.outcome, turn.visited) == ("done", ["lounge", "kitchen", "study"])
    assert robot.simulator.contacts == 0


def test_with_no_one_there_it_does_not_follow(start, write_world):
    turn = start(world=write_world(rooms=ROOMS)).say("follow me")
    assert turn.outcome == "failed" and "do not see anyone" in turn.reply


def test_talk_and_stop_do_not_wait_for_the_models(start, write_world, until):
    robot = start(world=write_world(**FLAT), live=True)
    robot.say("explore the house", wait=False)
    until(lambda: robot.eyes.perception.studied)
    assert robot.say("where are you?").outcome == "answered"
    assert robot.say("stop").outcome == robot.wait().outcome == "stopped"
    time.sleep(0.2)
    assert robot.simulator.velocity_command == (0, 0, 0)


def test_without_the_models_it_says_so_and_still_walks(start, write_world, tmp_path):
    robot = start(world=write_world(**FLAT), vision={"sam": str(tmp_path)})
    before = robot.simulator.pose().xy
    turn = robot.say("find the mug")
    assert turn.outcome == "failed" and "has no file model.safetensors" in turn.reply
    assert math.dist(before, turn.pose[:2]) < 0.02
    assert robot.say("go to the kitchen").place == "kitchen"


def test_walking_by_room_loads_no_vision_model(tmp_path):
    code = (
        f"import json, sys, rapport; robot = rapport.Rapport(home={str(tmp_path)!r}); "
        "print(json.dumps([robot.say('go to the hall').outcome, "
        "*{'open_clip', 'segment_anything'} & set(sys.modules)]))"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", code])) == ["done"]


def test_a_damaged_or_newer_map_is_refused_and_kept(start, tmp_path):
    (path := tmp_path / "home" / "objects.sqlite").parent.mkdir()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RapportError, match="newer Rapport"):
        start()
    path.write_bytes(junk := b"no database" * 100)
    with pytest.raises(RapportError, match=r"objects\.sqlite.*Move the file"):
        start()
    assert path.read_bytes() == junk
