"""Belief-aware retrieval of one person's episodes, through Chroma.

The score is 0.6 cos(e, eᵢ) + 0.4 c_A ρᵢ cos(z_A, zᵢ). With [eᵢ ; ρᵢ zᵢ] stored, that is the inner product
with [0.6 e ; 0.4 c_A z_A], so one query ranks by it. The index lives in memory and is rebuilt from the
record at each start, so it cannot go stale or be damaged.
"""

import time
import uuid
from typing import Any

import chromadb
import numpy as np

from rapport.memory.record import Episode, Record

BUFFER_EPISODES, BUFFER_DAYS = 2000, 60
_TEXT_WEIGHT, _BELIEF_WEIGHT = 0.6, 0.4


class EpisodicMemory:
    def __init__(self, record: Record, user: str) -> None:
        self._client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
        configuration: Any = {"hnsw": {"space": "ip"}}
        self._index = self._client.create_collection(
            uuid.uuid4().hex, configuration=configuration, embedding_function=None
        )
        self._buffer: dict[str, Episode] = {}
        self.add(*record.episodes(user, _oldest_time(), BUFFER_EPISODES))

    def add(self, *episodes: Episode) -> None:
        if not episodes:
            return
        self._buffer |= {str(episode.turn): episode for episode in episodes}
        self._index.add(
            ids=[str(episode.turn) for episode in episodes],
            embeddings=np.array(
                [np.concatenate([e.sentence, e.rho * e.belief]) for e in episodes], np.float32
            ),
            metadatas=[{"chose": bool(episode.choices)} for episode in episodes],
        )
        if expired := list(self._buffer)[:-BUFFER_EPISODES]:
            self._index.delete(expired)
            for key in expired:
                del self._buffer[key]

    def recall(
        self,
        sentence: np.ndarray,
        belief: np.ndarray,
        confidence: float,
        count: int,
        only_choices: bool = False,
    ) -> list[Episode]:
        """The best matches first. `only_choices` keeps to episodes in which the person chose between places."""
        if not any(episode.choices or not only_choices for episode in self._buffer.values()):
            return []
        query = np.concatenate([_TEXT_WEIGHT * sentence, _BELIEF_WEIGHT * confidence * belief]).astype(
            np.float32
        )
        found = self._index.query(
            query[None], n_results=count, where={"chose": True} if only_choices else None, include=[]
        )
        return [self._buffer[key] for key in found["ids"][0] if self._buffer[key].time > _oldest_time()]

    def close(self) -> None:
        self._client.delete_collection(self._index.name)


def _oldest_time() -> float:
    return time.time() - BUFFER_DAYS * 86400
