"""`rapport memory`."""

import json
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from rapport.errors import RapportError, choices_hint
from rapport.ui import options

memory = typer.Typer(no_args_is_help=True, help="Show, export or forget what is remembered of a person.")


@memory.command()
def show(user: options.User = None, home: options.Home = None, config: options.Config = None) -> None:
    """What a person has taught, their habits and their usual places, each with its evidence."""
    stored = _stored(user, home, config)
    turns = {turn["id"]: turn for turn in stored["turns"]}
    first, last = (stored["turns"][at]["time"][:10] for at in (0, -1))
    print(f"{stored['user']}: {len(turns)} turns and {len(stored['episodes'])} episodes, {first} to {last}")
    for lesson in sorted(stored["lessons"], key=lambda lesson: (lesson["world"], lesson["kind"])):
        where = f" ({lesson['world']})" * bool(lesson["world"])
        print(f"\n{lesson['kind']}{where}: {lesson['says']}")
        for turn in map(turns.__getitem__, lesson["evidence"]):
            print(f'    {turn["time"][:16].replace("T", " ")}  "{turn["text"]}"')
    goals = Counter((visit["world"], visit["place"]) for visit in stored["visits"] if visit["goal"])
    for (world, place), count in goals.most_common(5):
        if count > 1:
            print(f"\nusual place ({world}): {place}, the goal of {count} of {goals.total()} trips")


@memory.command()
def export(
    out: Annotated[Path | None, typer.Option(help="A file to write, in place of standard output.")] = None,
    user: options.User = None,
    home: options.Home = None,
    config: options.Config = None,
) -> None:
    """A person's turns, episodes, visits and lessons, as JSON."""
    text = json.dumps(_stored(user, home, config), indent=1)
    if out is None:
        print(text)
        return
    try:
        out.write_text(text + "\n")
    except OSError as error:
        raise RapportError(f"{out}: {error.strerror}.") from error


@memory.command()
def forget(
    user: Annotated[str, typer.Option(help="Whom to forget.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    home: options.Home = None,
    config: options.Config = None,
) -> None:
    """Erase a person's words, and all that was learned from them, for good."""
    from rapport.memory.home import Home
    from rapport.settings import load_settings

    settings, count = load_settings(config, home=home, user=user), len(_stored(user, home, config)["turns"])
    if not yes and sys.stdin.isatty():
        typer.confirm(
            f"Erase {count} turns of {settings.user}, and all that was learned from them?", abort=True
        )
    Home(settings.home).forget(settings.user)
    print(f"Forgot {settings.user}: {count} turns.")


def _stored(user: str | None, home: Path | None, config: Path | None) -> dict[str, Any]:
    from rapport.memory.home import Home
    from rapport.memory.record import Record
    from rapport.settings import load_settings

    settings = load_settings(config, home=home, user=user)
    path = Home(settings.home).record
    if not path.is_file():
        raise RapportError(f"{settings.home}: nothing is stored here. Give the folder with --home.")
    with closing(Record(path)) as record:
        if settings.user not in (people := record.people()):
            hint = choices_hint(settings.user, people) if people else "Nobody is."
            raise RapportError(f"{settings.home}: no --user '{settings.user}' is stored here. {hint}")
        return record.export(settings.user)
