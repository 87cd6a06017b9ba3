"""The quick evaluation subset, directly and through the test bridge, both scored from the simulator's state.

python -m benchmarks.ros_completion [--version 2] [--only KIND ...] [--way direct bridge]
"""

import argparse
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from rapport import Rapport
from rapport.control.driver import MAX_SIDEWAYS_M_S, MAX_TURN_RAD_S
from rapport.control.steps import MAX_SPEED_M_S
from rapport.evaluation.completion.trial import directly, play
from rapport.evaluation.suite import drawn
from rapport.sim.simulator import Simulator
from rapport.sim.tracker import humanoid_for
from rapport.sim.tracker import play as tracked
from rapport.sim.world import load_world
from tests.ros.robot import RosGo1
from tests.ros.stage import Visitor

# The simulator's own limits, since some tasks ask for its top speed. Server and client share a process here, and
# whatever holds up one holds up the other, so lateness is given more room.
SETTINGS = {
    "max_speed_m_s": MAX_SPEED_M_S,
    "max_sideways_m_s": MAX_SIDEWAYS_M_S,
    "max_turn_rad_s": MAX_TURN_RAD_S,
    "late_s": 5,
    "timeout_s": 600,
}


class Audience:
    """In place of the simulated stage: the reference that came over the bridge, played by the tracker."""

    def __init__(self, visitor: Visitor, go1: RosGo1) -> None:
        self._visitor, self._go1, self._last = visitor, go1, None
        self.offered = visitor.pair.label

    @property
    def last(self) -> SimpleNamespace | None:
        visitor = self._visitor
        if self._last is None and visitor.roots and not self._go1.bridge.wanted("/skeleton"):
            reached = tracked(humanoid_for(visitor.robot), visitor.qpos)
            partner = np.array(visitor.seen)
            self._last = SimpleNamespace(robot=visitor.robot, reached=reached, partner=partner)
        return self._last


@contextmanager
def bridged(
    version: int, gesture: str | None, settings: dict[str, Any]
) -> Iterator[tuple[Rapport, Simulator]]:
    with (
        closing(RosGo1(load_world(settings["world"]), version, camera=True, seed=settings["seed"])) as go1,
        closing(Visitor(go1, gesture or "wave")) as visitor,
        Rapport(**settings, ros=SETTINGS | {"url": go1.url}) as robot,
    ):
        robot.stage = Audience(visitor, go1)
        yield robot, go1.simulator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", type=int, choices=(1, 2), default=2)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--way", nargs="+", choices=("direct", "bridge"), default=["direct", "bridge"])
    arguments = parser.parse_args()
    quick = {}
    for task in drawn()[0]:
        if task.kind in (arguments.only or [task.kind]):
            quick.setdefault((task.domain, task.kind), task)
    for way in arguments.way:
        completed = 0
        for task in quick.values():
            launch = directly if way == "direct" else partial(bridged, arguments.version, task.goal.gesture)
            result = play(task, "rapport", {"seed": 0}, launch)
            completed += result["completed"]
            why = "" if result["completed"] else f"{result['unmet']}: {result['transcript'][-1]['reply']}"
            print(f"  {way} {task.kind}: {why or 'completed'}", flush=True)
        print(f"{way}: {completed}/{len(quick)} = {100 * completed / len(quick):.1f}%", flush=True)


if __name__ == "__main__":
    main()
