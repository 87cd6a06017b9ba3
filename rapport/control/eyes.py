"""The camera and the object map, on a thread of their own. A plan that waits for them can still be stopped."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from rapport.control.base import Camera
from rapport.control.catalogue import Catalogue
from rapport.control.driver import Driver, StepFailedError
from rapport.control.floorplan import FloorPlan
from rapport.errors import RapportError
from rapport.perception.frame import Frame
from rapport.perception.objectmap import ObjectMap
from rapport.perception.objects import MapObject
from rapport.perception.photographs import write_picture
from rapport.perception.pipeline import Perception
from rapport.perception.regions import Region, Walls, propose
from rapport.perception.store import MapStore

if TYPE_CHECKING:
    from rapport.perception.recognition import Recogniser

FRESH_S = 1800.0  # for this long after a look round a room, questions about it are answered from the map
_POLL_S = 0.005


class Eyes:
    """With `live` the robot's clock runs on while they work. Otherwise it waits, so that a seed fixes the result."""

    def __init__(
        self,
        camera: Camera,
        floor: FloorPlan,
        store: MapStore,
        recogniser: Callable[[], Recogniser],
        photos: Path,
        live: bool = False,
    ) -> None:
        self.camera = camera
        self.catalogue = Catalogue(floor, ObjectMap(store.load()))
        self.on_follow: Callable[[], None] = lambda: None  # tells the person that the robot is ready
        self.perception = Perception(self.catalogue.map, Walls(floor.walls), recogniser)
        self._store, self._photos, self._live = store, photos, live
        self._surveyed: dict[str, float] = {}
        self._remembered = {self.catalogue.room_of(one) for one in self.catalogue.present()}
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="perception", daemon=True)
        self._thread.start()

    def knows(self, room: str) -> bool:
        return self.camera.time_s - self._surveyed.get(room, -np.inf) < FRESH_S

    def explored(self, room: str) -> bool:
        """Whether the map has the room's contents, from this run or an earlier one."""
        return room in self._surveyed or room in self._remembered

    def mark_surveyed(self, room: str) -> None:
        self._surveyed[room] = self.camera.time_s

    def open(self, driver: Driver) -> None:
        """Start the camera and load the models, so that what is missing shows before the robot moves."""
        self.capture(driver, quick=True)
        self._finished(driver, self.perception.recogniser)

    def capture(self, driver: Driver, quick: bool = False) -> Frame:
        return self._finished(driver, lambda: self.camera.capture(quick))

    def see(self, driver: Driver, frames: Sequence[Frame]) -> list[MapObject]:
        """Bring the map up to date. Returns what the frames show."""

        def work() -> list[MapObject]:
            numbers = self.perception.see(frames)
            self._store.save(self.catalogue.map.objects)
            return [one for one in self.catalogue.present() if one.number in numbers]

        return self._finished(driver, work)

    def glance(self) -> Future[tuple[Frame, list[Region]]]:
        """A quick frame and its regions, with no model and no change to the map."""

        def work() -> tuple[Frame, list[Region]]:
            frame = self.camera.capture(quick=True)
            return frame, propose(frame, self.perception.walls)

        future = self._submit(work)
        if not self._live:
            wait([future])
        return future

    def phrase(self, driver: Driver, text: str) -> tuple[np.ndarray, np.ndarray]:
        return self._finished(driver, lambda: self.perception.recogniser().phrase(text))

    def call(self, driver: Driver, one: MapObject, noun: str) -> None:
        """Remember the word that an object was found by."""

        def work() -> None:
            objects = self.catalogue.map
            if (now := objects.get(one.number)) and noun not in now.called:
                objects.put(replace(now, called=(*now.called, noun)))
                objects.publish()
                self._store.save(objects.objects)

        self._finished(driver, work)

    def photograph(self, driver: Driver) -> Path:
        def work() -> Path:
            path = self._photos / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}.jpg"
            write_picture(Image.fromarray(self.camera.capture().colour), path)
            return path

        return self._finished(driver, work)

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join(timeout=30)  # a download is not waited for

    def _submit[Result](self, work: Callable[[], Result]) -> Future[Result]:
        future = Future[Result]()
        self._jobs.put((work, future))
        return future

    def _finished[Result](self, driver: Driver, work: Callable[[], Result]) -> Result:
        future = self._submit(work)
        try:
            while not wait([future], _POLL_S).done:
                driver.drive() if self._live else driver.check()
            return future.result()
        except RapportError as error:
            raise StepFailedError(f"I cannot see. {str(error).rstrip('.')}") from error
        finally:
            future.cancel()

    def _work(self) -> None:
        while job := self._jobs.get():
            work, future = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work())
                except Exception as error:
                    future.set_exception(error)
