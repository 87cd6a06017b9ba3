import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

RAPPORT = str(Path(sys.executable).with_name("rapport"))
WORLD = """
rooms:
  hall: {box: [0, 0, 6, 3]}
  red office: {box: [0, 3, 3, 6]}
  blue office: {box: [3, 3, 6, 6]}
  kitchen: {box: [6, 0, 9, 3]}
  <i>attic</i>: {box: [6, 3, 9, 6]}
doors: [[hall, red office], [hall, blue office], [hall, kitchen], [kitchen, <i>attic</i>]]
objects: [{kind: chair, colour: red, at: [5.5, 0.5]}]
start: [3, 1.8, 0]
"""


class Running:
    """A `rapport` command that serves on a free loopback port."""

    def __init__(self, *arguments, log):
        self._log = log
        with log.open("w") as errors:
            command = [RAPPORT, *map(str, arguments), "--port", "0"]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        self.link = self.process.stdout.readline().strip()
        assert self.link, self.errors
        self.url, _, self.token = self.link.partition("/?token=")

    @property
    def errors(self):
        return self._log.read_text()

    def end(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.communicate(timeout=60)
        return self.process.returncode


@pytest.fixture(scope="session")
def rapport():
    return RAPPORT


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    path = tmp_path_factory.mktemp("world") / "flat.yaml"
    path.write_text(WORLD)
    return path


@pytest.fixture(scope="session")
def launch(tmp_path_factory):
    @contextmanager
    def launched(*arguments):
        running = Running(*arguments, log=tmp_path_factory.mktemp("log") / "errors.txt")
        try:
            yield running
        finally:
            if running.process.poll() is None:
                assert running.end() == 0, running.errors
        assert "Traceback" not in running.errors, running.errors

    return launched


@pytest.fixture(scope="session")
def said():
    """Words as a WAV file, in a voice that is not the robot's."""
    pytest.importorskip("piper_tts", reason="test speech is made by Piper, from the `speech` extra")
    from rapport.ui.voice.synthesis import spoken

    return lambda text, voice="en_US-john-medium": spoken(text, voice)


@pytest.fixture(scope="module")
def browser(said, tmp_path_factory):
    """Its microphone says "please go to the kitchen" once, a second after it is opened."""
    import numpy as np
    from playwright.sync_api import expect, sync_playwright

    from rapport.ui.voice.audio import RATE_HZ, as_wav, decode

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("there is no Chromium on PATH, or in CHROMIUM")
    sound = tmp_path_factory.mktemp("microphone") / "sound.wav"
    sound.write_bytes(as_wav(np.pad(decode(said("Please go to the kitchen.")) / 2, RATE_HZ)))
    flags = [
        *("--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"),
        *(f"--use-file-for-fake-audio-capture={sound}%noloop", "--enable-unsafe-swiftshader"),
    ]
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def open_page(browser):
    """Each page has a browser profile of its own. None may raise an error, or ask another server for anything."""
    contexts, faults = [], []

    def opened(link):
        contexts.append(
            browser.new_context(viewport={"width": 1200, "height": 660}, ignore_https_errors=True)
        )
        page, own = contexts[-1].new_page(), "/".join(link.split("/")[:3])
        page.set_default_timeout(120_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: own in sent.url or faults.append(sent.url))
        page.goto(link)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
