"""The frozen sentence encoder. One pass gives the sentence vector and the states that the parser reads."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from tokenizers import Tokenizer

from rapport.errors import RapportError
from rapport.memory.mpnet import hidden_states
from rapport.precision import native_bfloat16

MODEL = "sentence-transformers/all-mpnet-base-v2"
WIDTH = 768
MAX_TOKENS = 384
# The early layer keeps what each word is; the middle one, what it does in the sentence.
STATE_LAYERS = (2, 6)
_BATCH_TOKENS = 1024
_MAX_CACHED_PHRASES = 4096


@dataclass(frozen=True)
class Encoded:
    vector: np.ndarray  # unit length
    states: torch.Tensor  # tokens × (layers · WIDTH), without the start and end tokens
    offsets: list[tuple[int, int]]  # each token's characters


class SentenceEncoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        dtype = torch.bfloat16 if native_bfloat16() else torch.float32
        self._weights = {name: one.to(dtype) for name, one in load_file(_fetch("model.safetensors")).items()}
        self._phrases: dict[str, np.ndarray] = {}

    def is_word(self, word: str) -> bool:
        """Whether `word` is in the vocabulary as it stands, and so is unlikely to be a typo."""
        return self._tokenizer.token_to_id(word) is not None

    def fits(self, text: str) -> bool:
        return len(self._tokenizer.encode(text)) <= MAX_TOKENS

    def encode(self, text: str) -> Encoded:
        return next(self.encode_all([text]))[1]

    def encode_all(self, texts: Sequence[str]) -> Iterator[tuple[int, Encoded]]:
        """Each text's position and encoding. Texts of one length share a batch, so nothing is padded."""
        tokens = [self._tokenizer.encode(text) for text in texts]
        by_length = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
        for length, same in groupby(by_length, lambda index: len(tokens[index])):
            group, size = list(same), max(1, _BATCH_TOKENS // length)
            for batch in (group[start : start + size] for start in range(0, len(group), size)):
                layers = hidden_states(self._weights, torch.tensor([tokens[index].ids for index in batch]))
                vectors = torch.nn.functional.normalize(layers[-1].float().mean(1)).numpy()
                states = torch.cat([layers[layer][:, 1:-1] for layer in STATE_LAYERS], dim=-1)
                for row, index in enumerate(batch):
                    yield index, Encoded(vectors[row], states[row], tokens[index].offsets[1:-1])

    def phrases(self, texts: Sequence[str]) -> np.ndarray:
        """Sentence vectors of phrases that keep coming up, such as the steps of plans."""
        known = self._phrases if len(self._phrases) < _MAX_CACHED_PHRASES else {}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update({new[index]: encoded.vector for index, encoded in self.encode_all(new)})
        self._phrases = known
        return np.stack([known[text] for text in texts])


@cache
def shared_encoder() -> SentenceEncoder:
    """The encoder is frozen, so every robot in a process can use the same one."""
    return SentenceEncoder()


def _fetch(name: str) -> str:
    cached = try_to_load_from_cache(MODEL, name)
    if isinstance(cached, str):
        return cached
    print(f"Downloading {name} of {MODEL} from huggingface.co (440 MB in all, once).", file=sys.stderr)
    try:
        return hf_hub_download(MODEL, name)
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise RapportError(f"Could not download {MODEL} from huggingface.co: {error}") from error
