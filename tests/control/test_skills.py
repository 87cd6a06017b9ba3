from pathlib import Path

import pytest

from rapport.control.skills import SkillTable, excess, to_json
from rapport.control.steps import GoTo, If, Move, Repeat, Wait

TABLE = SkillTable()


def test_nested_plans_survive_json():
    plan = (If(target="lab", metres=3, then=(Repeat(times=2, steps=(GoTo(target="lab"), Wait(seconds=1))),)),)
    assert TABLE.plan(to_json(plan)) == plan


@pytest.mark.parametrize(
    "fields",
    [
        {"skill": "fly"},
        {"skill": "move", "forward_m": float("nan")},
        {"skill": "move", "speed": 3},
        {"skill": "go_to"},
        {"skill": "repeat", "times": 2, "steps": [{"skill": "fly"}]},
        "go_to",
    ],
)
def test_the_validator_refuses(fields):
    with pytest.raises(ValueError):
        TABLE.step(fields)


def test_bounds_hold_inside_nesting():
    assert "30 m" in excess((Repeat(times=2, steps=(Move(forward_m=31),)),))
    assert "200 steps" in excess((Repeat(times=20, steps=(Repeat(times=20, steps=(Move(forward_m=1),)),)),))


def test_the_reference_page_is_the_table():
    assert TABLE.reference() in (Path(__file__).parents[2] / "docs/talking.md").read_text()
