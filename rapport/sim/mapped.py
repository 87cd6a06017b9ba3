"""Worlds whose walls come from a ROS map file."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from rapport.control.floorplan import FloorPlan
from rapport.control.mapfile import MapFile
from rapport.control.mapped import Label, mapped_floor
from rapport.errors import RapportError
from rapport.files import Entry, explain, read_yaml
from rapport.sim.world import MAX_ROOMS, MAX_SIDE_M, Name, RoomEntry, World, load_world

_NO_BOX = (0.0, 0.0, 0.0, 0.0)


class _Keys(Entry):
    model_config = ConfigDict(extra="allow")


class LabelEntry(RoomEntry):
    box: tuple[float, float, float, float] = _NO_BOX
    at: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if (self.box == _NO_BOX) == (self.at is None):
            raise ValueError("a room on a map needs either a point in it, 'at: [x, y]', or a box")
        return self


_Label = Annotated[LabelEntry, BeforeValidator(lambda v: {"at": v} if isinstance(v, list) else v)]


def _map_file(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    return read_yaml((info.context or {}).get("folder", Path()) / value.replace("\\", "/"), MapFile)


class MappedWorld(World):
    map: Annotated[MapFile, BeforeValidator(_map_file)]
    rooms: dict[Name, _Label] = Field(default_factory=dict, max_length=MAX_ROOMS)  # type: ignore[assignment]

    @cached_property
    def floor(self) -> FloorPlan:
        if self.doors:
            raise ValueError("doors: on a map they are found, and cannot be given")
        labels = {
            name: Label(None if entry.at else entry.box, entry.at, entry.aliases)
            for name, entry in self.rooms.items()
        }
        return mapped_floor(self.map.free(MAX_SIDE_M), labels, self.places)


def load_building(name: str | Path) -> World:
    """A built-in world, a world file, a world file that names a `map`, or a map file by itself."""
    path = Path(name)
    if path.suffix.lower() in (".pgm", ".png") and path.with_suffix(".yaml").is_file():
        path = path.with_suffix(".yaml")
    keys = set(read_yaml(path, _Keys).model_extra or ()) if path.suffix and path.is_file() else set()
    if "map" in keys:
        return read_yaml(path, MappedWorld)
    if not {"image", "resolution"} & keys:
        return load_world(name)
    if strays := keys & MappedWorld.model_fields.keys():
        raise RapportError(f"{path}: '{min(strays)}' belongs in a world file that says 'map: {path.name}'.")
    try:
        return MappedWorld(map=read_yaml(path, MapFile))
    except ValidationError as error:
        raise RapportError(f"{path}: {explain(error.errors()[0])}") from error
