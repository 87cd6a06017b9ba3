"""`rapport chat`."""

import json
import sys
from typing import Annotated

import typer

from rapport.ui import options


def chat(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each line.")] = False,
    world: options.World = None,
    user: options.User = None,
    home: options.Home = None,
    seed: options.Seed = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    ros: options.Ros = None,
    config: options.Config = None,
) -> None:
    """Talk to the robot. Typed, it walks in real time; piped, as fast as it can."""
    live = sys.stdin.isatty()
    if live:
        print("Waking up...", file=sys.stderr)
    from rapport.app import Rapport
    from rapport.ui.terminal import converse, reply_line

    settings = {"world": world, "user": user, "home": home, "seed": seed, "llm": llm, "llm_url": llm_url}
    with Rapport(config=config, ros=ros, live=live, **settings) as robot:
        show = (lambda turn: json.dumps(turn.to_json())) if as_json else reply_line
        if live:
            converse(robot, show, quiet=as_json)
        else:
            for line in options.input_lines():
                turn = robot.say(line, wait=False)
                try:
                    robot.wait()
                finally:  # a signal stops the robot, and that is reported on the way out
                    print(show((turn.outcome == "moving" and robot.wait()) or turn), flush=True)
