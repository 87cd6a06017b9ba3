"""`rapport train`."""

from pathlib import Path
from typing import Annotated

import typer

from rapport.ui.commands.react import Seed, Swap

train = typer.Typer(help="Retrain the models.", no_args_is_help=True)


@train.command()
def language(
    data: Annotated[Path | None, typer.Option(help="The folder with commands.jsonl and the corpora.")] = None,
    examples: Annotated[Path | None, typer.Option(help="Your own labelled utterances, one a line.")] = None,
    out: Annotated[Path, typer.Option(help="The folder for the weights.")] = Path("weights"),
    size: Annotated[int, typer.Option(min=100, max=300_000, help="Utterances to generate.")] = 60_000,
    epochs: Annotated[int, typer.Option(min=1)] = 6,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the built-in parser and the belief encoder."""
    from rapport.agent.training.language import train_language

    train_language(data, examples, out, size, epochs, seed)
    print(f"Saved. To use them, put this line in your settings file:\nweights: {out.resolve()}")


@train.command()
def reactions(
    data: Annotated[
        list[Path] | None, typer.Argument(help="Pair files, Inter-X or InterHuman: files or folders.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for the weights.")] = Path("reaction-weights"),
    split: Annotated[str, typer.Option(help="The groups to learn from: all, development or test.")] = "all",
    cuts: Annotated[int, typer.Option(min=1, max=200_000, help="Varied cuts to take of the data.")] = 12_000,
    choreography: Annotated[
        int, typer.Option(min=0, max=200_000, help="Clips to generate as well.")
    ] = 12_000,
    steps: Annotated[int, typer.Option(min=1, help="Training steps of the generator.")] = 8_000,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    swap: Swap = False,
    seed: Seed = 0,
) -> None:
    """Train the reaction search's class predictor, generator and scorer."""
    from rapport.control.humanoid.atomic import check_writable
    from rapport.control.humanoid.reaction import training
    from rapport.control.humanoid.reaction.pairs import read_pairs

    pairs = read_pairs(data, split, swap) if data else []
    check_writable(out)
    networks = training.train(
        pairs, cuts=cuts, choreography=choreography, steps=steps, seed=seed, device=device
    )
    networks.save(out)
    print(f"Learned {', '.join(networks.classes)}.\nTo use the weights: rapport react PAIR --weights {out}")
