"""The parts of a page that have to run in the browser, and the frame that all pages share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from nicegui import ui
from nicegui.elements import scene as _three_js  # noqa: F401  (it registers the library that the viewer imports)

if TYPE_CHECKING:
    from rapport.scene.diorama import Diorama

_STYLE = (Path(__file__).parent / "static" / "style.css").read_text()


class Viewer(ui.element, component="static/viewer.js"):
    def __init__(self, base: str, diorama: Diorama, subject: str = "robot", live: bool = True) -> None:
        super().__init__()
        floor = diorama.floor
        rooms = [[name.replace("_", " "), *room.centre] for name, room in floor.rooms.items()]
        self.props.update(base=base, live=live, subject=subject, rooms=rooms)
        self.props.update(bounds=list(floor.bounds), mark=list(map(float, diorama.mark)))


class Camera(ui.element, component="static/camera.js"):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.props["url"] = url


class StopButton(ui.element, component="static/stop.js"):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.props["url"] = url


class Voice(ui.element, component="static/voice.js"):
    """With `optional` the person chooses whether replies are spoken. A `check` only shows what it hears."""

    def __init__(
        self, base: str, listens: bool, speaks: bool = False, optional: bool = False, check: bool = False
    ) -> None:
        super().__init__()
        self.props.update(base=base, listens=listens, speaks=speaks, optional=optional, check=check)


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


@contextmanager
def top_bar(title: str) -> Iterator[None]:
    ui.add_css(_STYLE)
    ui.colors(primary="#1f5fa8", negative="#c62828")
    with box("bar", "header"):
        ui.label(title).classes("brand").props("role=heading aria-level=1")
        yield


@contextmanager
def card(title: str, area: str = "") -> Iterator[ui.element]:
    with box(f"card {area}", "section") as section:
        section.props["aria-label"] = title
        ui.label(title).classes("title").props("role=heading aria-level=2")
        yield section


def button(text: str, on_click: Callable[[], object] | None = None, quiet: bool = False) -> ui.button:
    return ui.button(text, on_click=on_click).props(f"no-caps {'outline' if quiet else 'unelevated'}")


def confirmed(question: str, verb: str, act: Callable[[], object]) -> Callable[[], object]:
    """A function that asks `question`, and calls `act` if the answer is `verb`."""
    with ui.dialog() as dialog, box("card dialog"):
        ui.label(question)
        with box("cluster"):
            button("Go back", dialog.close, quiet=True)
            button(verb, act).on_click(dialog.close).props("color=negative")
    return dialog.open


def microphone_check(base: str) -> Voice:
    ui.label('Hold the button, say "go to the kitchen", and let go. The robot does not hear this.')
    return Voice(base, listens=True, check=True)
