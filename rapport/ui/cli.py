"""The `rapport` command."""

import sys

import typer

from rapport.errors import RapportError
from rapport.ui.commands.retarget import retarget

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(retarget)


@app.callback()
def rapport() -> None:
    """A robot you can talk to."""


def main() -> None:
    try:
        app()
    except RapportError as error:
        print(f"rapport: {error}", file=sys.stderr)
        sys.exit(2)
