"""One task, played out: the person's side of the dialogue, and the truth about what the robot did."""

import random
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import yaml

from rapport.agent.turn import Turn
from rapport.app import Rapport
from rapport.evaluation.completion.agents import Agent, Idle, Oracle, Random, Toolkit, agent_class
from rapport.evaluation.completion.person import Person
from rapport.evaluation.completion.tasks import Request, Task
from rapport.evaluation.goals import Evidence, Gestured, Goal
from rapport.sim.simulator import Simulator

Result = dict[str, Any]
# From settings to a running robot, and the simulator that holds the truth about it.
Launcher = Callable[[dict[str, Any]], AbstractContextManager[tuple[Rapport, Simulator]]]
_PATH_EVERY = 12  # control steps


@contextmanager
def directly(settings: dict[str, Any]) -> Iterator[tuple[Rapport, Simulator]]:
    with Rapport(**settings) as robot:
        assert robot.simulator
        yield robot, robot.simulator


class Trial:
    """`robot` is another one after each restart."""

    def __init__(self, task: Task, settings: dict[str, Any], launch: Launcher = directly) -> None:
        self.task, self._launch, self._running = task, launch, ExitStack()
        self.transcript: list[dict[str, Any]] = []
        self.goal: Goal | None = None  # once its request has been made
        self.chance = random.Random(f"{settings.get('seed')} {task.name}")
        self._folder = TemporaryDirectory(prefix="rapport-")
        world = Path(self._folder.name) / "world.yaml"
        world.write_text(
            yaml.safe_dump(task.scene().model_dump(mode="json", exclude_defaults=True), sort_keys=False)
        )
        self._settings = settings | {"world": world, "home": world.with_name("home")}
        self._questions, self._contacts = 0, 0
        self._gestures: list[Gestured] = []
        self._restart()

    def dialogue(self) -> Generator[str, str]:
        """Yields what the person says, and is sent the reply."""
        for request in self.task.before:
            yield from self._exchange(request, None)
        yield from self._exchange(self.task, self.task.goal)

    def evidence(self) -> Evidence:
        self._watch()
        reply = self.transcript[-1].get("reply", "")
        return Evidence(self.robot.floor, np.array(self._track), reply, self._questions, self._gestures)

    def result(self) -> Result:
        evidence, goal = self.evidence(), self.task.goal
        unmet, shortest_m = goal.unmet(evidence), goal.shortest_m(evidence)
        return {
            "completed": not unmet,
            "unmet": unmet,
            "questions": self._questions,
            "spl": (not unmet) * shortest_m / max(shortest_m, evidence.walked_m)
            if 0 < shortest_m < np.inf
            else None,
            "collided": self._contacts + self.simulator.contacts > 0,
            "transcript": self.transcript,
            "path": evidence.track[[*range(0, len(evidence.track), _PATH_EVERY), -1], 1:3].round(2).tolist(),
        }

    def close(self) -> None:
        with self._folder:
            self._running.close()

    def _restart(self) -> None:
        self._running.close()
        self.robot, self.simulator = self._running.enter_context(self._launch(self._settings))
        self.simulator.on_step = self._watch
        self._track: list[tuple[float, ...]] = []
        self._reaction: object = None

    def _exchange(self, request: Request, goal: Goal | None) -> Generator[str, str]:
        if request.restart:
            self._contacts += self.simulator.contacts
            self._restart()
        self._watch()
        self.goal, self._track, self._gestures, self._questions = goal, self._track[-1:], [], 0
        places = [spot for spot in (goal.visit if goal else ()) if isinstance(spot, str)]
        person = Person(request.say, [*request.means, *places], self.robot.floor, self.chance)
        text: str | None = request.say
        while text:
            self.transcript.append(line := {"said": text, "scored": goal is not None})
            steps, pose = len(self._track), self.simulator.pose()
            line["reply"] = reply = yield text
            moved = bool((np.abs(np.reshape(self._track[steps:], (-1, 4))[:, 1:] - pose) > 0.1).any())
            if "?" not in reply or (moved and (goal is None or goal.met(self.evidence()))):
                return
            self._questions += 1
            text = person.answer(reply, self.simulator.pose().xy)

    def _watch(self) -> None:
        pose, stage = self.simulator.pose(), self.robot.stage
        self._track.append((self.simulator.data.time, *pose))
        if stage and stage.last is not None and stage.last is not self._reaction:
            self._reaction = stage.last
            self._gestures.append(Gestured.of(stage.last, stage.offered, self.robot.floor.room_at(pose.xy)))


class _Ours:
    def __init__(self, robot: Rapport) -> None:
        self._robot = robot
        self.turn: Turn | None = None

    def reply(self, text: str) -> str:
        self.turn = self._robot.say(text)
        return self.turn.reply


def play(task: Task, agent: str, settings: dict[str, Any], launch: Launcher = directly) -> Result:
    """Another agent gets the skills with no dialogue and no memory of Rapport's."""
    trial = Trial(task, settings if agent == "rapport" else settings | {"ablate": ["static"]}, launch)
    try:
        dialogue, robot, player = trial.dialogue(), None, _made("idle", trial)
        text = next(dialogue)
        while True:
            if robot is not trial.robot:
                robot, player = trial.robot, _made(agent, trial)
            began, clock_s = time.perf_counter(), trial.simulator.data.time
            reply = player.reply(text)
            if turn := isinstance(player, _Ours) and player.turn:
                trial.transcript[-1] |= {
                    "rho": turn.rho,
                    "latency_ms": turn.latency_ms,
                    "outcome": turn.outcome,
                }
            elif trial.simulator.data.time == clock_s:
                trial.transcript[-1]["latency_ms"] = round(1000 * (time.perf_counter() - began), 1)
            try:
                text = dialogue.send(str(reply or ""))
            except StopIteration:
                return trial.result()
    finally:
        trial.close()


def _made(agent: str, trial: Trial) -> Agent:
    toolkit = Toolkit(trial.robot)
    match agent:
        case "rapport":
            return _Ours(trial.robot)
        case "idle":
            return Idle()
        case "random":
            return Random(toolkit, trial.chance)
        case "oracle":
            return Oracle(toolkit, lambda: trial.goal)
    return agent_class(agent)(toolkit)
