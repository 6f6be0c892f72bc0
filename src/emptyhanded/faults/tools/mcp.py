"""An MCP server, run in this process with its lifespan, and called through a real client."""

import inspect
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

from emptyhanded.faults.tools import mcp_client
from emptyhanded.faults.tools.tool import Tool
from emptyhanded.faults.verdicts.replies import Reply
from emptyhanded.intercept.scope import State, state, using
from emptyhanded.runtime.packages import lineage

SERVERS = frozenset({"fastmcp.FastMCP", "mcp.MCPServer", "mcp.FastMCP", "mcp.Server"})


class Session:
    def __init__(self, server: Any) -> None:
        self._server = server
        self._is_fastmcp = "fastmcp.FastMCP" in lineage(server)
        self._scope = State()
        self._caller = mcp_client.Caller()

    @asynccontextmanager
    async def tools(self) -> AsyncIterator[list[Tool]]:
        async with self._carrying_scope(), self._client() as client:
            session = client.session if self._is_fastmcp else client
            listed = await mcp_client.list_tools(session.list_tools)
            tools = [await self._tool(session, each) for each in listed]
            yield tools + await self._hidden({tool.name for tool in tools})

    def _client(self) -> Any:
        callbacks = self._caller.callbacks
        if self._is_fastmcp:
            kind = import_module("fastmcp").Client
            client = kind(self._server, **_accepted({"mode": "legacy"}, kind.__init__))
            client._session_kwargs.update(_accepted(callbacks, import_module("mcp").ClientSession))
            return client
        # In the older era a tool's request to the client reaches us, so we know that it asked.
        if client := getattr(import_module("mcp"), "Client", None):
            return client(self._server, mode="legacy", **callbacks)
        connect = import_module("mcp.shared.memory").create_connected_server_and_client_session
        low_level = getattr(self._server, "_mcp_server", self._server)
        return connect(low_level, **_accepted(callbacks, connect))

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
            with using(self._scope):
                return await original(message)

        handlers[request] = handle
        try:
            yield
        finally:
            handlers[request] = original

    async def _tool(self, session: Any, listed: dict[str, Any]) -> Tool:
        name = listed["name"]
        call = partial(self._call, session, name)
        function = await self._function(name)
        return Tool(name, listed["inputSchema"], call, function, mcp_client.writes(listed))

    async def _hidden(self, listed: set[str]) -> list[Tool]:
        """FastMCP leaves a tool with `auth=` out of its list, for a client with no token."""
        if not (self._is_fastmcp and hasattr(self._server, "_list_tools")):
            return []
        if inspect.signature(self._server._list_tools).parameters:  # Version 2, with no `auth=`
            return []
        why = "it needs authorisation; probe the server by its launch command"
        return [
            Tool(each.name, each.parameters, lambda _: None, getattr(each, "fn", None), hidden=why)
            for each in await self._server._list_tools()
            if each.name not in listed and getattr(each, "auth", None)
        ]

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

    async def _call(self, session: Any, name: str, arguments: dict[str, Any]) -> Reply:
        self._scope = state.get()
        return await self._caller.call(session.call_tool(name, arguments))


def _accepted(options: dict[str, Any], function: Any) -> dict[str, Any]:
    """The options that this version of the SDK knows."""
    known = inspect.signature(function).parameters
    return {name: value for name, value in options.items() if name in known}
