"""One window of the reaction search as a table, and why its winner won."""

from collections import Counter
from dataclasses import dataclass

from rapport.control.humanoid.reaction.search import Window, passing


@dataclass(frozen=True)
class Choice:
    costs: list[dict[str, float]]  # each candidate's terms. Lower is better
    passed: list[bool]
    winner: int | None  # none is the safe stance
    reason: str


def choice_in(window: Window) -> Choice:
    candidates, chosen = window.candidates, window.chosen
    allowed = sorted(passing(candidates), key=lambda candidate: candidate.cost())
    passed = [any(candidate is other for other in allowed) for candidate in candidates]
    costs = [candidate.costs for candidate in candidates]
    if window.fallback:
        return Choice(costs, passed, None, f"It holds a safe stance, as {window.fallback}.")
    winner = next(at for at, candidate in enumerate(candidates) if candidate is chosen)
    reason = (
        f"No. {winner} won: the lowest cost, {chosen.cost():.2f}, of {len(allowed)} that passed the filters."
    )
    if rival := next((other for other in allowed if other is not chosen), None):
        term = max(rival.costs, key=lambda name: rival.costs[name] - chosen.costs[name])
        reason += f" It beat the next best ({rival.cost():.2f}) mostly on {term}."
    faults = Counter(
        c.fault or "unlike the gesture" for c, ok in zip(candidates, passed, strict=True) if not ok
    )
    if faults:
        reason += f" {faults.total()} failed, most often with: {faults.most_common(1)[0][0]}."
    return Choice(costs, passed, winner, reason)
