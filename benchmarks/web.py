"""The page's frame rate while perception runs, and how soon STOP arrives: python benchmarks/web.py

It serves the office in this process, where the robot's command can be watched, and drives Chromium from another.
"""

import argparse
import multiprocessing
import random
import shutil
import signal
import socket
import threading
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

STOPS, WATCHED_S, TALKERS = 30, 60, 4
_NOTE_PRESS = (
    "addEventListener('keydown', (e) => window.pressed = Date.now() - performance.now() + e.timeStamp, true)"
)


def load(url: str, wav: bytes | None, done: threading.Event) -> None:
    """Asks questions without a pause, which a walking robot answers as it goes."""
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        while not done.is_set():
            client.post("/api/audio", content=wav) if wav else client.post(
                "/api/say", json={"text": "where are you?"}
            )
            client.get("/api/camera.jpg") if wav else client.get("/api/state")


def drive(url: str, results: multiprocessing.Queue, zeroed, only: str | None) -> None:
    from rapport.ui.voice.synthesis import spoken

    client = httpx.Client(base_url=f"{url}/api", timeout=600, trust_env=False)
    client.post("/say", json={"text": "what do you see?"})  # the vision models load
    client.post("/audio", content=(wav := spoken("Where are you?", "en_US-john-medium")))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(url)
        page.wait_for_function("document.querySelector('.viewer')?.frames > 0")
        page.evaluate(_NOTE_PRESS)

        def explore() -> None:
            assert client.post("/say", json={"text": "explore", "wait": False}).json()["outcome"] == "moving"

        def stop_ms() -> float:
            explore()
            time.sleep(random.uniform(0.5, 1.5))
            assert client.get("/state").json()["steps"], "the robot was not at work"
            zeroed.value = 0
            page.keyboard.press("Escape")
            while not zeroed.value:
                time.sleep(0.01)
            return 1000 * zeroed.value - page.evaluate("pressed")

        if only != "stop":
            explore()
            sampler = """(seconds) => new Promise((done) => { const counts = []; setInterval(() => {
                counts.push([performance.now() / 1000, document.querySelector('.viewer').frames]);
                if (counts.length > seconds) done(counts); }, 1000); })"""
            seconds, frames = np.diff(page.evaluate(sampler, WATCHED_S), axis=0).T
            width = page.evaluate("(c = document.querySelector('.viewer canvas'), [c.width, c.clientWidth])")
            results.put(
                f"Frames/s while exploring: mean {frames.sum() / seconds.sum():.1f}, 5th percentile of seconds "
                f"{np.percentile(frames / seconds, 5):.1f}, worst {min(frames / seconds):.1f}; "
                f"drawn {width[0]} px wide of {width[1]}"
            )
        done = threading.Event()
        for title, loads in (
            ("while exploring", []),
            ("with questions and audio as well", [None] * TALKERS + [wav]),
        ):
            for one in loads * (only != "frames"):
                threading.Thread(target=load, args=(url, one, done), daemon=True).start()
            if only != "frames":
                delays = [stop_ms() for _ in range(STOPS)]
                results.put(
                    f"Esc to zero command, {title}: median {np.median(delays):.0f} ms, "
                    f"worst of {STOPS} {max(delays):.0f} ms"
                )
        done.set()


def main() -> None:
    from rapport.control.driver import Driver
    from rapport.perception.pipeline import Perception
    from rapport.settings import load_settings
    from rapport.ui.web import page
    from rapport.ui.web.address import Address

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("frames", "stop"))
    only = parser.parse_args().only
    spawn = multiprocessing.get_context("spawn")
    zeroed, results, cancel, see, seeing_s = (
        spawn.Value("d"),
        spawn.Queue(),
        Driver.cancel,
        Perception.see,
        [],
    )

    def timed_cancel(driver: Driver) -> None:
        cancel(driver)
        zeroed.value = zeroed.value or time.time()

    def timed_see(perception: Perception, frames: list) -> set[int]:
        began, numbers = time.perf_counter(), see(perception, frames)
        seeing_s.append(time.perf_counter() - began)
        return numbers

    def watch() -> None:
        time.sleep(3)
        driver.start()
        while driver.is_alive() or not results.empty():
            if results.empty():
                time.sleep(0.5)
            else:
                print(f"{results.get()}. Perception has run for {sum(seeing_s):.0f} s.", flush=True)
        signal.raise_signal(signal.SIGINT)

    Driver.cancel, Perception.see = timed_cancel, timed_see
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = Address(port=free.getsockname()[1])
    driver = spawn.Process(target=drive, args=(address.url, results, zeroed, only))
    threading.Thread(target=watch, daemon=True).start()
    with TemporaryDirectory() as home:
        page.serve(load_settings(home=Path(home)), address, browse=False)


if __name__ == "__main__":
    main()
