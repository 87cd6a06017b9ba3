import json
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from rapport import RapportError


def plan(*targets):
    return json.dumps({"plan": [{"skill": "go_to", "target": target} for target in targets]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.script(request)
        status, body = reply if isinstance(reply, tuple) else (200, None)
        message = reply if isinstance(reply, dict) else {"content": reply}
        usage = {"prompt_tokens": 7, "completion_tokens": 3}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "10")
        self.end_headers()
        self.wfile.write(json.dumps(body or {"choices": [{"message": message}], "usage": usage}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def scripted(start, server):
    def make(script, skills=None, **llm):
        by_temperature = dict(zip((0.5, 0.6, 0.7), script, strict=True)) if isinstance(script, list) else None
        server.script = (lambda request: by_temperature[request["temperature"]]) if by_temperature else script
        return start(llm={"model": "scripted", "url": server.url} | llm, skills=skills)

    return make


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def test_agreement_acts_after_one_parallel_round(scripted, server, tmp_path):
    together = threading.Barrier(3, timeout=20)
    wordings = [
        plan("the lab"),
        f"Sure!\n```json\n{plan('laboratory')}\n```",
        "<think>{hm}</think>" + plan("Lab"),
    ]
    turn = scripted(lambda _: wordings[together.wait()]).say("go to the lab")
    assert (turn.outcome, turn.place) == ("done", "lab")
    assert sorted(request["temperature"] for request in server.requests) == [0.5, 0.6, 0.7]
    with closing(sqlite3.connect(tmp_path / "home/record.sqlite")) as database:
        samples = json.loads(database.execute("SELECT trace FROM turns").fetchone()[0])["samples"]
    assert {sample["raw"] for sample in samples} == set(wordings)
    assert samples[0]["prompt_tokens"] == 7


def test_disagreement_asks_about_the_slot_that_differs(scripted, server):
    robot = scripted([plan("library", "lab"), plan("library", "lab"), plan("library", "kitchen")])
    assert robot.say("go to the library and then where we brew things").reply.startswith(
        "There are two: the lab and the kitchen"
    )
    server.script = lambda _: json.dumps({"plan": [{"skill": "answer", "text": "the second"}]})
    assert robot.say("the second").visited[1:] == ["library", "lobby", "hall", "kitchen"]
    assert "Which one?" in json.loads(server.requests[-1]["messages"][1]["content"])["question"]


def test_the_prompt_holds_places_episodes_and_users_skills(scripted, server, tmp_path):
    (tmp_path / "prompt.txt").write_text("Be brief.")
    skills = Path(__file__).parents[2] / "examples/lie_down.py"
    robot = scripted(
        lambda _: '{"plan": [{"skill": "lie_down"}]}', skills, k=1, prompt=tmp_path / "prompt.txt"
    )
    assert robot.say("lie down").outcome == "done"
    robot.say('lie down", "places": []')
    system, user = (message["content"] for message in server.requests[1]["messages"])
    assert system.startswith("Be brief.")
    assert "lie_down(" in system
    assert "lie_down" in json.dumps(server.requests[1]["response_format"])
    assert "kitchen" in json.loads(user)["places"]
    assert json.loads(user)["episodes"] == ["lie down -> lie down"]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (plan("the moon"), "declined"),
        (plan("the office"), "asked"),
        ('{"plan": [{"skill": "move", "forward_m": 5000}]}', "declined"),
        ({"content": None, "refusal": "I can't help with that."}, "declined"),
    ],
)
def test_its_plans_pass_the_same_checks(scripted, reply, outcome):
    robot = scripted(lambda _: reply)
    assert (robot.say("go on then").outcome, robot.simulator.data.time) == (outcome, 0)


def test_the_cosine_catches_a_unanimous_misreading(scripted):
    turn = scripted(lambda _: '{"plan": [{"skill": "move", "forward_m": 1}]}').say(
        "what is the capital of Peru?"
    )
    assert (turn.outcome, turn.trace["c_a"]) == ("asked", 1)


def test_one_usable_reply_of_three_is_not_acted_on(scripted):
    robot = scripted([plan("lab"), '{"plan": [{"skill": "fly"}]}', '{"plan": ['])
    assert robot.say("go to the lab").reply == "Shall I go to the lab?"


@pytest.mark.parametrize("parameter", ["temperature", "max_tokens", "response_format"])
def test_a_refused_parameter_is_dropped_for_good(scripted, server, parameter):
    refusal = 400, {"error": {"message": f"Unsupported parameter: '{parameter}'"}}
    robot = scripted(lambda request: refusal if parameter in request else plan("library"))
    assert robot.say("go to the library").reply == "I'm in the library."
    server.requests.clear()
    robot.say("go to the library")
    assert len(server.requests) == 3


def test_a_rate_limit_is_retried(scripted, server):
    robot = scripted(lambda _: (429, {"error": {}}) if len(server.requests) == 1 else plan("library"), k=1)
    assert robot.say("go to the library").reply == "I'm in the library."


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (lambda _: (500, {"error": {}}), "HTTP 500"),
        (lambda _: (401, {"error": {"message": "Incorrect key sk-secret"}}), "HTTP 401"),
        (lambda _: (200, {"choices": []}), "not a chat completion"),
        (lambda _: "I would love to!", "no usable plan"),
        (lambda _: threading.Event().wait(2), "no reply in"),
    ],
)
def test_on_a_fault_it_says_so_and_the_parser_takes_the_turn(scripted, script, words):
    turn = scripted(script, timeout_s=1, retries=0).say("go to the library")
    assert (turn.outcome, turn.place) == ("done", "library")
    assert words in turn.reply
    assert "sk-secret" not in json.dumps(turn.to_json())


def test_without_the_fallback_a_fault_is_a_failure(scripted):
    turn = scripted(lambda _: (503, {"error": {}}), retries=0, fall_back=False).say("go to the library")
    assert (turn.outcome, turn.place) == ("failed", "lobby")


def test_a_key_alone_sends_nothing_and_no_key_is_explained(start, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_ENDPOINT", server.url)
    robot = start()
    robot.say("turn left")
    robot.close()
    assert server.requests == []
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(RapportError, match="OPENAI_API_KEY"):
        start(llm="gpt-4o")


def test_a_real_server_that_ignores_the_schema(start, until):
    model = snapshot_download(
        "HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "model.safetensors"]
    )
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        model,
        "--dtype",
        "float32",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command) as process:
        try:
            until(listening, 180)
            robot = start(
                llm={
                    "model": model,
                    "url": f"http://127.0.0.1:{port}/v1",
                    "k": 1,
                    "timeout_s": 240,
                    "max_tokens": 48,
                }
            )
            turn = robot.say("go to the library")
        finally:
            process.kill()
    (sample,) = turn.trace["samples"]
    assert sample["raw"]
    assert sample["prompt_tokens"] > 500
    assert set(turn.visited) <= {"lobby", "library"}  # whatever it made up, the robot went nowhere else
    robot.say("never mind")
    assert "no connection" in robot.say("turn left").reply
