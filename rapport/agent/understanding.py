"""The first half of a turn, as graph nodes: encode, recall, interpret, ground and align."""

from dataclasses import dataclass, replace

import numpy as np

from rapport.agent.beliefs import DESCRIBED_PLACE, Beliefs, gists_of, unit
from rapport.agent.clarification import Clarification
from rapport.agent.grounding import Context, Grounder
from rapport.agent.language.interpreter import Interpretation, Interpreter, Reading, Situation
from rapport.agent.names import words_of
from rapport.agent.pilot import Pilot
from rapport.agent.places import Viewpoint
from rapport.agent.questions import Question
from rapport.agent.replies import NOT_UNDERSTOOD
from rapport.agent.slots import Slot
from rapport.agent.state import State, Task
from rapport.agent.things import Things
from rapport.control.skills import SkillTable, flattened
from rapport.control.speech import Again, Answer, Decline, Need, Resume
from rapport.control.steps import Avoid, Face, GoTo, in_words
from rapport.memory.encoder import SentenceEncoder
from rapport.memory.episodic import EpisodicMemory
from rapport.memory.latent import LATENT_WIDTH, LatentEncoder

_RECALLED_CHOICES, _RECALLED_FOR_LLM = 16, 5
_PLANS_IN_BELIEF = 8


@dataclass
class Understanding:
    encoder: SentenceEncoder
    latent: LatentEncoder
    memory: EpisodicMemory
    interpreter: Interpreter
    table: SkillTable
    places: Things
    pilot: Pilot

    def warm_up(self) -> None:
        """Embed the phrases that plans are put into, so that a turn needs one pass of the encoder."""
        named = [kind(target=name) for name in self.places.names.all for kind in (GoTo, Avoid, Face)]
        self.encoder.phrases([DESCRIBED_PLACE, *gists_of(tuple(named))])

    def encode(self, state: State) -> State:
        return {"encoded": self.encoder.encode(state["event"]["text"])}

    def recall(self, state: State) -> State:
        return {"recalled": self.memory.recall(*self._cue(state), _RECALLED_CHOICES, only_choices=True)}

    def interpret(self, state: State) -> State:
        if plan := state["event"].get("plan"):
            return {"interpretation": Interpretation([Reading(self.table.plan(plan), 1.0)])}
        task, running = state.get("task"), self.pilot.running
        episodes = (
            self.memory.recall(*self._cue(state), _RECALLED_FOR_LLM) if self.interpreter.uses_episodes else []
        )
        situation = Situation(
            places=tuple(self.places.names.all),
            question=task["question"]["text"] if task else None,
            running=in_words(running) if running else None,
            episodes=tuple(f"{episode.request} -> {episode.did}" for episode in episodes),
        )
        return {
            "interpretation": self.interpreter.interpret(state["event"]["text"], state["encoded"], situation)
        }

    def ground(self, state: State) -> State:
        pilot, pose, task = self.pilot, self.pilot.pose, state.get("task")
        view = Viewpoint(pose.xy, pose.yaw, pilot.start.xy, tuple(state["recent"]), tuple(state["options"]))
        readings = state["interpretation"].readings or [Reading((Decline(reason=NOT_UNDERSTOOD),), 1.0)]
        folded = self._clarification(task, view).fold(state["event"]["text"], readings) if task else None
        goal = next((step.target for step in flattened(pilot.running) if isinstance(step, GoTo)), None)
        known = pilot.knowledge()
        plans = pilot.origin, pilot.last_plan, goal, bool(known.running or known.kept)
        context = Context(pose, view, pilot.start, pilot.speed_m_s, *plans, state["recalled"])
        candidates = Grounder(self.places, context).candidates(folded.readings if folded else readings)
        return {"folded": folded, "candidates": candidates}

    def align(self, state: State) -> State:
        folded, task, candidates = state["folded"], state.get("task"), state["candidates"]
        text, sentence = request_of(state)
        likely = candidates[:_PLANS_IN_BELIEF]
        said = set(words_of(text))
        vectors = [self.encoder.phrases(_gists(candidate, said)).sum(0) for candidate in likely]
        person, *plans = self.latent.embed(np.stack([sentence, *vectors]))
        agent = unit(np.array([candidate.probability for candidate in likely]) @ np.array(plans))
        parsed = folded.heard if folded else sum(r.probability for r in state["interpretation"].readings)
        beliefs = Beliefs(
            person, agent, min(parsed, 1.0) * state["event"]["heard"], candidates[0].probability
        )
        if folded and folded.confirmed:
            beliefs = replace(beliefs, person=agent)
        elif folded and task:
            earlier = Beliefs.from_json(task["beliefs"])
            beliefs = (
                earlier.answered(beliefs, float(np.mean(state["successes"] or [True])))
                if folded.helped
                else earlier
            )
        return {"beliefs": beliefs.to_json()}

    def _cue(self, state: State) -> tuple[np.ndarray, np.ndarray, float]:
        """The words, and the agent's belief as the last turn left it."""
        if "beliefs" not in state:
            return state["encoded"].vector, np.zeros(LATENT_WIDTH), 0.0
        beliefs = Beliefs.from_json(state["beliefs"])
        return state["encoded"].vector, beliefs.agent, beliefs.agent_confidence

    def _clarification(self, task: Task, view: Viewpoint) -> Clarification:
        fields = task["question"]
        question = replace(Question(**fields), slot=fields["slot"] and Slot(*fields["slot"]))
        candidates = [
            Reading(self.table.plan(c["plan"]), c["probability"], c["joining"]) for c in task["candidates"]
        ]
        return Clarification(question, candidates, self.places, view)


def request_of(state: State) -> tuple[str, np.ndarray]:
    """The request's words and sentence vector, with any answers folded in."""
    text, vector = state["event"]["text"], state["encoded"].vector
    task, folded = state.get("task"), state["folded"]
    if not task or not folded:
        return text, vector
    if not folded.helped:
        return task["text"], np.array(task["vector"])
    return f"{task['text']} / {text}", unit(np.array(task["vector"]) + vector)


def _gists(candidate: Reading, said: set[str]) -> list[str]:
    """The plan in words. What grounding supplied, such as what "again" means, is put as the person put it."""
    if any(isinstance(step, Again | Answer | Need | Resume) for step in candidate.said):
        return gists_of(candidate.said)
    goals = (step for step in flattened(candidate.plan) if isinstance(step, GoTo))
    unnamed = {
        step.gist() for step in goals if step.target[0] != "(" and not set(words_of(step.target)) <= said
    }
    return [DESCRIBED_PLACE if gist in unnamed else gist for gist in gists_of(candidate.plan)]
