"""Rapport: a robot you can talk to."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rapport.errors import RapportError

if TYPE_CHECKING:
    from rapport.agent.turn import Turn
    from rapport.app import Rapport
    from rapport.control.custom import Robot, skill

__all__ = ["Rapport", "RapportError", "Robot", "Turn", "skill"]

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# After each operation, PyTorch's idle threads would spin for milliseconds on cores that the solver needs.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
# The hub's HTTP client overflows on a timeout of over 24 days, which is how people say "never".
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if os.environ.get(_name, "").isdecimal():
        os.environ[_name] = str(min(int(os.environ[_name]), 86_400))

# Imported on first use, so that `rapport --help` does not wait for PyTorch.
_MODULES = {"Rapport": "app", "Turn": "agent.turn", "Robot": "control.custom", "skill": "control.custom"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'rapport' has no attribute '{name}'")
    return getattr(import_module(f"rapport.{_MODULES[name]}"), name)
