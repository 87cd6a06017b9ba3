"""The record: every turn, in SQLite. The retrieval index is built from it."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rapport.errors import RapportError

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE turns (
    id INTEGER PRIMARY KEY, user TEXT NOT NULL, world TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL,
    reply TEXT NOT NULL, outcome TEXT NOT NULL, rho REAL NOT NULL, plan TEXT NOT NULL, trace TEXT NOT NULL
);
CREATE INDEX turns_by_user ON turns (user, time);
CREATE TABLE episodes (
    turn INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE, request TEXT NOT NULL, did TEXT NOT NULL,
    choices TEXT NOT NULL, sentence BLOB NOT NULL, belief BLOB NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Episode:
    """A request that came to a plan."""

    request: str
    did: str
    choices: list[dict[str, Any]]  # each with the `options` that were open, and the one `chosen`
    rho: float
    sentence: np.ndarray  # e
    belief: np.ndarray  # z
    turn: int = 0
    time: float = 0.0


@contextmanager
def storing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise RapportError(f"{path}: {error}. What was stored before has not been changed.") from error


class Record:
    def __init__(self, path: Path) -> None:
        self.path = path
        with storing(path):
            self._db = sqlite3.connect(path, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                self._db.close()
                raise RapportError(
                    f"{path}: a newer Rapport wrote this (format {version}). Upgrade to open it."
                )
            self._db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;" + _SCHEMA * (not version)
            )
            with self._db:  # a plan that was under way when the process died is over
                self._db.execute("UPDATE turns SET outcome = 'stopped' WHERE outcome = 'moving'")

    def add_turn(
        self, user: str, world: str, text: str, turn: dict[str, Any], episode: Episode | None
    ) -> int:
        """`turn` has the reply, outcome, rho, plan and trace. Returns the new turn's id."""
        plan, trace = json.dumps(turn["plan"]), json.dumps(turn["trace"])
        with storing(self.path), self._db:
            row = (user, world, time.time(), text, turn["reply"], turn["outcome"], turn["rho"], plan, trace)
            turn_id = self._db.execute(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row
            ).lastrowid
            if episode:
                vectors = (vector.astype("<f2").tobytes() for vector in (episode.sentence, episode.belief))
                fields = (turn_id, episode.request, episode.did, json.dumps(episode.choices), *vectors)
                self._db.execute("INSERT INTO episodes VALUES (?, ?, ?, ?, ?, ?)", fields)
        return turn_id or 0

    def finish_turn(self, turn_id: int, outcome: str, reply: str) -> None:
        with storing(self.path), self._db:
            self._db.execute(
                "UPDATE turns SET outcome = ?, reply = ? WHERE id = ?", (outcome, reply, turn_id)
            )

    def episodes(self, user: str, since: float, limit: int) -> list[Episode]:
        """The person's latest episodes, oldest first."""
        with storing(self.path):
            rows = self._db.execute(
                "SELECT request, did, choices, rho, sentence, belief, id, time FROM turns JOIN episodes ON id = turn "
                "WHERE user = ? AND time > ? ORDER BY time DESC, id DESC LIMIT ?",
                (user, since, limit),
            ).fetchall()
        return [
            Episode(
                request,
                did,
                json.loads(choices),
                rho,
                np.frombuffer(e, "<f2"),
                np.frombuffer(z, "<f2"),
                *when,
            )
            for request, did, choices, rho, e, z, *when in reversed(rows)
        ]

    def close(self) -> None:
        self._db.close()
