"""The step that the humanoid performs."""

from collections.abc import Callable
from typing import Literal

from rapport.control.steps import Action

GestureKind = Literal[
    "handshake", "high_five", "fist_bump", "wave", "bow", "hug", "handover", "point", "react"
]

# Makes a gesture or, given None, answers the person's, and says how it went. Its second argument is to be
# called for each frame of motion, and raises to stop it.
Gesturer = Callable[[str | None, Callable[[], object]], str]
FRAME_S = 0.02

_WORDS = {
    "handshake": "shake hands",
    "high_five": "give a high five",
    "fist_bump": "give a fist bump",
    "hug": "give a hug",
    "handover": "take what is held out",
    "react": "react to what you do",
}


class Gesture(Action):
    """Have the humanoid make a gesture with the person in front of it or, with `react`, answer theirs."""

    skill: Literal["gesture"] = "gesture"
    kind: GestureKind
    examples = ("shake my hand", "high five!", "say hello to our guest", "react to what I do")

    def words(self) -> str:
        return _WORDS.get(self.kind, self.kind)
