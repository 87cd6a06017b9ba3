"""Questionnaires as a study file gives them, and their scoring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

from pydantic import BeforeValidator, Field, model_validator

from rapport.errors import RapportError
from rapport.files import Entry

MAX_ANSWER_CHARACTERS = 5000

Name = Annotated[str, Field(pattern=r"^\w[\w -]*$", max_length=60)]
# YAML reads a bare yes or no as a truth value.
Label = Annotated[str, BeforeValidator(lambda v: ("no", "yes")[v] if isinstance(v, bool) else v)]


def refuse_repeats(what: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"two {what} are named '{repeated[0]}'")


class Item(Entry):
    name: Name
    type: Literal["likert", "slider", "differential", "choice", "text"]
    text: str = ""
    points: int = Field(default=5, ge=2, le=11)  # of a Likert scale or a semantic differential
    min: float = 0.0  # of a slider
    max: float = 100.0
    step: float = Field(default=1.0, gt=0)
    low: Label = ""  # the words at the two ends
    high: Label = ""
    options: tuple[Label, ...] = ()
    reverse: bool = False
    scale: Name | None = None  # the score that it counts towards
    optional: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.type == "differential" and not (self.low and self.high):
            raise ValueError("a differential needs the words `low` and `high`")
        if self.type != "differential" and not self.text:
            raise ValueError("the item needs a `text`")
        if (self.type == "choice") != (len(self.options) > 1):
            raise ValueError("a choice, and only a choice, has two or more `options`")
        if self.type in ("choice", "text") and (self.scale or self.reverse):
            raise ValueError("only an item with a number for its answer can have a `scale` or be reversed")
        if self.min >= self.max:
            raise ValueError("`min` has to be under `max`")
        return self

    @property
    def span(self) -> tuple[float, float]:
        return (self.min, self.max) if self.type == "slider" else (1, self.points)

    def accepts(self, answer: Any) -> bool:
        if answer is None:
            return self.optional
        if self.type == "choice":
            return answer in self.options
        if self.type == "text":
            return isinstance(answer, str) and len(answer) <= MAX_ANSWER_CHARACTERS
        return isinstance(answer, int | float) and self.span[0] <= answer <= self.span[1]

    def value_of(self, answer: Any) -> float | None:
        if answer is None or self.type in ("choice", "text"):
            return None
        return sum(self.span) - answer if self.reverse else answer


class Questionnaire(Entry):
    name: Name
    when: Literal["start", "after_trial", "after_condition", "end"] = "end"
    title: str = "Some questions"
    intro: str = ""
    items: tuple[Item, ...] = ()
    score: Literal["mean", "sum"] = "mean"
    link: str | None = Field(default=None, pattern=r"^https?://\S+$")  # to an outside survey

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.items or self.link):
            raise ValueError("a questionnaire needs `items` or a `link`")
        refuse_repeats("items", (item.name for item in self.items))
        return self

    def link_for(self, participant: str, condition: str) -> str:
        return str(self.link).replace("{participant}", participant).replace("{condition}", quote(condition))

    def marked(self, given: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
        """The `answers` and the `scores`. A mean is of the items that were answered, and a sum needs them all."""
        answers, scales = [], defaultdict(list)
        for number, item in enumerate(self.items, 1):
            answer = given.get(item.name)
            answer = answer.strip() or None if isinstance(answer, str) else answer
            if not item.accepts(answer):
                raise RapportError(f"Please answer question {number}.")
            answers.append(
                {"item": item.name, "type": item.type, "answer": answer, "value": item.value_of(answer)}
            )
            if item.scale:
                scales[item.scale].append(item.value_of(answer))
        scores = []
        for scale, values in scales.items():
            known = [value for value in values if value is not None]
            total = sum(known) if len(known) == len(values) else None
            score = total if self.score == "sum" else fmean(known) if known else None
            scores.append({"scale": scale, "score": score, "items": len(known)})
        return {"answers": answers, "scores": scores}
