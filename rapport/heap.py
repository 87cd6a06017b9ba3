"""Keeps the garbage collector from holding up a stop."""

import atexit
import gc

atexit.register(gc.unfreeze)  # or extension modules report their frozen objects as leaks


def settle_heap() -> None:
    """Call it once models are loaded. A full collection of their objects would take 0.2 s or more."""
    gc.freeze()
