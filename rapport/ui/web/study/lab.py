"""A study that is running: all its participants, and what they share."""

import asyncio
from secrets import compare_digest

from rapport.app import simulated
from rapport.errors import RapportError
from rapport.evaluation.studies.design import Study
from rapport.evaluation.studies.provenance import check_setup
from rapport.evaluation.studies.referee import check_goals
from rapport.evaluation.studies.schedule import Step, next_order
from rapport.evaluation.studies.store import Participant, StudyData
from rapport.memory.encoder import shared_encoder
from rapport.scene.diorama import diorama_of
from rapport.ui.voice.synthesis import spoken
from rapport.ui.voice.whisper import shared_whisper
from rapport.ui.web.study.sitting import Sitting


class Lab:
    def __init__(self, study: Study, data: StudyData) -> None:
        """Whatever the study needs is loaded here, so that nothing is found missing in front of a participant."""
        self.study, self._data = study, data
        if not study.robot.ros.url:
            simulated(study.robot.world)
        self.diorama = diorama_of(study.robot.world)
        check_goals(study, self.diorama.floor)
        self.setup, self.changes = check_setup(study, data)
        self.sittings: dict[str, Sitting] = {}
        for participant in data.participants():
            self._seat(participant)
        shared_encoder()
        if any(condition.voice_input for condition in study.conditions.values()):
            shared_whisper(study.robot.voice.whisper)
        if any(condition.spoken_output for condition in study.conditions.values()):
            spoken("Hello.", study.robot.voice.piper)

    def enrol(self) -> Sitting:
        order = next_order(self.study, (sitting.participant.order for sitting in self.sittings.values()))
        return self._seat(self._data.enrol(order))

    async def run_trial(self, sitting: Sitting, step: Step) -> None:
        if self.study.robot.ros.url and any(other.busy for other in self.sittings.values()):
            raise RapportError("Someone else is using it.")
        await sitting.run_trial(step)

    def with_secret(self, secret: str) -> Sitting | None:
        given = secret.encode()
        return next(
            (s for s in self.sittings.values() if compare_digest(s.participant.secret.encode(), given)), None
        )

    async def withdraw(self, sitting: Sitting) -> None:
        if self.sittings.pop(pseudonym := sitting.participant.pseudonym, None):
            await sitting.close()
            self._data.erase(pseudonym)
            sitting.withdrawn = True

    def stop_all(self) -> None:
        for sitting in self.sittings.values():
            sitting.intervene("stop")

    def interrupt(self) -> None:
        for sitting in self.sittings.values():
            sitting.end_trial("interruption")

    async def close(self) -> None:
        await asyncio.gather(*(sitting.close() for sitting in self.sittings.values()))

    def _seat(self, participant: Participant) -> Sitting:
        if missing := set(participant.order) - set(self.study.conditions):
            raise RapportError(
                f"{participant.pseudonym} has the condition '{min(missing)}', which is no longer in the study. "
                "Put it back, or give the study another name."
            )
        self.sittings[participant.pseudonym] = sitting = Sitting(self.study, participant, self.setup)
        return sitting
