"""The MuJoCo Go1 as a ROS robot behind the test bridge. Like Unitree's driver, it has no velocity timeout."""

import base64
import io
import math
import threading
import time
from contextlib import closing
from typing import NamedTuple

import mujoco
import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from rapport.perception.frame import LEVEL
from rapport.sim.camera import MastCamera
from rapport.sim.go1 import CAMERA_M, CAMERA_PITCH_DEG
from rapport.sim.simulator import Simulator
from tests.ros.bridge import Bridge
from tests.ros.navigators import MoveBase, Nav2

COLOUR, DEPTH, INFO = (
    f"/head/{name}" for name in ("rgb/image/compressed", "depth/image/compressedDepth", "rgb/camera_info")
)
_EPOCH_S = 1000.0  # as in Gazebo, its clock is not the wall's
_HURRY_AFTER_TICKS = 30


class Command(NamedTuple):
    arrived_s: float
    velocity: tuple
    client: object


class RosGo1:
    """Its odometry starts at zero, its lidar is mounted backwards, and its camera's topics have unusual names.

    With `hurry` a tick follows each command at once while the robot walks, so its clock outruns the wall's.
    """

    def __init__(
        self,
        world,
        version=2,
        *,
        position="tf",
        lidar=True,
        camera=False,
        navigator=False,
        stamped=False,
        least_m_s=0.0,
        sideways=True,
        hurry=True,
        seed=0,
        **bridge,
    ):
        self.simulator = simulator = Simulator(world, seed)
        self.version, self.position, self.lidar, self.hurry = version, position, lidar, hurry
        self.odometry = "live"  # or "silent", "repeated" (the last message again) or "restamped"
        self.commands = []
        self.scan, self.time_s = simulator.scan(), _EPOCH_S
        self._least_m_s, self._sideways, self._still_ticks = least_m_s, sideways, math.inf
        self._go, self._ticked, self._closed = threading.Event(), threading.Condition(), threading.Event()
        self._map_from_odom = _matrix(
            (*world.start_pose.xy, 0), Rotation.from_euler("z", world.start_pose.yaw)
        )
        self._before, self._odom_message, self._fix_at = simulator.pose(), None, None

        self.bridge = bridge = Bridge(version, lambda: self.time_s, **bridge)
        self.url = bridge.url
        bridge.declare("/cmd_vel", "geometry_msgs/Twist" + "Stamped" * stamped, self._take)
        bridge.declare("/odom", "nav_msgs/Odometry")
        for topic in ("/tf", "/tf_static"):
            bridge.declare(topic, "tf2_msgs/TFMessage")
        if lidar:
            bridge.declare("/scan", "sensor_msgs/LaserScan")
        if position == "amcl":
            bridge.declare("/amcl_pose", "geometry_msgs/PoseWithCovarianceStamped")
        lens = Rotation.from_euler("y", CAMERA_PITCH_DEG, degrees=True) * Rotation.from_matrix(LEVEL)
        mounts = {
            "laser": _matrix((0, 0, 0.1), Rotation.from_euler("z", math.pi)),
            "lens": _matrix(CAMERA_M, lens),
        }
        transforms = [self.transform("base_link", child, matrix) for child, matrix in mounts.items()]
        bridge.publish("/tf_static", {"transforms": transforms}, latch=True)
        self.navigator = (Nav2 if version == 2 else MoveBase)(self) if navigator else None
        self._threads = [
            threading.Thread(target=job, daemon=True) for job in (self._run, *[self._film] * camera)
        ]
        if camera:
            for topic, kind in (
                (COLOUR, "CompressedImage"),
                (DEPTH, "CompressedImage"),
                (INFO, "CameraInfo"),
            ):
                bridge.declare(topic, f"sensor_msgs/{kind}")
        for thread in self._threads:
            thread.start()

    def link(self, role):
        """Rapport's connection for "main", "stop" or "goals"."""
        for client in self.bridge.clients:
            drives, listens = "/cmd_vel" in client.advertised, "/odom" in client.subscribed
            steers = bool({"/speed_limit", "/move_base/goal"} & client.advertised)
            if {"main": listens, "stop": drives and not listens, "goals": steers}[role]:
                return client
        raise LookupError(role)

    @property
    def walking(self):
        return any(self.simulator.velocity_command)

    def obey(self, velocity, hurry):
        forward, left, turn = velocity
        linear = (part * (abs(part) >= self._least_m_s) for part in (forward, left * self._sideways))
        self.simulator.command(*linear, turn * (abs(turn) >= self._least_m_s))
        self._still_ticks = 0 if any(velocity) else self._still_ticks
        if hurry and self.hurry and self._still_ticks < _HURRY_AFTER_TICKS and not self.bridge.wanted(COLOUR):
            self._go.set()

    def await_tick(self):
        with self._ticked:
            self._ticked.wait(0.2)

    def header(self, frame, time_s=None):
        stamp = divmod(round(1e9 * (time_s or self.time_s)), 10**9)
        names = ("sec", "nanosec") if self.version == 2 else ("secs", "nsecs")
        return {"frame_id": frame, "stamp": dict(zip(names, stamp, strict=True))}

    def transform(self, parent, child, matrix):
        parts = dict(zip(("translation", "rotation"), _pose(matrix).values(), strict=True))
        return {"header": self.header(parent), "child_frame_id": child, "transform": parts}

    def close(self):
        self._closed.set()
        if self.navigator:
            self.navigator.abort()
        for thread in self._threads:
            thread.join()
        self.bridge.close()

    def _take(self, message, client):
        twist = message.get("twist", message)
        velocity = twist["linear"]["x"], twist["linear"]["y"], twist["angular"]["z"]
        self.commands.append(Command(time.monotonic(), velocity, client))
        self.obey(velocity, hurry="/odom" in client.subscribed)

    def _run(self):
        simulator, due_s = self.simulator, time.monotonic()
        while not self._closed.is_set():
            due_s = max(due_s + simulator.period_s, time.monotonic())
            if self._go.wait(max(due_s - time.monotonic(), 0)):
                due_s = time.monotonic()
            self._go.clear()
            simulator.step()
            self._still_ticks += 1
            self.scan, self.time_s = simulator.scan(), _EPOCH_S + simulator.snapshot.time_s
            self._sense()
            with self._ticked:
                self._ticked.notify_all()

    def _sense(self):
        bridge, root, pose = self.bridge, self.simulator.snapshot.root, self.simulator.pose()
        in_map = _matrix(root[:3], Rotation.from_quat(root[3:], scalar_first=True))
        if self.odometry == "live":
            forward, left = (part / self.simulator.period_s for part in self._before.relative(pose.xy))
            turn = math.remainder(pose.yaw - self._before.yaw, math.tau) / self.simulator.period_s
            self._odom_message = {
                "header": self.header("odom"),
                "child_frame_id": "base_link",
                "pose": {"pose": _pose(np.linalg.solve(self._map_from_odom, in_map))},
                "twist": {"twist": {"linear": {"x": forward, "y": left}, "angular": {"z": turn}}},
            }
        elif self.odometry == "restamped":
            self._odom_message["header"] = self.header("odom")
        self._before = pose
        if self.odometry != "silent":
            bridge.publish("/odom", self._odom_message)
        tick = round(self.time_s / self.simulator.period_s)
        if self.lidar and tick % 2 == 0:
            ranges, step = (
                np.roll(self.scan.ranges_m, len(self.scan.ranges_m) // 2),
                math.tau / len(self.scan.ranges_m),
            )
            scan = {
                "angle_increment": step,
                "angle_max": math.tau - step,
                "range_min": 0.05,
                "range_max": self.scan.max_m,
            }
            scan["ranges"] = [one if one < self.scan.max_m else None for one in ranges.round(3).tolist()]
            bridge.publish("/scan", scan | {"header": self.header("laser")})
        if self.position == "tf" and tick % 5 == 0:
            bridge.publish("/tf", {"transforms": [self.transform("map", "odom", self._map_from_odom)]})
        if self.position == "amcl" and (not self._fix_at or math.dist(self._fix_at, pose.xy) > 0.25):
            self._fix_at = pose.xy
            bridge.publish(
                "/amcl_pose", {"header": self.header("map"), "pose": {"pose": _pose(in_map)}}, latch=True
            )

    def _film(self):
        with closing(MastCamera(self.simulator)) as camera:
            while not self._closed.wait(0.2):
                if self.bridge.wanted(COLOUR):
                    self._show(camera.capture())

    def _show(self, frame):
        header = {"header": self.header("lens", _EPOCH_S + frame.time_s)}
        (height, width), focal = frame.colour.shape[:2], frame.focal_px * frame.scale
        matrix = [focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1]
        info = {"width": width, "height": height, "k" if self.version == 2 else "K": matrix}
        self.bridge.publish(INFO, header | info)
        colour = {"format": "rgb8; jpeg compressed bgr8", "data": encoded(frame.colour, "JPEG", quality=90)}
        self.bridge.publish(COLOUR, header | colour)
        millimetres = np.rint(1000 * np.clip(frame.depth_m, 0, 65)).astype(np.uint16)
        data = encoded(millimetres, "PNG", bytes(12), compress_level=1)
        self.bridge.publish(DEPTH, header | {"format": "16UC1; compressedDepth png", "data": data})


def encoded(pixels, kind, prefix=b"", **options):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), kind, **options)
    return base64.b64encode(prefix + buffer.getvalue()).decode()


def _matrix(position, rotation):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation.as_matrix(), position
    return matrix


def _pose(matrix):
    mujoco.mju_mat2Quat(wxyz := np.empty(4), matrix[:3, :3].ravel())
    position = dict(zip("xyz", matrix[:3, 3].tolist(), strict=True))
    return {"position": position, "orientation": dict(zip("wxyz", wxyz.tolist(), strict=True))}
