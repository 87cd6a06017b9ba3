"""One Gauss-Newton step for a block of frames: the cost's slope and curvature, and the step within limits."""

import numpy as np

from rapport.control.humanoid.solver.contacts import ramp
from rapport.control.humanoid.solver.kinematics import Work, placed, turned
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
    if_less,
    inline,
    kernel,
    lowest_bit,
    minus,
    plus,
    put,
    put3,
    spread,
    sqrt,
    times,
)
from rapport.control.humanoid.solver.rig import POINTS, ROOT, TERMS, Rig

LONGEST_STEP = 0.7
# A joint is eased off its limit over this angle, so that it does not stop dead.
LIMIT_SOFT_RAD = 0.15
_STOP_STIFFNESS = 1e5
_STOP_TOLERANCE = 2e-3

# The rows of a link's `pull`.
_MASS, _MOMENT, _DIAGONAL, _OFF_DIAGONAL, _TORQUE, _FORCE = 0, 1, 4, 7, 10, 13


@inline
def _bump3(rows: np.ndarray, row: int, v: Vector) -> None:
    put3(rows, row, plus(get3(rows, row), v))


@inline
def _add_lever(pull: np.ndarray, at: int, v: Vector, weight: Lanes, force: Vector) -> None:
    w = times(v, weight)
    xx, yy, zz = w[0] * v[0], w[1] * v[1], w[2] * v[2]
    _bump3(pull, at + _DIAGONAL, (yy + zz, xx + zz, xx + yy))
    _bump3(pull, at + _OFF_DIAGONAL, (w[1] * v[2], w[0] * v[2], w[0] * v[1]))
    _bump3(pull, at + _TORQUE, cross(v, force))


@kernel
def _gather_terms(rig: Rig, work: Work) -> None:
    """A point's goal pulls like a spring on a point mass. A direction's pulls as hard as the goal is long."""
    pull, root, cost = work.pull, get3(work.pose, 0), spread(0.0)
    for row in range(len(pull)):
        put(pull, row, spread(0.0))
    for term in range(2 * TERMS):
        weight = get(work.weight, term)
        if not any_less(0.0, weight):
            continue
        link, vector, goal = (
            rig.term_link.flat[term],
            constant3(rig.term_vector, 3 * term),
            get3(work.goal, 3 * term),
        )
        if term < 2 * POINTS:
            point = placed(work.frame, link, vector)
            error = minus(minus(goal, root), point)
            cost += 0.5 * weight * dot(error, error)
            _add_lever(pull, 16 * link, point, weight, times(error, weight))
            bump(pull, 16 * link + _MASS, weight)
            _bump3(pull, 16 * link + _MOMENT, times(point, weight))
            _bump3(pull, 16 * link + _FORCE, times(error, weight))
        else:
            direction, length = turned(work.frame, link, vector), sqrt(dot(goal, goal))
            cost += weight * (length - dot(goal, direction))
            _add_lever(pull, 16 * link, direction, weight * length, times(goal, weight))
    put(work.cost, 0, cost)


@kernel
def linearise(rig: Rig, work: Work) -> None:
    """Fill `cost`, `descent` and `hessian` from the terms, by the composite-rigid-body algorithm."""
    _gather_terms(rig, work)
    links, pull, twist = len(rig.parent), work.pull, work.twist
    for link in range(links - 1, -1, -1):
        at, parent = 16 * link, rig.parent[link]
        spin, slide = get3(twist, 6 * link), get3(twist, 6 * link + 3)
        moment, d, o = get3(pull, at + _MOMENT), get3(pull, at + _DIAGONAL), get3(pull, at + _OFF_DIAGONAL)
        linear = plus(times(slide, get(pull, at + _MASS)), cross(spin, moment))
        angular = plus(
            cross(moment, slide),
            (
                d[0] * spin[0] - o[2] * spin[1] - o[1] * spin[2],
                d[1] * spin[1] - o[2] * spin[0] - o[0] * spin[2],
                d[2] * spin[2] - o[1] * spin[0] - o[0] * spin[1],
            ),
        )
        put(work.descent, link, dot(spin, get3(pull, at + _TORQUE)) + dot(slide, get3(pull, at + _FORCE)))
        # Contacts and elimination leave entries outside the tree, which must be zero again.
        for n in range(1, work.columns[link, 0] + 1):
            put(work.hessian, link * links + work.columns[link, n], spread(0.0))
        above, coupled = link, 0
        while above >= 0:
            entry = dot(get3(twist, 6 * above), angular) + dot(get3(twist, 6 * above + 3), linear)
            put(work.hessian, link * links + above, entry)
            coupled |= 1 << above
            above = rig.parent[above]
        work.coupled[link] = coupled ^ (1 << link)
        if parent >= 0:
            for row in range(16):
                bump(pull, 16 * parent + row, get(pull, at + row))


@kernel
def add_priors(rig: Rig, work: Work, stay: float, relax: float, ease: float, damping: float) -> None:
    """Each joint's own costs: for leaving where the round began, its neutral angle, and nearing a limit."""
    links = len(rig.parent)
    for link in range(links):
        moved = get(work.moved, link)
        cost, force, stiffness = 0.5 * stay * moved * moved, -stay * moved, spread(stay + damping)
        if link > ROOT:
            angle = get(work.pose, link + 1)
            off = rig.neutral[link] - angle
            soft = min(LIMIT_SOFT_RAD, 0.2 * (rig.bounds[link, 1] - rig.bounds[link, 0]) + 1e-3)
            low = ramp(rig.bounds[link, 0] + soft - angle, soft)
            high = ramp(angle - (rig.bounds[link, 1] - soft), soft)
            cost += 0.5 * relax * off * off + ease * (low[0] + high[0])
            force += relax * off + ease * (low[1] - high[1])
            stiffness += relax + ease * (low[2] + high[2])
        bump(work.cost, 0, cost)
        bump(work.descent, link, force)
        bump(work.hessian, link * links + link, stiffness)


@kernel
def _list_columns(work: Work) -> None:
    """Eliminating a row couples all of its columns, which the last of them passes on in its turn."""
    for k in range(len(work.step) - 1, -1, -1):
        bits, count = work.coupled[k], 0
        while bits:
            count += 1
            work.columns[k, count] = lowest_bit(bits)
            bits &= bits - 1
        work.columns[k, 0] = count
        if count:
            last = work.columns[k, count]
            work.coupled[last] |= work.coupled[k] ^ (1 << last)


@kernel
def _eliminate(work: Work) -> None:
    """Solve for `step`, from the leaves to the root, so that limbs which do not touch stay uncoupled."""
    links, factor, step, row = len(work.step), work.factor, work.step, work.row
    for k in range(links):
        columns, stiffness = work.columns[k], get(work.stop, 2 * k)
        for n in range(1, columns[0] + 1):
            put(factor, k * links + columns[n], get(work.hessian, k * links + columns[n]))
        put(factor, k * links + k, get(work.hessian, k * links + k) + stiffness)
        put(step, k, get(work.descent, k) + stiffness * get(work.stop, 2 * k + 1))
    for k in range(links - 1, -1, -1):
        columns, inverse = work.columns[k], 1.0 / max(get(factor, k * links + k), 1e-4)
        share = get(step, k) * inverse
        put(step, k, share)
        for m in range(1, columns[0] + 1):
            i = columns[m]
            entry = get(factor, k * links + i)
            put(row, m, entry)
            ratio = entry * inverse
            put(factor, k * links + i, ratio)
            put(step, i, get(step, i) - entry * share)
            for n in range(1, m + 1):
                at = i * links + columns[n]
                put(factor, at, get(factor, at) - ratio * get(row, n))
    for k in range(links):
        columns, total = work.columns[k], get(step, k)
        for n in range(1, columns[0] + 1):
            total -= get(factor, k * links + columns[n]) * get(step, columns[n])
        put(step, k, total)


@kernel
def find_step(work: Work, tries: int) -> Lanes:
    """A joint that would pass a limit is stopped there, and the others are solved again to make up for it.

    Returns the size of the step's largest part.
    """
    links, step, stop = len(work.step), work.step, work.stop
    for row in range(len(stop)):
        put(stop, row, spread(0.0))
    _list_columns(work)
    for _ in range(tries):
        _eliminate(work)
        worst = spread(0.0)
        for link in range(ROOT + 1, links):
            angle, wanted = get(work.pose, link + 1), get(step, link)
            allowed = min(max(wanted, get(work.room, 2 * link) - angle), get(work.room, 2 * link + 1) - angle)
            excess = max(wanted - allowed, allowed - wanted)
            worst = max(worst, excess)
            put(stop, 2 * link, if_less(_STOP_TOLERANCE, excess, _STOP_STIFFNESS, get(stop, 2 * link)))
            put(stop, 2 * link + 1, if_less(_STOP_TOLERANCE, excess, allowed, get(stop, 2 * link + 1)))
        if not any_less(_STOP_TOLERANCE, worst):
            break
    longest = spread(0.0)
    for link in range(links):
        longest = max(longest, max(get(step, link), 0.0 - get(step, link)))
    shrink = LONGEST_STEP / max(longest, LONGEST_STEP)
    for link in range(links):
        put(step, link, get(step, link) * shrink)
        bump(work.moved, link, get(step, link))
    return longest
