"""Puts what real people said in place of the suite's wording, where it asks for the same thing."""

import random
import re
from pathlib import Path
from typing import Any

from rapport.agent.training.corpora import Row, read_rows
from rapport.errors import RapportError
from rapport.evaluation.completion.tasks import Task

_ROOM_FOR_M = 3.1  # along the hall, from any start
_TRIPS = ("goto", "two_stops", "three_stops")


def spoken_by_people(tasks: list[Task], folder: Path, chance: random.Random) -> tuple[list[Task], int]:
    """Only speakers of the test split, whom the parser was not trained on. Also returns how many were changed."""
    rows = read_rows(folder / "commands.jsonl", "test")
    if not rows:
        raise RapportError(f"{folder / 'commands.jsonl'}: none of its speakers is in the test split.")
    changed = []
    for task in tasks:
        fitting = [fields for row in rows if task.domain == "instruction" and (fields := _fitted(task, row))]
        changed.append(Task.model_validate(task.model_dump() | chance.choice(fitting)) if fitting else task)
    return changed, sum(old is not new for old, new in zip(tasks, changed, strict=True))


def _fitted(task: Task, row: Row) -> dict[str, Any] | None:
    expect, text = row["expect"], row["text"]
    if task.kind == row["kind"] == "move" and 0.2 < abs(expect["forward_m"]) < _ROOM_FOR_M:
        return {"say": text, "goal": {"move_m": (expect["forward_m"], 0)}}
    if task.kind == row["kind"] == "turn" and 10 < abs(expect["turn_deg"]) <= 180:
        side = "left" if expect["turn_deg"] > 0 else "right"
        return {"say": text, "means": side, "goal": {"turn_deg": expect["turn_deg"], "move_m": (0, 0)}}
    targets = expect.get("targets", [])
    plain = expect.get("ordered", True) and not expect.get("avoid") and row.get("source") != "alfred"
    if task.kind in _TRIPS and plain and len(set(targets)) == len(targets) == len(task.goal.visit):
        rooms = dict(
            zip(targets, map(str, task.goal.visit), strict=True)
        )  # the speaker's places become the task's
        return {"say": re.sub("|".join(map(re.escape, targets)), lambda found: rooms[found[0]], text)}
    return None
