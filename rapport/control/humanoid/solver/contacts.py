"""The costs that keep links out of each other, out of the floor and out of the partner."""

import numpy as np

from rapport.control.humanoid.solver.kinematics import Work, placed
from rapport.control.humanoid.solver.lanes import (
    Lanes,
    Vector,
    any_less,
    bump,
    constant3,
    cross,
    dot,
    get,
    get3,
    inline,
    kernel,
    minus,
    plus,
    put,
    put3,
    spread,
    sqrt,
    times,
)
from rapport.control.humanoid.solver.rig import ANKLE, FOOT, PARTNER_RADIUS_M, TERMS, TRUNK, Rig

WORLD = -1
PARTNER = 6 * TERMS
"""Where the two ends of the partner's trunk follow the goals."""
# A push sets in gently over this depth.
SOFT_M = 0.012
PARTNER_CLEARANCE_M = 0.025
SOLE_SOFT_M = 0.004


@inline
def ramp(depth: Lanes, soft: float) -> tuple[Lanes, Lanes, Lanes]:
    """Cost, force and stiffness of a one-sided spring that stiffens over its first `soft` of depth."""
    within = min(max(depth, 0.0), soft)
    beyond = max(depth - soft, 0.0)
    stiffness = within * (1.0 / soft)
    force = 0.5 * within * stiffness
    return force * (within * (1 / 3) + beyond) + 0.5 * beyond * beyond, force + beyond, stiffness


@inline
def _nearest(a: Vector, along_a: Vector, b: Vector, along_b: Vector) -> tuple[Vector, Vector]:
    """The point of one segment that is nearest another, and the way to it from the other."""
    start = minus(a, b)
    aa, bb, ab = dot(along_a, along_a) + 1e-9, dot(along_b, along_b) + 1e-9, dot(along_a, along_b)
    sa, sb = dot(along_a, start), dot(along_b, start)
    s = min(max((ab * sb - sa * bb) / max(aa * bb - ab * ab, 1e-14), 0.0), 1.0)
    t = min(max((ab * s + sb) * (1.0 / bb), 0.0), 1.0)
    s = min(max((ab * t - sa) * (1.0 / aa), 0.0), 1.0)
    point = plus(a, times(along_a, s))
    return point, minus(point, plus(b, times(along_b, t)))


@inline
def _between(capsule: np.ndarray, a: int, b: int) -> tuple[Vector, Vector]:
    return _nearest(
        get3(capsule, 6 * a), get3(capsule, 6 * a + 3), get3(capsule, 6 * b), get3(capsule, 6 * b + 3)
    )


@inline
def _within(rig: Rig, capsule: np.ndarray, a: int, b: int, gap: float) -> bool:
    reach = rig.capsule[a, 6] + rig.capsule[b, 6] + gap
    # The spheres around the two settle most cases, at a fifth of the cost.
    halves = times(minus(get3(capsule, 6 * a + 3), get3(capsule, 6 * b + 3)), spread(0.5))
    apart = plus(minus(get3(capsule, 6 * a), get3(capsule, 6 * b)), halves)
    if not any_less(dot(apart, apart), (reach + rig.capsule[a, 7] + rig.capsule[b, 7]) ** 2):
        return False
    apart = _between(capsule, a, b)[1]
    return any_less(dot(apart, apart), max(reach, 0.0) ** 2)


@inline
def _place(rig: Rig, work: Work, link: int, index: int) -> None:
    if work.is_placed[index]:
        return
    work.is_placed[index] = True
    start = placed(work.frame, link, constant3(rig.capsule, 8 * index))
    put3(work.capsule, 6 * index, start)
    put3(
        work.capsule,
        6 * index + 3,
        minus(placed(work.frame, link, constant3(rig.capsule, 8 * index + 3)), start),
    )


@kernel
def _push(rig: Rig, work: Work, a: int, b: int, point: Vector, normal: Vector, spring: Vector) -> None:
    """Add a spring's cost, force and stiffness at `point`, pushing link `a` along `normal` and `b` back."""
    links, moment = len(rig.parent), cross(point, normal)
    count = coupled = 0
    # Joints that move both links do not change the gap.
    while a != b:
        link, sign = (a, 1.0) if a > b else (b, -1.0)
        a, b = (rig.parent[a], b) if a > b else (a, rig.parent[b])
        rate = dot(get3(work.twist, 6 * link), moment) + dot(get3(work.twist, 6 * link + 3), normal)
        put(work.row, count, rate * sign)
        work.row_links[count] = link
        count += 1
        coupled |= 1 << link
    bump(work.cost, 0, spring[0])
    for i in range(count):
        link, rate = work.row_links[i], get(work.row, i)
        bump(work.descent, link, rate * spring[1])
        rate *= spring[2]
        coupled ^= 1 << link
        work.coupled[link] |= coupled
        for j in range(i, count):
            bump(work.hessian, link * links + work.row_links[j], rate * get(work.row, j))


@kernel
def find_close(rig: Rig, work: Work, clearance: float, watch: float) -> int:
    """List the capsules that are within `watch` of pushing each other in any frame of the block."""
    for shape in range(len(rig.shape)):
        _place(rig, work, rig.shape[shape, 0], rig.shape[shape, 1])
    count = 0
    for pair in range(len(rig.pair)):
        one, other = rig.pair[pair, 0], rig.pair[pair, 1]
        first, second = rig.shape[one, 1], rig.shape[other, 1]
        gap = clearance + watch
        if not _within(rig, work.capsule, first, second, gap):
            continue
        # Only the capsules of one link that are near the other as a whole can be near any of its capsules.
        near = 0
        for b in range(second + 1, rig.shape[other, 2]):
            _place(rig, work, rig.shape[other, 0], b)
            work.near[near] = b
            near += _within(rig, work.capsule, first, b, gap)
        for a in range(first + 1, rig.shape[one, 2] if near else 0):
            _place(rig, work, rig.shape[one, 0], a)
            if not _within(rig, work.capsule, a, second, gap):
                continue
            for b in work.near[:near]:
                if _within(rig, work.capsule, a, b, min(clearance, rig.rest_gap[a, b]) + watch):
                    work.close[count, 0], work.close[count, 1], work.close[count, 2] = a, b, pair
                    count += 1
    return count


@kernel
def add_self_contacts(rig: Rig, work: Work, count: int, clearance: float, weight: float) -> Lanes:
    """Returns the deepest push."""
    deepest = spread(0.0)
    for index in range(count):
        a, b, pair = work.close[index, 0], work.close[index, 1], rig.pair[work.close[index, 2]]
        link_a, link_b = rig.shape[pair[0], 0], rig.shape[pair[1], 0]
        _place(rig, work, link_a, a)
        _place(rig, work, link_b, b)
        point, apart = _between(work.capsule, a, b)
        reach = rig.capsule[a, 6] + rig.capsule[b, 6] + min(clearance, rig.rest_gap[a, b])
        deepest = max(deepest, _repel(rig, work, link_a, link_b, point, apart, reach, weight * pair[2]))
    return deepest


@inline
def _repel(
    rig: Rig, work: Work, a: int, b: int, point: Vector, apart: Vector, reach: float, weight: float
) -> Lanes:
    distance = sqrt(dot(apart, apart) + 1e-10)
    if any_less(distance, reach):
        spring = times(ramp(reach - distance, SOFT_M), spread(weight))
        _push(rig, work, a, b, point, times(apart, 1.0 / distance), spring)
    return reach - distance


@kernel
def add_world_contacts(rig: Rig, work: Work, weight: float, sole_weight: float) -> None:
    """The floor under the soles and under the other links, and the partner's trunk."""
    root, up = get3(work.pose, 0), constant3(rig.axis, 6)
    for corner in range(8):
        foot = rig.term_link[ANKLE, corner // 4]
        point = placed(work.frame, foot, constant3(rig.sole, 3 * corner))
        if any_less(point[2] + root[2], 0.0):
            spring = times(ramp(0.0 - point[2] - root[2], SOLE_SOFT_M), spread(sole_weight))
            _push(rig, work, foot, np.int64(WORLD), point, up, spring)
    hips = minus(get3(work.goal, PARTNER), root)
    spine = minus(get3(work.goal, PARTNER + 3), get3(work.goal, PARTNER))
    for shape in range(len(rig.shape)):
        link, first, kind = rig.shape[shape, 0], rig.shape[shape, 1], rig.shape[shape, 3]
        on_floor, on_partner = kind != FOOT, kind == TRUNK
        for index in range(first, rig.shape[shape, 2]):
            if not (on_floor or on_partner):
                break
            _place(rig, work, link, index)
            start, along = get3(work.capsule, 6 * index), get3(work.capsule, 6 * index + 3)
            radius = rig.capsule[index, 6]
            if on_floor and index == first:
                on_floor = any_less(root[2] + start[2] + min(along[2], 0.0), radius)
            elif on_floor:
                for end in (start, plus(start, along)):
                    if any_less(root[2] + end[2], radius):
                        spring = times(ramp(radius - root[2] - end[2], SOFT_M), spread(weight))
                        _push(rig, work, link, np.int64(WORLD), end, up, spring)
            if on_partner:
                point, apart = _nearest(start, along, hips, spine)
                reach = radius + PARTNER_RADIUS_M + PARTNER_CLEARANCE_M
                if index == first:
                    on_partner = any_less(dot(apart, apart), reach**2)
                else:
                    _repel(rig, work, link, np.int64(WORLD), point, apart, reach, weight)
