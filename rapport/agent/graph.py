"""One turn of the conversation, as a LangGraph graph."""

from functools import partial
from itertools import pairwise
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from langsmith import tracing_context

from rapport.agent.remembering import Remembering
from rapport.agent.responding import Responding, route
from rapport.agent.state import Event, State
from rapport.agent.understanding import Understanding
from rapport.memory.home import Home
from rapport.memory.record import storing

_ENTRIES = {"text": "encode", "stop": "stop", "outcome": "learn", "start": "start"}
_UNDERSTANDING = ("encode", "recall", "interpret", "ground", "align")


def _clarify(state: State) -> State:
    """Resuming runs this node again from the top, so it does nothing but wait."""
    return {"event": interrupt(state["task"] and state["task"]["question"]["text"])}


def build(understanding: Understanding, responding: Responding, remembering: Remembering) -> StateGraph:
    graph = StateGraph(State)
    for name in _UNDERSTANDING:
        graph.add_node(name, getattr(understanding, name))
    for name in ("start", "stop", "ask", "navigate", "answer"):
        graph.add_node(name, getattr(responding, name))
    graph.add_node("learn", remembering.learn)
    graph.add_node("clarify", _clarify)
    graph.add_conditional_edges(START, lambda state: state["event"]["kind"], dict(_ENTRIES.items()))
    for first, second in pairwise(_UNDERSTANDING):
        graph.add_edge(first, second)
    ways = partial(route, may_ask=understanding.faculties.dialogue)
    graph.add_conditional_edges("align", ways, ["ask", "navigate", "answer"])
    for name in ("stop", "ask", "navigate", "answer"):
        graph.add_edge(name, "learn")
    # An outcome's arrival drops a pending interrupt, so an open question is raised again after every event.
    graph.add_conditional_edges(
        "learn", lambda state: "clarify" if state.get("task") else END, ["clarify", END]
    )
    graph.add_edge("clarify", "encode")
    return graph


class Conversation:
    """The graph, and one person's thread in it."""

    def __init__(self, graph: StateGraph, home: Home, thread: str) -> None:
        self._path, self._thread, self._interrupted = home.conversations, thread, False
        self._db = home.open_conversations()
        self.graph = graph.compile(checkpointer=SqliteSaver(self._db))
        self.config: Any = {"configurable": {"thread_id": thread}}
        self.handle({"kind": "start"})

    def handle(self, event: Event) -> State:
        resuming, self._interrupted = self._interrupted and event["kind"] == "text", False
        given: Any = Command(resume=event) if resuming else {"event": event}
        # LangSmith would upload every turn if the environment happened to ask for tracing.
        with storing(self._path), tracing_context(enabled=False):
            state: Any = self.graph.invoke(given, self.config, durability="exit")
            self._prune()
        self._interrupted = "__interrupt__" in state
        return state

    def close(self) -> None:
        self._db.close()

    def _prune(self) -> None:
        latest = "(SELECT MAX(checkpoint_id) FROM checkpoints WHERE thread_id = :thread)"
        with self._db:
            for table in ("writes", "checkpoints"):
                self._db.execute(
                    f"DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id < {latest}",
                    {"thread": self._thread},
                )
