"""An MCP server, run in this process with its lifespan, and called through a real client."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

from emptyhanded.faults.tools.tool import Reply, Tool
from emptyhanded.intercept.scope import State, state, using
from emptyhanded.runtime.packages import lineage

SERVERS = frozenset({"fastmcp.FastMCP", "mcp.MCPServer", "mcp.FastMCP", "mcp.Server"})


class Session:
    def __init__(self, server: Any) -> None:
        self._server = server
        self._is_fastmcp = "fastmcp.FastMCP" in lineage(server)
        self._caller = State()

    @asynccontextmanager
    async def tools(self) -> AsyncIterator[list[Tool]]:
        async with self._carrying_scope(), self._client() as client:
            yield [await self._tool(client, listed) for listed in await self._list(client)]

    def _client(self) -> Any:
        if self._is_fastmcp:
            return import_module("fastmcp").Client(self._server)
        if client := getattr(import_module("mcp"), "Client", None):
            return client(self._server)
        memory = import_module("mcp.shared.memory")
        return memory.create_connected_server_and_client_session(self._server)

    @asynccontextmanager
    async def _carrying_scope(self) -> AsyncIterator[None]:
        """Version 1 of the SDK handles a call in the server's context, not the caller's."""
        low_level = getattr(self._server, "_mcp_server", self._server)
        handlers = getattr(low_level, "request_handlers", {})
        request = import_module("mcp.types").CallToolRequest
        if not (original := handlers.get(request)):
            yield
            return

        async def handle(message: Any) -> Any:
            with using(self._caller):
                return await original(message)

        handlers[request] = handle
        try:
            yield
        finally:
            handlers[request] = original

    async def _list(self, client: Any) -> list[dict[str, Any]]:
        if self._is_fastmcp:
            return [_wire(tool) for tool in await client.list_tools()]
        pages = [await client.list_tools()]
        while cursor := _wire(pages[-1]).get("nextCursor"):
            pages.append(await client.list_tools(cursor=cursor))
        return [_wire(tool) for page in pages for tool in page.tools]

    async def _tool(self, client: Any, listed: dict[str, Any]) -> Tool:
        name, hints = listed["name"], listed.get("annotations", {})
        # `destructiveHint` has a meaning only for a tool that writes, whatever its value.
        writes = not hints.get("readOnlyHint", "destructiveHint" not in hints)
        call = partial(self._call, client, name)
        return Tool(name, listed["inputSchema"], call, await self._function(name), writes)

    async def _function(self, name: str) -> Any:
        if not self._is_fastmcp:
            manager = getattr(self._server, "_tool_manager", None)
            return getattr(manager and manager.get_tool(name), "fn", None)
        tool = await self._server.get_tool(name)
        while True:
            if mounted := getattr(tool, "_server", None):
                tool = await mounted.get_tool(tool._original_name)
            elif transformed := getattr(tool, "parent_tool", None):
                tool = transformed
            else:
                return getattr(tool, "fn", None)

    async def _call(self, client: Any, name: str, arguments: dict[str, Any]) -> Reply:
        self._caller = state.get()
        call = client.call_tool_mcp if self._is_fastmcp else client.call_tool
        result = _wire(await call(name, arguments))
        blocks = [block.get("text", f"<{block['type']}>") for block in result["content"]]
        failed = result.get("isError", False)
        if blocks:
            return Reply(blocks, "\n".join(blocks), failed)
        structured = result.get("structuredContent")
        return Reply(structured, "" if structured is None else json.dumps(structured), failed)


def _wire(message: Any) -> dict[str, Any]:
    """The protocol's own names, which stay the same across versions of the SDK."""
    fields = message.model_dump(by_alias=True, mode="json")
    if hints := fields.get("annotations"):
        fields["annotations"] = {key: value for key, value in hints.items() if value is not None}
    return {key: value for key, value in fields.items() if value is not None}
