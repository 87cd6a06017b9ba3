import math
import struct

import numpy as np
import pytest

from rapport.control.ros.frames import Frames
from rapport.control.ros.lidar import Lidar
from rapport.control.ros.odometry import Odometry
from rapport.control.steps import GoTo, Move, Turn
from rapport.errors import RapportError
from rapport.sim.camera import MastCamera
from tests.ros.conftest import Rig


def header(frame, seconds):
    return {"frame_id": frame, "stamp": {"sec": seconds, "nanosec": 0}}


def placed(x=0.0, yaw=0.0, keys=("position", "orientation")):
    parts = {"x": x, "y": 0, "z": 0}, {"x": 0, "y": 0, "z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    return dict(zip(keys, parts, strict=True))


def odom(seconds, **pose):
    still = {"linear": dict.fromkeys("xyz", 0), "angular": dict.fromkeys("xyz", 0)}
    parts = {"pose": {"pose": placed(**pose)}, "twist": {"twist": still}}
    return {"header": header("/odom", seconds), "child_frame_id": "base"} | parts


def test_a_forward_lidar_off_centre_keeps_what_it_has_turned_away_from():
    frames = Frames()
    mount = placed(x=0.3, keys=("translation", "rotation"))
    frames.take(
        {"transforms": [{"header": header("base", 1), "child_frame_id": "/laser", "transform": mount}]}
    )
    odometry = Odometry(frames, "map", "base_link")
    lidar = Lidar(odometry, frames)

    def scan(seconds, ahead):
        ranges = [None] * 90 + [ahead] + [0.0] * 90
        fan = {
            "angle_min": -math.pi / 2,
            "angle_increment": math.radians(1),
            "range_min": 0.1,
            "range_max": 12,
        }
        lidar.take({"header": header("laser", seconds), "ranges": ranges} | fan)
        result = lidar.scan()
        return {ray: round(float(one), 3) for ray, one in enumerate(result.ranges_m) if one < result.max_m}

    odometry.take(odom(1))
    odometry.take(odom(2, yaw=math.pi))
    assert scan(1, 1.0) == {0: 1.3}
    assert lidar.scan().pose.yaw == 0  # as it was when the scan was taken
    assert scan(2, None) == {180: 1.3}
    odometry.take(odom(3))
    assert scan(3, None) == {}


def test_odometry_that_jumps_or_holds_no_numbers():
    odometry = Odometry(Frames(), "map", "base_link")
    odometry.take(odom(1))
    with pytest.raises(ValueError, match="NaN"):
        odometry.take(odom(1, x=None))
    odometry.take(odom(1, x=0.1))
    assert (odometry.pose.x, odometry.jumps) == (0.1, 0)
    odometry.take(odom(1, x=500))
    assert odometry.jumps == 1


def test_the_camera_gives_the_simulators_own_view_though_the_bridge_cuts_it_up(stack, serve):
    go1 = serve(camera=True, version=1, max_message_size=50_000)
    try:
        stack.callback((own := MastCamera(go1.simulator)).close)
        direct = own.capture()
    except RapportError as error:
        pytest.skip(str(error))
    rig = Rig(stack, go1)
    assert not go1.bridge.wanted("/head/rgb/image/compressed")
    frame = rig.robot.camera.capture()
    assert (frame.colour.shape, frame.focal_px) == (direct.colour.shape, pytest.approx(direct.focal_px))
    assert np.abs(frame.colour.astype(int) - direct.colour).mean() < 4
    assert np.median(np.linalg.norm(frame.points - direct.points, axis=-1)) < 0.02
    assert "/head/rgb/image/compressed" not in go1.link("main").subscribed | go1.link("stop").subscribed


def test_inverse_depth_from_a_lens_that_is_off_centre(rig):
    from tests.ros.robot import encoded

    started = rig(rosapi=False, settings={"colour": "c", "depth": "d", "camera_info": "i"})
    go1, camera = started.go1, started.robot.camera
    depth = np.full((60, 80), 3000, np.uint16)
    depth[20, 30], depth[25] = 6000, 0  # on the optical axis; a row with no reading
    messages = {
        "/c": ("CompressedImage", {"data": encoded(np.zeros((120, 160, 3), np.uint8), "PNG")}),
        "/i": ("CameraInfo", {"width": 160, "height": 120, "k": [100, 0, 60.5, 0, 100, 40.5, 0, 0, 1]}),
        "/d": ("CompressedImage", {"format": "32FC1; compressedDepth", "data": ""}),
    }
    for topic, (kind, _) in messages.items():
        go1.bridge.declare(topic, f"sensor_msgs/{kind}")
    go1.simulator.on_step = lambda: [
        go1.bridge.publish(topic, message | {"header": go1.header("lens")})
        for topic, (_, message) in messages.items()
    ]
    with pytest.raises(RapportError, match="compressed as PNG"):
        camera.capture()
    messages["/d"][1]["data"] = encoded(depth, "PNG", struct.pack("<iff", 0, 10_000, 1000))
    frame = camera.capture()
    assert (frame.depth_m.shape, frame.colour.shape, frame.focal_px) == ((41, 61), (82, 122, 3), 50)
    assert (frame.depth_m[20, 30], frame.depth_m[0, 0], frame.depth_m[25, 0]) == (2, 5, 0)


@pytest.mark.parametrize(
    "robot", [{"least_m_s": 0.2}, {"sideways": False}], ids=["ignores slow", "no sidestep"]
)
def test_a_blind_robot_with_limits_closes_the_loop_on_odometry(rig, robot):
    blind = rig(mapped=False, lidar=False, position=None, version=1, **robot)
    start = blind.simulator.pose()
    outcome = blind.run(Turn(left_deg=-20), Move(forward_m=1.2), Turn(left_deg=90), GoTo(target="(0, 0)"))
    assert outcome.status == "done", outcome.failure
    assert math.dist(blind.simulator.pose().xy, start.xy) < 0.15
