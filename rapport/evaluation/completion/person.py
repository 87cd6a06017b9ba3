"""The simulated person. They answer only what is asked, are sometimes vague, and run out of patience."""

import random
import re
from collections.abc import Sequence

from rapport.control.floorplan import FloorPlan, Point
from rapport.evaluation.goals import named_in
from rapport.memory.encoder import shared_encoder

PATIENCE = 3  # questions on one request
_VAGUE = 0.25  # the share of first answers about a place that do not name it
_SIDES = ("left", "right", "forward", "backwards")
# A question is taken to be of the kind whose example is nearest in meaning.
_KINDS = {
    "place": ("Which one?", "Which room do you mean?", "Where should I go?", "This room or that room?"),
    "side": ("Left or right?", "Which way should I turn?", "In which direction?", "Forward or backwards?"),
    "amount": ("How far should I move?", "By how many degrees?", "How long should I wait?", "How much?"),
    "proposal": (
        "Shall I go there?",
        "Do you want me to do that?",
        "Is that right?",
        "Would you like me to?",
    ),
    "repeat": ("Could you say that again?", "What do you mean?", "What should I do?"),
}
_YES_OR_NO = re.compile(r"(shall|should|do|did|would|may|can|is|are|want)\b(?! you (say|repeat|tell))")


class Person:
    def __init__(self, said: str, means: Sequence[str], floor: FloorPlan, chance: random.Random) -> None:
        self._said, self._floor, self._chance = said, floor, chance
        self._names = [*floor.rooms, *floor.places]
        self._places = [item for item in means if item in self._names]
        self._sides = [item for item in means if item in _SIDES]
        self._amounts = [item for item in means if item not in (*self._places, *self._sides)]
        self.questions = 0

    def answer(self, reply: str, robot: Point) -> str | None:
        """Their answer to the last question in `reply`, or None when they give up."""
        self.questions += 1
        if self.questions > PATIENCE:
            return None
        question = re.findall(r"(?:[^.!?]|\.\d)*\?", reply)[-1].strip()
        offered = list(dict.fromkeys(named_in(reply, self._names)))
        if len(options := re.split(r"\(\d\)", question)[1:]) > 1:
            fitting = [
                word for word, text in zip(("first", "second"), options, strict=False) if self._fits(text)
            ]
            return f"the {fitting[0]}" if fitting else self._said
        match self._kind(question):
            case "place" if self._places:
                return self._place(offered, robot)
            case "side" if self._sides:
                return self._chance.choice(["{}", "{}, please", "oh, {}"]).format(self._sides[0])
            case "amount" if self._amounts:
                return self._chance.choice(["{}", "make it {}", "about {}", "{} will do"]).format(
                    self._amounts[0]
                )
            case "proposal" if self._fits(question if named_in(question, self._names) else reply):
                return self._chance.choice(["yes", "yep, go ahead", "sure", "yes please", "that's right"])
            case "proposal":
                return "no"
        return self._said

    def _kind(self, question: str) -> str:
        plain = question.lower()
        if " or " in plain and (named_in(plain, _SIDES) or named_in(plain, self._names)):
            return "place" if named_in(plain, self._names) else "side"
        if _YES_OR_NO.match(plain) and not re.search(r"\b(which|how|what|where)\b", plain):
            return "proposal"
        kinds = [kind for kind, examples in _KINDS.items() for _ in examples]
        asked, *examples = shared_encoder().phrases(
            [question, *(e for group in _KINDS.values() for e in group)]
        )
        return kinds[int((examples @ asked).argmax())]

    def _fits(self, proposal: str) -> bool:
        """It names no place and no side but those that were said or are meant."""
        own = {*self._places, *self._sides, *named_in(self._said, [*self._names, *_SIDES])}
        return set(named_in(proposal, [*self._names, *_SIDES[: 2 * bool(self._sides)]])) <= own

    def _place(self, offered: list[str], robot: Point) -> str:
        meant = next((name for name in self._places if name in offered), None)
        others = [name for name in offered if name != meant]
        if meant is None:
            return "neither, " * bool(offered) + f"the {self._places[0]}"
        if self.questions == 1 and len(others) == 1 and self._chance.random() < _VAGUE:
            own, other = (
                self._floor.distance(robot, self._floor.point_of(name)) for name in (meant, *others)
            )
            hints = [f"not the {others[0]}", "hmm, you know, that one"]
            hints += [f"the one that's {'closer to' if own < other else 'further from'} you"] * (
                abs(own - other) > 2
            )
            return self._chance.choice(hints)
        telling = " ".join(word for word in meant.split() if not any(word in name.split() for name in others))
        short = [f"the {telling} one", f"{telling}, please"] * (telling not in ("", meant))
        return self._chance.choice([f"the {meant}", f"I meant the {meant}", *short])
