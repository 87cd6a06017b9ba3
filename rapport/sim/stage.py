"""The humanoid and the simulated person who stands before it. Nothing is loaded until it is used."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from rapport.control.driver import StepFailedError
from rapport.errors import RapportError
from rapport.sim.scenery import yaw_wxyz
from rapport.sim.world import PARTNER_M

if TYPE_CHECKING:
    from rapport.control.humanoid import Robot
    from rapport.control.humanoid.performer import Humanoid
    from rapport.control.humanoid.reaction.rollout import Reaction
    from rapport.control.humanoid.reaction.search import Search, Window

_SURPRISES = ("handshake", "high_five", "wave", "bow", "push", "kick")
"""What the person may do when the robot is not told."""


class Stage:
    """Each gesture starts with both on their marks, on a floor of their own that has no furniture."""

    def __init__(self, placement: Sequence[float] | None, seed: int = 0, robot: str = "g1") -> None:
        """`placement` is the humanoid's x, y and heading in degrees. With none, they are not in the world."""
        self.placement, self._seed, self._name = placement, seed, robot
        self.last: Reaction | None = None
        self.offered = "idle"  # what the person did in it
        self.window: Window | None = None  # the latest search
        self._performed = 0
        self._now: tuple[np.ndarray, np.ndarray] | None = None  # replaced whole, so any thread may read it

    def perform(self, kind: str | None, tick: Callable[[], object]) -> str:
        """The person offers this gesture, or any, and the humanoid answers. Returns a reply on what it did.

        `tick` is called for each 20 ms of motion, and may raise to stop it.
        """
        from rapport.control.humanoid.reaction.choreography import choreograph
        from rapport.control.humanoid.reaction.embodiment import size_of
        from rapport.control.humanoid.reaction.outcome import Outcome
        from rapport.control.humanoid.reaction.rollout import react
        from rapport.sim.tracker import has_fallen

        def on_frame(wanted: np.ndarray, reached: np.ndarray, person: np.ndarray) -> None:
            self._now = reached, person
            if has_fallen(wanted, reached):
                raise StepFailedError("the humanoid lost its balance")
            tick()

        self._performed += 1
        seed = [self._seed, self._performed]
        offered = kind or str(np.random.default_rng(seed).choice(_SURPRISES))
        try:
            pair = choreograph(offered, 1, seed, size=size_of(self._robot))[0]
            reaction = react(
                pair,
                self._search,
                kind,
                seed=seed,
                humanoid=self._humanoid,
                on_frame=on_frame,
                on_window=partial(setattr, self, "window"),
            )
        except RapportError as error:
            raise StepFailedError(str(error).rstrip(".")) from error
        self.offered, self.last = offered, reaction
        seen = Counter(step.label for step in reaction.steps if step.label != "idle").most_common(1)
        answered = kind or (seen[0][0] if seen else "idle")
        done, clause = Outcome.of(reaction).verdict(answered)
        if not done:
            raise StepFailedError("; ".join([clause, *reaction.messages[:1]]))
        return " ".join(
            [
                *([] if kind else [f"I took that for {_noun(answered)}."]),
                f"{clause}.",
                *(f"{message.capitalize()}." for message in reaction.messages[:1]),
                *([] if self._humanoid.physical else ["(Played kinematically, without physics.)"]),
            ]
        )

    @property
    def now(self) -> tuple[np.ndarray, np.ndarray]:
        """The humanoid's qpos and the person's joints."""
        return self._now or self._waiting

    def add_to(self, spec: mujoco.MjSpec) -> None:
        """Put both in a model as they stand now, as shapes that have no joints and collide with nothing."""
        from rapport.control.humanoid.looks import add_statues

        if self.placement is not None:
            x, y, heading_deg = (*self.placement, 0.0)[:3]
            mark = spec.worldbody.add_frame(pos=[x, y, 0], quat=yaw_wxyz(np.radians(heading_deg)))
            add_statues(spec, mark, self.looks, *self.now)

    @cached_property
    def _robot(self) -> Robot:
        from rapport.control.humanoid import load_robot

        return load_robot(self._name)

    @cached_property
    def _search(self) -> Search:
        from rapport.control.humanoid.reaction.search import Search

        return Search(self._robot)

    @cached_property
    def _humanoid(self) -> Humanoid:
        from rapport.sim.tracker import humanoid_for

        return humanoid_for(self._robot)

    @cached_property
    def looks(self) -> mujoco.MjModel:
        from rapport.control.humanoid.looks import dressed_spec

        return dressed_spec(self._robot).compile()

    @cached_property
    def _waiting(self) -> tuple[np.ndarray, np.ndarray]:
        from rapport.control.humanoid.reaction import body
        from rapport.control.humanoid.reaction.embodiment import standing_at

        return standing_at(self._robot, 0j, 1 + 0j)[1][0], body.put_at(body.standing(), PARTNER_M, -1)


def _noun(kind: str) -> str:
    special = {
        "idle": "standing still",
        "approach": "coming closer",
        "depart": "leaving",
        "point": "pointing",
    }
    return special.get(kind, f"a {kind.replace('_', ' ')}")
