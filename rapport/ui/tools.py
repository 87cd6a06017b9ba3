"""The robot as MCP tools: `say`, `stop`, `state`, and one for each skill of the table that moves or looks."""

import asyncio
import json
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from rapport.control.skills import SkillTable, summary_of, to_json
from rapport.control.steps import Action
from rapport.errors import RapportError, choices_hint
from rapport.files import explain
from rapport.ui.session import Session, Words, turn_of

_INSTRUCTIONS = (
    "A walking robot. A call returns once its motion has ended, with what was measured. If the outcome is `asked`, "
    "the robot is unsure and has not moved: answer its question with `say`."
)
_NOTHING = {"type": "object", "properties": {}, "additionalProperties": False}


def serve_tools(session: Session) -> None:
    tools = _tools(session.robot.table)

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(tools.values()))

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if call.name not in tools:
                raise RapportError(f"There is no such tool. {choices_hint(call.name[:100], tools)}")
            result = await _call(session, call.name, call.arguments or {})
        except (RapportError, ValueError) as error:
            reason = explain(error.errors()[0]) if isinstance(error, ValidationError) else str(error)
            return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
        except asyncio.CancelledError:  # the client gave up, or went away
            session.robot.stop()
            raise
        return types.CallToolResult(
            content=[types.TextContent(text=json.dumps(result))], structured_content=result
        )

    async def run() -> None:
        about: dict[str, Any] = {"version": version("rapport-hri"), "instructions": _INSTRUCTIONS}
        server: Server = Server("rapport", on_list_tools=list_tools, on_call_tool=call_tool, **about)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    asyncio.run(run())


async def _call(session: Session, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if name == "state":
        return session.state()
    if name in ("say", "stop"):
        words = Words.model_validate(arguments if name == "say" else {"text": "stop"})
        return await turn_of(session.say(words.text, "mcp", words.heard), words.wait)
    step = session.robot.table.step(arguments | {"skill": name})
    return await turn_of(session.say(step.words(), "mcp", plan=to_json([step])), wait=True)


def _tools(table: SkillTable) -> dict[str, types.Tool]:
    rows: list[tuple[str, str, dict[str, Any]]] = [
        ("say", f"Say something to the robot. {Words.__doc__}", Words.model_json_schema()),
        ("stop", "Stand still at once.", _NOTHING),
        (
            "state",
            "The pose, the room, the known places, the steps that are left and any open question.",
            _NOTHING,
        ),
    ]
    for name, kind in table.kinds.items():
        schema = kind.model_json_schema()
        if issubclass(kind, Action) and "$defs" not in schema:  # steps within steps are put with `say`
            del schema["properties"]["skill"]
            rows.append((name, summary_of(kind), schema))
    return {
        name: types.Tool(name=name, description=about, input_schema=schema) for name, about, schema in rows
    }
