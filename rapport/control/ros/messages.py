"""ROS messages as rosbridge spells them in JSON, for ROS 1 and ROS 2."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from rapport.control.floorplan import Pose

Message = dict[str, Any]


def seconds_of(message: Message) -> float:
    """The stamp in a message's header."""
    stamp = message["header"]["stamp"]
    return float(stamp.get("sec", stamp.get("secs")) + 1e-9 * stamp.get("nanosec", stamp.get("nsecs")))


def frame_of(message: Message) -> str:
    return str(message["header"]["frame_id"]).lstrip("/")


def is_ros2(message: Message) -> bool:
    return "sec" in message["header"]["stamp"]


def time_of(seconds: float, ros2: bool) -> Message:
    parts = divmod(round(seconds * 1e9), 10**9)
    return dict(zip(("sec", "nanosec") if ros2 else ("secs", "nsecs"), parts, strict=True))


def header(frame: str, seconds: float, ros2: bool) -> Message:
    return {"frame_id": frame, "stamp": time_of(seconds, ros2)}


def numbers(fields: Message, keys: str = "xyz") -> np.ndarray:
    """The bridge sends null for NaN and for infinity. Both come out as NaN."""
    return np.array([fields[key] for key in keys], float)


def vector(values: Sequence[float], keys: str = "xyz") -> Message:
    return dict(zip(keys, map(float, values), strict=True))


def matrix_of(pose: Message) -> np.ndarray:
    """A Pose or a Transform as 4 × 4. Raises `ValueError` if it holds no numbers."""
    position, rotation = ("position", "orientation") if "position" in pose else ("translation", "rotation")
    matrix = np.eye(4)
    matrix[:3, 3] = numbers(pose[position])
    matrix[:3, :3] = Rotation.from_quat(numbers(pose[rotation], "xyzw")).as_matrix()
    return np.asarray_chkfinite(matrix)


def on_floor(matrix: np.ndarray) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def pose_message(xyz: Sequence[float], wxyz: Sequence[float]) -> Message:
    return {"position": vector(xyz), "orientation": vector(wxyz, "wxyz")}


def twist(forward_m_s: float, left_m_s: float, left_rad_s: float) -> Message:
    return {"linear": vector((forward_m_s, left_m_s, 0)), "angular": vector((0, 0, left_rad_s))}
