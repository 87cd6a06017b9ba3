"""What the other person does about it, from the origin. They go by what they have seen, and what they take it for."""

import numpy as np

from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.body import OUTWARD, bearing, ease, length, lifted, on_floor
from rapport.control.humanoid.reaction.choreography.figure import LEAD_S, RATE, Dice, Figure, follow
from rapport.control.humanoid.reaction.kinds import BLOWS, HAND_CONTACTS, KINDS


class Response:
    def __init__(self, dice: Dice, actor: np.ndarray, belief: np.ndarray, size: np.ndarray) -> None:
        """`belief` is, for each frame, the index in `KINDS` of the class that is being answered."""
        self.dice, self.actor, self.belief, self.size = dice, actor, belief, size
        self.their_size = np.median(body.span(actor), axis=1, keepdims=True) / body.SPAN_M
        self.them = body.place(actor)
        self.hands = actor[:, :, body.WRIST] - actor[:, :, body.SHOULDER]
        self.hands /= (body.ARM_M * self.their_size)[..., None, None]
        out, offer = body.offered_hand(actor, -bearing(self.them))
        self.their_side = follow(out[..., 1] - out[..., 0], np.full_like(size, 0.1)) > 0
        self.offer = offer.max(axis=-1) * self.takes_it_for(*HAND_CONTACTS)
        self.their_hand = self._theirs(actor[:, :, body.WRIST], self.their_side)
        spread = ease((length(self.hands - [0, 0, -1]).max(axis=-1) - 0.45) / 0.3)
        self.embrace = spread * self.takes_it_for("hug")

    def takes_it_for(self, *kinds: str) -> np.ndarray:
        return np.isin(self.belief, [KINDS.index(kind) for kind in kinds if kind in KINDS])

    @staticmethod
    def _theirs(hands: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.where(right[..., None], hands[:, :, 1], hands[:, :, 0])

    def perform(self) -> np.ndarray:
        dice, size, frames = self.dice, self.size, self.belief.shape[1]
        figure = Figure(dice, size, 0.0, *self._travel())
        aim, ahead = bearing(self.them - figure.path), np.conj(figure.ahead)
        mine = self._hand_for_contact(figure)
        short = np.abs(on_floor(self.their_hand) - figure.path) / size - dice.between(0.4, 0.55)
        spine = body.middle(self.actor, body.SHOULDER) - body.middle(self.actor)
        bowed = ease((np.abs(on_floor(spine)) / length(spine) - 0.15) / 0.2) * self.takes_it_for("bow")
        lean = (
            self.offer * np.clip(1.5 * short, 0, dice.between(0.2, 0.4))
            + bowed * dice.between(0.35, 0.6)
            - self.takes_it_for(*BLOWS) * dice.between(-0.03, 0.1)
        )
        pointed, pointing = self._pointing(aim)
        twist = (
            np.clip(np.angle(aim * ahead), -0.5, 0.5) * dice.between(0.2, 0.7)
            + self.offer * (mine[..., 1] - mine[..., 0]) * dice.between(0.1, 0.45)
            + pointing * np.clip(np.angle(on_floor(pointed) * ahead), -1, 1) * dice.between(0.15, 0.45)
        )
        life, lag = dice.drift(frames, 0.6, 2), dice.between(0.22, 0.4)
        figure.bend(
            follow(lean, lag) + 0.01 * life[..., 0],
            follow(twist, lag) + 0.02 * life[..., 1],
            figure.ahead,
            follow(self.offer * np.clip(0.3 * short, 0, 0.05) * size, lag),
        )
        rest = figure.hanging()
        hands = rest.copy()
        for share, goal in self._arm_goals(figure, mine, aim, pointed, pointing):
            hands += (goal / np.maximum(length(goal) / 0.98, 1)[..., None] - hands) * share[..., None]
        moved = hands - rest
        moved[:, : round(LEAD_S * RATE)] = 0
        moved = follow(moved, dice.between(0.18, 0.36))
        # On its way up a hand passes in front of the shoulder.
        hands = rest + moved
        hands += lifted(figure.chest[..., None] * 0.35 * ease((0.65 - length(hands)) / 0.5))
        return figure.joints(hands)

    def _travel(self) -> tuple[np.ndarray, np.ndarray]:
        """Give way to someone who comes too close, go to a hand that is out of reach, and turn to face them."""
        dice, size, theirs = self.dice, self.size, self.their_size
        blow, hug = self.takes_it_for(*BLOWS), self.takes_it_for("hug")
        both = (size + theirs) / 2
        room = np.where(hug, dice.between(0.45, 0.55) * both, dice.between(0.58, 0.72) * both)
        room = np.where(blow, dice.between(2.15, 2.45) * theirs, room)
        reach, keen = dice.between(0.45, 0.6) * size, dice.between(2.0, 4.0)[:, 0]
        back, forth = (dice.between(0.6, 1.0) * size)[:, 0], (dice.between(0.35, 0.7) * size)[:, 0]
        chest = on_floor(body.middle(self.actor, body.SHOULDER))
        pace = follow(np.diff(chest, axis=1, prepend=chest[:, :1]) * RATE, np.full_like(size, 0.08))
        veer, quick = np.exp(1j * dice.between(-0.25, 0.25))[:, 0], dice.between(0.28, 0.42)[:, 0]
        path = np.zeros(blow.shape, complex)
        yaw = np.zeros(blow.shape) + dice.between(-0.7, 0.7) * dice.between(0, 1) ** 2
        urge, speed = np.zeros((2, len(path)), complex)
        spin, turning = np.zeros(len(path)), np.zeros(len(path), bool)
        for t in range(round(LEAD_S * RATE), blow.shape[1]):
            here = path[:, t - 1]
            aim = bearing(self.them[:, t] - here)
            closing = np.maximum(-(pace[:, t] * np.conj(aim)).real, 0)
            spare = np.minimum(np.abs(self.them[:, t] - here), np.abs(chest[:, t] - here)) - room[:, t]
            spare -= 0.55 * closing
            short = np.abs(on_floor(self.their_hand[:, t]) - here) - reach[:, 0]
            wanted = np.maximum(self.offer[:, t] * (short - 0.05), self.embrace[:, t] * (spare - 0.25))
            advance = np.clip(keen * np.minimum(wanted, spare), 0, forth) * (spare < 1.5)
            retreat = np.clip(-keen * spare, 0, np.maximum(back, np.minimum(closing, 1.2 * size[:, 0])))
            startled = quick + 0.15 * blow[:, t]
            urge += startled * (aim * (advance - retreat * veer) - urge)
            speed += startled * (urge - speed)
            off = np.angle(aim * np.exp(-1j * yaw[:, t - 1]))
            turning = np.abs(off) > np.where(turning | (np.abs(speed) > 0.1), 0.1, 0.55)
            spin += 0.25 * (np.clip(2 * off, -0.9, 0.9) * turning - spin)
            path[:, t], yaw[:, t] = here + speed / RATE, yaw[:, t - 1] + spin / RATE
        return path, yaw

    def _hand_for_contact(self, figure: Figure) -> np.ndarray:
        """A handshake takes the same hand as theirs. Anything else may take the one on that side."""
        across = self.takes_it_for("handshake") | self.dice.chance(0.6)
        aside = ((on_floor(self.their_hand) - figure.path) * np.conj(figure.ahead)).imag / self.size
        first = (self.offer > 0.5).argmax(axis=1)[:, None]
        aside = np.take_along_axis(aside, first, axis=1)
        right = np.where(self.their_side == across, aside < 0.3, aside < -0.3)
        return np.stack([~right, right], axis=-1).astype(float)

    def _pointing(self, aim: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where they point, and whether they do. Being pointed at is no reason to point back."""
        pointed = self._theirs(self.hands, self.hands[:, :, 1, 2] > self.hands[:, :, 0, 2])
        aside = ease(((bearing(on_floor(pointed)) * np.conj(aim)).real + 0.8) / 0.3)
        return pointed, ease((pointed[..., 2] + 0.5) / 0.3) * aside * self.takes_it_for("point")

    def _arm_goals(
        self, figure: Figure, mine: np.ndarray, aim: np.ndarray, pointed: np.ndarray, pointing: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each gesture, how much each hand is in it and where the hand goes."""
        dice, chest = self.dice, figure.chest[..., None]
        t = np.arange(aim.shape[1]) / RATE

        def held(*ranges: tuple[float, float], out: np.ndarray | float = 0.0) -> np.ndarray:
            goal = dice.point(*ranges)[:, :, None]
            return lifted(chest * (goal[..., 0] + 1j * OUTWARD * (goal[..., 1] + out)), goal[..., 2])

        meet = (self.their_hand - lifted(aim * 0.08 * self.size))[:, :, None]
        raised = ease((self.hands[..., 2].max(axis=-1) + 0.5) / 0.4) * self.takes_it_for("wave")
        waving = np.sin(2 * np.pi * (t * dice.between(1.1, 1.5) + dice.between(0, 1)))[..., None]
        right = dice.chance(0.8)
        near = ease((0.95 - np.abs(self.them - figure.path) / self.their_size) / 0.35)
        beside = (on_floor(pointed)[..., None] * np.conj(chest)).imag * OUTWARD > 0
        bearings = np.clip(np.angle(on_floor(pointed)[..., None] * np.conj(chest)), -1.2, 1.2)
        up = np.clip(pointed[..., 2:], -0.1, 0.4)
        guard = self.takes_it_for(*BLOWS) * dice.chance(0.5) * dice.between(0.5, 1)
        return [
            (self.offer[..., None] * mine, (meet - figure.shoulders) / figure.arm_m),
            (
                raised[..., None] * np.stack([~right, right], axis=-1),
                held((0.4, 0.5), (0.35, 0.45), (0.15, 0.45), out=0.55 * waving),
            ),
            (self.embrace[..., None], held((0.5, 0.65), (0.5, 0.7), (-0.35, 0.0))),
            ((self.embrace * near)[..., None], held((0.78, 0.9), (0.12, 0.25), (-0.3, 0.0))),
            (pointing[..., None] * beside, lifted(chest * np.exp(1j * bearings), up)),
            (guard[..., None], held((0.35, 0.45), (0.05, 0.2), (-0.65, -0.4))),
        ]
