"""The `rapport` command."""

import gc
import sys

import typer

from rapport.errors import RapportError
from rapport.ui.commands.chat import chat
from rapport.ui.commands.completion import compare, completion
from rapport.ui.commands.doctor import doctor
from rapport.ui.commands.download import download
from rapport.ui.commands.evaluate import evaluate
from rapport.ui.commands.listen import listen
from rapport.ui.commands.look import look
from rapport.ui.commands.mcp import mcp
from rapport.ui.commands.memory import memory
from rapport.ui.commands.parse import parse
from rapport.ui.commands.react import react
from rapport.ui.commands.retarget import retarget
from rapport.ui.commands.serve import serve
from rapport.ui.commands.study import study
from rapport.ui.commands.train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(chat)
app.command()(serve)
app.command()(listen)
app.command()(mcp)
app.command()(parse)
app.command()(look)
app.command()(retarget)
app.command()(doctor)
app.command()(download)
app.command()(react)
app.add_typer(memory, name="memory")
app.add_typer(study, name="study")
app.add_typer(train, name="train")
evaluate.callback(invoke_without_command=True)(completion)
evaluate.command()(compare)
app.add_typer(evaluate, name="eval")


@app.callback()
def rapport() -> None:
    """A robot you can talk to."""


def main() -> None:
    gc.set_threshold(100_000)  # at the default, collections take a quarter of the time that imports do
    try:
        app()
    except RapportError as error:
        print(f"rapport: {error}", file=sys.stderr)
        sys.exit(2)
