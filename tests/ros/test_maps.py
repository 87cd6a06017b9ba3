import math
from contextlib import closing

import numpy as np
import pytest

from rapport.control.executor import Executor
from rapport.control.floorplan import Pose
from rapport.control.steps import Avoid, GoTo
from rapport.errors import RapportError
from rapport.sim.mapped import load_building
from rapport.sim.simulator import Simulator
from rapport.sim.world import load_world
from tests.ros.conftest import FLAT
from tests.ros.maps import pixels_of, save_map

PIXELS, ORIGIN = pixels_of(FLAT.floor)


def assert_same_rooms(floor, truth, turn=0.0):
    names = {
        name: floor.room_at(Pose(0, 0, turn).ahead(*room.centre).xy) for name, room in truth.rooms.items()
    }
    assert sorted(names.values()) == sorted(floor.rooms)
    for name, room in truth.rooms.items():
        assert floor.rooms[names[name]].area == pytest.approx(room.area, rel=0.25)
        assert set(floor.connected(names[name])) == {names[other] for other in truth.connected(name)}


@pytest.mark.parametrize(("name", "turn"), [("home", 0.5), ("office", 0.0)])
def test_a_map_alone_falls_into_the_buildings_rooms(tmp_path, name, turn):
    truth = load_world(name).floor
    floor = load_building(save_map(tmp_path, *pixels_of(truth, turn=turn))).floor
    assert_same_rooms(floor, truth, turn)


def transparent(pixels):
    return np.stack([np.where(pixels == 205, 255, pixels), np.where(pixels == 205, 0, 255)], -1).astype(
        np.uint8
    )


SAVED = {
    "by Nav2": (PIXELS, ORIGIN, {"mode": "trinary", "free_thresh": 0.25}),
    "as a colour PNG": (np.stack([PIXELS] * 3, -1), ORIGIN, {"image": "map.png"}),
    "with 16 bits": (PIXELS.astype(np.uint16) * 257, ORIGIN, {}),
    "negated": (255 - PIXELS, ORIGIN, {"negate": 1}),
    "with alpha": (transparent(PIXELS), ORIGIN, {"image": "map.png", "mode": "scale"}),
    "raw": (np.select([PIXELS == 254, PIXELS == 0], [0, 100], 255).astype(np.uint8), ORIGIN, {"mode": "raw"}),
    "finer": (*pixels_of(FLAT.floor, 0.02), {"resolution": 0.02}),
    "coarser": (*pixels_of(FLAT.floor, 0.1001), {"resolution": 0.1001}),
    "with a turned origin": (np.rot90(PIXELS, -1), [8.0, -1.0, math.pi / 2], {}),
    "on gmapping's canvas": (np.pad(PIXELS, 1900, constant_values=205), [-96.0, -96.0, 0.0], {}),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(tmp_path, way):
    pixels, origin, keys = SAVED[way]
    floor = load_building(save_map(tmp_path, pixels, origin, **keys)).floor
    assert_same_rooms(floor, FLAT.floor)
    points = np.array([[1, 1.5], [3.5, 0.5], [5.5, 4.2], [4, 0.5]])
    assert floor.wall_distance(points) == pytest.approx(FLAT.floor.wall_distance(points), abs=0.08)
    assert floor.room_at((7.9, 1)) is None


def test_a_map_that_was_saved_on_the_robot_is_found_beside_its_file(tmp_path):
    path = save_map(tmp_path, PIXELS, ORIGIN)
    path.write_text(path.read_text().replace("map.pgm", "/home/unitree/maps/map.pgm"))
    assert len(load_building(path).floor.rooms) == len(load_building(tmp_path / "map.pgm").floor.rooms) == 3


def test_a_rehearsal_in_a_slanting_building_keeps_a_ban(tmp_path, write_world):
    save_map(tmp_path, *pixels_of(FLAT.floor, turn=0.7))
    hall, kitchen, study = (list(Pose(0, 0, 0.7).ahead(*at).xy) for at in ((2, 1.5), (5.5, 1.5), (1, 4.2)))
    rooms = {"hall": hall, "kitchen": {"at": kitchen, "aliases": "galley"}}
    world = load_building(write_world(map="map.yaml", rooms=rooms, places={"desk": study}, start=hall))
    assert list(world.floor.rooms) == ["hall", "kitchen", "area 1"]
    simulator = Simulator(world)
    with closing(Executor(simulator, world.floor, live=False)) as executor:
        assert executor.start((Avoid(target="area 1"), GoTo(target="kitchen")), 0.6).result().status == "done"
        outcome = executor.start((Avoid(target="hall"), GoTo(target="desk")), 0.6).result()
    assert (outcome.status, outcome.visited, simulator.contacts) == ("done", ("kitchen", "area 1"), 0)


def test_boxes_name_rooms_and_divide_open_floor(tmp_path, write_world):
    save_map(tmp_path, PIXELS, ORIGIN)
    boxes = {"hall": [0.3, 0.3, 3.7, 2.7], "west": [0, 3, 3, 5.5], "east": [3, 3, 7, 5.5]}
    floor = load_building(write_world(map="map.yaml", rooms={n: {"box": b} for n, b in boxes.items()})).floor
    points = [(0.15, 0.15), (2.9, 4), (3.1, 4), (5, 1)]
    assert [floor.room_at(point) for point in points] == ["hall", "west", "east", "area 1"]
    assert floor.distance((1, 4), (6, 4)) == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize(
    ("keys", "world", "said"),
    [
        ({"resolution": 50}, None, r"map.yaml, line \d: resolution"),
        ({"negate": 1, "free_thresh": 0}, None, "no free floor"),
        ({"resolution": 0.005}, None, "wide enough"),
        ({"rooms": {"a": [1, 1]}}, None, "belongs in a world file"),
        ({}, {"rooms": {"shed": [20, 1]}}, r"rooms.shed: \[20.0, 1.0\] is not on the map"),
        ({}, {"rooms": {"shed": {"aliases": "hut"}}}, "either a point"),
        ({}, {"places": {"gate": [-0.9, 0]}}, "places.gate"),
        ({}, {"map": "other.yaml"}, "other.yaml: No such file"),
    ],
)
def test_mistakes_are_named(tmp_path, write_world, keys, world, said):
    path = save_map(tmp_path, PIXELS, ORIGIN, **keys)
    with pytest.raises(RapportError, match=said):
        load_building(write_world(**{"map": "map.yaml"} | world) if world else path)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"P5 90 90 255\n123", "cannot be read"),
        (b"", "cannot be read"),
        (b"P5 9000 9000 255\n", "over the limit"),
    ],
)
def test_a_bad_picture_is_named(tmp_path, content, said):
    path = save_map(tmp_path, PIXELS, ORIGIN)
    (tmp_path / "map.pgm").write_bytes(content)
    with pytest.raises(RapportError, match=f"map.pgm.* {said}"):
        load_building(path)
