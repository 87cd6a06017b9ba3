"""Which joints of a BVH skeleton are the limbs.

Exporters disagree on names ("Shoulder" is the collar in one and the upper arm in the next), so limbs are
found by shape: two long bones in a row, with a mirror image. Names only break ties and tell the sides.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from rapport.control.humanoid.motion.bvh import Bvh, Joint
from rapport.control.humanoid.motion.clip import KEY_POINTS, SIDES, Tracks, sample
from rapport.errors import RapportError, choices_hint

MAX_JOINTS = 1000
NOT_HUMANOID = (
    "this is not a humanoid's skeleton: {}. If it is one, name its joints with --joint left_knee=NAME."
)
_MIDDLE = re.compile(r"elbow|fore_?arm|low(er)?_?(arm|leg)|radius|knee|shin|calf|tibia", re.IGNORECASE)
_END = re.compile(r"hand|wrist|foot|ankle", re.IGNORECASE)
_LEG = re.compile(r"leg|thigh|knee|shin|calf|femur|tibia|foot|ankle", re.IGNORECASE)
_HELPER = re.compile(r"twist|roll|finger|thumb|index|toe|nub|end$", re.IGNORECASE)
_MOST_SKIPPED = 3

Limb = tuple[int, int, int]
Roles = dict[str, tuple[int, int]]


def bvh_tracks(bvh: Bvh, named: Mapping[str, str]) -> tuple[Tracks, Tracks, bool]:
    """The tracks in the file's own units and axes, those of the rest pose, and whether sides are named."""
    if len(bvh.joints) > MAX_JOINTS:
        raise RapportError(f"the skeleton has {len(bvh.joints)} joints, over the limit of {MAX_JOINTS}.")
    roles, sided = _find_roles(bvh, named)
    wanted = [joint for pair in roles.values() for joint in pair]
    arms = [bvh.joints[elbow].parent for elbow in roles["elbow"]]
    positions, rotations = bvh.pose(bvh.values, wanted, [*arms, *roles["elbow"], *roles["wrist"]])
    tracks = _gather(positions, roles)
    turned = {"upper_arm": (arms[0], arms[1]), "elbow": roles["elbow"], "wrist": roles["wrist"]}
    tracks |= _arm_directions(tracks, _gather(rotations, turned))
    return tracks, _gather(bvh.pose(np.zeros_like(bvh.values[:1]), wanted)[0], roles), sided


def _gather(by_joint: dict[int, np.ndarray], roles: Roles) -> Tracks:
    return {part: np.stack([by_joint[joint] for joint in pair], axis=1) for part, pair in roles.items()}


def _find_roles(bvh: Bvh, named: Mapping[str, str]) -> tuple[Roles, bool]:
    joints = bvh.joints
    given = {role: _joint_called(name, joints) for role, name in named.items()}
    points = np.array(list(bvh.pose(sample(bvh.values, 24), range(len(joints)))[0].values()))
    found: dict[str, int] = {}
    sided = True
    if any(f"{side}_{part}" not in given for side in SIDES for part in KEY_POINTS):
        arms, legs, sided = _find_limbs(joints, points)
        for side, arm, leg in zip(SIDES, arms, legs, strict=True):
            found |= {f"{side}_{part}": joint for part, joint in zip(KEY_POINTS, arm + leg, strict=True)}
    found |= given
    roles = {part: (found[f"left_{part}"], found[f"right_{part}"]) for part in KEY_POINTS}
    left, right = (
        given.get(f"{side}_toe", _toe(joints, points, found[f"{side}_knee"], found[f"{side}_ankle"]))
        for side in SIDES
    )
    if left >= 0 and right >= 0:
        roles["toe"] = (left, right)
    return roles, sided


def _joint_called(name: str, joints: list[Joint]) -> int:
    names = [joint.name for joint in joints]
    name = "_".join(name.split())
    if not name or name not in names:
        raise RapportError(f"no joint is called '{name}'. {choices_hint(name, filter(None, names))}")
    return names.index(name)


def _find_limbs(joints: list[Joint], points: np.ndarray) -> tuple[list[Limb], list[Limb], bool]:
    pairs = [pair for _, pair in sorted(_mirrored_limbs(joints, points), reverse=True)]
    second = next((pair for pair in pairs if _apart(joints, pair, pairs[0])), None)
    if second is None:
        raise RapportError(NOT_HUMANOID.format("it has no two arms and two legs"))

    def leg_likeness(pair: list[Limb]) -> tuple[bool, float]:
        top, middle, end = pair[0]
        return any(_LEG.search(joints[joint].name) for joint in pair[0]), (
            _distance(points, top, middle) + _distance(points, middle, end)
        )

    arms, legs = sorted([pairs[0], second], key=leg_likeness)
    sides = [[_side(joints[limb[1]].name) for limb in pair] for pair in (arms, legs)]
    sided = all(set(pair) == set(SIDES) for pair in sides)
    if sided:
        arms, legs = (
            pair[:: 1 if side[0] == "left" else -1] for pair, side in zip((arms, legs), sides, strict=True)
        )
    elif np.sum((points[arms[0][0]] - points[arms[1][0]]) * (points[legs[0][0]] - points[legs[1][0]])) < 0:
        arms = arms[::-1]
    return arms, legs, sided


def _mirrored_limbs(joints: list[Joint], points: np.ndarray) -> Iterator[tuple[float, list[Limb]]]:
    """Every pair of limbs that could be each other's mirror image, with how much they look like limbs."""
    limbs = {limb: _score(joints, points, limb) for limb in _bone_pairs(joints, points)}
    by_depth = defaultdict(list)
    for limb in sorted(limbs, key=limbs.__getitem__, reverse=True)[:120]:
        by_depth[tuple(len(_ancestry(joints, joint)) for joint in limb)].append(limb)
    for group in by_depth.values():
        for one, other in combinations(group, 2):
            lengths = np.array(
                [[_distance(points, *limb[i : i + 2]) for i in (0, 1)] for limb in (one, other)]
            )
            if one[0] != other[0] and (lengths.min(axis=0) > 0.75 * lengths.max(axis=0)).all():
                # Collars start side by side; arms and legs start well apart.
                spread = min(1.0, _distance(points, one[0], other[0]) / (0.4 * lengths[0].sum()))
                yield (limbs[one] + limbs[other]) * spread, [one, other]


def _bone_pairs(joints: list[Joint], points: np.ndarray) -> Iterator[Limb]:
    """Two bones in a row. A bone may run straight through a few twist joints."""
    starts: list[list[int]] = []
    for end, joint in enumerate(joints):
        starts.append([])
        start, along = joint.parent, 0.0
        previous = end
        while start >= 0 and len(starts[end]) <= _MOST_SKIPPED:
            along += _distance(points, start, previous)
            if _distance(points, start, end) < 0.995 * along:
                break
            starts[end].append(start)
            start, previous = joints[start].parent, start
        yield from ((top, middle, end) for middle in starts[end] for top in starts[middle])


def _score(joints: list[Joint], points: np.ndarray, limb: Limb) -> float:
    top, middle, end = limb
    score = min(_distance(points, top, middle), _distance(points, middle, end))
    score *= 0.85 ** (_ancestry(joints, end).index(top) - 2)
    score *= 1.5 if _MIDDLE.search(joints[middle].name) else 1.0
    score *= 1.5 if _END.search(joints[end].name) else 1.0
    return score * 0.5 ** sum(bool(_HELPER.search(joints[joint].name)) for joint in limb)


def _apart(joints: list[Joint], one: list[Limb], other: list[Limb]) -> bool:
    return not any(
        a[1] in _ancestry(joints, b[1]) or b[1] in _ancestry(joints, a[1]) for a in one for b in other
    )


def _toe(joints: list[Joint], points: np.ndarray, knee: int, ankle: int) -> int:
    """The first joint that lies well clear of the ankle and is not its heel, or -1."""
    least = 0.15 * _distance(points, knee, ankle)
    for index in range(ankle + 1, len(joints)):
        if ankle not in _ancestry(joints, index):
            break
        name = joints[index].name or joints[joints[index].parent].name
        if _distance(points, ankle, index) > least and "heel" not in name.lower():
            return index
    return -1


def _ancestry(joints: list[Joint], index: int) -> list[int]:
    line = []
    while index >= 0:
        line.append(index)
        index = joints[index].parent
    return line


def _distance(points: np.ndarray, one: int, other: int) -> float:
    between = points[one] - points[other]
    return float(np.vdot(between, between) / len(between)) ** 0.5


def _side(name: str) -> str | None:
    """The side in names like LeftLeg, lShin, ltibia, Bip01_L_Calf, shin.L and KneeR."""
    name = name.rpartition(":")[2]
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    for marks in (
        [side in name.lower() for side in SIDES],
        [side[0] in words for side in SIDES],
        [name.lower().startswith(side[0]) for side in SIDES],
    ):
        if sum(marks) == 1:
            return SIDES[marks.index(True)]
    return None


def _arm_directions(tracks: Tracks, rotations: Tracks) -> Tracks:
    """Elbow axes and hand directions, which positions alone lose when an arm is straight.

    Each is found in its bone's own frame from this clip, so the exporter's rest pose does not matter.
    """

    def local(joint: str, vectors: np.ndarray) -> np.ndarray:
        mean = np.einsum("fsij,fsi->sj", sample(rotations[joint]), vectors) / len(vectors)
        return mean / np.maximum(np.linalg.norm(mean, axis=-1, keepdims=True), 0.02)

    def world(joint: str, vector: np.ndarray) -> np.ndarray:
        return np.einsum("fsij,sj->fsi", rotations[joint], vector)

    shoulder, elbow, wrist = (sample(tracks[part]) for part in ("shoulder", "elbow", "wrist"))
    upper, fore = (
        bone / (np.linalg.norm(bone, axis=-1, keepdims=True) + 1e-12)
        for bone in (elbow - shoulder, wrist - elbow)
    )
    hinge, along = local("upper_arm", np.cross(upper, fore)), local("elbow", fore)
    if (np.linalg.norm(hinge, axis=-1) < 0.99).any():
        return {}
    directions = {"elbow_axis": world("upper_arm", hinge)}
    hand = world("wrist", along)
    # Where the bones of an arm do not share their axes, the hand's rotation cannot be understood.
    if (np.sum(sample(hand) * fore, axis=-1).mean(axis=0) > 0.5).all() and (
        np.abs(np.sum(hinge * along, axis=-1)) < 0.5
    ).all():
        directions |= {"hand": hand, "hand_axis": world("wrist", hinge)}
    return directions
