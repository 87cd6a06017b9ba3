"""A whole reaction: search, play 0.2 s of the choice, look again."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rapport.control.humanoid.motion.clip import Motion
from rapport.control.humanoid.performer import Humanoid, Playback
from rapport.control.humanoid.quality import RATE_HZ, Quality, measure
from rapport.control.humanoid.reaction import body, features
from rapport.control.humanoid.reaction.embodiment import (
    HELD_FRAMES,
    STRIDE,
    Reactions,
    size_of,
    standing_at,
    targets_for,
    trunk_of,
)
from rapport.control.humanoid.reaction.generator import Situation
from rapport.control.humanoid.reaction.pairs import Pair, resampled, tracks_of
from rapport.control.humanoid.reaction.partner import PartnerSource, RecordedPartner, Watch, fault_in
from rapport.control.humanoid.reaction.scoring import Scene
from rapport.control.humanoid.reaction.search import Search, Window
from rapport.control.humanoid.result import RobotMotion
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver.rig import PALM
from rapport.control.humanoid.survey import survey
from rapport.control.humanoid.targets import NO_PARTNER, Targets
from rapport.errors import RapportError

START_S = body.COMMIT / body.FPS
"""The robot stands and watches for this long before its first search."""
NEAREST_START_M = 0.5
NO_LABEL = "none"
MOST_DROOP_M = 0.2
_NOBODY = body.standing() + np.array([0, 0, NO_PARTNER])


@dataclass(frozen=True)
class Step:
    """What is kept of one search."""

    time_s: float
    label: str
    """The predicted class, also where the request named another."""
    valid: bool
    fallback: str
    ms: float
    stage_ms: dict[str, float]


def points_of(qpos: np.ndarray, robot: Robot) -> np.ndarray:
    """Frames × the rig's points × side × 3. The first six make a pose."""
    points = survey(qpos, np.full((3, 2, len(qpos)), NO_PARTNER), robot, threads=1).points
    return points.transpose(3, 0, 2, 1)


class Reactor:
    """The robot's side of an encounter, one search at a time."""

    def __init__(
        self,
        search: Search,
        place: complex,
        ahead: complex,
        kind: str | None = None,
        seed: int | Sequence[int] = 0,
        clip: str = "",
    ) -> None:
        search.check_kind(kind)
        self.search, self.kind, self.clip, self.size = search, kind, clip, size_of(search.robot)
        self.past, self.qpos = standing_at(search.robot, place, ahead)
        self.droop = np.zeros((2, 3))
        self.steps: list[Step] = []
        self._watch, self._random = Watch(), np.random.default_rng(seed)
        self._plan: np.ndarray | None = None

    @property
    def time_s(self) -> float:
        """How far the robot is committed."""
        return (self.past.poses.shape[1] - 1) / body.FPS

    def step(self, partner: PartnerSource) -> Window:
        """Look, search, and commit the next frames to the end of `qpos`."""
        start, watch, poses = time.perf_counter(), self._watch, self.past.poses[0]
        watch.add(
            partner.see(self.time_s - np.arange(body.COMMIT if self.steps else len(poses))[::-1] / body.FPS)
        )
        seen = watch.frames if len(watch.frames) else _NOBODY[None]
        viewpoint = complex(body.place(poses[-min(len(poses), features.MEMORY_FRAMES)])) * self.size
        label = NO_LABEL if watch.fault else self.search.predict(seen, viewpoint)
        kind = "idle" if watch.fault else self.kind or label
        situation = Situation(poses[-body.HISTORY :], seen / self.size, kind, self.time_s, self.clip)
        scene = Scene(situation, self.size, self.past[:, -3:], self.qpos[-HELD_FRAMES:], self.droop)
        if watch.fault:
            window = self.search.hold(scene, watch.fault)
        else:
            window = self.search.window(scene, self._random, self._plan)
        chosen, ms = window.chosen, 1000 * (time.perf_counter() - start)
        self.steps.append(Step(self.time_s, label, window.valid, window.fallback, ms, window.stage_ms))
        self._plan = chosen.future
        self.past = Reactions.joined(
            [self.past, chosen.reaction[:, body.HISTORY :][:, : body.COMMIT]], axis=1
        )
        self.qpos = np.concatenate([self.qpos, chosen.qpos[HELD_FRAMES:][: body.COMMIT * STRIDE]])
        return window

    def feel(self, reached: np.ndarray) -> None:
        """Note how far the real palms are from the last committed frame's, so that the next search aims off."""
        planned, real = points_of(np.array([self.qpos[-1], reached]), self.search.robot)[:, PALM]
        droop = (self.droop + planned - real) / 2
        self.droop = droop / np.maximum(body.length(droop) / MOST_DROOP_M, 1)[:, None]


@dataclass(frozen=True)
class Reaction:
    robot: Robot
    qpos: np.ndarray
    """The chosen motion, at 50 frames a second."""
    reached: np.ndarray
    """What the humanoid made of it."""
    human: Reactions
    partner: np.ndarray
    """In each of the robot's frames. Where it was not seen, it is far under the floor."""
    steps: list[Step]

    @cached_property
    def _targets(self) -> Targets:
        return targets_for(self.human, trunk_of(self.partner), self.robot)

    @cached_property
    def quality(self) -> Quality:
        """Of the whole motion, and against where the partner really went."""
        return measure(self.qpos, self._targets, self.robot)[0]

    @property
    def valid(self) -> bool:
        return self.quality.valid and not self.messages

    @property
    def messages(self) -> list[str]:
        """One for each time that the safe stance was taken."""
        return [
            f"at {step.time_s:.1f} s {step.fallback}, so the robot holds a safe stance"
            for step, before in zip(self.steps, [None, *self.steps], strict=False)
            if step.fallback and not (before and before.fallback)
        ]

    def motion(self, reached: bool = False) -> RobotMotion:
        """The chosen motion, or what the humanoid made of it, to be saved or filmed."""
        times = np.arange(len(self.qpos)) / RATE_HZ
        own = resampled(self.human.poses[0], body.FPS, times) * size_of(self.robot)
        person, partner = (Motion(tracks_of(poses), RATE_HZ) for poses in (own, self.partner))
        qpos = self.reached if reached else self.qpos
        return RobotMotion(qpos, self.robot, person.with_partner(partner), self._targets)


def starting_place(pair: Pair) -> tuple[complex, complex]:
    """Where the reactor stood in the first 0.2 s, but clear of the partner, and the direction to the partner."""
    first = max(int(START_S * pair.fps), 1)
    reactor, actor = (
        [pose for pose in person[:first] if not fault_in(pose)] for person in (pair.reactor, pair.actor)
    )
    if not reactor:
        raise RapportError(
            f"{pair.name}: in the reactor's first frames {fault_in(pair.reactor[0])}, so the robot has no place."
        )
    place = complex(body.place(np.array(reactor)).mean())
    if not actor:
        return place, complex(body.facing(reactor[0]))
    there = complex(body.place(actor[-1]))
    ahead = complex(body.bearing(np.array(there - place)))
    return there - ahead * max(abs(there - place), NEAREST_START_M), ahead


def react(
    pair: Pair,
    search: Search,
    kind: str | None = None,
    *,
    seed: int | Sequence[int] = 0,
    humanoid: Humanoid | None = None,
    on_window: Callable[[Window], None] | None = None,
    on_frame: Callable[[np.ndarray, np.ndarray, np.ndarray], None] | None = None,
) -> Reaction:
    """The robot's reaction to a pair's actor, for as long as the clip lasts. `kind` names the class.

    `on_frame` is given the wanted qpos, the one reached and the partner's pose, every 20 ms.
    """
    reactor = Reactor(search, *starting_place(pair), kind, seed, pair.stem)
    source, humanoid = RecordedPartner(pair.actor, pair.fps), humanoid or Playback()
    partner = resampled(pair.actor, pair.fps, np.arange(int(pair.duration_s * RATE_HZ + 1e-6) + 1) / RATE_HZ)
    partner[[bool(fault_in(pose)) for pose in partner]] = _NOBODY
    reached: list[np.ndarray] = []
    humanoid.stand(reactor.qpos[0])
    for frame, pose in enumerate(partner):
        if frame == len(reactor.qpos):
            if humanoid.physical:
                reactor.feel(reached[-1])
            window = reactor.step(source)
            if on_window:
                on_window(window)
        reached.append(humanoid.follow(reactor.qpos[frame]))
        if on_frame:
            on_frame(reactor.qpos[frame], reached[-1], pose)
    return Reaction(
        search.robot, reactor.qpos[: len(partner)], np.array(reached), reactor.past, partner, reactor.steps
    )
