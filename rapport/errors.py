"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class RapportError(Exception):
    """Bad input or a missing part. The message names the cause, and the command line exits with 2."""


def choices_hint(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest valid name, or lists them all."""
    names = sorted(choices)
    nearest = get_close_matches(name, names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
