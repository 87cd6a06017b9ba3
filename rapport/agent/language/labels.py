"""What the tagger can say of an utterance, its clauses and its words."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import get_args

import numpy as np

from rapport.control.gesture import GestureKind
from rapport.control.speech import NeedKind, Topic
from rapport.control.teaching import Manner, Memory

WORD = re.compile(r"\d+(?:[.,]\d+)?|(?<![\w.])\.\d+|[^\W\d_]+(?:'[^\W\d_]+)?|\S")

# Why each kind of request is declined. Each reason completes "That ...".
REFUSALS = {
    "arm": "needs an arm",
    "rule": "is a kind of rule that I cannot keep. I can learn names, routines, facts, a speed and rooms to avoid",
    "off_topic": "is not something I can help with",
}
REMARKS = ("greeting", "thanks", "goodbye", "identity")
KINDS = ("task", *REFUSALS, *REMARKS, *(f"need_{kind}" for kind in get_args(NeedKind)))

ACTS = (
    *("nothing", "negated", "other", "go_to", "go_back", "move", "turn", "face", "arc", "square", "wait"),
    *("patrol", "speed", "avoid", "not_before", "allow", "skip", "repeat", "if"),
    *("answer", "yes", "no", "stop", "cancel", "resume"),
    *("find", "explore", "describe", "count", "last_seen", "photo", "follow"),
    *("name", "fact", "routine", "perform", "forget"),
    *(f"ask_{topic}" for topic in get_args(Topic)),
    *(f"recall_{memory}" for memory in get_args(Memory)),
    *(f"style_{manner}" for manner in get_args(Manner)),
    *(f"gesture_{kind}" for kind in get_args(GestureKind)),
)

# How a clause joins the one before it. On the first clause, `queue` and `first` join the running plan.
LINKS = ("next", "earlier", "later", "first", "else", "instead", "rejoin", "queue")

ROLES = (
    *(
        "target",
        "avoid",
        "reference",
        "compass",
        "distance",
        "diameter",
        "angle",
        "duration",
        "speed",
        "count",
    ),
    *("left", "right", "forward", "back", "sideways", "around", "spin", "far", "small"),
    *("slow", "normal", "fast", "slower", "faster", "any_order", "start", "under", "over"),
    *("thing", "name", "meaning", "when", "each"),
)
ROLE_TAGS = 1 + 2 * len(ROLES)


def role_id(role: str, opens: bool) -> int:
    """0 outside any slot, odd on a slot's first word, and the next even number on its other words."""
    return 2 * ROLES.index(role) + 2 - opens if role else 0


@dataclass
class Clause:
    act: str
    link: str
    text: str
    slots: dict[str, list[str]] = field(default_factory=dict)

    def last(self, role: str) -> str | None:
        return self.slots[role][-1] if role in self.slots else None

    def which(self, *roles: str) -> str | None:
        """The one of `roles` that the clause has. Raises `ValueError` if it has several."""
        found = [role for role in roles if role in self.slots]
        if len(found) > 1:
            raise ValueError(f"both {found[0]} and {found[1]}")
        return found[0] if found else None


def clauses_of(text: str, spans: list[tuple[int, int]], labels: np.ndarray) -> list[Clause]:
    """Cut `text` up by its words' labels: role, opens a clause, act and link."""
    starts = [0, *(np.flatnonzero(labels[1:, 1]) + 1).tolist(), len(spans)]
    roles = labels[:, 0].tolist()
    clauses = []
    for first, end in pairwise(starts):
        clause = Clause(
            ACTS[labels[first, 2]], LINKS[labels[first, 3]], text[spans[first][0] : spans[end - 1][1]]
        )
        at = first
        while at < end:
            tag, begin, at = roles[at], at, at + 1
            if tag:
                inner = tag + tag % 2
                if text[slice(*spans[begin])].lower() == "the" and at < end:  # it goes with what follows
                    inner, at = (roles[at] + roles[at] % 2) or inner, at + 1
                while at < end and roles[at] == inner:
                    at += 1
                clause.slots.setdefault(ROLES[(tag - 1) // 2], []).append(
                    text[spans[begin][0] : spans[at - 1][1]]
                )
        clauses.append(clause)
    return clauses
