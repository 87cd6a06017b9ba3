"""Lets a request through only if its Host, its Origin and any token are right."""

from dataclasses import dataclass
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from rapport.ui.web.address import Address

SIGN_OUT = "/sign-out"
_HEADERS = {
    # Nothing is loaded from anywhere else, and no other site may frame the page. Vue needs the two unsafe sources.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # a participant's link is their key
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Guard:
    """With a `token`, every path that does not start with one of `public` needs it."""

    app: ASGIApp
    address: Address
    token: str | None
    public: tuple[str, ...] = ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        too_large = False

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def send_explained(message: Message) -> None:
            """Starlette's own refusal of a large body is not JSON."""
            nonlocal too_large
            if message.get("status") == 413:
                too_large = True
                await _refusal(413, "The request is over its size limit.")(scope, receive, send_with_headers)
            elif not too_large:
                await send_with_headers(message)

        answer = None if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        handler = WebSocketClose(1008) if answer and scope["type"] == "websocket" else answer or self.app
        await handler(scope, receive, send_explained)

    def _answer(self, request: HTTPConnection) -> Response | None:
        host, path = request.headers.get("host", ""), request.scope["path"]
        if not self.address.answers_to(host):
            return _refusal(400, "This server does not answer to that Host. Start it with --name to add one.")
        own = f"{'https' if self.address.secure else 'http'}://{host}"
        if request.headers.get("origin", own) != own:
            return _refusal(403, "Requests from other sites are refused.")
        if self.token is None or path.startswith(self.public):
            return None
        cookie, response = f"rapport-{self.address.port}", RedirectResponse("/", 303)
        if path == SIGN_OUT:
            response.delete_cookie(cookie)
            return response
        if path == "/" and self._is_token(request.query_params.get("token", "")):
            response.set_cookie(cookie, self.token, secure=self.address.secure, httponly=True, samesite="lax")
            return response  # which takes the token out of the address bar
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie, "")):
            return None
        return _refusal(401, "This needs a token. Open the link that the server printed when it started.")

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode(), str(self.token).encode())


def _refusal(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)
