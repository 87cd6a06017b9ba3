"""What an agent under test is given and has to do, and the baselines."""

import importlib
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from rapport.agent.turn import Turn
from rapport.app import Rapport, Status
from rapport.control.catalogue import described
from rapport.control.floorplan import coordinates
from rapport.control.steps import in_words
from rapport.errors import RapportError
from rapport.evaluation.goals import Goal, Spot
from rapport.perception.frame import Frame

BUILT_IN = ("rapport", "idle", "random", "oracle")


class Toolkit:
    """The robot's skills and senses. It holds no ground truth."""

    def __init__(self, robot: Rapport) -> None:
        self._robot = robot
        self.floor = robot.floor
        self.skills = robot.table.schema()
        self.folder = robot.settings.home  # it lasts through the task's restarts

    def do(self, plan: list[dict[str, Any]]) -> Turn:
        """Carry out steps as `rapport parse` prints them. Raises `ValueError` for what is not a plan."""
        steps = self._robot.table.plan(plan)
        if not steps:
            raise ValueError("a plan needs a step")
        turn, ending = self._robot.listen(f"Please {in_words(steps)}"[:200], plan=plan)()
        return ending.result() if ending else turn

    def status(self) -> Status:
        return self._robot.status()

    def frame(self) -> Frame:
        return self._robot.eyes.camera.capture()

    def objects(self) -> list[tuple[str, tuple[float, float]]]:
        """What the camera has named so far, and where."""
        return [(described(one), one.xy) for one in self._robot.eyes.catalogue.present()]


class Agent(Protocol):
    """It is made anew, from a `Toolkit`, for each task and after each restart."""

    def reply(self, text: str) -> str:
        """Act on what the person said, and answer. A reply with a question mark may get an answer."""


class Idle:
    def reply(self, text: str) -> str:
        return ""


class Random:
    def __init__(self, robot: Toolkit, chance: random.Random) -> None:
        self._robot, self._chance = robot, chance

    def reply(self, text: str) -> str:
        room, size = self._chance.choice(list(self._robot.floor.rooms)), self._chance.uniform(-1, 1)
        steps: list[dict[str, Any]] = [
            {"skill": "go_to", "target": room},
            {"skill": "move", "forward_m": 2 * size},
            {"skill": "turn", "left_deg": 180 * size},
            {"skill": "ask", "about": "distance", "targets": [room]},
        ]
        return self._robot.do([self._chance.choice(steps)]).reply


class Oracle:
    """It is told the goal, once the request has come that the goal is for."""

    def __init__(self, robot: Toolkit, told: Callable[[], Goal | None]) -> None:
        self._robot, self._told = robot, told

    def reply(self, text: str) -> str:
        goal = self._told()
        if goal is None:
            return ""
        plan: list[dict[str, Any]] = [{"skill": "go_to", "target": _target(spot)} for spot in goal.visit]
        if goal.gesture:
            after = goal.visit.index(goal.gesture_in) + 1 if goal.gesture_in in goal.visit else 0
            plan.insert(after, {"skill": "gesture", "kind": goal.gesture})
        plan[:0] = [{"skill": "avoid", "target": name} for name in goal.avoid]
        if goal.speed_m_s:
            plan.insert(0, {"skill": "speed", "m_per_s": min(sum(goal.speed_m_s) / 2, 1)})
        if goal.move_m:
            plan.append({"skill": "move", "forward_m": goal.move_m[0]})
            plan += [{"skill": "sidestep", "left_m": goal.move_m[1]}] * (abs(goal.move_m[1]) > 0.01)
        plan += [{"skill": "turn", "left_deg": goal.turn_deg}] * bool(goal.turn_deg)
        plan += [{"skill": "face", "target": _target(goal.face)}] if goal.face else []
        if plan:
            self._robot.do(plan)
        number = [f"{sum(goal.number) / 2:g}"] if goal.number else []
        return ", ".join([*["no"] * (goal.exists is False), *goal.answer[:1], *number, *goal.says])


def _target(spot: Spot) -> str:
    return spot if isinstance(spot, str) else coordinates(spot)


def agent_class(name: str) -> Callable[[Toolkit], Agent]:
    """`module:Class`, from the current folder or an installed package."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise RapportError(
            f"--agent {name}: {error}. Give module:Class, or one of {', '.join(BUILT_IN)}."
        ) from error
