"""Acts on a decided plan: starts it, or stops, resumes or amends the one that is running."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, replace

from rapport.agent.answers import Knowledge, some_of
from rapport.agent.language.interpreter import Joining
from rapport.agent.rehearsal import ImpossibleError, rehearsed
from rapport.agent.replies import sentences
from rapport.agent.slots import rewritten
from rapport.control.executor import Executor, Outcome
from rapport.control.floorplan import Pose
from rapport.control.routes import NORMAL_SPEED_M_S, speed_after
from rapport.control.seeking import answers_from_map
from rapport.control.sight import Enquiry
from rapport.control.skills import SkillTable, excess, flattened
from rapport.control.speech import Allow, Ask, Cancel, Chat, No, Resume, Skip, Stop, Yes
from rapport.control.steps import Avoid, GoTo, Patrol, Speed, Step, Steps, amount, in_words, the


@dataclass(frozen=True)
class Motion:
    plan: Steps
    origin: Pose
    outcome: Future[Outcome]


@dataclass(frozen=True)
class Decision:
    outcome: str
    reply: str
    plan: Steps = ()
    motion: Motion | None = None
    short: str = ""  # the reply for someone who likes them brief
    notice: str = ""  # what the reply has to say, however the motion ends


class Pilot:
    def __init__(self, executor: Executor, table: SkillTable) -> None:
        self.speed_m_s = NORMAL_SPEED_M_S
        self.banned: list[str] = []  # until the person allows them again
        self.start = executor.driver.pose
        self.origin: Pose | None = None
        self.last_plan: Steps = ()
        self.stops = 0  # how often the person has said stop
        self._executor, self._table, self.floor = executor, table, executor.driver.floor
        self._motion: Motion | None = None  # the latest, unless it was cancelled
        self._stop_lock = threading.Lock()
        self.equipment = executor.equipment

    @property
    def pose(self) -> Pose:
        return self._executor.driver.pose

    @property
    def running(self) -> Steps:
        """What is left of the plan in progress."""
        performer = self._executor.running
        return performer.remaining if performer else ()

    def knowledge(self) -> Knowledge:
        performer = self._executor.running
        speed_m_s = performer.speed_m_s if performer else min(self.speed_m_s, self.equipment.top_speed_m_s)
        kept = () if performer else self._rest()
        return Knowledge(
            self.floor, self._table, self.pose, speed_m_s, tuple(self.banned), self.running, kept
        )

    def stop(self) -> None:
        """Safe on any thread. A request that arrived before it and is still being read will not start."""
        with self._stop_lock:
            self.stops += 1
            self._executor.stop()

    def halt(self, cancel: bool) -> Decision:
        self._executor.halt()
        self._motion = None if cancel else self._motion
        if doubt := self.equipment.doubt():
            return Decision("failed", sentences(doubt), (Stop(),))
        if cancel:
            return Decision("stopped", "All right, never mind.", (Cancel(),))
        resumable = 'Say "carry on" to go on' * bool(self._rest())
        return Decision("stopped", sentences("Stopped", resumable), (Stop(),), short="Stopped.")

    def act(self, plan: Steps, joining: Joining, stops_seen: int) -> Decision:
        if any(isinstance(step, Stop | Cancel | No) for step in plan[:1]) or isinstance(plan[-1], Cancel):
            halted = self.halt(cancel=any(isinstance(step, Cancel) for step in plan))
            if all(isinstance(step, Stop | Cancel | No) for step in plan) or isinstance(plan[-1], Cancel):
                return halted
        steps = tuple(step for step in plan if not isinstance(step, Stop | Cancel | No | Yes | Chat))
        try:
            if reason := excess(steps):
                raise ImpossibleError(reason)
            decision = self._decide(steps, joining, stops_seen)
        except ImpossibleError as error:
            return Decision("declined", sentences(str(error)))
        return replace(decision, plan=decision.plan or plan)

    def _decide(self, plan: Steps, joining: Joining, stops_seen: int) -> Decision:
        lifted = [step.target for step in plan if isinstance(step, Allow)]
        self.banned = [name for name in self.banned if name not in lifted]
        skipped = [step.target for step in plan if isinstance(step, Skip)]
        resuming = any(isinstance(step, Resume) for step in plan)
        plan = tuple(step for step in plan if not isinstance(step, Allow | Skip | Resume))
        if all(isinstance(step, Avoid | Speed) for step in plan):
            return self._adjust(plan, lifted, skipped, resuming, stops_seen)
        if (eyes := self._executor.eyes) and (answers := answers_from_map(plan, eyes, self.pose)):
            return Decision("answered", sentences(*answers))
        if all(isinstance(step, Enquiry) for step in plan) and joining == "replace":
            joining = "first"  # a question does not call off the running plan
        unfinished = self._rest() if self.running or resuming else ()
        swapping = _without(unfinished, skipped, ()) != unfinished
        if not swapping and (not unfinished or (joining == "replace" and not resuming)):
            return self._launch(plan, stops_seen, fresh=True)

        def amended(rest: Steps) -> Steps:
            return _without(rest, skipped, plan) if swapping else _merged(rest, plan, joining)

        self._rehearsed(amended(unfinished))  # a bad amendment leaves the plan running
        self._executor.halt()
        return self._launch(amended(self._rest()), stops_seen, fresh=False)

    def _adjust(
        self, rules: Steps, lifted: list[str], skipped: list[str], resuming: bool, stops_seen: int
    ) -> Decision:
        """Speeds and bans that are said alone hold from now on, and for the plan in progress."""
        said = [f"I may go into {some_of(lifted)} again"] if lifted else []
        bans = [step.target for step in rules if isinstance(step, Avoid)]
        said += [f"I'll keep out of {some_of(bans)} until you allow it again"] if bans else []
        self.banned += [name for name in bans if name not in self.banned]
        for step in (speeds := [step for step in rules if isinstance(step, Speed)]):
            self.speed_m_s = min(speed_after(step, self.knowledge().speed_m_s), self.equipment.top_speed_m_s)
        said += [f"I'll walk at {amount(self.speed_m_s, ' m/s')}"] * bool(speeds)
        unfinished = self._rest() if self.running or resuming else ()
        if skipped and _without(unfinished, skipped, ()) == unfinished:
            raise ImpossibleError(f"I have no plan to go to {the(skipped[0])}")
        if not unfinished:
            if resuming and not said:
                raise ImpossibleError("There is no plan to carry on with")
            return Decision("done" if said else "answered", sentences(*said) or "All right.")
        self._executor.halt()
        rest = _without(self._rest(), skipped + bans, ())
        rest = tuple(step for step in rest if not (speeds and isinstance(step, Speed)))
        try:
            if all(isinstance(step, Avoid | Speed) for step in rest):
                raise ImpossibleError("That leaves nothing to do")
            moving = self._launch(rest, stops_seen, fresh=False)
        except ImpossibleError as error:
            self._motion = None
            return Decision("stopped", sentences(*said, f"{error}, so I have stopped"))
        return replace(moving, reply=sentences(*said, moving.reply), short="")

    def _launch(self, plan: Steps, stops_seen: int, fresh: bool) -> Decision:
        plan = self._rehearsed(plan)
        known = self.knowledge()

        def answer(ask: Ask, speed_m_s: float) -> str:
            return replace(known, pose=self.pose, speed_m_s=speed_m_s, running=(), kept=()).answer(ask)

        self._executor.halt()
        with self._stop_lock:
            if self.stops != stops_seen:
                return Decision("stopped", "You said stop, so I have not started on that.")
            origin = self.pose
            self._motion = Motion(
                plan, origin, self._executor.start(plan, self.speed_m_s, self.banned, answer)
            )
        if fresh:
            self.last_plan = plan
            if any(
                step.skill not in ("turn", "face", "wait", "speed", "gesture") for step in flattened(plan)
            ):
                self.origin = origin
        return Decision("moving", sentences(f"I'll {in_words(plan)}"), plan, self._motion, "On it.")

    def _rehearsed(self, plan: Steps) -> Steps:
        if reason := self.equipment.refusal(plan, self.banned, self.speed_m_s):
            raise ImpossibleError(reason)
        return rehearsed(plan, self.floor, self.pose, self.speed_m_s, self.banned)

    def _rest(self) -> Steps:
        """What would finish the running plan, or the last one if that was stopped."""
        if performer := self._executor.running:
            return performer.rest
        outcome = self._motion.outcome.result() if self._motion else None
        return outcome.rest if outcome and outcome.status == "stopped" else ()


def _merged(unfinished: Steps, added: Steps, joining: Joining) -> Steps:
    bans = tuple(step for step in unfinished if isinstance(step, Avoid))
    return (
        (*bans, *added, *(s for s in unfinished if s not in bans))
        if joining == "first"
        else (*unfinished, *added)
    )


def _without(plan: Steps, places: list[str], instead: Steps) -> Steps:
    def rewrite(_: int, step: Step) -> Steps:
        if isinstance(step, Patrol) and set(step.targets) & set(places):
            goals = (new.target for new in instead if isinstance(new, GoTo))
            targets = (*(target for target in step.targets if target not in places), *goals)
            return (step.changed(targets=targets),) if targets else ()
        return instead if isinstance(step, GoTo) and step.target in places else (step,)

    return rewritten(plan, rewrite)
