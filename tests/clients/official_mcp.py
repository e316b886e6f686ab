"""Works an item through `sprag mcp` with the official Python client, in the current folder."""

import asyncio
from typing import Any

from mcp.client.session import ClientSession
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.types import TextContent


async def call(session: ClientSession, tool: str, arguments: dict[str, Any]) -> None:
    result = await session.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    print(f"{tool} {'refused' if result.is_error else 'ok'}: {text}")


async def main() -> None:
    server = StdioServerParameters(command="sprag", args=["mcp"])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        print(f"{len((await session.list_tools()).tools)} tools")
        await call(session, "close", {})
        await call(session, "new", {"title": "Tidy", "category": "maintenance", "start": True})
        await call(session, "close", {"learned": "Zebras are striped."})
        await call(session, "brain_search", {"query": "zebras"})


asyncio.run(main())
