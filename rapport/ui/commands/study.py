"""`rapport study`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rapport.errors import RapportError
from rapport.ui import options
from rapport.ui.commands.serve import Cert, Host, Https, Name, Open, Port

if TYPE_CHECKING:
    from rapport.evaluation.studies.design import Study
    from rapport.evaluation.studies.store import StudyData

study = typer.Typer(no_args_is_help=True, help="Run an experiment with people, and export its data.")

File = Annotated[Path, typer.Argument(help="The study's YAML file.")]


@study.command()
def run(
    file: File,
    host: Host = "127.0.0.1",
    port: Port = 8080,
    https: Https = False,
    name: Name = None,
    cert: Cert = None,
    browse: Open = False,
    home: options.Home = None,
) -> None:
    """Start the study, or go on with it. It prints the link to the experimenter's console."""
    design, data = _opened(file, home)
    print("Loading the world and the models...", file=sys.stderr)
    from rapport.ui.web.address import Address
    from rapport.ui.web.study.app import run_study

    run_study(design, data, Address(host, port, https, name, cert), browse)


@study.command()
def export(
    file: File,
    out: Annotated[Path | None, typer.Option(help="A folder. The default is NAME-export.")] = None,
    home: options.Home = None,
) -> None:
    """Write the participants, trials, events, answers and scores as CSV files."""
    from rapport.evaluation.studies.export import export

    design, data = _opened(file, home)
    if not (participants := data.participants()):
        raise RapportError(
            f"{data.folder}: this study has no participants here. Is --home as it was for the run?"
        )
    out = out or Path(f"{design.name}-export")
    for table, rows in export(participants, out).items():
        print(f"{out / table}.csv: {rows} rows")


@study.command()
def withdraw(
    file: File,
    pseudonym: str,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    home: options.Home = None,
) -> None:
    """Erase all of a participant's data, for good. While the study runs, do it in the console."""
    from rapport.memory.home import Home

    _, data = _opened(file, home)
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Erase all data of {pseudonym}?", abort=True)
    with Home(data.folder).locked():
        data.erase(pseudonym.upper())
    print(f"Erased {pseudonym}. Files that were exported earlier still have their rows.")


def _opened(file: Path, home: Path | None) -> tuple[Study, StudyData]:
    from rapport.evaluation.studies.design import Study
    from rapport.evaluation.studies.store import StudyData
    from rapport.files import read_yaml

    design = read_yaml(file, Study)
    return design, StudyData((home or design.robot.home) / "studies" / design.name)
