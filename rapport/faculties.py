"""The parts of the agent that an experiment can take out: the six ablations of the SIL paper."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

Ablation = Literal["static", "co_adaptation", "uncertainty", "preferences", "ewc", "episodic_memory"]


@dataclass(frozen=True)
class Faculties:
    dialogue: bool = True  # questions, and being taught
    co_adaptation: bool = True  # W_HA and W_AH, and φ's learning
    uncertainty: bool = True  # c_H and c_A in ρ
    preferences: bool = True  # habits, routines, speed, style and suggestions
    ewc: bool = True
    episodic_memory: bool = True  # episodes and visits, and so all that is recalled or consolidated from them

    @classmethod
    def without(cls, ablated: Collection[Ablation]) -> Self:
        """A `static` agent has none of them: it acts on its top reading."""
        if "static" in ablated:
            return cls(*[False] * 6)
        return cls(**dict.fromkeys(ablated, False))
