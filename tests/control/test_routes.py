import math
import random
from itertools import pairwise, permutations

import pytest

from rapport.control.routes import shortest_tour
from rapport.sim.world import load_world

FLOOR = load_world("office").floor


def length(start, stops):
    return sum(FLOOR.distance(a, b) for a, b in pairwise([start, *map(FLOOR.point_of, stops)]))


@pytest.mark.parametrize("seed", range(5))
def test_tours_are_as_short_as_the_best_permutation(seed):
    first, *stops = random.Random(seed).sample(list(FLOOR.rooms), 6)
    start = FLOOR.point_of(first)
    tour = [stops[at] for at in shortest_tour(FLOOR, start, stops)]
    assert length(start, tour) == pytest.approx(min(length(start, order) for order in permutations(stops)))


def test_distances_go_through_doors_and_round_banned_rooms():
    lobby, library, kitchen = map(FLOOR.point_of, ("lobby", "library", "kitchen"))
    assert FLOOR.distance(lobby, library) == pytest.approx(4)
    assert FLOOR.distance(lobby, kitchen) == pytest.approx(FLOOR.distance(kitchen, lobby))
    assert math.isinf(FLOOR.distance(lobby, kitchen, ["hall"]))
