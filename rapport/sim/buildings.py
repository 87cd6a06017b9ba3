"""Generated worlds, named `generated-N`: a hall with four furnished rooms on each side."""

import random
import re
from functools import lru_cache
from itertools import accumulate, pairwise

from rapport.sim.furnishing import furnished, usual_pieces
from rapport.sim.world import World, load_world

_TWINS = {"bedroom": "bedroom", "office": "study", "studio": "study", "lounge": "living room"}
_QUALIFIERS = [("big", "small"), ("red", "blue"), ("old", "new"), ("staff", "guest"), ("front", "rear")]
_OTHERS = {"workshop": "study", "library": "study", "nursery": "bedroom", "gallery": "living room"}
_OTHERS |= {
    "archive": "study",
    "conservatory": "living room",
    "classroom": "study",
    "playroom": "living room",
}
_HALL_M = 2.0


def world_named(name: str) -> World:
    """A generated world, a built-in one or a file."""
    match = re.fullmatch(r"generated-(\d{1,9})", name)
    return _generated(int(match[1])) if match else load_world(name)


@lru_cache(16)
def _generated(seed: int) -> World:
    chance = random.Random(seed)
    twin = chance.choice(list(_TWINS))
    kinds = {f"{which} {twin}": _TWINS[twin] for which in chance.choice(_QUALIFIERS)}
    kinds |= {"kitchen": "kitchen", "bathroom": "bathroom"} | dict(chance.sample(list(_OTHERS.items()), 4))
    names = chance.sample(list(kinds), len(kinds))
    edges = [round(x, 1) for x in accumulate((chance.uniform(3.8, 5) for _ in range(4)), initial=0.0)]
    rooms = {"hall": {"box": [0, 0, edges[-1], _HALL_M]}}
    for side, span in ((names[:4], (_HALL_M, _HALL_M + 4.4)), (names[4:], (-4.2, 0))):
        for name, (left, right) in zip(side, pairwise(edges), strict=True):
            rooms[name] = {"box": [left, span[0], right, span[1]]}
    doors = [*(["hall", name] for name in names), *map(list, pairwise(names[:3]))]
    fields = {"rooms": rooms, "doors": doors, "start": [edges[-1] / 2, _HALL_M / 2, 0]}
    floor = World.model_validate(fields).floor
    placed = [
        one for name in names for one in furnished(floor, name, *usual_pieces(kinds[name], chance), chance)
    ]
    return World.model_validate(fields | {"objects": [entry for _, entry in placed]})
