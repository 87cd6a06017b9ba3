"""Co-adaptation to one person, on a thread of its own. φ and the index that was built with it change together."""

import copy
import logging
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from rapport.memory.continual import ContinualLearner
from rapport.memory.episodic import EpisodicMemory
from rapport.memory.influence import NO_INFLUENCE, Influence, trained_influence
from rapport.memory.journal import Episode


class Adaptation:
    """With `lockstep`, what one request teaches is always in force for the next, so a seed fixes the result."""

    def __init__(
        self, learner: ContinualLearner, episodes: Sequence[Episode], path: Path, lockstep: bool, learns: bool
    ) -> None:
        if learns:
            learner.restore(path)
        self._learner, self._path, self._lockstep, self._learns = learner, path, lockstep, learns
        self.memory = EpisodicMemory(copy.deepcopy(learner.latent), episodes)
        self.influence = trained_influence(learner.latent, episodes) if learns else NO_INFLUENCE
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="learning")
        self._job: Future[tuple[EpisodicMemory | None, Influence]] | None = None
        self._due = False

    def add(self, episodes: Sequence[Episode]) -> None:
        """New episodes, or new versions of old ones."""
        self.memory.add(episodes)
        self._due = self._due or any(episode.asked for episode in episodes)
        if self._due and self._learns and self._job is None:
            self._job, self._due = self._worker.submit(self._learn, self.memory.episodes), False

    def adopt(self) -> None:
        """Take up what has been learned. Call it between requests, as beliefs belong to one φ."""
        if self._job and (self._lockstep or self._job.done()):
            job, self._job = self._job, None
            memory, self.influence = job.result()
            if memory:
                memory.add(self.memory.episodes)
                self.memory, old = memory, self.memory
                old.close()

    def close(self) -> None:
        self._worker.shutdown()
        self.adopt()
        self.memory.close()

    def _learn(self, episodes: list[Episode]) -> tuple[EpisodicMemory | None, Influence]:
        learner, memory = self._learner, None
        if learner.take(episodes):
            memory = EpisodicMemory(copy.deepcopy(learner.latent), episodes)
            try:
                learner.save(self._path)
            except OSError as error:
                logging.getLogger(__name__).warning(
                    "%s: %s. What was not saved will be learned again.", self._path, error.strerror
                )
        return memory, trained_influence(learner.latent, episodes)
