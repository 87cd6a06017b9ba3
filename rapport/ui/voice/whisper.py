"""Speech to words, with how surely they were heard."""

import math
import threading
from collections.abc import Iterable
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
_RIVALS = 12
_STYLE = "Robot, turn left 45 degrees, then move forward two feet. Go to the"


@dataclass(frozen=True)
class Transcript:
    text: str
    confidence: float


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
        self._previous, self._end, *self._start = self._tokenizer.convert_tokens_to_ids(
            ["<|startofprev|>", "<|endoftext|>", "<|startoftranscript|>", *english, "<|notimestamps|>"]
        )
        self._never = [token for token in config.suppress_tokens or () if token < self._end]

    @torch.inference_mode()
    def transcribe(self, samples: np.ndarray, names: Iterable[str]) -> Transcript:
        """`names` are what the speaker may mention. The confidence is that of the least sure token of a word."""
        seconds = len(samples) / RATE_HZ
        with self._lock:
            primer = self._tokenizer.encode(f" {_STYLE} {', the '.join(names)}.", add_special_tokens=False)
            given = [self._previous, *primer[:_MAX_PROMPT_TOKENS], *self._start]
            heard, past, confidence = self._encoded(samples), None, 1.0
            tokens: list[int] = []
            for _ in range(10 + round(_TOKENS_PER_S * seconds)):
                step = self._model.model.decoder(
                    torch.tensor([given], device=heard.device),
                    encoder_hidden_states=heard,
                    past_key_values=past,
                    use_cache=True,
                )
                logits = self._model.proj_out(step.last_hidden_state[0, -1])[: self._end + 1].float()
                logits[self._never] = -math.inf
                odds, rivals = logits.softmax(0).topk(_RIVALS)
                given, past = rivals[:1].tolist(), step.past_key_values
                confidence = min(confidence, self._agreement(odds.tolist(), rivals.tolist()))
                if given == [self._end]:
                    return Transcript(self._tokenizer.decode(tokens).strip(), confidence)
                tokens += given
        return Transcript(
            "", 0.0
        )  # more words than anyone can say in that time: it is going round in circles

    def _agreement(self, odds: list[float], rivals: list[int]) -> float:
        """The probability of the first token, with those that differ from it only in case or punctuation."""
        pieces = (self._tokenizer.decode([token], skip_special_tokens=True) for token in rivals)
        letters = ["".join(filter(str.isalnum, piece.lower())) for piece in pieces]
        if not letters[0] and rivals[0] != self._end:  # the words that may come instead come next
            return 1.0
        return min(sum(p for p, same in zip(odds, letters, strict=True) if same == letters[0]), 1.0)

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
