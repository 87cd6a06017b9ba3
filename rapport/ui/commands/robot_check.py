"""The part of `rapport doctor` that looks at a robot behind ROS."""

import typer

from rapport.settings import UNMAPPED, Settings


def robot_is_well(settings: Settings) -> bool:
    """Prints each finding. With no bridge it exits, since the checks of this machine would only keep one waiting."""
    from rapport.control.ros.findings import findings

    floor, well = None, True
    if settings.world != UNMAPPED:
        from rapport.app import given_world  # this import takes seconds

        floor = world.floor if (world := given_world(settings)) else None
    for verdict, name, text in findings(settings.ros, floor):
        typer.echo(f"{verdict:8} {name}: {text}")
        if (verdict, name) == ("PROBLEM", "Bridge"):
            raise typer.Exit(1)
        well &= verdict != "PROBLEM"
    return well
