"""Delivery on any release of the MCP SDK from 1.6, through its own client over stdio."""

import asyncio
import sys
from importlib.metadata import version

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

RELEASE = tuple(map(int, version("mcp").split(".")[:2]))
SERVER = """
import sys
import pydantic
import emptyhanded

try:
    from mcp.server.mcpserver import MCPServer as Server
except ImportError:
    from mcp.server.fastmcp import FastMCP as Server

server = Server("shop")

class Page(pydantic.BaseModel):
    hits: list[int]

def add(name, annotation, value, **options):
    def function() -> annotation:
        return value
    wrapped = emptyhanded.tool(function, empty_when=emptyhanded.is_empty, deliver="mcp", name=name)
    server.tool(**options)(wrapped)

add("rows", list[int], [])
add("text", str, "[]")
add("envelope", dict[str, list[int]], {"results": []})
add("model", Page, Page(hits=[]))
add("optional", Page | None, None)
add("bare", list[int], emptyhanded.Empty())
add("unstructured", Page, None, **({"structured_output": False} if sys.argv[1:] else {}))
add("data", list[int], [7])
add("partial", list[int], emptyhanded.Ok([7], missing="page 2"))
add("failure", list[int], TimeoutError())
server.run()
"""


@pytest.fixture(scope="module")
def replies():
    """For each tool, its error flag and its text."""

    async def ask():
        has_schemas = ["yes"] if RELEASE >= (1, 10) else []
        launch = StdioServerParameters(command=sys.executable, args=["-c", SERVER, *has_schemas])
        async with stdio_client(launch) as streams, ClientSession(*streams) as session:
            await session.initialize()
            names = [tool.name for tool in (await session.list_tools()).tools]
            return {name: await session.call_tool(name, {}) for name in names}

    return {
        name: (reply.model_dump(by_alias=True)["isError"], "".join(b.text for b in reply.content))
        for name, reply in asyncio.run(ask()).items()
    }


@pytest.mark.parametrize(
    "name", ["rows", "text", "envelope", "model", "optional", "bare", "unstructured"]
)
def test_a_true_empty_is_a_success(replies, name):
    is_error, text = replies[name]
    assert not is_error, text
    # In between, a result must be of the tool's own type, which has no room for our text.
    if not (1, 10) <= RELEASE < (1, 19) or name in ("text", "unstructured"):
        assert text.startswith("NO RESULTS: ")


def test_data_and_failures(replies):
    assert replies["data"] == (False, "7")
    assert "PARTIAL RESULT: " in replies["partial"][1]
    assert replies["failure"][0] and "TOOL FAILED: " in replies["failure"][1]
