"""Forward kinematics for one block of frames. Positions are from the root, along the world's axes."""

from typing import NamedTuple

import numpy as np

from rapport.control.humanoid.solver.lanes import (
    Lanes,
    Vector,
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
    scratch,
    sin_cos,
    spread,
    sqrt,
    times,
)
from rapport.control.humanoid.solver.rig import ROOT, TERMS, Rig


class Work(NamedTuple):
    """One thread's scratch tables. Each row holds one number for each frame of a block."""

    pose: np.ndarray
    """Root position, root quaternion wxyz, then link k's angle in row k + 1."""
    frame: np.ndarray
    """Per link: its x, y and z axes, and its origin."""
    twist: np.ndarray
    """Per degree of freedom: the angular velocity that it gives, and the velocity at the root."""
    goal: np.ndarray
    weight: np.ndarray
    pull: np.ndarray
    """Per link: the terms on it, summed like the inertia of a rigid body and the wrench on it."""
    capsule: np.ndarray
    is_placed: np.ndarray
    """Per capsule. Most are far from everything, and never need placing."""
    near: np.ndarray
    close: np.ndarray
    """Rows of two capsules near enough to watch, and their pair of shapes."""
    row: np.ndarray
    row_links: np.ndarray
    cost: np.ndarray
    descent: np.ndarray
    """Minus the cost's gradient."""
    hessian: np.ndarray
    """Gauss-Newton's, lower triangle."""
    coupled: np.ndarray
    """Per row of the Hessian: a bit for each earlier column that may be other than zero."""
    columns: np.ndarray
    """The same as a list, after its length."""
    factor: np.ndarray
    step: np.ndarray
    moved: np.ndarray
    room: np.ndarray
    """Per link: the least and the greatest angle that it may take."""
    stop: np.ndarray
    """Per link: the stiffness that holds it at a limit, and the step to that limit."""


def make_work(rig: Rig) -> Work:
    links, capsules = len(rig.parent), len(rig.capsule)
    rows = {
        "pose": links + 1, "frame": 12 * links, "twist": 6 * links, "goal": 6 * TERMS + 6,
        "pull": 16 * links, "capsule": 6 * capsules, "row": links, "cost": 1, "descent": links,
        "hessian": links**2, "factor": links**2, "step": links, "moved": links, "room": 2 * links,
        "stop": 2 * links, "weight": 2 * TERMS,
    }  # fmt: skip
    return Work(
        close=np.empty((capsules * (capsules + 1) // 2, 3), np.int64),
        row_links=np.zeros(links, np.int64),
        coupled=np.zeros(links, np.int64),
        columns=np.zeros((links, links + 1), np.int64),
        is_placed=np.zeros(capsules, bool),
        near=np.zeros(capsules, np.int64),
        **{name: scratch(count) for name, count in rows.items()},
    )


@inline
def turned(frame: np.ndarray, link: int, v: Vector) -> Vector:
    """A direction in a link's frame, in the world."""
    x, y, z = get3(frame, 12 * link), get3(frame, 12 * link + 3), get3(frame, 12 * link + 6)
    return plus(plus(times(x, v[0]), times(y, v[1])), times(z, v[2]))


@inline
def placed(frame: np.ndarray, link: int, point: Vector) -> Vector:
    return plus(get3(frame, 12 * link + 9), turned(frame, link, point))


@inline
def _rotated(v: Vector, axis: Vector, sin: Lanes, cos: Lanes) -> Vector:
    return plus(plus(times(v, cos), times(cross(axis, v), sin)), times(axis, dot(axis, v) * (1.0 - cos)))


@kernel
def forward(rig: Rig, work: Work) -> None:
    """Fill `frame` and `twist` from `pose`."""
    pose, frame, twist = work.pose, work.frame, work.twist
    work.is_placed[:] = False
    w, v = get(pose, 3), get3(pose, 4)
    shrink = 1.0 / sqrt(w * w + dot(v, v))
    w, v = w * shrink, times(v, shrink)
    put(pose, 3, w)
    put3(pose, 4, v)
    for i in range(3):
        unit = constant3(rig.axis, 3 * i)
        half = cross(v, unit)
        put3(frame, 12 * ROOT + 3 * i, plus(unit, times(plus(times(half, w), cross(v, half)), spread(2.0))))
        put3(twist, 6 * i + 3, unit)
        put3(twist, 6 * (i + 3), unit)
    for link in range(ROOT + 1, len(rig.parent)):
        parent = rig.parent[link]
        axis = turned(frame, parent, constant3(rig.axis, 3 * link))
        origin = placed(frame, parent, constant3(rig.offset, 3 * link))
        sin, cos = sin_cos(get(pose, link + 1))
        for at in (0, 3, 6):
            put3(frame, 12 * link + at, _rotated(get3(frame, 12 * parent + at), axis, sin, cos))
        put3(frame, 12 * link + 9, origin)
        put3(twist, 6 * link, axis)
        put3(twist, 6 * link + 3, cross(origin, axis))


@kernel
def advance(work: Work) -> None:
    """Add `step` to `pose`. The root turns about the world's axes."""
    pose, step = work.pose, work.step
    put3(pose, 0, plus(get3(pose, 0), get3(step, 0)))
    w, v, half = get(pose, 3), get3(pose, 4), times(get3(step, 3), spread(0.5))
    put(pose, 3, w - dot(half, v))
    put3(pose, 4, minus(plus(v, times(half, w)), cross(v, half)))
    for link in range(ROOT + 1, len(step)):
        angle = get(pose, link + 1) + get(step, link)
        put(pose, link + 1, min(max(angle, get(work.room, 2 * link)), get(work.room, 2 * link + 1)))
