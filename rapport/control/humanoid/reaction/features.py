"""What the networks see, the same in training and in the search. Any leading axes are a batch."""

import numpy as np

from rapport.control.humanoid.reaction import body

PARTNER_FRAMES = 3
MEMORY_FRAMES = 50
"""The class predictor sees all that has happened, up to this many frames."""
FARTHEST_M = 4.0
_POSE = int(np.prod(body.POSE))
CONTEXT, FUTURE, WATCHED = (body.HISTORY + PARTNER_FRAMES) * _POSE + 9, body.FUTURE * _POSE, 2 * _POSE + 8
_REST = body.standing()


def _flat(array: np.ndarray, axes: int) -> np.ndarray:
    return array.reshape(*array.shape[:-axes], -1)


def frame_of(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the last frame of a history stands, and which way it faces."""
    last = own[..., -1, :, :, :]
    return body.place(last), body.facing(last)


def context(own: np.ndarray, partner: np.ndarray) -> np.ndarray:
    """The last frames of both, as the one who reacts sees them."""
    frame = frame_of(own)
    own, partner = body.seen_from(own, *frame), body.seen_from(partner, *frame)
    there = body.place(partner[..., -1, :, :, :])
    partner = body.seen_from(partner, there, 1)
    there = there / np.maximum(np.abs(there) / FARTHEST_M, 1)
    last, theirs = own[..., -1:, :, :, :], partner[..., -1:, :, :, :]
    hands = theirs[..., 0, body.WRIST, :, :] + body.lifted(there)[..., None, :] - [0.6, 0, 1.1]
    parts = [
        4 * (last - _REST),
        12 * (own[..., :-1, :, :, :] - last),
        2 * (theirs - _REST * [0, 0, 1.1]),
        4 * (partner[..., :-1, :, :, :] - theirs),
    ]
    where = [2 * body.lifted(there - 1.3, np.abs(there) - 1.3), 2 * _flat(np.clip(hands, -1.5, 1.5), 2)]
    return np.concatenate([*(_flat(part, 4) for part in parts), *where], axis=-1, dtype=np.float32)


def future(own: np.ndarray, coming: np.ndarray) -> np.ndarray:
    """How far each joint goes from where the history left it."""
    return _flat(body.seen_from(coming - own[..., -1:, :, :, :], 0, frame_of(own)[1]), 4).astype(np.float32)


def poses_from(own: np.ndarray, futures: np.ndarray) -> np.ndarray:
    """The reverse of `future`, for many futures of one history."""
    return own[-1] + body.put_at(futures.reshape(-1, body.FUTURE, *body.POSE), 0, frame_of(own)[1])


def watched(partner: np.ndarray, viewpoint: np.ndarray | complex) -> np.ndarray:
    """Frames of the partner alone, seen from a place on the floor. No frame depends on a later one."""
    away = body.place(partner) - np.asarray(viewpoint)[..., None]
    seen = body.seen_from(partner, np.asarray(viewpoint), body.bearing(away[..., 0]))
    there = body.place(seen)
    sizes = np.cumsum(body.span(seen), axis=-1) / np.arange(1, seen.shape[-4] + 1) / body.SPAN_M
    posture = body.seen_from(seen, there, 1) / sizes[..., None, None, None] - _REST * [0, 0, 1]
    change = np.diff(seen, axis=-4, prepend=seen[..., :1, :, :, :])
    arms = body.length(posture[..., body.WRIST, :, :] - posture[..., body.SHOULDER, :, :] - [0, 0, 0.54])
    feet = seen[..., body.ANKLE, :, 2] - seen[..., body.ANKLE, ::-1, 2]
    path = body.lifted(there - there[..., :1], np.minimum(np.abs(away), FARTHEST_M) - 1.2)
    first = np.broadcast_to(np.arange(seen.shape[-4])[:, None] == 0, (*there.shape, 1))
    return np.concatenate(
        [
            3 * _flat(posture, 3),
            8 * _flat(change, 3),
            4 * (arms - 0.5),
            4 * feet,
            2 * np.clip(path, -2, 3),
            first,
        ],
        axis=-1,
        dtype=np.float32,
    )
