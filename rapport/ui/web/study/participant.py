"""What a participant sees. It has no ρ, no plan, no condition and no score."""

import math
from collections.abc import Callable
from functools import partial

from fastapi import FastAPI, HTTPException, WebSocket
from fastapi.responses import FileResponse
from nicegui import ui

from rapport.errors import RapportError
from rapport.evaluation.studies.questionnaires import Questionnaire
from rapport.evaluation.studies.schedule import Step
from rapport.ui.web import panels, streams
from rapport.ui.web.chat import Chat
from rapport.ui.web.elements import StopButton, box, button, card, confirmed, microphone_check, top_bar
from rapport.ui.web.microphone import Line
from rapport.ui.web.station import Station
from rapport.ui.web.study.forms import form
from rapport.ui.web.study.lab import Lab
from rapport.ui.web.study.picture import goal_picture
from rapport.ui.web.study.sitting import Sitting

PREFIX = "/join/"
_UNKNOWN = "This link is not in use. Please ask the experimenter."


def running(sitting: Sitting | None) -> Station:
    if not (sitting and sitting.station):
        raise HTTPException(404, "No trial is running here.")
    return sitting.station


def add_participant_pages(app: FastAPI, lab: Lab) -> None:
    async def station_of(secret: str) -> Station:
        return running(lab.with_secret(secret))

    for routes in (streams.view_routes, streams.voice_routes):
        app.include_router(routes(station_of), prefix=PREFIX + "{secret}")

    @app.post(PREFIX + "{secret}/stop", include_in_schema=False)
    async def stop(secret: str) -> None:
        if (sitting := lab.with_secret(secret)) and sitting.station:
            sitting.station.session.stop("button")

    @app.get(PREFIX + "{secret}/picture/{name}", include_in_schema=False)
    async def picture(secret: str, name: str) -> FileResponse:
        trials = (*lab.study.practice, *lab.study.trials) if lab.with_secret(secret) else ()
        if not (file := next((trial.picture for trial in trials if trial.name == name), None)):
            raise HTTPException(404, _UNKNOWN)
        return FileResponse(file)

    @app.websocket(PREFIX + "{secret}/check/voice")
    async def check_line(socket: WebSocket, secret: str) -> None:
        await (
            Line(socket, lab.study.robot.voice.whisper).serve() if lab.with_secret(secret) else socket.close()
        )

    @ui.page(PREFIX + "{secret}", title=lab.study.title)
    async def page(secret: str) -> None:
        if not (sitting := lab.with_secret(secret)):
            raise HTTPException(404, _UNKNOWN)
        await ui.context.client.connected(timeout=60)
        _Page(lab, sitting, PREFIX + secret)


class _Page:
    def __init__(self, lab: Lab, sitting: Sitting, base: str) -> None:
        self._lab, self._sitting, self._base = lab, sitting, base
        erase = confirmed(
            "Withdraw from the study? All your data will be erased.", "Erase", partial(lab.withdraw, sitting)
        )
        with top_bar(lab.study.title):
            clock = ui.label().classes("status")
            ui.space()
            withdraw = button("Withdraw", erase, quiet=True).props("color=white")
            withdraw.bind_visibility_from(sitting, "withdrawn", value=False)
            StopButton(f"{base}/stop").bind_visibility_from(sitting, "station", backward=bool)
        panels.follow(self._clock, clock.set_text)
        panels.redraw(box(""), self._place, self._draw, 0.1)

    def _clock(self) -> str:
        minutes, seconds = divmod(math.ceil(self._sitting.left_s), 60)
        return f"{minutes}:{seconds:02} left" if self._sitting.station else ""

    def _place(self) -> object:
        sitting = self._sitting
        return "withdrawn" if sitting.withdrawn else sitting.station or "busy" * sitting.busy or sitting.step

    def _draw(self, _: object) -> None:
        sitting, study, step = self._sitting, self._sitting.study, self._sitting.step
        ui.run_javascript("scrollTo(0, 0)")
        if sitting.station and sitting.running and not sitting.withdrawn:
            self._trial(sitting.running, sitting.station)
            return
        with box("sheet"):
            if sitting.withdrawn:
                with card("You have withdrawn"):
                    ui.label("All your data has been erased. You can close this page.")
            elif sitting.busy:
                with card("One moment"):
                    ui.linear_progress(show_value=False).props("indeterminate")
            elif step is None:
                with card("Thank you"):
                    ui.label(study.farewell).classes("prose")
                    ui.label(
                        f"Your pseudonym is {sitting.participant.pseudonym}. Quote it to withdraw later."
                    )
            elif step.questionnaire:
                self._questionnaire(step, step.questionnaire)
            elif step.trial:
                with card(self._title(step)):
                    goal_picture(step.trial, self._lab.diorama, self._base).classes("large")
                    button("Start", partial(self._start, step))
            elif step.kind == "consent":
                with card("Before you begin"):
                    ui.label(study.consent).classes("prose")
                    button("I agree", partial(sitting.finish, step, "consented"))
            else:
                self._microphone(step)

    def _title(self, step: Step) -> str:
        alike = [other for other in self._sitting.steps if other.kind == step.kind]
        return f"{'Practice' if step.kind == 'practice' else 'Task'} {alike.index(step) + 1} of {len(alike)}"

    async def _start(self, step: Step) -> None:
        client = ui.context.client
        try:
            await self._lab.run_trial(self._sitting, step)
        except RapportError as error:
            with client:
                ui.notify(
                    f"The robot could not start. {error}", type="negative", timeout=0, close_button=True
                )

    def _trial(self, step: Step, station: Station) -> None:
        assert step.trial
        with box("trial"):
            with card(self._title(step), "goal"):
                goal_picture(step.trial, station.diorama, self._base)
                end = confirmed(
                    "End this task now?", "End it", partial(self._sitting.end_trial, "participant")
                )
                button("End this task", end, quiet=True).props("dense").classes("corner")
            with card("Chat", "chat"):
                Chat(station, self._base, False, typing=self._sitting.study.conditions[step.condition].typing)
            panels.view(station, self._base, "building")

    def _microphone(self, step: Step) -> None:
        with card("Microphone check"):
            check = microphone_check(f"{self._base}/check")
            onward = button("Continue", partial(self._sitting.finish, step, "microphone_checked"))
            onward.disable()
            check.on("heard", onward.enable)

    def _questionnaire(self, step: Step, questionnaire: Questionnaire) -> None:
        sitting = self._sitting

        def submit(complain: Callable[[str], object]) -> None:
            try:
                marked = questionnaire.marked(sitting.answers)
                sitting.finish(step, "answered", questionnaire=questionnaire.name, **marked)
            except RapportError as error:
                complain(str(error))

        with card(questionnaire.title):
            if questionnaire.intro:
                ui.label(questionnaire.intro).classes("prose")
            if questionnaire.link:
                link = questionnaire.link_for(sitting.participant.pseudonym, step.condition)
                ui.link("Open the survey, and come back here when you have finished it.", link, new_tab=True)
            form(questionnaire, sitting.answers)
            complaint = ui.label().classes("text-negative").props("role=alert")
            button("Continue", partial(submit, complaint.set_text))
