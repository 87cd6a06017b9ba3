"""The second half of a turn, as graph nodes: ask, navigate or answer."""

from dataclasses import asdict, dataclass, replace
from typing import Literal

from rapport.agent import replies
from rapport.agent.beliefs import ASK_BELOW, Beliefs
from rapport.agent.pilot import Decision, Pilot
from rapport.agent.places import Places
from rapport.agent.questions import best_question, briefly
from rapport.agent.recollection import Recollection
from rapport.agent.slots import places_in
from rapport.agent.state import State, Task
from rapport.agent.suggestions import PLANS_BETWEEN_OFFERS, refusal_of
from rapport.agent.tuition import Instruction, Tuition
from rapport.agent.understanding import request_of
from rapport.control.skills import excess, to_json
from rapport.control.speech import Ask, Cancel, Chat, Decline, No, Skip, Stop, Yes
from rapport.control.teaching import Recall
from rapport.memory.adaptation import Adaptation
from rapport.memory.person import Changes

MAX_QUESTIONS = 3
_RECENT_PLACES = 8


def route(state: State, may_ask: bool) -> Literal["ask", "navigate", "answer"]:
    """ρ is the one gate for asking. Stopping, declining and small talk are never asked about."""
    candidates, folded = state["candidates"], state["folded"]
    plan = candidates[0].plan
    if folded and not folded.helped:
        return "ask"
    if isinstance(plan[0], Decline) or all(isinstance(step, Chat | Yes) for step in plan):
        return "answer"
    if all(isinstance(step, Stop | Cancel | No) for step in plan) or excess(plan):
        return "navigate"
    unsure = may_ask and Beliefs.from_json(state["beliefs"]).rho < ASK_BELOW
    if all(isinstance(step, Ask | Chat | Recall) for step in plan):
        return "ask" if unsure and best_question(candidates).kind == "place" else "answer"
    return "ask" if unsure else "navigate"


@dataclass
class Responding:
    places: Places
    pilot: Pilot
    recollection: Recollection
    tuition: Tuition
    adaptation: Adaptation

    def start(self, state: State) -> State:
        """A question or an offer from an earlier run is dropped, so that a stray "yes" cannot move the robot."""
        self.tuition.restore()
        fresh = State(
            task=None, last=None, offer=None, since_offer=PLANS_BETWEEN_OFFERS, recent=[], options=[]
        )
        return fresh | {"successes": state.get("successes", [])}

    def stop(self, state: State) -> State:
        return {"task": None, "decision": self.pilot.halt(cancel=False)}

    def ask(self, state: State) -> State:
        candidates, folded, task = state["candidates"], state["folded"], state["answered"]
        asked = task["asked"] if task else 0
        # An answer that settled one slot of several does not use up the person's patience.
        asked = asked if folded and folded.helped and folded.placed else asked + 1
        if asked > MAX_QUESTIONS:
            return {"task": None, "decision": Decision("declined", replies.GIVING_UP)}
        question, (text, vector) = best_question(candidates), request_of(state)
        left_open = dict.fromkeys(options for candidate in candidates[:2] for options in candidate.left_open)
        opened: Task = {
            "text": text,
            "vector": vector.tolist(),
            "first": task["first"] if task else vector.tolist(),
            "beliefs": state["beliefs"],
            "candidates": [
                {"plan": to_json(c.plan), "probability": c.probability, "joining": c.joining}
                for c in candidates
            ],
            "question": asdict(question) | {"slot": question.slot and list(question.slot)},
            "asked": asked,
            "open": [*(task["open"] if task else []), *map(list, left_open)],
        }
        sorry = "Sorry, that did not tell me. " * bool(folded and not folded.helped)
        options = question.options if question.kind == "place" else state["options"]
        decision = Decision("asked", sorry + question.text, short=briefly(question))
        return {"task": opened, "options": options, "decision": decision}

    def navigate(self, state: State) -> State:
        best, offer = state["candidates"][0], state.get("offer")
        refused = offer and isinstance(best.plan[0], No | Cancel)
        refusals = [refusal_of(offer, self.tuition.vocabulary.lessons)] if offer and refused else []
        if (state.get("task") or offer) and best.plan == (No(),):  # it is the proposal that is turned down
            decision = Decision("stopped", replies.SMALL_TALK["noted"], best.plan)
            return {"task": None, "decision": decision, "changes": Changes(refusals)}
        orders = tuple(step for step in best.plan if not isinstance(step, Instruction))
        taught = orders != best.plan
        decision = Decision("done", "", best.plan)
        if reason := excess(best.plan):
            decision = Decision("declined", replies.sentences(reason))
        elif not taught or not all(isinstance(step, No | Yes | Chat) for step in orders):
            decision = self.pilot.act(orders, best.joining, state["event"]["stops_seen"])
        changes = Changes()
        if taught and decision.outcome != "declined":
            changes, said = self.tuition.taken(best.plan, self.adaptation.memory.episodes)
            told = replies.sentences(*said)
            decision = (
                replace(decision, notice=told)
                if decision.reply
                else Decision("done", told, best.plan, short="Noted.")
            )
        changes.learned += refusals
        return self._settled(state, decision) | {"changes": changes}

    def answer(self, state: State) -> State:
        plan, task, text = state["candidates"][0].plan, state.get("task"), state["event"]["text"]
        if not state["interpretation"].readings and state["interpretation"].notice:
            return {"decision": Decision("failed", "I have done nothing.")}
        if isinstance(plan[0], Decline):
            reply, short = replies.refusal(plan[0], text, self.places)
            if (why := self.pilot.equipment.why_unmapped) and plan[0].reason.startswith("I "):
                reply = short = replies.sentences(short, why)
            return {"task": None, "decision": Decision("declined", reply, plan, short=short)}
        known, asks = self.pilot.knowledge(), [step for step in plan if isinstance(step, Ask)]
        recalled = [self.recollection.answer(step, text) for step in plan if isinstance(step, Recall)]
        chat = [replies.SMALL_TALK[step.remark] for step in plan if isinstance(step, Chat)]
        reply = replies.sentences(*map(known.answer, asks), *(answer for answer, _ in recalled))
        reply = reply or next(iter(chat), "Where shall I go?")
        if (
            task and not state["folded"] and plan != (Chat(remark="noted"),)
        ):  # an aside leaves the question open
            return {"decision": Decision("answered", f"{reply} {task['question']['text']}", plan)}
        update = self._settled(state, Decision("answered", reply, plan))
        update["recent"] += [place for _, place in recalled if place]
        if asks and asks[-1].about in ("nearer", "farther") and (ranked := known.ranked(asks[-1])):
            update |= {"options": list(asks[-1].targets), "recent": [*update["recent"], ranked[0][1]]}
        return update

    def _settled(self, state: State, decision: Decision) -> State:
        named = places_in(tuple(step for step in state["candidates"][0].plan if not isinstance(step, Skip)))
        return {"task": None, "decision": decision, "recent": [*state["recent"], *named][-_RECENT_PLACES:]}
