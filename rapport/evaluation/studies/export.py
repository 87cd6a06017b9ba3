"""A study's data as tidy CSV files: a row for each observation, and a column for each variable."""

import csv
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from rapport.errors import RapportError
from rapport.evaluation.studies.events import Event
from rapport.evaluation.studies.store import Participant
from rapport.files import as_text

Row = dict[str, Any]

_WHERE = ("participant", "condition", "block", "trial")
_TIMES = ("speaking_s", "typing_s", "recognition_s")
COLUMNS = {
    "participants": ("participant", "order", "enrolled", "consented", "finished"),
    "trials": (
        *(*_WHERE, "run", "practice", "started", "ended_by", "success", "scored_by", "time_s"),
        *("turns", "questions", "interventions", "stops", *_TIMES, "mean_rho", "setup"),
    ),
    "events": (
        *(
            *_WHERE,
            "run",
            "time",
            "trial_time_s",
            "kind",
            "text",
            "via",
            "heard",
            "outcome",
            "rho",
            "latency_ms",
        ),
        *(*_TIMES, "details"),
    ),
    "answers": (*_WHERE, "questionnaire", "item", "type", "answer", "value"),
    "scores": (*_WHERE, "questionnaire", "scale", "score", "items"),
}


def export(participants: list[Participant], out: Path) -> dict[str, int]:
    """Returns how many rows each file has."""
    counts = dict.fromkeys(COLUMNS, 0)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name, columns in COLUMNS.items():
            rows = [row | {"participant": one.pseudonym} for one in participants for row in _rows(name, one)]
            with (out / f"{name}.csv").open("w", encoding="utf-8", errors="replace", newline="") as file:
                csv.writer(file).writerows(
                    [columns, *([_cell(row.get(key)) for key in columns] for row in rows)]
                )
            counts[name] = len(rows)
    except OSError as error:
        raise RapportError(f"{error.filename}: {error.strerror}.") from error
    return counts


def trial_rows(participant: Participant) -> Iterator[Row]:
    """One for each run. A run that a crash cut short is `ended_by` interruption, and has no success."""
    for start in participant.of_kind("trial_started"):
        events = participant.of_run(start.data["run"])
        end = next((event for event in events if event.kind == "trial_ended"), None)
        scores = [event.data for event in events if event.kind in ("trial_ended", "scored")]
        said = [event.data for event in events if event.kind == "said"]
        turns = [data for data in said if data["via"] in ("typed", "option", "voice")]
        replies = [event.data for event in events if event.reply]
        rhos = [event.data["rho"] for event in events if event.kind == "reply" and event.data["trace"]]
        yield (
            start.data
            | {
                "started": _clock(start.time),
                "ended_by": "interruption",
                "time_s": end and end.time - start.time,
            }
            | {
                key: data[key]
                for data in scores
                for key in ("ended_by", "success", "scored_by")
                if key in data
            }
            | {key: sum(data.get(key, 0.0) for data in turns) for key in _TIMES}
            | {
                "turns": len(turns),
                "questions": sum(data["outcome"] == "asked" for data in replies),
                "interventions": sum(event.kind == "intervention" for event in events),
                "stops": sum(data["via"] == "button" for data in said),
                "mean_rho": fmean(rhos) if rhos else None,
            }
        )


def _rows(table: str, participant: Participant) -> Iterator[Row]:
    if table == "participants":
        first = {event.kind: _clock(event.time) for event in reversed(participant.events)}
        yield first | {"order": " > ".join(participant.order)}
    elif table == "trials":
        yield from trial_rows(participant)
    elif table == "events":
        starts = {event.data["run"]: event.time for event in participant.of_kind("trial_started")}
        yield from (_event_row(event, starts.get(event.data.get("run"))) for event in participant.events)
    else:
        yield from (
            event.data | row for event in participant.of_kind("answered") for row in event.data[table]
        )


def _event_row(event: Event, start: float | None) -> Row:
    rest = {
        key: value for key, value in event.data.items() if key not in (*COLUMNS["events"], "reply", "step")
    }
    return event.data | {
        "time": _clock(event.time),
        "trial_time_s": start and event.time - start,
        "kind": event.kind,
        "text": event.data.get("text", event.data.get("reply")),
        "details": json.dumps(rest, ensure_ascii=False) if rest else None,
    }


def _clock(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _cell(value: Any) -> Any:
    return (
        int(value)
        if isinstance(value, bool)
        else round(value, 4)
        if isinstance(value, float)
        else as_text(value)
    )
