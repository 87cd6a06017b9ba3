"""The small trained head that reads the encoder's token states and labels each word."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rapport.agent.language.labels import ACTS, KINDS, LINKS, ROLE_TAGS, WORD
from rapport.memory.encoder import STATE_LAYERS, WIDTH, Encoded

LABEL_SIZES = (ROLE_TAGS, 2, len(ACTS), len(LINKS))
_HIDDEN, _DROPOUT = 192, 0.15
_TRIGRAM_BUCKETS, _TRIGRAMS_PER_WORD = 4096, 12


@dataclass(frozen=True)
class Features:
    spans: list[tuple[int, int]]  # each word's characters
    states: Tensor  # words × state
    trigrams: Tensor  # words × _TRIGRAMS_PER_WORD; they still match when a typo splits a word's tokens
    vector: Tensor


class Logits(NamedTuple):
    kind: Tensor
    words: tuple[Tensor, ...]  # one for each of LABEL_SIZES


def features_of(text: str, encoded: Encoded) -> Features:
    words = list(WORD.finditer(text))
    spans, tokens = np.array([word.span() for word in words]), np.array(encoded.offsets).reshape(-1, 2)
    overlap = torch.from_numpy((tokens[:, 0] < spans[:, 1:]) & (tokens[:, 1] > spans[:, :1])).float()
    states = (overlap / overlap.sum(1, keepdim=True).clamp(min=1)) @ encoded.states.float()
    trigrams = torch.tensor([_trigrams(word[0].lower()) for word in words], dtype=torch.int16)
    return Features(
        [word.span() for word in words], states.bfloat16(), trigrams, torch.tensor(encoded.vector)
    )


@lru_cache(maxsize=65536)
def _trigrams(word: str) -> list[int]:
    padded = f"<{'0' if word[-1].isdigit() else word}>"
    grams = [padded[at : at + 3] for at in range(min(len(padded) - 2, _TRIGRAMS_PER_WORD))]
    ids = [1 + zlib.crc32(gram.encode()) % (_TRIGRAM_BUCKETS - 1) for gram in grams]
    return ids + [0] * (_TRIGRAMS_PER_WORD - len(ids))


class Tagger(nn.Module):
    temperature: Tensor

    def __init__(self) -> None:
        super().__init__()
        width = WIDTH * len(STATE_LAYERS)
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.project = nn.Linear(width, 224)
        self.spelling = nn.EmbeddingBag(_TRIGRAM_BUCKETS, 32, padding_idx=0)
        self.context = nn.LSTM(
            256, _HIDDEN, num_layers=2, bidirectional=True, batch_first=True, dropout=_DROPOUT
        )
        self.rescale = nn.LayerNorm(2 * _HIDDEN)
        self.words = nn.Linear(2 * _HIDDEN + 256, sum(LABEL_SIZES))
        self.kind = nn.Sequential(nn.Linear(WIDTH + 2 * _HIDDEN, 256), nn.GELU(), nn.Linear(256, len(KINDS)))
        self.dropout = nn.Dropout(_DROPOUT)
        self.register_buffer("temperature", torch.ones(()))

    def forward(self, batch: list[Features]) -> Logits:
        """All utterances of a batch have the same number of words."""
        states = torch.stack([item.states for item in batch]).float()
        trigrams = torch.cat([item.trigrams for item in batch]).long()
        vectors = torch.stack([item.vector for item in batch]) * WIDTH**0.5
        spelling = self.spelling(trigrams).view(*states.shape[:2], -1)
        words = torch.cat([self.project(self.norm(states)), spelling], dim=-1)
        if self.training:  # blanking whole words teaches it to read a word that it does not know from context
            words = words * (torch.rand(*words.shape[:2], 1) > 0.03)
        words = self.dropout(words)
        hidden = self.dropout(self.rescale(self.context(words)[0]))
        kind = self.kind(torch.cat([self.dropout(vectors), hidden.amax(1)], dim=-1))
        labels = self.words(
            torch.cat([hidden, words], dim=-1)
        )  # the short cut makes rare words easy to learn
        return Logits(kind.float(), labels.float().split(list(LABEL_SIZES), dim=-1))
