"""What is checked of an utterance before any model sees it."""

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rapport.memory.encoder import SentenceEncoder

MAX_CHARACTERS = 1000

_LEAD = r"(?:\W|\b(?:no|oh|ok|okay|hey|please|robot|rapport|wait|uh|um|just|now|can you|could you)\b)*"
_STOP = r"\b(?:s+t+o+p+|halt|freeze|whoa|pause|wait|hold on|hold it|emergency stop|e-?stop|don't move|do not move)\b"
_ONLY_STOP = re.compile(rf"{_LEAD}{_STOP}(?:\W|\b(?:stop|it|now|please|right|there|moving|walking|robot)\b)*")
# "Stop at the lab" is a goal, and "stop avoiding it" lifts a ban.
_OPENS_WITH_STOP = re.compile(
    rf"{_LEAD}\b(?:stop|halt|freeze)\b(?! (?:at|by|in|off|over|avoiding|when|for)\b)"
)


def tidied(text: str) -> str:
    """With plain quotes and spaces, and without underscores or control characters."""
    text = unicodedata.normalize("NFC", text).translate(str.maketrans("’‘“”_", "''\"\" "))  # noqa: RUF001
    return " ".join("".join(c if unicodedata.category(c)[0] != "C" else " " for c in text).split())


def is_only_stop(text: str) -> bool:
    return len(text) < 200 and bool(_ONLY_STOP.fullmatch(text.lower()))


def opens_with_stop(text: str) -> bool:
    return bool(_OPENS_WITH_STOP.match(text[:200].lower()))


def unreadable(text: str, encoder: SentenceEncoder) -> str | None:
    """Why `text` will not be read, as words that complete "That ..."."""
    if not text:
        return "was empty"
    if len(text) > MAX_CHARACTERS or not encoder.fits(text):
        return f"is too long: I read up to {MAX_CHARACTERS} characters, or about 200 words, at a time"
    return None if any(map(str.isalnum, text)) else "has no words in it"
