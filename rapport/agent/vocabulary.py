"""What one person's own words stand for: their names for places, their routines and their facts."""

import re
from dataclasses import dataclass

from rapport.agent.names import Names, words_of
from rapport.agent.rehearsal import ImpossibleError
from rapport.agent.slots import rewritten
from rapport.control.skills import SkillTable
from rapport.control.steps import GoBack, Steps
from rapport.memory.lessons import Kind, Lesson, Lessons

NAMED_KINDS: tuple[Kind, ...] = ("name", "routine", "fact", "whereabouts")
_CATEGORIES: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(("routine", "shortcut", "command"), ("routine",)),
    **dict.fromkeys(("name", "nickname", "alias", "label"), ("name",)),
    **dict.fromkeys(("rule", "limit", "ban", "banned", "forbidden"), ("rule",)),
    "fact": ("fact", "whereabouts"),
    "habit": ("habit",),
    "preference": ("habit", "speed", "style"),
    "speed": ("speed",),
}
_JOINTS = re.compile(r"( (?:or|and|to|of|by|near|beside|opposite|from|in|on|with) )")
_MAX_RECITED = 30


def key_of(name: str) -> str:
    """A name without its case and articles. "My office" keeps its "my", as it is not just any office."""
    words = " ".join(words_of(name))
    return f"my {words}" if words and re.match(r"\W*(my|our)\b", name, re.IGNORECASE) else words


def unanchored(plan: Steps) -> Steps:
    """For later use, when "come back" will mean another spot."""
    return rewritten(plan, lambda _, step: [step.changed(pose=None) if isinstance(step, GoBack) else step])


@dataclass(frozen=True)
class Vocabulary:
    lessons: Lessons
    names: Names
    table: SkillTable

    def lesson(self, kind: Kind, phrase: str) -> Lesson | None:
        """ "The cave" finds "my cave". "The office" and "the mug" do not find "my office" and "my mug"."""
        key = key_of(phrase)
        bare = key.removeprefix("my ")
        own = kind == "routine" or (
            kind == "name" and not self.names.containing(bare.split(), self.names.all)
        )
        keys = [key, bare, *[f"my {bare}"] * own]
        keys += [f"{k} routine" for k in keys] + [k.removesuffix(" routine") for k in keys]
        return next(filter(None, (self.lessons.get(kind, key) for key in keys)), None)

    def meaning(self, phrase: str) -> str:
        """The phrase with names and facts put in: "the room next to my cave", "my mug"."""
        if phrase in self.names.all or not self.lessons.all("name", "fact", "whereabouts"):
            return phrase
        return self._whole(phrase) or "".join(self._whole(part) or part for part in _JOINTS.split(phrase))

    def routine(self, name: str) -> Steps:
        lesson = self.lesson("routine", name)
        if lesson is None:
            raise ImpossibleError(
                f'You have not taught me "{name}". Say what it means, and I\'ll remember it'
            )
        try:
            return self.table.plan(lesson.value["steps"])
        except ValueError as error:
            raise ImpossibleError(f'"{name}" uses a skill that I no longer have') from error

    def triggers(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the routines that do something, and of those that only set a pace."""
        routines = [lesson.value for lesson in self.lessons.all("routine")]
        paces = [r["name"] for r in routines if all(step["skill"] == "speed" for step in r["steps"])]
        return tuple(r["name"] for r in routines if r["name"] not in paces), tuple(paces)

    def nicknames(self) -> tuple[str, ...]:
        return tuple(lesson.value["name"] for lesson in self.lessons.all("name"))

    def places_named(self, phrase: str) -> list[str]:
        words = words_of(meant := self.meaning(phrase))
        if meant.startswith("(") or not words:
            return [meant] * bool(words)
        return self.names.exactly(words, self.names.all) or self.names.containing(words, self.names.all)

    def about(self, name: str | None, text: str) -> list[Lesson]:
        """The lessons that `name` picks out: by what they define, by their kind or by a place in them."""
        taught = [lesson for lesson in self.lessons.all() if lesson.kind != "declined"]
        if name is None:
            return taught
        bare = key_of(name).removeprefix("my ")
        called = [
            lesson
            for lesson in taught
            if lesson.kind in NAMED_KINDS
            and bare.removesuffix(" routine") == lesson.key.removeprefix("my ").removesuffix(" routine")
        ]
        if not called and (kinds := _CATEGORIES.get(bare.rpartition(" ")[2].removesuffix("s"))):
            if not (places := self.names.named_in(name)):
                return [lesson for lesson in taught if lesson.kind in kinds]
        else:
            places = self.places_named(name)
        found = called or [lesson for lesson in taught if set(places) & _places_of(lesson)]
        kinds_said = {kind for word in words_of(text) for kind in _CATEGORIES.get(word.removesuffix("s"), ())}
        return [lesson for lesson in found if lesson.kind in kinds_said] or found

    def recited(self, name: str | None, text: str) -> str:
        lessons = self.about(name, text)
        if not lessons:
            return f'You have taught me nothing about "{name}"' if name else "You have taught me nothing yet"
        rest = f'. There are {len(lessons)} in all: "rapport memory show" lists them' * (
            len(lessons) > _MAX_RECITED
        )
        return "I remember that " + "; ".join(lesson.says for lesson in lessons[-_MAX_RECITED:]) + rest

    def _whole(self, phrase: str) -> str | None:
        if name := self.lesson("name", phrase):
            return str(name.value["target"])
        fact, whereabouts = self.lesson("fact", phrase), self.lesson("whereabouts", phrase)
        if fact is None and whereabouts is None:
            return None
        noun = key_of(phrase).removeprefix("my ")
        which = described(noun, fact.value["value"]) if fact else f"the {noun}"
        return f"{which} {whereabouts.value['value']}" if whereabouts else which


def described(name: str, value: str) -> str:
    """ "The blue mug", from "my mug" and "the blue one" or "blue"."""
    noun = (words_of(name) or ("one",))[-1]
    if re.search(r"\bones?\b", value):
        return re.sub(r"\bones?\b", noun, value, count=1)
    return value if re.match(r"(the|an?) ", value, re.IGNORECASE) else f"the {value} {noun}"


def _places_of(lesson: Lesson) -> set[str]:
    match lesson.kind:
        case "name":
            return {lesson.value["target"]}
        case "habit":
            return set(lesson.value["options"])
    return {lesson.key} if lesson.kind == "rule" else set()
