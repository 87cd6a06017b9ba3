"""From results to rates, with their intervals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from rapport.errors import RapportError
from rapport.evaluation.completion.workers import Result


def grouped(results: Iterable[Result], key: str) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[result[key]].append(result)
    return dict(groups)


def summarised(results: Sequence[Result]) -> dict[str, Any]:
    """The first condition's measures, then each domain's, then those of every other condition."""
    (_, first), *others = grouped(results, "condition").items()
    ablations = {name: _with_domains(rows) | {"against_full": paired(first, rows)} for name, rows in others}
    return _with_domains(first) | {"ablations": ablations}


def _with_domains(results: Sequence[Result]) -> dict[str, Any]:
    return measures(results) | {
        "domains": {name: measures(r) for name, r in grouped(results, "domain").items()}
    }


def measures(results: Sequence[Result]) -> dict[str, Any]:
    completed = sum(result["completed"] for result in results)
    turns = [line for result in results for line in result["transcript"] if line["scored"]]
    latencies = [line["latency_ms"] for line in turns if "latency_ms" in line]
    return {
        "tasks": len(results),
        "completed": completed,
        "completion_rate": completed / len(results),
        "interval": [float(end) for end in binomtest(completed, len(results)).proportion_ci(method="wilson")],
        "questions_per_task": _mean(result["questions"] for result in results),
        "needless_questions": _mean(r["questions"] > 0 for r in results if not r["ambiguous"]),
        "missed_questions": _mean(r["questions"] == 0 for r in results if r["ambiguous"]),
        "rho": _mean(line.get("rho") for line in turns),
        "spl": _mean(result.get("spl") for result in results),
        "collisions": sum(result.get("collided", False) for result in results),
        "latency_ms": float(np.median(latencies)) if latencies else None,
        "errors": sum("error" in result for result in results),
    }


def paired(first: Sequence[Result], second: Sequence[Result]) -> dict[str, Any]:
    """The second's completion rate less the first's, on the tasks that both ran, with McNemar's exact test."""
    before = {result["name"]: result["completed"] for result in first}
    changes = np.array([r["completed"] - before[r["name"]] for r in second if r["name"] in before], int)
    if not len(changes):
        raise RapportError("The two runs have no task in common.")
    gained, lost = int(np.sum(changes > 0)), int(np.sum(changes < 0))
    means = np.random.default_rng(0).choice(changes, (2000, len(changes))).mean(1)
    return {
        "tasks": len(changes),
        "difference": float(changes.mean()),
        "interval": np.percentile(means, [2.5, 97.5]).tolist(),
        "gained": gained,
        "lost": lost,
        "p": float(binomtest(gained, gained + lost).pvalue) if gained + lost else 1.0,
    }


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None
