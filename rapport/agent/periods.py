"""Reads when something happened: "yesterday", "first", "two hours ago", "the second to last"."""

import calendar
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from rapport.agent.places import ORDINALS
from rapport.memory.journal import Period

_SPANS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(1),
    "week": timedelta(7),
}
_HOURS = {
    "morning": (0, 12),
    "afternoon": (12, 18),
    "evening": (17, 24),
    "tonight": (17, 24),
    "night": (17, 30),
}
_WEEKDAYS = [name.lower() for name in calendar.day_name]
_LATEST = {"just", "latest", "recently", "recent", "now", "previous", "previously", "earlier", "final"}
_EARLIEST = {"start", "begin", "beginning", "initially", "originally", "earliest"}


def period_in(words: Sequence[str], now: datetime) -> Period | None:
    """By the local calendar. None if the words name no period."""
    singular = [word.removesuffix("s") for word in words]
    unit = next((word for word in singular if word in _SPANS), None)
    count = next((min(int(word), 9999) for word in words if word.isdigit()), 1)
    today = datetime.combine(now, time())
    if "yesterday" in words or "night" in words:
        day = today - timedelta(2 if "before" in words else 1)
    elif weekday := next((word for word in words if word in _WEEKDAYS), None):
        day = today - timedelta((now.weekday() - _WEEKDAYS.index(weekday)) % 7)
    elif unit == "day" and "ago" in words:
        day = today - timedelta(count)
    elif unit == "week":
        back = count if "ago" in words else "last" in words
        monday = today - timedelta(now.weekday() + 7 * back)
        return _between(monday, monday + _SPANS["week"])
    elif unit:  # nobody means "ten minutes ago" to the second
        span = count * _SPANS[unit]
        return (
            _between(now - 1.5 * span, now - 0.5 * span)
            if "ago" in words
            else Period((now - span).timestamp())
        )
    elif "today" in words or _HOURS.keys() & set(words):
        day = today
    else:
        return None
    first, last = next((_HOURS[word] for word in words if word in _HOURS), (0, 24))
    return _between(day + timedelta(hours=first), day + timedelta(hours=last))


def position_in(words: Sequence[str]) -> int | None:
    """An index into what happened, oldest first. None if the words pick no one thing."""
    following = (*words[1:], "")
    words = [
        word
        for word, after in zip(words, following, strict=False)
        if not word.isdigit()
        and not (word == "last" and after.removesuffix("s") in (*_SPANS, *_WEEKDAYS, "night"))
    ]
    ordinals = [ORDINALS[word] for word in words if word in ORDINALS]
    if len(ordinals) == 2 and ordinals[1] == -1:
        return -1 - max(ordinals[0], 0)
    if ordinals or _EARLIEST & set(words):
        return ordinals[0] if ordinals else 0
    if "before" in words and "yesterday" not in words:
        return -2
    return -1 if _LATEST & set(words) and not {"today", "earlier"} <= set(words) else None


def spoken(timestamp: float, now: datetime) -> str:
    then = datetime.fromtimestamp(timestamp)
    day = {0: "today", 1: "yesterday"}.get((now.date() - then.date()).days, f"on {then.day} {then:%B %Y}")
    return f"{day} at {then:%H:%M}"


def _between(start: datetime, end: datetime) -> Period:
    return Period(start.timestamp(), end.timestamp())
