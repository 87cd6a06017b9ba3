"""Words to speech, by Piper. It is under the GPL, and so an extra."""

import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from rapport.errors import RapportError
from rapport.ui.voice.audio import as_wav

MISSING = (
    'Spoken replies need Piper, which is under the GPL. In the checkout: .venv/bin/pip install ".[speech]"'
)
_VOICES = "rhasspy/piper-voices"
_lock = threading.Lock()  # eSpeak, which turns words into sounds for Piper, has global state


def can_speak() -> bool:
    return find_spec("piper_tts") is not None


def spoken(text: str, voice: str) -> bytes:
    """A WAV file. `voice` is a name such as en_US-john-medium, or an .onnx file with its .json beside it."""
    with _lock:
        piper = _loaded(voice)
        sentences = [chunk.audio_float_array for chunk in piper.synthesize(text)]
    gap = np.zeros(piper.config.sample_rate // 6, np.float32)
    return as_wav(np.concatenate([gap, *(np.r_[one, gap] for one in sentences)]), piper.config.sample_rate)


@cache
def _loaded(voice: str) -> Any:
    if not can_speak():
        raise RapportError(MISSING)
    import onnxruntime
    from piper_tts import PiperVoice

    onnxruntime.disable_telemetry_events()
    if Path(voice).is_file() and Path(f"{voice}.json").is_file():
        return PiperVoice.load(voice)
    stem = "/".join([voice.partition("_")[0], *voice.split("-"), voice])
    return PiperVoice.load(_fetched(f"{stem}.onnx", voice), _fetched(f"{stem}.onnx.json", voice))


def _fetched(file: str, voice: str) -> str:
    if isinstance(cached := try_to_load_from_cache(_VOICES, file), str):
        return cached
    try:
        return hf_hub_download(_VOICES, file)
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise RapportError(
            f"The voice '{voice}' is no file here, and could not be downloaded from huggingface.co/{_VOICES}."
        ) from error
