"""A run's folder: what it was made with, and its results so far. An interrupted run goes on from there."""

import hashlib
import json
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import try_to_load_from_cache

import rapport
from rapport.errors import RapportError
from rapport.evaluation.completion.tasks import Task
from rapport.evaluation.completion.workers import Job, Result
from rapport.memory.encoder import MODEL
from rapport.settings import Settings

_LIBRARIES = ("rapport-hri", "torch", "transformers", "mujoco", "langgraph", "chromadb", "numpy")
# A run may go on only if these are as they were.
_FIXED = ("tasks", "agent", "settings", "code", "weights")


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def as_yaml(tasks: Sequence[Task]) -> str:
    fields = [task.model_dump(mode="json", exclude_defaults=True) for task in tasks]
    return yaml.safe_dump({"tasks": fields}, sort_keys=False, default_flow_style=None, allow_unicode=True)


def provenance(tasks: Sequence[Task], source: str, agent: str, settings: Settings) -> dict[str, Any]:
    package = Path(rapport.__file__).parent
    weights = sorted(
        path for root in (package, settings.weights) if root for path in root.rglob("*.safetensors")
    )
    return {
        "source": source,
        "tasks": digest([as_yaml(tasks).encode()]),
        "agent": agent,
        "settings": settings.model_dump(mode="json", exclude={"home", "user", "world"}),
        "code": digest(path.read_bytes() for path in sorted(package.rglob("*.py"))),
        "weights": {path.name: digest([path.read_bytes()]) for path in weights},
        "versions": {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()},
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _revision(model: str) -> str | None:
    """The hub's commit, from the folder that a cached file lies in."""
    if Path(model).is_dir():
        return None
    cached = (try_to_load_from_cache(model, name) for name in ("config.json", "open_clip_config.json"))
    return next((Path(path).parent.name for path in cached if isinstance(path, str)), None)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self._log, self._about = folder, folder / "results.jsonl", folder / "run.json"

    def begin(self, about: dict[str, Any], tasks: Sequence[Task]) -> None:
        if self._log.is_file() and self._log.stat().st_size:
            if changed := [key for key in _FIXED if self.about().get(key) != about[key]]:
                raise RapportError(
                    f"{self.folder}: this holds a run with other {changed[0]}. Give another --out."
                )
            with self._log.open("r+b") as log:
                log.truncate(log.read().rfind(b"\n") + 1)  # a line that was cut short
        self._about.write_text(json.dumps(about, indent=1))
        (self.folder / "tasks.yaml").write_text(as_yaml(tasks), encoding="utf-8")
        self._log.touch()

    def note_models(self, settings: Settings) -> None:
        """At the end, when all that the tasks needed has been downloaded."""
        models = {name: _revision(name) for name in (MODEL, settings.vision.sam, settings.vision.clip)}
        self._about.write_text(json.dumps(self.about() | {"models": models}, indent=1))

    def about(self) -> dict[str, Any]:
        return dict(self._read(self._about, json.loads))

    def results(self) -> list[Result]:
        rows = self._read(self._log, lambda text: [json.loads(line) for line in text.split("\n")[:-1]])
        return sorted(rows, key=lambda row: (row["condition"] != "full", row["condition"], row["name"]))

    def add(self, job: Job, result: Result) -> None:
        task = job.task.model_dump(include={"name", "domain", "kind", "world", "ambiguous"})
        with self._log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(task | {"condition": job.condition} | result) + "\n")

    def _read(self, path: Path, parse: Any) -> Any:
        try:
            return parse(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise RapportError(f"{path}: this is not part of a run of rapport eval: {error}") from error
