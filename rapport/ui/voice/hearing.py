"""One recording of an utterance to its words. Silence and noise come to none."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rapidfuzz.utils import default_process

from rapport.app import Rapport, text_to_plan
from rapport.settings import Settings
from rapport.ui.voice.audio import RATE_HZ
from rapport.ui.voice.detector import CHUNK, SpeechDetector
from rapport.ui.voice.whisper import Transcript, shared_whisper

CHUNK_S = CHUNK / RATE_HZ
VOICED = 0.5
LEAD_CHUNKS = 10  # kept on each side of the speech
NOTHING_HEARD = "I heard no words."
_LEAST_VOICED_CHUNKS = 4
_GUESSWORK = 0.1


@dataclass(frozen=True)
class Utterance:
    text: str
    confidence: float
    samples: np.ndarray
    speaking_s: float
    recognition_s: float


def names_known_to(robot: Rapport) -> list[str]:
    """What Whisper is primed with: the places, what this person has named, and the objects that were seen."""
    taught = [lesson.key for lesson in robot.memory.lessons.all("name", "routine")]
    seen = [one.name for one in robot.eyes.catalogue.present() if one.kind]
    names = [*robot.floor.rooms, *robot.floor.places, *taught, *seen]
    return list(dict.fromkeys(name.replace("_", " ") for name in names))


def heard_by(robot: Rapport, samples: np.ndarray) -> Utterance | None:
    return recognise(samples, robot.settings.voice.whisper, names_known_to(robot), robot.settings.weights)


@cache
def _parser(weights: Path | None) -> Callable[[str], dict[str, Any]]:
    """The built-in one, also where an LLM reads requests: it is quick, and sends nothing anywhere."""
    return text_to_plan(Settings(weights=weights))


def _confidence(heard: Transcript, weights: Path | None) -> float:
    plan_of = cache(lambda text: _parser(weights)(text)["plan"])

    def means_the_same(text: str) -> bool:
        if default_process(text).split() == default_process(heard.text).split():
            return True
        # A taught routine or a user's skill is unknown to this parser, so any other wording of it is a doubt.
        return plan_of(heard.text)[0]["skill"] != "decline" and plan_of(text) == plan_of(heard.text)

    return heard.confidence(means_the_same)


def recognise(
    samples: np.ndarray, whisper: str, names: list[str], weights: Path | None = None
) -> Utterance | None:
    began, detector = time.perf_counter(), SpeechDetector()
    chunks = samples[: len(samples) // CHUNK * CHUNK].reshape(-1, CHUNK)
    voiced = np.flatnonzero([detector(chunk) > VOICED for chunk in chunks])
    if len(voiced) < _LEAST_VOICED_CHUNKS:
        return None
    speech = chunks[max(voiced[0] - LEAD_CHUNKS, 0) : voiced[-1] + LEAD_CHUNKS].ravel()
    heard = shared_whisper(whisper).transcribe(speech, names)
    confidence = _confidence(heard, weights)
    if confidence < _GUESSWORK or not any(map(str.isalnum, heard.text)):
        return None
    speaking_s = round(float(voiced[-1] - voiced[0] + 1) * CHUNK_S, 3)
    return Utterance(heard.text, confidence, speech, speaking_s, round(time.perf_counter() - began, 3))
