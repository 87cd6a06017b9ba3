"""A rosbridge server on loopback, written from the protocol's specification, with the real one's bad habits.

Each connection's operations are read in order from a queue. An action goal blocks that queue until it ends,
and what is left in the queue when the connection closes is thrown away.
"""

import json
import socket
import threading
from collections import defaultdict
from contextlib import suppress
from queue import SimpleQueue

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.ros.definitions import completed, fields_of, long_name


class Client:
    def __init__(self, connection):
        self.connection, self.queue = connection, SimpleQueue()
        self.subscribed, self.advertised = {}, set()  # the first has each topic's gap and latest time
        self.reading, self.muted, self.gone = threading.Event(), False, False
        self.reading.set()

    def send(self, text):
        if not self.muted:
            with suppress(ConnectionClosed):
                self.connection.send(text)

    def drop(self):
        """With no closing handshake."""
        self.gone = True
        with suppress(OSError):
            self.connection.socket.shutdown(socket.SHUT_RDWR)


class Bridge:
    def __init__(self, version, clock, rosapi=True, max_message_size=10**7):
        self.version, self.clock, self.max_message_size = version, clock, max_message_size
        self.types, self.latched, self.actions = {}, {}, {}
        self.listeners = defaultdict(
            list
        )  # the robot's own subscribers, which get the message and the client
        self.services = {}
        if rosapi:
            self.services["/rosapi/topics"] = self._topics
            self.services["/rosapi/action_servers"] = lambda: {"action_servers": list(self.actions)}
        self.clients, self.errors = [], []
        self.accepting = True
        self._server = serve(self._serve, "127.0.0.1", 0, compression=None, max_size=None, ping_interval=None)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def declare(self, topic, kind, listener=None):
        fields_of(kind, self.version)
        if long_name(self.types.setdefault(topic, kind)) != long_name(kind):
            raise TypeError(f"{topic} is a {self.types[topic]}, and not a {kind}")
        self.listeners[topic] += [listener] if listener else []

    def wanted(self, topic):
        return any(topic in client.subscribed for client in list(self.clients))

    def publish(self, topic, message, latch=False, source=None):
        message = completed(message, self.types[topic], self.version)
        text, now = json.dumps({"op": "publish", "topic": topic, "msg": message}), self.clock()
        if latch:
            self.latched[topic] = text
        for listener in self.listeners[topic]:
            listener(message, source)
        for client in list(self.clients):
            pace = client.subscribed.get(topic)
            if pace and now - pace[1] >= pace[0]:
                pace[1] = now
                for part in self._fragments(text):
                    client.send(part)

    def close(self):
        self.accepting = False
        for client in list(self.clients):
            client.drop()
        self._server.shutdown()

    def _fragments(self, text):
        size = self.max_message_size
        parts = [text[at : at + size] for at in range(0, len(text), size)]
        common = {"op": "fragment", "id": str(hash(text[:200])), "total": len(parts)}
        return (
            [json.dumps(common | {"num": at, "data": p}) for at, p in enumerate(parts)]
            if parts[1:]
            else parts
        )

    def _topics(self):
        spell = long_name if self.version == 2 else str
        return {"topics": list(self.types), "types": [spell(kind) for kind in self.types.values()]}

    def _serve(self, connection):
        client = Client(connection)
        if not self.accepting:
            client.drop()
            return
        self.clients.append(client)
        threading.Thread(target=self._work, args=[client], daemon=True).start()
        with suppress(ConnectionClosed):
            for text in connection:
                client.queue.put(text)
        client.gone = True
        self.clients.remove(client)
        client.queue.put(None)
        client.reading.set()

    def _work(self, client):
        while (text := client.queue.get()) and client.reading.wait() and not client.gone:
            operation = json.loads(text)
            try:
                getattr(self, f"_on_{operation['op']}")(client, operation)
            except Exception as error:  # the real one logs it, and tells the client nothing
                self.errors.append(f"{operation['op']}: {error!r}")

    def _on_advertise(self, client, operation):
        self.declare(operation["topic"], operation["type"])
        client.advertised.add(operation["topic"])

    def _on_publish(self, client, operation):
        if operation["topic"] not in client.advertised:
            raise KeyError(f"{operation['topic']} was not advertised")
        self.publish(operation["topic"], operation["msg"], source=client)

    def _on_subscribe(self, client, operation):
        topic, kind = operation["topic"], operation["type"]
        fields_of(kind, self.version)
        if topic in self.types:
            self.declare(topic, kind)
        client.subscribed[topic] = [operation.get("throttle_rate", 0) / 1000, float("-inf")]
        if topic in self.latched:
            client.send(self.latched[topic])

    def _on_unsubscribe(self, client, operation):
        client.subscribed.pop(operation["topic"], None)

    def _on_call_service(self, client, operation):
        name = operation["service"]
        found = name in self.services
        values = self.services[name](**operation["args"]) if found else f"Service {name} does not exist"
        reply = {"op": "service_response", "id": operation["id"], "service": name}
        client.send(json.dumps(reply | {"values": values, "result": found}))

    def _on_send_action_goal(self, client, operation):
        name = operation["action"]
        reply = {"op": "action_result", "id": operation["id"], "action": name}
        outcome = {"values": "No action server available", "status": 0, "result": False}
        if name in self.actions:
            package, _, action = operation["action_type"].split("/")
            outcome = self.actions[name](
                completed(operation["args"], f"{package}/{action}Goal", self.version)
            )
        client.send(json.dumps(reply | outcome))

    def _on_cancel_action_goal(self, client, operation):
        """By the time that this is read, the goal that blocked it has ended."""
