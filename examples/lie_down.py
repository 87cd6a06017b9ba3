"""A skill of your own. Try it with: rapport chat --config examples/lie_down.yaml"""

from typing import Annotated

from pydantic import Field

from rapport import Robot, skill


@skill("lie down", "lie down for {seconds}", "get down on the floor", "lay down")
def lie_down(robot: Robot, seconds: Annotated[float, Field(ge=0, le=300)] = 0) -> str:
    """Lie on the floor: for a time, or until the next walk."""
    robot.set_height(0.13)
    if not seconds:
        return "I'm lying down"
    robot.sleep(seconds)
    robot.set_height(0.28)
    return f"I lay down for {seconds:g} s"
