import math
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageColor

from rapport.perception import colours
from rapport.perception.objectmap import ObjectMap
from rapport.perception.objects import Appearance, MapObject
from rapport.perception.pipeline import Perception, shared_recogniser
from rapport.perception.query import counted, wanted_by
from rapport.perception.regions import Walls, propose
from rapport.perception.store import MapStore
from rapport.perception.tracking import GATE, Track
from rapport.perception.vocabulary import BY_NAME
from rapport.perception.vocabulary import KINDS as NAMED
from rapport.settings import VisionSettings
from rapport.sim.camera import MastCamera
from rapport.sim.furniture import KINDS
from rapport.sim.simulator import Simulator
from rapport.sim.world import World

ROOM = {"rooms": {"room": {"box": [-1, -2, 3, 2]}}, "start": [0, 0, 0]}


@pytest.fixture
def view():
    with ExitStack() as stack:

        def of(*objects, **changes):
            simulator = Simulator(World.model_validate(ROOM | {"objects": objects} | changes))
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


def test_a_sway_is_no_news_but_a_new_object_is(view, perception):
    plant, sofa = {"kind": "plant", "at": [2.5, 1.3]}, {"kind": "sofa", "at": [2, -1.4], "yaw_deg": 90}
    perception.see([view(plant, sofa)])
    assert perception.studied == 2
    perception.see([view(plant, sofa, start=[0.05, 0.02, 2])])
    assert perception.studied == 2
    perception.see([view(plant, sofa, {"kind": "cone", "at": [1.6, 0.2]})])
    assert present(perception).keys() == {"plant", "sofa", "cone"}


def test_a_real_cameras_noise_is_measured_and_makes_no_objects(view, perception):
    frame = view({"kind": "table", "at": [1.5, 0]}, {"kind": "mug", "at": [1.4, 0]})
    error_m = np.random.default_rng(0).normal(0, 0.002, frame.depth_m.shape) * frame.depth_m**2
    noisy = replace(frame, depth_m=(frame.depth_m + error_m).astype(np.float32))
    assert (frame.noise_m, noisy.noise_m) == (0, pytest.approx(0.002, rel=0.2))
    assert [region.resting for region in propose(noisy, perception.walls)] == [False, True]


def test_twins_that_absorb_each_other_leave_one_object_that_can_be_stored(tmp_path):
    cube = np.random.default_rng(0).uniform(0, 0.5, (200, 3))
    looks = Appearance(np.ones(4), np.zeros(len(NAMED)), np.ones(len(colours.NAMES)), 1.0)
    objects = ObjectMap(
        MapObject(number, cube * (scale, scale, 1), 0.0, number == 3, appearance=looks)
        for number, scale in ((1, 0.9), (2, 0.8), (3, 0.95), (4, 1))
    )
    objects.tidy(0, [1, 2, 3, 4])
    objects.publish()
    assert {objects.get(number) for number in (1, 2, 3, 4)} == set(objects.objects)
    (store := MapStore(tmp_path / "objects.sqlite", "world", "model")).save(objects.objects)
    assert [one.number for one in store.load()] == [4]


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
    assert wanted_by("the hound").needs_model
    assert [name for name, one in found.items() if wanted_by("the hound").fits(one, scorer)] == ["dog"]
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
