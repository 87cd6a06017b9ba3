"""The panels round the chat. Each one redraws when, and only when, what it shows has changed."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from rapport.ui.session import Session
from rapport.ui.web.elements import Camera, Viewer, box
from rapport.ui.web.maps import live_map
from rapport.ui.web.station import Station

_TURNS_CHARTED = 40
_ICONS = {
    "done": "check_circle",
    "running": "play_circle",
    "ahead": "radio_button_unchecked",
    "dropped": "block",
}
_SUBJECTS = {"robot": "Go1", "humanoid": "Humanoid", "building": "Building"}
_MARGINS = {"left": 34, "right": 10, "top": 8, "bottom": 20}


def follow[Shown](read: Callable[[], Shown], show: Callable[[Shown], object], every_s: float = 0.25) -> None:
    """Show what `read` gives now, and again whenever that changes."""
    shown = read()
    show(shown)

    def check() -> None:
        nonlocal shown
        if (now := read()) != shown:
            show(shown := now)

    ui.timer(every_s, check)


def redraw[Shown](
    container: ui.element, read: Callable[[], Shown], draw: Callable[[Shown], object], every_s: float = 0.25
) -> None:
    def show(shown: Shown) -> None:
        with container.clear():
            draw(shown)

    follow(read, show, every_s)


def view(station: Station, base: str, walking: str = "robot") -> None:
    """The view turns to whichever robot sets to work. `walking` is what it shows of the Go1."""
    with box("card view", "section").props('aria-label="3-D view"'):
        viewer = Viewer(base, station.diorama, walking)
        subject = ui.toggle(_SUBJECTS, value=walking, on_change=lambda e: viewer.props(f"subject={e.value}"))
        subject.props("no-caps unelevated color=white text-color=dark").classes("subjects")

    def turn_to(skill: str | None) -> None:
        if skill == "gesture" or (skill and subject.value == "humanoid"):
            subject.value = "humanoid" if skill == "gesture" else walking

    follow(lambda: running_skill(station.session), turn_to)


def running_skill(session: Session) -> str | None:
    return next((step.skill for step in session.robot.pilot.running), None)


def camera(session: Session, base: str) -> None:
    picture = Camera(f"{base}/camera.jpg")
    follow(
        lambda: running_skill(session) not in (None, "gesture"), lambda on: picture.props.update(moving=on)
    )


def floor_map(session: Session) -> None:
    follow(lambda: live_map(session.robot), ui.html(sanitize=False).classes("map").set_content, 0.33)


def plan(session: Session) -> None:
    def draw(steps: list[tuple[str, str]]) -> None:
        if not steps:
            ui.label("Nothing to do yet.").classes("muted")
        for words, state in steps:
            with box(f"step {state}").props(f'role=listitem title="{state}"'):
                ui.icon(_ICONS[state], size="18px")
                ui.label(words)

    redraw(box("fill").props("role=list tabindex=0"), session.steps, draw)


def alignment(session: Session) -> None:
    from rapport.agent.beliefs import ASK_BELOW

    label = {"formatter": f"asks below {ASK_BELOW}", "position": "insideEndBottom"}
    threshold = {"silent": True, "symbol": "none", "label": label, "lineStyle": {"color": "#b45309"}}
    series = {
        "type": "line",
        "symbol": "circle",
        "symbolSize": 9,
        "color": "#1f5fa8",
        "lineStyle": {"width": 1.5},
    }
    chart = _chart("ρ at each turn", {"min": 0, "max": 1, "interval": 0.5})

    def show(_: int) -> None:
        turns = _weighed(session)
        points = [
            {"value": round(t["rho"], 2), "itemStyle": {"color": "#d9730d"} if t["rho"] < ASK_BELOW else {}}
            for t in turns
        ]
        chart.options["xAxis"]["data"] = list(range(1, len(turns) + 1))[-_TURNS_CHARTED:]
        line = threshold | {"data": [{"yAxis": ASK_BELOW}]}
        chart.options["series"] = [series | {"data": points[-_TURNS_CHARTED:], "markLine": line}]

    follow(lambda: session.latest, show)


def memory(session: Session) -> None:
    def draw(_: int) -> None:
        recalled = [turn["trace"]["recalled"] for turn in _weighed(session)]
        lessons = [lesson.says for lesson in reversed(session.robot.memory.lessons.all()) if lesson.says]
        for title, lines, empty in (
            ("Recalled for the last request", recalled[-1] if recalled else [], "Nothing."),
            ("Learned", lessons, 'Nothing yet. Try "call this room base".'),
        ):
            ui.label(title).classes("subtitle")
            for line in lines or [empty]:
                ui.label(line).classes("fact" if lines else "muted")

    redraw(box("fill").props("tabindex=0"), lambda: session.latest, draw)


def reaction(session: Session) -> None:
    reason = ui.label('Say "shake my hand" to see the search for a reaction.').classes("reason")
    chart = _chart("The costs of each candidate", {"splitNumber": 2})
    chart.options["grid"] = _MARGINS | {"bottom": 62}
    chart.options["legend"] = {
        "bottom": 0,
        "itemWidth": 8,
        "itemHeight": 8,
        "itemGap": 5,
        "textStyle": {"fontSize": 9},
    }
    stage = session.robot.stage

    def show(_: int) -> None:
        chart.visible = bool(window := stage and stage.window)
        if not window:
            return
        from rapport.scene.choice import choice_in

        choice = choice_in(window)
        reason.text = choice.reason
        opacity = [1 if at == choice.winner else 0.45 if ok else 0.12 for at, ok in enumerate(choice.passed)]
        chart.options["xAxis"]["data"] = list(range(len(opacity)))
        chart.options["series"] = [
            {"type": "bar", "stack": "cost", "name": term, "data": _bars(choice.costs, term, opacity)}
            for term in next(iter(choice.costs), {})
        ]

    follow(lambda: id(stage and stage.window), show, 0.6)


def _weighed(session: Session) -> list[dict[str, Any]]:
    """The turns that were read and given a ρ. A stop is not."""
    return [event.data for event in session.events() if event.kind == "reply" and event.data["trace"]]


def _bars(costs: list[dict[str, float]], term: str, opacity: list[float]) -> list[dict[str, Any]]:
    return [
        {"value": round(one[term], 3), "itemStyle": {"opacity": o}}
        for one, o in zip(costs, opacity, strict=True)
    ]


def _chart(label: str, y_axis: dict[str, Any]) -> ui.echart:
    options = {"animation": False, "grid": _MARGINS, "tooltip": {"trigger": "axis"}}
    chart = ui.echart(
        options | {"xAxis": {"type": "category", "data": []}, "yAxis": y_axis, "series": []}, renderer="svg"
    )
    chart.props["aria-label"] = label
    return chart.classes("chart").props("role=img")
