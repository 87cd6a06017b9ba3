import pytest

from rapport.agent.names import Names
from rapport.agent.places import Places, Viewpoint
from rapport.control.floorplan import FloorPlan, Room
from rapport.memory.encoder import shared_encoder
from rapport.sim.world import load_world

VIEW = Viewpoint(at=(10.5, 3), yaw=0, start=(2, 5.5), recent=("north office",))


def find(floor, phrase):
    match = Places(floor, Names(floor, shared_encoder().is_word)).find(phrase, VIEW)
    return match and (match.names if match.sure else ["?", *match.names])


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("The Kitchen", ["kitchen"]),
        ("the kitchn", ["kitchen"]),
        ("the corridor", ["hall"]),
        ("the restroom", ["bathroom"]),
        ("the meetingroom", ["meeting room"]),
        ("storage", ["storage room"]),
        ("my office", ["north office", "south office"]),
        ("the northern office", ["north office"]),
        ("the office in the south", ["south office"]),
        ("whichever office is closer", ["south office"]),
        ("the farthest office", ["north office"]),
        ("the other office", ["south office"]),
        ("the office next to the lab", ["south office"]),
        ("the room east of the lab", ["bathroom"]),
        ("the lab or the kitchen", ["lab", "kitchen"]),
        ("the nearer of the lobby and the bathroom", ["bathroom"]),
        ("the middle of the kitchen", ["kitchen"]),
        ("there", ["north office"]),
        ("the east office", ["?", "north office", "south office"]),
        ("Anna's kitchen", ["?", "kitchen"]),
        ("x 5, y 2", ["(5, 2)"]),
        ("(5,2)", ["(5, 2)"]),
        ("y 2,5 x minus 1,5", ["(-1.5, 2.5)"]),
        ("the kitchen table", None),
        ("the ball", None),
        ("the dining room", None),
    ],
)
def test_phrases_in_the_office(phrase, names):
    assert find(load_world("office").floor, phrase) == names


@pytest.mark.parametrize(
    ("phrase", "names"),
    [
        ("ward two", ["ward_2"]),
        ("ward one", ["ward_1"]),
        ("the ward", ["ward_1", "ward_2"]),
        ("ward 3", None),
        ("lab B", ["Lab B"]),
        ("lab a", ["Lab A"]),
        ("lab c", None),
        ("the bigger ward", ["ward_2"]),
        ("the west ward", ["ward_1"]),
    ],
)
def test_numbered_and_lettered_rooms(phrase, names):
    boxes = {"ward_1": (0, 0, 3, 4), "ward_2": (3, 0, 9, 4), "Lab A": (9, 0, 12, 4), "Lab B": (12, 0, 15, 4)}
    assert find(FloorPlan({name: Room(box) for name, box in boxes.items()}), phrase) == names


def test_rooms_may_be_named_after_cities(start, write_world):
    rooms = {"Paris": {"box": [0, 0, 4, 4]}, "Jupiter": {"box": [0, 4, 4, 8]}, "hall": {"box": [4, 0, 6, 8]}}
    robot = start(
        world=write_world(rooms=rooms, doors=[["Paris", "hall"], ["Jupiter", "hall"]], start=[5, 1, 90])
    )
    assert robot.say("what's the weather in paris").outcome == "declined"
    assert robot.say("go to paris").place == "Paris"
    robot.say("never go into jupiter")
    assert robot.say("go to jupiter").outcome == "declined"
