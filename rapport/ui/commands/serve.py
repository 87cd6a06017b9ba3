"""`rapport serve`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from rapport.ui import options

Host = Annotated[str, Option(help="The address to listen on. Any but loopback gets HTTPS and a token.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")]
Https = Annotated[bool, Option("--https", help="Use HTTPS and a token on loopback too.")]
Name = Annotated[str | None, Option(help="This machine's name or address, as other machines know it.")]
Cert = Annotated[Path | None, Option(help="A PEM file with your own certificate and its key.")]
Open = Annotated[bool, Option("--open", help="Open the page in a browser.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8080,
    https: Https = False,
    name: Name = None,
    cert: Cert = None,
    browse: Open = False,
    world: options.World = None,
    user: options.User = None,
    home: options.Home = None,
    seed: options.Seed = None,
    llm: options.Llm = None,
    llm_url: options.LlmUrl = None,
    ros: options.Ros = None,
    config: options.Config = None,
) -> None:
    """The web app and its HTTP API. It prints the link to open."""
    from rapport.settings import load_settings
    from rapport.ui.web import page
    from rapport.ui.web.address import Address

    settings = load_settings(
        config, world=world, user=user, home=home, seed=seed, llm=llm, llm_url=llm_url, ros=ros
    )
    page.serve(settings, Address(host, port, https, name, cert), browse)
