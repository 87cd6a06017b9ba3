"""What a robot has on board, beyond its legs. The simulated Go1 has all that a plan can ask for."""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext

from rapport.control import navigation
from rapport.control.driver import Driver
from rapport.control.steps import MAX_SPEED_M_S, Steps


class Equipment:
    top_speed_m_s = MAX_SPEED_M_S
    why_unmapped = ""  # a sentence, if the robot has to do without a map

    def refusal(self, plan: Steps, banned: Collection[str], speed_m_s: float) -> str | None:
        """Why this robot cannot carry out `plan`."""
        return None

    def carrying_out(self) -> AbstractContextManager[None]:
        """It stands round each plan."""
        return nullcontext()

    def walk_to(self, driver: Driver, goal: str, speed_m_s: float) -> None:
        navigation.walk_to(driver, goal, speed_m_s)

    def doubt(self) -> str | None:
        """Why the robot may still be moving, after it was told to stop."""
        return None
