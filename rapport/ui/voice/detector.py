"""Whether someone is speaking, by Silero's model."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
import onnxruntime

from rapport.ui.voice.audio import RATE_HZ

CHUNK = 512
_CONTEXT = 64


class SpeechDetector:
    """For one stream. It takes the next `CHUNK` samples, and gives the probability that they are speech."""

    def __init__(self) -> None:
        self._state, self._heard = np.zeros((2, 1, 128), np.float32), np.zeros(_CONTEXT, np.float32)

    def __call__(self, chunk: np.ndarray) -> float:
        self._heard = np.concatenate([self._heard[-_CONTEXT:], chunk], dtype=np.float32)
        given = {"input": self._heard[None], "state": self._state, "sr": np.array(RATE_HZ)}
        probability, self._state = _model().run(None, given)
        return probability.item()


@cache
def _model() -> onnxruntime.InferenceSession:
    """The package is not imported, because that would limit PyTorch to one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    file = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
    return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])
