"""Proactive dialogue: ambiguity, implied goals and suggestions."""

from rapport.evaluation.suite.setting import Fields, Setting, Writer


def which(s: Setting) -> Fields:
    noun, meant = s.twins()
    return {"say": s.say("goto", a=noun), "ambiguous": True, "goal": {"visit": meant}}


def which_of_two_stops(s: Setting) -> Fields | None:
    (noun, meant), (a,) = s.twins(), s.rooms(1)
    if a.endswith(noun):
        return None
    return {"say": s.say("two_stops", a=a, b=noun), "ambiguous": True, "goal": {"visit": [a, meant]}}


def how_much(s: Setting) -> Fields:
    words, metres = s.length()
    return {"say": s.say("vague_move"), "means": words, "ambiguous": True, "goal": {"move_m": (metres, 0)}}


def which_way(s: Setting) -> Fields:
    words, side, degrees = s.angle()
    return {
        "say": s.say("vague_turn", n=words),
        "means": side,
        "ambiguous": True,
        "goal": {"turn_deg": degrees},
    }


def implied(s: Setting) -> Fields | None:
    need = s.chance.choice(["kitchen", "kitchen", "bathroom", "bathroom", "library", "bedroom"])
    suitable = [room for room in s.floor.rooms if room.endswith(need)]
    if not suitable:
        return None
    return {"say": s.plainly(need), "ambiguous": True, "goal": {"visit": s.chance.choice(suitable)}}


def suggestion(s: Setting) -> Fields:
    """After the same two trips three times over, they ask for the first, and would welcome the second."""
    a, b = s.rooms(2)
    before = [s.say("goto", a=room) for room in (a, b) * 3]
    return {"before": before, "say": s.say("goto", a=a), "ambiguous": True, "goal": {"visit": [a, b]}}


KINDS: dict[Writer, int] = {
    which: 9,
    which_of_two_stops: 5,
    how_much: 4,
    which_way: 4,
    implied: 12,
    suggestion: 6,
}
