"""`rapport serve`: the page, and what is behind it."""

from collections import Counter

from fastapi import WebSocket
from nicegui import ui

from rapport.settings import Settings
from rapport.ui.voice.synthesis import can_speak
from rapport.ui.web import panels, streams
from rapport.ui.web.address import Address
from rapport.ui.web.api import api
from rapport.ui.web.chat import Chat
from rapport.ui.web.elements import StopButton, box, card, microphone_check, top_bar
from rapport.ui.web.server import Server
from rapport.ui.web.startup import Startup
from rapport.ui.web.station import Station

_API = "/api"


def serve(settings: Settings, address: Address, browse: bool) -> None:
    server = Server(address, settings.home)
    startup = Startup(settings, on_failure=server.leave)
    server.app.include_router(api(startup, lambda: server.leaving))
    for routes in (streams.view_routes, streams.camera_routes, streams.voice_routes):
        server.app.include_router(routes(startup.ready), prefix=_API)

    @server.app.websocket("/microphone/voice")
    async def check_line(socket: WebSocket) -> None:
        await startup.ready()
        from rapport.ui.web.microphone import Line

        await Line(socket, settings.voice.whisper).serve()

    @ui.page("/microphone", title="Rapport: microphone check")
    def check() -> None:
        with top_bar("Rapport"):
            ui.link("Back to the robot", "/")
            ui.space()
            StopButton(f"{_API}/stop")
        with box("sheet"), card("Microphone check"):
            microphone_check("/microphone")

    @ui.page("/")
    async def page() -> None:
        with top_bar("Rapport"):
            status = ui.label().classes("status")
            ui.space()
            ui.link("Microphone check", "/microphone").classes("aside")
            ui.link("API", "/docs", new_tab=True).classes("aside")
            StopButton(f"{_API}/stop")
        main = box("")
        await ui.context.client.connected(timeout=60)
        panels.redraw(
            main,
            lambda: startup.station,
            lambda ready: _dashboard(ready, status) if ready else _loading(startup),
        )

    server.run(startup.halt, startup.close, browse)
    if startup.loaded.done():
        startup.loaded.result()


def _loading(startup: Startup) -> None:
    with box("sheet"), card("Waking up"):
        ui.linear_progress(show_value=False, size="10px").bind_value_from(
            startup, "progress", lambda now: now[0]
        )
        ui.label().props("role=status").bind_text_from(startup, "progress", lambda now: f"{now[1]}…")


def _dashboard(station: Station, status: ui.label) -> None:
    session = station.session
    station.speaks = can_speak()
    with box("dashboard"):
        with card("Chat", "chat"):
            Chat(station, _API, internals=True, ideas=_ideas(list(session.robot.floor.rooms)))
        panels.view(station, _API)
        with card("Plan", "plan"):
            panels.plan(session)
        with card("Alignment ρ", "rho"):
            panels.alignment(session)
        with card("Camera", "sight"):
            panels.camera(session, _API)
        with card("Map", "floor"):
            panels.floor_map(session)
        with box("card mind", "section"):
            with ui.tabs().props("dense no-caps align=left") as tabs:
                ui.tab("Memory")
                ui.tab("Reaction")
            tabs.value = "Memory"
            for name, draw in (("Memory", panels.memory), ("Reaction", panels.reaction)):
                with box("page").bind_visibility_from(tabs, "value", value=name):
                    draw(session)

    def turn_to(skill: str | None) -> None:
        tabs.value = "Reaction" if skill == "gesture" else "Memory" if skill else tabs.value

    def where() -> str:
        now = session.robot.status()
        return f"{now.place or 'outside'} · {'thinking' if session.waiting else next(iter(now.steps), 'standing')}"

    panels.follow(lambda: panels.running_skill(session), turn_to)
    panels.follow(where, status.set_text)


def _ideas(rooms: list[str]) -> list[str]:
    """The first is ambiguous, if this building allows that."""
    from rapport.control.steps import the

    kind, count = Counter(name.replace("_", " ").split()[-1] for name in rooms).most_common(1)[0]
    ideas = [f"go to {the(kind)}"] * (count > 1) + [f"go to {the(rooms[-1])}, then come back"]
    return [*ideas, f"what's in {the(rooms[0])}?", "shake my hand", "I'm hungry", "what can you do?"]
