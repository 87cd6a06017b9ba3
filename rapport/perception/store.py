"""Keeps each world's object map in SQLite, from one run to the next."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from rapport.errors import RapportError
from rapport.perception.objects import Appearance, MapObject
from rapport.perception.vocabulary import KINDS

VERSION = 1
_PLAIN = ("number", "seen_at", "resting", "hidden", "clarity", "gone")
_KEPT_SCORES = 24
_NAMES = [kind.name for kind in KINDS]


class MapStore:
    """A map belongs to one world, and to the CLIP model whose vectors it holds."""

    def __init__(self, path: Path, world: str, model: str) -> None:
        self._path, self._key = path, (hashlib.sha256(world.encode()).hexdigest()[:16], model)

    def load(self) -> list[MapObject]:
        if not self._path.exists():
            return []
        with self._open() as database:
            rows = database.execute(
                "SELECT fields, points, embedding FROM objects WHERE world=? AND model=?", self._key
            )
            return [_object(*row) for row in rows]

    def save(self, objects: Iterable[MapObject]) -> None:
        rows = [(*self._key, *_row(one, one.appearance)) for one in objects if one.appearance]
        with self._open() as database:
            database.execute("DELETE FROM objects WHERE world=? AND model=?", self._key)
            database.executemany("INSERT INTO objects VALUES (?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as database, database:
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > VERSION:
                    raise RapportError(
                        f"{self._path}: a newer Rapport wrote this map. Upgrade, or give another --home."
                    )
                if version == 0:
                    database.execute(
                        "CREATE TABLE IF NOT EXISTS objects (world, model, fields, points, embedding)"
                    )
                    database.execute(f"PRAGMA user_version = {VERSION}")
                yield database
        except (sqlite3.Error, ValueError, KeyError) as error:
            raise RapportError(
                f"{self._path}: the object map cannot be used ({error}). Move the file away to start a new one."
            ) from error


def _row(one: MapObject, looks: Appearance) -> tuple[str, bytes, bytes]:
    """Scores are kept by name, so that a map outlasts a change to the vocabulary."""
    best = np.union1d(np.argsort(-looks.scores)[:_KEPT_SCORES], np.argsort(-one.log_odds)[:_KEPT_SCORES])
    fields = {name: getattr(one, name) for name in (*_PLAIN, "studied_from", "called")}
    fields |= {
        "scores": {_NAMES[at]: float(looks.scores[at]) for at in best},
        "rest": float(np.median(looks.scores)),
    }
    fields |= {"colours": looks.colours.tolist(), "weight": looks.weight}
    return json.dumps(fields), one.points.astype("<f4").tobytes(), looks.embedding.astype("<f4").tobytes()


def _object(text: str, points: bytes, embedding: bytes) -> MapObject:
    fields = json.loads(text)
    scores = np.array([fields["scores"].get(name, fields["rest"]) for name in _NAMES])
    return MapObject(
        points=np.frombuffer(points, "<f4").reshape(-1, 3).copy(),
        appearance=Appearance(
            np.frombuffer(embedding, "<f4"), scores, np.array(fields["colours"]), fields["weight"]
        ),
        studied_from=tuple(map(tuple, fields["studied_from"])),
        called=tuple(fields["called"]),
        **{name: fields[name] for name in _PLAIN},
    )
