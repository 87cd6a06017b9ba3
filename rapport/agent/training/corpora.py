"""Public corpora of what people said to robots, split so that no speaker is on two sides."""

import json
import random
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from rapport.agent.training.examples import Example
from rapport.agent.training.grammar import Grammar
from rapport.control.skills import to_json
from rapport.control.steps import Steps
from rapport.errors import RapportError

Split = Literal["train", "validation", "test"]
Row = dict[str, Any]

_FOOT_M = 0.3048
_REWRITE = re.compile(r"(?:move|turn) (forward|back|left|right) (\d+) (feet|foot|degrees)\W*")
_PICTURE = re.compile(r"\b(picture|photo|image)s?\b")
_HURIC_SEEING = {"Locating": "find", "Cotheme": "follow"}
_HURIC_WALKING = {
    "Motion",
    "Arriving",
    "Change_direction",
    "Perception_active",
    "Being_located",
    "Being_in_category",
}
_CLINC_ACTS = {"yes": "yes", "no": "no", "cancel": "cancel", "what_can_i_ask_you": "ask_skills"}
_CLINC_KINDS = {"greeting": "greeting", "thank_you": "thanks", "goodbye": "goodbye"}
_CLINC_KINDS |= dict.fromkeys(("what_is_your_name", "are_you_a_bot", "who_made_you"), "identity")
_CLINC_UNCLEAR = {"change_speed", "repeat", "maybe", "directions", "distance", "current_location"}
_CLINC_UNCLEAR |= {"find_phone", "user_name", "change_user_name", "reset_settings"}


@dataclass
class Unaligned:
    """A real utterance whose plan can be checked, but whose words have no labels until a tagger finds them."""

    example: Example
    accepts: Callable[[Steps], bool]
    copies: int = 1


def split_of(row: Row) -> Split:
    """By speaker. Where there is none: by HuRIC's meaning, by CLINC's intent, and for its `oos` by sentence."""
    group = row.get("speaker") or row.get("group") or row["intent"]
    if group == "oos" or row.get("domain") in ("meta", "small_talk"):
        group = row["text"]
    bucket = zlib.crc32(group.encode()) % 10
    return "test" if bucket < 2 else "validation" if bucket == 2 else "train"


def read_rows(path: Path, split: Split) -> list[Row]:
    try:
        rows = [
            json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()
        ]
        return [row for row in rows if split_of(row) == split]
    except OSError as error:
        raise RapportError(f"{path}: {error.strerror}.") from error
    except (ValueError, KeyError, AttributeError) as error:
        raise RapportError(
            f"{path}: expected one JSON object a line, with a text and a speaker: {error}"
        ) from error


def is_right(plan: list[Row], row: Row) -> bool:
    """Whether a plan, as `rapport parse` prints it, is what a row of `commands.jsonl` expects."""
    expect, skills = row["expect"], [step["skill"] for step in plan]
    if expect.get("decline") or "decline" in skills:
        return bool(expect.get("decline")) and "decline" in skills
    if "targets" not in expect:
        wanted, steps = expect.get("steps", [expect]), [step for step in plan if step["skill"] != "speed"]
        return len(steps) == len(wanted) and all(map(_same_motion, steps, wanted, strict=True))
    goals, bans = (
        [step["target"].lower() for step in plan if step["skill"] == s] for s in ("go_to", "avoid")
    )
    if row["kind"] == "goto":
        return bool(goals) and expect["targets"][-1] in goals[-1]
    return _named(goals, expect["targets"], expect.get("ordered", True)) and _named(
        bans, expect.get("avoid", []), ordered=False
    )


def _same_motion(step: Row, wanted: Row) -> bool:
    if "forward_m" in wanted:
        return step["skill"] == "move" and abs(step.get("forward_m", 1e9) - wanted["forward_m"]) <= 0.01
    degrees = step.get("left_deg", 1e9) if step["skill"] == "turn" and "way" not in step else 1e9
    signs = (1, -1) if wanted.get("either_direction") else (1,)
    return any(abs(sign * degrees - wanted["turn_deg"]) <= 0.5 for sign in signs)


def _named(phrases: list[str], names: list[str], ordered: bool) -> bool:
    if len(phrases) != len(names):
        return False
    if ordered:
        return all(name in phrase for name, phrase in zip(names, phrases, strict=True))
    return all(any(name in phrase for phrase in phrases) for name in names)


def held_out_texts(data: Path) -> set[str]:
    splits: tuple[Split, ...] = ("validation", "test")
    return {row["text"].lower() for split in splits for row in read_rows(data / "commands.jsonl", split)}


def real_examples(data: Path, grammar: Grammar) -> Iterator[Example | Unaligned]:
    """Everything that the training speakers said and that has a usable label."""
    commands = read_rows(data / "commands.jsonl", "train")
    yield from _commands(commands, grammar)
    seen = {row["text"] for row in commands}
    for name, read in (("scout", _scout), ("alfred", _alfred), ("huric", _huric), ("clinc150", _clinc)):
        rows = {row["text"]: row for row in read_rows(data / name / "utterances.jsonl", "train")}
        fresh = [row for text, row in rows.items() if text not in seen and text.strip()]
        random.Random(0).shuffle(fresh)
        yield from read(fresh)


def checked(row: Row, copies: int = 1) -> Unaligned:
    # A row that says "in any order" must not teach that those words mean nothing.
    free = row["expect"].get("ordered") is False and "order" in row["text"].lower()

    def accepts(plan: Steps) -> bool:
        steps = to_json(plan)
        return is_right(steps, row) and (not free or any(step.get("any_order") for step in steps))

    return Unaligned(Example.untagged(row["text"]), accepts, copies)


def _commands(rows: list[Row], grammar: Grammar) -> Iterator[Example | Unaligned]:
    for row in rows:
        if row["expect"].get("decline"):
            yield Example.untagged(row["text"], "arm" if row["kind"] == "needs_arm" else "off_topic")
            continue
        yield checked(row, copies=2)
        for _ in range(2 if row.get("slot_filled") else 0):  # the same sentence, about other rooms
            names = [*row["expect"]["targets"], *row["expect"].get("avoid", [])]
            new = {name: grammar.example("<other> {room}").text for name in names}
            if not any(a != b and new[a] in new[b] for a in new for b in new):
                rename = partial(re.sub, "|".join(names), lambda match, new=new: new[match[0]])
                expect = {
                    k: list(map(rename, v)) if isinstance(v, list) else v for k, v in row["expect"].items()
                }
                yield checked(row | {"text": rename(row["text"]), "expect": expect})


def _scout(rows: list[Row]) -> Iterator[Example | Unaligned]:
    for row in rows:
        act, rewrite = next(iter(row.get("dm", [])), ("", ""))
        if _PICTURE.search(row["text"]):
            yield Unaligned(Example.untagged(row["text"]), partial(_has, "photo"))
        elif act == "translation-r-direct" and (match := _REWRITE.fullmatch(rewrite)):
            value = int(match[2]) * (1 if match[1] in ("forward", "left") else -1)
            expect = {"turn_deg": value} if match[3] == "degrees" else {"forward_m": value * _FOOT_M}
            yield checked({"text": row["text"], "expect": expect})
        elif act == "translation-r-landmark" and rewrite.startswith("move") and len(row["text"].split()) > 3:
            yield Unaligned(Example.untagged(row["text"]), lambda plan: plan[-1].skill == "go_to")


def _alfred(rows: list[Row]) -> Iterator[Example | Unaligned]:
    walking = [row for row in rows if row.get("action") == "GotoLocation"]
    for row in walking[:3500]:
        if not re.search(
            r"\b(carry|bring|take the|pick|put|grab|open|close|place|move the)\b", row["text"].lower()
        ):
            yield Unaligned(Example.untagged(row["text"]), partial(_ends_at, row["args"][0]))
    for row in [row for row in rows if row.get("action") != "GotoLocation"][:2500]:
        yield Example.untagged(row["text"], "arm")


def _ends_at(object_class: str, plan: Steps) -> bool:
    """Whether the last place named shares a word with a class such as `diningtable`."""
    places = [step["target"] for step in to_json(plan) if step["skill"] in ("go_to", "face")]
    return bool(places) and any(
        len(word) > 2 and word in object_class for word in places[-1].lower().split()[1:4]
    )


def _has(skill: str, plan: Steps) -> bool:
    return any(step.skill == skill for step in plan)


def _huric(rows: list[Row]) -> Iterator[Example | Unaligned]:
    for row in rows:
        frames = {frame["frame"] for frame in row["frames"]} - _HURIC_WALKING
        if frames - {*_HURIC_SEEING, "Inspecting"}:
            yield Example.untagged(row["text"], "arm")
        elif skills := [skill for frame, skill in _HURIC_SEEING.items() if frame in frames]:
            yield Unaligned(Example.untagged(row["text"]), partial(_has, skills[0]), copies=2)


def _clinc(rows: list[Row]) -> Iterator[Example]:
    for at, row in enumerate(rows):
        intent = row["intent"]
        if intent in _CLINC_ACTS:
            yield Example.one_clause(row["text"], _CLINC_ACTS[intent])
        elif intent not in _CLINC_UNCLEAR and (intent == "oos" or intent in _CLINC_KINDS or at % 2):
            yield Example.untagged(row["text"], _CLINC_KINDS.get(intent, "off_topic"))


def own_examples(path: Path, grammar: Grammar, copies: int = 30) -> list[Example]:
    """A lab's own utterances: one a line, in the grammar's notation."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise RapportError(f"{path}: this cannot be read as UTF-8 text: {error}") from error
    examples = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                examples += [grammar.example(line) for _ in range(copies)]
            except ValueError as error:
                raise RapportError(f"{path}, line {number}: {error}") from error
    return examples
