"""Before grounding: puts what was taught or is remembered in place of the words that stand for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rapport.agent.grounding import Context
from rapport.agent.language.interpreter import Reading
from rapport.agent.names import words_of
from rapport.agent.places import Places
from rapport.agent.recollection import Recollection
from rapport.agent.rehearsal import ImpossibleError
from rapport.agent.slots import place_fields, rewritten
from rapport.agent.vocabulary import Vocabulary, described, key_of
from rapport.control.custom import CustomStep
from rapport.control.floorplan import coordinates
from rapport.control.sight import LastSeen
from rapport.control.skills import flattened
from rapport.control.speech import Again, Answer, Decline, No, Skip, Stop
from rapport.control.steps import Action, Avoid, Face, GoBack, GoTo, Repeat, Speed, Step, Steps, Turn, Wait
from rapport.control.teaching import Fact, Forget, Name, Perform, Recall, Routine

_UNDERFOOT = {"here", "this", "you", "your", "current"}


@dataclass(frozen=True)
class Paraphrase:
    vocabulary: Vocabulary
    recollection: Recollection
    places: Places
    context: Context
    text: str

    def of(self, readings: list[Reading]) -> list[Reading]:
        return [replace(r, plan=self._plan(r.plan), said=r.said or r.plan) for r in readings]

    def _plan(self, plan: Steps) -> Steps:
        try:
            plan = rewritten(self._correction(plan), lambda _, step: self._step(step))
            return tuple(self._in_order(plan))
        except ImpossibleError as error:
            return (Decline(reason=str(error)[:300]),)

    def _correction(self, plan: Steps) -> Steps:
        """ "No, I meant go to the other office" changes one stop, and leaves the rest of the plan."""
        *lead, last = plan
        mistaken = self.context.correcting and {"meant", "mean", "wrong", "other"} & set(words_of(self.text))
        if mistaken and isinstance(last, GoTo) and all(isinstance(step, No | Stop) for step in lead):
            return (*lead, Answer(text=last.target)) if self.context.goals else plan
        return plan

    def _step(self, step: Step) -> Steps:
        vocabulary, goals = self.vocabulary, self.context.goals
        match step:
            case Perform():
                return vocabulary.routine(step.name)
            case Again() if step.when or not self.context.last_plan:
                plan = self.recollection.plan(step.when)
                return (Repeat(times=step.times, steps=plan),) if step.times > 1 else plan
            case Routine():  # where it will come back to is not known until it is performed
                here = tuple(self.context.pose)
                body = rewritten(
                    step.steps, lambda _, s: [s.changed(pose=here) if isinstance(s, GoBack) else s]
                )
                return (step.changed(steps=body),)
            case Fact():
                step = self._fact(step)
            case Forget(name=str(name)) if name != vocabulary.meaning(name):
                return (step,)
            case Forget(name=str(name)) if set(vocabulary.places_named(name)) & set(goals):
                return (Skip(target=name),)
            case Skip() if not goals and "forget" in words_of(self.text):
                return (Forget(name=step.target[:100]),)
            case LastSeen() if vocabulary.lesson("whereabouts", step.thing):
                return (Recall(about="taught", name=step.thing[:100]),)
            case Answer():
                return (step.changed(text=self._meant(step.text)),)
        own = ["thing"] * (not isinstance(step, CustomStep))
        fields = {name: getattr(step, name, None) for name in (*place_fields(step), *own)}
        return (
            step.changed(
                **{
                    name: tuple(map(self._meant, value)) if isinstance(value, tuple) else self._meant(value)
                    for name, value in fields.items()
                    if value
                }
            ),
        )

    def _meant(self, phrase: str) -> str:
        meaning = self.vocabulary.meaning(phrase)
        known = meaning != phrase or self.places.names.exactly(words_of(phrase), self.places.names.all)
        return meaning if known else self.recollection.place(phrase) or phrase

    def _fact(self, fact: Fact) -> Fact | Name:
        """A fact that says which place is meant is a name."""
        if words_of(fact.value) in (("mine",), ("me",), ("ours",)):  # "the north office is mine"
            fact = Fact(name=f"my {(words_of(fact.name) or ('one',))[-1]}", value=fact.name)
        value, words = fact.value.removeprefix("at "), set(words_of(fact.value))
        if is_whereabouts(value):
            return fact
        for phrase in (described(fact.name, value), value):
            place = self.places.find_place(self.vocabulary.meaning(phrase), self.context.view)
            if place and place.sure:
                return Name(name=fact.name, target=phrase)
        return Name(name=fact.name, target=value) if _UNDERFOOT & words and "one" not in words else fact

    def _in_order(self, plan: Steps) -> Iterator[Step]:
        """Settles what depends on the steps before: "this spot", and a name that has only just been given."""
        spot: str | None = coordinates(self.context.pose.xy)
        fresh: dict[str, str] = {}
        for step in plan:
            if isinstance(step, GoTo | Face | Avoid):
                step = step.changed(target=fresh.get(key_of(step.target), step.target))
            if isinstance(step, Name):
                words = set(words_of(step.target))
                if words & _UNDERFOOT and not self.places.names.named_in(step.target):
                    if spot is None:
                        raise ImpossibleError("I can name that spot once I am standing on it")
                    step = step.changed(target="this room" if "room" in words else spot)
                fresh[key_of(step.name)] = step.target
            elif isinstance(step, GoTo):
                spot = "there"
            elif any(
                isinstance(s, Action) and not isinstance(s, Turn | Face | Wait | Speed | Avoid)
                for s in flattened([step])
            ):
                spot = None
            yield step


def is_whereabouts(value: str) -> bool:
    return words_of(value)[:1] in [
        (word,) for word in "in on by under next near beside behind inside".split()
    ]
