"""The classes of interaction, and what the search knows of each by its name."""

HAND_CONTACTS = ("handshake", "handover", "high_five", "fist_bump")
BLOWS = ("push", "punch", "kick", "slap", "hit")
GESTURES = ("handshake", "high_five", "fist_bump", "wave", "bow", "hug", "handover", "point")
"""Those that can be asked for in a conversation."""
KINDS = (*GESTURES, "push", "punch", "kick", "approach", "depart", "idle")
"""Those that the choreography has."""
UNLABELLED = "interaction"


def family(kind: str) -> str:
    """Classes that begin alike, and ask for much the same reaction."""
    return "blow" if kind in BLOWS else "offer" if kind in ("handshake", "handover") else kind


def hands_may_meet(kind: str) -> bool:
    """In a class of the user's own, hands meet wherever the generator brings them together."""
    return kind in HAND_CONTACTS or kind not in (*KINDS, *BLOWS)


def tidy_name(name: str) -> str:
    return "_".join("".join(letter if letter.isalnum() else " " for letter in name.lower()).split())
