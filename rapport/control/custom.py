"""Users' own skills: a decorated function becomes a row of the skill table."""

import inspect
import math
import runpy
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, get_origin, get_type_hints

from pydantic import create_model

from rapport.control.driver import BRAKING_M_S2, Driver, StepFailedError
from rapport.control.floorplan import Pose
from rapport.control.skills import SkillTable, name_of
from rapport.control.steps import MAX_DURATION_S, Action
from rapport.errors import RapportError


class Robot:
    """What a skill may do. Every call that takes time ends the skill at once if the person says stop."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._deadline_s = driver, driver.time_s + MAX_DURATION_S

    @property
    def pose(self) -> Pose:
        return self._driver.pose

    @property
    def room(self) -> str | None:
        return self._driver.floor.room_at(self.pose.xy)

    def drive(
        self, seconds: float, forward_m_s: float = 0, left_m_s: float = 0, left_deg_s: float = 0
    ) -> None:
        """Hold a velocity. The skill fails, and the robot stops, before it would walk into something."""
        for _ in range(max(1, round(seconds / self._driver.base.period_s))):
            reach_s = 0.3 + math.hypot(forward_m_s, left_m_s) / (2 * BRAKING_M_S2)
            ahead = self.pose.ahead(forward_m_s * reach_s, left_m_s * reach_s)
            ahead = ahead._replace(yaw=ahead.yaw + math.radians(left_deg_s) * 0.3)
            if reason := self._driver.obstruction(ahead, 0.05):
                raise StepFailedError(reason)
            if self._driver.time_s > self._deadline_s:
                raise StepFailedError(f"it ran past the limit of {MAX_DURATION_S:g} s")
            self._driver.drive(forward_m_s, left_m_s, math.radians(left_deg_s))

    def sleep(self, seconds: float) -> None:
        self.drive(seconds)

    def set_height(self, height_m: float) -> None:
        """Lower or raise the body, from 0.13 m (lying) to 0.28 m. The robot gets up when it next walks."""
        self.sleep(0)
        self._driver.base.set_height(height_m)
        self.sleep(1.0)


class CustomStep(Action):
    function: ClassVar[Callable[..., object]]

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"skill"})

    def words(self) -> str:
        given = self.model_dump(exclude={"skill"}, exclude_defaults=True)
        details = ", ".join(
            f"{name} {value:g}" if isinstance(value, float) else f"{name} {value}"
            for name, value in given.items()
        )
        return self.gist() + (f" ({details})" if details else "")

    def gist(self) -> str:
        return self.skill.replace("_", " ")

    def perform(self, driver: Driver) -> str | None:
        """Run the function. Text that it returns goes into the reply."""
        result = type(self).function(Robot(driver), **self.arguments())
        return result if isinstance(result, str) else None


def skill(*examples: str) -> Callable[[Callable[..., object]], type[CustomStep]]:
    """Make a skill of `function(robot, ...)`. An example may hold an argument in braces: "say {text}"."""
    if not examples or not all(isinstance(example, str) for example in examples):
        raise TypeError('a skill needs example phrases, as in @skill("lie down", "get down")')

    def define(function: Callable[..., object]) -> type[CustomStep]:
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {"skill": (Literal[function.__name__], function.__name__)}
        for name, parameter in list(inspect.signature(function).parameters.items())[1:]:
            plain = get_type_hints(function).get(name)
            if plain not in (int, float, str) and get_origin(plain) is not Literal:
                raise TypeError(f"the argument '{name}' needs a type: int, float, str or Literal[...]")
            fields[name] = (hints[name], ... if parameter.default is parameter.empty else parameter.default)
        for example in examples:
            example.format(**dict.fromkeys(fields))
        kind = create_model(
            f"Custom_{function.__name__}", __base__=CustomStep, __doc__=function.__doc__, **fields
        )
        kind.function, kind.examples = function, examples
        return kind

    return define


def load_skills(paths: Sequence[Path]) -> SkillTable:
    """Run each Python file, and add the skills that it defines to the built-in ones."""
    added: list[type[CustomStep]] = []
    for path in paths:
        try:
            names = runpy.run_path(str(path))
        except Exception as error:
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
            ]
            line = f", line {frames[-1].lineno}" if frames else ""
            raise RapportError(f"{path}{line}: {type(error).__name__}: {error}") from error
        found = [kind for kind in names.values() if isinstance(kind, type) and CustomStep in kind.__bases__]
        if not found:
            raise RapportError(f"{path}: no function in it is marked with @skill(...).")
        for kind in found:
            if name_of(kind) in SkillTable(added).kinds:
                raise RapportError(f"{path}: there is already a skill called '{name_of(kind)}'.")
            added.append(kind)
    return SkillTable(added)
