"""Trains the tagger: first on the grammar, then also on real utterances that it has aligned by itself.

Real corpora give the right plan but no word labels. So labellings are drawn widely from the tagger, and
the likeliest one that assembles into the right plan becomes the label (hard expectation-maximisation).
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from rich.progress import Progress
from torch.nn.functional import cross_entropy

from rapport.agent.language.assembly import assemble
from rapport.agent.language.decoding import decode, labellings
from rapport.agent.language.labels import clauses_of
from rapport.agent.language.tagger import Features, Tagger
from rapport.agent.training.corpora import Unaligned
from rapport.agent.training.examples import UNLABELLED, Example
from rapport.memory.encoder import native_bfloat16

_BATCH_WORDS = 750
_SHORT_WORDS = 8  # a shorter utterance weighs as much as one of this length
_PEAK_RATES = (8e-4, 4e-3)  # the projection has many inputs that move together, so it takes smaller steps
_SEARCH = ((1.0, 4), (2.0, 100), (3.0, 400))  # temperature and draws, from narrow to wide
_TEMPERATURES = (0.6, 0.7, 0.85, 1.0, 1.2, 1.4, 1.7, 2.0)

FeatureBook = dict[str, Features]


def train_tagger(
    labelled: list[Example], real: list[Unaligned], features: FeatureBook, epochs: int, progress: Progress
) -> Tagger:
    tagger = Tagger()
    rest = [parameter for parameter in tagger.parameters() if parameter is not tagger.project.weight]
    groups: list[dict[str, object]] = [{"params": [tagger.project.weight]}, {"params": rest}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    task = progress.add_task("Training the tagger", total=epochs)
    for epoch in range(epochs):
        if epoch >= 2 and epoch % 2 == 0:
            found = _align(
                tagger, [item for item in real if item.example.labels[0, 0] == UNLABELLED], features
            )
            progress.log(f"Aligned {found} more of {len(real)} real utterances.")
        examples = labelled + [item.example for item in real for _ in range(item.copies)]
        batches = list(_batches(examples))
        random.shuffle(batches)
        tagger.train()
        for done, batch in enumerate(batches):
            through = (epoch + done / len(batches)) / epochs
            for group, peak in zip(optimiser.param_groups, _PEAK_RATES, strict=True):
                group["lr"] = peak * min(30 * through + 0.01, 1 - through)
            optimiser.zero_grad()
            _loss(tagger, batch, features).backward()
            torch.nn.utils.clip_grad_norm_(tagger.parameters(), 1.0)
            optimiser.step()
            progress.update(task, completed=through * epochs)
        progress.update(task, completed=epoch + 1)
    return tagger.eval()


def calibrate(tagger: Tagger, validation: list[Unaligned], features: FeatureBook) -> None:
    """Set the temperature at which the right plans of unseen speakers are likeliest."""
    losses = np.zeros(len(_TEMPERATURES))
    for item, kind, words in _scored(tagger, validation, features):
        text = item.example.text
        for at, temperature in enumerate(_TEMPERATURES):
            readings = decode(text, features[text].spans, kind, words, temperature)
            losses[at] -= np.log(0.01 + sum(r.probability for r in readings if item.accepts(r.plan)))
    tagger.temperature.fill_(_TEMPERATURES[losses.argmin()])


def _batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
    by_length = defaultdict(list)
    for example in examples:
        by_length[len(example.labels)].append(example)
    for length, group in by_length.items():
        random.shuffle(group)
        size = min(max(1, _BATCH_WORDS // length), 112)
        yield from (group[start : start + size] for start in range(0, len(group), size))


def _loss(tagger: Tagger, batch: list[Example], features: FeatureBook) -> torch.Tensor:
    with torch.autocast("cpu", enabled=native_bfloat16()):
        logits = tagger([features[example.text] for example in batch])
    labels = torch.from_numpy(np.concatenate([example.labels for example in batch]))
    kinds = torch.tensor([example.kind for example in batch])
    weight = max(_SHORT_WORDS / len(batch[0].labels), 1)
    loss = 4 * cross_entropy(logits.kind, kinds, reduction="sum", label_smoothing=0.002)
    for column, scores in enumerate(logits.words):
        loss = loss + weight * cross_entropy(
            scores.flatten(0, 1), labels[:, column], ignore_index=UNLABELLED, reduction="sum"
        )
    return loss / _BATCH_WORDS


def _scored(
    tagger: Tagger, items: Sequence[Unaligned], features: FeatureBook
) -> Iterator[tuple[Unaligned, np.ndarray, list[np.ndarray]]]:
    tagger.eval()
    owners = {id(item.example): item for item in items}
    for batch in _batches(item.example for item in items):
        with torch.no_grad():
            logits = tagger([features[example.text] for example in batch])
        for row, example in enumerate(batch):
            yield (
                owners[id(example)],
                logits.kind[row].numpy(),
                [scores[row].numpy() for scores in logits.words],
            )


def _align(tagger: Tagger, items: list[Unaligned], features: FeatureBook) -> int:
    found = 0
    for item, _, scores in _scored(tagger, items, features):
        # Only sentences that count double, whose plan is known in full, are worth the widest search.
        for temperature, draws in _SEARCH[: 1 + item.copies]:
            drawn = np.array([labels for labels, _ in labellings(scores, temperature, draws)])
            totals = np.sum([s[range(len(s)), drawn[..., at]] for at, s in enumerate(scores)], axis=(0, 2))
            drawn = drawn[np.argsort(-totals, kind="stable")]
            right = next((labels for labels in drawn if _gives_plan(item, labels, features)), None)
            if right is not None:
                item.example.labels = right
                found += 1
                break
    return found


def _gives_plan(item: Unaligned, labels: np.ndarray, features: FeatureBook) -> bool:
    text = item.example.text
    try:
        return item.accepts(assemble(clauses_of(text, features[text].spans, labels)))
    except ValueError:
        return False
