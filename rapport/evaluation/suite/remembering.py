"""Memory retrieval and preference learning: what was said or done before some distractors still counts."""

from rapport.evaluation.suite.instructions import FAST_M_S, SLOW_M_S
from rapport.evaluation.suite.setting import Fields, Setting, Writer

_NICKNAMES = ["the bridge", "my hideout", "mission control", "the greenhouse", "my sanctuary", "the cockpit"]
_SPOTS = ["the lookout", "checkpoint alpha", "the waiting point", "your parking space"]
_ROUTINES = ["the evening sweep", "lockup", "the school run", "inspection"]
_BELONGINGS = ["wallet", "umbrella", "passport", "scarf"]


def _later(s: Setting, before: list[str], without: list[str], say: str, goal: Fields) -> Fields:
    """Half of the time the robot is also restarted."""
    return {
        "before": before + s.errands(without),
        "restart": s.chance.random() < 0.5,
        "say": say,
        "goal": goal,
    }


def name(s: Setting) -> Fields:
    (a,), nickname = s.rooms(1), s.chance.choice(_NICKNAMES)
    goal = {"visit": a, "max_questions": 0}
    return _later(s, [s.say("name", a=a, name=nickname)], [a], s.say("go_named", name=nickname), goal)


def spot(s: Setting) -> Fields:
    label, point = s.chance.choice(_SPOTS), (round(s.start[0] + 2, 1), s.start[1])
    before = [f"go to x {point[0]:g}, y {point[1]:g}", s.say("spot", name=label)]
    return _later(s, before, [], s.say("go_named", name=label), {"visit": [point]})


def fact(s: Setting) -> Fields:
    (a,), thing = s.rooms(1), s.chance.choice(_BELONGINGS)
    goal = {"answer": a, "stay": True}
    return _later(s, [s.say("keeps", a=a, thing=thing)], [a], s.say("where_kept", thing=thing), goal)


def went_first(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    return _later(s, [s.say("goto", a=a)], [a], s.say("went_first"), {"answer": a, "stay": True})


def went_last(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    before = [*s.errands([a]), s.say("goto", a=a)]
    return {"before": before, "restart": True, "say": s.say("went_last"), "goal": {"answer": a, "stay": True}}


def go_first(s: Setting) -> Fields:
    (a,) = s.rooms(1)
    return _later(s, [s.say("goto", a=a)], [a], s.say("go_first"), {"visit": a, "max_questions": 0})


def visits(s: Setting) -> Fields | None:
    (a, b, c), times = s.rooms(3), s.chance.choice([2, 3])
    if len(s.floor.connected(a)) > 1:  # passing through would make the count a matter of opinion
        return None
    before = [s.say("goto", a=room) for room in [a, b, a, c, a, b][: 2 * times]]
    return {"before": before, "say": s.say("visits", a=a), "goal": {"number": (times, times), "stay": True}}


def again(s: Setting) -> Fields:
    a, b = s.rooms(2)
    before = [*s.errands([a, b]), s.say("two_stops", a=a, b=b)]
    return {
        "before": before,
        "restart": s.chance.random() < 0.5,
        "say": s.say("again"),
        "goal": {"visit": [a, b]},
    }


def speed(s: Setting) -> Fields | None:
    (a,), (key, limits) = s.rooms(1), s.chance.choice([("always_fast", FAST_M_S), ("always_slow", SLOW_M_S)])
    if s.distances(a)[1] < 7:
        return None
    return _later(s, [s.say(key)], [a], s.say("goto", a=a), {"visit": a, "speed_m_s": limits}) | {
        "restart": True
    }


def style(s: Setting) -> Fields:
    a, b = s.rooms(2)
    return _later(
        s, [s.say("brief")], [a, b], s.say("two_stops", a=a, b=b), {"visit": [a, b], "max_words": 4}
    )


def routine(s: Setting) -> Fields:
    (a, b), label = s.rooms(2), s.chance.choice(_ROUTINES)
    goal = {"visit": [a, b], "max_questions": 0}
    return _later(s, [s.say("routine", name=label, a=a, b=b)], [a, b], s.say("perform", name=label), goal)


def habit(s: Setting) -> Fields:
    noun, meant = s.twins()
    errands = s.errands([room for room in s.floor.rooms if room.endswith(noun)])
    asked = [{"say": s.say("goto", a=noun), "means": meant} for _ in range(4)]
    before = [asked[0], errands[0], asked[1], errands[2], asked[2], errands[0]]
    return asked[3] | {
        "before": before,
        "restart": s.chance.random() < 0.5,
        "goal": {"visit": meant, "max_questions": 0},
    }


def rule(s: Setting) -> Fields | None:
    if (chain := s.chain()) is None:
        return None
    first, middle, last = chain
    before = [s.say("ban", a=middle), {"say": s.say("goto", a=first), "restart": True}]
    return {"before": before, "say": s.say("goto", a=last), "goal": {"visit": last, "avoid": middle}}


MEMORY: dict[Writer, int] = {
    name: 14,
    spot: 8,
    fact: 6,
    went_first: 7,
    went_last: 6,
    go_first: 7,
    visits: 6,
    again: 6,
}
PREFERENCE: dict[Writer, int] = {speed: 12, style: 8, routine: 14, habit: 10, rule: 6}
