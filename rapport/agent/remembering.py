"""The last node of a turn: records it, with its episode, its lessons and the reason for it."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rapport.agent import replies
from rapport.agent.beliefs import ASK_BELOW, Beliefs, unit
from rapport.agent.habits import Habits, choices_in
from rapport.agent.questions import answers_to, doubt_behind
from rapport.agent.state import State
from rapport.agent.suggestions import PLANS_BETWEEN_OFFERS, offer_after
from rapport.agent.tuition import Tuition
from rapport.agent.understanding import Understanding, request_of
from rapport.control.skills import to_json
from rapport.control.speech import Skip
from rapport.control.steps import in_words, the
from rapport.memory.journal import Episode, Visit
from rapport.memory.person import Changes, PersonMemory

_RECENT_PLANS, _SHOWN = 10, 3


@dataclass
class Remembering:
    person: PersonMemory
    tuition: Tuition
    understanding: Understanding

    def learn(self, state: State) -> State:
        if state["event"]["kind"] == "outcome":
            return self._finished(state)
        decided, decision = time.perf_counter(), state["decision"]
        changes, update = state.get("changes") or Changes(), State(offer=None)
        reply = decision.short if self._brief() and decision.short else decision.reply
        turn: dict[str, Any] = {"outcome": decision.outcome, "rho": 1.0, "trace": {}, "reason": ""}
        turn |= {"plan": to_json(decision.plan), "notice": decision.notice}
        if state["event"]["kind"] == "text":
            turn |= self._understood(state)
            self._add_episode(state, changes)
        turn["reply"] = f"{turn['notice']} {reply}".strip()
        self.tuition.standing_orders(changes)
        turn["id"] = self.person.store(state["event"]["text"], turn, changes)
        if changes.learned:
            self.tuition.restore()
        if changes.episode:
            update["last"] = {"turn": turn["id"], "open": self._left_open(state)}
        elif decision.outcome == "answered":  # a question in between leaves an offer standing
            update["offer"] = (
                state.get("offer") if decision.plan and decision.plan[0].skill == "recall" else None
            )
        return update | {"turn": turn | {"decided": decided}}

    def _finished(self, state: State) -> State:
        event, done = state["event"], state["event"]["outcome"] == "done"
        visits = [Visit(*fields) for fields in event["visits"]]
        goals, since_offer = [visit.place for visit in visits if visit.goal], state["since_offer"] + 1
        idle = self.person.faculties.preferences and not state.get("task") and not self.tuition.pilot.running
        offer = None
        if done and idle and goals and since_offer > PLANS_BETWEEN_OFFERS:
            offer = offer_after(goals[-1], self.person.journal, self.person.lessons)
        reply = replies.sentences(
            event["short" if self._brief() else "reply"], offer["text"] if offer else ""
        )
        reason = offer["reason"] if offer else event["reply"] * (event["outcome"] == "failed")
        self.person.finish(event["turn"], event["outcome"], reply, reason, visits)
        return {
            "turn": {"reply": reply},
            "successes": [*state["successes"], *[done] * (event["outcome"] != "stopped")][-_RECENT_PLANS:],
            "offer": offer,
            "since_offer": 0 if offer else since_offer,
        }

    def _brief(self) -> bool:
        style = self.person.lessons.get("style", "replies")
        return style is not None and style.value == "brief"

    def _understood(self, state: State) -> dict[str, Any]:
        beliefs, interpretation = Beliefs.from_json(state["beliefs"]), state["interpretation"]
        terms = {"c_h": beliefs.person_confidence, "c_a": beliefs.agent_confidence, "cosine": beliefs.cosine}
        task = state.get("task")
        details = {
            "best": to_json(state["candidates"][0].plan),
            "options": answers_to(task["question"]) if task else [],
            "recalled": [f"{episode.request} → {episode.did}" for episode in state["recalled"][:_SHOWN]],
        }
        return {
            "rho": beliefs.rho,
            "trace": terms | details | interpretation.trace,
            "notice": f"{interpretation.notice} {state['decision'].notice}".strip(),
            "reason": self._reason(state, beliefs.rho),
        }

    def _reason(self, state: State, rho: float) -> str:
        """The answer to a later "why?"."""
        decision, best, task = state["decision"], state["candidates"][0], state.get("task")
        said = 'You said "{}"'.format(request_of(state)[0].replace(" / ", ", "))
        if decision.outcome == "asked" and task:
            said = 'You said "{}"'.format(task["text"].replace(" / ", ", "))
            gate = f"Our alignment was {rho:.2f}, and I ask when it is under {ASK_BELOW}"
            return replies.sentences(f"{said}, and {doubt_behind(task['question'], best.plan)}", gate)
        if decision.outcome == "declined":
            return replies.sentences(said, decision.reply)
        if not decision.motion:
            return ""
        habits = Habits(state["recalled"], self.person.lessons)
        streaks = [habits.streak(options) for options in best.left_open if len(options) > 1]
        usual = [f"you chose {the(place)} the last {count} times" for place, count in streaks if count > 1]
        return replies.sentences(f"{said}, which I took to mean: {in_words(best.plan)}", *usual)

    def _left_open(self, state: State) -> list[list[str]]:
        """What the request left open, or the one that it answers or corrects."""
        answered, last = state["answered"], state.get("last")
        earlier = answered["open"] if answered else last["open"] if last and state["correcting"] else []
        return [*earlier, *map(list, state["candidates"][0].left_open)]

    def _add_episode(self, state: State, changes: Changes) -> None:
        decision, answered, last = state["decision"], state["answered"], state.get("last")
        if decision.outcome not in ("moving", "done", "answered") or not (decision.motion or answered):
            return
        plan = tuple(step for step in state["candidates"][0].plan if not isinstance(step, Skip))
        plan = plan or decision.plan  # a skip alone comes to the rest of the running plan
        mistaken = (
            self.person.adaptation.memory.episode(last["turn"]) if last and state["correcting"] else None
        )
        choices = choices_in(plan, self._left_open(state)) if answered or mistaken else []
        if not decision.motion and not choices:
            return
        text, words = request_of(state)
        first = np.array(answered["first"]) if answered else words
        meant = self.understanding.vector_of(plan)
        missed = self.understanding.near_miss(answered, plan) if answered else None
        if mistaken:
            text, first, missed = f"{mistaken.request} / {text}", mistaken.sentence, mistaken.meant
            words = unit(first + words)
            changes.revised.append(replace(mistaken, corrected=True))
        # φ learns wording. Where the plan came from the map or from memory, the words alone did not say it.
        contrast = (words, missed) if missed is not None and self.understanding.is_worded(plan, text) else ()
        rho, asked = Beliefs.from_json(state["beliefs"]).rho, bool(answered or mistaken)
        changes.episode = Episode(text, in_words(plan), choices, rho, first, meant, contrast, asked)
        changes.learned += Habits(state["recalled"], self.person.lessons).consolidated(choices)
