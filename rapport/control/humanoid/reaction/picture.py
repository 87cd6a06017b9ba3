"""A picture of one window's candidates and their scores."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rapport.control.humanoid.atomic import replacing
from rapport.control.humanoid.reaction import body
from rapport.control.humanoid.reaction.search import Candidate, Window, passing

MOST_SHOWN, COLUMNS = 32, 8
_CHOSEN, _PASSED, _REJECTED, _PARTNER = "#1a8a3c", "#2b62b8", "#c0392b", "#777777"
_LIMBS = [body.WRIST, body.ELBOW, body.SHOULDER, body.HIP, body.KNEE, body.ANKLE]


def draw_candidates(window: Window, path: Path) -> None:
    """Each from the side, later frames darker, over a bar of its costs. The chosen one is green."""
    allowed = {id(candidate) for candidate in passing(window.candidates)}
    shown = sorted(enumerate(window.candidates), key=lambda item: item[1] is not window.chosen)[:MOST_SHOWN]
    shown.sort(key=lambda item: item[0])
    rows, situation = -(-len(shown) // COLUMNS), window.scene.situation
    figure = Figure(figsize=(14, 2.1 * rows + 2.8), layout="constrained")
    figure.suptitle(f"{situation.kind.replace('_', ' ')} at {situation.time_s:.1f} s: the next 0.8 s")
    grid = figure.add_gridspec(rows + 1, COLUMNS, height_ratios=[1] * rows + [1.2])
    for place, (index, candidate) in enumerate(shown):
        axes = figure.add_subplot(grid[divmod(place, COLUMNS)])
        rejected = "" if id(candidate) in allowed else f"\n{candidate.fault or 'unlikely for the class'}"
        colour = _CHOSEN if candidate is window.chosen else _REJECTED if rejected else _PASSED
        _draw_motion(axes, window, candidate, colour)
        axes.set_title(f"{index}, {candidate.origin}: {candidate.cost():.2f}{rejected}", size=9, color=colour)
    bars, below = figure.add_subplot(grid[rows, :]), np.zeros(len(shown))
    for name in window.chosen.costs:
        costs = [candidate.costs[name] for _, candidate in shown]
        bars.bar([str(index) for index, _ in shown], costs, bottom=below, label=name)
        below += costs
    bars.set(xlabel="candidate", ylabel="cost (lower is better)")
    bars.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True, frameon=False)
    with replacing(path) as partial:
        figure.savefig(partial, dpi=90)


def _draw_motion(axes: Axes, window: Window, candidate: Candidate, colour: str) -> None:
    scene = window.scene
    poses = np.concatenate([scene.situation.partner[-1:], candidate.reaction.poses[0, 1::2]])
    partner, *own = body.seen_from(poses, body.place(poses[1]), scene.towards) * scene.size
    figures = [
        (partner, _PARTNER, 1.0),
        *((pose, colour, (n / 4.5 + 0.1) ** 2 + 0.02) for n, pose in enumerate(own)),
    ]
    for pose, shade, alpha in figures:
        neck = body.middle(pose, body.SHOULDER)
        head = neck + 0.4 * (neck - body.middle(pose))
        axes.plot(pose[_LIMBS, :, 0], pose[_LIMBS, :, 2], color=shade, alpha=alpha, linewidth=1.4)
        axes.plot(head[0], head[2], "o", color=shade, alpha=alpha, markersize=8)
    axes.set(xlim=(-0.7, min(float(body.place(partner).real), 3) + 0.4), ylim=(0, 1.95), aspect="equal")
    axes.set_axis_off()
