import sys
from functools import cache

import pytest

from rapport.control.humanoid import load_robot
from rapport.control.humanoid.robots.description import BUILT_IN
from rapport.ui import cli

_load = cache(load_robot)


@pytest.fixture
def built_in(request, monkeypatch):
    """Loads a built-in robot once, taking H1-2 from the shared mirror."""

    def load(name):
        if name == "h1_2":
            monkeypatch.setenv("RAPPORT_MIRROR", str(request.getfixturevalue("data") / "downloads"))
        return _load(name)

    return load


@pytest.fixture(params=BUILT_IN)
def robot(request, built_in):
    return built_in(request.param)


@pytest.fixture
def g1(built_in):
    return built_in("g1")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def rapport(tmp_path, monkeypatch, capfd):
    """The command's exit status, lines of output and errors, run in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rapport", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        output, errors = capfd.readouterr()
        return ended.value.code or 0, output.splitlines(), errors

    return run


@pytest.fixture
def mirror(data, monkeypatch):
    monkeypatch.setenv("RAPPORT_MIRROR", str(data / "downloads"))
