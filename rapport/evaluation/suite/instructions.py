"""Instruction following: direct, long, conditional and constrained commands. And the tasks with a gesture."""

import math

from rapport.control.floorplan import Pose
from rapport.evaluation.suite.setting import Fields, Setting, Writer
from rapport.sim.scenery import bounds_of

LANDMARKS = ("sofa", "fridge", "bed", "bathtub", "toilet", "tv", "plant", "desk", "stove", "wardrobe")
FAST_M_S, SLOW_M_S = (0.8, 1.2), (0.1, 0.45)
_BESIDE_M = 1.2


def goto(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    return {"say": s.say("goto", a=a), "goal": {"visit": a}}


def correction(s: Setting) -> Fields | None:
    a, b = s.rooms(2)
    on_the_way = math.isinf(s.floor.distance(s.start[:2], s.floor.point_of(a), [b]))
    return None if on_the_way else {"say": s.say("correction", a=a, b=b), "goal": {"visit": a, "avoid": b}}


def coordinates(s: Setting) -> Fields:
    x, y = round(s.start[0] + s.chance.choice([-2.5, -1.5, 2, 2.5]), 1), s.start[1]
    return {"say": s.say("coordinates", x=f"{x:g}", y=f"{y:g}"), "goal": {"visit": [(x, y)], "within_m": 0.3}}


def move(s: Setting) -> Fields:
    (words, metres), sign = s.length(), s.chance.choice([1, -1])
    return {"say": s.say("forward" if sign > 0 else "back", n=words), "goal": {"move_m": (sign * metres, 0)}}


def turn(s: Setting) -> Fields:
    words, side, degrees = s.angle()
    return {
        "say": s.say("turn", n=words, side=side),
        "means": side,
        "goal": {"turn_deg": degrees, "move_m": (0, 0)},
    }


def move_turn(s: Setting) -> Fields:
    (length, metres), (angle, side, degrees) = s.length(), s.angle()
    goal = {"move_m": (metres, 0), "turn_deg": degrees}
    return {"say": s.say("move_turn", n=length, m=angle, side=side), "means": side, "goal": goal}


def face(s: Setting) -> Fields | None:
    (a,) = s.rooms(1)
    forward, left = Pose(s.start[0], s.start[1], math.radians(s.start[2])).relative(s.floor.point_of(a))
    if abs(math.atan2(left, forward)) < math.radians(30):
        return None
    return {"say": s.say("face", a=a), "means": a, "goal": {"face": a, "move_m": (0, 0)}}


def find(s: Setting) -> Fields | None:
    (a,), kind = s.rooms(1), s.chance.choice(LANDMARKS)
    if len(things := s.things(a, kind)) != 1:
        return None
    radius_m = math.hypot(*abs(bounds_of(things[0])).max(0)[:2])
    goal = {"visit": [a, things[0].at[:2]], "within_m": round(radius_m + _BESIDE_M, 2)}
    return {"say": s.say("object", thing=kind, a=a), "goal": goal}


def three_stops(s: Setting) -> Fields:
    a, b, c = s.rooms(3)
    return {"say": s.say("three_stops", a=a, b=b, c=c), "goal": {"visit": [a, b, c]}}


def two_stops(s: Setting) -> Fields:
    a, b = s.rooms(2)
    return {"say": s.say("two_stops", a=a, b=b), "goal": {"visit": [a, b]}}


def and_back(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    return {"say": s.say("and_back", a=a), "goal": {"visit": [a, s.start[:2]]}}


def tour(s: Setting) -> Fields:
    a, b, c = s.rooms(3)
    return {"say": s.say("tour", a=a, b=b, c=c), "goal": {"visit": [a, b, c], "any_order": True}}


def repeat(s: Setting) -> Fields:
    a, b = s.rooms(2)
    return {"say": s.say("repeat", a=a, b=b), "goal": {"visit": [a, b, a, b]}}


def if_within(s: Setting) -> Fields | None:
    (a, b), limit_m = s.rooms(2), s.chance.choice([5, 8, 10, 12])
    straight_m, walk_m = s.distances(a)
    if straight_m - 1 < limit_m < walk_m + 1:
        return None
    text = s.say("if_within", a=a, b=b, n=f"{s.number(limit_m)} metres")
    return {"say": text, "means": [a, b], "goal": {"visit": a if walk_m < limit_m else b}}


def if_seen(s: Setting) -> Fields | None:
    (a, b, c), kind, there = s.rooms(3), s.chance.choice(LANDMARKS), s.chance.random() < 0.8
    if bool(s.things(a, kind)) != there:
        return None
    text = s.say("if_seen", thing=kind, a=a, b=b, c=c)
    return {"say": text, "means": [a, b, c], "goal": {"visit": b if there else c}}


def avoid(s: Setting) -> Fields | None:
    if (chain := s.chain()) is None:
        return None
    first, middle, last = chain
    s.start, banned = (*s.floor.point_of(first), 0), s.chance.choice([middle, "hall"])
    return {"say": s.say("avoid", a=last, b=banned), "goal": {"visit": last, "avoid": banned}}


def pace(s: Setting) -> Fields | None:
    (a,), (key, speed) = s.rooms(1), s.chance.choice([("fast", FAST_M_S), ("slow", SLOW_M_S)])
    return (
        {"say": s.say(key, a=a), "goal": {"visit": a, "speed_m_s": speed}} if s.distances(a)[1] > 7 else None
    )


def _with_gesture(s: Setting, key: str) -> Fields:
    (a,), kind = (
        s.rooms(1),
        s.chance.choice(["handshake", "handshake", "high_five", "fist_bump", "wave", "bow"]),
    )
    goal = {"visit": a, "gesture": kind, "gesture_in": "hall" if key == "gesture_first" else a}
    return {"say": s.say(key, a=a, gesture=s.plainly(kind)), "goal": goal}


def gesture_first(s: Setting) -> Fields:
    return _with_gesture(s, "gesture_first")


def gesture_last(s: Setting) -> Fields:
    return _with_gesture(s, "gesture_last")


KINDS: dict[Writer, int] = {
    **{goto: 12, correction: 5, coordinates: 5, move: 9, turn: 9, face: 4, find: 10},
    **{move_turn: 5, three_stops: 10, two_stops: 8, and_back: 6, tour: 6, repeat: 4},
    **{if_within: 10, if_seen: 3, avoid: 8, pace: 6},
}
MIXED: dict[Writer, int] = {gesture_first: 20, gesture_last: 20}
