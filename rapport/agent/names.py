"""Finds the names on the floor plan that some words could mean, through aliases, synonyms and typos."""

import re
from collections.abc import Callable, Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA
from text_to_num import alpha2digit

from rapport.agent.rooms import SYNONYMS
from rapport.control.floorplan import FloorPlan

Words = tuple[str, ...]

_ARTICLES = {"the", "teh", "my", "our", "your", "please", "uh", "um", "er"}
_SPELLINGS = {
    "northern": "north",
    "southern": "south",
    "eastern": "east",
    "western": "west",
    "centre": "center",
}


def words_of(text: str) -> Words:
    """Lower-case words, with numbers as digits. "One" stays, because it is mostly a pronoun."""
    words = re.findall(r"[^\W\d_]+|\d+(?:st|nd|rd|th)?", re.sub(r"'s\b", "s", text.lower().replace("’", "'")))
    if words[:1] in (["a"], ["an"]) and len(words) > 1:
        words = words[1:]
    spoken = alpha2digit(" ".join(words).replace("second", "2nd").replace(" one", " ,one"), "en", 0)
    spoken = spoken.replace(",1", "one").replace(",one", "one")
    return tuple(_SPELLINGS.get(word, word) for word in spoken.split() if word not in _ARTICLES)


class Names:
    def __init__(self, floor: FloorPlan, is_word: Callable[[str], bool]) -> None:
        self.all = [*floor.rooms, *floor.places]
        self._is_word = is_word
        aliases = {name: room.aliases for name, room in floor.rooms.items()}
        self._own = {name: {words_of(form) for form in (name, *aliases.get(name, ()))} for name in self.all}
        self._borrowed = {
            name: {s for form in forms for s in _synonyms(form)} for name, forms in self._own.items()
        }
        forms = (form for table in (self._own, self._borrowed) for name in self.all for form in table[name])
        self._vocabulary = sorted({word for form in forms for word in form})

    def mended(self, word: str, also: Collection[str] = ()) -> str:
        """The word of a name that `word` is a slip for. A real word is no slip: "wall" is not "hall"."""
        if len(word) < 4 or word in self._vocabulary or word in also or self._is_word(word):
            return word
        known = [*self._vocabulary, *also]
        match = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
        return match[0] if match else word

    def knows(self, word: str) -> bool:
        return word in self._vocabulary

    def exactly(self, words: Words, among: Collection[str]) -> list[str]:
        """Those with `words` as a name or an alias, however it is spaced."""
        joined = {"".join(words), "".join("1" if word == "one" else word for word in words)}
        return [name for name in among if any("".join(form) in joined for form in self._own.get(name, ()))]

    def containing(self, words: Collection[str], among: Collection[str]) -> list[str]:
        """Those with all of `words` in one name or alias or, failing that, in a synonym of one."""
        for table in (self._own, self._borrowed):
            if found := [
                name for name in among if any(set(words) <= set(form) for form in table.get(name, ()))
            ]:
                return found
        return []

    def named_in(self, text: str) -> list[str]:
        """Those whose whole name or alias stands in `text`."""
        spaced = f" {' '.join(words_of(text))} "
        return [
            name
            for name, forms in self._own.items()
            if any(f" {' '.join(form)} " in spaced for form in forms)
        ]

    def like(self, name: str) -> list[str]:
        """Those of the same kind as `name`, itself included: the offices, for "north office"."""
        words = [word for word in words_of(name) if len(word) > 2 and word.isalpha() and word != "room"]
        return max((self.containing([word], self.all) for word in reversed(words)), key=len, default=[name])


def _synonyms(form: Words) -> list[Words]:
    text = f" {' '.join(form)} "
    return [
        tuple(text.replace(f" {term} ", f" {other} ").split())
        for group in SYNONYMS
        for term in group
        if f" {term} " in text
        for other in group
    ]
