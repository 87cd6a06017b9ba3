"""Runs pages and routes behind the guard, until Ctrl-C."""

import os
import secrets
import sys
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from types import FrameType

import segno
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from nicegui import app as pages
from nicegui import ui

from rapport.control.ros.signals import FROM_TERMINAL, stopping_on_signals
from rapport.errors import RapportError
from rapport.files import explain
from rapport.ui.session import BusyError
from rapport.ui.web.address import Address
from rapport.ui.web.guard import Guard

MAX_JSON_BYTES = 20_000
_MAX_MESSAGE_BYTES = 200_000
_PING_S = 2.0  # so a browser that has lost its network is missed within twice this
_LEAST_TOKEN = 16


class Server:
    """`public` paths need no token. Without any, one is needed only where the address is secure."""

    def __init__(self, address: Address, home: Path, public: tuple[str, ...] = ()) -> None:
        self._socket = address.listen()
        self.address = address = replace(address, port=self._socket.getsockname()[1])
        self.token = _token() if address.secure or public else None
        self.app: FastAPI = FastAPIOffline(
            title="Rapport",
            version=version("rapport-hri"),
            redoc_url=None,
            swagger_ui_parameters={"validatorUrl": None},
            max_body_size=MAX_JSON_BYTES,
            telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
            exception_handlers={RapportError: _refused, RequestValidationError: _refused},
        )
        config = uvicorn.Config(
            Guard(self.app, address, self.token, public),
            ssl_certfile=address.certificate(home) if address.secure else None,
            log_level="warning",
            ws_max_size=_MAX_MESSAGE_BYTES,
            ws_ping_interval=_PING_S,
            ws_ping_timeout=_PING_S,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
            proxy_headers=False,
        )
        self._uvicorn = _Uvicorn(config)

    @property
    def link(self) -> str:
        return self.address.url + (f"/?token={self.token}" if self.token else "")

    @property
    def leaving(self) -> bool:
        return self._uvicorn.should_exit

    def leave(self) -> None:
        self._uvicorn.should_exit = True

    def run(self, stop: Callable[[], None], close: Callable[[], object], browse: bool) -> None:
        """`stop` is called the moment that it is told to leave, and `close` once the last request has ended."""
        pages.on_shutdown(close)
        ui.run_with(
            self.app,
            title="Rapport",
            favicon="🐕",
            language="en-US",
            tailwind=False,
            show_welcome_message=False,
            reconnect_timeout=10,
        )
        print(self.link, flush=True)
        if not self.address.loopback and sys.stderr.isatty():
            segno.make(self.link).terminal(sys.stderr, compact=True)
        if browse and (sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            webbrowser.open(self.link)
        self._uvicorn.stop = stop
        sys.setswitchinterval(0.001)  # a STOP waits this long for each busy thread, several times over
        with suppress(KeyboardInterrupt), stopping_on_signals(lambda _: stop(), FROM_TERMINAL):
            self._uvicorn.run([self._socket])


class _Uvicorn(uvicorn.Server):
    stop: Callable[[], None]

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.stop()


def _token() -> str:
    token = os.environ.get("RAPPORT_TOKEN") or secrets.token_urlsafe(18)
    if len(token) < _LEAST_TOKEN or not (
        token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    ):
        raise RapportError(f"RAPPORT_TOKEN has to be {_LEAST_TOKEN} or more letters, digits, - or _.")
    return token


async def _refused(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        hint = ' Send JSON, such as {"text": "hello"}, with Content-Type: application/json.'
        first = error.errors()[0]
        malformed = first["type"] == "json_invalid" or first["loc"] == ("body",)
        return JSONResponse({"detail": explain(first) + hint * malformed}, 422)
    return JSONResponse({"detail": str(error)}, 429 if isinstance(error, BusyError) else 400)
