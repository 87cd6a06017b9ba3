"""The built-in parser: the tagger's scores, decoded into readings."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from rapport.agent import weights
from rapport.agent.language.assembly import assemble
from rapport.agent.language.claims import SkillMatcher
from rapport.agent.language.clauses import UNKNOWN_SKILL
from rapport.agent.language.decoding import decode
from rapport.agent.language.interpreter import Interpretation, Reading, Situation
from rapport.agent.language.labels import KINDS, REFUSALS, Clause
from rapport.agent.language.tagger import Tagger, features_of
from rapport.agent.language.triggers import as_rooms, unmasked, with_routines
from rapport.control.skills import SkillTable, flattened
from rapport.control.speech import Decline
from rapport.control.steps import Step, Steps
from rapport.memory.encoder import Encoded, SentenceEncoder

_SURELY_A_TASK = np.where(np.array(KINDS) == "task", 0.0, -100.0)


class Parser:
    uses_episodes = False

    def __init__(self, encoder: SentenceEncoder, table: SkillTable, folder: Path | None = None) -> None:
        self._encoder, self._tagger = encoder, weights.load(Tagger(), folder)
        self._temperature = float(self._tagger.temperature)
        self._matcher = SkillMatcher(table, encoder) if table.added else None

    def interpret(self, text: str, encoded: Encoded, situation: Situation) -> Interpretation:
        def read(words: str) -> list[Reading]:
            return self._readings(words, encoded if words == text else self._encoder.encode(words))

        readings = with_routines(text, situation, read)
        plainer, masks = as_rooms(text, situation.places)
        if masks and not _speaks_of(readings, masks.values()):
            again = with_routines(plainer, situation, read)
            if _speaks_of(again, masks):
                return Interpretation(unmasked(again, masks), vector=self._encoder.encode(plainer).vector)
        return Interpretation(readings)

    def _readings(self, text: str, encoded: Encoded) -> list[Reading]:
        features = features_of(text, encoded)
        with torch.no_grad():
            logits = self._tagger([features])
        words = [scores[0].numpy() for scores in logits.words]
        own = self._with_own_skills(text, features.spans, words)
        return own or decode(text, features.spans, logits.kind[0].numpy(), words, self._temperature)

    def _with_own_skills(
        self, text: str, spans: list[tuple[int, int]], words: list[np.ndarray]
    ) -> list[Reading]:
        """Readings in which users' skills claim clauses, if the best reading is such a one."""
        matcher = self._matcher
        if matcher is None:
            return []
        sureness: dict[Step, float] = {}

        def build(clauses: list[Clause]) -> Steps:
            whole = matcher.spelt_out(text)
            claims = {text: whole} if whole else matcher.claims(clauses)
            sureness.update({claim.step: claim.sureness for claim in claims.values()})
            return (
                (whole.step,)
                if whole
                else assemble(clauses, {key: claim.step for key, claim in claims.items()})
            )

        readings = decode(text, spans, _SURELY_A_TASK, words, self._temperature, build)
        claimed = (
            [sureness[step] for step in flattened(readings[0].plan) if step in sureness] if readings else []
        )
        if not claimed:
            return []
        sure = min(claimed)
        scaled = [Reading(reading.plan, reading.probability * sure, reading.joining) for reading in readings]
        doubt = [Reading((Decline(reason=UNKNOWN_SKILL),), 1 - sure)] * (sure < 1)
        return sorted(scaled + doubt, key=lambda reading: -reading.probability)


def _speaks_of(readings: list[Reading], names: Iterable[str]) -> bool:
    """Whether the best reading has a use for one of the names, or a reason of its own to decline."""
    plan = readings[0].plan if readings else ()
    puzzled = REFUSALS["off_topic"], UNKNOWN_SKILL
    declined = any(isinstance(step, Decline) and step.reason not in puzzled for step in plan)
    return declined or any(name in repr(plan) for name in names)
