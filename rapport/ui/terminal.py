"""The conversation in a terminal: line editing, history and progress, while the robot walks."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory
from prompt_toolkit.output import create_output
from prompt_toolkit.patch_stdout import patch_stdout

from rapport.agent.agent import Decided
from rapport.agent.turn import Turn
from rapport.app import Rapport
from rapport.control.steps import the
from rapport.memory.home import Home


def reply_line(turn: Turn) -> str:
    return f"{turn.reply}  (ρ {turn.rho:.2f})"


def converse(robot: Rapport, show: Callable[[Turn], str], quiet: bool) -> None:
    """With `quiet`, each utterance gets one line: none is printed when the robot sets off."""
    history = Home(robot.settings.home).history(robot.settings.user)
    session: PromptSession[str] = PromptSession(
        "> ",
        history=_History(history),
        bottom_toolbar=lambda: _progress(robot),
        refresh_interval=0.2,
        output=create_output(always_prefer_tty=True),
    )
    rooms = list(robot.floor.rooms)
    print(f"Rooms: {', '.join(rooms[:20])}{', ...' * (len(rooms) > 20)}.", file=sys.stderr)
    print(
        f'Try "go to {the(rooms[-1])}", or "help". Ctrl-C stops the robot, and Ctrl-D leaves.',
        file=sys.stderr,
    )
    speaker = _Speaker(robot, show, quiet)
    with patch_stdout() if sys.stdout.isatty() else nullcontext():
        while True:
            try:
                text = session.prompt().strip()
            except KeyboardInterrupt:
                text = "stop"
            except EOFError:
                break
            if text.lower() in ("quit", "exit"):
                break
            if text:
                speaker.say(text)
        speaker.close()


class _History(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # the turn itself will report a full disk
            super().store_string(string)


class _Speaker:
    """Keeps the prompt free while a turn is decided, so that a stop never waits behind a slow LLM."""

    def __init__(self, robot: Rapport, show: Callable[[Turn], str], quiet: bool) -> None:
        self._robot, self._show, self._quiet = robot, show, quiet
        self._turns = ThreadPoolExecutor(1, thread_name_prefix="turns")

    def say(self, text: str) -> None:
        self._turns.submit(self._take, self._robot.listen(text)).add_done_callback(_report_error)

    def close(self) -> None:
        self._robot.stop()
        self._turns.shutdown()

    def _take(self, decide: Callable[[], Decided]) -> None:
        turn, ending = decide()
        if not (ending and self._quiet):
            print(self._show(turn), flush=True)
        if ending:
            ending.add_done_callback(self._ended)

    def _ended(self, ending: Future[Turn]) -> None:
        # Whatever stopped a plan has had a reply of its own.
        if not _report_error(ending) and (self._quiet or ending.result().outcome != "stopped"):
            print(self._show(ending.result()) if self._quiet else ending.result().reply, flush=True)


def _report_error(future: Future) -> bool:
    if error := future.exception():
        print(f"rapport: {error}", file=sys.stderr)
    return error is not None


def _progress(robot: Rapport) -> str:
    status = robot.status()
    more = f" (+{len(status.steps) - 1} more)" * (len(status.steps) > 1)
    doing = f"{status.steps[0]}{more}" if status.steps else "standing"
    x, y, yaw_deg = status.pose
    return f" {status.place} | x {x:.1f}  y {y:.1f}  heading {yaw_deg:.0f}° | {doing}"
