import csv
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from rapport.errors import RapportError
from rapport.evaluation.studies.design import Study
from rapport.evaluation.studies.export import export
from rapport.evaluation.studies.provenance import check_setup
from rapport.evaluation.studies.referee import check_goals
from rapport.evaluation.studies.schedule import next_order, orders, steps_of
from rapport.evaluation.studies.store import StudyData
from rapport.files import read_yaml
from rapport.sim.world import load_world
from rapport.ui.web.address import Address

EXAMPLE = Path(__file__).parents[2] / "examples" / "study.yaml"


@pytest.fixture
def study(tmp_path):
    """The example, with some changes."""

    def changed(**fields):
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(yaml.safe_load(EXAMPLE.read_text()) | fields))
        design = read_yaml(tmp_path / "study.yaml", Study)
        check_goals(design, load_world(design.robot.world).floor)
        return design

    return changed


@pytest.mark.parametrize("count", range(2, 8))
def test_within_subjects_every_place_and_every_succession_is_balanced(study, count):
    rows = orders(study(conditions=dict.fromkeys("abcdefg"[:count])))
    places = Counter(pair for row in rows for pair in enumerate(row))
    successions = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(set(places.values()))) == (count * count, 1)
    assert (len(successions), len(set(successions.values()))) == (count * (count - 1), 1)


def test_between_subjects_groups_stay_level_and_a_withdrawal_is_made_up(study):
    design, taken = study(design="between", conditions=dict.fromkeys("abc")), []
    for _ in range(9):
        taken.append(next_order(design, taken))
    assert Counter(taken) == {("a",): 3, ("b",): 3, ("c",): 3}
    taken.remove(("b",))
    assert next_order(design, taken) == ("b",)


def test_a_participants_steps_are_the_same_after_a_restart(study):
    first, again = ([step.key for step in steps_of(study(), ("guesses", "asks"), "PACDE")] for _ in range(2))
    assert first == again
    assert len(set(first)) == len(first) == 10


def test_scores_take_reversed_items_into_account(study):
    impressions = study().questionnaires[1]
    answers = {"understood": 4, "watch": 1, "competent": 7, "effort": 0}
    assert impressions.marked(answers)["scores"] == [{"scale": "trust", "score": 4.5, "items": 2}]
    for wrong in (None, 6, "4"):
        with pytest.raises(RapportError, match="question 2"):
            impressions.marked(answers | {"watch": wrong})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"conditions": {"a": {"ablate": "memory"}}}, r"line \d+: conditions.a.ablate.*episodic_memory"),
        ({"conditions": {"a": {"typing": False}}}, "needs `voice_input`"),
        ({"trials": [{"name": "t", "goal": {"visit": "kitchn"}}]}, "Did you mean 'kitchen'"),
        ({"trials": [{"name": "t", "goal": {"stay": True}}]}, "needs a `picture`"),
        ({"trials": [{"name": "t", "picture": "gone.png"}]}, "gone.png is not a picture file"),
        ({"trials": [{"name": "warm-up", "goal": {"visit": "lab"}}]}, "two trials are named"),
        ({"questionnaires": [{"name": "q", "link": "javascript:alert(1)"}]}, "link"),
        ({"name": "../up"}, "name"),
    ],
)
def test_a_faulty_study_file_is_refused_with_its_cause(study, fields, cause):
    with pytest.raises(RapportError, match=cause):
        study(**fields)


def test_a_change_is_reported_once_there_is_a_participant(study, tmp_path):
    data = StudyData(tmp_path)
    assert check_setup(study(reset_memory=False), data)[1] == check_setup(study(), data)[1] == []
    data.enrol(["asks"]).close()
    assert "study.keep_audio was false and is now true" in check_setup(study(keep_audio=True), data)[1]


def test_cells_are_text_and_never_formulas(tmp_path):
    participant, texts = StudyData(tmp_path).enrol(["a"]), ["=1+1", " @SUM(A1)", "-2+3", 'a, "b"\nü']
    for text in texts:
        participant.note("said", {"text": text})
    export([participant], tmp_path)
    with (tmp_path / "events.csv").open(encoding="utf-8", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)][1:] == [
            *(f"'{text}" for text in texts[:3]),
            texts[3],
        ]


def test_any_address_but_loopback_takes_https_and_a_token():
    assert not any(Address(host).secure for host in ("127.0.0.1", "localhost", "::1"))
    assert all(Address(host).secure for host in ("0.0.0.0", "::", "192.0.2.1", "robot.example"))
    named = Address("0.0.0.0", name="robot.example")
    assert [named.answers_to(host) for host in ("robot.example:1", "192.0.2.1", "other.example", "[")] == [
        True,
        True,
        False,
        False,
    ]
