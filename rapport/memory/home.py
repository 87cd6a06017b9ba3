"""The folder of stored state: where each thing is kept, its lock, and how to remove a person from it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from rapport.errors import RapportError
from rapport.memory.record import Record, scrub, storing


def thread_of(user: str, world: str) -> str:
    """The name of a conversation among the checkpoints."""
    return json.dumps([user, world])


@dataclass(frozen=True)
class Home:
    folder: Path

    @property
    def record(self) -> Path:
        return self.folder / "record.sqlite"

    @property
    def conversations(self) -> Path:
        return self.folder / "conversations.sqlite"

    def history(self, user: str) -> Path:
        return self.folder / f"history-{_tag(user)}.txt"

    def learned(self, user: str) -> Path:
        return self.folder / f"learned-{_tag(user)}.safetensors"

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock = FileLock(self.folder / "lock", thread_local=False).acquire(timeout=0)
        except Timeout:
            raise RapportError(
                f"{self.folder}: another Rapport is using this folder. Close it, or give another --home."
            ) from None
        except OSError as error:
            raise RapportError(
                f"{self.folder}: this cannot be used as the home folder: {error.strerror}."
            ) from error
        with lock:
            yield

    def open_conversations(self) -> sqlite3.Connection:
        """Checkpoints hold nothing that outlasts a request, so a damaged file is started afresh."""
        with storing(self.conversations):
            database = sqlite3.connect(self.conversations, check_same_thread=False)
            if not _is_sound(database):
                database.close()
                for path in self.folder.glob(f"{self.conversations.name}*"):
                    path.unlink()
                database = sqlite3.connect(self.conversations, check_same_thread=False)
        return database

    def forget(self, user: str) -> None:
        """The record goes last, so that an attempt that was cut short can be made again."""
        with self.locked(), closing(Record(self.record)) as record:
            for path in self.folder.glob(f"*-{_tag(user)}.*"):
                path.unlink()
            with closing(self.open_conversations()) as database, storing(self.conversations):
                for (table,) in database.execute(
                    "SELECT name FROM sqlite_master WHERE type = 'table'"
                ).fetchall():
                    if table in ("checkpoints", "writes"):
                        database.execute(
                            f"DELETE FROM {table} WHERE json_extract(thread_id, '$[0]') = ?", [user]
                        )
                scrub(database)
            record.erase(user)


def _tag(user: str) -> str:
    return hashlib.sha256(user.encode()).hexdigest()[:12]


def _is_sound(database: sqlite3.Connection) -> bool:
    try:
        return bool(database.execute("PRAGMA quick_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        raise
