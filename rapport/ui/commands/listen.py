"""`rapport listen`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from rapport.ui import options


def listen(
    files: Annotated[list[Path], typer.Argument(help="Recordings, each of one utterance.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each file.")] = False,
    world: options.World = None,
    user: options.User = None,
    home: options.Home = None,
    seed: options.Seed = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    ros: options.Ros = None,
    config: options.Config = None,
) -> None:
    """Talk to the robot through audio files, one after another."""
    from rapport.ui.voice.audio import read_audio

    recordings = [read_audio(file) for file in files]  # a bad file shows before the robot moves
    from rapport.app import Rapport
    from rapport.ui.terminal import reply_line
    from rapport.ui.voice.hearing import NOTHING_HEARD, heard_by

    with Rapport(
        config=config, world=world, user=user, home=home, seed=seed, llm=llm, llm_url=llm_url, ros=ros
    ) as robot:
        for samples in recordings:
            if said := heard_by(robot, samples):
                turn = robot.say(said.text, heard=said.confidence)
                fields = {"text": said.text, "heard": round(said.confidence, 3)} | turn.to_json()
                line = f"> {said.text}\n{reply_line(turn)}"
            else:
                line = NOTHING_HEARD
                fields = {"text": "", "heard": 0.0, "reply": line, "outcome": "declined", "plan": []}
            print(json.dumps(fields) if as_json else line, flush=True)
