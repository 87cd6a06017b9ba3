"""Lets the built-in parser read a person's routines and places, whatever they are called.

The tagger knows routines only as "routine A", "B" and "C". So a routine's name is swapped for one of those
before it reads, and swapped back afterwards. A name that only sets a pace is taken out of the words instead.
A place that is called "Paris" is read as "the Paris room".
"""

import re
from collections.abc import Callable
from dataclasses import replace

from rapport.agent.language.interpreter import Reading, Situation
from rapport.agent.slots import rewritten
from rapport.control.steps import Step, Steps
from rapport.control.teaching import Forget, Perform, Recall, Teaching

_ARTICLES = ("the", "my", "our", "a")
# "Patrol the kitchen" is not the routine "patrol".
_ENDS = (
    r"(?=\s*(?:$|[^\w\s']|\d|(?:and|then|please|now|again|once|twice|thrice|\w+ times|but|before|after|first|"
    r"routine|for me|time|\w+ly|means?|rule|if|otherwise|or)\b))"
)
_NEGATED = re.compile(r"\b(?:don'?t|not|no need to|never|without|no)\s+(?:\w+\s+){0,2}$", re.IGNORECASE)
_COURTESIES = re.compile(r"(?:\W|\b(?:please|now|ok|okay|robot|rapport|hey|uh|um|come on)\b)*", re.IGNORECASE)


def with_routines(text: str, situation: Situation, read: Callable[[str], list[Reading]]) -> list[Reading]:
    """`read` gives the readings of any text."""
    for pace in situation.paces:
        found = re.search(
            rf"(?:\b(?:in|with|at|using) )?(?:\ba )?{_pattern(pace)}(?: up\b)?(?:,? and\b)?", text, re.I
        )
        if found and not _NEGATED.search(text[: found.start()]):
            whole = _masked(text, (*situation.routines, pace), read)
            if whole and isinstance(whole[0].plan[0], Teaching | Forget | Recall):
                return whole
            rest = f"{text[: found.start()]} {text[found.end() :]}".strip(" ,!.:;")
            if _COURTESIES.fullmatch(rest):
                return [Reading((Perform(name=pace),), 1.0)]
            readings = _masked(" ".join(rest.split()), situation.routines, read)
            return [replace(r, plan=_paced(pace, r.plan)) for r in readings]
    return _masked(text, situation.routines, read)


def as_rooms(text: str, places: tuple[str, ...]) -> tuple[str, dict[str, str]]:
    """The text with each name that has no article made to sound like a room's, and the way back."""
    masks: dict[str, str] = {}

    def masked(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        masks[mask := f"the {found[0]} room"] = found[0]
        return mask

    names = "|".join(_pattern(name) for name in sorted(places, key=len, reverse=True))
    pattern = rf"(\b(?:{'|'.join(_ARTICLES)}) )?(?:{names})"
    return (re.sub(pattern, masked, text, flags=re.IGNORECASE) if places else text), masks


def unmasked(readings: list[Reading], masks: dict[str, str]) -> list[Reading]:
    pattern = re.compile("|".join(rf"{re.escape(mask)}\b" for mask in masks))

    def restored(value: object) -> object:
        if isinstance(value, str):
            return pattern.sub(lambda found: masks[found[0]], value)
        return tuple(map(restored, value)) if isinstance(value, tuple) else value

    def rewrite(_: int, step: Step) -> list[Step]:
        return [step.changed(**{field: restored(value) for field, value in step})]

    return [replace(r, plan=rewritten(r.plan, rewrite)) for r in readings] if masks else readings


def _paced(pace: str, plan: Steps) -> Steps:
    return plan if plan[0].skill in ("decline", "stop", "cancel", "no") else (Perform(name=pace), *plan)


def _pattern(name: str) -> str:
    words = re.findall(r"\w+", name)
    words = words[1:] if len(words) > 1 and words[0].lower() in _ARTICLES else words
    return r"\b" + r"\W+".join(map(re.escape, words)) + r"\b"


def _masked(text: str, names: tuple[str, ...], read: Callable[[str], list[Reading]]) -> list[Reading]:
    free = [mask for letter in "ABC" if (mask := f"routine {letter}").lower() not in text.lower()]
    masks: dict[str, str] = {}
    for name in sorted(names, key=len, reverse=True):
        if free and (found := re.search(_pattern(name) + _ENDS, text, re.IGNORECASE)):
            masks[mask := free.pop(0)] = found[0]
            text = re.sub(_pattern(name) + _ENDS, mask, text, flags=re.IGNORECASE)
    return unmasked(read(text), masks)
