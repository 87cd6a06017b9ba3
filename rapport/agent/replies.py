"""The wording of refusals, small talk and outcomes."""

import math

from rapport.agent.answers import capitalised, some_of
from rapport.agent.places import Places
from rapport.control.executor import Outcome
from rapport.control.floorplan import FloorPlan, Pose, coordinates
from rapport.control.gesture import Gesture
from rapport.control.routes import is_at
from rapport.control.sight import Sight
from rapport.control.skills import flattened
from rapport.control.speech import Decline, Remark
from rapport.control.steps import Avoid, GoBack, GoTo, Move, Sidestep, Speed, Steps, Turn, Wait, amount, the

SMALL_TALK: dict[Remark, str] = {
    "greeting": "Hello! Where shall I go?",
    "thanks": "You're welcome.",
    "goodbye": "Goodbye!",
    "identity": "I'm Rapport, a Unitree Go1 that you can talk to.",
    "noted": "All right, I won't.",
}
GIVING_UP = "Sorry, I still can't tell what you mean, so I'll leave it. You could put it another way."
NOT_UNDERSTOOD = "is more than I could make sense of"


def sentences(*parts: str) -> str:
    texts = (capitalised(part.strip()) for part in parts if part.strip())
    return " ".join(text if text.endswith((".", "?", "!")) else f"{text}." for text in texts)


def refusal(decline: Decline, text: str, places: Places) -> tuple[str, str]:
    """The reason with the nearest thing that can be done, and the reason alone."""
    reason = decline.reason.strip() or NOT_UNDERSTOOD
    named = places.names.named_in(text)
    if reason.startswith("I don't know where"):
        inside = [name for name in places.names.named_in(reason) if name in named]
        nearest = f"I could go to {the(inside[0])}" if inside else f"I know {some_of(places.names.all, 12)}"
    elif reason.startswith("needs") and named:
        nearest = f"I could just go to {the(named[0])}"
    else:
        nearest = (
            "" if reason[0].isupper() else 'I can walk to places and answer questions about them: say "help"'
        )
    whole = reason if reason[0].isupper() or reason[0] == '"' else f"That {reason}"
    return sentences(whole, nearest * (reason[0] != '"')), sentences(whole)


def in_brief(outcome: Outcome) -> str:
    """Nothing, if the plan failed: that is always told in full."""
    ending = {"done": "Done" * (not outcome.notes), "stopped": "Stopped"}.get(outcome.status)
    return "" if ending is None else sentences(*outcome.notes, ending)


def report(plan: Steps, origin: Pose, outcome: Outcome, floor: FloorPlan) -> str:
    """What happened, from what the sensors showed."""
    where = f"in {the(str(floor.room_at(outcome.pose.xy)))}"
    if outcome.status == "stopped":
        return sentences(*outcome.notes, outcome.failure, f"I stopped {where}")
    if outcome.status == "failed":
        failed, *undone = (step for step in outcome.rest if not isinstance(step, Avoid | Speed))
        left_out = "I left the rest of the plan undone" * bool(undone)
        return sentences(
            *outcome.notes, f"I could not {failed.words()}: {outcome.failure}", left_out, f"I'm {where}"
        )
    steps = [step for step in flattened(plan) if not isinstance(step, Avoid | Speed)]
    last = steps[-1] if steps else None
    goals = [step.target for step in plan if isinstance(step, GoTo)]
    if isinstance(last, GoBack):
        been = f"I went to {some_of(goals)}, and " if goals else ""
        return sentences(*outcome.notes, f"{been}I'm back {where}")
    if (
        isinstance(last, GoTo)
        and last.target not in (*floor.rooms, *floor.things)
        and is_at(floor, outcome.pose.xy, last.target)
    ):
        spot = coordinates(outcome.pose.xy, digits=1)
        where = f"at {the(last.target) if last.target in floor.places else spot}, {where}"
    done = ""
    if isinstance(last, GoTo):
        done = f"I went to {some_of(goals[:-1])}" if len(goals) > 1 else ""
    elif len(steps) == 1 and isinstance(last, Move | Sidestep) and not outcome.notes:
        done = f"I moved {amount(math.dist(origin.xy, outcome.pose.xy), ' m')}"
    elif len(steps) == 1 and isinstance(last, Turn) and last.left_deg is not None:
        missed = math.remainder(math.degrees(outcome.pose.yaw - origin.yaw) - last.left_deg, 360)
        done = f"I turned {abs(last.left_deg + missed):.0f}° {'left' if last.left_deg > 0 else 'right'}"
    elif not outcome.notes:
        done = "I've waited" if steps == [last] and isinstance(last, Wait) else "Done"
    repeated = all(isinstance(step, Gesture) for step in steps)
    repeated |= any(note.startswith(f"I'm {where}") for note in outcome.notes)
    repeated |= isinstance(last, Sight) and any(where in note for note in outcome.notes[-1:])
    return sentences(*outcome.notes, done, f"I'm {where}" * (not repeated))
