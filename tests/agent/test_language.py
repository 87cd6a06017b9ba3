import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from rapport.agent.language.assembly import assemble
from rapport.agent.language.labels import WORD, clauses_of
from rapport.agent.language.quantities import quantity, speed
from rapport.agent.training.corpora import is_right, read_rows
from rapport.agent.training.grammar import Grammar
from rapport.app import text_to_plan
from rapport.control.skills import SkillTable, flattened
from rapport.settings import Settings

TABLE = SkillTable()


@pytest.fixture(scope="module")
def read():
    return text_to_plan(Settings())


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("a foot and a half", "m", 0.4572),
        ("two and a half meters", "m", 2.5),
        ("5'6\"", "m", 1.6764),
        ("1,5 m", "m", 1.5),
        ("1,500 mm", "m", 1.5),
        ("1½ m", "m", 1.5),
        ("five feed", "m", 1.524),
        ("3 tiles", "m", None),
        ("a few feet", "m", None),
        ("1/0 m", "m", None),
        ("one eighty", "deg", 180),
        ("three quarters of a turn", "deg", 270),
        ("a minute and a half", "s", 90),
        ("twice", "times", 2),
    ],
)
def test_quantities(text, unit, value):
    assert quantity(text, unit) == value


def test_speeds():
    assert [speed(text) for text in ("0,4 m/s", "half a metre a second", "1.8 km/h")] == [0.4, 0.5, 0.5]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, 999))
def test_any_spelt_number(number):
    assert quantity(f"{num2words(number)} centimetres", "m") == pytest.approx(number / 100)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text(max_size=60))
def test_any_text_gives_a_valid_plan(read, text):
    parsed = read(text)
    assert TABLE.plan(parsed["plan"])
    assert 0 <= parsed["confidence"] <= 1


@pytest.mark.parametrize(
    ("skill", "example"), [(name, example) for name, kind in TABLE.kinds.items() for example in kind.examples]
)
def test_every_documented_example_gives_its_skill(read, skill, example):
    assert skill in [step.skill for step in flattened(TABLE.plan(read(example)["plan"]))]


@pytest.mark.parametrize(
    ("text", "plan"),
    [
        ("turn left, no, right", [{"skill": "turn", "left_deg": -90}]),
        ("turn to your left turn ten degrees to your left", [{"skill": "turn", "left_deg": 10}]),
        ("uh move foward 1,5 m", [{"skill": "move", "forward_m": 1.5}]),
        ("back up 2 feet 6 inches", [{"skill": "move", "forward_m": -0.762}]),
        ("GO TO THE XENOBIOLOGY ANNEX", [{"skill": "go_to", "target": "THE XENOBIOLOGY ANNEX"}]),
        ("don’t go in the bedroom", [{"skill": "avoid", "target": "the bedroom"}]),
        ("pass me the salt", [{"skill": "decline", "reason": "needs an arm"}]),
    ],
)
def test_sloppy_wording(read, text, plan):
    assert read(text)["plan"] == plan


def test_the_grammars_labels_assemble_into_plans():
    grammar, failures = Grammar(1), 0
    for example in (grammar.example() for _ in range(2000)):
        spans = [word.span() for word in WORD.finditer(example.text)]
        assert len(spans) == len(example.labels)
        try:
            assemble(clauses_of(example.text, spans, example.labels))
        except ValueError:  # a random pairing can contradict itself, as in "rush there slowly"
            failures += 1
    assert failures < 20


def test_speakers_left_out_of_training(read, data):
    rows = read_rows(data / "language/commands.jsonl", "validation")
    assert sum(is_right(read(row["text"])["plan"], row) for row in rows) >= 0.97 * len(rows)
