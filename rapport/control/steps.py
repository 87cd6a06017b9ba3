"""The steps that plans are made of. Each class is one row of the skill table.

A step's docstring and examples are what the LLM, the help reply and the reference page show.
"""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SerializeAsAny, ValidationInfo
from pydantic.json_schema import SkipJsonSchema

MAX_DISTANCE_M = 30.0
MAX_TURN_DEG = 1080.0
MAX_DURATION_S = 600.0
MAX_REPEATS = 20
MIN_SPEED_M_S, MAX_SPEED_M_S = 0.1, 1.0
RADIUS_RANGE_M = (0.2, 5.0)


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    skill: str
    examples: ClassVar[tuple[str, ...]] = ()

    def words(self) -> str:
        """The step as it would follow "Shall I"."""
        return self.skill.replace("_", " ")

    def gist(self) -> str:
        """The step without its numbers, so that the sentence vectors of plans can be cached."""
        return self.words()

    def excess(self) -> str | None:
        """Why the step is out of bounds, if it is."""
        return None

    def changed(self, **fields: Any) -> Any:
        return self.model_copy(update=fields)


def _through_table(value: Any, info: ValidationInfo) -> Any:
    return info.context.step(value) if isinstance(value, dict) and info.context else value


Steps = tuple[Annotated[SerializeAsAny[Step], BeforeValidator(_through_table)], ...]
Target = Annotated[str, Field(min_length=1, max_length=300, description="A place, in the person's words")]
Thing = Annotated[str, Field(min_length=1, max_length=300, description="An object, in the person's words")]


def amount(value: float, unit: str) -> str:
    return f"{round(abs(value), 2):g}{unit}"


def the(name: str) -> str:
    """A place's name as it stands in a sentence."""
    name = name.replace("_", " ")
    bare = name.startswith(("(", "the ")) or "'s" in name or name[-1].isdigit() or name[-2:-1] == " "
    return name if bare else f"the {name}"


def listed(items: list[str], joint: str = "and") -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} {joint} {items[-1]}"


def in_words(steps: Steps) -> str:
    return ", then ".join(step.words() for step in steps) or "stay here"


def over_limit(value: float | None, limit: float, unit: str, what: str) -> str | None:
    if value is None or abs(value) <= limit:
        return None
    return f"{amount(value, unit)} is more than my limit of {amount(limit, unit)} {what}"


class Action(Step):
    """A step that the executor carries out."""


class GoTo(Action):
    """Walk to a room, a named place or coordinates."""

    skill: Literal["go_to"] = "go_to"
    target: Target
    any_order: bool = Field(default=False, description="May swap with neighbouring steps that also say so")
    not_through: tuple[str, ...] = Field(default=(), description="Rooms to keep out of on this leg alone")
    examples = ("go to the kitchen", "go to x 5, y 2", "visit the lab and the lobby in any order")

    def words(self) -> str:
        return f"go to {the(self.target)}"

    def gist(self) -> str:
        return "go to the coordinates" if self.target.startswith("(") else self.words()


class GoBack(Action):
    """Return to where the request began or, said alone, to where the last one did."""

    skill: Literal["go_back"] = "go_back"
    to_start: bool = Field(default=False, description="The person named the starting point")
    pose: SkipJsonSchema[tuple[float, float, float] | None] = None
    examples = ("come back", "go back to where you started")

    def words(self) -> str:
        return "go back"

    def gist(self) -> str:
        return "come back"


class Move(Action):
    """Walk straight. Leave the distance out if none was said."""

    skill: Literal["move"] = "move"
    forward_m: float | None = Field(default=None, description="Negative is backwards")
    way: Literal["forward", "back"] | None = Field(default=None, description="Only when there is no distance")
    seconds: float | None = None
    until_blocked: bool = False
    examples = ("back up two feet", "walk forward for 3 seconds", "go as far as you can")

    def words(self) -> str:
        if self.until_blocked:
            return f"{self.gist()} as far as I can"
        return self.gist() if self.forward_m is None else f"{self.gist()} {amount(self.forward_m, ' m')}"

    def gist(self) -> str:
        return "walk backwards" if self.way == "back" or (self.forward_m or 0) < 0 else "walk forward"

    def excess(self) -> str | None:
        return over_limit(self.forward_m, MAX_DISTANCE_M, " m", "for one move")


class Sidestep(Action):
    """Step sideways without turning."""

    skill: Literal["sidestep"] = "sidestep"
    left_m: float | None = Field(default=None, description="Negative is to the right")
    way: Literal["left", "right", "either"] | None = Field(default=None, description="Only if not fully said")
    examples = ("sidestep left half a metre",)

    def words(self) -> str:
        return self.gist() if self.left_m is None else f"{self.gist()} {amount(self.left_m, ' m')}"

    def gist(self) -> str:
        return "sidestep right" if self.way == "right" or (self.left_m or 0) < 0 else "sidestep left"

    def excess(self) -> str | None:
        return over_limit(self.left_m, MAX_DISTANCE_M, " m", "for one move")


class Turn(Action):
    """Turn on the spot. A plain "turn left" is 90 degrees."""

    skill: Literal["turn"] = "turn"
    left_deg: float | None = Field(default=None, description="Negative is to the right")
    way: Literal["left", "right", "either"] | None = Field(default=None, description="Only if not fully said")
    examples = ("turn right 45 degrees", "turn round")

    def words(self) -> str:
        if self.left_deg is None or self.left_deg == 180:
            return self.gist()
        return f"turn {'right' if self.left_deg < 0 else 'left'} {amount(self.left_deg, '°')}"

    def gist(self) -> str:
        if self.left_deg and self.left_deg % 180 == 0:
            return "turn around"
        return "turn right" if self.way == "right" or (self.left_deg or 0) < 0 else "turn left"

    def excess(self) -> str | None:
        return over_limit(self.left_deg, MAX_TURN_DEG, "°", "for one turn")


class Face(Action):
    """Turn towards a place or a compass direction."""

    skill: Literal["face"] = "face"
    target: Target
    yaw_deg: SkipJsonSchema[float | None] = None
    examples = ("face the kitchen", "turn to the north")

    def words(self) -> str:
        return f"face {the(self.target)}"

    def gist(self) -> str:
        return "face the coordinates" if self.target.startswith("(") else self.words()


class Arc(Action):
    """Walk along a circle, or part of one."""

    skill: Literal["arc"] = "arc"
    radius_m: float = 0.5
    left_deg: float = Field(default=360.0, description="Negative is clockwise")
    examples = ("walk in a circle", "do a half circle to the right with a radius of 1 m")

    def words(self) -> str:
        shape = "a circle" if abs(self.left_deg) == 360 else f"a {amount(self.left_deg, '°')} arc"
        side = "left" if self.left_deg > 0 else "right"
        return f"walk {shape} of radius {amount(self.radius_m, ' m')} to the {side}"

    def gist(self) -> str:
        return "walk in a circle"

    def excess(self) -> str | None:
        if not RADIUS_RANGE_M[0] <= self.radius_m <= RADIUS_RANGE_M[1]:
            return "I can walk circles with a radius of {:g} to {:g} m".format(*RADIUS_RANGE_M)
        return over_limit(self.left_deg, MAX_TURN_DEG, "°", "for one arc")


class Wait(Action):
    """Stand still for a time."""

    skill: Literal["wait"] = "wait"
    seconds: float | None = Field(default=None, ge=0)
    examples = ("wait ten seconds",)

    def words(self) -> str:
        return "wait" if self.seconds is None else f"wait {amount(self.seconds, ' s')}"

    def gist(self) -> str:
        return "wait"

    def excess(self) -> str | None:
        return over_limit(self.seconds, MAX_DURATION_S, " s", "for waiting")


class Speed(Action):
    """Set the pace for the steps after it or, said alone, from now on."""

    skill: Literal["speed"] = "speed"
    m_per_s: float | None = None
    pace: Literal["slow", "normal", "fast", "slower", "faster"] | None = None
    examples = ("slow down", "go to the lab at 0.8 m/s")

    def words(self) -> str:
        if self.m_per_s is not None:
            return f"set my speed to {amount(self.m_per_s, ' m/s')}"
        paces = {"slow": "slowly", "normal": "at normal speed", "fast": "at full speed"}
        return f"go {paces.get(self.pace, self.pace)}" if self.pace else self.gist()

    def gist(self) -> str:
        return "change speed"

    def excess(self) -> str | None:
        if self.m_per_s is None or MIN_SPEED_M_S <= self.m_per_s <= MAX_SPEED_M_S:
            return None
        return f"I can walk at {MIN_SPEED_M_S:g} to {MAX_SPEED_M_S:g} m/s, not {amount(self.m_per_s, ' m/s')}"


class Avoid(Action):
    """Keep out of a room during this plan or, said alone, until allowed again."""

    skill: Literal["avoid"] = "avoid"
    target: Target
    examples = ("stay out of the bedroom", "go to the lab, but not through the kitchen")

    def words(self) -> str:
        return f"keep out of {the(self.target)}"

    def gist(self) -> str:
        return "keep away from the coordinates" if self.target.startswith("(") else self.words()


class Patrol(Action):
    """Walk a round of places (all rooms, if none is named) for some laps or a time."""

    skill: Literal["patrol"] = "patrol"
    targets: tuple[Target, ...] = ()
    laps: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0)
    examples = ("patrol the kitchen and the lab for two minutes",)

    def words(self) -> str:
        places = listed([the(target) for target in self.targets]) if self.targets else "every room"
        laps = f" for {self.laps} lap{'s' * (self.laps > 1)}" if self.laps else ""
        return f"patrol {places}{laps}" + (f" for {amount(self.seconds, ' s')}" if self.seconds else "")

    def gist(self) -> str:
        return "patrol the rooms"

    def excess(self) -> str | None:
        return over_limit(self.laps, MAX_REPEATS, " laps", "for a patrol") or over_limit(
            self.seconds, MAX_DURATION_S, " s", "for a patrol"
        )


class Repeat(Action):
    """Do some steps several times."""

    skill: Literal["repeat"] = "repeat"
    times: int = Field(ge=1)
    steps: Steps = Field(min_length=1)
    examples = ("go to the lab and back three times",)

    def words(self) -> str:
        return f"{in_words(self.steps)} ({self.times} times)"

    def gist(self) -> str:
        return "repeat several times"

    def excess(self) -> str | None:
        return over_limit(self.times, MAX_REPEATS, " times", "for repeats")


class If(Action):
    """Choose by whether the target is within `metres`, `seconds` or nearer `than` another place.

    With `thing`, by whether the robot sees one in the target, a room or "here". With none of the four, by
    whether the robot is in the target. It is tested when the plan reaches it.
    """

    skill: Literal["if"] = "if"
    target: Target
    metres: float | None = None
    seconds: float | None = None
    than: Target | None = None
    thing: Thing | None = None
    negated: bool = Field(default=False, description="Farther, longer, not in the target, or not there")
    then: Steps = ()
    otherwise: Steps = ()
    examples = ("if the lab is less than 10 m away go there, otherwise go to the lobby",)

    def condition(self, found: bool | None = None) -> str:
        """The condition in words or, in the past tense, what was `found` of it."""
        within, place = (found is not False) != self.negated, the(self.target)
        is_, am = ("is", "am") if found is None else ("was", "was")
        if self.thing is not None:
            there = f"{self.thing} in {place}"
            if found is None:
                return f"I {'do not see' if self.negated else 'see'} {there}"
            return f"I {'saw' if within else 'did not see'} {there}"
        if self.than is not None:
            return f"{place} {is_} {'nearer' if within else 'no nearer'} than {the(self.than)}"
        if self.metres is None and self.seconds is None:
            return f"I {am} {'in' if within else 'not in'} {place}"
        limit = amount(self.seconds or 0, " s") if self.metres is None else amount(self.metres, " m")
        return f"{place} {is_} {'within' if within else 'more than'} {limit}{'' if within else ' away'}"

    def words(self) -> str:
        return f"{in_words(self.then)} if {self.condition()}, otherwise {in_words(self.otherwise)}"

    def gist(self) -> str:
        return "if it is near, or else"
