"""Figures with bootstrap intervals, and the tables that hold them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from rapport.control.humanoid.atomic import replacing

RESAMPLES = 1000
PERCENT, POINT = "{:.1%}", "{:.3g}"


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval, from resampling `count` clips or windows."""

    value: float
    low: float
    high: float
    count: int
    form: str

    def __str__(self) -> str:
        return "{} ({} to {})".format(*map(self.form.format, (self.value, self.low, self.high)))


Row = dict[str, Estimate | None]
Table = dict[str, Row]


def estimate(statistic: Callable[[np.ndarray], float], count: int, form: str = POINT) -> Estimate | None:
    """`statistic` is given the indices of a sample. With nothing to sample, there is no estimate."""
    if not count:
        return None
    samples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.percentile([statistic(sample) for sample in samples], [2.5, 97.5])
    return Estimate(float(statistic(np.arange(count))), float(low), float(high), count, form)


def mean(values: Sequence[float] | np.ndarray, form: str = POINT) -> Estimate | None:
    array = np.asarray(values, float)
    return estimate(lambda sample: array[sample].mean(), len(array), form)


def pooled(
    groups: Sequence[Sequence[float]], form: str = POINT, average: Callable[[np.ndarray], float] = np.mean
) -> Estimate | None:
    """Of every value in the groups. Whole groups are resampled, since one clip's windows are alike."""
    arrays = [np.asarray(group, float) for group in groups if len(group)]
    return estimate(lambda sample: average(np.concatenate([arrays[n] for n in sample])), len(arrays), form)


def markdown(title: str, table: Table) -> str:
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[name, *(str(row.get(column) or "") for column in columns)] for name, row in table.items()]
    return f"\n## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def write_report(folder: Path, about: str, tables: dict[str, Table]) -> None:
    text = f"# Reaction search\n\n{about}\n" + "".join(markdown(*item) for item in tables.items())
    summary = json.dumps({"about": about, "tables": tables}, indent=1, default=_plain)
    for name, content in (("report.md", text), ("summary.json", summary)):
        with replacing(folder / name) as partial:
            partial.write_text(content, "utf-8")


def _plain(figure: Estimate) -> dict[str, float]:
    return {name: value for name, value in asdict(figure).items() if name != "form"}
