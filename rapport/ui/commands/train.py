"""`rapport train`."""

from pathlib import Path
from typing import Annotated

import typer

train = typer.Typer(help="Retrain the models.", no_args_is_help=True)


@train.command()
def language(
    data: Annotated[Path | None, typer.Option(help="The folder with commands.jsonl and the corpora.")] = None,
    examples: Annotated[Path | None, typer.Option(help="Your own labelled utterances, one a line.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the weights.")] = Path("weights"),
    size: Annotated[int, typer.Option(min=100, max=300_000, help="Utterances to generate.")] = 70_000,
    epochs: Annotated[int, typer.Option(min=1)] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the built-in parser and the belief encoder."""
    from rapport.agent.training.language import train_language

    train_language(data, examples, out, size, epochs, seed)
    print(f"Saved. To use them, put this line in your settings file:\nweights: {out.resolve()}")
