"""Matches clauses to users' own skills by their example phrases, with no training."""

import re
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

import numpy as np
from pydantic import ValidationError

from rapport.agent.language.labels import WORD, Clause
from rapport.agent.language.quantities import quantity
from rapport.control.skills import SkillTable, name_of
from rapport.control.speech import Decline
from rapport.control.steps import Step
from rapport.files import explain
from rapport.memory.encoder import SentenceEncoder

_COURTESY = (
    "please|now|and|then|first|next|finally|afterwards|after|that|can|could|would|will|you|just|ok|okay|robot|"
    "hey|uh|um|so|thanks|for me|there|here|i want you to|i'd like you to|also|but|before|otherwise|go ahead"
)
_AROUND = rf"(?:\W|\b(?:{_COURTESY})\b)*"
_ARGUMENT = re.compile(r"\{(\w+)\}")
_NEGATION = re.compile(r"\b(not|never|no|dont|stop|without)\b|n't\b", re.IGNORECASE)
_PLACE = re.compile(r"\b(in|at|to|on|by|near|under) (the|my|your) (?!floor|ground|spot)", re.IGNORECASE)
_UNITS = {"_m": "m", "metres": "m", "meters": "m", "_deg": "deg", "degrees": "deg", "_s": "s", "seconds": "s"}
# Cosines to the nearest example, and how sure each makes a match. Between them the robot asks first.
_SIMILARITIES, _SURENESS = (0.45, 0.58, 0.85, 0.92), (0.0, 0.55, 0.7, 1.0)


@dataclass(frozen=True)
class Claim:
    step: Step
    sureness: float


class SkillMatcher:
    def __init__(self, table: SkillTable, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        self._examples = [(kind, example) for kind in table.added for example in kind.examples]
        self._patterns = [_pattern(example) for _, example in self._examples]
        self._vectors = encoder.phrases([_ARGUMENT.sub("", example) for _, example in self._examples])

    def spelt_out(self, text: str, free_text: bool = False) -> Claim | None:
        """The skill of which `text` is an example, but for courtesies and arguments."""
        for (kind, _), pattern in zip(self._examples, self._patterns, strict=True):
            if match := pattern.fullmatch(text):
                values = {
                    name: _value(kind, name, words, free_text) for name, words in match.groupdict().items()
                }
                if None not in values.values():
                    return Claim(_step(kind, values), 1.0)
        return None

    def claims(self, clauses: list[Clause]) -> dict[str, Claim]:
        """By clause text. A paraphrase can claim only a clause that no built-in skill has."""
        claims = {}
        for clause in clauses:
            claim = self.spelt_out(clause.text, free_text=clause.act == "other")
            if claim is None and clause.act == "other" and not _NEGATION.search(clause.text):
                claim = self._paraphrased(clause.text)
            if claim:
                claims[clause.text] = claim
        return claims

    def _paraphrased(self, text: str) -> Claim | None:
        core = re.sub(rf"^{_AROUND}|{_AROUND}$", "", text, flags=re.IGNORECASE) or text
        spans = [word.span() for word in WORD.finditer(core)]
        pieces = [
            core[spans[at][0] : spans[at + n][1]] for n in range(5, -1, -1) for at in range(len(spans) - n)
        ]
        # An amount says nothing of which skill is meant, and would only dilute the likeness.
        amounts = [
            p for p in pieces if any(quantity(p, unit) is not None for unit in {*_UNITS.values(), "times"})
        ]
        gist = core.replace(amounts[0], "") if amounts else core
        similarities = self._vectors @ self._encoder.phrases([gist.strip()])[0]
        kind, example = self._examples[similarities.argmax()]
        values: dict[str, Any] = {}
        for name in kind.model_fields.keys() - {"skill"}:
            found = (value for piece in pieces if (value := _value(kind, name, piece, False)) is not None)
            if (first := next(found, None)) is not None:
                values[name] = first
        sureness = float(np.interp(similarities.max(), _SIMILARITIES, _SURENESS))
        if f" {_ARGUMENT.sub('', example).strip()} ".lower() in f" {gist} ".lower() and len(gist.split()) < 7:
            sureness = max(sureness, 0.95)  # the example itself, with a word or two round it
        if (_PLACE.search(text) and not _PLACE.search(example)) or (amounts and not values):
            sureness = min(
                sureness, _SURENESS[-2]
            )  # it says where or how much, and the skill would ignore that
        return Claim(_step(kind, values), sureness) if sureness > 0.5 else None


def _pattern(example: str) -> re.Pattern[str]:
    pieces = _ARGUMENT.split(example.strip(" .!?"))
    body = "".join(
        f"(?P<{p}>.+?)" if at % 2 else r"\W+".join(map(re.escape, p.split(" ")))
        for at, p in enumerate(pieces)
    )
    ending = r"\W*" if example.endswith("}") and "please" not in example else _AROUND
    return re.compile(rf"{_AROUND}{body}(?:\W+(?:please|thanks))?{ending}", re.IGNORECASE)


def _value(kind: type[Step], name: str, words: str, free_text: bool) -> Any:
    annotation = kind.model_fields[name].annotation
    if get_origin(annotation) is Literal:
        return next((choice for choice in get_args(annotation) if str(choice).lower() == words.lower()), None)
    if annotation is str:
        return words if free_text else None
    return quantity(words, next((unit for ending, unit in _UNITS.items() if name.endswith(ending)), "times"))


def _step(kind: type[Step], values: dict[str, Any]) -> Step:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        return Decline(
            reason=f"I cannot {name_of(kind).replace('_', ' ')} like that: {explain(error.errors()[0])}"[:300]
        )
