import math
from contextlib import ExitStack, closing

import numpy as np
import pytest
from PIL import ImageColor

from rapport.perception import colours
from rapport.perception.objectmap import ObjectMap
from rapport.perception.pipeline import Perception, shared_recogniser
from rapport.perception.query import counted, wanted_by
from rapport.perception.regions import Walls
from rapport.perception.tracking import GATE, Track
from rapport.perception.vocabulary import BY_NAME
from rapport.settings import VisionSettings
from rapport.sim.camera import MastCamera
from rapport.sim.furniture import KINDS
from rapport.sim.simulator import Simulator
from rapport.sim.world import World

ROOM = {"rooms": {"room": {"box": [-1, -2, 3, 2]}}, "start": [0, 0, 0]}


@pytest.fixture
def view():
    with ExitStack() as stack:

        def of(*objects):
            simulator = Simulator(World.model_validate(ROOM | {"objects": objects}))
            return stack.enter_context(closing(MastCamera(simulator))).capture()

        yield of


@pytest.fixture
def perception():
    vision, walls = VisionSettings(), Walls(World.model_validate(ROOM).floor.walls)
    return Perception(ObjectMap(), walls, lambda: shared_recogniser(vision.sam, vision.clip))


def present(perception):
    return {one.name: one for one in perception.map.objects if one.kind and not one.gone}


def test_depth_puts_the_wall_and_the_floor_where_they_are(view):
    points = view().points
    assert np.abs(points[150:200, 300:340, 0] - 2.95).max() < 0.005
    assert np.abs(points[-60:, :, 2]).max() < 0.005


def test_only_what_is_new_is_studied_and_what_moved_is_followed(view, perception):
    cone, ball = {"kind": "cone", "at": [1.6, 0.6]}, {"kind": "ball", "at": [1.4, -0.4]}
    perception.see([frame := view(cone, ball)])
    perception.see([frame])
    assert (present(perception).keys(), perception.studied) == ({"cone", "ball"}, 2)
    perception.see([view(ball | {"at": [1.2, 0.1]})])
    assert math.dist(present(perception)["ball"].xy, (1.2, 0.1)) < 0.1
    assert [one.name for one in perception.map.objects if one.gone] == ["cone"]


def test_users_meshes_are_named_and_any_phrase_can_be_asked(view, perception, data):
    def mesh(name, *at):
        return {
            "mesh": data / f"objects/{name}/{name}.obj",
            "texture": data / f"objects/{name}/{name}.png",
            "at": at,
        }

    perception.see([view(mesh("dog", 1.7, 0.6), mesh("traffic_cone", 1.6, -0.6))])
    found, scorer = present(perception), perception.recogniser().phrase
    assert found.keys() == {"dog", "cone"}
    assert wanted_by("the road pylon").needs_model
    assert [name for name, one in found.items() if wanted_by("the road pylon").fits(one, scorer)] == ["cone"]
    assert not any(wanted_by("a saxophone").fits(one, scorer) for one in found.values())


def test_every_built_in_kind_has_a_name():
    assert len(KINDS) >= 30 and KINDS.keys() <= BY_NAME.keys()


@pytest.mark.parametrize(
    ("phrase", "kind", "rest"),
    [
        ("my dark red mug", "mug", {"colours": (frozenset({"red"}),)}),
        ("the nearest trash can", "bin", {"choices": ("nearest",)}),
        ("Anna's couch next to the TV", "sofa", {"relation": "by", "anchor": "the tv"}),
        ("the chair on the left", "chair", {"choices": ("left",), "relation": ""}),
        ("shelves", "shelf", {"several": True}),
        ("anyone", "person", {}),
        ("the kitchen table", "table", {"qualifier": "kitchen"}),
        ("an orange", None, {"noun": "orange", "colours": ()}),
        ("the orange one", None, {"noun": ""}),
    ],
)
def test_phrases(phrase, kind, rest):
    wanted = wanted_by(phrase)
    assert (wanted.kind and wanted.kind.name, {key: getattr(wanted, key) for key in rest}) == (kind, rest)


def test_counting_words():
    said = [counted("shelf", 2), counted("person", 0), counted("orange box", 1), counted("shoes", 2)]
    assert said == ["2 shelves", "no people", "an orange box", "2 pairs of shoes"]


@pytest.mark.parametrize("name", "black white grey red orange yellow green teal blue purple pink".split())
def test_colours_keep_their_names_in_shade(name):
    pixels = np.array([ImageColor.getrgb(name)]) * np.linspace(0.65, 0.95, 20)[:, None]
    assert colours.name_of(colours.shares(pixels)) == name


def test_a_track_learns_a_velocity_and_doubts_a_jump():
    noise, velocity = np.random.default_rng(0), np.array([0.6, -0.3])
    track = Track.starting(np.zeros(2), 0)
    for time_s in np.arange(0.2, 6.1, 0.2):
        track = track.seen(velocity * time_s + noise.normal(0, 0.02, 2), time_s)
    assert np.abs(track.velocity - velocity).max() < 0.15
    assert track.surprise(velocity * 6.2, 6.2) < GATE < track.surprise(velocity * 6.2 + 1, 6.2)
