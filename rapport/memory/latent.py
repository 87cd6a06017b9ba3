"""φ: from a sentence vector to the space that the person's and the agent's beliefs share."""

import numpy as np
import torch
from torch import Tensor, nn

from rapport.memory.encoder import WIDTH

LATENT_WIDTH = 256
_MARGIN, _PULL = 1.0, 12.0


class LatentEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(WIDTH, 512), nn.GELU(), nn.Linear(512, LATENT_WIDTH))

    def forward(self, vectors: Tensor) -> Tensor:
        unit = nn.functional.normalize
        return unit(self.layers(unit(vectors, dim=-1) * WIDTH**0.5), dim=-1)

    def embed(self, vectors: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self(torch.as_tensor(vectors, dtype=torch.float32)).numpy()


class Importance(LatentEncoder):
    """Holds, in place of each of φ's parameters, the square root of its Fisher information."""


def task_loss(said: Tensor, right: Tensor, wrong: Tensor) -> Tensor:
    """The triplet loss only ranks, and ρ reads the cosine itself. So that is also drawn to 1."""
    pull = (1 - (said * right).sum(-1)).square().mean()
    return nn.functional.triplet_margin_loss(said, right, wrong, _MARGIN) + _PULL * pull


def fisher_information(latent: LatentEncoder, triplets: Tensor) -> list[Tensor]:
    """The mean squared gradient of the task loss, over `triplets` of sentence vectors (count × 3 × width)."""
    parameters = list(latent.parameters())
    totals = [torch.zeros_like(parameter) for parameter in parameters]
    for triplet in triplets:
        gradients = torch.autograd.grad(task_loss(*latent(triplet)), parameters)
        for total, gradient in zip(totals, gradients, strict=True):
            total.addcmul_(gradient, gradient, value=1 / len(triplets))
    return totals
