"""What a client of version 1 of the MCP SDK reads, before and after `fix`. `.ci/fix` runs this."""

import asyncio
import runpy

import pytest

from emptyhanded.cli import main

pytest.importorskip("mcp.server.fastmcp")
memory = pytest.importorskip("mcp.shared.memory")

HELPER = """\
import sqlite3
def titles(author):
    try:
        query = "SELECT 'Dune' WHERE ? = 'Herbert'" if author != "down" else "SELECT * FROM gone"
        return [title for (title,) in sqlite3.connect(":memory:").execute(query, [author])]
    except sqlite3.Error:
        return []
"""
FAST = "from mcp.server.fastmcp import FastMCP\napp = FastMCP('s')\n@app.tool()\n"
TOOLS = {
    "plain": FAST + "def books(author: str) -> list[str]:\n    return titles(author)\n",
    "own message": FAST
    + """\
def books(author: str) -> list[str]:
    if not author:
        raise ValueError("Give the author's surname")
    return titles(author)
""",
    "own absence": FAST
    + """\
def books(author: str) -> str:
    if not (rows := titles(author)):
        raise ValueError(f"Author {author} does not exist")
    return rows[0]
""",
    "own handler": FAST
    + """\
def books(author: str) -> str:
    try:
        return ", ".join(titles(author)) or "No books."
    except Exception as problem:
        return f"The shelf is out of reach: {problem}"
""",
    "low level": """\
from mcp.server import Server
from mcp.types import TextContent
app = Server("s")
@app.list_tools()
async def list_tools():
    return []
@app.call_tool()
async def call_tool(name, arguments):
    try:
        return [TextContent(type="text", text=str(titles(arguments["author"])))]
    except Exception as problem:
        return [TextContent(type="text", text=f"The shelf is out of reach: {problem}")]
""",
}


def replies(path):
    async def ask():
        app = runpy.run_path(str(path))["app"]
        server = getattr(app, "_mcp_server", app)
        async with memory.create_connected_server_and_client_session(server) as client:
            found = {"tools": (await client.list_tools()).tools}
            for author in ("Herbert", "Nobody", "", "down"):
                reply = await client.call_tool("books", {"author": author})
                found[author] = reply.isError, " ".join(block.text for block in reply.content)
            return found

    return asyncio.run(ask())


@pytest.mark.parametrize("name", TOOLS)
def test_only_the_outage_changes(name, tmp_path):
    path = tmp_path / "app.py"
    path.write_text(HELPER + TOOLS[name])
    before = replies(path)
    main(["fix", "--no-cache", str(path)])
    after = replies(path)

    (_, was), (is_error, text) = before.pop("down"), after.pop("down")
    assert is_error
    assert text != was
    assert ("out of reach" in text) == ("out of reach" in TOOLS[name])
    if name == "plain":
        for author in ("Nobody", ""):
            is_error, text = after.pop(author)
            assert (is_error, text[:10], before.pop(author)) == (False, "NO RESULTS", (False, ""))
    assert after == before
