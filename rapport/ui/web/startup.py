"""Loads the robot on a thread, while the page is already there to show how far that is."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future

from rapport.heap import settle_heap
from rapport.settings import Settings
from rapport.ui.session import Session
from rapport.ui.web.station import Station


class Startup:
    def __init__(self, settings: Settings, on_failure: Callable[[], None]) -> None:
        self.settings, self._on_failure = settings, on_failure
        self.progress = (0.05, "Starting")
        self.stops = 0  # a request that waits for the robot is dropped by a stop
        self.loaded = Future[Station]()
        self.loaded.set_running_or_notify_cancel()
        threading.Thread(target=self._load, name="startup", daemon=True).start()

    @property
    def station(self) -> Station | None:
        return self.loaded.result() if self.loaded.done() and not self.loaded.exception() else None

    async def ready(self) -> Station:
        return self.station or await asyncio.wrap_future(self.loaded)

    def stop(self, via: str) -> None:
        if station := self.station:
            station.session.stop(via)
        else:
            self.stops += 1

    def halt(self) -> None:
        """A stop that is no part of the conversation."""
        if station := self.station:
            station.session.robot.stop()

    def close(self) -> None:
        if station := self.station:
            station.session.close()

    def _load(self) -> None:
        try:
            self.loaded.set_result(self._station())
        except Exception as error:
            self.loaded.set_exception(error)
            self._on_failure()

    def _station(self) -> Station:
        self.progress = (0.15, "Loading PyTorch and MuJoCo")
        from rapport.app import Rapport
        from rapport.memory.encoder import shared_encoder
        from rapport.scene.diorama import Diorama, diorama_of

        self.progress = (0.4, "Building the world")
        diorama = None if self.settings.ros.url else diorama_of(self.settings.world)
        self.progress = (0.6, "Loading the language model (the first start downloads 440 MB)")
        shared_encoder()
        self.progress = (0.85, "Waking the robot")
        robot = Rapport(live=True, **self.settings.model_dump())
        diorama = diorama or Diorama(robot.world)  # a real robot may turn out to have no map
        settle_heap()
        return Station(Session(robot), diorama)
