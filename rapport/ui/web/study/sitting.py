"""One participant's way through a study. Where they are follows from their record, so a crash loses no step."""

import asyncio
import shutil
import time
import zlib
from pathlib import Path
from typing import Any

from rapport.app import Rapport
from rapport.errors import RapportError
from rapport.evaluation.studies.design import Study, Trial
from rapport.evaluation.studies.events import Event
from rapport.evaluation.studies.referee import Referee
from rapport.evaluation.studies.schedule import Step, steps_of
from rapport.evaluation.studies.store import Participant
from rapport.scene.diorama import diorama_of
from rapport.ui.session import Session
from rapport.ui.voice.audio import as_wav
from rapport.ui.voice.hearing import Utterance
from rapport.ui.web.station import Station

_TICK_S = 0.1
_AFTERGLOW_S = 2.5  # for the last reply to be read or heard


class Sitting:
    """It belongs to the event loop."""

    def __init__(self, study: Study, participant: Participant, setup: str) -> None:
        self.study, self.participant, self._setup = study, participant, setup
        self.steps = steps_of(study, participant.order, participant.pseudonym)
        self.station: Station | None = None  # while a trial runs
        self.running: Step | None = None  # the latest trial's
        self.answers: dict[str, Any] = {}  # to the questionnaire in hand, so that a reload keeps them
        self.withdrawn = False  # and erased
        self._ended_by = ""
        self._deadline, self._closed = 0.0, False
        self._trial: asyncio.Task[None] | None = None

    @property
    def step(self) -> Step | None:
        """None once they have been through them all."""
        finishing = ("consented", "microphone_checked", "answered", "trial_ended")
        done = {event.data["step"] for event in self.participant.events if event.kind in finishing}
        return next((step for step in self.steps if step.key not in done), None)

    @property
    def busy(self) -> bool:
        return self._trial is not None and not self._trial.done()

    @property
    def left_s(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    def finish(self, step: Step, kind: str, **data: Any) -> None:
        """A second window, or a second click, cannot finish a step twice."""
        if step == self.step:
            self.participant.note(kind, step.labels | data)
            self.answers = {}
            if self.step is None:
                self.participant.note("finished", {})

    async def run_trial(self, step: Step) -> None:
        """It goes on if the page that started it is closed."""
        if step == self.step and step.trial and not self.busy and not self._closed:
            self._ended_by, self._trial = "", asyncio.create_task(self._run(step, step.trial))
            await asyncio.shield(self._trial)

    def end_trial(self, by: str) -> None:
        self._ended_by = self._ended_by or by
        if self.station:
            self.station.session.end()

    def intervene(self, action: str, text: str = "") -> None:
        """The experimenter stops the robot, or gives it a `command` that the participant does not see."""
        if self.station:
            session = self.station.session
            session.stop("wizard") if action == "stop" else session.say(text, "wizard")
            session.note("intervention", action=action, text=text)

    def score(self, run: int, success: bool) -> None:
        labels = {
            key: self.participant.of_run(run)[0].data[key] for key in ("condition", "block", "trial", "run")
        }
        self.participant.note("scored", labels | {"success": success, "scored_by": "experimenter"})

    async def close(self) -> None:
        """A trial that is cut short like this is run again."""
        self._closed = True
        self.end_trial("interruption")
        if self._trial:
            await asyncio.wait([self._trial])
        self.participant.close()

    async def _run(self, step: Step, trial: Trial) -> None:
        run = len(self.participant.of_kind("trial_started")) + 1
        labels = step.labels | {"run": run}
        station = await asyncio.to_thread(self._station, step, labels)
        session, robot = station.session, station.session.robot
        try:
            referee = Referee(robot, trial.goal)
            about = {"practice": step.kind == "practice", "world": robot.settings.world, "setup": self._setup}
            self.participant.note("trial_started", labels | about)
            self.station, self.running, self._deadline = station, step, time.monotonic() + trial.time_limit_s
            seen, last_frame = 0, b""
            while True:
                frame = station.diorama.poses(robot).round(3).tobytes()
                if frame != last_frame:
                    self.participant.add_frame(run, zlib.compress(last_frame := frame))
                referee.watch(events := session.events(seen))
                seen = events[-1].id if events else seen
                if self._ended_by:
                    break
                if not self.left_s:
                    self.end_trial("time_limit")
                elif session.idle and referee.success:
                    self.end_trial("goal")
                else:
                    await asyncio.sleep(_TICK_S)
            if self._ended_by != "interruption":
                score = {"success": referee.success, "scored_by": "scorer" if trial.goal else None}
                self.finish(step, "trial_ended", run=run, ended_by=self._ended_by, **score)
            if self._ended_by == "goal":
                await asyncio.sleep(_AFTERGLOW_S)
        finally:
            self.station = None
            await asyncio.to_thread(session.close)

    def _station(self, step: Step, labels: dict[str, Any]) -> Station:
        def record(event: Event) -> None:
            self.participant.note(event.kind, event.data | labels, event.time)

        def keep(said: Utterance) -> None:
            if self.study.keep_audio:
                self.participant.note(
                    "audio", labels | {"file": self.participant.keep_audio(as_wav(said.samples))}
                )

        condition, diorama = self.study.conditions[step.condition], diorama_of(self.study.robot.world)
        home = self._memory(step, labels["run"])
        robot = Rapport(live=True, **self.study.settings(step.condition, self.participant.pseudonym, home))
        session = Session(robot, record, condition.wizard)
        return Station(session, diorama, condition.voice_input, condition.spoken_output, keep)

    def _memory(self, step: Step, run: int) -> Path:
        """Each run starts from a copy of what the last whole one left, unless memory is reset in between."""
        memories, scope = self.participant.folder / "memory", f"{step.kind}/"
        scope += f"{step.condition}/" * self.study.reset_memory
        earlier = [
            e.data["run"] for e in self.participant.of_kind("trial_ended") if e.data["step"].startswith(scope)
        ]
        try:
            shutil.rmtree(home := memories / str(run), ignore_errors=True)
            if earlier:
                shutil.copytree(memories / str(earlier[-1]), home)
        except OSError as error:
            raise RapportError(f"{memories}: the robot's memory cannot be copied: {error}.") from error
        return home
