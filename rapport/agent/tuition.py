"""Turns the teaching steps of a plan into lessons. What would overwrite or erase much is put to the person first."""

from dataclasses import dataclass, replace

from rapport.agent.grounding import GUESS, NOTHING
from rapport.agent.language.interpreter import Reading
from rapport.agent.language.utterance import is_only_stop
from rapport.agent.names import words_of
from rapport.agent.paraphrase import is_whereabouts
from rapport.agent.pilot import Pilot
from rapport.agent.rehearsal import ImpossibleError
from rapport.agent.vocabulary import Vocabulary, key_of, unanchored
from rapport.control.routes import NORMAL_SPEED_M_S
from rapport.control.skills import flattened, to_json
from rapport.control.speech import Ask, Decline, Stop
from rapport.control.steps import Action, Step, Steps, amount, listed, the
from rapport.control.teaching import Forget, Name, Routine, Style, Teaching
from rapport.memory.journal import Episode
from rapport.memory.lessons import Kind, Lesson
from rapport.memory.person import Changes

Instruction = Teaching | Style | Forget
_RESERVED = {"", "yes", "no", "ok", "okay", "cancel", "never mind", "it", "that", "there", "here", "one"}


@dataclass(frozen=True)
class Tuition:
    vocabulary: Vocabulary
    pilot: Pilot

    def restore(self) -> None:
        """Put the stored rules and speed into force."""
        lessons = self.vocabulary.lessons
        self.pilot.banned = [rule.key for rule in lessons.all("rule") if self._on_the_map(rule.key)]
        self.pilot.speed_m_s = speed.value if (speed := lessons.get("speed", "")) else NORMAL_SPEED_M_S

    def vetted(self, candidates: list[Reading], text: str, confirmed: bool) -> list[Reading]:
        """The candidates, with what each would replace or forget. Until that is confirmed, it is only a guess."""
        result, doubt = [], 0.0
        for candidate in candidates:
            try:
                plan = tuple(self._vetted(step, text) for step in candidate.plan)
            except ImpossibleError as error:
                plan = (Decline(reason=str(error)[:300]),)
            share = GUESS if not confirmed and any(map(_is_drastic, plan)) else 1.0
            doubt += (1 - share) * candidate.probability
            result.append(replace(candidate, plan=plan, probability=share * candidate.probability))
        result += [Reading(NOTHING, doubt)] * (doubt > 0)
        return sorted(result, key=lambda reading: -reading.probability)

    def taken(self, plan: Steps, episodes: list[Episode]) -> tuple[Changes, list[str]]:
        """The changes to memory that `plan` makes, and a sentence on each."""
        changes, said = Changes(), []
        for step in plan:
            if isinstance(step, Teaching):
                changes.dropped += self._rivals(lesson := _lesson(step))
                changes.learned.append(lesson)
                said.append(f"I'll remember that {lesson.says}")
            elif isinstance(step, Style):
                key = "suggestions" if "suggestions" in step.manner else "replies"
                changes.learned.append(Lesson("style", key, f"I am to {step.words()}", step.manner))
                said.append(f"I'll {step.words()}")
            elif isinstance(step, Forget):
                lessons = [
                    one for one in self.vocabulary.lessons.all() if one.says in step.lessons or not step.name
                ]
                self._forget(lessons, episodes, changes, everything=not step.name)
                said.append(f"I have forgotten {step.what()}")
        return changes, said

    def standing_orders(self, changes: Changes) -> None:
        """Add whatever the rules and the speed now in force differ by from the stored ones."""
        lessons, banned, speed_m_s = self.vocabulary.lessons, self.pilot.banned, self.pilot.speed_m_s
        changes.dropped += [r for r in lessons.all("rule") if r.key not in banned and self._on_the_map(r.key)]
        changes.learned += [
            Lesson("rule", name, f"I am to keep out of {the(name)}", None)
            for name in banned
            if not lessons.get("rule", name)
        ]
        stored = lessons.get("speed", "")
        if stored and speed_m_s == NORMAL_SPEED_M_S:
            changes.dropped.append(stored)
        elif speed_m_s != (stored.value if stored else NORMAL_SPEED_M_S):
            changes.learned.append(
                Lesson("speed", "", f"I am to walk at {amount(speed_m_s, ' m/s')}", speed_m_s)
            )

    def _on_the_map(self, name: str) -> bool:
        return name in self.vocabulary.names.all or name.startswith("(") or name in self.pilot.floor.things

    def _vetted(self, step: Step, text: str) -> Step:
        if isinstance(step, Forget) and step.name:
            lessons = step.lessons or tuple(one.says for one in self.vocabulary.about(step.name, text))
            if not lessons:
                raise ImpossibleError(f'You have taught me nothing about "{step.name}"')
            return step.changed(lessons=lessons)
        if not isinstance(step, Teaching):
            return step
        if key_of(step.name) in _RESERVED or is_only_stop(step.name):
            raise ImpossibleError(f'"{step.name}" has to keep its usual meaning. Please pick another word')
        if isinstance(step, Routine):
            step = step.changed(steps=unanchored(step.steps))
            if step.steps != (Stop(),) and not all(
                isinstance(s, Action | Ask) for s in flattened(step.steps)
            ):
                raise ImpossibleError("A routine can hold only things to do")
        if isinstance(step, Name) and not key_of(step.name).startswith("my "):
            names = self.vocabulary.names
            if set(names.exactly(words_of(step.name), names.all)) - {step.target}:
                raise ImpossibleError(f'"{step.name}" is already the name of another place on my map')
        lesson = _lesson(step)
        changed = [old.says for old in self._rivals(lesson) if _meaning(old) != _meaning(lesson)]
        return step.changed(replaces=listed(changed) if changed else None)

    def _rivals(self, new: Lesson) -> list[Lesson]:
        """A word has one meaning. Where a thing is kept is another matter than which one it is."""
        kinds: tuple[Kind, ...] = (
            ("whereabouts",) if new.kind == "whereabouts" else ("name", "routine", "fact")
        )
        found = (
            self.vocabulary.lessons.get(new.kind, new.key),
            *(self.vocabulary.lesson(k, new.key) for k in kinds),
        )
        return list({(old.kind, old.key): old for old in found if old}.values())

    def _forget(
        self, lessons: list[Lesson], episodes: list[Episode], changes: Changes, everything: bool
    ) -> None:
        changes.dropped += lessons
        self.pilot.banned = [
            name for name in self.pilot.banned if self.vocabulary.lessons.get("rule", name) not in lessons
        ]
        if any(lesson.kind == "speed" for lesson in lessons):
            self.pilot.speed_m_s = NORMAL_SPEED_M_S
        habits = [set(lesson.value["options"]) for lesson in lessons if lesson.kind == "habit"]
        for episode in episodes:  # or else recalling them would bring the habit back
            kept = [c for c in episode.choices if not everything and set(c["options"]) not in habits]
            if kept != episode.choices:
                changes.revised.append(replace(episode, choices=kept, contrast=()))


def _lesson(step: Teaching) -> Lesson:
    key, name = key_of(step.name), {"name": step.name}
    match step:
        case Name():
            return Lesson("name", key, step.clause(), name | {"target": step.target})
        case Routine():
            return Lesson("routine", key, step.clause(), name | {"steps": to_json(step.steps)})
    kind: Kind = "whereabouts" if is_whereabouts(step.meaning()) else "fact"
    return Lesson(kind, key, step.clause(), name | {"value": step.meaning()})


def _meaning(lesson: Lesson) -> str:
    return repr([value for name, value in lesson.value.items() if name != "name"]).lower()


def _is_drastic(step: Step) -> bool:
    if isinstance(step, Forget):
        return len(step.lessons) != 1
    return isinstance(step, Teaching) and step.replaces is not None
