"""The person in front of the humanoid, from a topic, as a `PartnerSource`."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from rapport.control.humanoid.motion.clip import named_tracks
from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.pairs import poses_of
from rapport.control.ros.inventory import Inventory
from rapport.control.ros.messages import Message, frame_of, numbers
from rapport.errors import RapportError

KINDS = ("geometry_msgs/PoseArray", "visualization_msgs/MarkerArray")
_KEPT, _GONE_S = 120, 0.3
_IDS_A_BODY = 100  # a marker's id is the body's times this, plus the joint's
# The joints that matter, in the order of Azure Kinect's body tracker.
_AZURE_KINECT = {
    f"{side}_{part}": first + offset
    for side, arm, leg in (("left", 5, 18), ("right", 12, 22))
    for first, parts in ((arm, ("shoulder", "elbow", "wrist")), (leg, ("hip", "knee", "ankle")))
    for offset, part in enumerate(parts)
}
_AZURE_JOINTS = 32


class RosPartner:
    def __init__(self, has: Inventory) -> None:
        self._settings, self._frames = has.settings, has.frames
        self.heard: deque[tuple[float, Message]] = deque(maxlen=_KEPT)

    def take(self, message: Message) -> None:
        self.heard.append((time.monotonic(), message))

    def see(self, times_s: np.ndarray) -> np.ndarray:
        heard, poses = tuple(self.heard), np.full((len(times_s), *body.POSE), np.nan)
        for pose, then_s in zip(poses, time.monotonic() + times_s - times_s[-1], strict=True):
            arrived_s, message = min(heard, key=lambda one: abs(one[0] - then_s))
            if abs(arrived_s - then_s) < _GONE_S:
                pose[:] = self._pose_in(message)
        return poses

    def _pose_in(self, message: Message) -> np.ndarray:
        """Of the first body, if there are several."""
        settings = self._settings
        if markers := sorted(message.get("markers", ()), key=lambda marker: marker["id"]):
            first = markers[0]["id"] // _IDS_A_BODY
            message = markers[0] | {"poses": [m["pose"] for m in markers if m["id"] // _IDS_A_BODY == first]}
        if not message.get("poses"):
            return np.full(body.POSE, np.nan)
        points, frame = np.array([numbers(pose["position"]) for pose in message["poses"]]), frame_of(message)
        placed = self._frames.between(settings.humanoid_frame, frame or settings.humanoid_frame)
        if placed is None:
            raise RapportError(
                f"TF does not join the skeleton's frame '{frame}' to '{settings.humanoid_frame}'"
            )
        points = points @ placed[:3, :3].T + placed[:3, 3] - (0, 0, settings.floor_z_m)
        names: Sequence[str] = settings.skeleton_joints or body.JOINTS
        if len(points) == _AZURE_JOINTS and not settings.skeleton_joints:
            points, names = points[list(_AZURE_KINECT.values())], list(_AZURE_KINECT)
        try:
            return np.asarray(poses_of(named_tracks(points[None], names))[0])
        except RapportError as error:
            raise RapportError(
                f"{settings.skeleton} has {len(points)} joints. ros.skeleton_joints has to name each in order, "
                "with left_shoulder, right_shoulder and so on for elbows, wrists, hips, knees and ankles"
            ) from error
