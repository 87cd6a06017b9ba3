"""What the person who acts does, for each class. They face the origin from along x, and are right-handed.

A hand's goal is from its shoulder in arm lengths: towards the other person, outwards, and up.
"""

from collections.abc import Callable

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.body import OUTWARD, ease, lifted
from rapport.control.humanoid.reaction.choreography.figure import Dice, Figure

LEFT, RIGHT = 0, 1
Range = tuple[float, float]


class Act:
    """A script, as curves over the time `t` since the gesture began.

    `loose`, from 0 to 1, is how far a performer strays from the plain form: turned aside, or fidgeting.
    """

    def __init__(self, dice: Dice, t: np.ndarray, other_size: np.ndarray, loose: np.ndarray) -> None:
        self.dice, self.t, self.other_size, self.loose = dice, t, other_size, loose
        self.size = dice.between(0.93 - 0.13 * loose, 1.03 + 0.07 * loose)
        self.distance, self.lean, self.twist, self.shift = (np.zeros_like(t) for _ in range(4))
        self.turn = loose * dice.between(-1.0, 1.0) + np.zeros_like(t)
        self.moves: list[tuple[int, np.ndarray, np.ndarray]] = []
        self.kick: tuple[np.ndarray, np.ndarray] | None = None
        for side in (LEFT, RIGHT):
            resting = dice.chance(0.3 * loose) + np.zeros_like(t)
            self.hand(side, resting, (-0.35, 0.6), (-0.3, 0.3), (-0.85, -0.4))

    def rise(self, start: np.ndarray | float, seconds: np.ndarray) -> np.ndarray:
        return ease((self.t - start) / seconds)

    def pulse(self, start: np.ndarray | float, rise: Range, hold: Range) -> np.ndarray:
        up, stay = self.dice.between(*rise), self.dice.between(*hold)
        return self.rise(start, up) - self.rise(start + up + stay, up * self.dice.between(1.0, 1.4))

    def swing(self, low_hz: float, high_hz: float) -> np.ndarray:
        return np.sin(2 * np.pi * (self.t * self.dice.between(low_hz, high_hz) + self.dice.between(0, 1)))

    def walk(self, start: np.ndarray, end: np.ndarray, speed: Range, at: np.ndarray | float = 0.0) -> None:
        seconds = 0.45 + np.abs(end - start) / self.dice.between(*speed)
        share = np.clip((self.t - at) / seconds, 0, 1)
        self.distance = start + (end - start) * share**2 * (3 - 2 * share)

    def stand(self, low: float, high: float) -> None:
        self.distance += self.dice.between(low, high)

    def come_within(self, start: Range, end: Range) -> None:
        far = self.dice.between(start[0], start[1] - 0.25 * (1 - self.loose))
        self.walk(far, np.minimum(far, self.dice.between(*end)), (0.4, 0.9), self.dice.between(-0.3, 0.1))

    def hand(self, side: int, share: np.ndarray, *ranges: Range) -> np.ndarray:
        """Returns the goal, which can then be moved in place."""
        goal = self.dice.point(*ranges) + np.zeros((*self.t.shape, 3))
        self.moves.append((side, share, goal))
        return goal

    def put_into(self, share: np.ndarray, lean: Range, twist: Range, shift: Range = (0, 0.06)) -> None:
        for curve, limits in ((self.lean, lean), (self.twist, twist), (self.shift, shift)):
            curve += share * self.dice.between(*limits)

    def within_reach(self, goal: np.ndarray, above: float) -> None:
        """No higher than this many of the other person's arm lengths above their shoulder."""
        highest = (self.other_size * (1.42 + above * body.ARM_M) - 1.42 * self.size) / (
            body.ARM_M * self.size
        )
        goal[..., 2] = np.minimum(goal[..., 2], highest)

    def perform(self) -> np.ndarray:
        dice, frames, loose = self.dice, self.t.shape[1], self.loose
        course = np.exp(1j * loose * dice.between(-0.45, 0.45))
        path = self.distance[:, :1] + (self.distance - self.distance[:, :1]) * course
        figure = Figure(dice, self.size, 1.0, path, np.pi + self.turn)
        aim = -np.exp(1j * loose * dice.between(-0.3, 0.3))
        life = dice.drift(frames, 0.5, 3) * (0.3 + loose[..., None])
        lean = self.lean + 0.02 * life[..., 0] + loose * dice.between(-0.1, 0.1)
        figure.bend(lean, self.twist + 0.05 * life[..., 1], aim, self.shift + 0.01 * life[..., 2])
        hands = figure.hanging()
        for side, share, goal in self.moves:
            goal = lifted(aim * (goal[..., 0] + 1j * OUTWARD[side] * goal[..., 1]), goal[..., 2])
            # A hand goes round the shoulder, and not through it.
            arc = np.abs(goal - hands[:, :, side])[..., 2] ** 2 * 0.45 * share * (1 - share)
            hands[:, :, side] += (goal - hands[:, :, side]) * share[..., None] + lifted(aim * arc)
        hands += dice.drift(frames, 0.3, 2, 3) * (0.008 + 0.03 * loose[..., None, None])
        if self.kick:
            share, goal = self.kick
            foot = figure.ankles[:, :, RIGHT]
            end = lifted(figure.path + aim * (goal[..., 0] + 1j * goal[..., 1]), goal[..., 2])
            foot += (end - foot) * np.stack([share**2, share**2, share**0.8], axis=-1)
        return figure.joints(hands)


def handshake(act: Act) -> None:
    act.come_within((0.9, 1.6), (0.9, 1.35))
    out = act.pulse(0, (0.4, 0.9), (1.0, 2.4))
    goal = act.hand(RIGHT, out, (0.55, 0.88), (-0.35, 0.0), (-0.7, -0.3))
    goal[..., 2] += act.loose * act.dice.between(-0.1, 0.35)
    goal[..., 2] += (
        act.dice.between(0.02, 0.11) * act.swing(1.6, 2.8) * act.rise(0.8, act.dice.between(0.2, 0.6))
    )
    act.put_into(out, (0, 0.28), (0, 0.55))


def handover(act: Act) -> None:
    act.come_within((0.9, 1.75), (0.95, 1.55))
    out, both = act.pulse(0, (0.45, 1.0), (0.4, 1.4)), act.dice.chance(0.15)
    held = act.dice.chance(0.5 * act.loose) * (1 - act.rise(1.0, act.dice.between(0.8, 1.5)))
    for side, share in ((RIGHT, 1), (LEFT, both)):
        act.hand(side, held * share, (0.2, 0.55), (-0.3, 0.1), (-0.65, -0.3))
        act.hand(side, out * share, (0.7, 0.98), (-0.3, 0.1), (-0.6, -0.12))
    act.put_into(out, (0, 0.3), (0, 0.55), (0, 0.1))


def high_five(act: Act) -> None:
    act.come_within((0.9, 1.5), (0.8, 1.1))
    up = act.pulse(0, (0.45, 0.8), (1.0, 1.7))
    goal = act.hand(RIGHT, up, (0.4, 0.52), (-0.15, 0.1), (0.3, 0.65))
    goal[..., 0] += 0.25 * act.rise(act.dice.between(0.6, 1.0), act.dice.between(0.25, 0.5))
    act.within_reach(goal, 0.55)
    act.put_into(up, (0, 0.12), (0, 0.3))


def fist_bump(act: Act) -> None:
    act.come_within((0.9, 1.5), (0.85, 1.2))
    up = act.pulse(0, (0.4, 0.7), (1.1, 1.7))
    goal = act.hand(RIGHT, up, (0.45, 0.58), (-0.25, -0.05), (-0.25, -0.05))
    goal[..., 0] += 0.3 * act.rise(act.dice.between(0.6, 0.9), act.dice.between(0.35, 0.6))
    act.within_reach(goal, 0.3)
    act.put_into(up, (0, 0.1), (0, 0.3))


def wave(act: Act) -> None:
    act.stand(1.2, 2.4)
    goal = act.hand(RIGHT, act.pulse(0, (0.4, 0.8), (1.3, 2.4)), (0.2, 0.4), (0.3, 0.45), (0.2, 0.6))
    goal[..., 1] += act.dice.between(0.15, 0.28) * act.swing(1.4, 2.4)


def bow(act: Act) -> None:
    act.stand(1.4, 2.2)
    act.put_into(act.pulse(0, (0.6, 1.1), (0.4, 1.2)), (0.45, 1.0), (0, 0), (0, 0))


def hug(act: Act) -> None:
    dice = act.dice
    start = dice.between(0.65 + 0.3 * (1 - act.loose), 1.5)
    end = np.minimum(start - 0.05, dice.between(0.5 - 0.4 * act.loose, 0.55 + 0.25 * act.loose))
    act.walk(start, end, (0.5, 1.1), dice.between(-0.2, 0.3))
    act.turn *= 0.6
    out = act.pulse(0, (0.4, 0.9), (1.4, 2.4))
    closed = out * act.rise((start - end) * 0.9 + 0.2, dice.between(0.4, 0.8))
    for side in (LEFT, RIGHT):
        act.hand(side, out, (0.2, 0.65), (0.3, 0.8), (-0.75, 0.25))
        act.within_reach(act.hand(side, closed, (0.5, 0.8), (-0.1, 0.35), (-0.7, 0.2)), 0.2)
    act.put_into(closed, (0, 0.18), (-0.2, 0.2))


def push(act: Act) -> None:
    dice = act.dice
    start, at = dice.between(0.7, 1.4), dice.between(0.0, 0.6)
    act.walk(start, np.minimum(start - 0.1, dice.between(0.3, 0.85)), (0.5, 1.4), dice.between(-0.3, 0.2))
    ready = act.pulse(-0.1, (0.3, 0.6), (0.6, 1.0)) * dice.chance(0.7)
    out, both = act.pulse(at, (0.3, 0.75), (0.1, 0.8)), dice.chance(1 - 0.4 * act.loose)
    for side, share in ((RIGHT, 1), (LEFT, np.maximum(both, dice.between(-0.5, 0.8)).clip(0))):
        act.hand(side, ready * share, (0.3, 0.8), (-0.2, 0.35), (-0.65, 0.0))
        act.hand(side, out * share, (0.75, 1.0), (-0.25, 0.3), (-0.5, 0.15))
    act.put_into(out, (0.0, 0.35), (-0.3, 0.3), (0, 0.12))
    act.put_into(out * ~both, (0, 0), (0, 0.7), (0, 0))


def punch(act: Act) -> None:
    dice = act.dice
    start, at = dice.between(0.85, 1.6), dice.between(0.05, 0.55)
    act.walk(start, np.maximum(start - dice.between(0, 0.5), 0.65), (0.6, 1.4), dice.between(-0.2, 0.3))
    guard = dice.chance(0.5) * act.pulse(dice.between(-1.0, 0), (0.3, 0.5), (1.4, 2.2))
    for side in (LEFT, RIGHT):
        act.hand(side, guard, (0.25, 0.65), (-0.3, 0.15), (-0.55, 0.15))
    back, out = act.pulse(-0.15, (0.2, 0.5), (0.2, 0.5)), act.pulse(at, (0.25, 0.55), (0.0, 0.45))
    act.hand(RIGHT, back, (-0.2, 0.55), (0.0, 0.7), (-0.5, 0.45))
    act.hand(RIGHT, out, (0.75, 1.0), (-0.55, 0.2), (-0.25, 0.55))
    act.hand(LEFT, out * dice.chance(0.4), (-0.4, 0.3), (-0.3, 0.3), (-0.9, -0.3))
    act.put_into(back * (1 - out), (-0.1, 0.15), (-0.7, 0.0), (-0.04, 0.02))
    act.put_into(out, (0.0, 0.35), (0.2, 1.0), (0, 0.14))
    # The hips go round with the blow.
    act.turn = 0.6 * act.turn + act.loose * (dice.between(0, 1.4) * out - dice.between(0, 0.7))


def kick(act: Act) -> None:
    dice = act.dice
    start, step = dice.between(0.9, 1.8), dice.chance(0.4) * dice.between(0.1, 0.45)
    act.walk(start, start - step, (0.7, 1.4), -0.3)
    out = np.maximum(act.pulse(step * dice.between(0.6, 1.4), (0.3, 0.65), (0.0, 0.15)), 0)
    act.kick = out, dice.point((0.45, 0.85), (-0.25, 0.15), (0.2, 1.0))
    for side in (LEFT, RIGHT):
        guard = dice.chance(0.35) * act.pulse(dice.between(-1.0, 0), (0.3, 0.5), (1.2, 2.0))
        act.hand(side, guard, (0.2, 0.55), (-0.3, 0.2), (-0.6, 0.1))
        act.hand(side, out * dice.between(0, 1) * dice.chance(0.6), (-0.5, 0.6), (0, 0.6), (-0.8, -0.1))
    act.put_into(out, (-0.4, 0.05), (-0.4, 0.6), (0, 0.18))


def approach(act: Act) -> None:
    start = act.dice.between(1.1, 1.9) + act.dice.chance(0.2) * act.dice.between(0, 1.5)
    act.walk(start, act.dice.between(0.3, 0.95), (0.4, 1.1), -0.15)
    act.turn *= 1 + 0.8 * act.dice.chance(0.2)


def depart(act: Act) -> None:
    dice = act.dice
    start = dice.between(0.4, 0.9) + dice.chance(0.25) * dice.between(0, 0.8)
    act.walk(start, start + dice.between(0.4, 2.0), (0.3, 1.0), -0.15)
    away = dice.chance(0.75) * np.sign(dice.between(-1, 1)) * np.pi
    begun = act.loose * dice.between(0.2, 1.0)
    act.turn = 0.5 * act.turn + away * (begun + (1 - begun) * act.rise(-0.2, dice.between(0.8, 1.4)))


def point(act: Act) -> None:
    dice = act.dice
    act.stand(0.7, 1.5)
    out = act.pulse(0, (0.4, 0.9), (0.6, 2.0))
    around = dice.between(0.9 - 1.9 * act.loose, 1.6 + 1.3 * act.loose)
    up = dice.between(0.0, 0.4 + 0.8 * act.loose) + 0.3 * (np.abs(around) < 0.6)
    act.hand(RIGHT, out, (0, 0), (0, 0), (0, 0))[:] = lifted(np.exp(1j * around) * np.cos(up), np.sin(up))
    act.turn -= 0.6 * around * act.loose
    act.put_into(out, (-0.08, 0.08), (-0.4, 0.2), (0, 0))


def idle(act: Act) -> None:
    act.stand(0.6, 2.6)
    fidget = act.dice.chance(0.3) * act.pulse(act.dice.between(0, 2), (0.6, 1.2), (0.2, 1.5))
    act.hand(RIGHT, fidget, (0.1, 0.35), (-0.4, 0.1), (-0.7, -0.3))


SCRIPTS: dict[str, Callable[[Act], None]] = {
    script.__name__: script
    for script in (
        handshake, high_five, fist_bump, wave, bow, hug, handover, point,
        push, punch, kick, approach, depart, idle,
    )
}  # fmt: skip
