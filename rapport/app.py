"""Settings in, a running Rapport out. This is the only place where the parts are wired together."""

import json
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from langgraph.graph import StateGraph
from PIL.Image import Image

from rapport.agent import weights
from rapport.agent.agent import Agent, Decided
from rapport.agent.graph import Conversation, build
from rapport.agent.language import utterance
from rapport.agent.language.interpreter import Interpreter, Reading, Situation
from rapport.agent.language.parser import Parser
from rapport.agent.names import Names
from rapport.agent.pilot import Pilot
from rapport.agent.recollection import Recollection
from rapport.agent.remembering import Remembering
from rapport.agent.replies import NOT_UNDERSTOOD
from rapport.agent.responding import Responding
from rapport.agent.things import Things
from rapport.agent.tuition import Tuition
from rapport.agent.turn import Turn
from rapport.agent.understanding import Understanding
from rapport.agent.vocabulary import Vocabulary
from rapport.control.base import Camera
from rapport.control.custom import load_skills
from rapport.control.executor import Executor
from rapport.control.eyes import Eyes
from rapport.control.floorplan import FloorPlan
from rapport.control.skills import SkillTable, to_json
from rapport.control.speech import Decline
from rapport.errors import RapportError
from rapport.faculties import Faculties
from rapport.heap import settle_heap
from rapport.memory.continual import EWC_LAMBDA, ContinualLearner
from rapport.memory.encoder import shared_encoder
from rapport.memory.home import Home, thread_of
from rapport.memory.latent import Importance, LatentEncoder
from rapport.memory.person import PersonMemory
from rapport.optional_downloads import fetch
from rapport.perception.pipeline import shared_recogniser
from rapport.perception.store import MapStore
from rapport.settings import UNMAPPED, Settings, load_settings
from rapport.sim.camera import MastCamera
from rapport.sim.mapped import load_building
from rapport.sim.simulator import Simulator
from rapport.sim.stage import Stage
from rapport.sim.view import picture
from rapport.sim.world import World


@dataclass(frozen=True)
class Status:
    pose: tuple[float, float, float]  # x, y and yaw in degrees
    place: str | None
    steps: tuple[str, ...]  # what is left of the running plan, in words


def make_interpreter(settings: Settings, table: SkillTable) -> Interpreter:
    parser = Parser(shared_encoder(), table, settings.weights)
    if not settings.llm.model:
        return parser
    from rapport.agent.language.llm import LlmEnsemble  # importing the client takes a second

    return LlmEnsemble(settings.llm, table, parser)


def text_to_plan(settings: Settings) -> Callable[[str], dict[str, Any]]:
    """A function from an utterance to its likeliest ungrounded plan. It needs no world."""
    encoder, interpreter = shared_encoder(), make_interpreter(settings, load_skills(settings.skills))

    def read(text: str) -> dict[str, Any]:
        text = utterance.tidied(text)
        if reason := utterance.unreadable(text, encoder):
            return {"plan": to_json([Decline(reason=reason)]), "confidence": 1.0}
        result = interpreter.interpret(text, encoder.encode(text), Situation())
        best = next(iter(result.readings), Reading((Decline(reason=NOT_UNDERSTOOD),), 0.0))
        notice = {"notice": result.notice} if result.notice else {}
        return {"plan": to_json(best.plan), "confidence": round(best.probability, 3)} | notice

    return read


def simulated(world: str, seed: int = 0, live: bool = False) -> Simulator:
    loaded = load_building(world)
    try:
        return Simulator(loaded, seed, live)
    except RapportError as error:
        raise RapportError(f"{world}: {error}") from error


def humanoid_downloads() -> dict[str, Callable[[], object]]:
    """What fetches each optional file of the humanoids."""
    from rapport.control.humanoid import load_robot
    from rapport.sim.tracker import SOURCE

    return {"G1 tracker": partial(fetch, *SOURCE), "H1-2": partial(load_robot, "h1_2")}


def given_world(settings: Settings) -> World | None:
    """A robot behind ROS may have none."""
    return None if settings.ros.url and settings.world == UNMAPPED else load_building(settings.world)


def _eyes(camera: Camera, floor: FloorPlan, settings: Settings, live: bool) -> Eyes:
    """Other walls make it another world. What a rehearsal saw is not in the real building."""
    world = json.dumps([Path(settings.world).stem, floor.walls, *["real"] * bool(settings.ros.url)])
    vision = settings.vision
    store = MapStore(settings.home / "objects.sqlite", world, vision.clip)
    models = partial(shared_recogniser, vision.sam, vision.clip)
    return Eyes(camera, floor, store, models, settings.home / "photos", live)


@contextmanager
def opened_eyes(simulator: Simulator, settings: Settings, live: bool = False) -> Iterator[Eyes]:
    """The camera starts, and the models load, when a step first needs them."""
    camera = MastCamera(simulator)
    with closing(camera), closing(_eyes(camera, simulator.world.floor, settings, live)) as eyes:
        eyes.on_follow = simulator.beckon
        yield eyes


class Rapport:
    """A robot that you can talk to.

    `options` are the settings: `world`, `user`, `home`, `seed`, `llm`, `llm_url`, `ros`, `skills` and `weights`.
    With `ros` it drives a robot through rosbridge, and `simulator` and `stage` are None.
    With `live` the simulator follows the wall clock. Otherwise it runs as fast as it can while a plan does.
    """

    def __init__(self, *, config: str | Path | None = None, live: bool = False, **options: Any) -> None:
        self.settings = settings = load_settings(config, **options)
        self.simulator: Simulator | None = None
        self.stage: Stage | None = None
        self.table = table = load_skills(settings.skills)
        self._ending: Future[Turn] | None = None
        with ExitStack() as stack:
            stack.enter_context((home := Home(settings.home)).locked())
            self.world, self.eyes, self.executor = (self._real if settings.ros.url else self._simulated)(
                stack, live
            )
            stack.callback(self.executor.close)
            self.floor = floor = self.executor.driver.floor
            settings, name = self.settings, Path(self.settings.world).stem
            encoder, interpreter = shared_encoder(), make_interpreter(settings, table)
            self.memory = person = stack.enter_context(closing(_memory(settings, live)))
            self.pilot = pilot = Pilot(self.executor, table)
            graph = _graph(
                person, interpreter, Things(Names(floor, encoder.is_word), self.eyes), pilot, table
            )
            conversation = Conversation(graph, home, thread_of(settings.user, name))
            self._agent = Agent(stack.enter_context(closing(conversation)), pilot, floor, encoder)
            stack.callback(self._agent.close)
            self._resources: ExitStack | None = stack.pop_all()
        if settings.ros.url:
            settle_heap()

    def say(self, text: str, *, wait: bool = True, heard: float = 1.0) -> Turn:
        """Take one utterance, from any thread. `heard` is how surely the words were heard, from 0 to 1.

        With `wait=False` it returns at the decision, with the outcome `moving` if the robot has set off.
        """
        turn, ending = self.listen(text, heard)()
        self._ending = ending or self._ending
        return self._ended(ending) if ending and wait else turn

    def listen(
        self, text: str, heard: float = 1.0, plan: list[dict[str, Any]] | None = None
    ) -> Callable[[], Decided]:
        """For user interfaces: obeys a stop at once, and returns the rest of the turn for a worker to run."""
        if self._resources is None:
            raise RapportError("This robot has been closed.")
        return self._agent.listen(text, heard, plan)

    def wait(self) -> Turn | None:
        """The turn of the latest plan, once that has ended."""
        return self._ended(self._ending) if self._ending else None

    def stop(self) -> None:
        """Zero the robot's command at once. It is safe on any thread."""
        self.pilot.stop()

    def status(self) -> Status:
        x, y, yaw = self.pilot.pose
        steps = tuple(step.words() for step in self.pilot.running)
        return Status((x, y, math.degrees(yaw)), self.floor.room_at((x, y)), steps)

    def picture(self, close_up: bool = False) -> Image:
        """The whole building from above, or the robot from behind. Call it on the main thread."""
        if self.simulator is None or self.stage is None:
            raise RapportError("Only the simulator can be pictured, and this robot is behind ROS.")
        return picture(self.simulator, self.stage, close_up)

    def close(self) -> None:
        resources, self._resources = self._resources, None
        if resources:
            resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _simulated(self, stack: ExitStack, live: bool) -> tuple[World, Eyes, Executor]:
        self.simulator = simulator = simulated(self.settings.world, self.settings.seed, live)
        world = simulator.world
        self.stage = Stage(world.humanoid, self.settings.seed)
        eyes = stack.enter_context(opened_eyes(simulator, self.settings, live))
        return world, eyes, Executor(simulator, world.floor, live, eyes, self.stage.perform)

    def _real(self, stack: ExitStack, _live: bool) -> tuple[World, Eyes, Executor]:
        """Its clock cannot be held, so it is always live."""
        from rapport.control.ros.robot import connected  # roslibpy is an extra

        world = given_world(settings := self.settings)
        robot = stack.enter_context(connected(settings.ros, world.floor if world else None, settings.seed))
        if world is None or world.floor is not robot.floor:
            world = World.model_validate({"rooms": {n: {"box": r.box} for n, r in robot.floor.rooms.items()}})
            # A spot that was taught in one frame would be somewhere else in another.
            self.settings = settings = settings.model_copy(
                update={"world": f"{UNMAPPED} {robot.frame}".replace("/", " ")}
            )
        eyes = stack.enter_context(closing(_eyes(robot.camera, robot.floor, settings, live=True)))
        return (
            world,
            eyes,
            Executor(robot.base, robot.floor, True, eyes, robot.stage.perform, robot.equipment),
        )

    def _ended(self, ending: Future[Turn]) -> Turn:
        try:
            return ending.result()
        except KeyboardInterrupt:
            self.stop()
            raise


def _memory(settings: Settings, live: bool) -> PersonMemory:
    faculties, world = Faculties.without(settings.ablate), Path(settings.world).stem
    latent, importance = (weights.load(kind, settings.weights) for kind in (LatentEncoder(), Importance()))
    learner = ContinualLearner(latent, importance, EWC_LAMBDA * faculties.ewc)
    return PersonMemory(Home(settings.home), settings.user, world, learner, not live, faculties)


def _graph(
    person: PersonMemory, interpreter: Interpreter, places: Things, pilot: Pilot, table: SkillTable
) -> StateGraph:
    vocabulary = Vocabulary(person.lessons, places.names, table)
    recollection, tuition = Recollection(person.journal, vocabulary, table), Tuition(vocabulary, pilot)
    understanding = Understanding(
        shared_encoder(),
        person.adaptation,
        interpreter,
        places,
        pilot,
        recollection,
        tuition,
        person.faculties,
    )
    understanding.warm_up()
    responding = Responding(places, pilot, recollection, tuition, person.adaptation)
    return build(understanding, responding, Remembering(person, tuition, understanding))
