"""The person's and the agent's beliefs, and their alignment ρ (SIL, arXiv:2511.05203)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rapport.control.skills import flattened
from rapport.control.steps import Steps
from rapport.memory.influence import Influence

ASK_BELOW = 0.6
# How a plan speaks of a goal that was picked by a description, such as "the nearer one".
DESCRIBED_PLACE = "go to the place described"

# An answer's update: the weights of the old belief, the new evidence and the other's belief.
_AGENT_MIX = (0.6, 0.3, 0.1 * 0.1)
_PERSON_MIX = (0.7, 0.2, 0.1 * 0.05)


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def gists_of(plan: Steps) -> list[str]:
    """A plan put into words. Its sentence vector is the sum of these phrases' vectors."""
    return [step.gist() for step in flattened(plan)]


@dataclass(frozen=True)
class Beliefs:
    person: np.ndarray  # z_H
    agent: np.ndarray  # z_A
    person_confidence: float  # c_H: how surely the words were heard and parsed
    agent_confidence: float  # c_A: the probability of the best plan

    @property
    def cosine(self) -> float:
        return float(np.clip(self.person @ self.agent, -1, 1))

    @property
    def rho(self) -> float:
        return (1 + self.cosine) / 2 * self.person_confidence * self.agent_confidence**2

    def answered(self, evidence: Self, success_rate: float, influence: Influence) -> Self:
        """The beliefs after an answer. `evidence` is what they would be if the request were new."""
        gain = (1 + success_rate) / 2

        def mixed(
            weights: tuple[float, ...], own: np.ndarray, new: np.ndarray, other: np.ndarray
        ) -> np.ndarray:
            return unit(weights[0] * own + weights[1] * new + weights[2] * gain * np.tanh(other))

        return type(self)(
            mixed(_PERSON_MIX, self.person, evidence.person, influence.on_person @ self.agent),
            mixed(_AGENT_MIX, self.agent, evidence.agent, influence.on_agent @ self.person),
            evidence.person_confidence,
            evidence.agent_confidence,
        )

    def to_json(self) -> dict[str, Any]:
        person, agent = self.person.tolist(), self.agent.tolist()
        return {"z_h": person, "z_a": agent, "c_h": self.person_confidence, "c_a": self.agent_confidence}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(np.array(fields["z_h"]), np.array(fields["z_a"]), fields["c_h"], fields["c_a"])
