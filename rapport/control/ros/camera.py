"""The robot's RGB-D camera. Its pictures have a link of their own, and flow only while they are wanted."""

import base64
import io
import math
import struct
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PIL import Image

from rapport.control.ros.inventory import Inventory
from rapport.control.ros.link import Link
from rapport.control.ros.messages import Message, frame_of, seconds_of
from rapport.errors import RapportError
from rapport.perception.frame import Frame

_KINDS = ("sensor_msgs/CompressedImage", "sensor_msgs/CompressedImage", "sensor_msgs/CameraInfo")
_EVERY_MS, _IDLE_S = 150, 3.0
_DEPTH_COLUMNS, _QUICK_COLUMNS = 640, 320
_PNG = b"\x89PNG"
_DEPTH_HEADER = struct.Struct("<iff")  # image_transport's: a format, and two terms of inverse depth


def no_camera(inventory: Inventory) -> str:
    settings = inventory.settings
    missing = [
        t for t in (settings.colour, settings.depth, settings.camera_info) if not inventory.may_have(t)
    ]
    return f"an RGB-D camera, and the robot has no {missing[0] if missing else settings.odom}"


class RosCamera:
    def __init__(self, inventory: Inventory, link: Link) -> None:
        self._inventory, self._link, self._topics = inventory, link, inventory.camera_topics
        self._latest: dict[str, Message] = {}
        self._news, self._lock = threading.Condition(), threading.Lock()
        self._idle: threading.Timer | None = None

    @property
    def time_s(self) -> float:
        return self._inventory.odometry.now_s()

    def capture(self, quick: bool = False) -> Frame:
        if self._topics is None:
            raise RapportError(f"That needs {no_camera(self._inventory)}.")
        with self._lock, self._flowing(self._topics):
            colour, depth, info = self._fresh(self._topics)
        odometry, lens = self._inventory.odometry, frame_of(colour) or frame_of(info)
        mounting = self._inventory.frames.between(odometry.body_frame, lens)
        if mounting is None:
            raise RapportError(f"TF does not join the camera's frame '{lens}' to '{odometry.body_frame}'.")
        taken_s = seconds_of(depth) if odometry.shares_clock(seconds_of(depth)) else self.time_s
        placed = odometry.world_from_odom() @ odometry.odom_from_body(taken_s) @ mounting
        try:
            pictures = np.asarray(_opened(base64.b64decode(colour["data"])).convert("RGB")), _metres(depth)
            centred = _centred(*pictures, info, quick)
        except (OSError, ValueError, struct.error) as error:
            raise RapportError(
                f"The pictures on {' and '.join(self._topics[:2])} are no use: {error}."
            ) from error
        position = placed[:3, 3] - (0, 0, self._inventory.settings.floor_z_m)
        return Frame(*centred, placed[:3, :3].copy(), position, taken_s)

    def close(self) -> None:
        with self._lock:
            if self._idle:
                self._idle.cancel()
                for topic in self._topics or ():
                    self._link.unsubscribe(topic)
            self._idle = None

    @contextmanager
    def _flowing(self, topics: tuple[str, str, str]) -> Iterator[None]:
        if self._idle:
            self._idle.cancel()
        else:
            for topic, kind in zip(topics, _KINDS, strict=True):
                self._link.subscribe(topic, kind, partial(self._take, topic), _EVERY_MS)
        try:
            yield
        finally:
            self._idle = threading.Timer(_IDLE_S, self.close)
            self._idle.daemon = True
            self._idle.start()

    def _take(self, topic: str, message: Message) -> None:
        with self._news:
            self._latest[topic] = message
            self._news.notify_all()

    def _fresh(self, topics: tuple[str, str, str]) -> list[Message]:
        """Pictures that were taken after this call, since the robot may only just have turned."""
        odometry, timeout_s = self._inventory.odometry, self._inventory.settings.timeout_s
        asked_s, until_s = odometry.now_s(0), time.monotonic() + timeout_s

        def is_old(topic: str) -> bool:
            if topic not in self._latest:
                return True
            stamp_s = seconds_of(self._latest[topic])
            return topic != topics[2] and stamp_s < asked_s and odometry.shares_clock(stamp_s)

        with self._news:
            for topic in topics[:2]:
                self._latest.pop(topic, None)
            while late := list(filter(is_old, topics)):
                if not self._news.wait(until_s - time.monotonic()):
                    raise RapportError(f"Nothing new came on {late[0]} within {timeout_s:g} s.")
            return [self._latest[topic] for topic in topics]


def _opened(data: bytes) -> Image.Image:
    try:
        return Image.open(io.BytesIO(data), formats=["JPEG", "PNG"])
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError("one is neither a JPEG nor a PNG") from error


def _metres(message: Message) -> np.ndarray:
    """From a 16-bit PNG of millimetres or, for 32FC1, of inverse depth."""
    data = base64.b64decode(message["data"])
    bare = data.startswith(_PNG)
    if not bare and not data.startswith(_PNG, _DEPTH_HEADER.size):
        raise ValueError(f"depth has to be compressed as PNG, and its format is '{message['format']}'")
    values = np.asarray(_opened(data if bare else data[_DEPTH_HEADER.size :]), np.float32)
    if values.ndim != 2:
        raise ValueError("the depth picture has colours")
    if bare or not message["format"].startswith("32FC1"):
        return values / 1000
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    return np.divide(scale, values - offset, out=np.zeros_like(values), where=values > 0)


def _centred(
    colour: np.ndarray, depth: np.ndarray, info: Message, quick: bool
) -> tuple[np.ndarray, np.ndarray, float]:
    """Both pictures as a `Frame` has them, with square pixels round the optical axis, and the focal length."""
    fx, _, cx, _, fy, cy, *_ = np.array(info["k"] if "k" in info else info["K"], float)
    width, height = info["width"], info["height"]
    if not (fx > 0 and fy > 0 and 0 < cx < width - 1 and 0 < cy < height - 1):
        raise ValueError("their CameraInfo holds no calibration")
    if not math.isclose(depth.shape[1] / depth.shape[0], width / height, rel_tol=0.02):
        raise ValueError("the depth is not aligned to the colour")
    # Half of the view each way, as a tangent.
    across, down = min(cx + 0.5, width - cx - 0.5) / fx, min(cy + 0.5, height - cy - 0.5) / fy
    columns = min(
        round(2 * across * fx * depth.shape[1] / width), _QUICK_COLUMNS if quick else _DEPTH_COLUMNS
    )
    focal_px = columns / 2 / across
    rows = int(2 * down * focal_px + 1e-3)

    def resampled(picture: np.ndarray, finer: int) -> np.ndarray:
        picks = []
        for axis, (count, f, c, side) in enumerate(((rows, fy, cy, height), (columns, fx, cx, width))):
            tangents = (np.arange(count * finer) + 0.5 - count * finer / 2) / (focal_px * finer)
            picks.append(((tangents * f + c + 0.5) * picture.shape[axis] / side).astype(int))
        return picture.take(picks[0], 0, mode="clip").take(picks[1], 1, mode="clip")

    finer = 1 if quick else max(round(fx * colour.shape[1] / width / focal_px), 1)
    return resampled(colour, finer), resampled(depth, 1), float(focal_px)
