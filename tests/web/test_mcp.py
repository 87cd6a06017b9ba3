import asyncio
import os

from mcp import Client, StdioServerParameters


def test_the_official_client_drives_a_task_through_the_gate(rapport, world, tmp_path):
    arguments = ["mcp", "--world", str(world), "--home", str(tmp_path)]

    async def drive():
        async with Client(
            StdioServerParameters(command=rapport, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, **fields):
                result = await client.call_tool(tool, fields)
                return result.content[0].text if result.is_error else result.structured_content

            assert {"say", "stop", "state", "go_to", "move", "gesture"} <= {
                t.name for t in (await client.list_tools()).tools
            }
            assert (await call("go_to", target="the office"))["outcome"] == "asked"
            assert (await call("state"))["question"]["options"] == ["red office", "blue office"]
            assert (await call("say", text="the red one"))["place"] == "red office"
            assert (await call("go_to", target="kitchen"))["place"] == "kitchen"
            assert (await call("turn", left_deg=45))["outcome"] == "done"
            assert (await call("move", forward_m=500))["outcome"] == "declined"
            assert (await call("go_to", target="the moon"))["outcome"] == "declined"
            assert "forward_m" in await call("move", forward_m="far")
            assert "1000" in await call("say", text="a" * 5000)
            assert "go_to" in await call("goto", target="hall")
            assert (await call("stop"))["outcome"] == "stopped"

    asyncio.run(drive())
