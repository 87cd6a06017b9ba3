import json
import subprocess

import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe
from scipy.signal import fftconvolve

from rapport.errors import RapportError
from rapport.settings import VoiceSettings
from rapport.ui.voice.audio import RATE_HZ, as_wav, decode
from rapport.ui.voice.echo import Playback
from rapport.ui.voice.handsfree import HandsFree
from rapport.ui.voice.hearing import Utterance, recognise

BLOCK = 688
SAFARI = ("-f", "mp4", "-movflags", "frag_keyframe+empty_moov")  # AAC in fragments
REPLY = "Shall I go to the kitchen, and then turn left and walk forward two metres?"


def heard(samples):
    return recognise(samples, VoiceSettings().whisper, ["kitchen", "lab"])


def encoded(wav, *options):
    command = [get_ffmpeg_exe(), "-v", "error", "-i", "-", "-ac", "2", "-ar", "48000", *options, "-"]
    return subprocess.check_output(command, input=wav)


def through_a_room(samples, delay_s=0.12):
    chance, time_s = np.random.default_rng(0), np.arange(RATE_HZ // 4) / RATE_HZ
    response = np.r_[
        np.zeros(round(delay_s * RATE_HZ)), 1, 0.04 * chance.normal(size=len(time_s)) * np.exp(-time_s / 0.04)
    ]
    return (0.3 * fftconvolve(np.tanh(2 * samples) / 2, response)).astype(np.float32)


def overheard(reply, echo, person=(), person_at_s=0.0):
    """What hands-free makes of a reply's `echo` and a person. As on a page, an interruption ends the reply."""
    microphone, found = HandsFree(heard), []
    length = len(reply.samples) + 3 * RATE_HZ
    voice = np.r_[np.zeros(round(person_at_s * RATE_HZ)), person, np.zeros(length)].astype(np.float32)
    echo, end = np.r_[echo, np.zeros(length)].astype(np.float32), len(reply.samples)
    for at in range(0, length - BLOCK, BLOCK):
        for one in microphone.feed(
            voice[at : at + BLOCK] + echo[at : at + BLOCK], reply if at < end else None
        ):
            found.append(one.text.lower() if isinstance(one, Utterance) else one)
            if one == "interrupt":
                end, echo[at + RATE_HZ // 5 :] = at, 0
    return found


@pytest.fixture(scope="module")
def reply(said):
    return Playback(REPLY, decode(said(REPLY, VoiceSettings().piper)))


@pytest.mark.parametrize("saved", [SAFARI, ("-f", "webm"), ("-f", "flac"), ("-f", "mp3"), ("-f", "ogg")])
def test_recordings_are_read_as_safari_and_others_save_them(said, saved):
    assert "kitchen" in heard(decode(encoded(said("Go to the kitchen."), *saved))).text.lower()


def test_a_playlist_is_not_followed(said, tmp_path):
    (tmp_path / "a.wav").write_bytes(said("Go to the kitchen."))
    with pytest.raises(RapportError, match="cannot be read as audio"):
        decode(f"ffconcat version 1.0\nfile {tmp_path / 'a.wav'}\n".encode())


def test_silence_noise_hum_and_knocks_have_no_words():
    chance, time_s = np.random.default_rng(0), np.arange(3 * RATE_HZ) / RATE_HZ
    hiss = chance.normal(size=len(time_s))
    for sound in (
        0 * hiss,
        hiss[:10],
        0.01 * hiss,
        0.3 * hiss,
        np.sin(700 * time_s),
        hiss * np.exp(-40 * (time_s % 0.5)),
    ):
        assert heard(sound.clip(-1, 1).astype(np.float32)) is None


def test_noise_lowers_the_confidence(said):
    speech = decode(said("Turn right fifteen degrees and go to the lab."))
    drowned = heard(
        speech + 2 * speech.std() * np.random.default_rng(0).normal(size=len(speech)).astype(np.float32)
    )
    assert drowned is None or drowned.confidence < heard(speech).confidence


def test_the_robot_neither_obeys_nor_interrupts_its_own_voice(reply):
    assert overheard(reply, through_a_room(reply.samples)) == []


def test_an_echo_that_no_longer_matches_its_waveform_is_still_not_obeyed(reply, said):
    found = overheard(
        reply, decode(said(REPLY, VoiceSettings().piper))
    )  # Piper never says it the same way twice
    assert found
    assert set(found) <= {"interrupt", "overlapped"}


def test_speaking_over_a_reply_interrupts_it_and_is_heard(reply, said):
    person = decode(said("No, please go to the lab instead.")) / 2
    found = overheard(reply, through_a_room(reply.samples) / 10, person, person_at_s=1.0)
    assert found[0] == "interrupt"
    assert "go to the lab" in found[-1]


def test_files_are_heard_in_the_terminal(rapport, said, world, tmp_path):
    files = {
        "go.m4a": encoded(said("Go to the kitchen."), *SAFARI),
        "hush.wav": as_wav(np.zeros(9000)),
    }
    for name, content in (files | {"notes.wav": b"not sound"}).items():
        (tmp_path / name).write_bytes(content)
    command = [rapport, "listen", "--json", "--world", world, "--home", "home", *files]
    went, nothing = map(json.loads, subprocess.check_output(command, cwd=tmp_path).splitlines())
    assert (went["place"], nothing["plan"]) == ("kitchen", [])
    assert went["trace"]["c_h"] <= went["heard"] + 1e-3 <= 1.001
    refused = subprocess.run([*command, "notes.wav"], cwd=tmp_path, capture_output=True, text=True)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "notes.wav: This cannot be read as audio" in refused.stderr
