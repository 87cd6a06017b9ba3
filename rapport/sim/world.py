"""World files: rooms, doors, places and objects."""

import math
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from rapport.control.floorplan import Door, FloorPlan, Pose, Room
from rapport.errors import RapportError, choices_hint
from rapport.files import Entry, read_yaml
from rapport.sim.furniture import KINDS, colour_rgb

BUILT_IN = Path(__file__).with_name("worlds")
MAX_ROOMS, MAX_OBJECTS, MAX_SIDE_M, MAX_MESH_MB = 200, 2000, 120, 50
PARTNER_M = 1.3  # how far in front of the humanoid its partner waits
_SIZES = {"small": 0.75, "medium": 1.0, "big": 1.3, "large": 1.3}

Name = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^(]*\w")]


def _beside_world(path: Path, info: ValidationInfo) -> Path:
    path = (info.context or {}).get("folder", Path()) / str(path).replace("\\", "/")
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    if path.stat().st_size > MAX_MESH_MB * 1e6:
        raise ValueError(f"{path} is over the limit of {MAX_MESH_MB} MB")
    return path


File = Annotated[Path, AfterValidator(_beside_world)]


class RoomEntry(Entry):
    box: tuple[float, float, float, float]
    aliases: Annotated[tuple[Name, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()

    @field_validator("box")
    @classmethod
    def _has_size(cls, box: tuple[float, ...]) -> tuple[float, ...]:
        if min(box[2] - box[0], box[3] - box[1]) < 0.5:
            raise ValueError("a box is x0, y0, x1, y1, with x1 and y1 at least 0.5 m beyond x0 and y0")
        return box


class DoorEntry(Entry):
    between: tuple[Name, Name]
    at: tuple[float, float] | None = None
    width: float = Field(default=1.0, gt=0)


class Walk(Entry):
    to: tuple[Name | tuple[float, float], ...] = Field(min_length=1, max_length=200)
    speed_m_s: float = Field(default=0.6, ge=0.05, le=2)
    when: Literal["start", "followed"] = "start"  # `followed`: once the robot is ready to follow
    wait_s: float = Field(default=0.0, ge=0)  # before setting off
    repeat: bool = False  # back and forth


class ObjectEntry(Entry):
    kind: str | None = None
    colour: str | None = None
    mesh: File | None = None
    texture: File | None = None
    at: tuple[float, ...] = Field(min_length=2, max_length=3)
    yaw_deg: float = 0.0
    size: Annotated[float, BeforeValidator(lambda v: _SIZES.get(str(v).lower(), v))] = Field(
        1.0, ge=1e-3, le=10
    )
    walk: Annotated[Walk | None, BeforeValidator(lambda v: {"to": v} if isinstance(v, list) else v)] = None

    @field_validator("kind")
    @classmethod
    def _plain(cls, kind: str) -> str:
        return kind.lower().replace("_", " ")

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.mesh is None and self.kind not in KINDS:
            what = (
                f"'{self.kind}' is not a kind of object" if self.kind else "an object needs a kind or a mesh"
            )
            raise ValueError(f"{what}. {choices_hint(self.kind or '', KINDS)}")
        if self.colour:
            colour_rgb(self.colour)
        return self


Placement = Annotated[tuple[float, ...], Field(min_length=2, max_length=3)]


class World(Entry):
    rooms: dict[Name, RoomEntry] = Field(min_length=1, max_length=MAX_ROOMS)
    doors: tuple[
        Annotated[DoorEntry, BeforeValidator(lambda v: {"between": v} if isinstance(v, list) else v)], ...
    ] = ()
    places: dict[Name, tuple[float, float]] = Field(default_factory=dict)
    objects: tuple[ObjectEntry, ...] = Field(default=(), max_length=MAX_OBJECTS)
    start: Placement | None = None
    humanoid: Placement | None = None

    @cached_property
    def floor(self) -> FloorPlan:
        rooms = {name: Room(entry.box, entry.aliases) for name, entry in self.rooms.items()}
        doors = tuple(_door(at, entry, rooms) for at, entry in enumerate(self.doors))
        return FloorPlan(rooms, doors, self.places)

    @cached_property
    def positions(self) -> list[tuple[float, float, float]]:
        """Of the objects. A mug or the like that is given no height rests on any table or counter under it."""
        built_in = [(entry, KINDS[str(entry.kind)]) for entry in self.objects if not entry.mesh]
        surfaces = [(entry, kind.bounds[1] * entry.size) for entry, kind in built_in if kind.surface]

        def height(entry: ObjectEntry) -> float:
            if len(entry.at) == 3 or entry.mesh or not KINDS[str(entry.kind)].portable:
                return (*entry.at, 0.0)[2]
            tops = [0.0]
            for under, corner in surfaces:
                frame = Pose(under.at[0], under.at[1], math.radians(under.yaw_deg))
                forward, left = frame.relative((entry.at[0], entry.at[1]))
                if abs(forward) < corner[0] and abs(left) < corner[1]:
                    tops.append(float(corner[2]) + (*under.at, 0.0)[2])
            return max(tops)

        return [(entry.at[0], entry.at[1], height(entry)) for entry in self.objects]

    @property
    def start_pose(self) -> Pose:
        x, y, yaw_deg = (*(self.start or next(iter(self.floor.rooms.values())).centre), 0.0)[:3]
        return Pose(x, y, math.radians(yaw_deg))

    @property
    def marks(self) -> list[tuple[float, float]]:
        """Where the humanoid and its partner stand, if they are in this world."""
        if self.humanoid is None:
            return []
        x, y, yaw_deg = (*self.humanoid, 0.0)[:3]
        return [(x, y), Pose(x, y, math.radians(yaw_deg)).ahead(PARTNER_M).xy]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for (first, a), (second, b) in combinations(self.rooms.items(), 2):
            if all(min(a.box[i + 2], b.box[i + 2]) - max(a.box[i], b.box[i]) > 1e-6 for i in (0, 1)):
                raise ValueError(f"rooms: '{first}' and '{second}' overlap")
        floor = self.floor
        if max(floor.bounds[2] - floor.bounds[0], floor.bounds[3] - floor.bounds[1]) > MAX_SIDE_M:
            raise ValueError(
                f"rooms: the building is over the limit of {MAX_SIDE_M} m a side. Units are metres"
            )
        names = [name.lower().replace("_", " ") for name in (*self.rooms, *self.places)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"'{twice}' names two rooms or places")
        points = {f"places.{name}": at for name, at in self.places.items()} | {"start": self.start_pose.xy}
        points |= {f"objects.{index}": (item.at[0], item.at[1]) for index, item in enumerate(self.objects)}
        points |= dict(zip(["humanoid"], self.marks, strict=False))
        for index, item in enumerate(self.objects):
            for number, stop in enumerate(item.walk.to if item.walk else ()):
                where, known = f"objects.{index}.walk.{number}", [*self.rooms, *self.places]
                if not isinstance(stop, str):
                    points[where] = stop
                elif stop not in known:
                    raise ValueError(
                        f"{where}: '{stop}' is not a room or a place. {choices_hint(stop, known)}"
                    )
        for where, point in points.items():
            if floor.room_at(point) is None:
                raise ValueError(f"{where}: {list(point)} is not in any room")
        return self


def _door(index: int, entry: DoorEntry, rooms: dict[str, Room]) -> Door:
    keys = {name.lower(): name for name in rooms}
    for name in entry.between:
        if name.lower() not in keys:
            raise ValueError(f"doors.{index}: '{name}' is not a room. {choices_hint(name, rooms)}")
    first, second = (keys[name.lower()] for name in entry.between)
    wall = rooms[first].shared_wall(rooms[second])
    if wall is None:
        raise ValueError(f"doors.{index}: '{first}' and '{second}' share no wall")
    along = int(wall[3] - wall[1] > wall[2] - wall[0])
    at = entry.at or Room(wall).centre
    if not Room(wall).holds(at, margin=-0.05):
        raise ValueError(
            f"doors.{index}: {list(at)} is not on the shared wall, from {list(wall[:2])} to {list(wall[2:])}"
        )
    low, high = (
        max(at[along] - entry.width / 2, wall[along]),
        min(at[along] + entry.width / 2, wall[along + 2]),
    )
    middle = (low + high) / 2
    return Door((first, second), (wall[0], middle) if along else (middle, wall[1]), round(high - low, 6))


def load_world(name: str | Path) -> World:
    """A built-in world by name, or a world file."""
    built_in = {path.stem: path for path in BUILT_IN.glob("*.yaml")}
    path = built_in.get(str(name).lower(), Path(name))
    if not path.exists():
        raise RapportError(
            f"{name}: there is no such file or built-in world. {choices_hint(str(name), built_in)}"
        )
    return read_yaml(path, World)
