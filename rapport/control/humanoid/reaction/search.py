"""One window of the search: draw candidates, retarget them, filter, score, refine the best, and pick one."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch

from rapport.control.humanoid.quality import MOST_SLIDE_M_S, Quality, inspect
from rapport.control.humanoid.reaction import body, features, scoring, shaping
from rapport.control.humanoid.reaction.embodiment import STRIDE, WINDOW_FRAMES, Reactions, targets_for
from rapport.control.humanoid.reaction.generator import LearnedGenerator, ReactionGenerator, draw
from rapport.control.humanoid.reaction.kinds import family
from rapport.control.humanoid.reaction.networks import Networks
from rapport.control.humanoid.reaction.scoring import Scene
from rapport.control.humanoid.robots.robot import Robot
from rapport.control.humanoid.solver.rig import PALM
from rapport.control.humanoid.solver.solve import solve
from rapport.control.humanoid.targets import Targets
from rapport.errors import RapportError, choices_hint

SELECTORS = ("joint", "human", "robot", "random", "first")
MOST_CANDIDATES = 1024
ELITE = 3
REFINEMENTS = 2 * ELITE + 2
STAKES = {"blow": 3.0, "offer": 2.0}
"""How much worse it is to be late for these families than for any other."""


@dataclass(frozen=True)
class Candidate:
    reaction: Reactions
    """A batch of one window."""
    qpos: np.ndarray
    quality: Quality
    fault: str
    """Why the human or the robot filter rejects it, or nothing."""
    probability: float
    costs: dict[str, float]
    origin: str

    @property
    def future(self) -> np.ndarray:
        return self.reaction.poses[0, body.HISTORY :]

    def cost(self, space: str = "joint") -> float:
        robot = self.costs["feasibility"] + self.costs["interaction"]
        return robot if space == "robot" else sum(self.costs.values()) - robot * (space == "human")


@dataclass(frozen=True)
class Window:
    scene: Scene
    candidates: list[Candidate]
    chosen: Candidate
    """One of them, or the safe stance."""
    fallback: str
    """Why the safe stance was taken, as a clause, or nothing."""
    stage_ms: dict[str, float]

    @property
    def valid(self) -> bool:
        return not self.fallback and self.chosen.quality.valid


def passing(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Those that pass all three filters."""
    valid = [candidate for candidate in candidates if not candidate.fault]
    floor = scoring.CLASS_FLOOR * max((candidate.probability for candidate in valid), default=0)
    return [candidate for candidate in valid if candidate.probability >= floor]


def select(candidates: Sequence[Candidate], selector: str, random: np.random.Generator) -> Candidate | None:
    """`first` is the no-search baseline, which takes candidate 0 whatever it is."""
    if selector == "first":
        return candidates[0]
    if not (allowed := passing(candidates)):
        return None
    return (
        allowed[random.integers(len(allowed))]
        if selector == "random"
        else min(allowed, key=lambda c: c.cost(selector))
    )


@dataclass
class Search:
    robot: Robot
    networks: Networks = field(default_factory=Networks.load)
    generator: ReactionGenerator | None = None
    """The default is the one in `networks`."""
    k: int = 16
    refine: bool = True
    selector: str = "joint"
    retargeter: Callable[[Targets, Robot, np.ndarray], np.ndarray] = solve

    def __post_init__(self) -> None:
        if not 1 <= self.k <= MOST_CANDIDATES:
            raise RapportError(f"-k must be from 1 to {MOST_CANDIDATES}, not {self.k}.")
        if self.selector not in SELECTORS:
            raise RapportError(f"'{self.selector}' is no selector. {choices_hint(self.selector, SELECTORS)}")
        self._source = self.generator or LearnedGenerator(self.networks)
        self._stage_ms: dict[str, float] = defaultdict(float)

    @contextmanager
    def _timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._stage_ms[stage] += 1000 * (time.perf_counter() - start)

    def predict(self, partner: np.ndarray, viewpoint: complex) -> str:
        """The likeliest class of the family that it would cost most to miss."""
        with self._timing("predict"), torch.inference_mode():
            watched = torch.from_numpy(features.watched(partner, viewpoint))
            odds = self.networks.predictor(watched[None])[0, -1].softmax(dim=0).numpy()
            families = np.array([family(kind) for kind in self.networks.classes])
            risks = (families == families[:, None]) @ odds * [STAKES.get(name, 1) for name in families]
            return self.networks.classes[np.argmax(risks + 1e-3 * odds)]

    def check_kind(self, kind: str | None) -> None:
        if kind is not None and kind not in self.networks.classes:
            raise RapportError(f"'{kind}' is no known class. {choices_hint(kind, self.networks.classes)}")

    def draw(self, scene: Scene, count: int, random: np.random.Generator) -> np.ndarray:
        with self._timing("generate"):
            return draw(self._source, scene.situation, count, random)

    def window(self, scene: Scene, random: np.random.Generator, plan: np.ndarray | None = None) -> Window:
        """`plan` is the future that the last search chose."""
        candidates = self.judge(scene, self.draw(scene, self.k, random), "drawn")
        if self.refine and len(candidates) > 1:
            candidates += self.refinements(scene, candidates, plan)
        if chosen := select(candidates, self.selector, random):
            return self._finish(scene, candidates, chosen, "")
        commonest = Counter(candidate.fault for candidate in candidates).most_common(1)[0][0]
        return self.hold(scene, f"none of {len(candidates)} candidates was valid ({commonest})", candidates)

    def hold(self, scene: Scene, reason: str, candidates: Sequence[Candidate] = ()) -> Window:
        stance = self.judge(scene, shaping.safe_stance(scene.situation.own)[None], "safe stance")[0]
        return self._finish(scene, list(candidates), stance, reason)

    def _finish(self, scene: Scene, candidates: list[Candidate], chosen: Candidate, fallback: str) -> Window:
        stage_ms, self._stage_ms = dict(self._stage_ms), defaultdict(float)
        return Window(scene, candidates, chosen, fallback, stage_ms)

    def refinements(
        self, scene: Scene, candidates: list[Candidate], plan: np.ndarray | None
    ) -> list[Candidate]:
        """The best few made smoother, and averaged with those that step as they do; and the last plan, carried on."""
        with self._timing("refine"):
            space = self.selector if self.selector in ("human", "robot") else "joint"
            ranked = sorted(candidates, key=lambda candidate: (bool(candidate.fault), candidate.cost(space)))
            futures, past = np.array([candidate.future for candidate in ranked]), scene.past.poses[0, -3:]
            feet = futures[:, :, body.ANKLE].reshape(len(futures), -1)
            alike = np.exp(
                -np.square(feet[:ELITE, None] - feet).mean(axis=-1) / 0.03**2 - np.arange(len(feet)) / 6
            )
            blends = np.tensordot(alike / alike.sum(axis=1, keepdims=True), futures, 1)
            tries = [shaping.smoothed(past, futures[:ELITE], 0.3), shaping.smoothed(past, blends, 0.1)]
            if plan is None:
                tries.append(shaping.smoothed(past, futures[:2], 1.5))
            else:
                coasting = plan[-1] + (plan[-1] - plan[-2]) * np.array([0.8, 1.3])[:, None, None, None]
                carried = np.concatenate([plan[body.COMMIT :], coasting])
                tries.append(shaping.smoothed(past, np.array([carried, (carried + futures[0]) / 2]), 0.03))
            futures = shaping.grounded(scene.situation.own, np.concatenate(tries))
        return self.judge(scene, futures, "refined")

    def judge(self, scene: Scene, futures: np.ndarray, origin: str) -> list[Candidate]:
        """Retarget, filter and score any futures."""
        with self._timing("human score"):
            finite = (np.abs(futures) < 1e6).all(axis=(1, 2, 3, 4))
            reactions = scene.with_hands(
                np.where(finite[:, None, None, None, None], futures, scene.situation.own[-1])
            )
            faults = np.where(finite, scoring.human_faults(scene, reactions.poses), "it has NaNs").tolist()
            probability = scoring.class_probability(scene, reactions.poses, self.networks)
            costs = scoring.human_costs(scene, reactions.poses, probability)
        with self._timing("retarget"):
            targets = targets_for(reactions, scene.trunk, self.robot)
            qpos = self.retargeter(targets, self.robot, scene.history)
        with self._timing("robot score"):
            qualities, seen = inspect(qpos, targets, self.robot)
            qpos = qpos.reshape(len(futures), WINDOW_FRAMES, -1)
            palms, feet = (
                seen.points[part].T.reshape(len(futures), WINDOW_FRAMES, 2, 3)[:, ::STRIDE]
                for part in (PALM, body.ANKLE)
            )
            costs["feasibility"] = np.array([quality.feasibility_cost for quality in qualities])
            costs["interaction"] = scoring.interaction_cost(scene, palms, qpos[:, ::STRIDE, :3], feet)
        return [
            Candidate(
                reactions[index : index + 1], qpos[index], quality, faults[index] or robot_fault(quality),
                float(probability[index]), {name: float(cost[index]) for name, cost in costs.items()}, origin,
            )
            for index, quality in enumerate(qualities)
        ]  # fmt: skip


def robot_fault(quality: Quality) -> str:
    if quality.valid:
        return ""
    sliding = quality.foot_slide_m_s >= MOST_SLIDE_M_S
    return next(iter(quality.faults), "a foot slides" if sliding else "too far from the person's pose")
