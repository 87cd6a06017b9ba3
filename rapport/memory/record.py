"""The record: one SQLite file with every person's turns and lessons. All else is derived from it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from rapport.errors import RapportError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY, user TEXT NOT NULL, world TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL,
    reply TEXT NOT NULL, outcome TEXT NOT NULL, rho REAL NOT NULL, plan TEXT NOT NULL, trace TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX turns_by_user ON turns (user, time);
CREATE TABLE episodes (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE, request TEXT NOT NULL, did TEXT NOT NULL,
    choices TEXT NOT NULL, asked INTEGER NOT NULL, corrected INTEGER NOT NULL, vectors BLOB NOT NULL
);
CREATE TABLE visits (
    id INTEGER PRIMARY KEY, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, user TEXT NOT NULL,
    world TEXT NOT NULL, time REAL NOT NULL, place TEXT NOT NULL, room TEXT NOT NULL, goal INTEGER NOT NULL
);
CREATE INDEX visits_by_user ON visits (user, world, time);
CREATE INDEX visits_by_turn ON visits (turn);
CREATE TABLE lessons (
    user TEXT NOT NULL, world TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, says TEXT NOT NULL,
    value TEXT NOT NULL, evidence TEXT NOT NULL, PRIMARY KEY (user, world, kind, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_JSON_COLUMNS = ("plan", "trace", "choices", "value", "evidence")
_EXPORTS = {
    "turns": "SELECT id, world, time, text, reply, outcome, rho, plan, trace, reason FROM turns",
    "episodes": "SELECT turn, request, did, choices, asked, corrected FROM episodes JOIN turns ON id = turn",
    "visits": "SELECT turn, world, time, place, room, goal FROM visits",
    "lessons": "SELECT world, kind, key, says, value, evidence FROM lessons",
}
_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


@contextmanager
def storing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        full = getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNWRITABLE
        advice = " Check that the disk has room and can be written to." * full
        raise RapportError(
            f"{path}: {error}.{advice} What was stored before has not been changed."
        ) from error


class Record:
    def __init__(self, path: Path) -> None:
        self.path = path
        with storing(path):
            self._db = sqlite3.connect(path, check_same_thread=False)
            self._db.row_factory = _as_fields
            try:
                version = self.run("PRAGMA user_version")[0]["user_version"]
                if version > FORMAT_VERSION:
                    raise RapportError(
                        f"{path}: a newer Rapport wrote this (format {version}). Upgrade to open it."
                    )
                self._db.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;" + _SCHEMA * (not version)
                )
            except BaseException:
                self._db.close()
                raise

    def run(self, statement: str, *values: Any) -> list[dict[str, Any]]:
        """The rows that a statement gives. One that changes the record belongs inside `writing`."""
        with storing(self.path):
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All of the changes inside are on the disk when it ends, or none is."""
        with storing(self.path), self._db:
            yield

    def end_open_plans(self) -> None:
        """A plan that was under way when the last process died is over."""
        with self.writing():
            self.run("UPDATE turns SET outcome = 'stopped' WHERE outcome = 'moving'")

    def people(self) -> list[str]:
        return [row["user"] for row in self.run("SELECT DISTINCT user FROM turns")]

    def export(self, user: str) -> dict[str, Any]:
        """All that is recorded of one person, but for the vectors, as plain JSON."""
        tables = {name: self.run(f"{query} WHERE user = ?", user) for name, query in _EXPORTS.items()}
        for row in (*tables["turns"], *tables["visits"]):
            row["time"] = datetime.fromtimestamp(row["time"]).astimezone().isoformat(timespec="seconds")
        return {"format": FORMAT_VERSION, "user": user} | tables

    def erase(self, user: str) -> None:
        self.run("PRAGMA secure_delete = ON")
        with self.writing():
            self.run("DELETE FROM lessons WHERE user = ?", user)
            self.run("DELETE FROM turns WHERE user = ?", user)
        with storing(self.path):
            scrub(self._db)

    def close(self) -> None:
        self._db.close()


def scrub(database: sqlite3.Connection) -> None:
    """Rewrite the file and empty its log, so that no deleted row lingers in either."""
    database.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")


def _as_fields(cursor: sqlite3.Cursor, row: tuple[Any, ...]) -> dict[str, Any]:
    names = (column[0] for column in cursor.description)
    return {
        name: json.loads(value) if name in _JSON_COLUMNS else value
        for name, value in zip(names, row, strict=True)
    }
