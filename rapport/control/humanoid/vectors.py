"""Vectors and quaternions (wxyz) with their components first, which keeps NumPy's inner loops long."""

import numpy as np

UP = np.array([0.0, 0.0, 1.0])[:, None, None]


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("i...,i...->...", a, b)


def norm(a: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(a, a))


def unit(a: np.ndarray) -> np.ndarray:
    return a * (1 / (norm(a) + 1e-12))


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    out = np.empty(np.broadcast(a, b).shape)
    for i in range(3):
        np.subtract(a[i - 2] * b[i - 1], a[i - 1] * b[i - 2], out=out[i])
    return out


def square_to(a: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """The part of `a` that is at right angles to a unit axis."""
    return a - dot(a, axis) * axis


def quaternion_of(left: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rotation that takes y to `left`, and z as near to `up` as it can."""
    y = unit(left)
    z = unit(square_to(up, y))
    x = cross(y, z)
    # Each row is the quaternion times four times one of its components. The longest is the most exact.
    rows = np.array(
        [
            [1 + x[0] + y[1] + z[2], y[2] - z[1], z[0] - x[2], x[1] - y[0]],
            [y[2] - z[1], 1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2]],
            [z[0] - x[2], x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1]],
            [x[1] - y[0], z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2]],
        ]
    )
    longest = np.einsum("ii...->i...", rows).argmax(axis=0)
    return unit(np.take_along_axis(rows, longest[None, None], axis=0)[0])


def product(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    return np.concatenate(
        [(p[0] * q[0] - dot(p[1:], q[1:]))[None], p[0] * q[1:] + q[0] * p[1:] + cross(p[1:], q[1:])]
    )


def inverse(q: np.ndarray) -> np.ndarray:
    return np.concatenate([q[:1], -q[1:]])


def rotate(q: np.ndarray, a: np.ndarray) -> np.ndarray:
    twice = 2 * cross(q[1:], a)
    return a + q[0] * twice + cross(q[1:], twice)
