"""`rapport download`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from rapport.errors import RapportError
from rapport.ui import options


def download(
    humanoids: Annotated[
        bool, typer.Option("--humanoids", help="Also the G1's physics tracker and the H1-2, from GitHub.")
    ] = False,
    config: options.Config = None,
) -> None:
    """Download every model now, so that Rapport then runs with no internet. It exits with 1 if one fails."""
    from rapport.app import humanoid_downloads
    from rapport.memory.encoder import shared_encoder
    from rapport.perception.models import CLIP_WEIGHTS, SAM_WEIGHTS, model_folder
    from rapport.settings import load_settings
    from rapport.ui.voice.synthesis import can_speak, spoken

    settings = load_settings(config)
    vision, voice = settings.vision, settings.voice
    jobs: dict[str, Callable[[], object]] = {
        "Sentence encoder": shared_encoder,
        "SAM": partial(model_folder, vision.sam, SAM_WEIGHTS),
        "CLIP": partial(model_folder, vision.clip, CLIP_WEIGHTS),
        "Whisper": partial(model_folder, voice.whisper, "model.safetensors"),
    }
    jobs |= {"Piper voice": partial(spoken, "Ready.", voice.piper)} if can_speak() else {}
    jobs |= humanoid_downloads() if humanoids else {}
    failed = False
    for name, job in jobs.items():
        try:
            job()
            typer.echo(f"ok       {name}")
        except RapportError as error:
            failed = True
            typer.echo(f"PROBLEM  {name}: {error}")
    raise typer.Exit(int(failed))
