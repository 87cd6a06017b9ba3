"""The graph's state. What is checkpointed is plain JSON; the rest lasts for one turn."""

from typing import Annotated, Any, TypedDict

from langgraph.channels import UntrackedValue

from rapport.agent.clarification import Folded
from rapport.agent.language.interpreter import Interpretation, Reading
from rapport.agent.pilot import Decision
from rapport.agent.suggestions import Offer
from rapport.memory.encoder import Encoded
from rapport.memory.journal import Episode
from rapport.memory.person import Changes


class Event(TypedDict, total=False):
    """Words (`text`), a `stop`, a plan's `outcome` or the `start` of a run."""

    kind: str
    text: str
    heard: float  # how surely the words were heard
    stops_seen: int
    plan: list[dict[str, Any]]  # in place of the interpreter's readings
    reopened: bool  # `plan` is what is left of a request, after something that was seen on the way
    turn: int
    outcome: str
    reply: str
    short: str
    visits: list[list[Any]]


class Task(TypedDict):
    """The request that an open question is about."""

    text: str  # with the answers so far
    vector: list[float]
    first: list[float]  # the sentence vector before any answer
    beliefs: dict[str, Any]  # as they were when the question was asked
    candidates: list[dict[str, Any]]
    question: dict[str, Any]
    asked: int
    open: list[list[str]]  # the choices that the words did not make


class State(TypedDict, total=False):
    event: Event
    beliefs: dict[str, Any]
    task: Task | None
    successes: list[bool]  # of the latest plans
    last: dict[str, Any] | None  # the `turn` that a correction would be of, and what that left `open`
    offer: Offer | None
    since_offer: int  # plans
    recent: list[str]
    options: list[str]

    encoded: Annotated[Encoded, UntrackedValue]
    recalled: Annotated[list[Episode], UntrackedValue]
    interpretation: Annotated[Interpretation, UntrackedValue]
    folded: Annotated[Folded | None, UntrackedValue]
    answered: Annotated[Task | None, UntrackedValue]  # the task that these words are a reply to
    correcting: Annotated[bool, UntrackedValue]
    candidates: Annotated[list[Reading], UntrackedValue]
    decision: Annotated[Decision, UntrackedValue]
    changes: Annotated[Changes, UntrackedValue]
    turn: Annotated[dict[str, Any], UntrackedValue]
