"""The HTTP API. Words pass through the same session as the chat's."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Header, HTTPException, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from rapport.errors import RapportError
from rapport.ui.session import Words, turn_of
from rapport.ui.voice.audio import MAX_BYTES, decode
from rapport.ui.web.startup import Startup
from rapport.ui.web.station import Station

_POLL_S = 0.02
_AUDIO_BODY = {"required": True, "content": {"audio/*": {"schema": {"type": "string", "format": "binary"}}}}


def api(startup: Startup, leaving: Callable[[], bool]) -> APIRouter:
    router = APIRouter(prefix="/api")

    async def station_unless_stopped() -> Station:
        stops, station = startup.stops, await startup.ready()
        if startup.stops != stops:
            raise HTTPException(409, "A stop came while the robot was loading, so this was dropped.")
        return station

    @router.post("/say")
    async def say(words: Words) -> dict[str, Any]:
        """Say something to the robot. The answer is a turn, as `rapport chat --json` prints it."""
        station = await station_unless_stopped()
        return await turn_of(station.session.say(words.text, "api", words.heard), words.wait)

    @router.post("/audio", max_body_size=MAX_BYTES, openapi_extra={"requestBody": _AUDIO_BODY})
    async def audio(request: Request, wait: bool = True) -> dict[str, Any]:
        """Say something as a recording of up to 30 s. The turn comes with the `text` that was heard."""
        content, station = await request.body(), await station_unless_stopped()
        from rapport.ui.voice.hearing import NOTHING_HEARD, heard_by

        robot = station.session.robot
        stops = robot.pilot.stops
        if not (said := await asyncio.to_thread(lambda: heard_by(robot, decode(content)))):
            raise RapportError(NOTHING_HEARD)
        return await turn_of(station.obey(said, stops), wait) | {"text": said.text}

    @router.post("/stop")
    async def stop() -> dict[str, bool]:
        """Zero the robot's command at once. It waits for no model and no queue."""
        startup.stop("button")
        return {"stopped": True}

    @router.get("/state")
    async def state() -> dict[str, Any]:
        """The pose, the room, the steps that are left and any open question."""
        return (await startup.ready()).session.state()

    @router.get("/events", response_class=EventSourceResponse)
    async def events(
        after: Annotated[int | None, Query(ge=0, description="Start after this id, and not from now")] = None,
        last_event_id: Annotated[int | None, Header()] = None,
    ) -> AsyncIterator[ServerSentEvent]:
        """Server-sent events: `said`, `reply` at a decision, `outcome` when a plan ends, and `notice`."""
        session = (await startup.ready()).session
        seen = next(at for at in (last_event_id, after, session.latest) if at is not None)
        while not leaving():
            for event in session.events(seen):
                seen = event.id
                yield ServerSentEvent(data=asdict(event), event=event.kind, id=str(event.id))
            await asyncio.sleep(_POLL_S)

    return router
