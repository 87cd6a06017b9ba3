"""What a phrase asks for: "the nearest red chair by the sofa" is a kind, a colour, a choice and a relation."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp

from rapport.perception import colours
from rapport.perception.objects import MapObject
from rapport.perception.vocabulary import BY_NAME, Kind, family

# Embeds a noun that is not in the vocabulary: see `Recogniser.phrase`.
PhraseScorer = Callable[[str], tuple[np.ndarray, np.ndarray]]

_RELATIONS = {
    "on": "on top of|on",
    "under": "underneath|under|beneath|below",
    "in": "inside|in|from",
    "farthest": "(?:farthest|furthest|farther|further)(?: away)? from",
    "nearest": "(?:closest|closer|nearest|nearer) to",
    "by": "next to|close to|in front of|(?:to the )?(?:left|right) of|beside|behind|near|by|at|around|with",
}
_RELATION = re.compile(" (?:" + "|".join(f"(?P<{name}>{words})" for name, words in _RELATIONS.items()) + ") ")
_CHOICES = {
    word: choice
    for choice, words in {
        "nearest": "nearest nearer closest closer nearby",
        "farthest": "farthest farther furthest further far",
        "biggest": "big bigger biggest large larger largest tall taller tallest",
        "smallest": "small smaller smallest little short shorter shortest tiny",
        "left": "left leftmost",
        "right": "right rightmost",
        "other": "other another",
        "any": "a an any some either whichever",
        "every": "all every each both",
    }.items()
    for word in words.split()
}
_IDLE = set("the my our your his her their that this these those which is are of please there here".split())
_IDLE |= {"dark", "light", "bright", "pale", "coloured", "colored", "and", "pair", "two", "one", "ones", "to"}
_PEOPLE = set("me people persons someone somebody anyone anybody men women guy lady".split())
_ANYTHING = {"", "thing", "object", "item", "anything", "something", "furniture", "stuff"}
_HERE = re.compile(r" (?:(?:to|near|by|from) (?:you|here|me)|on the (?:floor|ground))$")
_SIDE = re.compile(r"(.*) (?:on|to) (?:the|your) (left|right)$")
SYNONYMOUS = 0.93  # the cosine of two names for one thing
_OPEN_MATCH = 0.8


@dataclass(frozen=True)
class Wanted:
    noun: str  # empty for anything at all
    colours: tuple[frozenset[str], ...] = ()
    choices: tuple[str, ...] = ()
    relation: str = ""  # one of `_RELATIONS`
    anchor: str = ""  # the phrase that the relation is to
    head: str = ""  # the words before the relation
    plural: bool = False

    @property
    def kind(self) -> Kind | None:
        """By the longest name that the noun ends in: a "round coffee table" is a coffee table."""
        words = self.noun.split()
        found = next(filter(None, (BY_NAME.get(" ".join(words[at:])) for at in range(len(words)))), None)
        return found if found and found.is_thing else None

    @property
    def qualifier(self) -> str:
        """The words of the noun before its kind's name: "kitchen", for "kitchen table"."""
        names = [name for name in (self.kind.names if self.kind else ()) if self.noun.endswith(name)]
        return self.noun.removesuffix(max(names, key=len)).strip() if names else ""

    @property
    def several(self) -> bool:
        return self.plural or "every" in self.choices

    @property
    def compares(self) -> bool:
        """Whether all the matches in a room have to be seen, before one can be picked."""
        return bool(set(self.choices) - {"any"}) or self.relation in ("nearest", "farthest")

    @property
    def needs_model(self) -> bool:
        return bool(self.noun) and self.kind is None

    def fits(self, one: MapObject, scorer: PhraseScorer | None = None) -> bool:
        """By kind and colour alone."""
        if one.appearance is None or not all(colours.fits(one.appearance.colours, c) for c in self.colours):
            return False
        return self.likelihood(one, scorer) >= (_OPEN_MATCH if self.needs_model else one.named_from)

    def likelihood(self, one: MapObject, scorer: PhraseScorer | None = None) -> float:
        """That the object is what the noun says. A new noun has to beat every name but its own synonyms."""
        if kind := self.kind:
            return float(one.probabilities[family(kind)].sum()) if one.appearance else 0.0
        if not self.noun or self.noun in one.called:
            return float(bool(one.kind or one.called))
        if scorer is None or one.appearance is None:
            return 0.0
        vector, cosines = scorer(self.noun)
        return float(
            expit(vector @ one.appearance.embedding - logsumexp(one.appearance.scores[cosines < SYNONYMOUS]))
        )


def wanted_by(phrase: str) -> Wanted:
    text = " ".join(re.findall(r"[^\W_]+", re.sub(r"\w+['’]s\b", "", phrase.lower()))).replace("gray", "grey")
    text = " " + _SIDE.sub(r"\2 \1", _HERE.sub("", text))
    relation = _RELATION.search(text)
    head = (text[: relation.start()] if relation else text).strip()
    words = [word for word in head.split() if word not in _IDLE]
    choices = tuple(_CHOICES[word] for word in words if word in _CHOICES)
    words = [word for word in words if word not in _CHOICES]
    shades = [word for word in words if colours.meant_by(word)]
    if (
        len(shades) == len(words) and {"a", "an"} & set(head.split()) and "one" not in head.split()
    ):  # an orange
        shades = shades[:-1]
    said = " ".join(word for word in words if word not in shades)
    noun = _singular(said)
    return Wanted(
        "person" if noun in _PEOPLE else "" if noun in _ANYTHING else noun,
        tuple(map(colours.meant_by, shades)),
        choices,
        str(relation.lastgroup) if relation else "",
        text[relation.end() :] if relation else "",
        head,
        noun != said,
    )


def _singular(noun: str) -> str:
    forms = noun, *(re.sub(*rule, noun) for rule in (("s$", ""), ("es$", ""), ("ies$", "y"), ("ves$", "f")))
    return next((form for form in forms if Wanted(form).kind or form in _ANYTHING), noun)


def counted(name: str, number: int) -> str:
    """Such as "a red mug", "2 shelves" or "no people"."""
    if name.endswith("s") and not name.endswith("ss"):
        return f"{number} pairs of {name}" if number > 1 else name if number else f"no {name}"
    if number == 1:
        return f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
    for ending, plural in (
        ("person", "people"),
        ("lf", "lves"),
        ("ley", "leys"),
        ("toy", "toys"),
        ("y", "ies"),
    ):
        if name.endswith(ending):
            return f"{number or 'no'} {name.removesuffix(ending)}{plural}"
    return f"{number or 'no'} {name}{'e' * name.endswith(('s', 'x', 'ch', 'sh'))}s"
