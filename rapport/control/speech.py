"""Steps that the agent deals with itself: questions, answers and orders about the plan."""

from typing import Literal

from pydantic import Field

from rapport.control.steps import Step, Target, the

Topic = Literal[
    "place",
    "heading",
    "speed",
    "plan",
    "skills",
    "rooms",
    "distance",
    "time",
    "nearer",
    "farther",
    "neighbours",
]
NeedKind = Literal[
    "food", "sleep", "toilet", "wash", "quiet", "work", "meet", "relax", "print", "charge", "leave", "laundry"
]
Remark = Literal["greeting", "thanks", "goodbye", "identity", "noted"]

_TOPIC_GISTS = {
    "place": "where are you",
    "heading": "which way are you facing",
    "speed": "how fast do you walk",
    "plan": "what are you doing",
    "skills": "what can you do",
    "rooms": "which rooms are there",
    "distance": "how far is it",
    "time": "how long would it take",
    "nearer": "which is nearer",
    "farther": "which is farther",
    "neighbours": "what is next to it",
}


class Ask(Step):
    """Answer a question about the map or the robot."""

    skill: Literal["ask"] = "ask"
    about: Topic = Field(description="place: where the robot is, or the targets are")
    targets: tuple[Target, ...] = ()
    origin: Target | None = Field(default=None, description="Where to measure from, if not from the robot")
    examples = (
        "where are you?",
        "which way are you facing?",
        "which is nearer, the lab or the kitchen?",
        "how long would it take to reach the lobby?",
        "what is next to the lab?",
        "what are you doing?",
    )

    def words(self) -> str:
        return f'answer "{self.gist()}"'

    def gist(self) -> str:
        return _TOPIC_GISTS[self.about]


class Need(Step):
    """The person implies a goal without giving an order. The robot offers a room that suits it."""

    skill: Literal["need"] = "need"
    kind: NeedKind
    examples = ("I'm hungry", "somewhere quiet")

    def gist(self) -> str:
        return f"I need a place for {self.kind}"


class Chat(Step):
    """Small talk."""

    skill: Literal["chat"] = "chat"
    remark: Remark
    examples = ("hello", "thanks")

    def words(self) -> str:
        return "stay as I am"

    def gist(self) -> str:
        return self.remark


class Answer(Step):
    """A place, amount or side on its own, in reply to the robot's question."""

    skill: Literal["answer"] = "answer"
    text: Target
    examples = ("the second one", "two metres")

    def gist(self) -> str:
        return "that one"


class Yes(Step):
    """Accept what the robot proposed."""

    skill: Literal["yes"] = "yes"
    examples = ("yes please",)


class No(Step):
    """Turn down what the robot proposed."""

    skill: Literal["no"] = "no"
    examples = ("no thanks",)


class Stop(Step):
    """Stand still at once. The rest of the plan is kept, in case it is resumed."""

    skill: Literal["stop"] = "stop"
    examples = ("stop", "hold on")


class Cancel(Step):
    """Stop, and drop the plan and any open question."""

    skill: Literal["cancel"] = "cancel"
    examples = ("never mind",)


class Resume(Step):
    """Go on with a plan that was stopped."""

    skill: Literal["resume"] = "resume"
    examples = ("carry on",)


class Again(Step):
    """Do the last plan once more, or several times."""

    skill: Literal["again"] = "again"
    times: int = Field(default=1, ge=1)
    when: str | None = Field(default=None, max_length=100, description='An earlier one: "first", "yesterday"')
    examples = ("do that again", "do what I asked yesterday")

    def words(self) -> str:
        return "do that again"


class Skip(Step):
    """Take a place out of the running plan. A new place in the same request takes its turn."""

    skill: Literal["skip"] = "skip"
    target: Target
    examples = ("skip the lab", "go to the lobby instead of the lab")

    def words(self) -> str:
        return f"skip {the(self.target)}"

    def gist(self) -> str:
        return "skip that place"


class Allow(Step):
    """Lift a ban on a room."""

    skill: Literal["allow"] = "allow"
    target: Target
    examples = ("you may go in the bedroom again",)

    def words(self) -> str:
        return f"stop avoiding {the(self.target)}"

    def gist(self) -> str:
        return "you may go there again"


class Decline(Step):
    """Refuse the whole request, because some part of it is beyond the other skills."""

    skill: Literal["decline"] = "decline"
    reason: str = Field(max_length=300, description='Completes "That ...", as in "needs an arm"')

    def words(self) -> str:
        return "stay as I am"

    def gist(self) -> str:
        return "something a walking robot cannot do"
