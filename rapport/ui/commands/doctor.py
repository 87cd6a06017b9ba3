"""`rapport doctor`: whether this machine has what Rapport needs."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

import typer

from rapport.errors import RapportError
from rapport.ui import options
from rapport.ui.commands.robot_check import robot_is_well


def doctor(
    home: options.Home = None,
    world: options.World = None,
    ros: options.Ros = None,
    config: options.Config = None,
) -> None:
    """Check this machine, and with --ros the robot. It downloads nothing, and exits with 1 if something is wrong."""
    from rapport.downloads import cache_dir
    from rapport.settings import load_settings

    settings = load_settings(config, home=home, world=world, ros=ros)
    healthy = robot_is_well(settings) if settings.ros.url else True
    from rapport.perception.models import CLIP_WEIGHTS, SAM_WEIGHTS

    checks: dict[str, Callable[[], str]] = {
        "Packages": _packages,
        "OpenGL": _opengl,
        "Processor": _processor,
        "Home folder": partial(_writable, settings.home),
        "Cache folder": lambda: _writable(cache_dir("")),
        "World": partial(_world, settings.world),
        "Sentence encoder": _encoder,
        "SAM": partial(_model, settings.vision.sam, SAM_WEIGHTS),
        "CLIP": partial(_model, settings.vision.clip, CLIP_WEIGHTS),
        "Whisper": partial(_model, settings.voice.whisper, "model.safetensors"),
        "Spoken replies": _piper,
    }
    if settings.ros.url:  # its world has been checked against the robot
        del checks["World"]
    for name, check in checks.items():
        try:
            typer.echo(f"ok       {name}: {check()}")
        except Exception as error:  # whatever a broken installation raises is the finding
            healthy = False
            typer.echo(f"PROBLEM  {name}: {error}")
    raise typer.Exit(0 if healthy else 1)


def _packages() -> str:
    needed = [line.partition(">")[0] for line in requires("rapport-hri") or () if "extra ==" not in line]
    try:
        found = {name: version(name) for name in needed}
    except PackageNotFoundError as error:
        raise RapportError(f"{error.name} is not installed. Run: make setup") from error
    return f"all {len(found)} are installed, with MuJoCo {found['mujoco']} and PyTorch {found['torch']}"


def _piper() -> str:
    from rapport.ui.voice.synthesis import MISSING, can_speak

    return "Piper is installed" if can_speak() else MISSING


def _opengl() -> str:
    """In a process of its own, since a broken driver may abort it."""
    trial = subprocess.run(
        [sys.executable, "-P", "-m", "rapport.opengl"], capture_output=True, text=True, timeout=120
    )
    if trial.returncode:
        cause = (trial.stderr.strip().splitlines() or ["The driver crashed."])[-1]
        raise RapportError(f"{cause} Without it the robot walks and talks, but cannot see.")
    return trial.stdout.strip()


def _processor() -> str:
    from rapport.perception.models import placement

    device, precision = placement()
    return f"the vision models run on {device.type}, in {str(precision).removeprefix('torch.')}"


def _writable(folder: Path) -> str:
    try:
        tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()
    except OSError as error:
        raise RapportError(f"{folder} cannot be written: {error.strerror}.") from error
    return str(folder)


def _world(name: str) -> str:
    from rapport.app import simulated

    world = simulated(name).world
    return f"{name}, with {len(world.floor.rooms)} rooms and {len(world.objects)} objects"


def _encoder() -> str:
    from rapport.memory.encoder import MODEL

    return _model(MODEL, "model.safetensors")


def _model(name: str, weights: str) -> str:
    from huggingface_hub import constants

    from rapport.perception.models import is_fetched

    if is_fetched(name, weights):
        return f"{name} is on this machine"
    if Path(name).is_dir():
        raise RapportError(f"{name} has no file {weights}.")
    if constants.HF_HUB_OFFLINE:
        raise RapportError(f"{name} is not on this machine, and HF_HUB_OFFLINE forbids downloading it.")
    return f"{name} will be downloaded when it is first needed"
