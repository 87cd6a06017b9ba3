"""`rapport eval` and `rapport eval compare`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from rapport.errors import RapportError
from rapport.ui import options

if TYPE_CHECKING:
    from rapport.evaluation.completion.tasks import Task

_GB_PER_WORKER = 3


def completion(
    context: typer.Context,
    out: Annotated[Path, Option(help="The folder for the results. A run in it goes on.")] = Path(
        "eval-report"
    ),
    quick: Annotated[bool, Option("--quick", help="One task of each kind.")] = False,
    seed: Annotated[int | None, Option(min=0, help="Draw new tasks, in place of the frozen split.")] = None,
    tasks: Annotated[Path | None, Option(help="Your own tasks, in YAML or CSV.")] = None,
    only: Annotated[list[str] | None, Option(help="A domain, a kind or a task's name. Repeatable.")] = None,
    wording: Annotated[Path | None, Option(help="A folder with real people's commands.jsonl.")] = None,
    agent: Annotated[str, Option(help="module:Class, or rapport, idle, random or oracle.")] = "rapport",
    ablate: Annotated[
        list[str] | None, Option(help="Also run without this part, or all. Repeatable.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Local processes. The default is one a core.")] = None,
    ray: Annotated[str | None, Option(help="Run on the Ray cluster at this address.")] = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    config: options.Config = None,
) -> None:
    """Measure task completion."""
    if context.invoked_subcommand:
        return
    from rapport.evaluation.completion.benchmark import benchmark
    from rapport.settings import load_settings

    chosen, source = _tasks(tasks, seed, wording, quick, only or [])
    settings = load_settings(config, seed=seed, llm=llm, llm_url=llm_url)
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 10**9
    workers = workers or max(min(os.cpu_count() or 1, memory_gb // _GB_PER_WORKER), 1)
    summary = benchmark(chosen, source, agent, settings, ablate or [], out, workers, ray)
    for name, row in (*summary["domains"].items(), ("all", summary), *summary["ablations"].items()):
        label = f"without {name}" if name in summary["ablations"] and name != "static" else name
        count, (low, high) = f"{row['completed']}/{row['tasks']}", row["interval"]
        print(f"{label:24} {count:>9} {row['completion_rate']:6.1%}  ({low:.1%} to {high:.1%})")
    if summary["errors"]:
        print(f"{summary['errors']} tasks crashed, and count as failed.")
    print(f"Report: {out / 'report.html'}", file=sys.stderr)


def _tasks(
    path: Path | None, seed: int | None, wording: Path | None, quick: bool, only: list[str]
) -> tuple[list[Task], str]:
    from rapport.evaluation.completion.tasks import read_tasks
    from rapport.evaluation.suite import drawn

    if path and wording:
        raise RapportError("--wording changes the built-in tasks, so it does not go with --tasks.")
    tasks, source = (read_tasks(path), f"Tasks from {path.name}.") if path else drawn(seed, wording)
    for word in only:
        if not any(word in (task.domain, task.kind, task.name) for task in tasks):
            raise RapportError(f"--only {word}: no task has that domain, kind or name.")
    tasks = [task for task in tasks if not only or {task.domain, task.kind, task.name} & set(only)]
    first = {(task.domain, task.kind): task for task in reversed(tasks)}
    return list(reversed(first.values())) if quick else tasks, source


def compare(first: Path, second: Path) -> None:
    """The paired difference in completion, from the first run's folder to the second's."""
    from rapport.evaluation.completion.run import Run
    from rapport.evaluation.completion.summary import grouped, paired

    runs = [Run(first), Run(second)]
    before, after = (grouped(run.results(), "condition").get("full", []) for run in runs)
    if len({run.about()["tasks"] for run in runs}) > 1:
        print("The runs' tasks differ, so they are paired by name.", file=sys.stderr)
    names = {result["name"] for result in before}
    domains = grouped((result for result in after if result["name"] in names), "domain")
    for name, group in (*domains.items(), ("all", after)):
        print(_line(name, paired(before, group)))


def _line(name: str, row: dict[str, Any]) -> str:
    change, low, high = (100 * value for value in (row["difference"], *row["interval"]))
    counts = f"{row['gained']} gained and {row['lost']} lost of {row['tasks']}"
    return f"{name:14} {change:+6.1f} points ({low:+.1f} to {high:+.1f}), {counts}, p = {row['p']:.2g}"
