"""Audio files and streams, as mono float32 samples at the one rate that the models take."""

import io
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from scipy.io import wavfile

from rapport.errors import RapportError

RATE_HZ = 16_000
MAX_S = 30  # Whisper's window
MAX_BYTES = 12_000_000  # that long in stereo float32 at 48 kHz
# Playlists are left out, because they name other files and addresses.
_FORMATS = "wav,flac,mp3,ogg,matroska,webm,mov,mp4,m4a,aac,aiff,caf"


def decode(content: bytes, whole: bool = False) -> np.ndarray:
    """With `whole` it may be longer than an utterance."""
    if len(content) > MAX_BYTES and not whole:
        raise RapportError(f"The audio is over the limit of {MAX_BYTES // 1_000_000} MB.")
    resampler, pieces, count = Resampler(), [], 0
    try:
        with av.open(io.BytesIO(content), "r", options={"format_whitelist": _FORMATS}) as container:
            for frame in container.decode(audio=0):
                pieces.append(resampler.frame(frame))
                if (count := count + len(pieces[-1])) > MAX_S * RATE_HZ and not whole:
                    raise RapportError(f"The audio is over the limit of {MAX_S} s for one utterance.")
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise RapportError("This cannot be read as audio. Use WAV, FLAC, MP3, Ogg, WebM or MP4.") from error
    return np.nan_to_num(_joined([*pieces, resampler.frame(None)])).clip(-1, 1)


def read_audio(path: Path) -> np.ndarray:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise RapportError(f"{path}: {error.strerror}.") from error
    except RapportError as error:
        raise RapportError(f"{path}: {error}") from error


def as_wav(samples: np.ndarray, rate_hz: int = RATE_HZ) -> bytes:
    wavfile.write(file := io.BytesIO(), rate_hz, (samples.clip(-1, 1) * 32767).astype(np.int16))
    return file.getvalue()


class Resampler:
    """For one stream, which comes a piece at a time."""

    def __init__(self) -> None:
        self._resampler = av.AudioResampler("flt", "mono", RATE_HZ)

    def frame(self, frame: av.AudioFrame | None) -> np.ndarray:
        return _joined(out.to_ndarray()[0] for out in self._resampler.resample(frame))

    def pcm(self, content: bytes, rate_hz: int) -> np.ndarray:
        """From 16-bit mono samples."""
        frame = av.AudioFrame.from_ndarray(np.frombuffer(content, np.int16)[None], "s16", "mono")
        frame.sample_rate = rate_hz
        return self.frame(frame)


def _joined(pieces: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0, np.float32), *pieces])
