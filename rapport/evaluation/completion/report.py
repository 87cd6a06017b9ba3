"""Writes a run's summary.json, results.csv and report.html."""

import base64
import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure

from rapport.agent.beliefs import ASK_BELOW
from rapport.evaluation.completion.run import Run
from rapport.evaluation.completion.summary import grouped, summarised
from rapport.evaluation.completion.tasks import Task
from rapport.evaluation.completion.workers import Result
from rapport.files import as_text

_COLUMNS = "condition name domain kind world completed unmet ambiguous questions spl collided error".split()
_BLUE = "#2b6cb0"


def write_report(run: Run, tasks: Sequence[Task]) -> dict[str, Any]:
    results, about = run.results(), run.about()
    summary = summarised(results) | {"run": about}
    (run.folder / "summary.json").write_text(json.dumps(summary, indent=1))
    with (run.folder / "results.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([_COLUMNS, *([_cell(r.get(key)) for key in _COLUMNS] for r in results)])
    episodes = next(iter(grouped(results, "condition").values()))
    pages = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    page = pages.get_template("report.html").render(
        summary=summary,
        ablation_chart=summary["ablations"] and _ablation_chart(summary),
        rho_chart=summary["rho"] and _rho_chart(episodes),
        episodes=sorted(episodes, key=lambda result: result["completed"]),
        tasks={task.name: task for task in tasks},
        floors={world: task.scene().floor for world, task in {task.world: task for task in tasks}.items()},
    )
    (run.folder / "report.html").write_text(page, encoding="utf-8")
    return summary


def _cell(value: Any) -> Any:
    return as_text(" | ".join(value) if isinstance(value, list) else value)


def _ablation_chart(summary: dict[str, Any]) -> str:
    rows = {"full": summary} | {name.replace("_", " "): row for name, row in summary["ablations"].items()}
    rates = 100 * np.array([row["completion_rate"] for row in rows.values()])
    errors = np.abs(100 * np.array([row["interval"] for row in rows.values()]).T - rates)
    figure = Figure(figsize=(7, 0.8 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    labels = [name if name in ("full", "static") else f"without {name}" for name in rows]
    bars = axes.barh(labels, rates, xerr=errors, color=_BLUE)
    axes.bar_label(bars, fmt="%.1f", label_type="center", color="white")
    axes.set(xlabel="tasks completed (%)", xlim=(0, 100))
    axes.invert_yaxis()
    return _embedded(figure)


def _rho_chart(results: Sequence[Result]) -> str:
    """ρ at each turn of an episode, the lead-up included: every episode in grey, and their mean."""
    domains = grouped(results, "domain")
    figure = Figure(figsize=(11, 2.4), layout="constrained")
    panels = figure.subplots(1, len(domains), sharey=True, squeeze=False)[0]
    for axes, (domain, group) in zip(panels, domains.items(), strict=True):
        curves = [[line["rho"] for line in result["transcript"]] for result in group]
        for curve in curves:
            axes.plot(range(1, len(curve) + 1), curve, ".-", color="0.8", linewidth=0.6, markersize=3)
        turns = range(1, max(map(len, curves)) + 1)
        axes.plot(
            turns, [np.mean([c[at - 1] for c in curves if len(c) >= at]) for at in turns], ".-", color=_BLUE
        )
        axes.axhline(ASK_BELOW, color="firebrick", linestyle="--", linewidth=1)
        axes.set_title(domain, parse_math=False)
        axes.set(xlabel="turn", ylim=(0, 1.03))
        axes.xaxis.get_major_locator().set_params(integer=True)
    panels[0].set_ylabel("ρ")
    return _embedded(figure)


def _embedded(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
