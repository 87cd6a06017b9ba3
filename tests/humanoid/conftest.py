from functools import cache

import pytest

from rapport.control.humanoid import load_robot
from rapport.control.humanoid.robots.description import BUILT_IN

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
