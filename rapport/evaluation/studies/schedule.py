"""Who gets which conditions in which order, and the steps that a participant then goes through."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rapport.evaluation.studies.design import Study, Trial
from rapport.evaluation.studies.questionnaires import Questionnaire

Order = tuple[str, ...]


@dataclass(frozen=True)
class Step:
    kind: Literal["consent", "microphone", "practice", "trial", "questionnaire"]
    condition: str = ""
    block: int | None = None  # the condition's place in this participant's order, from 1
    trial: Trial | None = None  # also the one that a questionnaire is about
    questionnaire: Questionnaire | None = None

    @property
    def key(self) -> str:
        """It stays the same if other steps are added to the study."""
        names = (part.name if part else "" for part in (self.trial, self.questionnaire))
        return "/".join([self.kind, self.condition, *names])

    @property
    def labels(self) -> dict[str, Any]:
        trial = self.trial.name if self.trial else None
        return {"step": self.key, "condition": self.condition or None, "block": self.block, "trial": trial}


def orders(study: Study) -> list[Order]:
    """Within subjects, a Williams square: each condition is as often in each place, and after each other one."""
    names = list(study.conditions)
    if study.design == "between":
        return [(name,) for name in names]
    count = len(names)
    first = [(at + 1) // 2 if at % 2 else -(at // 2) for at in range(count)]
    rows = [tuple(names[(at + shift) % count] for at in first) for shift in range(count)]
    return list(dict.fromkeys(rows + [row[::-1] for row in rows] * (count % 2)))


def next_order(study: Study, taken: Iterable[Order]) -> Order:
    """One of the least used, at random, so that nobody can foresee it and a withdrawal's place is filled."""
    uses, all_orders = Counter(taken), orders(study)
    fewest = min(uses[order] for order in all_orders)
    return random.SystemRandom().choice([order for order in all_orders if uses[order] == fewest])


def steps_of(study: Study, order: Sequence[str], pseudonym: str) -> list[Step]:
    def forms(
        when: str, condition: str = "", block: int | None = None, trial: Trial | None = None
    ) -> Iterator[Step]:
        return (
            Step("questionnaire", condition, block, trial, one)
            for one in study.questionnaires
            if one.when == when
        )

    steps = [Step("consent"), *forms("start")]
    steps += [Step("microphone")] * any(study.conditions[name].voice_input for name in order)
    steps += [Step("practice", order[0], 1, trial) for trial in study.practice]
    for block, condition in enumerate(order, 1):
        trials = list(study.trials)
        if study.trial_order == "shuffled":
            random.Random(f"{pseudonym} {condition}").shuffle(trials)
        for trial in trials:
            steps += [Step("trial", condition, block, trial), *forms("after_trial", condition, block, trial)]
        steps += forms("after_condition", condition, block)
    return [*steps, *forms("end")]
