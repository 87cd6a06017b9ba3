"""Where candidates come from: the learned generator, the user's own, or a folder of clips."""

import importlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

from rapport.control.humanoid.motion.files import motion_files, read_motion
from rapport.control.humanoid.reaction import body, features, shaping
from rapport.control.humanoid.reaction.networks import CODE, Networks
from rapport.control.humanoid.reaction.pairs import at_search_rate, poses_of
from rapport.control.humanoid.reaction.partner import latest
from rapport.errors import RapportError


@dataclass(frozen=True)
class Situation:
    """All that a generator may know. Poses are part × side × 3 at 10 frames a second, and end now.

    The world is scaled so that the robot is the standard person of 1.75 m, so a short robot meets a giant.
    """

    own: np.ndarray
    """The robot's last two frames, as that person."""
    partner: np.ndarray
    """Up to the last five seconds."""
    kind: str
    time_s: float = 0.0
    clip: str = ""
    """The name of the partner's recording, if it is one."""

    def context(self) -> torch.Tensor:
        return torch.from_numpy(features.context(self.own, latest(self.partner, features.PARTNER_FRAMES)))


class ReactionGenerator(Protocol):
    def sample(self, situation: Situation, count: int, random: np.random.Generator) -> np.ndarray:
        """Up to `count` candidates × the next 8 frames × part × side × 3. The first is the no-search baseline."""


class LearnedGenerator:
    def __init__(self, networks: Networks) -> None:
        self._flow, self._classes = networks.generator, networks.classes

    def sample(self, situation: Situation, count: int, random: np.random.Generator) -> np.ndarray:
        with torch.inference_mode():
            condition = self._flow.condition(
                situation.context(), torch.tensor(self._classes.index(situation.kind))
            )
            futures = self._flow.sample(
                torch.from_numpy(random.standard_normal((count, CODE), np.float32)), condition
            )
        return shaping.grounded(situation.own, features.poses_from(situation.own, futures.numpy()))


class ClipGenerator:
    """Whole reactions that were made elsewhere. Each gives its frames at this time, joined to the robot's state.

    A subfolder with the name of the partner's recording holds the clips for that one.
    """

    def __init__(self, folder: Path) -> None:
        self._clips: dict[str, list[np.ndarray]] = {}
        self._folder = folder
        for path in sorted(motion_files(folder)):
            motion = read_motion(path)
            poses = at_search_rate(poses_of(motion.tracks), motion.fps)
            ahead = body.facing(poses[0])
            if motion.partner:
                ahead = body.bearing(body.place(poses_of(motion.partner.tracks)[0]) - body.place(poses[0]))
            poses = body.seen_from(poses, 0, ahead) * body.SPAN_M / np.median(body.span(poses))
            poses[..., 2] -= np.median(poses[:, body.ANKLE, :, 2].min(axis=1)) - body.ANKLE_M
            key = "" if path.parent == folder else path.parent.name
            self._clips.setdefault(key, []).append(body.with_standard_bones(poses))
        if not self._clips:
            raise RapportError(f"--candidates: {folder} is no folder of motion files.")

    def sample(self, situation: Situation, count: int, random: np.random.Generator) -> np.ndarray:
        clips = self._clips.get(situation.clip) or self._clips.get("")
        if not clips:
            raise RapportError(f"--candidates: there are no clips in {self._folder / situation.clip}.")
        frames = round(situation.time_s * body.FPS) + np.arange(1 - body.HISTORY, body.FUTURE + 1)
        windows = np.array([clip.take(frames, axis=0, mode="clip") for clip in clips[:count]])
        windows = body.seen_from(windows, body.place(windows[:, body.HISTORY - 1]), 1)
        here = body.place(situation.own[-1])
        towards = body.bearing(body.place(situation.partner[-1]) - here)
        return shaping.joined(situation.own, body.put_at(windows, here, towards))


def load_generator(name: str) -> ReactionGenerator:
    """`module:Class`, from the current folder or any installed package. The class is called with no arguments."""
    module, _, attribute = name.partition(":")
    if not module or not attribute:
        raise RapportError(f"--generator: '{name}' is not module:Class.")
    sys.path.append(str(Path.cwd()))
    try:
        generator = getattr(importlib.import_module(module), attribute)()
    except Exception as error:  # the user's code can fail in any way
        raise RapportError(
            f"--generator: {name} cannot be loaded: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.pop()
    if not callable(getattr(generator, "sample", None)):
        raise RapportError(f"--generator: {name} has no method sample(situation, count, random).")
    return generator


def draw(
    generator: ReactionGenerator, situation: Situation, count: int, random: np.random.Generator
) -> np.ndarray:
    futures = np.array(generator.sample(situation, count, random), float)
    if futures.shape[1:] != (body.FUTURE, *body.POSE) or not 0 < len(futures) <= count:
        raise RapportError(
            f"{type(generator).__name__}.sample must return up to {count} × {body.FUTURE} × 6 × 2 × 3 numbers, "
            f"not {' × '.join(map(str, futures.shape)) or 'one'}."
        )
    return futures


def check_generator(generator: ReactionGenerator, kind: str = "handshake") -> None:
    """The contract test for a generator of your own. It raises `RapportError` with what is wrong."""
    own = np.tile(body.put_at(body.standing(), 3 + 2j, 1j), (body.HISTORY, 1, 1, 1))
    situation = Situation(own, body.put_at(np.tile(body.standing(), (3, 1, 1, 1)), 3 + 3.2j, -1j), kind, 0.2)
    first, again = (draw(generator, situation, 4, np.random.default_rng(0)) for _ in range(2))
    for holds, fault in (
        (np.isfinite(first).all(), "its candidates have NaNs"),
        (np.allclose(first, again, atol=1e-5), "it must take all of its randomness from `random`"),
        (body.length(first[:, 0] - own[-1]).max() < 0.4, "its candidates must carry on from `situation.own`"),
        (np.abs(body.span(first) / body.SPAN_M - 1).max() < 0.2, "its candidates must be 1.75 m tall"),
    ):
        if not holds:
            raise RapportError(f"{type(generator).__name__}: {fault}.")
