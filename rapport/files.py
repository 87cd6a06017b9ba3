"""Users' YAML files, read into typed models, with errors that name the file, the line and the cause."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rapport.errors import RapportError

MAX_YAML_BYTES = 1_000_000


class Entry(BaseModel):
    """A part of a YAML file."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, value: Any) -> Any:
        """Keys in any letter case. A key with nothing after it counts as absent."""
        if not isinstance(value, dict):
            return value
        return {
            str(key).lower().replace("color", "colour"): item
            for key, item in value.items()
            if item is not None
        }


class _StrictLoader(yaml.CSafeLoader):
    """Refuses a repeated key, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml[Model: BaseModel](path: Path, model: type[Model]) -> Model:
    """Read and validate `path`. Validators find the file's folder in their context, as `folder`."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise RapportError(f"{path}: the file is over the limit of {MAX_YAML_BYTES // 1_000_000} MB.")
        raw = path.read_bytes()
        content = yaml.load(raw, _StrictLoader)
        return model.model_validate({} if content is None else content, context={"folder": path.parent})
    except OSError as error:
        raise RapportError(f"{path}: {error.strerror}.") from error
    except yaml.MarkedYAMLError as error:
        at = error.problem_mark.line if error.problem_mark else 0
        text = b"".join(raw.splitlines()[at : at + 1]).decode(errors="replace")
        shown = f", in {text[:60]!r}" * bool(text)  # as a literal, so that a tab or an odd space can be seen
        raise RapportError(
            f"{path}, line {at + 1}: this is not valid YAML: {error.problem}{shown}."
        ) from error
    except yaml.reader.ReaderError as error:
        raise RapportError(f"{path}, byte {error.position}: this is not UTF-8 text.") from error
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the more useful to hear of.
        first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        line = f", line {_line_of(raw, first['loc'])}" if first["loc"] else ""
        raise RapportError(f"{path}{line}: {explain(first)}") from error


def explain(error: Any) -> str:
    """One of pydantic's error records, as `where: why.`"""
    where = ".".join(str(part) for part in error["loc"])
    reason = {
        "extra_forbidden": "this key is not known",
        "model_type": "expected keys with values, as in 'name: value'",
    }.get(error["type"], error["msg"].removeprefix("Value error, "))
    return (f"{where}: " if where else "") + reason + ("" if reason.endswith((".", "?")) else ".")


def as_text(cell: Any) -> Any:
    """For a CSV file. A spreadsheet would take text that opens with one of these for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _line_of(raw: bytes, location: tuple[int | str, ...]) -> int:
    node = yaml.compose(raw, yaml.CSafeLoader)
    line = 0
    for part in location:
        if isinstance(node, yaml.MappingNode):
            key, node = next(((k, v) for k, v in node.value if k.value == str(part)), (None, None))
            line = key.start_mark.line if key else line
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
            node = node.value[part]
            line = node.start_mark.line
    return line + 1
