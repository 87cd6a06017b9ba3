"""φ: from a sentence vector to the space that the person's and the agent's beliefs share."""

import numpy as np
import torch
from torch import Tensor, nn

from rapport.memory.encoder import WIDTH

LATENT_WIDTH = 256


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
