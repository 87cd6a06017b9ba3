"""The three networks, and the folder of safetensors files that holds them."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from rapport.control.humanoid.atomic import replacing
from rapport.control.humanoid.reaction import features
from rapport.errors import RapportError

SHIPPED = Path(__file__).with_name("trained")
CODE = 96
"""The principal components in which a future is generated."""
FLOW_TIMES = (0.0, 0.2, 0.45, 0.75)


class Predictor(nn.Module):
    """The class, at each frame of the partner's motion so far."""

    def __init__(self, classes: int, width: int = 112) -> None:
        super().__init__()
        self.read = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(features.WATCHED, width), nn.SiLU(), nn.Linear(width, width), nn.SiLU()
        )
        self.remember = nn.GRU(width, width, batch_first=True)
        self.name = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, classes))

    def forward(self, watched: Tensor) -> Tensor:
        return self.name(self.remember(self.read(watched))[0])


class Flow(nn.Module):
    """Conditional flow matching. It predicts the clean end of the flow, so even four steps leave no noise."""

    basis: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, classes: int, width: int = 352, depth: int = 3) -> None:
        super().__init__()
        self.see = nn.Sequential(nn.Linear(features.CONTEXT, width), nn.SiLU(), nn.Linear(width, width))
        self.kind = nn.Embedding(classes, width)
        self.read = nn.Linear(CODE + 4, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, width))
            for _ in range(depth)
        )
        self.write = nn.Linear(width, CODE)
        self.register_buffer("basis", torch.zeros(CODE, features.FUTURE))
        self.register_buffer("mean", torch.zeros(features.FUTURE))
        self.register_buffer("spread", torch.ones(CODE))

    def encode(self, futures: Tensor) -> Tensor:
        return (futures - self.mean) @ self.basis.T / self.spread

    def condition(self, context: Tensor, kinds: Tensor) -> Tensor:
        return self.see(context) + self.kind(kinds)

    def forward(self, noisy: Tensor, time: Tensor, condition: Tensor) -> Tensor:
        clock = [2 * time - 1, torch.cos(torch.pi * time), torch.sin(torch.pi * time), torch.sin(6 * time)]
        state = condition + self.read(torch.cat([noisy * (0.3 + time), *clock], dim=-1))
        for block in self.blocks:
            state = state + block(state)
        return self.write(state)

    def sample(self, noise: Tensor, condition: Tensor) -> Tensor:
        code = noise
        for now, then in zip(FLOW_TIMES, (*FLOW_TIMES[1:], 1.0), strict=True):
            clean = self(code, torch.full((len(code), 1), now), condition)
            code = code + (clean - code) * ((then - now) / (1 - now))
        return (code * self.spread) @ self.basis + self.mean


class Scorer(nn.Module):
    """The class that a reaction answers. Its last class is for a future that does not fit its context."""

    def __init__(self, classes: int, width: int = 128) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(features.CONTEXT + features.FUTURE, width), nn.SiLU(),
            nn.Linear(width, width), nn.SiLU(), nn.Linear(width, classes + 1),
        )  # fmt: skip

    def forward(self, context: Tensor, futures: Tensor) -> Tensor:
        return self.layers(torch.cat([context.expand(len(futures), -1), 5 * futures], dim=-1))


@dataclass(frozen=True)
class Networks:
    classes: list[str]
    predictor: Predictor
    generator: Flow
    scorer: Scorer

    @classmethod
    def untrained(cls, classes: list[str]) -> Networks:
        return cls(classes, Predictor(len(classes)), Flow(len(classes)), Scorer(len(classes)))

    @classmethod
    def load(cls, folder: Path | None = None) -> Networks:
        folder = folder or SHIPPED
        try:
            with safe_open(folder / "generator.safetensors", "pt") as file:
                networks = cls.untrained(json.loads(file.metadata()["classes"]))
            for path, network in networks._files(folder).items():
                network.load_state_dict(load_file(path))
                network.eval().requires_grad_(False)
        except (OSError, RuntimeError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise RapportError(
                f"{folder}: these reaction weights are missing, damaged or from another version. "
                "`rapport train reactions` makes new ones."
            ) from error
        return networks

    def save(self, folder: Path) -> None:
        for path, network in self._files(folder).items():
            halves = {name: value.cpu().half().contiguous() for name, value in network.state_dict().items()}
            with replacing(path) as partial:
                partial.write_bytes(save(halves, {"classes": json.dumps(self.classes)}))

    def _files(self, folder: Path) -> dict[Path, nn.Module]:
        return {
            folder / f"{name}.safetensors": getattr(self, name)
            for name in ("predictor", "generator", "scorer")
        }
