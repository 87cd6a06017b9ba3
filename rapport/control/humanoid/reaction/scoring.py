"""The search's filters and costs, in human space and in robot space. Lower is better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from rapport.control.humanoid.reaction import body, features
from rapport.control.humanoid.reaction.embodiment import STRIDE, WINDOW_FRAMES, Reactions, trunk_of
from rapport.control.humanoid.reaction.generator import Situation
from rapport.control.humanoid.reaction.kinds import BLOWS, HAND_CONTACTS, family, hands_may_meet
from rapport.control.humanoid.reaction.networks import Networks
from rapport.control.humanoid.reaction.pairs import resampled
from rapport.control.humanoid.reaction.partner import forecast, latest

CLASS_FLOOR = 0.1
"""The least probability of the class, as a share of the likeliest candidate's that is otherwise valid."""
# Weights, beside the feasibility cost's 1. Those of distances are for a metre.
CLASS, SMOOTHNESS, COLLISION, CONTACT = 0.05, 0.002, 1.0, 0.5
PALM, RETREAT, CROWDING, LEANING = 2.5, 3.0, 4.0, 5.0
MOST_LEAN = 0.1
"""How far a standard person's pelvis may be from over their feet at no cost, in metres."""
SAFE_FROM_BLOW_M, ROOM_M, ROOM_IN_HUG_M = 2.1, 0.55, 0.42
# A hand sets out for the partner's from this far, is fully on it from this near, and stops this short of it.
MEETING_M, HAND_M = (0.42, 0.22), 0.03
FASTEST_M_S = 6.0
_BONES_M = np.array([body.UPPER_ARM_M, body.FOREARM_M, body.THIGH_M, body.SHIN_M])[:, None]
_NOW = body.HISTORY - 1
_ENDS = [body.WRIST, body.ANKLE]


@dataclass(frozen=True)
class Scene:
    """One window's facts that are the same for every candidate. Lengths are real metres."""

    situation: Situation
    size: float
    """The robot's, relative to the standard person."""
    past: Reactions
    """The committed frames, as a batch of one."""
    history: np.ndarray
    """The robot's qpos through the window's history."""
    droop: np.ndarray
    """For each side: how far the real palm falls short of the planned one."""

    @cached_property
    def partner(self) -> np.ndarray:
        return forecast(self.situation.partner * self.size)

    @cached_property
    def trunk(self) -> np.ndarray:
        return trunk_of(resampled(self.partner, 1, np.arange(WINDOW_FRAMES) / STRIDE))

    @cached_property
    def towards(self) -> np.ndarray:
        return body.bearing(body.place(self.situation.partner[-1]) - body.place(self.situation.own[-1]))

    @cached_property
    def offer(self) -> tuple[np.ndarray, float]:
        """The path of the hand that the partner holds out, and from 0 to 1 how clearly they do."""
        out, offered = body.offered_hand(latest(self.situation.partner, 2), -self.towards)
        side = out.mean(axis=0).argmax()
        return self.partner[:, body.WRIST, side], offered[-1, side] * hands_may_meet(self.situation.kind)

    def with_hands(self, futures: np.ndarray) -> Reactions:
        """Whole windows, in which a hand that comes near the partner's goes all the way to it."""
        past, count = self.past[:, -body.HISTORY :], len(futures)
        poses = np.concatenate([np.repeat(past.poses, count, axis=0), futures], axis=1)
        hand, offered = self.offer
        gaps = body.length(poses[:, :, body.WRIST] * self.size - hand[:, None])
        nearer = (gaps.sum(axis=1) - past.reach[0, -1]).argmin(axis=1)[:, None, None] == np.arange(2)
        reach = body.ease((MEETING_M[0] - gaps) / (MEETING_M[0] - MEETING_M[1])) * nearer * offered
        reach[:, : body.HISTORY] = past.reach
        for frame in range(body.HISTORY, reach.shape[1]):
            reach[:, frame] = reach[:, frame - 1] + np.clip(reach[:, frame] - reach[:, frame - 1], -0.25, 0.4)
        hands = np.tile(hand[:, None] - body.lifted(self.towards * HAND_M) + self.droop, (count, 1, 1, 1))
        hands[:, : body.HISTORY] = np.where(past.reach[..., None] > 0, past.hands, hands[:, : body.HISTORY])
        return Reactions(poses, reach, hands)

    def hand_gap(self, hands: np.ndarray) -> np.ndarray:
        """The mean distance of each candidate's nearer hand from one that is held out for it."""
        hand, offered = self.offer
        gaps = body.length(hands - hand[:, None])[:, body.HISTORY :].min(axis=-1)
        return gaps.mean(axis=1) * offered * (self.situation.kind in HAND_CONTACTS)


def human_faults(scene: Scene, poses: np.ndarray) -> list[str]:
    """For each window, why no person would move so, or nothing."""
    bones = body.length(poses[:, :, [1, 2, 4, 5]] - poses[:, :, [0, 1, 3, 4]])
    rates = np.diff(poses, axis=1) * body.FPS
    failed = {
        "a limb changes its length": np.abs(bones / _BONES_M - 1) > 0.3,
        "faster than a person": body.length(rates) > FASTEST_M_S,
        "under the floor": poses[..., 2] < -0.02,
        "it strikes at the person": _strikes(scene, poses, rates),
    }
    flags = {fault: frames.reshape(len(poses), -1).any(axis=1) for fault, frames in failed.items()}
    return [next((fault for fault in flags if flags[fault][index]), "") for index in range(len(poses))]


def _strikes(scene: Scene, poses: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """A hand or foot that lands fast on the partner's trunk or, after a blow, is so much as thrown their way."""
    ends = poses[:, body.HISTORY :, _ENDS]
    closing = (body.on_floor(rates[:, :, _ENDS]) * np.conj(scene.towards)).real
    gaps = body.gap_to_trunk(ends.reshape(*ends.shape[:2], 4, 3) * scene.size, scene.partner[body.HISTORY :])
    lands = (gaps.reshape(ends.shape[:-1]) < 0.15) & (closing[:, _NOW:] > 2.0)
    if scene.situation.kind not in BLOWS:
        return lands
    out = (
        (body.on_floor(ends) - body.place(poses[:, body.HISTORY :])[..., None, None]) * np.conj(scene.towards)
    ).real
    return lands | ((out > 0.4) & (closing[:, _NOW:] > np.maximum(0.7, closing[:, :_NOW] + 0.3)))


def class_probability(scene: Scene, poses: np.ndarray, networks: Networks) -> np.ndarray:
    """That each candidate is a fitting answer to the class, or to another of its family."""
    situation = scene.situation
    futures = features.future(poses[:, : body.HISTORY], poses[:, body.HISTORY :])
    with torch.inference_mode():
        every = networks.scorer(situation.context(), torch.from_numpy(futures)).softmax(dim=1).numpy()
    return every[:, :-1] @ [family(kind) == family(situation.kind) for kind in networks.classes]


def human_costs(scene: Scene, poses: np.ndarray, probability: np.ndarray) -> dict[str, np.ndarray]:
    before = np.repeat(scene.past.poses[:, -body.HISTORY - 1, None], len(poses), axis=0)
    jerk = body.length(np.diff(np.concatenate([before, poses], axis=1), 3, axis=1)) * body.FPS**3
    real = poses[:, body.HISTORY :] * scene.size
    gaps = body.gap_to_trunk(real.reshape(*real.shape[:2], -1, 3), scene.partner[body.HISTORY :])
    return {
        "class": -CLASS * np.log(probability + 1e-3),
        "smoothness": SMOOTHNESS * np.sqrt(np.mean(jerk**2, axis=(1, 2, 3))),
        "collision": COLLISION * np.maximum(0.17 - gaps.min(axis=-1), 0).mean(axis=1),
        "contact": CONTACT * scene.hand_gap(poses[:, :, body.WRIST] * scene.size),
    }


def interaction_cost(scene: Scene, palms: np.ndarray, root: np.ndarray, feet: np.ndarray) -> np.ndarray:
    """From where the robot's own palms, pelvis and feet go: candidates × the search's frames."""
    kind, coming = scene.situation.kind, scene.partner[body.HISTORY :]
    theirs = body.on_floor(np.array([body.middle(coming), body.middle(coming, body.SHOULDER)]))
    pelvis, stance = (
        body.on_floor(root[:, body.HISTORY :]),
        body.on_floor(feet[:, body.HISTORY :].mean(axis=2)),
    )
    apart, stepped = (np.abs(place[:, None] - theirs).min(axis=1) for place in (pelvis, stance))
    cost = CROWDING * np.maximum((ROOM_IN_HUG_M if kind == "hug" else ROOM_M) - apart, 0)
    cost += LEANING * np.maximum(np.abs(pelvis - stance) - MOST_LEAN * scene.size, 0)
    if kind in BLOWS:  # leaning back would be cheaper than stepping, and ends in a fall
        cost += RETREAT * np.maximum(SAFE_FROM_BLOW_M - stepped, 0)
    return cost.mean(axis=1) + PALM * scene.hand_gap(palms)
