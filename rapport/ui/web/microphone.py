"""The server's end of a page's microphone: 16-bit samples come in, and what became of them goes back."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, Literal

import numpy as np
from fastapi import WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, ValidationError

from rapport.errors import RapportError
from rapport.heap import settle_heap
from rapport.ui.voice.audio import MAX_S, RATE_HZ, Resampler
from rapport.ui.voice.handsfree import HandsFree
from rapport.ui.voice.hearing import NOTHING_HEARD, Utterance, heard_by, recognise
from rapport.ui.voice.whisper import shared_whisper
from rapport.ui.web.station import Station

_TOO_LONG = f"That was over my limit of {MAX_S} s, so I have not acted on it."
_NOTICES = {"too long": _TOO_LONG, "overlapped": "I was speaking. Please say that again."}

Message = dict[str, Any]


class PageState(BaseModel):
    """A page sends it whenever it changes. `push` lasts for as long as the button is held."""

    mode: Literal["off", "idle", "push", "free"] = "off"
    rate: int = Field(default=RATE_HZ, ge=8000, le=192_000)
    playing: int | None = None


@cache
def _load(whisper: str) -> None:
    shared_whisper(whisper)
    settle_heap()


class Line:
    """With no station it is a microphone check, whose words go nowhere but back."""

    def __init__(self, socket: WebSocket, whisper: str, station: Station | None = None) -> None:
        self._socket, self._whisper, self._station = socket, whisper, station
        self._page, self._resampler = PageState(), Resampler()
        self._held: list[np.ndarray] = []
        self._open: HandsFree | None = None
        self._stops_seen = 0

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            with suppress(WebSocketDisconnect):
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    for answer in await asyncio.to_thread(list, self._answers(dict(message))):
                        await self._socket.send_json(answer)
        finally:
            if self._station and self._page.playing:
                self._station.play(None)

    def _answers(self, message: Message) -> Iterator[Message]:
        try:
            if message.get("text") is not None:
                yield from self._changed(PageState.model_validate_json(message["text"]))
            elif len(content := message["bytes"]) % 2:
                raise RapportError("Audio has to come as whole 16-bit samples.")
            elif content:
                yield from self._sound(self._resampler.pcm(content, self._page.rate))
        except ValidationError:
            yield {"status": "That is not a message that the microphone's line takes."}
        except RapportError as error:
            yield {"status": str(error)}

    def _changed(self, page: PageState) -> Iterator[Message]:
        if page.mode != "off" and self._station and not self._station.listens:
            raise RapportError("The microphone is not in use here.")
        before, self._page = self._page, page
        if self._station and page.playing != before.playing:
            self._station.play(page.playing)
        if page.rate != before.rate:
            self._resampler = Resampler()
        if page.mode == before.mode:
            return
        held, self._held = self._held, []
        self._open = HandsFree(self._recognised) if page.mode == "free" else None
        if before.mode == "off":
            _load(self._whisper)
            yield {"ready": True}
        elif before.mode == "push":
            if sum(map(len, held)) > MAX_S * RATE_HZ:
                raise RapportError(_TOO_LONG)
            said = self._recognised(np.concatenate(held)) if held else None
            yield self._taken(said) if said else {"status": NOTHING_HEARD}

    def _sound(self, samples: np.ndarray) -> Iterator[Message]:
        if self._page.mode == "push" and sum(map(len, self._held)) <= MAX_S * RATE_HZ:
            self._held.append(samples)
        playing = self._station.playing if self._station else None
        for found in list(self._open.feed(samples, playing)) if self._open else ():
            if isinstance(found, Utterance):
                yield self._taken(found)
            elif found == "stop" and self._station:
                self._station.session.robot.stop()
                self._stops_seen += 1
            else:
                yield {"interrupt": True} if found == "interrupt" else {"status": _NOTICES.get(found, "")}

    def _recognised(self, samples: np.ndarray) -> Utterance | None:
        if self._station is None:
            return recognise(samples, self._whisper, ["kitchen"])
        robot = self._station.session.robot
        self._stops_seen = robot.pilot.stops
        return heard_by(robot, samples)

    def _taken(self, said: Utterance) -> Message:
        if self._station is None:
            return {"status": f"I heard: “{said.text}”", "heard": True}
        self._station.obey(said, self._stops_seen)
        return {"status": ""}
