"""An open microphone: where each utterance begins and ends, and whether it is a person's."""

import math
from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np

from rapport.agent.language.utterance import is_only_stop, opens_with_stop
from rapport.ui.voice.audio import MAX_S
from rapport.ui.voice.detector import CHUNK, SpeechDetector
from rapport.ui.voice.echo import Playback
from rapport.ui.voice.hearing import CHUNK_S, LEAD_CHUNKS, VOICED, Utterance

PAUSE_S = 0.2  # recognition starts here, so its result is ready if the pause turns out to be the end
END_S = 0.65
_ECHO_TAIL_S = 0.35  # how long after a reply has ended the microphone may still hear it
_INTERRUPTING_CHUNKS = 8
_STILL_VOICED = 0.35

Signal = Literal["interrupt", "stop", "too long", "overlapped"]


class HandsFree:
    """Speech over a reply interrupts it. Only speech that then goes on can be a command, as no echo does that."""

    def __init__(self, recognise: Callable[[np.ndarray], Utterance | None]) -> None:
        self._recognise, self._detector = recognise, SpeechDetector()
        self._rest = np.empty(0, np.float32)
        self._chunks: list[np.ndarray] = []
        self._reply: Playback | None = None
        self._echoed: Playback | None = None  # the last reply that was heard coming back
        self._since_reply_s = math.inf
        self._reset()

    def feed(self, samples: np.ndarray, playing: Playback | None) -> Iterator[Utterance | Signal]:
        self._rest = np.concatenate([self._rest, samples])
        while len(self._rest) >= CHUNK:
            chunk, self._rest = self._rest[:CHUNK], self._rest[CHUNK:]
            self._reply = playing or self._reply
            self._since_reply_s = 0.0 if playing else self._since_reply_s + CHUNK_S
            self._chunks.append(chunk)
            if self._detector(chunk) > (_STILL_VOICED if self._voiced else VOICED):
                yield from self._speech(playing)
            elif self._voiced:
                yield from self._silence()
            else:
                del self._chunks[:-LEAD_CHUNKS]

    def _reset(self) -> None:
        del self._chunks[:-LEAD_CHUNKS]
        self._voiced, self._silence_s = 0, 0.0
        self._overlapped = self._outlasted = self._interrupted = self._too_long = self._recognised = False
        self._utterance: Utterance | None = None

    def _speech(self, playing: Playback | None) -> Iterator[Signal]:
        self._voiced, self._silence_s, self._recognised = self._voiced + 1, 0.0, False
        self._overlapped |= self._since_reply_s < _ECHO_TAIL_S
        self._outlasted = self._since_reply_s >= _ECHO_TAIL_S
        enough = _INTERRUPTING_CHUNKS * (2 if playing is self._echoed else 1)
        if playing and self._voiced >= enough and not self._interrupted:
            if playing.sounds_in(np.concatenate(self._chunks[-2 * _INTERRUPTING_CHUNKS :])):
                self._echoed = playing
                self._reset()
            else:
                self._interrupted = True
                yield "interrupt"
        if len(self._chunks) * CHUNK_S > MAX_S - 1:
            self._chunks, self._too_long = [], True

    def _silence(self) -> Iterator[Utterance | Signal]:
        self._silence_s += CHUNK_S
        if self._silence_s >= PAUSE_S and not (self._recognised or self._too_long):
            self._recognised, self._utterance = True, self._recognise(np.concatenate(self._chunks))
            said = self._utterance
            if (
                said
                and (is_only_stop(said.text) or opens_with_stop(said.text))
                and not self._sounds_like_reply(said)
            ):
                yield "stop"
        if self._silence_s < END_S:
            return
        if self._too_long:
            yield "too long"
        elif (said := self._utterance) and not self._sounds_like_reply(said):
            quoted = self._overlapped and self._reply and self._reply.is_quoted_by(said.text)
            yield said if (self._outlasted and not quoted) or is_only_stop(said.text) else "overlapped"
        self._reset()

    def _sounds_like_reply(self, said: Utterance) -> bool:
        """A person who interrupts has the end of the utterance to themselves, so only that is compared."""
        ending = said.samples[-3 * LEAD_CHUNKS * CHUNK :]
        return bool(self._overlapped and self._reply and self._reply.sounds_in(ending))
