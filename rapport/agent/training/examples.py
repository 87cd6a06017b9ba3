"""One training utterance and its labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rapport.agent.language.labels import ACTS, KINDS, LINKS, WORD, role_id

UNLABELLED = -100


@dataclass
class Word:
    text: str
    glued: bool  # no space stands before it
    role: str
    opens_slot: bool
    clause: int
    act: str
    link: str


@dataclass
class Example:
    text: str
    kind: int
    labels: np.ndarray  # words × (role, opens a clause, act, link)

    @classmethod
    def of(cls, words: list[Word], kind: str) -> Self:
        labels = [
            (role_id(word.role, word.opens_slot), opens, ACTS.index(word.act), LINKS.index(word.link))
            for word, opens in zip(words, np.diff([-1, *(word.clause for word in words)]) > 0, strict=True)
        ]
        text = "".join(" " * (not word.glued) + word.text for word in words).strip()
        if len(WORD.findall(text)) != len(words):  # gluing made one word of two, as in "2" "," "5"
            text = " ".join(word.text for word in words)
        return cls(text, KINDS.index(kind), np.array(labels))

    @classmethod
    def untagged(cls, text: str, kind: str = "task") -> Self:
        return cls(text, KINDS.index(kind), np.full((len(WORD.findall(text)), 4), UNLABELLED))

    @classmethod
    def one_clause(cls, text: str, act: str, kind: str = "task") -> Self:
        example = cls.untagged(text, kind)
        example.labels[:] = (0, 0, ACTS.index(act), 0)
        example.labels[0, 1] = 1
        return example
