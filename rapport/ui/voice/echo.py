"""Tells the robot's own voice from a person's, where the browser's echo cancellation lets it through."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, utils
from scipy import fft

_STANDS_OUT = 16.0  # in standard deviations of the correlation
_LONG_QUOTE_WORDS, _SAME_WORDS = 4, 88


@dataclass(frozen=True)
class Playback:
    """A reply as it goes to the loudspeaker."""

    text: str
    samples: np.ndarray

    def sounds_in(self, heard: np.ndarray) -> bool:
        """Whether `heard` is mostly a copy of some part of it, by the peak of their whitened correlation."""
        size = fft.next_fast_len(len(self.samples) + len(heard), real=True)
        cross = fft.rfft(self.samples, size) * fft.rfft(heard, size).conj()
        correlation = np.abs(fft.irfft(cross / (np.abs(cross) + 1e-9), size))
        return bool(correlation.max() > _STANDS_OUT * np.sqrt(np.square(correlation).mean()))

    def is_quoted_by(self, words: str) -> bool:
        """A short quote does not count, because the answer to a question is often among its words."""
        same = fuzz.partial_ratio(words, self.text, processor=utils.default_process) >= _SAME_WORDS
        return same and len(words.split()) >= _LONG_QUOTE_WORDS
