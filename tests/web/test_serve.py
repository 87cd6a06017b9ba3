"""`rapport serve`, through its page in Chromium and through its API. One server takes all the tests."""

import json
import math
import socket
import subprocess

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rapport.ui.voice.audio import MAX_BYTES, RATE_HZ, as_wav, decode


@pytest.fixture(scope="module")
def server(launch, world, tmp_path_factory):
    with launch("serve", "--world", world, "--home", tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture
def api(server):
    with httpx.Client(base_url=f"{server.url}/api", timeout=180, trust_env=False) as client:
        yield client
        client.post("/say", json={"text": "never mind"})


@pytest.fixture
def page(server, api, open_page):
    return open_page(server.url)


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def last(page, side):
    return page.locator(f".line.{side} .words").last


def test_a_command_is_clarified_by_a_button_and_a_reload_loses_nothing(page, api):
    page.get_by_role("button", name="go to the office").click()
    expect(last(page, "robot")).to_contain_text("Which one?")
    assert api.get("/state").json()["question"]["options"] == ["red office", "blue office"]
    page.get_by_label("Message", exact=True).press_sequentially("half a sent", delay=20)
    expect(page.get_by_label("ρ at each turn")).to_contain_text("asks below 0.6")
    page.reload()
    expect(page.get_by_label("Message", exact=True)).to_have_value("half a sent")
    expect(page.locator(".line")).to_have_count(2)
    page.get_by_role("button", name="blue office").click()
    expect(page.locator(".step.running")).to_contain_text("blue office")
    page.reload()
    expect(page.locator(".step.done")).to_contain_text("blue office")
    assert api.get("/state").json()["place"] == "blue office"
    page.wait_for_function("document.querySelector('.viewer').frames > 0")
    assert page.locator(".map polyline").get_attribute("points")
    page.wait_for_function("document.querySelector('.camera img')?.naturalWidth > 0")


@pytest.mark.parametrize("how", ["button", "escape"])
def test_stop_ends_a_walk(page, api, until, how):
    start = api.get("/state").json()["pose"]
    say(page, "patrol the kitchen and the red office")
    until(lambda: math.dist(api.get("/state").json()["pose"][:2], start[:2]) > 0.3)
    page.get_by_role("button", name="STOP").click() if how == "button" else page.keyboard.press("Escape")
    expect(last(page, "robot")).to_contain_text("Stopped")
    expect(page.locator(".step.dropped")).to_contain_text("patrol")
    assert api.get("/state").json()["steps"] == []


def test_a_handshake_shows_its_candidates(page):
    say(page, "shake my hand")
    expect(page.locator(".reason")).to_contain_text("won: the lowest cost")
    expect(page.get_by_role("button", name="Humanoid")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".step.done")).to_contain_text("shake hands")
    expect(page.get_by_label("The costs of each candidate")).to_contain_text("feasibility")


def test_what_people_write_stays_text(page):
    text = "<img src=x onerror=alert(1)> `${alert(2)}` </script> {{ 6 * 7 }}"
    say(page, text)
    expect(last(page, "person")).to_have_text(text)
    page.reload()
    expect(last(page, "person")).to_have_text(text)
    expect(page.locator(".map")).to_contain_text("<i>attic</i>")
    expect(page.locator(".line img, .map i, .viewer i")).to_have_count(0)


def test_a_command_spoken_hands_free_is_obeyed(server, api, said, open_page):
    assert api.post("/audio", content=said("Where are you?")).json()["outcome"] == "answered"
    page = open_page(server.url)
    page.get_by_role("switch", name="Hands-free").click()
    expect(last(page, "person")).to_contain_text("go to the kitchen", ignore_case=True)
    expect(page.locator(".step")).to_contain_text("go to the kitchen")
    page.get_by_role("switch", name="Speak").click()
    with page.expect_response("**/api/speech/*") as speech:
        say(page, "where are you?")
    assert len(decode(speech.value.body())) > RATE_HZ / 2


def test_the_microphone_check_hears_a_held_key_and_commands_nothing(server, api, open_page):
    before, page = api.get("/state").json()["last_event"], open_page(f"{server.url}/microphone")
    page.get_by_role("button", name="Hold to talk").focus()
    page.keyboard.down("Space")
    expect(page.get_by_text("Listening")).to_be_visible()
    page.wait_for_timeout(4000)  # the microphone's file plays in real time
    page.keyboard.up("Space")
    expect(page.get_by_text("I heard: “")).to_contain_text("kitchen")
    assert api.get("/state").json()["last_event"] == before


def test_the_api_passes_through_the_gate_and_streams_its_events(api):
    after = api.get("/state").json()["last_event"]
    assert api.post("/say", json={"text": "turn left", "heard": 0.3}).json()["outcome"] == "asked"
    assert api.post("/say", json={"text": "yes"}).json()["outcome"] == "done"
    assert api.post("/say", json={"text": "walk forward 500 metres"}).json()["outcome"] == "declined"
    with api.stream("GET", "/events", params={"after": after}) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        kinds = [next(events)["kind"] for _ in range(7)]
    assert kinds == ["said", "reply", "said", "reply", "outcome", "said", "reply"]


def test_the_openapi_page_needs_no_other_server(server, open_page):
    page = open_page(f"{server.url}/docs")
    for route in ("say", "stop", "state", "events"):
        expect(page.locator(f"[data-path='/api/{route}']")).to_be_visible()


@pytest.mark.parametrize(
    ("route", "content", "status", "cause"),
    [
        ("say", b"{not json", 422, "Send JSON"),
        ("say", b"[]", 422, "Send JSON"),
        ("say", b'{"text": "  "}', 422, "text"),
        ("say", b'{"text": 5}', 422, "string"),
        ("say", b'{"text": "\\ud800"}', 422, "text"),
        ("say", b'{"text": "hi", "heard": NaN}', 422, "heard"),
        ("say", b'{"text": "hi", "speed": 9}', 422, "speed"),
        ("say", json.dumps({"text": "a" * 1001}).encode(), 422, "1000"),
        ("say", json.dumps({"text": "a" * 100_000}).encode(), 413, "limit"),
        ("audio", b"", 400, "cannot be read as audio"),
        ("audio", b"RIFF" + bytes(500), 400, "cannot be read as audio"),
        ("audio", as_wav(np.zeros(RATE_HZ)), 400, "no words"),
        ("audio", as_wav(np.zeros(31 * RATE_HZ)), 400, "30 s"),
        ("audio", bytes(MAX_BYTES + 1), 413, "limit"),
    ],
    ids=lambda value: str(value)[:20] if not isinstance(value, bytes) else f"{len(value)} bytes",
)
def test_bad_requests_are_refused_with_their_cause(api, route, content, status, cause):
    before = api.get("/state").json()["last_event"]
    response = api.post(f"/{route}", content=content, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert api.get("/state").json()["last_event"] == before


def test_the_microphones_line_refuses_malformed_messages(server):
    with connect(f"{server.url.replace('http', 'ws')}/api/voice", proxy=None) as line:
        for message, cause in (("{", "not a message"), ('{"rate": 1}', "not a message"), (b"odd", "16-bit")):
            line.send(message)
            assert cause in json.loads(line.recv())["status"]


def test_other_hosts_and_origins_are_refused(server, api):
    words, before = {"text": "turn left"}, api.get("/state").json()["last_event"]
    assert api.post("/say", json=words, headers={"Host": "robot.example"}).status_code == 400
    for origin in ("http://robot.example", "null", "http://127.0.0.1:1"):
        assert api.post("/say", json=words, headers={"Origin": origin}).status_code == 403
    for path in ("/api/voice", "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(server.url.replace("http", "ws") + path, origin="http://robot.example", proxy=None)
    state = api.get("/state")
    assert state.json()["last_event"] == before
    assert "frame-ancestors 'none'" in state.headers["Content-Security-Policy"]


def test_a_port_in_use_and_a_missing_world_get_one_message(rapport, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in (
            (["--port", str(taken.getsockname()[1])], "another --port"),
            (["--port", "0", "--world", "nowhere.yaml"], "nowhere.yaml"),
        ):
            ended = subprocess.run(
                [rapport, "serve", "--home", tmp_path, *arguments], capture_output=True, text=True
            )
            assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1), ended.stderr
            assert cause in ended.stderr
