"""Futures made to fit a history: feet that stay put, soft joins, and the safe stance."""

import numpy as np

from rapport.control.humanoid.reaction import body

_SETTLING = 6.0
_TIMES = np.arange(1, body.FUTURE + 1)[:, None, None, None] / body.FPS
_LEG_M = 0.992 * (body.THIGH_M + body.SHIN_M)


def grounded(own: np.ndarray, futures: np.ndarray) -> np.ndarray:
    """Candidates × frames with the standard bones, a foot on the floor, and no creep in a foot that is down."""
    poses = futures.copy()
    ankles = np.concatenate(
        [np.tile(own[-1, body.ANKLE], (len(poses), 1, 1, 1)), poses[:, :, body.ANKLE]], axis=1
    )
    lift = np.maximum(
        ankles[..., 2] - np.maximum(ankles[..., 2].min(axis=-1, keepdims=True), body.ANKLE_M), 0
    )
    lift *= body.ease(lift / 0.025)
    moves = np.diff(body.on_floor(ankles), axis=1)
    free = np.maximum(
        body.ease((lift[:, 1:] + lift[:, :-1]) / 0.03), body.ease((np.abs(moves) - 0.03) / 0.05)
    )
    feet = body.on_floor(ankles[:, :1]) + np.cumsum(moves * free, axis=1)
    poses[:, :, body.ANKLE] = body.lifted(feet, body.ANKLE_M + lift[:, 1:])
    legs = poses[:, :, body.HIP] - poses[:, :, body.ANKLE]
    too_high = legs[..., 2] - np.sqrt(np.maximum(_LEG_M**2 - np.abs(body.on_floor(legs)) ** 2, 0.3))
    poses[:, :, : body.KNEE, :, 2] -= np.maximum(too_high.max(axis=-1), 0)[..., None, None]
    return body.with_standard_bones(poses)


def _fading(offset: np.ndarray, speed: np.ndarray) -> np.ndarray:
    """Critically damped, so that it takes the same course when it is planned again on the way."""
    return (offset + (speed + _SETTLING * offset) * _TIMES) * np.exp(-_SETTLING * _TIMES)


def joined(own: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """The futures of whole windows that have another history, bent to carry on from this one."""
    miss = own - windows[:, : body.HISTORY]
    offset, speed = miss[:, -1:], (miss[:, -1:] - miss[:, -2:-1]) * body.FPS
    return grounded(own, windows[:, body.HISTORY :] + _fading(offset, speed))


def safe_stance(own: np.ndarray) -> np.ndarray:
    """Both feet down, the weight between them, and the arms at the sides."""
    feet = own[-1, body.ANKLE] + (own[-1, body.ANKLE] - own[-2, body.ANKLE])
    feet[:, 2] = body.ANKLE_M
    rest = body.put_at(body.standing(), body.on_floor(feet).mean(), body.facing(own[-1]))
    rest[body.ANKLE] = feet
    coming = rest + _fading(own[-1] - rest, (own[-1] - own[-2]) * body.FPS)
    coming[:, body.ANKLE] = feet + (own[-1, body.ANKLE] - feet) * (1 - body.ease(_TIMES[:, 0] / 0.25))
    return grounded(own, coming[None])[0]


def smoothed(own: np.ndarray, futures: np.ndarray, stiffness: float) -> np.ndarray:
    """The nearest futures that have less jerk, across the seam too."""
    jerk = np.diff(np.eye(len(own) + body.FUTURE), 3, axis=0)
    past, coming = jerk[:, : len(own)], jerk[:, len(own) :]
    pulled = futures.reshape(len(futures), body.FUTURE, -1) - stiffness * coming.T @ past @ own.reshape(
        len(own), -1
    )
    return (np.linalg.inv(np.eye(body.FUTURE) + stiffness * coming.T @ coming) @ pulled).reshape(
        futures.shape
    )
