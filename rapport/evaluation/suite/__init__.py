"""The open task suite: SIL's five domains in its counts, and 40 tasks that mix walking and gestures."""

import random
from pathlib import Path

from rapport.evaluation.completion.tasks import Task
from rapport.evaluation.suite import dialogue, instructions, reasoning, remembering
from rapport.evaluation.suite.setting import Setting, Writer
from rapport.evaluation.suite.speakers import spoken_by_people

VERSION, TEST_SEED = 1, 0
_WORLDS = 6  # generated ones, besides the two that are built in
_DOMAINS: dict[str, dict[Writer, int]] = {
    "instruction": instructions.KINDS,
    "memory": remembering.MEMORY,
    "reasoning": reasoning.KINDS,
    "dialogue": dialogue.KINDS,
    "preference": remembering.PREFERENCE,
    "mixed": instructions.MIXED,
}


def drawn(seed: int | None = None, wording: Path | None = None) -> tuple[list[Task], str]:
    """The tasks, and a sentence on where they come from. With no seed they are the frozen test split."""
    number = TEST_SEED if seed is None else seed
    generated = [f"generated-{random.Random(f'{number} {at}').randrange(10**6)}" for at in range(_WORLDS)]
    worlds, tasks = ["home", "office"] * (_WORLDS // 2) + generated, []
    for domain, kinds in _DOMAINS.items():
        for write, count in kinds.items():
            for at in range(count):
                kind = write.__name__
                name, fields = f"{domain}-{kind}-{at + 1:02}", None
                chance = random.Random(f"{number} {name}")
                while fields is None:  # not every world and start has a clear case of every kind
                    setting = Setting(chance.choice(worlds), chance)
                    fields = write(setting)
                where = {
                    "name": name,
                    "domain": domain,
                    "kind": kind,
                    "world": setting.name,
                    "start": setting.start,
                }
                tasks.append(Task.model_validate(where | fields))
    split = "the frozen test split" if number == TEST_SEED else f"seed {number}"
    if wording is None:
        return tasks, f"Suite version {VERSION}, {split}, with model-written wording."
    tasks, count = spoken_by_people(tasks, wording, random.Random(number))
    return tasks, f"Suite version {VERSION}, {split}, with real people's wording in {count} tasks."
