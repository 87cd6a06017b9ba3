"""The experimenter's pages: all participants, and one of them at work."""

from functools import partial

import segno
from fastapi import FastAPI, HTTPException
from nicegui import ui

from rapport.agent.language.utterance import MAX_CHARACTERS
from rapport.errors import RapportError
from rapport.evaluation.studies.export import trial_rows
from rapport.ui.session import Draft, Session
from rapport.ui.web import panels, streams
from rapport.ui.web.chat import Transcript
from rapport.ui.web.elements import StopButton, box, button, card, confirmed, top_bar
from rapport.ui.web.guard import SIGN_OUT
from rapport.ui.web.station import Station
from rapport.ui.web.study.lab import Lab
from rapport.ui.web.study.participant import PREFIX, running
from rapport.ui.web.study.sitting import Sitting

_VERDICTS = {True: "success", False: "failure", None: "not scored"}


def sitting_of(lab: Lab, pseudonym: str) -> Sitting:
    if pseudonym not in lab.sittings:
        raise HTTPException(404, "There is no such participant.")
    return lab.sittings[pseudonym]


def console_bar(title: str, stop_url: str = "/stop") -> None:
    with top_bar(title):
        ui.link("Participants", "/")
        ui.space()
        ui.link("Sign out", SIGN_OUT).classes("aside")
        StopButton(stop_url)


def add_console(app: FastAPI, lab: Lab, url: str) -> None:
    async def station_of(pseudonym: str) -> Station:
        return running(lab.sittings.get(pseudonym))

    app.include_router(streams.view_routes(station_of, present=False), prefix="/watch/{pseudonym}")

    @app.post("/stop")
    async def stop_all() -> None:
        """Stop every participant's robot."""
        lab.stop_all()

    @app.post("/watch/{pseudonym}/stop", include_in_schema=False)
    async def stop(pseudonym: str) -> None:
        sitting_of(lab, pseudonym).intervene("stop")

    @ui.page("/", title="Rapport: console")
    def participants() -> None:
        def draw(_: object) -> None:
            for sitting in reversed(lab.sittings.values()):
                _participant(lab, sitting, url)

        console_bar(f"Console: {lab.study.name}")
        with box("sheet console"):
            if lab.changes:
                with card("The setup has changed since the first participant", "warning"):
                    ui.label("\n".join(lab.changes)).classes("prose")
            with box("cluster"):
                button("New participant", lab.enrol)
                ui.label(f"{lab.study.design} subjects: {', '.join(lab.study.conditions)}").classes("muted")
            panels.redraw(box("people"), lambda: list(lab.sittings), draw)

    @ui.page("/watch/{pseudonym}", title="Rapport: console")
    def watch(pseudonym: str) -> None:
        sitting = sitting_of(lab, pseudonym)
        console_bar(f"Console: {pseudonym}", f"/watch/{pseudonym}/stop")

        def draw(station: Station | None) -> None:
            if station:
                _trial(sitting, station)
                return
            with box("sheet console"), card("No trial is running"):
                panels.follow(partial(_progress, sitting), ui.label().set_text)
                _runs(sitting)

        panels.redraw(box(""), lambda: sitting.station, draw)


def _progress(sitting: Sitting) -> str:
    if not (step := sitting.step):
        return "Finished"
    parts = ", ".join(filter(None, step.key.split("/")))
    return f"Step {sitting.steps.index(step) + 1} of {len(sitting.steps)}: {parts}"


def _participant(lab: Lab, sitting: Sitting, url: str) -> None:
    pseudonym, link = sitting.participant.pseudonym, url + PREFIX + sitting.participant.secret
    erase = confirmed(f"Erase all data of {pseudonym}, for good?", "Erase", partial(lab.withdraw, sitting))
    with ui.dialog() as code, card(f"The link of {pseudonym}"):
        ui.html(segno.make(link).svg_inline(scale=8), sanitize=False)
    with card(f"{pseudonym}: {' → '.join(sitting.participant.order)}"):
        panels.follow(partial(_progress, sitting), ui.label().set_text)
        ui.link(link, link, new_tab=True).classes("prose")
        with box("cluster"):
            button("Watch").props(f"href=/watch/{pseudonym}")
            button("QR code", code.open, quiet=True)
            button("Withdraw", erase, quiet=True).props("color=negative")
        _runs(sitting)


def _runs(sitting: Sitting) -> None:
    def draw(_: object) -> None:
        for row in trial_rows(participant):
            if (
                "success" not in row
                and sitting.station
                and row["run"] == len(participant.of_kind("trial_started"))
            ):
                continue
            ui.label(f"{row['condition']}, {row['trial']}{' (practice)' * row['practice']}")
            ui.label(f"{_VERDICTS[row.get('success')]} ({row['ended_by'].replace('_', ' ')})")
            with box("cluster"):
                for success in (True, False) if "success" in row else ():
                    mark = button(
                        f"Mark {_VERDICTS[success]}", partial(sitting.score, row["run"], success), quiet=True
                    )
                    mark.props("size=sm").set_enabled(row["success"] is not success)
            ui.link("Replay", f"/replay/{participant.pseudonym}/{row['run']}")

    participant = sitting.participant
    panels.redraw(box("runs"), lambda: (sitting.station, len(participant.of_kind("scored"))), draw)


def _trial(sitting: Sitting, station: Station) -> None:
    session, seen = station.session, 0

    def catch_up(latest: int) -> None:
        nonlocal seen
        transcript.add(event for event in session.events(seen) if event.id <= latest)
        seen = latest

    def command() -> None:
        try:
            if text := words.value.strip():
                sitting.intervene("command", text)
            words.value = ""
        except RapportError as error:
            ui.notify(str(error))

    with box("dashboard watching"):
        with card("Chat", "chat"):
            transcript = Transcript(internals=True)
            panels.follow(lambda: session.latest, catch_up, 0.1)
            panels.redraw(
                box("drafts"), lambda: next(iter(session.drafts), None), partial(_review, session), 0.1
            )
            words = ui.input("Command the robot yourself").props(f"outlined dense maxlength={MAX_CHARACTERS}")
            words.on("keydown.enter", command)
        panels.view(station, f"/watch/{sitting.participant.pseudonym}", "building")
        with card("Plan", "plan"):
            panels.plan(session)
        with card("Alignment ρ", "rho"):
            panels.alignment(session)
        with card("Trial", "mind"):
            panels.follow(lambda: f"{_progress(sitting)}. {sitting.left_s:.0f} s left.", ui.label().set_text)
            button("End this trial", partial(sitting.end_trial, "experimenter"), quiet=True)


def _review(session: Session, draft: Draft | None) -> None:
    if draft is None:
        return

    def send(act: bool) -> None:
        session.settle(draft, reply.value.strip(), act)

    with card("Waiting for you", "warning"):
        reply = ui.textarea("The reply", value=draft.turn.reply).props("outlined autogrow bg-color=white")
        with box("cluster"):
            button("", partial(send, True)).bind_text_from(
                reply, "value", lambda text: "Approve" if text == draft.turn.reply else "Send this instead"
            )
            if draft.holds_motion:
                button("Send, but do not move", partial(send, False), quiet=True)
