"""Generates labelled utterances from the rules in `grammar/`.

A rule is `name:` with one indented choice a line, which `3*` makes three times as likely.

    {name}       another rule           {name#a}   the same text wherever `#a` stands in one utterance
    (a|b|)       one of these           @kind      what the whole utterance is, if it is not a task
    <act>        starts a clause        ^link      starts a clause, and says how it joins the one before
    [role words] a slot of the clause
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from num2words import num2words

from rapport.agent.language.labels import ACTS, KINDS, LINKS, ROLES, WORD
from rapport.agent.training.examples import Example, Word
from rapport.errors import choices_hint

_CHOICE = re.compile(r"\(([^()]*)\)")
_RULE = re.compile(r"\{(\w+)(#\w)?\}")
_MARK = re.compile(r"(<\w+>|\^\w+|@\w+|\[\w+ |\])")
_WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)")
_SYLLABLES = (
    "ka zor mi bel tra vo nex lu pra dor fen gar hal is jun ko lim mor nu pel qua ros sil tor ul vin wex"
)
_GLUED = re.compile(r" (?=[,.?!;:°]|'s\b)")
_TYPO_RATE, _STUMBLE_RATE = 0.12, 0.08
_RIVALS = 6
_OPEN_ROLES = set("target avoid reference thing name meaning distance diameter angle duration speed".split())
_LITTLE_WORDS = {"the", "to", "a", "my", "in", "and", "I", "you", "is"}


class Grammar:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._bound: dict[str, str] = {}
        self._rules: dict[str, list[str]] = {}
        for file in sorted(Path(__file__).with_name("grammar").glob("*.txt")):
            for line in file.read_text().splitlines():
                if line.startswith(" ") and (match := _WEIGHT.fullmatch(line.strip())):
                    self._rules[next(reversed(self._rules))] += [match[2]] * int(match[1] or 1)
                elif line.endswith(":") and not line.startswith("#"):
                    self._rules[line[:-1]] = []
        pick, between = self._random.choice, self._random.randint
        self._terminals: dict[str, Callable[[], str]] = {
            "small": lambda: self._spelt(between(2, pick([5, 10]))),
            "digits": lambda: str(between(2, 20)),
            "code": lambda: pick(["", "", "b"]) + str(between(10, 420)),
            "fraction": lambda: pick(["0.", "0.", "0,", "."]) + str(between(1, 9)),
            "angle": lambda: self._spelt(pick([90, 45, 180, 30, 5 * between(1, 72), between(1, 120)])),
            "number": self._number,
            "coordinates": self._coordinates,
            "invented": lambda: "".join(self._random.sample(_SYLLABLES.split(), between(2, 3))),
        }

    def example(self, template: str = "{utterance}") -> Example:
        """One utterance, typed or transcribed in one of the ways that people do. Raises `ValueError`."""
        return self._as_said(*self._drawn(template))

    def examples(self, count: int) -> Iterator[Example]:
        """Every other one is the least familiar of several, so that rare wordings get enough examples."""
        seen: Counter[tuple[str, ...]] = Counter()

        def novelty(words: list[Word]) -> float:
            return sum((1 + seen[pair]) ** -2 for pair in _wordings(words)) / (len(words) + 4)

        for at in range(count):
            template = self._random.choice(self._rules["utterance"])
            drawn = [self._drawn(template) for _ in range(_RIVALS if at % 2 else 1)]
            kind, words = max(drawn, key=lambda one: novelty(one[1]))
            seen.update(_wordings(words))
            yield self._as_said(kind, words)

    def _drawn(self, template: str) -> tuple[str, list[Word]]:
        self._bound = {}
        return _read_marks(self._expand(template))

    def _as_said(self, kind: str, words: list[Word]) -> Example:
        if self._random.random() < 0.3:
            words = [word for word in words if word.role or word.text not in ",.?!;:"] or words
        if self._random.random() < _STUMBLE_RATE:
            self._stumble(words)
        if self._random.random() < _TYPO_RATE:
            self._mistype(self._random.choice(words))
        return Example.of(words, kind)

    def _expand(self, text: str) -> str:
        count = 1
        while count:
            text, count = _CHOICE.subn(lambda match: self._random.choice(match[1].split("|")), text)
        return _RULE.sub(self._rule, text)

    def _rule(self, match: re.Match[str]) -> str:
        name = match[1]
        if match[0] in self._bound:
            return self._bound[match[0]]
        if name in self._terminals:
            return self._terminals[name]()
        if name not in self._rules:
            raise ValueError(f"'{name}' is not a rule. {choices_hint(name, self._rules)}")
        text = self._expand(self._random.choice(self._rules[name]))
        while match[2] and text in self._bound.values():
            text = self._expand(self._random.choice(self._rules[name]))
        if match[2]:
            self._bound[match[0]] = text
        return text

    def _spelt(self, value: float) -> str:
        if self._random.random() < 0.5:
            return f"{value:g}"
        text = num2words(value).replace("-", self._random.choice("   -"))
        return text.replace("one hundred", self._random.choice(["one hundred", "a hundred"]))

    def _number(self) -> str:
        between = self._random.randint
        text = self._spelt(
            self._random.choice([between(1, 5), between(1, 12), between(2, 99), between(1, 50) / 10])
        )
        return text.replace(".", self._random.choice("..,"))

    def _coordinates(self) -> str:
        x, y = (f"{self._random.randint(-20, 150) / 10:.{self._random.choice([0, 0, 1])}f}" for _ in "xy")
        forms = [
            "({}, {})",
            "({},{})",
            "x {}, y {}",
            "x {} y {}",
            "x={}, y={}",
            "x = {} and y = {}",
            "{}, {}",
        ]
        lead = self._random.choice(["", "", "", "", "position ", "the point ", "coordinates "])
        # Brackets would be read as a choice, so they stand in as guillemets until the marks are read.
        return lead + self._random.choice(forms).format(x, y).replace("(", "«").replace(")", "»")

    def _stumble(self, words: list[Word]) -> None:
        """A little word is followed by a filler, or is said again, or both."""
        if spots := [at for at, word in enumerate(words[:-1]) if word.text in _LITTLE_WORDS]:
            at, filler = self._random.choice(spots), self._random.choice(["uh", "um", "er"])
            extra = self._random.choice([[filler], [words[at].text], [filler, words[at].text]])
            words[at + 1 : at + 1] = [replace(words[at], text=text, opens_slot=False) for text in extra]

    def _mistype(self, word: Word) -> None:
        text = word.text
        if len(text) > 3 and text.isalpha():
            at = self._random.randrange(1, len(text) - 1)
            letter = self._random.choice("aeioustrnl")
            middle = self._random.choice([text[at + 1], text[at + 1] + text[at], letter + text[at + 1]])
            word.text = (
                text[:at] + self._random.choice([middle, text[at] + text[at : at + 2]]) + text[at + 2 :]
            )


def _wordings(words: list[Word]) -> list[tuple[str, ...]]:
    """Each pair of neighbours, with the role in place of any word that names or measures something."""
    texts = [
        word.role if word.role in _OPEN_ROLES or word.text[-1].isdigit() else word.text for word in words
    ]
    pairs = zip(pairwise(["", *texts]), words, strict=True)
    return [(*pair, word.role, word.act) for pair, word in pairs]


def _read_marks(marked: str) -> tuple[str, list[Word]]:
    kind, role, opens = "task", "", False
    clauses = [["", "next"]]  # each clause's act and link
    placed: list[tuple[str, bool, str, bool, int]] = []
    for piece in _MARK.split(marked.replace("«", "(").replace("»", ")")):
        if not _MARK.fullmatch(piece):
            piece = _GLUED.sub("", " ".join(piece.split()))
            for match in WORD.finditer(piece):
                glued = piece[match.start() - 1] != " " if match.start() else match[0] in ",.?!;:"
                placed.append((match[0], glued, role, opens, len(clauses) - 1))
                opens = False
        elif piece[0] == "@":
            kind = _known(piece[1:], KINDS)
        elif piece[0] == "^":
            if clauses[-1][0]:
                clauses.append(["", ""])
            clauses[-1][1] = _known(piece[1:], LINKS)
        elif piece[0] == "<":
            if clauses[-1][0]:
                clauses.append(["", "next"])
            clauses[-1][0] = _known(piece[1:-1], ACTS)
        else:
            role, opens = ("", False) if piece == "]" else (_known(piece[1:-1], ROLES), True)
    if not placed or not all(act for act, _ in clauses):
        raise ValueError("every clause needs words and an <act>")
    return kind, [Word(*word, *clauses[word[-1]]) for word in placed]


def _known(name: str, names: tuple[str, ...]) -> str:
    if name not in names:
        raise ValueError(f"'{name}' is not a label here. {choices_hint(name, names)}")
    return name
