"""The conversation on a page. It is drawn from the session's events, so a reload loses none of it."""

import time
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from nicegui import app, ui

from rapport.agent.language.utterance import MAX_CHARACTERS
from rapport.errors import RapportError
from rapport.evaluation.studies.events import Event
from rapport.ui.web.elements import Voice, box, button
from rapport.ui.web.station import Station

_SHOWN = 300


class Transcript:
    """With `internals` each line has its ρ, or how surely it was heard."""

    def __init__(self, internals: bool) -> None:
        self._internals = internals
        with box("scroll").props('role=log aria-label="Messages" tabindex=0'):
            self.lines = box("lines")

    def add(self, events: Iterable[Event]) -> None:
        with self.lines:
            for event in events:
                self._line(event)
        for line in self.lines.default_slot.children[:-_SHOWN]:
            line.delete()

    def _line(self, event: Event) -> None:
        data = event.data
        if event.kind == "said" and data["via"] == "wizard":
            side, text, note = "notice" * self._internals, f"Experimenter: {data['text']}", ""
        elif event.kind == "said":
            side, text, note = "person", data["text"], f"heard {data['heard']:.0%}" * (data["via"] == "voice")
        elif event.kind == "notice":
            side, text, note = "notice", data["text"], ""
        elif event.reply:
            side, text = "robot", event.reply
            note = data["outcome"] + f" · ρ {data['rho']:.2f}" * bool(event.kind == "reply" and data["trace"])
        else:
            return
        if side:
            with box(f"line {side}"):
                ui.label(text).classes("words")
                if note and self._internals:
                    ui.label(note).classes("muted")


class Chat:
    def __init__(
        self, station: Station, base: str, internals: bool, ideas: Sequence[str] = (), typing: bool = True
    ) -> None:
        self._session, self._ideas = station.session, ideas
        self._seen = station.session.latest
        self._typing_since: float | None = None
        self._offered: Sequence[str] | None = None
        self._transcript = Transcript(internals)
        self._transcript.add([event for event in self._session.events() if event.id <= self._seen][-_SHOWN:])
        self._options = box("options").props('role=group aria-label="Things to say"')
        with box("composer") as composer:
            self._input = ui.input(placeholder="Say something to the robot", on_change=self._typed)
            self._input.props(
                f'outlined dense autofocus autocomplete=off maxlength={MAX_CHARACTERS} aria-label="Message"'
            )
            self._input.on("keydown.enter", self._send).bind_value(app.storage.tab, "draft")
            button("Send", self._send)
        composer.visible = self._options.visible = typing
        speaks = station.speaks and not internals
        self._voice = Voice(base, station.listens, speaks, optional=station.speaks and internals)
        self._offer()
        ui.timer(0.05, self._update)

    def _typed(self, change: Any) -> None:
        self._typing_since = (self._typing_since or time.monotonic()) if change.value else None

    def _send(self) -> None:
        if text := (self._input.value or "").strip()[: MAX_CHARACTERS + 1]:
            typing_s = round(time.monotonic() - (self._typing_since or time.monotonic()), 3)
            if self._say(text, "typed", typing_s=typing_s):
                self._input.value = ""

    def _say(self, text: str, via: str, **times_s: float) -> bool:
        try:
            self._session.say(text, via, 1.0, None, **times_s)
        except RapportError as error:
            ui.notify(str(error))
            return False
        self._input.run_method("focus")
        self._update()
        return True

    def _update(self) -> None:
        if not (events := self._session.events(self._seen)):
            return
        self._seen = events[-1].id
        self._transcript.add(events)
        self._offer()
        for event in events:
            if event.kind == "said":
                self._voice.run_method("hush")
            elif event.reply:
                self._voice.run_method("speak", event.id)

    def _offer(self) -> None:
        """The answers to an open question or, in an empty chat, some things to try."""
        question = self._session.question
        options = question["options"] if question else () if self._seen else self._ideas
        if options != self._offered:
            self._offered = options
            with self._options.clear():
                if options and not question:
                    ui.label("Things to try").classes("muted wide")
                for option in options:
                    button(option, partial(self._say, option, "option"), quiet=True).props("rounded")
