"""Steps that need the camera. A thing is in the person's own words, such as "my red mug"."""

from typing import Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from rapport.control.steps import MAX_DURATION_S, Action, Target, Thing, amount, listed, over_limit, the

FOLLOW_S = 180.0  # when no time is named


def _inside(targets: tuple[str, ...], joint: str = "and") -> str:
    return f" in {listed([the(name) for name in targets], joint)}" if targets else ""


class Find(Action):
    """Search for an object, in the likely rooms first, and walk up to it."""

    skill: Literal["find"] = "find"
    thing: Thing
    targets: tuple[Target, ...] = Field(default=(), description="Rooms to keep the search to")
    # Set by grounding: the object in the map that is meant, and what the search is for.
    target: SkipJsonSchema[str | None] = None
    purpose: SkipJsonSchema[Literal["go_to", "face"] | None] = None
    examples = ("find my red mug", "look for a ball in the kitchen")

    def words(self) -> str:
        thing = the(self.target) if self.target else self.thing.replace("my ", "your ")
        verb = {None: "find", "go_to": "go to", "face": "face"}[self.purpose]
        return f"{verb} {thing}{_inside(self.targets, 'or')}"

    def gist(self) -> str:
        return "search for an object"


class Explore(Action):
    """Look round some rooms (all, if none is named) and map what is there."""

    skill: Literal["explore"] = "explore"
    targets: tuple[Target, ...] = ()
    examples = ("explore the house",)

    def words(self) -> str:
        return f"look round{_inside(self.targets).removeprefix(' in') or ' every room'}"

    def gist(self) -> str:
        return "explore"


class Describe(Action):
    """Say what is in some rooms or, if none is named, in view."""

    skill: Literal["describe"] = "describe"
    targets: tuple[Target, ...] = ()
    examples = ("what do you see?", "what's in the kitchen?")

    def words(self) -> str:
        return f"see what is{_inside(self.targets) or ' in view'}"

    def gist(self) -> str:
        return "describe what you see"


class Count(Action):
    """Say whether there is an object of some kind, and how many, in some rooms or where the robot is."""

    skill: Literal["count"] = "count"
    thing: Thing
    targets: tuple[Target, ...] = ()
    examples = ("how many chairs are in the lab?", "is there a mug in the kitchen?")

    def words(self) -> str:
        return f"look for {self.thing}{_inside(self.targets) or ' here'}"

    def gist(self) -> str:
        return "how many are there"


class LastSeen(Action):
    """Say where an object was last seen, without moving."""

    skill: Literal["last_seen"] = "last_seen"
    thing: Thing
    target: SkipJsonSchema[str | None] = None  # set by grounding, as for `Find`
    examples = ("where did you last see the backpack?",)

    def words(self) -> str:
        return f"say where I last saw {self.thing}"

    def gist(self) -> str:
        return "where did you last see it"


class Photo(Action):
    """Take a picture, of an object or a room if one is named."""

    skill: Literal["photo"] = "photo"
    thing: Thing | None = None
    examples = ("take a photo", "take a picture of the sofa")

    def words(self) -> str:
        return self.gist() + f" of {self.thing}" * bool(self.thing)

    def gist(self) -> str:
        return "take a photo"


class Follow(Action):
    """Walk behind a person."""

    skill: Literal["follow"] = "follow"
    seconds: float | None = Field(default=None, gt=0)
    examples = ("follow me",)

    def words(self) -> str:
        return "follow you" + (f" for {amount(self.seconds, ' s')}" if self.seconds else "")

    def gist(self) -> str:
        return "follow a person"

    def excess(self) -> str | None:
        return over_limit(self.seconds, MAX_DURATION_S, " s", "for following")


# Why a walk to "the chair" ended, when the search for it turned up more than one.
SEVERAL = "I see more than one"

Enquiry = Describe | Count | LastSeen
Sight = Find | Explore | Photo | Follow | Enquiry
