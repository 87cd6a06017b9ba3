"""A study file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rapport.evaluation.goals import Goal
from rapport.evaluation.studies.questionnaires import Name, Questionnaire, refuse_repeats
from rapport.faculties import Ablation
from rapport.files import Entry
from rapport.settings import LocalPath, Settings

PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".svg")
GESTURE_SIGNS = {
    "handshake": "🤝",
    "high_five": "🙌",
    "fist_bump": "👊",
    "wave": "👋",
    "bow": "🙇",
    "hug": "🤗",
}


def _picture(path: Path) -> Path:
    if path.suffix.lower() not in PICTURES or not path.is_file():
        raise ValueError(f"{path} is not a picture file ({', '.join(PICTURES)})")
    return path


class Condition(Entry):
    ablate: Annotated[tuple[Ablation, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    voice_input: bool = False
    spoken_output: bool = False
    typing: bool = True
    wizard: bool = False  # each reply, and its motion, waits for the experimenter

    @model_validator(mode="after")
    def _can_be_talked_to(self) -> Self:
        if not (self.typing or self.voice_input):
            raise ValueError("with no `typing`, a condition needs `voice_input`")
        return self


class Trial(Entry):
    name: Name
    goal: Goal | None = None  # with none, the experimenter gives the score
    picture: Annotated[LocalPath, AfterValidator(_picture)] | None = None  # in place of the goal's own
    note: str = ""  # shown under the picture
    time_limit_s: float = Field(default=180.0, gt=0, le=3600)

    @model_validator(mode="after")
    def _has_a_picture(self) -> Self:
        goal = self.goal or Goal()
        drawn = goal.visit or goal.move_m or goal.turn_deg or goal.face or goal.gesture
        if not self.picture and (not drawn or goal.gesture not in (None, *GESTURE_SIGNS)):
            raise ValueError("a trial needs a `picture`, or a `goal` that can be drawn on the floor plan")
        return self


class Study(Entry):
    name: Name
    title: str = "A study with a robot"
    consent: str = Field(min_length=1)
    farewell: str = "That is all. Thank you for taking part."
    design: Literal["between", "within"]
    conditions: dict[Name, Annotated[Condition, BeforeValidator(lambda v: v or {})]] = Field(
        min_length=1, max_length=12
    )
    practice: tuple[Trial, ...] = ()
    trials: tuple[Trial, ...] = Field(min_length=1, max_length=100)
    trial_order: Literal["fixed", "shuffled"] = "fixed"
    questionnaires: tuple[Questionnaire, ...] = ()
    reset_memory: bool = True  # between conditions
    keep_audio: bool = False
    robot: Settings = Settings()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        refuse_repeats("trials", (trial.name for trial in (*self.practice, *self.trials)))
        refuse_repeats("questionnaires", (one.name for one in self.questionnaires))
        return self

    @model_validator(mode="after")
    def _real_robot_has_a_map(self) -> Self:
        if self.robot.ros.url and "world" not in self.robot.model_fields_set:
            raise ValueError("robot: with `ros`, name the building's map in `world`")
        return self

    def settings(self, condition: str, user: str, home: Path) -> dict[str, Any]:
        ablate = (*self.robot.ablate, *self.conditions[condition].ablate)
        return self.robot.model_dump() | {"user": user, "home": home, "ablate": ablate}
