from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """Other people's corpora, clips and meshes, which are read in place."""
    if not DATA.is_dir():
        pytest.skip(f"the shared data is not at {DATA}")
    return DATA
