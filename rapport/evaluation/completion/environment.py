"""A Gymnasium environment in which each episode is one task of the suite."""

import json
import string
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Text

from rapport.evaluation.completion.agents import Toolkit
from rapport.evaluation.completion.tasks import read_tasks
from rapport.evaluation.completion.trial import Trial
from rapport.evaluation.suite import drawn

_CHARACTERS, _LENGTH = string.printable + "°ρ", 4000

Observation = dict[str, Any]


class DialogueEnv(gymnasium.Env[Observation, dict[str, str]]):
    """An action either has a `plan`, as JSON, which is carried out, or else says `say` to the person."""

    def __init__(self, tasks: str | None = None, suite_seed: int | None = None) -> None:
        self.tasks = read_tasks(Path(tasks)) if tasks else drawn(suite_seed)[0]
        self._trial: Trial | None = None
        characters = "".join(sorted({*_CHARACTERS, *"".join(task.model_dump_json() for task in self.tasks)}))
        self._text = text = Text(_LENGTH, min_length=0, charset=characters)
        self.action_space: Any = Dict(say=text, plan=text)
        self.observation_space = Dict(
            heard=text, report=text, pose=Box(-1e4, 1e4, (3,)), ranges=Box(0, 10, (240,))
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict]:
        super().reset(seed=seed)
        self.close()
        task = self.tasks[(options or {}).get("task", self.np_random.integers(len(self.tasks)))]
        self._trial = trial = Trial(task, {"ablate": ["static"], "seed": int(self.np_random.integers(2**31))})
        self._dialogue = trial.dialogue()
        self._heard = next(self._dialogue)
        return self._observed(trial, ""), {"task": task.name, "rooms": list(trial.robot.floor.rooms)}

    def step(self, action: dict[str, str]) -> tuple[Observation, float, bool, bool, dict]:
        if (trial := self._trial) is None:
            raise gymnasium.error.ResetNeeded("Call reset first.")
        if action["plan"]:
            try:
                report = Toolkit(trial.robot).do(json.loads(action["plan"])).reply
            except (ValueError, TypeError) as error:
                report = f"That is not a plan: {error}"
            return self._observed(trial, report), 0.0, False, False, {}
        try:
            self._heard = self._dialogue.send(action["say"])
        except StopIteration:
            result, self._heard = trial.result(), ""
            return self._observed(trial, ""), float(result["completed"]), True, False, result
        return self._observed(trial, ""), 0.0, False, False, {}

    def close(self) -> None:
        trial, self._trial = self._trial, None
        if trial:
            trial.close()

    def _observed(self, trial: Trial, report: str) -> Observation:
        return {
            "heard": self._heard,
            "report": "".join(c for c in report[:_LENGTH] if c in self._text.character_set),
            "pose": np.array(trial.robot.status().pose, np.float32),
            "ranges": trial.simulator.scan().ranges_m.clip(0).astype(np.float32),
        }
