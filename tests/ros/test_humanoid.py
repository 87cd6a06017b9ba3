from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from rapport.control.gesture import Gesture
from rapport.control.humanoid.reaction import body
from rapport.control.ros.frames import Frames
from rapport.control.ros.skeleton import RosPartner
from rapport.errors import RapportError
from rapport.settings import RosSettings
from tests.ros.conftest import Rig
from tests.ros.stage import Visitor


@pytest.fixture
def meeting(stack, serve):
    def start(version):
        go1 = serve(version=version)
        return stack.enter_context(closing(Visitor(go1, "wave"))), Rig(stack, go1)

    return start


def test_a_wave_goes_out_as_joints_and_a_root_pose(meeting, until):
    visitor, rig = meeting(2)
    outcome = rig.start(Gesture(kind="wave")).result(600)  # kernels may have to be compiled
    assert outcome.status == "done", outcome.failure
    assert "cannot see whether" in outcome.notes[0]
    until(lambda: len(visitor.roots) == len(visitor.joints))
    assert visitor.joints[0]["joint_names"] == visitor.robot.joint_names
    qpos = visitor.qpos
    arms = ["shoulder" in name for name in visitor.robot.joint_names]
    assert np.ptp(qpos[:, 7:][:, arms], axis=0).max() > 0.5
    assert np.abs(np.diff(qpos[:, 7:], axis=0)).max() < 0.4
    assert qpos[:, 2] == pytest.approx(0.76, abs=0.1)
    assert not any(any(command.velocity) for command in rig.go1.commands)


def test_a_stop_ends_the_reference_and_an_empty_room_is_reported(meeting, until, monkeypatch):
    visitor, rig = meeting(1)
    outcome = rig.start(Gesture(kind="wave"))
    until(lambda: len(visitor.roots) > 5)
    rig.executor.stop()
    assert outcome.result(60).status == "stopped"
    until(lambda: not rig.go1.bridge.wanted("/skeleton"))
    visitor.visible = False
    monkeypatch.setattr("rapport.control.ros.humanoid.GESTURE_S", -1)
    assert rig.run(Gesture(kind="wave")).failure == "the person has vanished, so I sent a safe stance"


def seen(message, **settings):
    frames = Frames()
    raised = {"translation": {"x": 0, "y": 0, "z": 1}, "rotation": {"x": 0, "y": 0, "z": 0, "w": 1}}
    frames.take(
        {"transforms": [{"header": {"frame_id": "odom"}, "child_frame_id": "kinect", "transform": raised}]}
    )
    partner = RosPartner(SimpleNamespace(settings=RosSettings(**settings), frames=frames))
    partner.take(message)
    return partner.see(np.zeros(1))[0]


def poses(points):
    return [{"position": dict(zip("xyz", point, strict=True))} for point in points]


def test_skeletons_in_other_layouts_and_frames():
    person, header = body.standing(), {"frame_id": "kinect"}
    points = person.reshape(-1, 3) - (0, 0, 1)
    names = ["head", *(name.title().replace("_", "") for name in body.JOINTS[::-1])]
    named = {"header": header, "poses": poses([(0, 0, 0), *points[::-1]])}
    assert seen(named, skeleton_joints=names) == pytest.approx(person)

    azure = np.zeros((32, 3))
    azure[[5, 12, 6, 13, 7, 14, 18, 22, 19, 23, 20, 24]] = points
    markers = [
        {"header": header, "id": 100 * number + joint, "pose": pose}
        for number in (3, 2)
        for joint, pose in enumerate(poses(azure + number - 2))
    ]
    assert seen({"markers": markers}) == pytest.approx(person)
    assert np.isnan(seen({"markers": []})).all()
    with pytest.raises(RapportError, match="has 13 joints"):
        seen(named)
    with pytest.raises(RapportError, match="skeleton's frame 'elsewhere'"):
        seen(named | {"header": {"frame_id": "elsewhere"}})
