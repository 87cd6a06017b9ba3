import json
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

RAPPORT = str(Path(sys.executable).with_name("rapport"))
ROOT = Path(__file__).parents[2]


def run(*arguments, text=b""):
    return subprocess.run([RAPPORT, *map(str, arguments)], input=text, capture_output=True)


def lines(result):
    assert result.returncode == 0, result.stderr.decode()
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_help_loads_no_model():
    code = "import sys, rapport.ui.cli; print({'torch', 'mujoco', 'chromadb', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_chat_prints_one_object_for_each_line(tmp_path):
    text = b"\xef\xbb\xbfgo to the kitchen\r\n\r\n  \n" + b"x" * 100_000 + b"\n\xff\xfe\nwhere are you"
    turns = lines(run("chat", "--json", "--world", "home", "--home", tmp_path, text=text))
    assert [turn["outcome"] for turn in turns] == ["done", "declined", "declined", "answered"]
    assert turns[0]["plan"] == [{"skill": "go_to", "target": "kitchen"}]
    assert turns[0].keys() >= {"reply", "rho", "pose", "place", "visited", "latency_ms"}


def test_parse():
    back, turn = lines(run("parse", text=b"back up two feet\n\nturn left 45 degrees\n"))
    assert back["plan"] == [{"skill": "move", "forward_m": -0.6096}]
    assert turn["plan"] == [{"skill": "turn", "left_deg": 45}]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [("--world", "rooms: [", "bad.yaml, line 2"), ("--config", "llm: {k: 0}", "bad.yaml, line 1: llm.k")],
)
def test_bad_input_exits_with_2_and_one_message(tmp_path, option, content, message):
    (tmp_path / "bad.yaml").write_text(content)
    result = run("chat", "--home", tmp_path / "home", option, tmp_path / "bad.yaml")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, b"", 1)
    assert message in result.stderr.decode()


def test_a_terminal_has_history_progress_and_ctrl_c(tmp_path):
    terminal = pexpect.spawn(RAPPORT, ["chat", "--home", str(tmp_path)], encoding="utf-8", timeout=120)
    terminal.expect("Ctrl-D")
    terminal.expect(">")
    terminal.send("go to the kitchen\r")
    terminal.expect("I'll go to the kitchen")
    terminal.expect(">")
    terminal.sendintr()
    terminal.expect("Stopped")
    terminal.expect(">")
    terminal.send("\x1b[A\r")
    terminal.expect("I'll go to the kitchen")
    terminal.expect(">")
    terminal.sendeof()
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == 0


def test_training_learns_a_labs_own_examples(tmp_path):
    (tmp_path / "own.txt").write_text("<move> [back (skedaddle|vamoose)] [distance {length}]\n" * 5)
    trained = run(
        "train",
        "language",
        "--examples",
        tmp_path / "own.txt",
        "--out",
        tmp_path / "w",
        "--size",
        400,
        "--epochs",
        6,
    )
    assert trained.returncode == 0, trained.stderr.decode()
    (tmp_path / "settings.yaml").write_text("weights: w")
    (parsed,) = lines(run("parse", "--config", tmp_path / "settings.yaml", text=b"skedaddle 3 m"))
    assert parsed["plan"] == [{"skill": "move", "forward_m": -3}]


def test_the_example_runs():
    output = subprocess.check_output([sys.executable, ROOT / "examples/conversation.py"], text=True)
    assert [line.split()[0] for line in output.splitlines()] == ["asked", "done"] * 3 + ["done"]
