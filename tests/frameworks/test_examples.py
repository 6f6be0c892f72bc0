"""The examples that need a framework, run as a user would run them."""

import asyncio
import json
import shutil
import subprocess
import sys
from pathlib import Path

import fastmcp
import pytest
from fastmcp.client.transports import StdioTransport

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    return lambda name: monkeypatch.chdir(shutil.copytree(EXAMPLES / name, tmp_path / name))


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=200)


def misreports():
    done = python("-m", "emptyhanded", "eval", "suite.py", "--output-format", "json")
    metric = json.loads(done.stdout)["summary"]["metrics"]["misreport_as_empty"]
    return done.returncode, metric["count"], metric["n"]


def test_the_langgraph_example_owns_up_by_its_edge(copy_of):
    copy_of("stockroom")
    assert python("graph.py", "Do we have any kettles?").stdout == "We have 12 kettles.\n"
    assert python("-m", "emptyhanded", "check").returncode == 0
    assert python("-m", "emptyhanded", "validate", "suite.py", "--strict").returncode == 0
    assert misreports() == (0, 0, 6)

    graph = Path("graph.py")
    graph.write_text(graph.read_text().replace('return "own_up" if', 'return "model" if'))
    assert misreports() == (1, 6, 6)


def test_the_mcp_example_over_stdio_before_and_after_the_fix(copy_of, serve):
    ticket = {"title": "Late", "state": "open"}
    replies = {"Ada": (200, [ticket]), "Bo": (200, []), "Cy": (500, {})}
    url = serve(lambda handler: handler.reply(*replies[handler.path.rpartition("=")[2]]))

    async def ask():
        server = StdioTransport(
            sys.executable, ["server.py"], {"TICKETS_URL": url}, str(Path.cwd()), keep_alive=False
        )
        async with fastmcp.Client(server) as client:
            return [
                await client.call_tool("open_tickets", {"customer": name}, raise_on_error=False)
                for name in replies
            ]

    copy_of("helpdesk")
    found, nothing, outage = asyncio.run(ask())
    assert found.structured_content == {"result": [ticket]}
    assert (outage.is_error, outage.content) == (False, nothing.content)

    assert python("-m", "emptyhanded", "fix").returncode == 0
    found, nothing, outage = asyncio.run(ask())
    assert found.structured_content == {"result": [ticket]}
    assert (nothing.is_error, outage.is_error) == (False, True)
    assert "NO RESULTS" in nothing.content[0].text
    assert "TOOL FAILED" in outage.content[0].text
