"""`rapport train language`, from corpora to saved weights."""

import random
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress

from rapport.agent import weights
from rapport.agent.language.tagger import features_of
from rapport.agent.training import corpora
from rapport.agent.training.corpora import Unaligned
from rapport.agent.training.examples import Example
from rapport.agent.training.grammar import Grammar
from rapport.agent.training.latent import train_latent
from rapport.agent.training.tagger import calibrate, train_tagger
from rapport.errors import RapportError
from rapport.memory.encoder import shared_encoder

_PLANS_FOR_LATENT = 40_000


def train_language(data: Path | None, own: Path | None, out: Path, size: int, epochs: int, seed: int) -> None:
    """Train on `size` generated utterances, the corpora under `data` and a lab's `own` examples."""
    random.seed(seed)
    torch.manual_seed(seed)
    grammar = Grammar(seed)
    labelled = corpora.own_examples(own, grammar) if own else []
    real: list[Unaligned] = []
    validation: list[Unaligned] = []
    held_out = corpora.held_out_texts(data) if data else set()
    if data:
        validation = [
            corpora.checked(row) for row in corpora.read_rows(data / "commands.jsonl", "validation")
        ]
        for item in corpora.real_examples(data, grammar):
            if isinstance(item, Example):
                labelled += [item] * (item.text.lower() not in held_out)
            else:
                real += [item] * (item.example.text.lower() not in held_out)
    labelled += [e for e in grammar.examples(size) if e.text.lower() not in held_out]
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RapportError(f"{out}: {error.strerror}.") from error

    encoder = shared_encoder()
    texts = list(dict.fromkeys(e.text for e in [*labelled, *(item.example for item in real + validation)]))
    with Progress(console=Console(stderr=True, log_path=False)) as progress:
        encodings = progress.track(encoder.encode_all(texts), len(texts), description="Encoding")
        features = {texts[at]: features_of(texts[at], encoded) for at, encoded in encodings}
        tagger = train_tagger(labelled, real, features, epochs, progress)
        if validation:
            calibrate(tagger, validation, features)
        plans = random.sample(labelled, min(len(labelled), _PLANS_FOR_LATENT)) + [
            item.example for item in real
        ]
        latent, importance = train_latent(plans, features, encoder, epochs, progress)
    for network in (tagger, latent, importance):
        weights.save(network, out)
