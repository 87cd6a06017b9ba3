"""Answers to questions about the map and the robot."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from rapport.agent.places import COMPASS_DEG
from rapport.control.floorplan import FloorPlan, Pose, bearing, coordinates, wrapped
from rapport.control.routes import travel_time_s
from rapport.control.skills import SkillTable
from rapport.control.speech import Ask
from rapport.control.steps import MAX_SPEED_M_S, Action, GoTo, Steps, amount, in_words, listed, the

_MAX_LISTED = 20


def some_of(names: Collection[str], most: int = _MAX_LISTED) -> str:
    shown = [the(name) for name in names][:most]
    return listed(shown + [f"{len(names) - most} more"] * (len(names) > most))


@dataclass(frozen=True)
class Knowledge:
    floor: FloorPlan
    table: SkillTable
    pose: Pose
    speed_m_s: float
    banned: Collection[str] = ()
    running: Steps = ()
    kept: Steps = ()  # the rest of a plan that was stopped

    def answer(self, ask: Ask) -> str:
        """One or more sentences, with no full stop at the end."""
        floor, pose = self.floor, self.pose
        match ask.about:
            case "place" if ask.targets:
                return ". ".join(capitalised(self._whereabouts(name)) for name in ask.targets)
            case "place":
                return f"I'm in {the(str(floor.room_at(pose.xy)))}, at {coordinates(pose.xy, digits=1)}"
            case "heading":
                return f"I'm facing {_compass(pose.yaw)} ({round(math.degrees(pose.yaw))}° anticlockwise from east)"
            case "speed":
                return f"I walk at {amount(self.speed_m_s, ' m/s')}, and can do up to {amount(MAX_SPEED_M_S, ' m/s')}"
            case "plan":
                return self._progress()
            case "skills":
                kinds = [kind for kind in self.table.kinds.values() if issubclass(kind, Action | Ask)]
                return "I can walk and tell you about the building. Try " + listed(
                    [f'"{k.examples[0]}"' for k in kinds], "or"
                )
            case "rooms" if ask.targets:
                return f"I know {len(ask.targets)}: {some_of(ask.targets)}"
            case "rooms":
                spots = f". I also know {some_of(floor.places)}" if floor.places else ""
                return f"There are {len(floor.rooms)} rooms: {some_of(floor.rooms)}{spots}"
            case "neighbours":
                return ". ".join(
                    capitalised(self._beside(name)) for name in ask.targets or [str(floor.room_at(pose.xy))]
                )
            case "nearer" | "farther":
                return self._comparison(ask)
        if not ask.targets:
            return self._progress() if self.running else "Name a place, and I'll work it out"
        return ". ".join(capitalised(self._trip(name, ask)) for name in ask.targets)

    def _metres(self, name: str, origin: str | None = None) -> float:
        start = self.floor.point_of(origin) if origin else self.pose.xy
        return self.floor.distance(start, self.floor.point_of(name), self.banned)

    def _trip(self, name: str, ask: Ask) -> str:
        metres, start = self._metres(name, ask.origin), the(ask.origin) if ask.origin else "here"
        if math.isinf(metres):
            return f"I have no way from {start} to {the(name)}"
        if ask.about == "distance":
            return f"{the(name)} is {metres:.1f} m from {start}, on foot"
        seconds = travel_time_s(metres, self.speed_m_s)
        return f"it would take about {seconds:.0f} s from {start} to {the(name)}, at {amount(self.speed_m_s, ' m/s')}"

    def ranked(self, ask: Ask) -> list[tuple[float, str]]:
        """The places that a comparison is between, with their distances, the answer first."""
        own = self.floor.room_at(self.floor.point_of(ask.origin) if ask.origin else self.pose.xy)
        names = list(ask.targets or self.floor.rooms)
        if set(names) >= self.floor.rooms.keys() and len(names) > 2:
            names.remove(str(own))
        away = [(self._metres(name, ask.origin), name) for name in names]
        return sorted((item for item in away if math.isfinite(item[0])), reverse=ask.about == "farther")

    def _comparison(self, ask: Ask) -> str:
        ranked = self.ranked(ask)
        if not ranked:
            return "I have no way to any of them"
        (metres, name), origin = ranked[0], f" from {the(ask.origin)}" if ask.origin else ""
        if len(ranked) == 2:
            if abs(metres - ranked[1][0]) < 0.05:
                return f"They are equally far: {metres:.1f} m{origin}"
            return f"{the(name)} is {ask.about}: {metres:.1f} m{origin}, against {ranked[1][0]:.1f} m"
        return f"{the(name)} is the {ask.about.removesuffix('er')}est: {metres:.1f} m{origin}"

    def _whereabouts(self, name: str) -> str:
        point = self.floor.point_of(name)
        room = str(self.floor.room_at(point))
        if name == self.floor.room_at(self.pose.xy):
            return f"I'm in {the(name)} now"
        doors = self.floor.connected(room)
        where = f", in {the(room)}" if room != name else f", with a door to {some_of(doors)}" if doors else ""
        return f"{the(name)} is to the {_compass(bearing(self.pose.xy, point))}{where}"

    def _beside(self, name: str) -> str:
        room = str(self.floor.room_at(self.floor.point_of(name)))
        if room != name:
            return f"{the(name)} is in {the(room)}"
        rooms, doors = self.floor.neighbours(room), self.floor.connected(room)
        if not rooms:
            return f"no room shares a wall with {the(room)}"
        return f"{the(room)} is next to {some_of(rooms)}" + (
            f". It opens on to {some_of(doors)}" if doors else ""
        )

    def _progress(self) -> str:
        if not self.running:
            kept = f'. Say "carry on" and I\'ll {in_words(self.kept)}' if self.kept else ""
            return f"I'm standing still{kept}"
        step = self.running[0]
        metres = self._metres(step.target) if isinstance(step, GoTo) else math.inf
        ahead = f". {metres:.1f} m to go on this leg, about {travel_time_s(metres, self.speed_m_s):.0f} s"
        return f"My plan is to {in_words(self.running)}" + ahead * math.isfinite(metres)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _compass(angle: float) -> str:
    return min(COMPASS_DEG, key=lambda point: abs(wrapped(angle - math.radians(COMPASS_DEG[point]))))
