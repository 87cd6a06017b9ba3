"""The graph's state. What is checkpointed is plain JSON; the rest lasts for one turn."""

from typing import Annotated, Any, TypedDict

from langgraph.channels import UntrackedValue

from rapport.agent.clarification import Folded
from rapport.agent.language.interpreter import Interpretation, Reading
from rapport.agent.pilot import Decision
from rapport.memory.encoder import Encoded
from rapport.memory.record import Episode


class Event(TypedDict, total=False):
    """Words (`text`), a `stop`, a plan's `outcome` or the `start` of a run."""

    kind: str
    text: str
    heard: float  # how surely the words were heard
    stops_seen: int
    plan: list[dict[str, Any]]  # what is left of the request, when something seen on the way has reopened it
    turn: int
    outcome: str
    reply: str


class Task(TypedDict):
    """The request that an open question is about."""

    text: str  # with the answers so far
    vector: list[float]
    beliefs: dict[str, Any]  # as they were when the question was asked
    candidates: list[dict[str, Any]]
    question: dict[str, Any]
    asked: int
    choices: list[dict[str, Any]]


class State(TypedDict, total=False):
    event: Event
    beliefs: dict[str, Any]
    task: Task | None
    successes: list[bool]  # of the latest plans
    banned: list[str]
    recent: list[str]
    options: list[str]

    encoded: Annotated[Encoded, UntrackedValue]
    recalled: Annotated[list[Episode], UntrackedValue]
    interpretation: Annotated[Interpretation, UntrackedValue]
    folded: Annotated[Folded | None, UntrackedValue]
    candidates: Annotated[list[Reading], UntrackedValue]
    decision: Annotated[Decision, UntrackedValue]
    episode: Annotated[Episode, UntrackedValue]
    turn: Annotated[dict[str, Any], UntrackedValue]
