"""The floor plan as SVG, with whatever is to be marked on it. Names are escaped, so they stay text."""

import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rapport.app import Rapport
    from rapport.control.floorplan import FloorPlan, Point, Pose


class Sheet:
    """Marks are sized in `unit`s, so that they look the same on a building of any size."""

    def __init__(self, floor: FloorPlan, label: str, fills: Mapping[str, str] | None = None) -> None:
        self._floor, self._label = floor, label
        x0, y0, x1, y1 = floor.bounds
        self.unit = max(x1 - x0, 1.3 * (y1 - y0)) / 100
        self._marks = [
            _rect(room.box, (fills or {}).get(name, "#f3f5f8")) for name, room in floor.rooms.items()
        ]
        self._marks += [_rect(wall, "#56606e") for wall in floor.walls]
        for name, room in floor.rooms.items():
            size = min(3.6, 1.7 * (room.box[2] - room.box[0]) / self.unit / len(name))
            self.text((room.centre[0], room.box[3] - 4 * self.unit), name.replace("_", " "), size, "#4a5563")

    def text(self, at: Point, words: str, size: float, colour: str) -> None:
        place = f"translate({at[0]:.2f} {-at[1]:.2f}) scale({size * self.unit / 10:.4f})"
        self._marks.append(
            f'<text transform="{place}" font-size="10" dy="3.5" fill="{colour}">{escape(words)}</text>'
        )

    def dot(self, at: Point, radius: float, colour: str, title: str = "") -> None:
        where = f'cx="{at[0]:.2f}" cy="{-at[1]:.2f}" r="{radius * self.unit:.3f}"'
        self._marks.append(f'<circle {where} fill="{colour}"><title>{escape(title)}</title></circle>')

    def line(self, points: Iterable[Point], colour: str) -> None:
        path = " ".join(f"{x:.2f},{-y:.2f}" for x, y in points)
        pen = f'stroke="{colour}" stroke-width="{0.7 * self.unit:.3f}"'
        self._marks.append(f'<polyline points="{path}" fill="none" {pen}/>')

    def robot(self, pose: Pose, colour: str = "#1f5fa8", size: float = 1.0) -> None:
        place = f"translate({pose.x:.2f} {-pose.y:.2f}) rotate({-math.degrees(pose.yaw):.0f})"
        place += f" scale({size * self.unit:.3f})"
        self._marks.append(f'<path d="M3.2 0 -2.2 2.2 -1 0 -2.2 -2.2Z" transform="{place}" fill="{colour}"/>')

    def svg(self) -> str:
        x0, y0, x1, y1 = self._floor.bounds
        view = f"{x0 - 0.2} {-y1 - 0.2} {x1 - x0 + 0.4} {y1 - y0 + 0.4}"
        head = f'<svg viewBox="{view}" text-anchor="middle" role="img" aria-label="{escape(self._label)}">'
        return "".join([head, *self._marks, "</svg>"])


def live_map(robot: Rapport) -> str:
    """What the robot knows: its walls, its planned path, and the objects that it has named."""
    sheet = Sheet(robot.floor, "The map, with the robot's path and the objects that it knows")
    for name, at in robot.floor.places.items():
        sheet.dot(at, 0.7, "#8a94a3", name)
    things = [one for one in robot.eyes.catalogue.present() if one.kind] if robot.eyes else []
    for one in things:
        sheet.dot(one.xy, 1.0, "#d9730d", f"{one.colour} {one.name}")
    labelled: list[Point] = []
    for one in things:  # as many names as there is room for
        x, y = one.xy
        if all(abs(x - a) > 11 * sheet.unit or abs(y - b) > 3 * sheet.unit for a, b in labelled):
            labelled.append((x, y))
            sheet.text((x, y - 2.5 * sheet.unit), one.name, 2.9, "#9a4f06")
    path = robot.executor.driver.path
    sheet.line([*path[::4].tolist(), *path[-1:].tolist()], "#5b9be0")
    sheet.robot(robot.pilot.pose)
    return sheet.svg()


def _rect(box: tuple[float, float, float, float], fill: str) -> str:
    x0, y0, x1, y1 = box
    return f'<rect x="{x0:.2f}" y="{-y1:.2f}" width="{x1 - x0:.2f}" height="{y1 - y0:.2f}" fill="{fill}"/>'
