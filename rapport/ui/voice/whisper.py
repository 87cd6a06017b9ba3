"""Speech to words, with what else they may have been."""

import math
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, WhisperFeatureExtractor, WhisperForConditionalGeneration
from transformers.utils import logging

from rapport.errors import RapportError
from rapport.perception.models import model_folder, placement
from rapport.ui.voice.audio import MAX_S, RATE_HZ

# Whisper pads everything to 30 s. It does as well on a window that is only some way longer than the speech.
_LEAST_WINDOW_S, _MARGIN_S = 10, 4
_MAX_PROMPT_TOKENS, _TOKENS_PER_S = 150, 8
_LOOKED_AT, _MOST_RIVALS, _WORTH_TRYING = 12, 4, 0.06
_WELL_TRIED = 0.7
_STYLE = "Robot, turn left 45 degrees, then move forward two feet. Go to the"


@dataclass(frozen=True)
class Doubt:
    """How sure Whisper was of one token, and the whole texts that its likeliest rivals lead to."""

    sure: float
    rivals: list[tuple[str, float]]


@dataclass(frozen=True)
class Transcript:
    text: str
    doubts: list[Doubt]

    def confidence(self, means_the_same: Callable[[str], bool]) -> float:
        """That of the least sure token. A rival that means the same, as "3" does for "three", is no doubt."""
        return min((_confidence(doubt, means_the_same) for doubt in self.doubts), default=0.0)


def _confidence(doubt: Doubt, means_the_same: Callable[[str], bool]) -> float:
    """The tokens that were not tried are taken to be harmless in the proportion of those that were."""
    tried = doubt.sure + sum(p for _, p in doubt.rivals)
    harmless = doubt.sure + sum(p for text, p in doubt.rivals if means_the_same(text))
    return harmless / max(tried, _WELL_TRIED)


class Whisper:
    def __init__(self, name: str) -> None:
        folder, (device, dtype) = model_folder(name, "model.safetensors"), placement()
        logging.disable_progress_bar()
        try:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
            self._features = WhisperFeatureExtractor.from_pretrained(folder)
        except (OSError, ValueError) as error:
            raise RapportError(f"{name} is not a Whisper model in the Transformers format.") from error
        self._model: Any = WhisperForConditionalGeneration.from_pretrained(folder, dtype=dtype)
        self._model.eval().to(device)
        config, self._lock = self._model.generation_config, threading.Lock()
        english = ["<|en|>", "<|transcribe|>"] if getattr(config, "is_multilingual", False) else []
        special: Any = self._tokenizer.convert_tokens_to_ids(
            ["<|startofprev|>", "<|endoftext|>", "<|startoftranscript|>", *english, "<|notimestamps|>"]
        )
        self._previous, self._end, *self._start = special
        self._never = [token for token in config.suppress_tokens or () if token < self._end]

    @torch.inference_mode()
    def transcribe(self, samples: np.ndarray, names: Iterable[str]) -> Transcript:
        """`names` are what the speaker may mention."""
        with self._lock:
            primer = self._tokenizer.encode(f" {_STYLE} {', the '.join(names)}.", add_special_tokens=False)
            prompt = [self._previous, *primer[:_MAX_PROMPT_TOKENS], *self._start]
            heard, most = self._encoded(samples), 10 + round(_TOKENS_PER_S * len(samples) / RATE_HZ)
            (tokens,), odds = self._decoded(heard, prompt, [[]], most)
            if (
                tokens[-1] != self._end
            ):  # more words than anyone can say in that time: it goes round in circles
                return Transcript("", [])
            forks = [self._fork(at) for at in odds]
            rivals = [(p, at, token) for at, (_, others) in enumerate(forks) for token, p in others.items()]
            rivals = sorted(rivals, reverse=True)[:_MOST_RIVALS]
            branches = [[*tokens[:at], token] for _, at, token in rivals]
            others = self._decoded(heard, prompt, branches, len(tokens) + 4)[0] if rivals else []
            doubts = [Doubt(sure, []) for sure, _ in forks]
            for (p, at, _), other in zip(rivals, others, strict=True):
                doubts[at].rivals.append((self._text(other), p))
            return Transcript(self._text(tokens), doubts)

    def _decoded(
        self, heard: torch.Tensor, prompt: list[int], openings: list[list[int]], most: int
    ) -> tuple[list[list[int]], list[torch.Tensor]]:
        """The likeliest tokens after each opening, and the first row's probabilities at each step."""
        shared = min(map(len, openings))
        rows, odds, cache = [opening[:shared] for opening in openings], [], None
        given = [prompt + row for row in rows]
        for at in range(shared, most):
            step = self._model.model.decoder(
                torch.tensor(given, device=heard.device),
                encoder_hidden_states=heard.expand(len(rows), -1, -1),
                cache=cache,
                use_cache=True,
            )
            logits = self._model.proj_out(step.last_hidden_state[:, -1])[:, : self._end + 1].float()
            logits[:, self._never] = -math.inf
            odds.append(logits[0].softmax(0))
            for row, opening, best in zip(rows, openings, logits.argmax(1).tolist(), strict=True):
                row.append(self._end if self._end in row else opening[at] if at < len(opening) else best)
            given, cache = [row[-1:] for row in rows], step.cache
            if all(row[-1] == self._end for row in rows):
                break
        return rows, odds

    def _fork(self, odds: torch.Tensor) -> tuple[float, dict[int, float]]:
        """The best token's probability and its rivals'. Those that differ in case or punctuation count as one."""
        spellings: dict[str, dict[int, float]] = {}
        for p, token in zip(*(column.tolist() for column in odds.topk(_LOOKED_AT)), strict=True):
            spellings.setdefault("".join(filter(str.isalnum, self._text([token]).lower())), {})[token] = p
        best, *others = ((next(iter(alike)), sum(alike.values())) for alike in spellings.values())
        return best[1], {token: p for token, p in others if p > _WORTH_TRYING}

    def _text(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(
            tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
        ).strip()

    def _encoded(self, samples: np.ndarray) -> torch.Tensor:
        """The library's encoder takes 30 s or nothing, so its layers are called here."""
        window_s = min(max(math.ceil(len(samples) / RATE_HZ) + _MARGIN_S, _LEAST_WINDOW_S), MAX_S)
        mel = self._features(
            samples, sampling_rate=RATE_HZ, max_length=window_s * RATE_HZ, return_tensors="pt"
        )
        encoder, gelu = self._model.model.encoder, torch.nn.functional.gelu
        states = mel.input_features.to(self._model.device, self._model.dtype)
        states = gelu(encoder.conv2(gelu(encoder.conv1(states)))).transpose(1, 2)
        states = states + encoder.embed_positions.weight[: states.shape[1]]
        for layer in encoder.layers:
            states = layer(states, None)
        return encoder.layer_norm(states)


_loading = threading.Lock()


def shared_whisper(name: str) -> Whisper:
    with _loading:
        return _whisper(name)


_whisper = cache(Whisper)
