"""One thing that happened in a conversation, as pages show it and as studies record it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Event:
    id: int
    time: float  # seconds since the epoch
    kind: str  # `said`, `reply`, `outcome` or `notice`; a study adds more
    data: dict[str, Any]

    @property
    def reply(self) -> str:
        """What the robot says with it. Whatever stopped a plan has had a reply of its own."""
        spoken = self.kind == "reply" or (self.kind == "outcome" and self.data["outcome"] != "stopped")
        return self.data["reply"] if spoken else ""
