"""Joins the steps of an utterance's clauses into one plan: order words, conditions and repeats."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from rapport.agent.language.clauses import steps_of
from rapport.agent.language.labels import Clause
from rapport.control.skills import flattened
from rapport.control.speech import Again, Answer, Chat, Decline
from rapport.control.steps import Action, Avoid, GoTo, If, Move, Repeat, Step, Steps
from rapport.control.teaching import Perform

_ONE_MORE = re.compile(r"\b(and|then|again|another|more|further|after|next)\b", re.IGNORECASE)


@dataclass(eq=False)
class _Part:
    clause: Clause
    steps: list[Step]


def assemble(clauses: list[Clause], claimed: dict[str, Step] | None = None) -> Steps:
    """The plan. `claimed` maps a clause's text to a user's own skill. Raises `ValueError` on nonsense."""
    claimed = claimed or {}
    parts = [_Part(c, [claimed[c.text]] if c.text in claimed else steps_of(c)) for c in clauses]
    for step in (step for part in parts for step in part.steps):
        if isinstance(step, Decline):
            return (step,)
    teaching = [part for part in parts if part.clause.act == "routine" and part.clause.text not in claimed]
    if teaching:  # whatever else was said is what the routine stands for, and is not to be done now
        (head,) = teaching
        body = [part for part in parts if part is not head]
        return (head.steps[-1].changed(steps=_whole(body)) if body else head.steps[-1],)
    return _whole(parts)


def _whole(parts: list[_Part]) -> Steps:
    plan = _structured(_ordered(_without_restatements(parts)))
    if not plan and not any(part.clause.act == "negated" for part in parts):
        raise ValueError("nothing to do")
    banned = [step.target for step in plan if isinstance(step, Avoid)]
    if any(isinstance(s, GoTo) and _key(s.target) in map(_key, (*s.not_through, *banned)) for s in plan):
        raise ValueError("a goal that may not be entered")
    if any(isinstance(step, Answer) for step in plan[1:]) and not isinstance(plan[0], Answer):
        raise ValueError("an answer in the middle of an order")
    return plan or (Chat(remark="noted"),)


def _key(name: str) -> str:
    return name.lower().removeprefix("the ")


def _goals(part: _Part) -> list[str]:
    return [_key(step.target) for step in part.steps if isinstance(step, GoTo)]


def _without_restatements(parts: list[_Part]) -> list[_Part]:
    """ "Go to A, but before going to A, B" and "turn left, turn 45° left" each say one thing twice."""
    kept: list[_Part] = []
    fronted = False
    for part in parts:
        clause, last = part.clause, kept[-1] if kept else None
        if fronted:
            part, fronted = _Part(replace(clause, link="earlier"), part.steps), False
        elif (
            last and _goals(part) and _goals(part) == _goals(last) and "before" in clause.text.lower().split()
        ):
            fronted = True
            continue
        elif last and _gives_the_angle(clause, last.clause):
            part = _Part(replace(clause, link=kept.pop().clause.link), part.steps)
        elif last and _gives_the_side(clause, last.clause):
            whole = replace(kept.pop().clause, slots=last.clause.slots | clause.slots)
            part = _Part(whole, steps_of(whole))
        elif last and clause.act in ("style", "speed") and part.steps == last.steps:
            continue
        kept.append(part)
    return kept


def _gives_the_side(clause: Clause, previous: Clause) -> bool:
    """As the second "turn" does in "turn a quarter turn to the left"."""
    sized = clause.act == previous.act == "turn" and previous.slots.keys() == {"angle"}
    return sized and clause.slots.keys() in ({"left"}, {"right"}) and not _ONE_MORE.search(clause.text)


def _gives_the_angle(clause: Clause, previous: Clause) -> bool:
    same_side = clause.act == previous.act == "turn" and clause.slots.keys() == {*previous.slots, "angle"}
    return same_side and "angle" not in previous.slots and not _ONE_MORE.search(clause.text)


def _ordered(parts: list[_Part]) -> list[_Part]:
    """The parts in the order in which they are to be done."""
    order = parts[:1]
    pairs: list[tuple[_Part, _Part]] = []  # sooner, later
    for previous, part in pairwise(parts):
        link = part.clause.link
        order.insert({"first": 0, "earlier": order.index(previous)}.get(link, len(order)), part)
        if link == "first":
            pairs.append((part, previous))
        elif link in ("earlier", "later"):
            pairs.append((part, previous) if link == "earlier" else (previous, part))
    for sooner, later in pairs:
        if later.clause.act == "not_before" and _goals(sooner):  # "don't enter B until you have seen A"
            sooner.steps = [*later.steps, *sooner.steps]
            later.steps = [GoTo(target=step.target) for step in later.steps if isinstance(step, Avoid)]
    pairs = [(sooner, later) for sooner, later in pairs if _goals(sooner) and _goals(later)]
    plain = all(part.clause.act in ("go_to", "not_before", "nothing") for part in parts)
    return _merged(order, pairs) if pairs and plain else order


def _merged(order: list[_Part], pairs: list[tuple[_Part, _Part]]) -> list[_Part]:
    """One visit for each place, where "B after A" only restates the order of places that were named."""
    paired = {part for pair in pairs for part in pair}
    named = {goal for part in order if part not in paired for goal in _goals(part)}
    # In "go to A, then B, then A after C", the second A is a new visit.
    revisits = {
        b for a, b in pairs if b.clause.act == "go_to" and not named & set(_goals(a)) and len(pairs) == 1
    }
    visits: list[list[Step]] = []
    bans: dict[str, list[Step]] = {}
    for part in order:
        before = [step for step in part.steps if not isinstance(step, GoTo)]
        for step in part.steps:
            if not isinstance(step, GoTo):
                continue
            if part not in paired or part in revisits or _key(step.target) not in named:
                named.add(_key(step.target))
                visits.append([*before, step])
            else:
                bans.setdefault(_key(step.target), []).extend(before)
            before = []
    keys = [_key(visit[-1].target) for visit in visits]  # type: ignore[attr-defined]
    rules = [(a, b) for sooner, later in pairs for a in _goals(sooner) for b in _goals(later) if a != b]
    for _ in range(len(visits) ** 2 + 1):
        broken = next(
            ((a, b) for a, b in rules if keys.count(b) == 1 and keys.index(a) > keys.index(b)), None
        )
        if broken is None:
            steps = [
                step for key, visit in zip(keys, visits, strict=True) for step in bans.pop(key, []) + visit
            ]
            return [_Part(Clause("go_to", "next", ""), steps)]
        source, destination = keys.index(broken[0]), keys.index(broken[1])
        keys.insert(destination, keys.pop(source))
        visits.insert(destination, visits.pop(source))
    raise ValueError("the order contradicts itself")


def _structured(parts: list[_Part]) -> Steps:
    steps: list[Step] = []
    for at, part in enumerate(parts):
        first, rest = next(iter(part.steps), None), parts[at + 1 :]
        if isinstance(first, If):
            return _conditional(steps, first, part.clause, rest)
        if isinstance(first, Again) and (steps or rest):
            body = _tidied(steps) or _structured(rest)
            if not body or not all(isinstance(step, Action | Perform) for step in body):
                steps.append(first)
                continue
            # "... and do it again" and "two more times" count on top of the first time.
            extra = bool(steps) and ("count" not in part.clause.slots or "more" in part.clause.text)
            repeat = Repeat(times=first.times + extra, steps=body)
            if not steps:
                return (repeat,)
            steps = [repeat]
        else:
            steps += part.steps
    return _tidied(steps)


def _conditional(before: list[Step], test: If, clause: Clause, rest: list[_Part]) -> Steps:
    links = [part.clause.link for part in rest]
    end = links.index("rejoin") if "rejoin" in links else len(rest)
    if clause.link == "earlier" and "else" not in links:  # "A if near, then B" makes only A conditional
        end = min(end, 1)
    split = links.index("else") if "else" in links[:end] else end
    then, otherwise = _structured(rest[:split]), _structured(rest[split:end])
    if links[:1] == ["instead"]:  # "go to A, but if it is far, B instead"
        before, otherwise = before[:-1], tuple(before[-1:])
        then, otherwise, test = otherwise, then, test.changed(negated=not test.negated)
    if not then and not otherwise:
        raise ValueError("a condition with nothing to choose between")
    if test.target == "there":
        goals = [step.target for step in flattened((*then, *otherwise)) if isinstance(step, GoTo)]
        test = test.changed(target=next(iter(goals), "there"))
    return (*_tidied(before), test.changed(then=then, otherwise=otherwise), *_structured(rest[end:]))


def _tidied(steps: list[Step]) -> Steps:
    """Without directions that the planner replaces, and with each ban where it applies."""
    goals = {_key(step.target) for step in steps if isinstance(step, GoTo)}
    last_goal = max((at for at, step in enumerate(steps) if isinstance(step, GoTo)), default=-1)
    bans: list[Step] = []
    tidy: list[Step] = []
    for_this_leg: list[str] = []
    for at, step in enumerate(steps):
        if isinstance(step, Avoid) and _key(step.target) in goals and at < last_goal:
            for_this_leg.append(step.target)  # it is a goal too, so the ban cannot hold throughout
        elif isinstance(step, Avoid):
            bans += [step] * (step not in bans)
        elif isinstance(step, GoTo):
            if tidy and isinstance(tidy[-1], GoTo) and _key(tidy[-1].target) == _key(step.target):
                for_this_leg += tidy.pop().not_through  # type: ignore[attr-defined]
            tidy.append(step.changed(not_through=tuple(dict.fromkeys(for_this_leg))))
            for_this_leg = []
        elif not _is_vague(step) or (at > last_goal and not _measures(steps[at + 1 : at + 2], step)):
            tidy.append(step)
    answers = [step for step in tidy if isinstance(step, Answer)]
    return (*tidy, *bans) if answers else (*bans, *tidy)


def _is_vague(step: Step) -> bool:
    return isinstance(step, Move) and step == Move(way=step.way)


def _measures(following: list[Step], vague: Step) -> bool:
    """Whether the next step only says how far, as in "keep straight and go three feet"."""
    return any(isinstance(step, Move) and step.gist() == vague.gist() for step in following)
