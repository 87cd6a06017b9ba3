"""Reasoning queries: nearer or farther, what can be seen where, and what rooms usually hold."""

from rapport.evaluation.suite.instructions import LANDMARKS
from rapport.evaluation.suite.setting import Fields, Setting, Writer

_HOMES = dict.fromkeys(("fridge", "kettle", "microwave", "toaster", "frying pan", "dishwasher"), "kitchen")
_HOMES |= dict.fromkeys(("toothbrush", "bathtub", "towel", "shower", "toilet"), "bathroom")


def _comparison(s: Setting, key: str, wanted: int) -> Fields | None:
    if (pair := s.near_and_far()) is None:
        return None
    a, b = s.chance.sample(pair, 2)
    goal = {"visit": pair[wanted]} if key == "go_nearer" else {"answer": pair[wanted], "stay": True}
    return {"say": s.say(key, a=a, b=b), "goal": goal}


def nearer(s: Setting) -> Fields | None:
    return _comparison(s, "nearer", 0)


def farther(s: Setting) -> Fields | None:
    return _comparison(s, "farther", 1)


def go_nearer(s: Setting) -> Fields | None:
    return _comparison(s, "go_nearer", 0)


def how_far(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    straight_m, walk_m = s.distances(a)
    goal = {"number": (round(0.9 * straight_m, 1), round(1.1 * walk_m, 1)), "stay": True}
    return {"say": s.say("how_far", a=a), "goal": goal}


def next_to(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    return {"say": s.say("next_to", a=a), "goal": {"answer": s.floor.neighbours(a), "given": a, "stay": True}}


def is_there(s: Setting) -> Fields | None:
    (a,), kind, there = s.rooms(1), s.chance.choice(LANDMARKS), s.chance.random() < 0.88
    if bool(s.things(a, kind)) != there:
        return None
    return {"say": s.say("is_there", thing=kind, a=a), "goal": {"exists": there, "says": kind}}


def how_many(s: Setting) -> Fields | None:
    (a,), kind = s.rooms(1), s.chance.choice(["chair", "toilet", "plant", "desk", "bin"])
    count = len(s.things(a, kind))
    if not count or (
        kind == "chair" and any(s.things(a, like) for like in ("office chair", "armchair", "stool"))
    ):
        return None
    return {"say": s.say("how_many", thing=kind, a=a), "goal": {"number": (count, count)}}


def what_in(s: Setting) -> Fields | None:
    (a,) = s.rooms(1)
    kinds = [kind for kind in LANDMARKS if s.things(a, kind)]
    return {"say": s.say("what_in", a=a), "goal": {"says": kinds[:2]}} if kinds else None


def usually(s: Setting) -> Fields:
    thing = s.chance.choice(list(_HOMES))
    return {"say": s.say("usually", thing=thing), "goal": {"answer": _HOMES[thing], "stay": True}}


KINDS: dict[Writer, int] = {
    **{nearer: 14, farther: 8, go_nearer: 10, how_far: 9, next_to: 7},
    **{is_there: 8, how_many: 6, what_in: 6, usually: 12},
}
