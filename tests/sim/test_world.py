import pytest

from rapport.errors import RapportError
from rapport.sim.furniture import KINDS
from rapport.sim.simulator import Simulator
from rapport.sim.world import load_world

CLEAN = """\
rooms:
  kitchen: {box: [0, 0, 4, 4]}
  long hall: {box: [4, 0, 6, 8], aliases: [corridor]}
doors:
  - [kitchen, long hall]
places:
  charger: [5, 7]
objects:
  - {kind: chair, colour: red, at: [1, 1], yaw_deg: 90}
start: [5, 1, 90]
humanoid: [2.5, 2, 0]
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "w.yaml").write_bytes(text.encode(encoding))
    return load_world(tmp_path / "w.yaml")


@pytest.mark.parametrize("name", ["home", "office"])
def test_built_in_worlds_are_furnished(name):
    world = load_world(name)
    assert len(world.rooms) >= 8
    assert {world.floor.room_at(item.at[:2]) for item in world.objects} == set(world.rooms)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("rooms", "Rooms").replace("colour", "Color").replace("chair", "Chair"), "utf-8"),
        (CLEAN.replace("[corridor]", "corridor").replace("[kitchen,", "[Kitchen,"), "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    saved, clean = load(tmp_path, text, encoding), load(tmp_path, CLEAN)
    assert (saved.floor, saved.objects) == (clean.floor, clean.objects)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0, 0, 4, 4]}", "[0, 0, 4, 4}", "line 2: this is not valid YAML"),
        ("[0, 0, 4, 4]", "[4, 4, 0, 0]", "line 2: rooms.kitchen.box"),
        ("[0, 0, 4, 4]", "[0, 0, 5, 4]", "overlap"),
        ("[0, 0, 4, 4]", "[0, 0, 3, 4]", "share no wall"),
        ("[0, 0, 4, 4]", "[-400, 0, 4, 4]", "over the limit"),
        ("[0, 0, 4, 4]", "[0, 0, .nan, 4]", "finite"),
        ("  long hall:", "  kitchen:", "'kitchen' is given twice"),
        ("[kitchen,", "[kitchn,", "Did you mean 'kitchen'"),
        ("[kitchen, long hall]", "{between: [kitchen, long hall], at: [1, 1]}", "not on the shared wall"),
        ("kind: chair", "kind: chiar", "line 9: objects.0: 'chiar' is not a kind"),
        ("kind: chair", "mesh: missing.obj", "there is no file"),
        ("red", "reddish", "not a colour"),
        ("[5, 7]", "[50, 7]", "places.charger"),
        ("doors:", "dors:", "line 4: dors: this key is not known"),
        (CLEAN, "", "rooms"),
        (CLEAN, "just some words", "expected keys"),
        pytest.param("start", "#" * 1_000_000 + "\nstart", "over the limit", id="huge"),
    ],
)
def test_a_broken_file_names_the_place_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(RapportError, match=f"w.yaml.*{message}"):
        load(tmp_path, CLEAN.replace(old, new))


@pytest.mark.parametrize("kind", KINDS)
def test_the_range_sensor_finds_every_kind(write_world, kind):
    path = write_world(rooms={"a": {"box": [-9, -9, 9, 9]}}, objects=[{"kind": kind, "at": [2, 0]}])
    scan = Simulator(load_world(path)).scan()
    assert 0.9 < scan.ranges_m[0] < 2.0
    assert scan.ranges_m[len(scan.ranges_m) // 2] == scan.max_m


def test_a_users_mesh_is_an_obstacle(write_world, data):
    sofa = {"mesh": str(data / "objects/sofa_red/sofa_red.obj"), "at": [2, 0]}
    world = load_world(write_world(rooms={"a": {"box": [-9, -9, 9, 9]}}, objects=[sofa]))
    assert Simulator(world).scan().ranges_m[0] < 1.5


def test_a_start_inside_furniture_is_refused(start, write_world):
    path = write_world(rooms={"a": {"box": [0, 0, 4, 4]}}, objects=[{"kind": "sofa", "at": [2, 2]}])
    with pytest.raises(RapportError, match=r"world\.yaml: start"):
        start(world=path)


def test_pictures_show_the_robot_where_it_is(robot):
    before = robot.picture().tobytes()
    assert robot.picture().tobytes() == before
    robot.say("move forward one metre")
    assert robot.picture().tobytes() != before
