"""A study's data. All that there is of a participant lies in one folder, so that removing it erases them."""

import json
import secrets
import shutil
import sqlite3
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rapport.errors import RapportError, choices_hint
from rapport.evaluation.studies.events import Event
from rapport.memory.record import storing

_LETTERS = "ACDEFHJKLMNPRTUVWXY3479"  # none is mistaken for another
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS events (id INTEGER PRIMARY KEY, time REAL, kind TEXT, data TEXT);
CREATE TABLE IF NOT EXISTS frames (run INTEGER, time REAL, poses BLOB);
"""


class Participant:
    """Their events carry the labels of their step and, in a trial, the number of its `run`. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.pseudonym, self._lock = folder, folder.name, threading.Lock()
        with storing(self._path):
            self._db: sqlite3.Connection | None = sqlite3.connect(
                self._path, check_same_thread=False, isolation_level=None
            )
            self._db.executescript(_SCHEMA)
        self.events = [
            Event(at, when, kind, json.loads(data))
            for at, when, kind, data in self._run("SELECT * FROM events")
        ]

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(self.events[0].data["order"])

    @property
    def secret(self) -> str:
        """The key in their link."""
        return (self.folder / "link").read_text()

    def note(self, kind: str, data: Mapping[str, Any], at: float | None = None) -> None:
        row = (at or time.time(), kind)
        for (number,) in self._run(
            "INSERT INTO events VALUES (NULL, ?, ?, ?) RETURNING id", *row, json.dumps(data)
        ):
            self.events.append(Event(number, *row, dict(data)))

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]

    def of_run(self, run: int) -> list[Event]:
        return [event for event in self.events if event.data.get("run") == run]

    def add_frame(self, run: int, poses: bytes) -> None:
        self._run("INSERT INTO frames VALUES (?, ?, ?)", run, time.time(), poses)

    def frames(self, run: int) -> list[tuple[float, bytes]]:
        return self._run("SELECT time, poses FROM frames WHERE run = ? ORDER BY rowid", run)

    def keep_audio(self, wav: bytes) -> str:
        """Returns the file's name within their folder."""
        (self.folder / "audio").mkdir(exist_ok=True)
        name = f"audio/{time.time_ns()}.wav"
        (self.folder / name).write_bytes(wav)
        return name

    def close(self) -> None:
        """Whatever comes after this is dropped."""
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    @property
    def _path(self) -> Path:
        return self.folder / "events.sqlite"

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, storing(self._path):
            return self._db.execute(statement, values).fetchall() if self._db else []


@dataclass(frozen=True)
class StudyData:
    folder: Path

    @property
    def pseudonyms(self) -> list[str]:
        return [link.parent.name for link in self.folder.glob("P*/link")]

    def participants(self) -> list[Participant]:
        """In the order of their enrolment."""
        return sorted(
            (Participant(self.folder / name) for name in self.pseudonyms), key=lambda one: one.events[0].time
        )

    def enrol(self, order: Sequence[str]) -> Participant:
        """Pseudonyms are drawn at random, so that they do not tell who came when."""
        while (folder := self.folder / ("P" + "".join(secrets.choice(_LETTERS) for _ in range(4)))).exists():
            pass
        folder.mkdir(mode=0o700, parents=True)
        participant = Participant(folder)
        participant.note("enrolled", {"order": list(order)})
        (folder / "link.new").write_text(secrets.token_urlsafe(16))
        (folder / "link.new").replace(folder / "link")
        return participant

    def erase(self, pseudonym: str) -> None:
        known = [folder.name for folder in self.folder.glob("P*") if folder.is_dir()]
        if pseudonym not in known:
            hint = choices_hint(pseudonym, known) if known else "There are none."
            raise RapportError(f"{self.folder}: '{pseudonym}' is not a participant. {hint}")
        (self.folder / pseudonym / "link").unlink(missing_ok=True)  # so what a crash leaves is never exported
        shutil.rmtree(self.folder / pseudonym)
