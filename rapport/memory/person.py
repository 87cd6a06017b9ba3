"""All that is remembered of one person, and the one way in which a turn changes it."""

import time
from dataclasses import dataclass, field, replace
from typing import Any

from rapport.faculties import Faculties
from rapport.memory.adaptation import Adaptation
from rapport.memory.continual import ContinualLearner
from rapport.memory.encoder import WIDTH
from rapport.memory.episodic import BUFFER_EPISODES, oldest_time
from rapport.memory.home import Home
from rapport.memory.journal import Episode, Journal, Visit
from rapport.memory.lessons import KINDS, PREFERENCES, Lesson, Lessons
from rapport.memory.record import Record


@dataclass
class Changes:
    """What a turn adds to memory besides itself."""

    learned: list[Lesson] = field(default_factory=list)  # the turn is added to their evidence
    dropped: list[Lesson] = field(default_factory=list)
    episode: Episode | None = None
    revised: list[Episode] = field(default_factory=list)


class PersonMemory:
    def __init__(
        self,
        home: Home,
        user: str,
        world: str,
        learner: ContinualLearner,
        lockstep: bool,
        faculties: Faculties,
    ) -> None:
        self.faculties = faculties
        kinds = [k for k in KINDS if faculties.dialogue and (faculties.preferences or k not in PREFERENCES)]
        self._record = record = Record(home.record)
        try:
            record.end_open_plans()
            self.journal, self.lessons = Journal(record, user, world), Lessons(record, user, world, kinds)
            episodes = self.journal.episodes(
                oldest_time(), BUFFER_EPISODES * faculties.episodic_memory, WIDTH
            )
            self.adaptation = Adaptation(
                learner, episodes, home.learned(user), lockstep, faculties.co_adaptation
            )
        except BaseException:
            record.close()
            raise

    def store(self, text: str, turn: dict[str, Any], changes: Changes) -> int:
        """The turn and its changes reach the disk together, or not at all. Returns the turn's id."""
        with self._record.writing():
            turn_id, episodes = self.journal.add_turn(text, turn), list(changes.revised)
            if changes.episode and self.faculties.episodic_memory:
                episodes.append(replace(changes.episode, turn=turn_id, time=time.time()))
            for episode in episodes:
                self.journal.add_episode(episode)
            for lesson in changes.dropped:
                self.lessons.drop(lesson)
            for lesson in changes.learned:
                self.lessons.put(replace(lesson, evidence=(*lesson.evidence, turn_id)))
        if changes.learned or changes.dropped:
            self.lessons.reload()
        self.adaptation.add(episodes)
        return turn_id

    def finish(self, turn: int, outcome: str, reply: str, reason: str, visits: list[Visit]) -> None:
        with self._record.writing():
            self.journal.finish_turn(turn, outcome, reply, reason, visits * self.faculties.episodic_memory)

    def close(self) -> None:
        try:
            self.adaptation.close()
        finally:
            self._record.close()
