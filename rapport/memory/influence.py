"""W_HA and W_AH: for one person, how each side's belief predicts the one that the other settles on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rapport.memory.journal import Episode
from rapport.memory.latent import LATENT_WIDTH, LatentEncoder

_EPISODES, _STEPS = 64, 40
_HALF_LIFE = 8  # episodes, so that what the person wants now outweighs what they used to
_SHRINKAGE = 0.1


def _identity() -> np.ndarray:
    return np.eye(LATENT_WIDTH, dtype=np.float32)


@dataclass(frozen=True)
class Influence:
    on_agent: np.ndarray = field(default_factory=_identity)  # W_HA
    on_person: np.ndarray = field(default_factory=_identity)  # W_AH


NO_INFLUENCE = Influence(0 * _identity(), 0 * _identity())


def trained_influence(latent: LatentEncoder, episodes: Sequence[Episode]) -> Influence:
    """From the episodes in which the two had to settle what was meant."""
    settled = [e for e in episodes if (e.choices or e.contrast) and not e.corrected][-_EPISODES:]
    if not settled:
        return Influence()
    person, agent = latent.embed(np.array([[e.sentence for e in settled], [e.meant for e in settled]]))
    weights = (0.5 ** (np.arange(len(settled))[::-1, None] / _HALF_LIFE)).astype(np.float32)
    return Influence(_fitted(person, agent, weights), _fitted(agent, person, weights))


def _fitted(given: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Gradient descent on ½ Σ w |W given - wanted|², with W drawn towards the identity."""
    change, rate = np.zeros_like(_identity()), 1 / (weights.sum() + _SHRINKAGE)
    for _ in range(_STEPS):
        errors = given + given @ change.T - wanted
        change -= rate * ((weights * errors).T @ given + _SHRINKAGE * change)
    return _identity() + change
