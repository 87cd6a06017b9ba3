"""The second half of a turn, as graph nodes: ask, navigate or answer, and then learn."""

import time
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from rapport.agent import replies
from rapport.agent.beliefs import ASK_BELOW, Beliefs
from rapport.agent.pilot import Decision, Pilot
from rapport.agent.places import Places
from rapport.agent.questions import best_question
from rapport.agent.slots import places_in
from rapport.agent.state import State, Task
from rapport.agent.understanding import request_of
from rapport.control.skills import excess, to_json
from rapport.control.speech import Answer, Ask, Cancel, Chat, Decline, No, Skip, Stop, Yes
from rapport.control.steps import GoTo, in_words
from rapport.memory.episodic import EpisodicMemory
from rapport.memory.record import Episode, Record

MAX_QUESTIONS = 3
_RECENT_PLACES, _RECENT_PLANS = 8, 10


def route(state: State) -> Literal["ask", "navigate", "answer"]:
    """ρ is the one gate for asking. Stopping, declining and small talk are never asked about."""
    candidates, folded = state["candidates"], state["folded"]
    plan = candidates[0].plan
    if folded and not folded.helped:
        return "ask"
    if isinstance(plan[0], Decline) or all(isinstance(step, Chat | Yes) for step in plan):
        return "answer"
    if all(isinstance(step, Stop | Cancel | No) for step in plan) or excess(plan):
        return "navigate"
    unsure = Beliefs.from_json(state["beliefs"]).rho < ASK_BELOW
    if all(isinstance(step, Ask | Chat) for step in plan):
        return "ask" if unsure and best_question(candidates).kind == "place" else "answer"
    return "ask" if unsure else "navigate"


@dataclass
class Responding:
    places: Places
    pilot: Pilot
    record: Record
    memory: EpisodicMemory
    user: str
    world: str

    def start(self, state: State) -> State:
        """A question from an earlier run is dropped, so that a stray "yes" cannot move the robot."""
        self.pilot.banned = [
            name for name in state.get("banned", []) if name in self.places.names.all or name[0] == "("
        ]
        return {"task": None, "recent": [], "options": [], "successes": state.get("successes", [])}

    def stop(self, state: State) -> State:
        return {"task": None, "decision": self.pilot.halt(cancel=False)}

    def ask(self, state: State) -> State:
        candidates, folded, task = state["candidates"], state["folded"], state.get("task")
        asked = task["asked"] if task and folded else 0
        # An answer that settled one slot of several does not use up the person's patience.
        asked = asked if folded and folded.helped and folded.choices else asked + 1
        if asked > MAX_QUESTIONS:
            return {"task": None, "decision": Decision("declined", replies.GIVING_UP)}
        question, (text, vector) = best_question(candidates), request_of(state)
        opened: Task = {
            "text": text,
            "vector": vector.tolist(),
            "beliefs": state["beliefs"],
            "candidates": [
                {"plan": to_json(c.plan), "probability": c.probability, "joining": c.joining}
                for c in candidates
            ],
            "question": asdict(question) | {"slot": question.slot and list(question.slot)},
            "asked": asked,
            "choices": self._choices(state),
        }
        sorry = "Sorry, that did not tell me. " * bool(folded and not folded.helped)
        options = question.options if question.kind == "place" else state["options"]
        return {"task": opened, "options": options, "decision": Decision("asked", sorry + question.text)}

    def navigate(self, state: State) -> State:
        best = state["candidates"][0]
        if state.get("task") and best.plan == (No(),):  # it turns down the proposal, and not the running plan
            return {"task": None, "decision": Decision("stopped", replies.SMALL_TALK["noted"], best.plan)}
        decision = self.pilot.act(best.plan, best.joining, state["event"]["stops_seen"])
        return self._settled(state, decision) | {"banned": self.pilot.banned}

    def answer(self, state: State) -> State:
        plan, task = state["candidates"][0].plan, state.get("task")
        if not state["interpretation"].readings and state["interpretation"].notice:
            return {"decision": Decision("failed", "I have done nothing.")}
        if isinstance(plan[0], Decline):
            reply = replies.refusal(plan[0], state["event"]["text"], self.places)
            return {"task": None, "decision": Decision("declined", reply, plan)}
        known, asks = self.pilot.knowledge(), [step for step in plan if isinstance(step, Ask)]
        chat = [replies.SMALL_TALK[step.remark] for step in plan if isinstance(step, Chat)]
        reply = replies.sentences(*map(known.answer, asks)) or next(iter(chat), "Where shall I go?")
        if (
            task and not state["folded"] and plan != (Chat(remark="noted"),)
        ):  # an aside leaves the question open
            return {"decision": Decision("answered", f"{reply} {task['question']['text']}", plan)}
        update = self._settled(state, Decision("answered", reply, plan))
        if asks and asks[-1].about in ("nearer", "farther") and (ranked := known.ranked(asks[-1])):
            update |= {"options": list(asks[-1].targets), "recent": [*update["recent"], ranked[0][1]]}
        return update

    def learn(self, state: State) -> State:
        event, decided = state["event"], time.perf_counter()
        if event["kind"] == "outcome":
            self.record.finish_turn(event["turn"], event["outcome"], event["reply"])
            counted = [event["outcome"] == "done"] * (event["outcome"] != "stopped")
            return {"successes": [*state["successes"], *counted][-_RECENT_PLANS:]}
        decision, spoken = state["decision"], event["kind"] == "text"
        turn: dict[str, Any] = {"reply": decision.reply, "outcome": decision.outcome, "rho": 1.0, "trace": {}}
        turn["plan"] = to_json(decision.plan)
        episode = None
        if spoken:
            beliefs, interpretation = Beliefs.from_json(state["beliefs"]), state["interpretation"]
            terms: dict[str, Any] = {
                "c_h": beliefs.person_confidence,
                "c_a": beliefs.agent_confidence,
                "cosine": beliefs.cosine,
            }
            terms["best"] = to_json(state["candidates"][0].plan)
            turn |= {
                "rho": beliefs.rho,
                "trace": terms | interpretation.trace,
                "notice": interpretation.notice,
            }
            turn["reply"] = f"{interpretation.notice} {decision.reply}".strip()
            episode = state.get("episode")
        turn["id"] = self.record.add_turn(self.user, self.world, event["text"], turn, episode)
        if episode:
            self.memory.add(replace(episode, turn=turn["id"], time=time.time()))
        return {"turn": turn | {"decided": decided}}

    def _settled(self, state: State, decision: Decision) -> State:
        update: State = {"task": None, "decision": decision}
        plan, choices = state["candidates"][0].plan, self._choices(state)
        named = places_in(tuple(step for step in plan if not isinstance(step, Skip)))
        update["recent"] = [*state["recent"], *named][-_RECENT_PLACES:]
        if decision.motion or (choices and decision.outcome != "declined"):
            (text, vector), beliefs = request_of(state), Beliefs.from_json(state["beliefs"])
            update["episode"] = Episode(
                text, in_words(plan), choices, beliefs.rho, np.asarray(vector), beliefs.agent
            )
        return update

    def _choices(self, state: State) -> list[dict[str, Any]]:
        """The choices between places that the person has made in this request, by answering or correcting."""
        task, folded = state.get("task"), state["folded"]
        if task and folded:
            return task["choices"] + folded.choices
        said = next((reading.plan[0] for reading in state["interpretation"].readings), None)
        goals = [step.target for step in state["candidates"][0].plan if isinstance(step, GoTo)]
        correcting = isinstance(said, Answer) or (isinstance(said, GoTo) and "other one" in said.target)
        if correcting and goals and state["recent"] and state["recent"][-1] != goals[0]:
            options = self.places.names.like(state["recent"][-1])
            return [{"options": options, "chosen": goals[0]}] * (goals[0] in options)
        return []
