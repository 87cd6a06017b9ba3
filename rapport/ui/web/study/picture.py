"""A trial's goal as a picture, so that a participant has no command to read out."""

import math
from urllib.parse import quote

from nicegui import ui

from rapport.control.floorplan import Point, Pose
from rapport.evaluation.goals import Goal, Spot
from rapport.evaluation.studies.design import GESTURE_SIGNS, Trial
from rapport.scene.diorama import Diorama
from rapport.ui.web.elements import box
from rapport.ui.web.maps import Sheet

_WANTED, _BARRED = "#1d8a4e", "#c62828"


def goal_picture(trial: Trial, diorama: Diorama, base: str) -> ui.element:
    with box("picture") as picture:
        if trial.picture or not trial.goal:
            with box("map"):
                box("", "img").props.update(src=f"{base}/picture/{quote(trial.name)}", alt="Your goal")
        else:
            ui.html(_drawn(trial.goal, diorama), sanitize=False).classes("map")
            ui.label(_key(trial.goal)).classes("muted")
        if trial.note:
            ui.label(trial.note).classes("prose")
    return picture


def _key(goal: Goal) -> str:
    marks = ["Blue: where the robot starts.", "Green: the goal."]
    return " ".join(marks + ["Red: not allowed."] * bool(goal.avoid))


def _drawn(goal: Goal, diorama: Diorama) -> str:
    floor, start = diorama.floor, diorama.start

    def point(spot: Spot) -> Point:
        return floor.point_of(spot) if isinstance(spot, str) else spot

    fills = {spot: "#cdeed9" for spot in goal.visit if isinstance(spot, str)} | dict.fromkeys(
        goal.avoid, "#f8d7d7"
    )
    sheet = Sheet(floor, "Your goal, marked on the floor plan", fills)
    numbered = len(goal.visit) > 1 and not goal.any_order
    badges: dict[Point, list[str]] = {}
    for number, spot in enumerate(goal.visit, 1):
        badges.setdefault(point(spot), []).extend([str(number)] * numbered)
    for at, numbers in badges.items():
        sheet.dot(at, 3.2, _WANTED)
        sheet.text(at, ",".join(numbers) or "★", 4 if len(numbers) < 2 else 3, "#fff")
    for name in goal.avoid:
        sheet.text(point(name), "✕", 7, _BARRED)
    end = Pose(*point(goal.visit[-1]), start.yaw) if goal.visit else start.ahead(*goal.move_m or (0, 0))
    if goal.move_m:
        sheet.line([start.xy, end.xy], _WANTED)
    if goal.face is not None:
        sheet.line([end.xy, point(goal.face)], "#9bd3b0")
        sheet.dot(point(goal.face), 1.2, _WANTED)
    if goal.move_m or goal.turn_deg is not None:
        sheet.robot(end._replace(yaw=end.yaw + math.radians(goal.turn_deg or 0)), _WANTED, 1.8)
    if goal.gesture:
        sheet.text(diorama.mark.xy, GESTURE_SIGNS[goal.gesture], 9, _WANTED)
    sheet.robot(start)
    return sheet.svg()
