"""Walks a grounded plan through on the floor plan, so that what cannot be done is declined before any motion."""

import math
from collections.abc import Collection
from itertools import groupby

import numpy as np

from rapport.agent.slots import rewritten
from rapport.control import routes
from rapport.control.custom import CustomStep
from rapport.control.driver import DISC_RADIUS_M, DISCS_M
from rapport.control.floorplan import FloorPlan, Point, Pose, coordinates
from rapport.control.motions import arc_pose
from rapport.control.sight import Describe, Explore, Find, Sight
from rapport.control.skills import excess
from rapport.control.speech import Ask
from rapport.control.steps import (
    Action,
    Arc,
    Avoid,
    Face,
    GoBack,
    GoTo,
    If,
    Move,
    Patrol,
    Repeat,
    Sidestep,
    Speed,
    Step,
    Steps,
    Turn,
    amount,
    listed,
    the,
)

_SAMPLE_M = 0.05


class ImpossibleError(Exception):
    """The message is the reply: the reason and, where there is one, the nearest thing that can be done."""


def rehearsed(plan: Steps, floor: FloorPlan, pose: Pose, speed_m_s: float, banned: Collection[str]) -> Steps:
    """The plan with each free choice of order made. Raises `ImpossibleError`."""
    if reason := excess(plan):
        raise ImpossibleError(reason)
    return _Rehearsal(floor, pose, speed_m_s, set(banned)).run(plan)


class _Rehearsal:
    def __init__(
        self, floor: FloorPlan, pose: Pose, speed_m_s: float, banned: set[str], exact: bool = True
    ) -> None:
        self._floor, self._speed_m_s, self._banned = floor, speed_m_s, banned
        self._pose = pose
        self._exact = exact  # after a walk to a room, the heading is not known until the robot is there

    def run(self, plan: Steps) -> Steps:
        done: list[Step] = []
        for free, group in groupby(plan, lambda step: isinstance(step, GoTo) and step.any_order):
            steps = list(group)
            if free:
                goals = [step.target for step in steps if isinstance(step, GoTo)]
                steps = [
                    steps[at] for at in routes.shortest_tour(self._floor, self._pose.xy, goals, self._banned)
                ]
            done += map(self._step, steps)
        return tuple(done)

    def _step(self, step: Step) -> Step:
        pose = self._pose
        match step:
            case GoTo():
                self._walk(step.target, self._banned | set(step.not_through))
            case GoBack(pose=(x, y, _)):
                self._walk(coordinates((x, y)), self._banned)
            case Patrol():
                step = step.changed(
                    targets=tuple(t for t in step.targets if t not in self._banned) or step.targets
                )
                for target in step.targets:
                    self._walk(target, self._banned)
            case Move(forward_m=float(metres)) | Sidestep(left_m=float(metres)):
                along = _samples(metres, abs(metres))
                self._sweep(
                    step, [pose.ahead(*((d, 0) if isinstance(step, Move) else (0, d))) for d in along]
                )
            case Arc():
                angle = math.radians(step.left_deg)
                self._sweep(
                    step,
                    [arc_pose(pose, step.radius_m, a) for a in _samples(angle, abs(angle) * step.radius_m)],
                )
            case Turn(left_deg=float(degrees)):
                self._pose = pose._replace(yaw=pose.yaw + math.radians(degrees))
            case Face(yaw_deg=float(degrees)):
                self._pose = pose._replace(yaw=math.radians(degrees))
            case Face() | Move() | CustomStep():
                self._exact = False
            case Speed():
                self._speed_m_s = routes.speed_after(step, self._speed_m_s)
            case Avoid():
                self._banned.add(step.target)
            case Repeat():
                body = self.run(step.steps)
                for _ in range(step.times - 1):
                    self.run(
                        rewritten(
                            body, lambda _, s: [s.changed(any_order=False) if isinstance(s, GoTo) else s]
                        )
                    )
                return step.changed(steps=body)
            case Find(targets=(place,)) | Explore(targets=(place,)) | Describe(targets=(place,)):
                self._walk(place, self._banned)
            case If(thing=str()):  # only a look will tell, so either branch has to be possible
                branches = {
                    name: _Rehearsal(self._floor, pose, self._speed_m_s, set(self._banned), False).run(steps)
                    for name, steps in (("then", step.then), ("otherwise", step.otherwise))
                }
                self._exact = False
                return step.changed(**branches)
            case _ if isinstance(step, Sight):
                self._exact = False
            case If():
                holds = routes.holds(step, self._floor, pose.xy, self._speed_m_s, self._banned)
                branch = "then" if holds else "otherwise"
                return step.changed(**{branch: self.run(getattr(step, branch))})
            case _ if not isinstance(step, Action | Ask):
                raise ImpossibleError(f'I cannot fit "{step.words()}" into a plan. Please say it by itself')
        return step

    def _walk(self, goal: str, banned: set[str]) -> None:
        floor, here = self._floor, self._pose.xy
        there: Point = floor.point_of(goal)
        if ban := next((name for name in banned if routes.is_at(floor, there, name)), None):
            raise ImpossibleError(
                f'I am to keep out of {the(ban)}. Say "you may go into {the(ban)} again" to lift that'
            )
        if math.isinf(floor.distance(here, there)):
            raise ImpossibleError(f"There is no way to {the(goal)}: no door that I fit through leads there")
        if math.isinf(floor.distance(here, there, banned)):
            needed = [name for name in banned if math.isinf(floor.distance(here, there, [name]))] or banned
            rooms = listed([the(name) for name in sorted(needed)], "and" if needed is not banned else "or")
            raise ImpossibleError(
                f"The only way to {the(goal)} is through {rooms}, which I am to keep out of"
            )
        if goal not in floor.rooms and floor.wall_distance(np.array([there]))[0] == 0:
            raise ImpossibleError(f"The point {coordinates(there)} is inside a wall")
        self._pose, self._exact = Pose(*there, 0.0), False

    def _sweep(self, step: Step, poses: list[Pose]) -> None:
        if not self._exact:
            return
        gaps = self._floor.wall_distance(
            np.array([p.ahead(along).xy for p in poses for along in DISCS_M.tolist()])
        )
        gaps = gaps.reshape(len(poses), -1).min(1)
        here = self._floor.room_at(poses[0].xy)
        for at, pose in enumerate(poses):
            room = self._floor.room_at(pose.xy)
            if room in self._banned and room != here:
                raise ImpossibleError(f"I cannot {step.words()}: I am to keep out of {the(str(room))}")
            if gaps[at] < min(DISC_RADIUS_M + 0.05, gaps[0] - 0.01):
                free = math.floor(10 * (at - 1) * _SAMPLE_M) / 10
                room_for = f" There is room for about {amount(free, ' m')}" * (
                    free > 0 and not isinstance(step, Arc)
                )
                raise ImpossibleError(f"I cannot {step.words()}: a wall is in the way.{room_for}")
        self._pose = poses[-1]


def _samples(end: float, length_m: float) -> list[float]:
    return np.linspace(0, end, math.ceil(length_m / _SAMPLE_M) + 1).tolist()
