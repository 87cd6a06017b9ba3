"""φ goes on learning from what a person had to make clear, under elastic weight consolidation (EWC).

The loss is L + λ/2 Σ Fᵢ (θᵢ - θ*ᵢ)², with one running anchor θ*. It starts as the shipped φ, with the Fisher
information F of its training. At each task shift, the anchor moves to the present φ and F gains that task's.
"""

import copy
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from rapport.memory.journal import Episode
from rapport.memory.latent import LatentEncoder, fisher_information, task_loss

EWC_LAMBDA = 1000.0
_SHIFT_WINDOW, _SHIFT_DROP = 10, 0.15
_REPLAYED, _STEPS, _RATE = 64, 12, 1.5e-4
_REHEARSED = 16  # older lessons in each batch, since a shift that comes slowly is never declared
# Each new φ costs a new index, so the more episodes there are, the more lessons it waits for.
_LEAST_BATCH, _EPISODES_PER_LESSON = 4, 100
_SAME_PLAN = 0.97  # a cosine between the sentence vectors of two plans


def task_shifted(episodes: Sequence[Episode]) -> bool:
    """Whether success over the last 10 episodes has fallen well below that over the last 20."""
    successes = [not (episode.asked or episode.corrected) for episode in episodes[-2 * _SHIFT_WINDOW :]]
    if len(successes) < 2 * _SHIFT_WINDOW:
        return False
    return bool(np.mean(successes) - np.mean(successes[-_SHIFT_WINDOW:]) > _SHIFT_DROP - 1e-9)


class ContinualLearner:
    def __init__(
        self, latent: LatentEncoder, importance: LatentEncoder, strength: float = EWC_LAMBDA
    ) -> None:
        self.latent, self._strength = copy.deepcopy(latent), strength
        self._anchor = [parameter.detach().clone() for parameter in latent.parameters()]
        self._origin = self._anchor[-1].clone()  # enough to tell one set of shipped weights from another
        self._fisher = [root.detach().square() for root in importance.parameters()]
        self._turns = torch.zeros(2, dtype=torch.int64)  # the last one in the anchor, and the last learned

    def take(self, episodes: Sequence[Episode]) -> bool:
        """Learn once there are enough new lessons among `episodes`. Returns whether φ has changed."""
        batch = max(_LEAST_BATCH, len(episodes) // _EPISODES_PER_LESSON)
        anchored, learned = self._turns.tolist()
        lessons = [e for e in episodes if e.contrast and not e.corrected and e.turn > anchored]
        if task_shifted(episodes):
            before = min(learned, episodes[-_SHIFT_WINDOW - 1].turn)
            if len(old := [episode for episode in lessons if episode.turn <= before]) >= _SHIFT_WINDOW:
                self._consolidate(old[-_REPLAYED:])
                self._turns[0], lessons = before, lessons[len(old) :]
        if sum(episode.turn > learned for episode in lessons) < batch:
            return False
        recent = lessons[-_REPLAYED:]
        older = [e for e in episodes if e.contrast and not e.corrected and e.turn < recent[0].turn]
        self._learn(random.Random(recent[-1].turn).sample(older, min(len(older), _REHEARSED)) + recent)
        self._turns[1] = lessons[-1].turn
        return True

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        try:
            partial.write_bytes(save(self._state()))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def restore(self, path: Path) -> None:
        """A file that is missing or damaged, or began from other weights, is learned again from the episodes."""
        try:
            stored = load_file(path)
        except OSError, SafetensorError:
            return
        state = self._state()
        if stored.keys() == state.keys() and torch.equal(stored["origin"], state["origin"]):
            for name, tensor in state.items():
                tensor.copy_(stored[name])

    def _state(self) -> dict[str, Tensor]:
        groups: dict[str, Sequence[Tensor]] = {
            "phi": list(self.latent.parameters()),
            "anchor": self._anchor,
            "fisher": self._fisher,
        }
        named = {f"{name}.{at}": t.detach() for name, group in groups.items() for at, t in enumerate(group)}
        return named | {"turns": self._turns, "origin": self._origin}

    def _triplets(self, lessons: Sequence[Episode]) -> Tensor:
        """Each one's words, its plan, and the other plan that φ now puts nearest to those words."""
        vectors = torch.tensor(
            np.array([[e.contrast[0], e.meant, e.contrast[1]] for e in lessons], np.float32)
        )
        said, right, missed = torch.nn.functional.normalize(vectors, dim=-1).unbind(1)
        plans = torch.cat([missed, right])
        with torch.no_grad():
            nearness = self.latent(said) @ self.latent(plans).T
        hardest = nearness.masked_fill(right @ plans.T > _SAME_PLAN, -2).argmax(1)
        return torch.stack([said, right, plans[hardest]], dim=1)

    def _learn(self, lessons: Sequence[Episode]) -> None:
        parameters = list(self.latent.parameters())
        optimiser, triplets = torch.optim.Adam(parameters, _RATE), self._triplets(lessons)
        for _ in range(_STEPS):
            terms = zip(parameters, self._anchor, self._fisher, strict=True)
            drift = sum((fisher * (now - anchor).square()).sum() for now, anchor, fisher in terms)
            optimiser.zero_grad()
            (task_loss(*self.latent(triplets).unbind(1)) + self._strength / 2 * drift).backward()
            optimiser.step()

    def _consolidate(self, lessons: Sequence[Episode]) -> None:
        added = fisher_information(self.latent, self._triplets(lessons))
        for at, parameter in enumerate(self.latent.parameters()):
            self._fisher[at] += added[at]
            self._anchor[at] = parameter.detach().clone()
