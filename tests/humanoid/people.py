"""A made-up person with known joint positions, who can be written as BVH in any exporter's manner."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from rapport.control.humanoid import Motion

# A T-pose in metres, facing x with z up: each joint's parent and offset, for the left side.
TRUNK = {
    "pelvis": (None, (0, 0, 0)),
    "spine": ("pelvis", (0, 0, 0.12)),
    "chest": ("spine", (-0.01, 0, 0.2)),
    "neck": ("chest", (0, 0, 0.2)),
    "head": ("neck", (0.02, 0, 0.12)),
}
LIMBS = {
    "collar": ("chest", (0, 0.04, 0.15)),
    "shoulder": ("collar", (0, 0.15, 0)),
    "elbow": ("shoulder", (0, 0.29, 0)),
    "wrist": ("elbow", (0, 0.25, 0)),
    "finger": ("wrist", (0, 0.09, 0)),
    "hip": ("pelvis", (0, 0.095, -0.04)),
    "knee": ("hip", (0, 0, -0.43)),
    "ankle": ("knee", (0, 0, -0.42)),
    "toe": ("ankle", (0.14, 0, -0.05)),
}
SKELETON = TRUNK | {
    f"{side}_{part}": (parent if parent in TRUNK else f"{side}_{parent}", (x, sign * y, z))
    for side, sign in (("left", 1), ("right", -1))
    for part, (parent, (x, y, z)) in LIMBS.items()
}
JOINTS = list(SKELETON)
ANKLE_M = 0.07


@dataclass
class Person:
    positions: np.ndarray
    rotations: dict
    fps: float

    def at(self, joint):
        return self.positions[:, JOINTS.index(joint)]

    def motion(self):
        return Motion.from_joints(self.positions, JOINTS, self.fps)

    def moved(self, yaw_deg=0, by=(0, 0, 0)):
        turn = Rotation.from_euler("z", yaw_deg, degrees=True)
        rotations = {joint: turn * rotation for joint, rotation in self.rotations.items()}
        return Person(self.positions @ turn.as_matrix().T + by, rotations, self.fps)


def act(seconds=2.0, fps=30, **turns):
    """`turns` give a joint's intrinsic y, x and z angles in degrees at times t, as if it were on the left.

    The arms hang unless told otherwise, and the lower foot stays where it is on the floor.
    """
    t = np.arange(round(seconds * fps) + 1) / fps
    resting = {"shoulder": lambda t: (0, -78, 0), "elbow": lambda t: (0, 0, -20)}
    positions, rotations = {None: np.zeros((len(t), 3))}, {None: Rotation.identity(len(t))}
    for joint, (parent, offset) in SKELETON.items():
        part = joint.split("_")[-1]
        turn = turns.get(joint) or turns.get(part) or resting.get(part) or (lambda t: (0, 0, 0))
        angles = np.column_stack([np.broadcast_to(angle, t.shape) for angle in turn(t)])
        angles = angles * ((1, -1, -1) if joint.startswith("right") else 1)
        rotations[joint] = rotations[parent] * Rotation.from_euler("YXZ", angles, degrees=True)
        positions[joint] = positions[parent] + rotations[parent].apply(offset)
    feet = np.stack([positions["left_ankle"], positions["right_ankle"]], axis=1)
    lower = feet[np.arange(len(t)), feet[..., 2].argmin(axis=1)]
    before = feet[np.maximum(np.arange(len(t)) - 1, 0), feet[..., 2].argmin(axis=1)]
    root = np.column_stack([np.cumsum(before - lower, axis=0)[:, :2], ANKLE_M - lower[:, 2]])
    return Person(np.stack([positions[joint] + root for joint in JOINTS], axis=1), rotations, fps)


def swell(t, period=2.0):
    """From 0 to 1 and back."""
    return 0.5 - 0.5 * np.cos(2 * np.pi * t / period)


def walk(seconds=3.0, fps=30, **turns):
    def leg(side, phase):
        def hip(t):
            return 20 * np.sin(2 * np.pi * (t / 1.2 + phase))

        def lift(t):
            return 32 * np.maximum(-np.cos(2 * np.pi * (t / 1.2 + phase)), 0) ** 2 + 6

        return {
            f"{side}_hip": lambda t: (hip(t) - lift(t), 0, 0),
            f"{side}_knee": lambda t: (2 * lift(t), 0, 0),
            f"{side}_ankle": lambda t: (-hip(t) - lift(t), 0, 0),
            f"{side}_shoulder": lambda t: (-hip(t), -78, 0),
        }

    return act(seconds, fps, **leg("left", 0) | leg("right", 0.5) | turns)


def squat(depth_deg=45, seconds=2.0, **turns):
    legs = {"hip": -1.1, "knee": 2.0, "ankle": -0.9}
    moves = {part: lambda t, k=k: (k * depth_deg * swell(t), 0, 0) for part, k in legs.items()}
    return act(seconds, **moves | turns)


def raise_hand(side, seconds=2.0):
    return act(seconds, **{f"{side}_shoulder": lambda t: (-150 * swell(t), -78, 0)})


def _sided(left, right, names):
    """Joint names, from the patterns for the two sides and a name for each part."""
    parts = dict(zip(LIMBS, names.split(), strict=True))
    return {
        joint: (left if joint.startswith("left") else right).format(parts[joint.split("_")[1]])
        if "_" in joint
        else joint.title()
        for joint in JOINTS
    }


NAMES = {
    "motionbuilder": _sided("Left{}", "Right{}", "Shoulder Arm ForeArm Hand Finger UpLeg Leg Foot ToeBase"),
    "xsens": _sided("Left{}", "Right{}", "Collar Shoulder Elbow Wrist Finger Hip Knee Ankle Toe"),
    "biped": _sided(
        "Bip01 L {}", "Bip01 R {}", "Clavicle UpperArm Forearm Hand Finger0 Thigh Calf Foot Toe0"
    ),
    "rigify": _sided("{}.L", "{}.R", "shoulder upper_arm forearm hand palm thigh shin foot toe"),
    "unreal": _sided("{}_l", "{}_r", "clavicle upperarm lowerarm hand middle thigh calf foot ball"),
    "poser": _sided("l{}", "r{}", "Collar Shldr ForeArm Hand Mid1 Thigh Shin Foot Toe"),
    "mocopi": _sided("l_{}", "r_{}", "shoulder up_arm low_arm hand finger up_leg low_leg foot toes"),
    "numbered": {joint: f"Bone.{index:03}" for index, joint in enumerate(JOINTS)},
}
UP = {
    "y": [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
    "z": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
    "x": [[0, 0, 1], [1, 0, 0], [0, 1, 0]],
    "-y": [[0, -1, 0], [0, 0, -1], [1, 0, 0]],
    "mirrored y": [[0, -1, 0], [0, 0, 1], [1, 0, 0]],
}


def bvh(
    person,
    names="motionbuilder",
    order="ZXY",
    up="y",
    unit_m=0.01,
    rest="T",
    twist=False,
    all_positions=False,
    t_pose_first=False,
):
    """The text of a BVH file. `rest` is T, A, or "bones" for a rig whose every bone has its own axes."""
    axes, count = np.array(UP[up], float), len(person.positions)
    own = {joint: np.eye(3) for joint in [None, *JOINTS]}
    for index, joint in enumerate(JOINTS):
        if rest == "bones":
            own[joint] = Rotation.from_rotvec(np.sin(index * np.array([1.0, 2.3, 4.1])) * 2).as_matrix()
        elif rest == "A" and joint.split("_")[-1] in ("shoulder", "elbow", "wrist", "finger"):
            own[joint] = Rotation.from_euler("x", -45 if "left" in joint else 45, degrees=True).as_matrix()
    world = {joint: axes @ person.rotations[joint].as_matrix() @ own[joint].T @ axes.T for joint in own}
    lines, columns = ["HIERARCHY"], []

    def add(name, offset, angles, position=None):
        channels = [f"{axis}rotation" for axis in order]
        if position is not None or all_positions:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(np.broadcast_to(offset if position is None else position, (count, 3)))
        columns.append(angles)
        numbers = " ".join(f"{value:.6f}" for value in offset)
        lines.extend([name, "{", f"OFFSET {numbers}", f"CHANNELS {len(channels)} {' '.join(channels)}"])

    def write(joint):
        parent, offset = SKELETON[joint]
        offset = axes @ own[parent] @ offset / unit_m
        local = world[joint] if parent is None else world[parent].swapaxes(1, 2) @ world[joint]
        twisted = twist and joint.split("_")[-1] in ("elbow", "wrist", "knee", "ankle")
        if twisted:
            offset = offset / 2
            add(f"JOINT {NAMES[names][parent]}Roll", offset, np.zeros((count, 3)))
        angles = Rotation.from_matrix(local).as_euler(order, degrees=True, suppress_warnings=True)
        position = None if parent else person.at(joint) @ axes.T / unit_m
        add(f"{'JOINT' if parent else 'ROOT'} {NAMES[names][joint]}", offset, angles, position)
        children = [child for child in JOINTS if SKELETON[child][0] == joint]
        for child in children:
            write(child)
        if not children:
            lines.extend(["End Site", "{", "OFFSET {:.6f} {:.6f} {:.6f}".format(*offset * 0.4), "}"])
        lines.extend(["}"] * (1 + twisted))

    write("pelvis")
    values = np.hstack(columns)
    if t_pose_first:
        values = np.vstack([np.zeros_like(values[0]), values])
    rows = [" ".join(f"{value:.5f}" for value in row) for row in values]
    return "\n".join(
        [*lines, "MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / person.fps:.6f}", *rows, ""]
    )
