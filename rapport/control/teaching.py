"""Steps that teach the agent something, use what it was taught, or ask what it remembers."""

import re
from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from rapport.control.steps import Step, Steps, Target, in_words, the

Label = Annotated[str, Field(min_length=1, max_length=100, description="In the person's words")]
Manner = Literal["brief", "full", "no_suggestions", "suggestions"]
Memory = Literal["taught", "went", "asked", "visits", "why"]

_MEMORY_GISTS = {
    "taught": "what have I taught you",
    "went": "where did you go",
    "asked": "what did I ask",
    "visits": "how often have you been there",
    "why": "why did you do that",
}


class Teaching(Step):
    """A step that gives `name` a meaning."""

    name: Label
    replaces: SkipJsonSchema[str | None] = None  # the meaning that it had until now

    def meaning(self) -> str:
        raise NotImplementedError

    def clause(self) -> str:
        return f'"{self.name}" means {self.meaning()}'

    def words(self) -> str:
        return f"remember that {self.clause()}"


class Name(Teaching):
    """Give a room, a place or the spot where the robot stands ("this spot") another name."""

    skill: Literal["name"] = "name"
    target: Target
    examples = ("call the lab my cave", "this spot is the dock")

    def meaning(self) -> str:
        return f"the spot at {self.target}" if self.target.startswith("(") else the(self.target)

    def gist(self) -> str:
        return "remember this"


class Fact(Teaching):
    """Remember what, which or where something is."""

    skill: Literal["fact"] = "fact"
    value: Label
    examples = ("my mug is the blue one", "remember that my keys are in the kitchen")

    def meaning(self) -> str:
        return self.value

    def clause(self) -> str:
        return f'"{self.name}" {"are" if re.search(r"[^su]s$", self.name) else "is"} {self.value}'

    def gist(self) -> str:
        return "remember this"


class Routine(Teaching):
    """Let a word or phrase stand for some steps. They are not done now."""

    skill: Literal["routine"] = "routine"
    steps: Steps = Field(min_length=1)
    examples = ("patrol means both offices and a photo in each", "when I say hurry, full speed")

    def meaning(self) -> str:
        return f'"{in_words(self.steps)}"'

    def gist(self) -> str:
        return "learn this routine"


class Perform(Step):
    """Do a routine that was taught."""

    skill: Literal["perform"] = "perform"
    name: Label
    examples = ("run the morning routine",)

    def words(self) -> str:
        return f'do "{self.name}"'

    def gist(self) -> str:
        return "do the routine"


class AtEach(Step):
    """Do some steps at each of the places that the steps just before it go to."""

    skill: Literal["at_each"] = "at_each"
    steps: Steps = Field(min_length=1)
    examples = ("visit both offices and wait five seconds in each",)

    def gist(self) -> str:
        return "in each one"


class Style(Step):
    """Set how much the robot says, and whether it suggests things."""

    skill: Literal["style"] = "style"
    manner: Manner
    examples = ("keep it short", "stop suggesting things")

    def words(self) -> str:
        return {
            "brief": "keep my replies short",
            "full": "reply in full",
            "no_suggestions": "make no suggestions",
            "suggestions": "make suggestions",
        }[self.manner]


class Forget(Step):
    """Forget a name, routine, fact, rule or habit or, with no name, all of them."""

    skill: Literal["forget"] = "forget"
    name: Label | None = None
    lessons: SkipJsonSchema[tuple[str, ...]] = ()  # what the name picks out
    examples = ("forget my cave", "forget everything I taught you")

    def what(self) -> str:
        return (
            "that " + " and that ".join(self.lessons)
            if self.name
            else "all that you taught me, and your habits"
        )

    def words(self) -> str:
        return f"forget {self.what()}"

    def gist(self) -> str:
        return "forget what I taught you"


class Recall(Step):
    """Say what was taught, where the robot went, what was asked, how often it was somewhere, or why it acted."""

    skill: Literal["recall"] = "recall"
    about: Memory
    name: Label | None = Field(default=None, description="The one thing taught that is asked about")
    targets: tuple[Target, ...] = ()
    when: Label | None = Field(default=None, description='Such as "first", "yesterday" or "after the lab"')
    examples = (
        "what have I taught you?",
        "where did you go first?",
        "what did I ask yesterday?",
        "how many times have you been to the lab?",
        "why did you ask me that?",
    )

    def words(self) -> str:
        return f'answer "{self.gist()}"'

    def gist(self) -> str:
        return _MEMORY_GISTS[self.about]
