"""Where models, robot descriptions and derived files come from, and where they are kept."""

from importlib.metadata import distribution
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir(name: str) -> Path:
    """A folder in the user's cache, for files that can be fetched or derived again."""
    folder = user_cache_path("rapport") / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def robot_data(relative: str) -> Path:
    """A file or folder of `example-robot-data`, such as `go1_description/urdf/go1.urdf`."""
    robots = distribution("example-robot-data").locate_file("cmeel.prefix/share/example-robot-data/robots")
    return Path(str(robots)) / relative
