import math
import random
from collections import Counter
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from rapport import RapportError
from rapport.agent.training.grammar import Grammar
from rapport.evaluation.completion.person import PATIENCE, Person
from rapport.evaluation.completion.tasks import read_tasks
from rapport.evaluation.goals import Evidence, Goal
from rapport.evaluation.suite import VERSION, drawn
from rapport.sim.world import load_world

FLOOR = load_world("office").floor
EXAMPLES = Path(__file__).parents[2] / "examples"


def through(*rooms, reply=""):
    track = [(10 * at, *FLOOR.point_of(room), 0) for at, room in enumerate(rooms)]
    return Evidence(FLOOR, np.array(track), reply)


@pytest.mark.parametrize(
    ("goal", "right", "wrong"),
    [
        ({"visit": ["lab", "kitchen"]}, through("hall", "lab", "kitchen"), through("hall", "kitchen", "lab")),
        ({"visit": "lab"}, through("hall", "lab"), through("lab", "hall", reply="I'm in the lab.")),
        ({"avoid": "hall"}, through("lab", "south office"), through("lab", "hall", "south office")),
        ({"stay": True}, through("lab"), through("lab", "hall", "lab")),
        (
            {"answer": "lab"},
            through("hall", reply="The lab, not the kitchen"),
            through("hall", reply="kitchen, lab"),
        ),
        ({"number": [2, 2]}, through("hall", reply="I saw two of 5"), through("hall", reply="12")),
        (
            {"exists": False},
            through("hall", reply="I saw no bed"),
            through("hall", reply="I could not get in"),
        ),
    ],
)
def test_a_goal_tells_right_from_wrong(goal, right, wrong):
    assert (Goal(**goal).met(right), Goal(**goal).met(wrong)) == (True, False)


def test_a_turn_the_long_way_round_is_wrong():
    def turned(degrees):
        yaws = [math.remainder(yaw, math.tau) for yaw in np.linspace(0, math.radians(degrees), 20)]
        return Evidence(FLOOR, np.array([(at, 2, 5, yaw) for at, yaw in enumerate(yaws)]))

    assert [Goal(turn_deg=90).met(turned(degrees)) for degrees in (92, -270, -90)] == [True, False, False]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("There are two: the north office and the south office. Which one?", "south"),
        ("Sorry, which room did you have in mind?", "south office"),
        ("Where to?", "south office"),
        ("And how many metres would that be?", "two metres"),
        ("Clockwise, or the other direction?", "left"),
        ("Do you want me to go to the lab?", "no"),
        ("Shall I (1) go to the lab, or (2) go to the south office?", "second"),
    ],
)
def test_the_person_answers_only_what_is_asked(question, expected):
    person = Person("off you go", ["south office", "two metres", "left"], FLOOR, random.Random(0))
    person.questions = 1  # only a first answer may be vague
    answer = person.answer(question, (2, 5)).replace(",", "")
    assert [word for word in ("south", "metres", "left", "no", "second") if word in answer.split()] == [
        word for word in ("south", "metres", "left", "no", "second") if word in expected.split()
    ]


def test_the_person_runs_out_of_patience():
    person = Person("go to the office", ["south office"], FLOOR, random.Random(0))
    assert [person.answer("Which one?", (2, 5)) is None for _ in range(PATIENCE + 1)][-2:] == [False, True]


def test_the_suite_has_its_counts_and_not_the_parsers_training_sentences():
    tasks = drawn()[0]
    counts = {
        "instruction": 120,
        "memory": 60,
        "reasoning": 80,
        "dialogue": 40,
        "preference": 50,
        "mixed": 40,
    }
    assert Counter(task.domain for task in tasks) == counts
    trained = {example.text.lower().strip(".?! ") for example in Grammar(0).examples(20_000)}
    assert sum(task.say.lower().strip(".?! ") in trained for task in tasks) <= 0.02 * len(tasks)


def test_the_frozen_split_changes_only_with_the_suites_version():
    tasks = "".join(task.model_dump_json(include={"name", "world", "say"}) for task in drawn()[0])
    assert (VERSION, sha256(tasks.encode()).hexdigest()[:12]) == (1, "52f1848ca569")


def test_real_wording_takes_the_place_of_ours(data):
    ours, theirs = drawn(1)[0], drawn(1, data / "language")[0]
    assert sum(a.say != b.say for a, b in zip(ours, theirs, strict=True)) >= 40


@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_spreadsheet_as_people_save_it(tmp_path, separator):
    clean = tmp_path / "clean.csv"
    clean.write_text("name,say,visit,turn_deg\na,go to the lab,lab,\nb,turn a bit,,22.5\n")
    rows = [["My tasks"], [], ["Name", "SAY", "Visit", "Turn deg"], ["a", "go to the lab", "lab"], ["", ""]]
    saved = tmp_path / "saved.CSV"
    lines = [separator.join(row) for row in [*rows, ["b", "turn a bit", "", "22,5"]]]
    saved.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert read_tasks(saved) == read_tasks(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("say,visit\ngo,lobbby\n", "line 2.*Did you mean 'lobby'"),
        ("say,vist\ngo,lab\n", "vist"),
        ("say,visit\ngo,lab,then this\n", "more cells"),
        ("words,visit\ngo,lab\n", "heading 'say'"),
    ],
)
def test_a_bad_task_file_names_the_cause(tmp_path, text, message):
    (path := tmp_path / "tasks.csv").write_text(text)
    with pytest.raises(RapportError, match=message):
        read_tasks(path)
