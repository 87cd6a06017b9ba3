"""What a caller gets back for one utterance."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Turn:
    reply: str
    outcome: str  # done, answered, asked, declined, failed or stopped; `moving` only from `say(wait=False)`
    rho: float
    plan: list[dict[str, Any]]
    pose: tuple[float, float, float]  # x, y and yaw in degrees
    place: str | None
    visited: list[str]
    latency_ms: float  # from the text's arrival to the decision
    trace: dict[str, Any] = field(default_factory=dict)  # the terms of ρ, and any LLM's raw replies

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
