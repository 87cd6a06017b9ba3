"""`rapport mcp`."""

from contextlib import closing
from typing import Annotated

from typer import Option

from rapport.ui import options


def mcp(
    live: Annotated[bool, Option("--live", help="Walk in real time, and not as fast as it can.")] = False,
    world: options.World = None,
    user: options.User = None,
    home: options.Home = None,
    seed: options.Seed = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    ros: options.Ros = None,
    config: options.Config = None,
) -> None:
    """Serve the robot to an MCP client, on standard input and output."""
    from rapport.app import Rapport
    from rapport.ui.session import Session
    from rapport.ui.tools import serve_tools

    robot = Rapport(
        config=config,
        live=live,
        world=world,
        user=user,
        home=home,
        seed=seed,
        llm=llm,
        llm_url=llm_url,
        ros=ros,
    )
    with closing(Session(robot)) as session:
        serve_tools(session)
