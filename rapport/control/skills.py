"""The skill table: the one source of the validator, the LLM's schema, the help and the reference page."""

from collections.abc import Iterable, Iterator
from inspect import cleandoc
from typing import Any

from pydantic.json_schema import models_json_schema

from rapport.control import gesture, sight, speech, steps, teaching
from rapport.control.steps import If, Repeat, Step, Steps

MAX_PLAN_STEPS = 200

_BUILT_IN = [
    kind
    for module in (steps, sight, gesture, speech, teaching)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Step) and kind.__module__ == module.__name__
    if not kind.model_fields["skill"].is_required()
]


def name_of(kind: type[Step]) -> str:
    return str(kind.model_fields["skill"].default)


def summary_of(kind: type[Step]) -> str:
    return " ".join(cleandoc(kind.__doc__ or "").split())


class SkillTable:
    def __init__(self, added: Iterable[type[Step]] = ()) -> None:
        self.added = list(added)
        self.kinds = {name_of(kind): kind for kind in [*_BUILT_IN, *self.added]}

    def step(self, fields: Any) -> Step:
        """Validate one step's JSON. Raises `ValueError`."""
        name = fields.get("skill") if isinstance(fields, dict) else None
        if not isinstance(name, str) or name not in self.kinds:
            raise ValueError(f"{name!r} is not a skill")
        return self.kinds[name].model_validate(fields, context=self)

    def plan(self, items: Iterable[Any]) -> Steps:
        return tuple(self.step(item) for item in items)

    def schema(self) -> dict[str, Any]:
        """JSON Schema definitions, in which `Step` is any skill of the table."""
        references, schema = models_json_schema([(kind, "validation") for kind in self.kinds.values()])
        definitions: dict[str, Any] = schema["$defs"]
        for definition in definitions.values():
            definition["required"] = sorted({"skill", *definition.get("required", [])})
        return definitions | {"Step": {"anyOf": list(references.values())}}

    def reference(self) -> str:
        """The table, in Markdown."""
        rows = ["| Skill | Fields | Meaning | Say |", "|---|---|---|---|"]
        for name, kind in self.kinds.items():
            fields = ", ".join(f"`{key}`" for key in kind.model_fields if key != "skill")
            said = "; ".join(f'"{example}"' for example in kind.examples)
            rows.append(f"| `{name}` | {fields} | {summary_of(kind)} | {said} |")
        return "\n".join(rows)


def to_json(plan: Iterable[Step]) -> list[dict[str, Any]]:
    """Plain JSON, without the fields that are at their defaults."""
    items = []
    for step in plan:
        fields = {"skill": step.skill} | step.model_dump(mode="json", exclude_defaults=True)
        items.append(fields | {key: to_json(inner) for key, inner in branches(step).items()})
    return items


def branches(step: Step) -> dict[str, Steps]:
    """The steps nested in `step`, by field."""
    if isinstance(step, If):
        return {"then": step.then, "otherwise": step.otherwise}
    return {"steps": step.steps} if isinstance(step, Repeat | teaching.Routine | teaching.AtEach) else {}


def flattened(plan: Iterable[Step]) -> Iterator[Step]:
    for step in plan:
        yield step
        for inner in branches(step).values():
            yield from flattened(inner)


def excess(plan: Steps) -> str | None:
    """Why the plan is out of bounds, if it is."""
    reason = next(filter(None, (step.excess() for step in flattened(plan))), None)
    if reason is None and _length(plan) > MAX_PLAN_STEPS:
        return f"That comes to more than my limit of {MAX_PLAN_STEPS} steps"
    return reason


def _length(plan: Steps) -> int:
    return sum(1 + getattr(step, "times", 1) * sum(map(_length, branches(step).values())) for step in plan)
