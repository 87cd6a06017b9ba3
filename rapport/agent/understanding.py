"""The first half of a turn, as graph nodes: encode, recall, interpret, ground and align."""

from dataclasses import dataclass, replace

import numpy as np

from rapport.agent.beliefs import DESCRIBED_PLACE, Beliefs, gists_of, unit
from rapport.agent.clarification import Clarification, Folded
from rapport.agent.grounding import Context, Grounder
from rapport.agent.habits import Habits
from rapport.agent.language.interpreter import Interpretation, Interpreter, Reading, Situation
from rapport.agent.names import words_of
from rapport.agent.paraphrase import Paraphrase
from rapport.agent.pilot import Pilot
from rapport.agent.places import Viewpoint
from rapport.agent.questions import Question, comparable
from rapport.agent.recollection import Recollection
from rapport.agent.replies import NOT_UNDERSTOOD
from rapport.agent.slots import Slot
from rapport.agent.state import State, Task
from rapport.agent.suggestions import Offer, is_open
from rapport.agent.things import Things
from rapport.agent.tuition import Tuition
from rapport.control.custom import CustomStep
from rapport.control.sight import Find
from rapport.control.skills import flattened
from rapport.control.speech import Again, Answer, Decline, Need, Resume, Yes
from rapport.control.steps import Avoid, Face, GoTo, Steps, in_words
from rapport.control.teaching import AtEach, Perform
from rapport.faculties import Faculties
from rapport.memory.adaptation import Adaptation
from rapport.memory.encoder import SentenceEncoder
from rapport.memory.latent import LATENT_WIDTH

_RECALLED_CHOICES, _RECALLED_FOR_LLM = 24, 5
_PLANS_IN_BELIEF = 8
_MOST_TILT = 1.5  # in odds. It can break a tie, and never stands in for an answer
_OBJECTIONS = {"no", "nope", "not", "sorry", "oops"}


@dataclass
class Understanding:
    encoder: SentenceEncoder
    adaptation: Adaptation
    interpreter: Interpreter
    places: Things
    pilot: Pilot
    recollection: Recollection
    tuition: Tuition
    faculties: Faculties

    def __post_init__(self) -> None:
        self.vocabulary, self.table = self.tuition.vocabulary, self.tuition.vocabulary.table

    def warm_up(self) -> None:
        """Embed the phrases that plans are put into, so that a turn needs one pass of the encoder."""
        named = [kind(target=name) for name in self.places.names.all for kind in (GoTo, Avoid, Face)]
        self.encoder.phrases([DESCRIBED_PLACE, *gists_of(tuple(named))])

    def encode(self, state: State) -> State:
        if not state.get("task"):
            self.adaptation.adopt()
        return {"encoded": self.encoder.encode(state["event"]["text"])}

    def recall(self, state: State) -> State:
        return {
            "recalled": self.adaptation.memory.recall(*self._cue(state), _RECALLED_CHOICES, only_choices=True)
        }

    def interpret(self, state: State) -> State:
        if plan := state["event"].get("plan"):
            return {"interpretation": Interpretation([Reading(self.table.plan(plan), 1.0)])}
        task, running = state.get("task"), self.pilot.running
        episodes = (
            self.adaptation.memory.recall(*self._cue(state), _RECALLED_FOR_LLM)
            if self.interpreter.uses_episodes
            else []
        )
        routines, paces = self.vocabulary.triggers()
        situation = Situation(
            routines=routines,
            paces=paces,
            places=(*self.places.names.all, *self.vocabulary.nicknames()),
            question=task["question"]["text"] if task else None,
            running=in_words(running) if running else None,
            episodes=tuple(f"{episode.request} -> {episode.did}" for episode in episodes),
        )
        encoded = state["encoded"]
        result = self.interpreter.interpret(state["event"]["text"], encoded, situation)
        if result.vector is not None:
            encoded = replace(encoded, vector=result.vector)
        return {"interpretation": result, "encoded": encoded}

    def ground(self, state: State) -> State:
        text, task = state["event"]["text"], state.get("task")
        heard = state["interpretation"].readings or [Reading((Decline(reason=NOT_UNDERSTOOD),), 1.0)]
        context = self._context(
            state, correcting=bool(state.get("last")) and not task and _objects(text, heard[0])
        )
        paraphrase = Paraphrase(self.vocabulary, self.recollection, self.places, context, text)
        readings = paraphrase.of(heard)
        folded = self._clarification(task, context.view).fold(text, readings) if task else None
        if folded:
            readings = paraphrase.of([replace(reading, said=()) for reading in folded.readings])
        elif (offer := state.get("offer")) and is_open(offer) and (folded := _accepted(offer, readings)):
            readings = folded.readings
        candidates = Grounder(self.places, context).candidates(readings)
        return {
            "folded": folded,
            "answered": task if folded else None,
            "correcting": context.correcting,
            "candidates": self.tuition.vetted(candidates, text, bool(folded and folded.confirmed)),
        }

    def align(self, state: State) -> State:
        folded, task, latent = state["folded"], state["answered"], self.adaptation.memory.latent
        text, sentence = request_of(state)
        candidates = state["candidates"] if folded else self._tilted(state["candidates"], sentence)
        likely = candidates[:_PLANS_IN_BELIEF]
        said = set(words_of(text))
        # φ has never met a user's own skill or routine. How well the words fit it is in c_A already.
        vectors = [
            sentence
            if any(
                isinstance(step, CustomStep | Perform)
                for step in flattened((*candidate.said, *candidate.plan))
            )
            else self.encoder.phrases(_gists(candidate, said)).sum(0)
            for candidate in likely
        ]
        person, *plans = latent.embed(np.stack([sentence, *vectors]))
        agent = unit(np.array([candidate.probability for candidate in likely]) @ np.array(plans))
        parsed = folded.heard if folded else sum(r.probability for r in state["interpretation"].readings)
        beliefs = Beliefs(
            person, agent, min(parsed, 1.0) * state["event"]["heard"], candidates[0].probability
        )
        if not self.faculties.uncertainty:
            beliefs = replace(beliefs, person_confidence=1.0, agent_confidence=1.0)
        if folded and folded.confirmed:
            beliefs = replace(beliefs, person=agent)
        elif folded and task:
            earlier, success_rate = (
                Beliefs.from_json(task["beliefs"]),
                float(np.mean(state["successes"] or [True])),
            )
            beliefs = (
                earlier.answered(beliefs, success_rate, self.adaptation.influence)
                if folded.helped
                else earlier
            )
        return {"beliefs": beliefs.to_json(), "candidates": candidates}

    def vector_of(self, plan: Steps) -> np.ndarray:
        return unit(self.encoder.phrases(gists_of(plan)).sum(0))

    def is_worded(self, plan: Steps, text: str) -> bool:
        """Whether `text` names each of the plan's goals."""
        return _gists(Reading(plan, 1.0), set(words_of(text))) == gists_of(plan)

    def near_miss(self, task: Task, plan: Steps) -> np.ndarray:
        """The likeliest other plan that the request was taken for."""
        rivals = (self.table.plan(candidate["plan"]) for candidate in task["candidates"][:_PLANS_IN_BELIEF])
        return self.vector_of(
            next((r for r in rivals if gists_of(r) != gists_of(plan)), (Decline(reason=""),))
        )

    def _tilted(self, candidates: list[Reading], sentence: np.ndarray) -> list[Reading]:
        """Among plans of one shape, favours those towards which W_HA moves this person's belief."""
        rivals = comparable(candidates[:_PLANS_IN_BELIEF])
        if len(rivals) < 2 or not self.faculties.co_adaptation:
            return candidates
        vectors = np.stack([sentence, *(self.vector_of(rival.plan) for rival in rivals)])
        person, *plans = self.adaptation.memory.latent.embed(vectors)
        spread = max(float(np.square(np.array(plans) - plans[0]).sum(1).max()), 1e-3)
        pulls = np.array(plans) @ (self.adaptation.influence.on_agent @ person - person) / spread
        before = np.array([rival.probability for rival in rivals])
        after = before * _MOST_TILT ** np.clip(2 * (pulls - pulls.max()), -1, 0)
        shares = dict(zip(map(id, rivals), (after * before.sum() / after.sum()).tolist(), strict=True))
        tilted = [replace(c, probability=shares.get(id(c), c.probability)) for c in candidates]
        return sorted(tilted, key=lambda reading: -round(reading.probability, 6))

    def _context(self, state: State, correcting: bool) -> Context:
        pilot, pose, known = self.pilot, self.pilot.pose, self.pilot.knowledge()
        view = Viewpoint(pose.xy, pose.yaw, pilot.start.xy, tuple(state["recent"]), tuple(state["options"]))
        habits = Habits(state["recalled"] * self.faculties.preferences, self.vocabulary.lessons)
        ahead = flattened(known.running or known.kept * correcting)
        return Context(
            *(pose, view, pilot.start, pilot.speed_m_s, habits),
            origin=pilot.origin,
            last_plan=pilot.last_plan,
            goals=tuple(step.target for step in ahead if isinstance(step, GoTo)),
            unfinished=bool(known.running or known.kept),
            correcting=correcting,
        )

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
    task, folded = state["answered"], state["folded"]
    if not task or not folded:
        return text, vector
    if not folded.helped:
        return task["text"], np.array(task["vector"])
    return f"{task['text']} / {text}", unit(np.array(task["vector"]) + vector)


def _objects(text: str, reading: Reading) -> bool:
    """Whether the words open by saying that the robot got the last request wrong."""
    words = words_of(text)
    other = "other" in words and isinstance(reading.plan[0], Answer)
    return other or bool(_OBJECTIONS & set(words[:1]) or {"meant", "mean", "wrong"} & set(words[:4]))


def _accepted(offer: Offer, readings: list[Reading]) -> Folded | None:
    """The suggested trip, with anything that was added to the "yes"."""
    agreeing = [reading for reading in readings if isinstance(reading.plan[0], Yes | Resume)]
    if readings[0] not in agreeing:
        return None
    goal, added = GoTo(target=offer["place"]), readings[0].plan[1:]
    plan = added if any(isinstance(step, GoTo) for step in added[:1]) else (goal, *added)
    return Folded([Reading(plan, 1.0)], sum(reading.probability for reading in agreeing), confirmed=True)


def _gists(candidate: Reading, said: set[str]) -> list[str]:
    """The plan in words. What grounding supplied, such as what "again" means, is put as the person put it."""
    if any(isinstance(step, Again | Answer | Need | Resume | AtEach) for step in flattened(candidate.said)):
        return gists_of(candidate.said)
    searches = [
        any(isinstance(step, Find) for step in flattened(p)) for p in (candidate.said, candidate.plan)
    ]
    if candidate.said and searches == [False, True]:  # "go to the chair" became a search
        return gists_of(candidate.said)
    goals = (step for step in flattened(candidate.plan) if isinstance(step, GoTo))
    unnamed = {
        step.gist() for step in goals if step.target[0] != "(" and not set(words_of(step.target)) <= said
    }
    return [DESCRIBED_PLACE if gist in unnamed else gist for gist in gists_of(candidate.plan)]
