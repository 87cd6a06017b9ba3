"""Runs the tasks that a run's folder still lacks, and reports on all of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from rapport.app import make_interpreter
from rapport.control.custom import load_skills
from rapport.errors import RapportError, choices_hint
from rapport.evaluation.completion.agents import BUILT_IN, agent_class
from rapport.evaluation.completion.report import write_report
from rapport.evaluation.completion.run import Run, provenance
from rapport.evaluation.completion.tasks import Task
from rapport.evaluation.completion.workers import Job, locally, on_ray
from rapport.faculties import Ablation
from rapport.settings import Settings

ABLATIONS = get_args(Ablation)


def benchmark(
    tasks: Sequence[Task],
    source: str,
    agent: str,
    settings: Settings,
    ablate: Sequence[str],
    out: Path,
    workers: int,
    ray_address: str | None = None,
) -> dict[str, Any]:
    """Returns the summary."""
    if agent not in BUILT_IN:
        agent_class(agent)
    if ablate and agent != "rapport":
        raise RapportError("--ablate takes parts out of Rapport's own agent, so it does not go with --agent.")
    for name in set(ablate) - {"all", *ABLATIONS}:
        raise RapportError(f"--ablate {name}: there is no such part. {choices_hint(name, ABLATIONS)}")
    make_interpreter(settings, load_skills(settings.skills))  # a bad setting or a download shows once, here
    run, fields = Run(out), settings.model_dump()
    fields["llm"] |= {"fall_back": False, "cache": settings.llm.cache or (out / "llm-cache").resolve()}
    try:
        out.mkdir(parents=True, exist_ok=True)
        with FileLock(out / ".lock", timeout=0):
            run.begin(provenance(tasks, source, agent, settings), tasks)
            done = {(result["condition"], result["name"]) for result in run.results()}
            jobs = [
                Job(task, condition, agent, fields | ({} if condition == "full" else {"ablate": [condition]}))
                for condition in ("full", *(name for name in ABLATIONS if {name, "all"} & set(ablate)))
                for task in tasks
                if (condition, task.name) not in done
            ]
            with Progress(
                *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
            ) as bar:
                results = on_ray(jobs, ray_address) if ray_address else locally(jobs, workers)
                for job, result in bar.track(results, len(jobs), description="Tasks"):
                    run.add(job, result)
            run.note_models(settings)
            return write_report(run, tasks)
    except Timeout:
        raise RapportError(f"{out}: another run is using this folder.") from None
    except OSError as error:
        raise RapportError(f"{out}: {error.strerror}. What was finished is kept.") from error
