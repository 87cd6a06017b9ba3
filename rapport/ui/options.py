"""Options and input that several commands share."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

Home = Annotated[Path | None, typer.Option(help="The folder for all stored state.")]
User = Annotated[str | None, typer.Option(help="Who is talking. Each person has a memory of their own.")]
World = Annotated[str | None, typer.Option(help="office (the default), home, a world file or a ROS map.")]
Seed = Annotated[int | None, typer.Option(help="Seeds the sensor noise.")]
Llm = Annotated[
    str | None, typer.Option(help="Read requests with this LLM. Their words are sent to its server.")
]
LlmUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible server, such as http://localhost:11434/v1.")
]
Ros = Annotated[
    str | None, typer.Option(help="Drive the robot behind this rosbridge server, such as ws://HOST:9090.")
]
Config = Annotated[Path | None, typer.Option(help="A settings file.")]


def input_lines() -> Iterator[str]:
    """Each line of standard input that is not empty, as it arrives."""
    return (
        line.strip() for line in io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace") if line.strip()
    )
