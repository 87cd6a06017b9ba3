"""`rapport eval`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rapport.ui.commands.react import Candidates, Count, Generator, Seed, Swap, Weights, make_search

evaluate = typer.Typer()


@evaluate.command()
def reactions(
    data: Annotated[
        list[Path] | None,
        Option(help="Pairs, Inter-X or InterHuman. Repeatable. The default is generated people."),
    ] = None,
    out: Annotated[Path, Option(help="The folder for report.md and summary.json.")] = Path("reaction-report"),
    robots: Annotated[
        list[str] | None, Option("--robot", help="Repeatable. The default is g1 and h1_2.")
    ] = None,
    split: Annotated[str, Option(help="The groups to measure on: test, development or all.")] = "test",
    only: Annotated[
        list[str] | None, Option(help="search, ablations, windows, physics or mink. Repeatable.")
    ] = None,
    clips: Annotated[int | None, Option(min=1, help="Measure on at most this many clips.")] = None,
    windows: Annotated[int, Option(min=1, help="Single windows for the experiments on those.")] = 150,
    physics: Annotated[bool, Option("--physics", help="Download the G1's tracker if it is missing.")] = False,
    k: Count = 16,
    weights: Weights = None,
    generator: Generator = None,
    candidates: Candidates = None,
    swap: Swap = False,
    seed: Seed = 0,
) -> None:
    """Run the reaction search's experiments, with bootstrap intervals."""
    from rapport.evaluation.reactions.experiments import EXPERIMENTS, Experiments, Material
    from rapport.evaluation.reactions.tables import Table, markdown, write_report

    material = Material.of(data or [], split, swap, clips, seed)
    searches = [make_search(robot, k, weights, generator, candidates) for robot in robots or ["g1", "h1_2"]]
    experiments = Experiments(material, searches, windows, physics, seed)
    tables: dict[str, Table] = {}
    about = (
        f"{material.about} K = {k}, seed {seed}, weights: {weights or 'shipped'}, "
        f"candidates: {generator or candidates or 'learned'}. Brackets hold 95% bootstrap intervals."
    )
    write_report(out, about, tables)
    print(about, flush=True)
    for title, table in experiments.run(only or EXPERIMENTS):
        tables[title] = table
        print(markdown(title, table), end="", flush=True)
        write_report(out, about, tables)
    write_report(out, " ".join([about, *experiments.skipped]), tables)
    print("", *experiments.skipped, f"Written to {out}.", sep="\n")
