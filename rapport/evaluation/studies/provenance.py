"""What a study runs with, so that a change part of the way through does not go unnoticed."""

import hashlib
import json
import platform
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import rapport
from rapport.evaluation.studies.design import Study
from rapport.evaluation.studies.store import StudyData

_PACKAGES = ("rapport-hri", "torch", "transformers", "mujoco", "numpy", "langgraph", "chromadb")
_SHOWN_CHARACTERS = 60


def check_setup(study: Study, data: StudyData) -> tuple[str, list[str]]:
    """Stores the setup. Returns its tag, and how it differs from that of the first participant."""
    now = _setup(study)
    text = json.dumps(now, indent=1, sort_keys=True)
    tag, first = hashlib.sha256(text.encode()).hexdigest()[:8], data.folder / "setup.json"
    (data.folder / f"setup-{tag}.json").write_text(text)
    if not (data.pseudonyms and first.exists()):
        first.write_text(text)
    before = json.loads(first.read_text())
    changed = sorted(key for key in {*before, *now} if before.get(key) != now.get(key))
    return tag, [f"{key} was {_short(before.get(key))} and is now {_short(now.get(key))}" for key in changed]


def _setup(study: Study) -> dict[str, Any]:
    robot, package = study.robot, Path(rapport.__file__).parent
    pictures = [trial.picture for trial in (*study.practice, *study.trials) if trial.picture]
    weights = sorted(robot.weights.glob("*.safetensors")) if robot.weights else []
    own = [Path(robot.world), *robot.skills, *weights, *pictures, *filter(None, [robot.llm.prompt])]
    settings = study.model_dump(mode="json", exclude={"robot": {"home", "user"}})
    return (
        dict(_flat("study", settings))
        | {f"version of {name}": version(name) for name in _PACKAGES}
        | {"version of Python": platform.python_version()}
        | {
            "Rapport's code": _digest(
                path for path in sorted(package.rglob("*")) if "__pycache__" not in path.parts
            )
        }
        | {f"content of {path.name}": _digest([path]) for path in own if path.is_file()}
    )


def _flat(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(f"{key}.{name}", inner)
    else:
        yield key, value


def _digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()[:8]


def _short(value: Any) -> str:
    return "absent" if value is None else json.dumps(value, ensure_ascii=False)[:_SHOWN_CHARACTERS]
