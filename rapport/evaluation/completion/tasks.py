"""Tasks, and users' own files of them."""

import csv
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, ValidationInfo, field_validator, model_validator

from rapport.errors import RapportError, choices_hint
from rapport.evaluation.goals import Goal, Words
from rapport.files import MAX_YAML_BYTES, Entry, explain, read_yaml
from rapport.sim.buildings import world_named
from rapport.sim.world import Placement, World

_PAIRS = ("start", "move_m", "speed_m_s", "number")
_LISTS = ("before", "means", "visit", "avoid", "answer", "given", "says")


class Request(Entry):
    say: str = Field(min_length=1)
    means: Words = ()  # what the person has in mind and tells only if asked: places, a side, an amount
    restart: bool = False  # the robot is switched off and on first


class Task(Request):
    name: str = Field(min_length=1)
    domain: str = "own"
    kind: str = ""
    world: str = "office"
    start: Placement | None = None
    before: tuple[
        Annotated[Request, BeforeValidator(lambda v: {"say": v} if isinstance(v, str) else v)], ...
    ] = ()
    ambiguous: bool = False  # a question is called for
    goal: Goal

    @field_validator("world")
    @classmethod
    def _beside_file(cls, name: str, info: ValidationInfo) -> str:
        return (
            str(((info.context or {}).get("folder", Path()) / name).resolve()) if Path(name).suffix else name
        )

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if self.goal == Goal():
            raise ValueError("the goal asks for nothing")
        floor = self.scene().floor
        known = [*floor.rooms, *floor.places]
        for name in self.goal.names:
            if name not in known:
                raise ValueError(
                    f"'{name}' is not a room or a place of {self.world}. {choices_hint(name, known)}"
                )
        if self.start and floor.room_at((self.start[0], self.start[1])) is None:
            raise ValueError(f"start: {list(self.start)} is not in any room")
        return self

    def scene(self) -> World:
        world = world_named(self.world)
        return world.model_copy(update={"start": self.start or world.start})


class TaskFile(Entry):
    tasks: tuple[Task, ...] = Field(min_length=1)


def read_tasks(path: Path) -> list[Task]:
    """From YAML, or from a spreadsheet's CSV."""
    tasks = _from_csv(path) if path.suffix.lower() in (".csv", ".tsv") else read_yaml(path, TaskFile).tasks
    for name, count in Counter(task.name for task in tasks).most_common(1):
        if count > 1:
            raise RapportError(f"{path}: {count} tasks are named '{name}'.")
    return list(tasks)


def _from_csv(path: Path) -> list[Task]:
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise RapportError(f"{path}: the file is over the limit of {MAX_YAML_BYTES // 1_000_000} MB.")
        lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except OSError as error:
        raise RapportError(f"{path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise RapportError(f"{path}: this is not UTF-8 text. Save it as CSV UTF-8.") from error
    for separator in ",;\t":
        rows = csv.reader(lines, delimiter=separator)
        headings = (["_".join(cell.lower().split()) for cell in row] for row in rows)
        if header := next((cells for cells in headings if "say" in cells and len(cells) > 1), None):
            tasks = [_task(header, row, path, rows.line_num) for row in rows if "".join(row).strip()]
            if not tasks:
                raise RapportError(f"{path}: there is no task under the headings.")
            return tasks
    raise RapportError(f"{path}: no row has the heading 'say' and a goal's, such as 'visit'.")


def _task(header: list[str], row: list[str], path: Path, line: int) -> Task:
    if "".join(row[len(header) :]).strip():
        raise RapportError(f"{path}, line {line}: this row has more cells than there are headings.")
    cells = {key: _cell(key, text.strip()) for key, text in zip(header, row, strict=False) if text.strip()}
    goal = {key: cells.pop(key) for key in Goal.model_fields if key in cells}
    try:
        fields = {"name": f"line {line}", "goal": goal} | cells
        return Task.model_validate(fields, context={"folder": path.parent})
    except ValidationError as error:
        raise RapportError(f"{path}, line {line}: {explain(error.errors()[0])}") from error


def _cell(key: str, text: str) -> Any:
    """Several values are parted by bars. A number may have a decimal comma."""
    parts = [part.strip() for part in text.split("|")]
    if key in _PAIRS:
        return [part.replace(",", ".") for part in parts]
    return parts if key in _LISTS else text.replace(",", ".") if key in ("turn_deg", "within_m") else text
