"""What a page's 3-D view, camera and voice are fed from. Each kind of page has these under a prefix of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Response, WebSocket, WebSocketDisconnect

from rapport.errors import RapportError
from rapport.ui.web.station import Station

_FRAME_S = 1 / 30
_STILL = 1e-3
_NOT_KEPT = {"Cache-Control": "no-store"}

Finder = Callable[..., Awaitable[Station]]


def view_routes(find: Finder, present: bool = True) -> APIRouter:
    """Someone who is not `present` only looks on, and does not keep a real robot going."""
    router = APIRouter(include_in_schema=False)

    @router.get("/scene.glb")
    async def scene(station: Annotated[Station, Depends(find)]) -> Response:
        return Response(station.diorama.glb, media_type="model/gltf-binary", headers=_NOT_KEPT)

    @router.websocket("/poses")
    async def poses(socket: WebSocket, station: Annotated[Station, Depends(find)]) -> None:
        await socket.accept()
        station.viewers += present
        sending = asyncio.create_task(_send_poses(socket, station))
        try:
            await socket.receive()  # the page sends nothing, so this is its leaving
        finally:
            sending.cancel()
            if present:
                station.left()

    return router


def camera_routes(find: Finder) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/camera.jpg")
    def camera(station: Annotated[Station, Depends(find)]) -> Response:
        from rapport.scene.camera import masked_view

        if (eyes := station.session.robot.eyes) is None:
            raise RapportError("This robot has no camera.")
        return Response(masked_view(eyes), media_type="image/jpeg", headers=_NOT_KEPT)

    return router


def voice_routes(find: Finder) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/speech/{event_id}")
    def speech(event_id: int, station: Annotated[Station, Depends(find)]) -> Response:
        return Response(station.speech(event_id), media_type="audio/wav", headers=_NOT_KEPT)

    @router.websocket("/voice")
    async def voice(socket: WebSocket, station: Annotated[Station, Depends(find)]) -> None:
        from rapport.ui.web.microphone import Line

        await Line(socket, station.session.robot.settings.voice.whisper, station).serve()

    return router


async def _send_poses(socket: WebSocket, station: Station) -> None:
    robot, loop, sent = station.session.robot, asyncio.get_running_loop(), np.full(1, np.inf)
    with suppress(WebSocketDisconnect, RuntimeError):
        while True:
            due, poses = loop.time() + _FRAME_S, station.diorama.poses(robot)
            if robot.executor.running or np.abs(poses - sent).max() > _STILL:
                await socket.send_bytes((sent := poses).tobytes())
            await asyncio.sleep(max(due - loop.time(), 0.005))
