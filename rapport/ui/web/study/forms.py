"""A questionnaire on a page."""

from typing import Any

from nicegui import ui

from rapport.evaluation.studies.questionnaires import MAX_ANSWER_CHARACTERS, Item, Questionnaire
from rapport.ui.web.elements import box

_AGREEMENT = ("strongly disagree", "strongly agree")


def form(questionnaire: Questionnaire, answers: dict[str, Any]) -> None:
    """What is entered goes into `answers` at once."""
    for number, item in enumerate(questionnaire.items, 1):
        with box("item").props("role=group") as group:
            question = item.text or f"{item.low} or {item.high}?"
            group.props["aria-label"] = question
            ui.label(f"{number}. {question}{' (optional)' * item.optional}").classes("question")
            answers.setdefault(item.name, "" if item.type == "text" else None)
            field = _field(item).bind_value(answers, item.name)
            field.props["aria-label"] = question


def _field(item: Item) -> Any:
    if item.type == "text":
        return ui.textarea().props(f"outlined rows=3 maxlength={MAX_ANSWER_CHARACTERS}")
    if item.type == "choice":
        return ui.radio(list(item.options))
    ends = _AGREEMENT if item.type == "likert" else (f"{item.min:g}", f"{item.max:g}")
    with box("scale"):
        ui.label(item.low or ends[0])
        if item.type == "slider":  # it starts with no value, so that none is suggested
            field: Any = ui.slider(min=item.min, max=item.max, step=item.step).props("label")
        else:
            field = ui.radio(list(range(1, item.points + 1))).props("inline")
        ui.label(item.high or ends[1])
    return field
