import json
import math
import random

import pytest


def test_the_first_conversation(robot):
    question = robot.say("go to the office")
    assert question.reply == "There are two: the north office and the south office. Which one?"
    assert question.rho == pytest.approx(0.24, abs=0.03)
    turn = robot.say("the north one, and uh come back here after")
    assert (turn.outcome, turn.visited) == ("done", ["lobby", "hall", "north office", "hall", "lobby"])
    assert turn.rho > 0.6
    assert math.dist(turn.pose[:2], question.pose[:2]) < 0.15


@pytest.mark.parametrize(
    ("answer", "outcome", "place"),
    [
        ("the second one", "done", "south office"),
        ("south", "done", "south office"),
        ("the nearer", "done", "south office"),
        ("the one next to the meeting room", "done", "north office"),
        ("go to the north office", "done", "north office"),
        ("neither, the lab", "done", "lab"),
        ("never mind", "stopped", "lab"),
        ("go to the kitchen", "done", "kitchen"),
        ("which is nearer?", "answered", "lab"),
        ("the purple one", "asked", "lab"),
    ],
)
def test_answers(robot, answer, outcome, place):
    robot.say("go to x 10, y 3.5")
    assert robot.say("go to the office").outcome == "asked"
    turn = robot.say(answer)
    assert (turn.outcome, turn.place) == (outcome, place)


@pytest.mark.parametrize(
    ("request_", "answers", "step"),
    [
        ("turn 30 degrees", ["oh, left"], {"skill": "turn", "left_deg": 30}),
        ("move forward", ["two feet"], {"skill": "move", "forward_m": 0.6096}),
        ("back up a bit", ["0.3"], {"skill": "move", "forward_m": -0.3}),
        ("turn 45 degrees", ["right"], {"skill": "turn", "left_deg": -45}),
        ("turn a little", ["left", "twenty degrees"], {"skill": "turn", "left_deg": 20}),
        ("I'm hungry", ["yes"], {"skill": "go_to", "target": "kitchen"}),
        ("take me somewhere quiet", ["sure"], {"skill": "go_to", "target": "library"}),
    ],
)
def test_nothing_moves_until_what_is_missing_is_said(robot, request_, answers, step):
    turn = robot.say(request_)
    for answer in answers:
        assert (turn.outcome, robot.simulator.data.time) == ("asked", 0)
        assert turn.rho < 0.6
        turn = robot.say(answer)
    assert (turn.outcome, turn.plan) == ("done", [step])


def test_a_number_in_a_new_command_is_no_answer(robot):
    robot.say("move forward")
    assert robot.say("go to x 2, y 4").plan == [{"skill": "go_to", "target": "(2, 4)"}]


def test_a_move_is_no_answer_to_which_room(start):
    robot = start(world="home")
    robot.say("go to the bedroom")
    assert robot.say("back up a little").reply.startswith("How far")


def test_a_misheard_number_is_not_taken_for_one(robot):
    assert robot.say("Move, breathe feet ahead.").outcome != "done"
    assert robot.simulator.data.time == 0


def test_it_gives_up_after_three_questions(robot):
    outcomes = [robot.say(text).outcome for text in ("go to the office", "hmm", "the office", "I don't know")]
    assert outcomes == ["asked", "asked", "asked", "declined"]


def test_an_aside_leaves_the_question_and_the_rest_of_the_plan(robot):
    robot.say("go to the office and then the library")
    assert robot.say("where are you?").outcome == "answered"
    assert robot.say("north").visited[2:] == ["north office", "hall", "lobby", "library"]


def test_poor_hearing_lowers_rho(robot):
    assert robot.say("go to the lab", heard=0.5).reply == "Shall I go to the lab?"
    assert robot.say("no").outcome == "stopped"
    assert robot.simulator.data.time == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("go to the garage", "don't know where"),
        ("go to the wall", "don't know where"),
        ("go to the lab and then the garage", "garage"),
        ("", "empty"),
        pytest.param("go to the lab " * 7000, "too long", id="100 kB"),
        ("walk 5 km", "limit of 30 m"),
        ("back up 6 metres", "wall"),
        ("go to x 50, y 2", "outside"),
        ("go to (4, 2)", "inside a wall"),
        ("go to the lab at 5 m/s", "1 m/s"),
        ("turn left 90 degrees 500 times", "limit"),
        ("go to the kitchen without going through the hall", "only way"),
        ("go to the kitchen and bring me a mug", "arm"),
        ("go to the lab and do a backflip", "not"),
        ("go back", "not been anywhere"),
    ],
)
def test_what_cannot_be_done_is_declined_and_nothing_moves(robot, text, words):
    turn = robot.say(text)
    assert (turn.outcome, robot.simulator.data.time) == ("declined", 0)
    assert words in turn.reply


@pytest.mark.parametrize(
    "text", ["don't go to (5, 2)", "do not turn left", "never go to the lab", "I was in the lab"]
)
def test_negation_and_remarks_move_nothing(robot, text):
    robot.say(text)
    assert robot.simulator.data.time == 0


def test_a_room_with_no_door_is_declined(start, write_world):
    robot = start(world=write_world(rooms={"den": {"box": [0, 0, 4, 4]}, "vault": {"box": [4, 0, 8, 4]}}))
    turn = robot.say("go to the vault")
    assert (turn.outcome, robot.simulator.data.time) == ("declined", 0)


def test_a_failure_is_reported_as_one(start, write_world):
    rooms = {"den": {"box": [0, 0, 6, 4]}, "vault": {"box": [6, 0, 9, 4]}}
    world = write_world(
        rooms=rooms, doors=[["den", "vault"]], objects=[{"kind": "sofa", "at": [5.5, 2]}], start=[1, 2]
    )
    turn = start(world=world).say("go to the vault and turn around")
    assert (turn.outcome, turn.place) == ("failed", "den")
    assert "blocked" in turn.reply


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("before you go to the lab, visit the library", ["library", "lab"]),
        ("go to the lab, but first the library", ["library", "lab"]),
        (
            "visit the kitchen, the library and the north office in any order",
            ["library", "north office", "kitchen"],
        ),
        ("if the kitchen is less than 5 m away go there, otherwise go to the library", ["library"]),
        ("go to the lab if it takes under a minute, otherwise the library", ["lab"]),
        ("go to the library and back twice", ["library", "library"]),
        ("patrol the library and the storage room", ["library", "storage room"] * 2),
        ("go to the kitchen, no, the lab", ["lab"]),
        ("go to whichever is closer, the lab or the library", ["library"]),
    ],
)
def test_plans_visit_the_right_rooms(robot, text, stops):
    turn = robot.say(text)
    assert (turn.outcome, [room for room in turn.visited if room not in ("lobby", "hall")]) == ("done", stops)


def test_bans_shape_the_route_until_they_are_lifted(start):
    robot = start(world="home")
    robot.say("go to the living room")
    assert robot.say("go to the kitchen but not through the dining room").visited == [
        "living room",
        "hall",
        "kitchen",
    ]
    assert robot.say("stay out of the hall").outcome == "done"
    assert robot.say("go back").visited == ["kitchen", "dining room", "living room"]
    assert robot.say("go to the study").outcome == "declined"
    robot.say("you may go into the hall again")
    assert robot.say("go to the study").place == "study"


def test_again_and_the_other_one(robot):
    robot.say("turn left 30 degrees")
    assert robot.say("do that again").pose[2] == pytest.approx(60, abs=4)
    robot.say("go to the north office")
    assert robot.say("now go to the other one").place == "south office"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("where are you?", "lobby"),
        ("which way are you facing?", "east"),
        ("which is nearer, the lab or the library?", "The library is nearer: 4.0 m"),
        ("how far is the library?", "4.0 m"),
        ("how long would it take to get to the library?", "about 10 s"),
        ("what is next to the lab?", "the south office and the bathroom"),
        ("what can you do?", "go to the kitchen"),
        ("hello", "Hello"),
        ("thanks", "welcome"),
    ],
)
def test_questions(robot, text, words):
    turn = robot.say(text)
    assert turn.outcome == "answered"
    assert words in turn.reply


def test_any_input_is_safe_in_any_state(robot):
    lines = (
        "go to the office|north|both|yes|no|stop|carry on|never mind|again|the other one|turn a bit|two metres|left|"
        "faster|skip the lab|go to the lab instead of the library|then go to the library|avoid the hall|I'm hungry|"
        "you can go in the hall again|go back|what are you doing|which is nearer|\x00|?|🙂|(((|0/0 m|face there|"
        "if you're in the lobby, go to the office, otherwise turn around|patrol both offices|how far is the office"
    ).split("|")
    chance = random.Random(0)
    for _ in range(300):
        turn = robot.say(chance.choice(lines), wait=chance.random() < 0.2)
        assert turn.reply
        assert 0 <= turn.rho <= 1
        json.dumps(turn.to_json(), allow_nan=False)
    assert robot.simulator.contacts == 0


def test_a_seed_fixes_the_result(start, tmp_path):
    first, second = (start(home=tmp_path / name, seed=3).say("go to the meeting room").pose for name in "ab")
    assert first == second
