"""One connection to rosbridge. It reconnects by itself, and what is sent while it is down is dropped.

`roslibpy.Ros` would keep such messages and deliver them on reconnection, velocities and goals included. So this
works one level below it, on roslibpy's factory and protocol.
"""

import logging
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

from rapport.errors import RapportError

try:
    from autobahn.twisted.websocket import connectWS
    from roslibpy.comm.comm_autobahn import AutobahnRosBridgeClientFactory, TwistedEventLoopManager
    from twisted.internet import reactor, ssl
except ImportError as error:
    raise RapportError(
        "--ros needs roslibpy. In Rapport's folder, run: .venv/bin/pip install '.[ros]'"
    ) from error

Message = dict[str, Any]
Listener = Callable[[Message], object]

_RETRY_S = 0.5
# A connection that has died in silence is cut, so that TCP cannot deliver its old commands later.
_PING_S, _PONG_S = 1, 4


@cache
def _event_loop() -> Any:
    """It cannot be restarted, so all links of a process share one."""
    for name in ("roslibpy", "twisted"):  # they log a traceback for each message that they do not know
        logging.getLogger(name).addHandler(logging.NullHandler())
    TwistedEventLoopManager().run()
    return reactor


class _Factory(AutobahnRosBridgeClientFactory):
    initialDelay = maxDelay = delay = _RETRY_S

    def dial(self, timeout_s: float) -> None:
        tls = ssl.optionsForClientTLS(self.host) if self.isSecure else None  # the default trusts anybody
        self.connector = connectWS(self, tls, timeout_s)

    def clientConnectionFailed(self, connector: Any, reason: Any) -> None:
        self.emit("refused", reason.getErrorMessage().partition(":")[0].rstrip(". ").lower())
        super().clientConnectionFailed(connector, reason)


class Link:
    """Listeners run on the event loop's thread, and must not wait."""

    def __init__(self, url: str, timeout_s: float) -> None:
        self.on_change: Callable[[bool], None] = lambda up: None
        self._loop, self._protocol = _event_loop(), None
        self._standing: dict[tuple[str, str], Message] = {}  # said again on each new connection
        self._fragments: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self._refusal = f"it did not answer within {timeout_s:g} s"
        self._tried, self._down = threading.Event(), threading.Event()
        self._factory = factory = _Factory(url)
        factory.setProtocolOptions(autoPingInterval=_PING_S, autoPingTimeout=_PONG_S)
        factory.on("ready", self._opened)
        factory.on("close", self._closed)
        factory.on("refused", self._refused)
        self._loop.callFromThread(factory.dial, timeout_s)
        self._tried.wait(timeout_s)
        if not self.up:
            reason = self._refusal
            self.close()
            raise RapportError(f"There is no rosbridge at {url}: {reason}.")

    @property
    def up(self) -> bool:
        return self._protocol is not None

    def advertise(self, topic: str, kind: str) -> None:
        self._stand({"op": "advertise", "topic": topic, "type": kind})

    def publish(self, topic: str, message: Message) -> None:
        self.send({"op": "publish", "topic": topic, "msg": message})

    def subscribe(self, topic: str, kind: str, listener: Listener, every_ms: int = 0) -> None:
        self._factory.on(topic, listener)
        self._stand({"op": "subscribe", "topic": topic, "type": kind, "throttle_rate": every_ms})

    def unsubscribe(self, topic: str) -> None:
        self._standing.pop(("subscribe", topic), None)
        self._factory.remove_all_listeners(topic)
        self.send({"op": "unsubscribe", "topic": topic})

    def call(self, service: str) -> Future[Message]:
        """Call a service with its default arguments. A failure gives no values, and a lost link no answer."""
        answer = Future[Message]()
        if protocol := self._protocol:
            request = {"op": "call_service", "id": uuid.uuid4().hex, "service": service, "args": {}}
            protocol.send_ros_service_request(request, answer.set_result, lambda _: answer.set_result({}))
        return answer

    def send_goal(self, request: Message, ended: Listener, refused: Listener) -> None:
        if protocol := self._protocol:
            protocol.send_ros_action_goal(
                {"op": "send_action_goal"} | request, ended, lambda _: None, refused
            )

    def send(self, operation: Message) -> None:
        if protocol := self._protocol:
            protocol.send_ros_message(operation)

    def close(self) -> None:
        def hang_up() -> None:
            self._factory.stopTrying()
            if self._protocol:
                self._protocol.send_close()
            elif self._factory.connector:
                self._factory.connector.disconnect()

        self.on_change, was_up = lambda up: None, self.up
        self._loop.callFromThread(hang_up)
        if was_up:
            self._down.wait(_RETRY_S)

    def _stand(self, operation: Message) -> None:
        self._standing[operation["op"], operation["topic"]] = operation
        self.send(operation)

    def _opened(self, protocol: Any) -> None:
        protocol.register_message_handlers("fragment", self._join)
        for operation in list(self._standing.values()):
            protocol.send_ros_message(operation)
        self._protocol = protocol
        self._down.clear()
        self._tried.set()
        self.on_change(True)

    def _closed(self, _: object) -> None:
        was_up, self._protocol = self.up, None
        self._fragments.clear()
        self._down.set()
        self._refused("what listens there is no WebSocket server")
        if was_up:
            self.on_change(False)

    def _refused(self, reason: str) -> None:
        self._refusal = reason
        self._tried.set()

    def _join(self, fragment: Message) -> None:
        """The bridge cuts up whatever is over its `max_message_size`."""
        parts = self._fragments[key := str(fragment.get("id"))]
        parts[fragment["num"]] = fragment["data"]
        if len(parts) == fragment["total"] and self._protocol:
            del self._fragments[key]
            self._protocol.on_message("".join(parts[at] for at in sorted(parts)).encode())
