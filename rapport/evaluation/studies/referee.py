"""Scores a live trial with the benchmark's scorer, from the simulator's state."""

import time
from collections.abc import Iterable

import numpy as np

from rapport.app import Rapport
from rapport.control.floorplan import FloorPlan
from rapport.errors import RapportError, choices_hint
from rapport.evaluation.goals import Evidence, Gestured, Goal
from rapport.evaluation.studies.design import Study
from rapport.evaluation.studies.events import Event


class Referee:
    def __init__(self, robot: Rapport, goal: Goal | None) -> None:
        self._robot, self._goal = robot, goal
        self._track: list[tuple[float, ...]] = []
        self._gestures: list[Gestured] = []
        self._reply, self._questions = "", 0
        self._reaction: object = None

    def watch(self, events: Iterable[Event]) -> None:
        """Call it several times a second, with the events since the last call."""
        robot = self._robot
        pose = robot.simulator.pose() if robot.simulator else robot.pilot.pose
        self._track.append((time.monotonic(), *pose))
        for event in events:
            if event.reply:
                self._reply = event.reply
                self._questions += event.data["outcome"] == "asked"
        if robot.stage and (reaction := robot.stage.last) and reaction is not self._reaction:
            self._reaction = reaction
            self._gestures.append(Gestured.of(reaction, robot.stage.offered, robot.floor.room_at(pose.xy)))

    @property
    def success(self) -> bool | None:
        """None if the trial has no goal. Nothing is achieved before the robot has been spoken to."""
        if self._goal is None:
            return None
        evidence = Evidence(
            self._robot.floor, np.array(self._track), self._reply, self._questions, self._gestures
        )
        return bool(self._reply) and self._goal.met(evidence)


def check_goals(study: Study, floor: FloorPlan) -> None:
    known = [*floor.rooms, *floor.places]
    for trial in (*study.practice, *study.trials):
        for name in trial.goal.names if trial.goal else ():
            if name not in known:
                raise RapportError(
                    f"The goal of the trial '{trial.name}': '{name}' is not a room or a place in the world "
                    f"{study.robot.world}. {choices_hint(name, known)}"
                )
