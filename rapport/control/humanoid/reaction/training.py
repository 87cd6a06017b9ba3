"""Training of the class predictor, the generator and the scorer."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rapport.control.humanoid.reaction import body, examples
from rapport.control.humanoid.reaction.kinds import KINDS
from rapport.control.humanoid.reaction.networks import CODE, Flow, Networks
from rapport.control.humanoid.reaction.pairs import Pair
from rapport.control.humanoid.threads import usable_cores
from rapport.errors import RapportError
from rapport.precision import native_bfloat16

DEVICES = ("auto", "cpu", "cuda", "mps")


def pick_device(name: str) -> str:
    there = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return next(device for device, present in there.items() if present)
    if not there.get(name):
        raise RapportError(
            f"--device: there is no '{name}' here. Choose from: auto, {', '.join(filter(there.get, there))}."
        )
    return name


def train(
    pairs: Sequence[Pair],
    *,
    cuts: int,
    choreography: int,
    steps: int,
    seed: int = 0,
    device: str = "auto",
) -> Networks:
    """Learn from `cuts` varied cuts of the pairs, and from this many clips of choreography."""
    device = pick_device(device)
    classes = list(dict.fromkeys([*(KINDS if choreography else ()), *sorted({pair.label for pair in pairs})]))
    batches = [*examples.rehearsed(choreography), *examples.varied(pairs, cuts)]

    def prepare(batch: examples.Batch, random: np.random.Generator) -> tuple[np.ndarray, ...]:
        clips = batch(random)
        return *examples.sequences(clips, classes), *examples.windows(clips, classes, random)

    with ThreadPoolExecutor(usable_cores()) as pool:
        jobs = pool.map(prepare, batches, np.random.default_rng(seed).spawn(len(batches)))
        made = list(progress(jobs, "Preparing motion", len(batches)))
    if sum(len(arrays[-1]) for arrays in made) < CODE:
        raise RapportError("there is too little motion to learn from. Give more clips, or longer ones.")
    watched, labels, contexts, futures, kinds = (
        torch.from_numpy(np.concatenate(same)).to(device) for same in zip(*made, strict=True)
    )
    del made
    # A GPU takes no longer over a large batch.
    batch = 256 if device == "cpu" else 4096
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        networks = Networks.untrained(classes)
        fit_predictor(networks.predictor.to(device), watched, labels, max(steps // 8, 1), batch // 4)
        _fit_generator(networks.generator.to(device), contexts, futures, kinds, steps, batch)
        _fit_scorer(
            networks.scorer.to(device), contexts, futures, kinds, len(classes), max(steps // 8, 1), batch
        )
    return networks


def progress(items: Iterable, description: str, total: int | None = None) -> Iterable:
    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)


def fit(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    count: int,
    steps: int,
    batch: int,
    decay: float = 0.05,
) -> None:
    """Minimise the loss of random batches of `count` examples, and leave the network frozen on the CPU."""
    device = next(network.parameters()).device
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=decay, fused=True)
    for step in progress(range(steps), f"Training the {type(network).__name__.lower()}"):
        optimiser.param_groups[0]["lr"] = 2.5e-3 * min((step + 1) / (0.03 * steps), 1 - step / steps)
        optimiser.zero_grad()
        with torch.autocast("cpu", enabled=native_bfloat16()):
            loss = loss_of(torch.randint(count, (batch,), device=device))
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    network.cpu().eval().requires_grad_(False)


def fit_predictor(predictor: nn.Module, watched: Tensor, labels: Tensor, steps: int, batch: int) -> None:
    # The first moments are the hard ones, and those that a reaction waits for.
    weights = torch.exp(-torch.arange(labels.shape[1], device=labels.device) / (1.5 * body.FPS)) + 0.1
    spans = cycle([slice(None), *[slice(round(1.5 * body.FPS))] * 2])

    def loss(rows: Tensor) -> Tensor:
        frames = next(spans)
        logits = predictor(watched[rows, frames]).transpose(1, 2)
        losses = cross_entropy(logits, labels[rows, frames], reduction="none", label_smoothing=0.03)
        return (losses * weights[frames]).mean()

    fit(predictor, loss, len(watched), steps, batch, decay=0.2)


def _fit_generator(
    flow: Flow, contexts: Tensor, futures: Tensor, kinds: Tensor, steps: int, batch: int
) -> None:
    some = futures[:: len(futures) // 200_000 + 1].cpu().double()
    variances, axes = torch.linalg.eigh(torch.cov(some.T))
    flow.mean[:], flow.basis[:] = some.mean(dim=0), axes.T.flip(0)[:CODE]
    sizes = variances.flip(0)[:CODE].clamp(min=1e-8).sqrt()
    flow.spread[:] = 0.4 * (sizes * sizes[CODE // 8]).sqrt()
    codes = flow.encode(futures)
    # The frames that are played at once have to be the most exact.
    soon = torch.linspace(1.0, 0.0, body.FUTURE, device=codes.device) ** 3 * 6
    exact = soon[:, None, None, None].repeat(1, *body.POSE)
    exact[:, body.WRIST] += 4.0  # and a hand has to arrive where the partner's is
    decode = flow.spread[:, None] * flow.basis * exact.flatten()
    decode /= flow.spread.mean()

    def loss(rows: Tensor) -> Tensor:
        clean, time = codes[rows], 0.8 * torch.rand(len(rows), 1, device=codes.device)
        noisy = time * clean + (1 - time) * torch.randn_like(clean)
        error = flow(noisy, time, flow.condition(contexts[rows], kinds[rows])) - clean
        squares = error.square().sum(dim=1) + (error @ decode).square().sum(dim=1)
        return (squares / (1.1 - time[:, 0])).mean() / CODE

    fit(flow, loss, len(codes), steps, batch)


def _fit_scorer(
    scorer: nn.Module, contexts: Tensor, futures: Tensor, kinds: Tensor, classes: int, steps: int, batch: int
) -> None:
    def loss(rows: Tensor) -> Tensor:
        unfit = torch.arange(len(rows), device=rows.device) % 4 == 0
        shown = futures[torch.where(unfit, rows.roll(1), rows)]
        logits = scorer(contexts[rows], shown + 0.01 * torch.randn_like(shown))
        return cross_entropy(logits, torch.where(unfit, classes, kinds[rows]), label_smoothing=0.05)

    fit(scorer, loss, len(contexts), steps, batch)
