"""Belief-aware retrieval of one person's episodes, through Chroma.

The score is 0.6 cos(e, eᵢ) + 0.4 c_A ρᵢ cos(z_A, zᵢ). With [eᵢ ; ρᵢ zᵢ] stored, that is the inner product
with [0.6 e ; 0.4 c_A z_A], so one query ranks by it. The index lives in memory and belongs to one φ. It is
built from the record at each start and for each new φ, so it cannot go stale or be damaged.
"""

import time
import uuid
from collections.abc import Sequence
from typing import Any

import chromadb
import numpy as np

from rapport.memory.journal import Episode
from rapport.memory.latent import LatentEncoder

BUFFER_EPISODES, BUFFER_DAYS = 2000, 60
TEXT_WEIGHT, BELIEF_WEIGHT = 0.6, 0.4


class EpisodicMemory:
    def __init__(self, latent: LatentEncoder, episodes: Sequence[Episode]) -> None:
        self.latent = latent
        self._client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
        configuration: Any = {"hnsw": {"space": "ip"}}
        self._index = self._client.create_collection(
            uuid.uuid4().hex, configuration=configuration, embedding_function=None
        )
        self._buffer: dict[str, Episode] = {}
        self.add(episodes)

    @property
    def episodes(self) -> list[Episode]:
        """Oldest first."""
        return list(self._buffer.values())

    def episode(self, turn: int) -> Episode | None:
        return self._buffer.get(str(turn))

    def add(self, episodes: Sequence[Episode]) -> None:
        """An episode that is already there is replaced."""
        new = [episode for episode in episodes if str(episode.turn) not in self._buffer]
        self._buffer |= {str(episode.turn): episode for episode in episodes}
        if not new:
            return
        beliefs = self.latent.embed(np.array([episode.meant for episode in new]))
        self._index.add(
            ids=[str(episode.turn) for episode in new],
            embeddings=np.hstack(
                [[e.sentence for e in new], np.array([[e.rho] for e in new]) * beliefs], dtype=np.float32
            ),
            metadatas=[{"chose": bool(episode.choices)} for episode in new],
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
        """The best matches first. `only_choices` keeps to episodes in which the person made a choice."""
        if not any(episode.choices or not only_choices for episode in self._buffer.values()):
            return []
        query = np.hstack([TEXT_WEIGHT * sentence, BELIEF_WEIGHT * confidence * belief], dtype=np.float32)
        found = self._index.query(
            query[None], n_results=count, where={"chose": True} if only_choices else None, include=[]
        )
        return [self._buffer[key] for key in found["ids"][0] if self._buffer[key].time > oldest_time()]

    def close(self) -> None:
        self._client.delete_collection(self._index.name)


def oldest_time() -> float:
    return time.time() - BUFFER_DAYS * 86400
