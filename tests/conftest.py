import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

import rapport

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """Other people's corpora, clips and meshes, which are read in place."""
    if not DATA.is_dir():
        pytest.skip(f"the shared data is not at {DATA}")
    return DATA


@pytest.fixture
def start(tmp_path):
    """Starts robots that share one home folder, and closes them afterwards."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(rapport.Rapport(**{"home": tmp_path / "home"} | options))


@pytest.fixture
def robot(start):
    return start()


@pytest.fixture
def write_world(tmp_path):
    def write(**world):
        path = tmp_path / "world.yaml"
        path.write_text(yaml.safe_dump(world, sort_keys=False))
        return path

    return write


@pytest.fixture
def until():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait
