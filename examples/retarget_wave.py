"""Make a person bob and wave from joint positions alone, and have the G1 do the same.

python examples/retarget_wave.py wave.gif    # or .npz, .pkl, .csv, .mp4
"""

import sys

import numpy as np

from rapport.control.humanoid import Motion, retarget

FPS = 30
t = np.arange(4 * FPS + 1) / FPS
raised = np.clip(1.6 - 1.6 * np.cos(np.pi * t / 2), 0, 2) / 2
raised = raised**2 * (3 - 2 * raised)


def bone(length, forward=0.0, left=0.0):
    """A bone that hangs down, then swings forward and to the left by these angles in radians."""
    forward, left = np.broadcast_to(forward, t.shape), np.broadcast_to(left, t.shape)
    return length * np.column_stack(
        [np.sin(forward), np.cos(forward) * np.sin(left), -np.cos(forward) * np.cos(left)]
    )


joints = {}
knees = 0.35 - 0.25 * np.cos(np.pi * t)
for side, sign, lift in (("left", 1, 0 * t), ("right", -1, raised)):
    joints[f"{side}_ankle"] = np.tile([0, 0.12 * sign, 0.07], (len(t), 1))
    joints[f"{side}_knee"] = joints[f"{side}_ankle"] - bone(0.42, -knees)
    joints[f"{side}_hip"] = joints[f"{side}_knee"] - bone(0.43, knees, 0.06 * sign)
    joints[f"{side}_shoulder"] = joints[f"{side}_hip"] + [0.02, 0.09 * sign, 0.5]
    joints[f"{side}_elbow"] = joints[f"{side}_shoulder"] + bone(0.29, 0.3 * lift, sign * (0.2 + 1.1 * lift))
    wave = sign * (0.1 + lift * (2.6 + 0.4 * np.sin(3 * np.pi * t)))
    joints[f"{side}_wrist"] = joints[f"{side}_elbow"] + bone(0.25, 0.4, wave)

person = Motion.from_joints(np.stack(list(joints.values()), axis=1), list(joints), FPS)
result = retarget(person, "g1")
print(result.quality)
result.save(sys.argv[1] if len(sys.argv) > 1 else "wave.npz")
