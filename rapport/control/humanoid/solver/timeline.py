"""Operations along time. A table has a row for each signal, and clip i from column `starts[i]`."""

import numpy as np
from numba import njit

_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
# Longer than any jump, so a body that stays up for this long is standing on something.
FLOOR_WINDOW_S = 1.2


@_compiled
def resample(source: np.ndarray, stride: float, out: np.ndarray, first: int, end: int) -> None:
    """Write frames × signals into these columns, every `stride` frames of a Catmull-Rom spline."""
    last = len(source) - 1
    for column in range(first, end):
        time = min((column - first) * stride, last)
        i = max(min(int(time), last - 1), 0)
        t = time - i
        for row in range(source.shape[1]):
            b, c = source[i, row], source[min(i + 1, last), row]
            a = source[i - 1, row] if i > 0 else 2 * b - c
            d = source[i + 2, row] if i + 2 <= last else 2 * c - b
            out[row, column] = b + 0.5 * t * (
                c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))
            )


@_compiled
def pick(table: np.ndarray, keys: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(table)):
        for column in range(len(keys)):
            out[row, column] = table[row, keys[column]]


@_compiled
def interpolate(table: np.ndarray, keys: np.ndarray, out: np.ndarray) -> None:
    """The reverse of `pick`, with straight lines between the keys."""
    for row in range(len(table)):
        for key in range(len(keys) - 1):
            value, slope = (
                table[row, key],
                (table[row, key + 1] - table[row, key]) / (keys[key + 1] - keys[key]),
            )
            for column in range(keys[key], keys[key + 1]):
                out[row, column] = value + slope * (column - keys[key])
        out[row, keys[-1]] = table[row, len(keys) - 1]


@_compiled
def smooth(table: np.ndarray, starts: np.ndarray, sigmas: np.ndarray, keep_peaks: bool) -> None:
    """Blur each clip in place by a Gaussian of its own width in frames, with no lag.

    With `keep_peaks` the filter is flat at low frequencies, so slow swings keep their size, and a clip's ends
    keep their slope.
    """
    for clip in range(len(sigmas)):
        first, count = starts[clip], starts[clip + 1] - starts[clip]
        radius = int(3.5 * sigmas[clip] + 0.5)
        taps = np.empty(2 * radius + 1, table.dtype)
        total = 0.0
        for k in range(len(taps)):
            x2 = ((k - radius) / sigmas[clip]) ** 2
            taps[k] = np.exp(-0.5 * x2) * (3 - x2 if keep_peaks and sigmas[clip] > 0.7 else 1.0)
            total += taps[k]
        for k in range(len(taps)):
            taps[k] /= total
        padded = np.empty(count + 2 * radius, table.dtype)
        for row in range(len(table)):
            line = table[row, first : first + count]
            middle = padded[radius:]
            for t in range(count):
                middle[t] = line[t]
            for k in range(1, radius + 1):
                before, after = line[min(k, count - 1)], line[max(count - 1 - k, 0)]
                padded[radius - k] = 2 * line[0] - before if keep_peaks else before
                middle[count - 1 + k] = 2 * line[count - 1] - after if keep_peaks else after
            for t in range(count):
                line[t] = 0
            for k in range(len(taps)):
                tap, shifted = taps[k], padded[k:]
                for t in range(count):
                    line[t] += tap * shifted[t]


@_compiled
def _floor_under(height: np.ndarray, radius: int) -> np.ndarray:
    """The morphological opening: what is left when every bump narrower than the window is cut off."""
    count = len(height)
    low, floor = np.empty(count + 2 * radius), np.empty(count)
    for t in range(len(low)):
        low[t] = np.inf
        for k in range(max(0, min(t - 2 * radius, count - radius - 1)), min(count, max(t, radius) + 1)):
            low[t] = min(low[t], height[k])
    for t in range(count):
        floor[t] = -np.inf
        for k in range(t, t + 2 * radius + 1):
            floor[t] = max(floor[t], low[k])
    return floor


@_compiled
def find_ground(lowest: np.ndarray, hips: np.ndarray, starts: np.ndarray, fps: float) -> np.ndarray:
    """The floor's height in each frame: that of the body's lowest point, except while the body is in the air.

    A flight lifts both the lowest point and the hips, for about as long as gravity allows. Anything else is
    noise, drift or a tilted floor.
    """
    ground, radius = lowest.copy(), int(FLOOR_WINDOW_S * fps / 2)
    for clip in range(len(starts) - 1):
        first, count = starts[clip], starts[clip + 1] - starts[clip]
        low, high, out = lowest[first:][:count], hips[first:][:count], ground[first:]
        floor, stand = _floor_under(low, radius), _floor_under(high, radius)
        since, rise, lift = 0, 0.0, 0.0
        for t in range(count + 1):
            if t < count and low[t] - floor[t] > 0.01:
                bounce = 0 < t < count - 1 and low[t] - floor[t] < 0.08 and low[t - 1] >= low[t] <= low[t + 1]
                if not bounce:
                    rise, lift = max(rise, low[t] - floor[t]), max(lift, high[t] - stand[t])
                    continue
            if rise > 0.06 and lift > 0.04 and (t - since) / fps < 2.5 * np.sqrt(8 * rise / 9.81):
                before = low[since - 1] if since else floor[0]
                after = low[t] if t < count else floor[-1]
                for k in range(since, t):
                    out[k] = min(low[k], before + (after - before) * (k - since + 1) / (t - since + 1))
            since, rise, lift = t + 1, 0.0, 0.0
    return ground


@_compiled
def tidy_stances(
    planted: np.ndarray, path: np.ndarray, starts: np.ndarray, shortest: int, creep: float
) -> None:
    """Bridge the short breaks in one point's stances, drop short stances, and end one that has crept away."""
    for clip in range(len(starts) - 1):
        first, end = starts[clip], starts[clip + 1]
        for state in (False, True):
            since = first
            for t in range(first, end + 1):
                if t == end or planted[t] != state:
                    if t - since < shortest and since > first and t < end:
                        for k in range(since, t):
                            planted[k] = not state
                    since = t + 1
        since = first
        for t in range(first, end):
            if not planted[t]:
                since = t + 1
            elif (path[0, t] - path[0, since]) ** 2 + (path[1, t] - path[1, since]) ** 2 > creep**2:
                for k in range(t, min(t + 4 * shortest, end)):
                    planted[k] = False
                since = t + 1


@_compiled
def anchor_stances(
    path: np.ndarray, planted: np.ndarray, starts: np.ndarray, held: int, ease: float, out: np.ndarray
) -> None:
    """Give each stance of one point a place: its mean, or where it is in the last of a clip's `held` frames.

    The rows of `out` get that place's x and y times its share, and the share, which is 1 in the stance and
    fades over `ease` frames on either side.
    """
    for clip in range(len(starts) - 1):
        first, end = starts[clip], starts[clip + 1]
        t, before = first, -1
        while t < end:
            if not planted[t]:
                t += 1
                continue
            since = t
            x = y = 0.0
            while t < end and planted[t]:
                x, y, t = x + path[0, t], y + path[1, t], t + 1
            x, y = x / (t - since), y / (t - since)
            if since < first + held:
                x, y = path[0, min(t, first + held) - 1], path[1, min(t, first + held) - 1]
            after = t
            while after < end and after - t < ease and not planted[after]:
                after += 1
            lead = min(ease, since - before) if before >= 0 else ease
            trail = min(ease, after - t + 1) if after < end else ease
            for k in range(max(first, since - int(lead)), min(end, t + int(trail))):
                u = 1.0 - min(1.0, max((since - k) / lead, (k - t + 1) / trail, 0.0))
                share = u * u * u * (10 + u * (6 * u - 15))
                out[0, k] += share * x
                out[1, k] += share * y
                out[2, k] += share
            before = t - 1


@_compiled
def limit_speed(
    angles: np.ndarray, most: np.ndarray, starts: np.ndarray, held: int, room: np.ndarray
) -> None:
    """Slow each joint to `most` a frame, and write the range in which each frame may then move on its own.

    Neighbours share the slack between them, so the limit holds whatever each does within its range.
    """
    back = np.empty(angles.shape[1], angles.dtype)
    for joint in range(len(angles)):
        line, limit, low, high = angles[joint], most[joint], room[2 * joint], room[2 * joint + 1]
        for clip in range(len(starts) - 1):
            first, end = starts[clip], starts[clip + 1]
            free = first + max(held, 1)
            too_fast = False
            for t in range(free, end):
                too_fast |= abs(line[t] - line[t - 1]) > limit
            if too_fast:
                # Lagging and leading, averaged, spread a move that is too fast over both sides.
                back[end - 1] = line[end - 1]
                for t in range(end - 2, first - 1, -1):
                    back[t] = min(max(line[t], back[t + 1] - limit), back[t + 1] + limit)
                ahead = line[first]
                for t in range(first + held, end):
                    ahead = min(max(line[t], ahead - limit), ahead + limit)
                    line[t] = 0.5 * (ahead + back[t])
                for t in range(free, end):
                    line[t] = min(max(line[t], line[t - 1] - limit), line[t - 1] + limit)
            low[first], high[first] = -np.inf, np.inf
            for t in range(first + 1, end):
                middle = 0.5 * (line[t - 1] + line[t])
                low[t], high[t] = middle - 0.5 * limit, middle + 0.5 * limit
                low[t - 1], high[t - 1] = max(low[t - 1], low[t]), min(high[t - 1], high[t])


@_compiled
def align_signs(quaternions: np.ndarray) -> None:
    """Of a rotation's two quaternions, take the one nearer the frame before, so they can be averaged."""
    for t in range(1, quaternions.shape[1]):
        agreement = 0.0
        for row in range(4):
            agreement += quaternions[row, t] * quaternions[row, t - 1]
        if agreement < 0:
            for row in range(4):
                quaternions[row, t] = -quaternions[row, t]
