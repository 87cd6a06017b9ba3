"""The seam between words and plans."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from rapport.control.steps import Steps
from rapport.memory.encoder import Encoded

# How a request joins a plan that is running: in its place, after it, or before it.
Joining = Literal["replace", "queue", "first"]


@dataclass(frozen=True)
class Reading:
    plan: Steps
    probability: float
    joining: Joining = "replace"
    said: Steps = ()  # once grounded, the plan as it was before
    left_open: tuple[tuple[str, ...], ...] = ()  # once grounded, the choices that the words did not make


@dataclass(frozen=True)
class Situation:
    """What an interpreter may know besides the words."""

    places: tuple[str, ...] = ()
    question: str | None = None
    running: str | None = None
    episodes: tuple[str, ...] = ()
    routines: tuple[str, ...] = ()
    paces: tuple[str, ...] = ()  # routines that only set a speed


@dataclass(frozen=True)
class Interpretation:
    """Readings, best first. What their probabilities lack of 1 is the chance that none is right."""

    readings: list[Reading]
    notice: str = ""  # something that the reply has to say, such as that the LLM was down
    trace: dict[str, object] = field(default_factory=dict)  # kept in the record
    vector: np.ndarray | None = None  # the sentence's, if it was read in other words


class Interpreter(Protocol):
    uses_episodes: bool

    def interpret(self, text: str, encoded: Encoded, situation: Situation) -> Interpretation: ...
