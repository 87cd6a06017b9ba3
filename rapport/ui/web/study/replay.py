"""A recorded trial, played again from its stored poses and events. No robot runs."""

import time
import zlib
from bisect import bisect_right

import numpy as np
from fastapi import FastAPI, HTTPException, Response
from nicegui import run as threads
from nicegui import ui

from rapport.evaluation.studies.events import Event
from rapport.scene.diorama import diorama_of
from rapport.ui.web.chat import Transcript
from rapport.ui.web.elements import Viewer, box, button, card
from rapport.ui.web.study.console import console_bar, sitting_of
from rapport.ui.web.study.lab import Lab

_TICK_S = 0.1


def add_replay(app: FastAPI, lab: Lab) -> None:
    def events_of(pseudonym: str, run: int) -> list[Event]:
        if not (events := sitting_of(lab, pseudonym).participant.of_run(run)):
            raise HTTPException(404, "There is no such run.")
        return [event for event in events if event.kind != "scored"]

    @app.get("/replay/{pseudonym}/{run}/scene.glb", include_in_schema=False)
    def scene(pseudonym: str, run: int) -> Response:
        return Response(diorama_of(events_of(pseudonym, run)[0].data["world"]).glb)

    @ui.page("/replay/{pseudonym}/{run}", title="Rapport: replay", response_timeout=30)
    async def page(pseudonym: str, run: int) -> None:
        events = events_of(pseudonym, run)
        about = events[0].data
        await threads.io_bound(diorama_of, about["world"])
        console_bar(f"Replay: {pseudonym}, {about['condition']}, {about['trial']}")
        _Player(f"/replay/{pseudonym}/{run}", events, sitting_of(lab, pseudonym).participant.frames(run))


class _Player:
    def __init__(self, base: str, events: list[Event], frames: list[tuple[float, bytes]]) -> None:
        self._events, self._frames, self._start = events, frames, events[0].time
        self._end_s = round(max([events[-1].time, *(at for at, _ in frames[-1:])]) - self._start + _TICK_S, 1)
        self._lines, self._shown_s, self._ticked = 0, -1.0, time.monotonic()
        self._playing = False
        with box("trial replay"):
            with card("Chat", "chat"):
                self._transcript = Transcript(internals=True)
                self._slider = ui.slider(min=0, max=self._end_s, step=_TICK_S, value=0).props(
                    'aria-label="Time"'
                )
                with box("cluster"):
                    self._button = button("Play", self._toggle)
                    ui.label().bind_text_from(
                        self._slider, "value", lambda at: f"{at:.1f} of {self._end_s} s"
                    )
            with box("card view"):
                self._viewer = Viewer(base, diorama_of(events[0].data["world"]), "building", live=False)
        ui.timer(_TICK_S, self._tick)

    def _toggle(self) -> None:
        self._playing = not self._playing
        self._button.text = "Pause" if self._playing else "Play"
        if self._playing and self._slider.value >= self._end_s:
            self._slider.value = 0

    def _tick(self) -> None:
        before, self._ticked = self._ticked, time.monotonic()
        if self._playing:
            self._slider.value = min(self._slider.value + self._ticked - before, self._end_s)
            if self._slider.value >= self._end_s:
                self._toggle()
        if self._slider.value != self._shown_s:
            self._shown_s = self._slider.value
            self._show(self._start + self._shown_s)

    def _show(self, moment: float) -> None:
        if self._frames:
            _, poses = self._frames[
                max(bisect_right(self._frames, moment, key=lambda frame: frame[0]) - 1, 0)
            ]
            self._viewer.run_method("show", np.frombuffer(zlib.decompress(poses), "<f4").tolist())
        lines = bisect_right(self._events, moment, key=lambda event: event.time)
        if lines < self._lines:
            self._transcript.lines.clear()
            self._lines = 0
        self._transcript.add(self._events[self._lines : lines])
        self._lines = lines
