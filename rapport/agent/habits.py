"""How recalled episodes tilt a choice between places."""

from collections.abc import Sequence
from itertools import takewhile

from rapport.memory.record import Episode

# Each answer in a row multiplies the odds by this much. Two are not enough to act on, and three are.
_ODDS_PER_ANSWER = 1.85
_MAX_STREAK = 6


def habit_odds(options: Sequence[str], recalled: Sequence[Episode]) -> list[float]:
    """A probability for each option. A different answer ends a streak, so a changed habit is asked about."""
    latest_first = sorted(recalled, key=lambda episode: -episode.turn)
    answers = [
        c["chosen"] for episode in latest_first for c in episode.choices if set(c["options"]) == set(options)
    ]
    streak = min(len(list(takewhile(lambda answer: answer == answers[0], answers))), _MAX_STREAK)
    odds = (_ODDS_PER_ANSWER * (len(options) - 1) ** (1 / 3)) ** streak
    weights = [odds if answers and option == answers[0] else 1.0 for option in options]
    return [weight / sum(weights) for weight in weights]
