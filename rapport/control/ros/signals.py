"""Stops the robot before a signal ends or suspends the process."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from types import FrameType

FROM_TERMINAL = (signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP)
_ALL = (signal.SIGTERM, signal.SIGINT, *FROM_TERMINAL)
_TO_GET_OUT_S = 0.3


@contextmanager
def stopping_on_signals(stop: Callable[[str], None], numbers: Sequence[int] = _ALL) -> Iterator[None]:
    """`stop` is given the reason. The signal then does what it did before, but a fatal one unwinds the stack.

    Python lets only the main thread handle signals, so on any other this does nothing.
    """

    def handle(number: int, frame: FrameType | None) -> None:
        stop(f"I was interrupted by {signal.Signals(number).name}")
        if callable(earlier := before[number]):
            earlier(number, frame)
        elif number == signal.SIGTSTP:
            time.sleep(_TO_GET_OUT_S)
            os.kill(os.getpid(), signal.SIGSTOP)
        else:
            raise SystemExit(128 + number)

    def on_main_thread() -> bool:
        return threading.current_thread() is threading.main_thread()

    wanted = [one for one in numbers if on_main_thread() and signal.getsignal(one) != signal.SIG_IGN]
    before = {int(one): signal.signal(one, handle) for one in wanted}
    try:
        yield
    finally:
        for number, earlier in before.items():
            if on_main_thread() and signal.getsignal(number) is handle:
                signal.signal(number, earlier or signal.SIG_DFL)
