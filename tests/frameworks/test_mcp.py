"""What a real MCP client receives.

`.ci/frameworks` runs this file under MCP 2 with FastMCP 4, and under MCP 1 with FastMCP 3.
"""

from __future__ import annotations

import asyncio
import dataclasses
import functools
import json
import sys
from importlib.metadata import version
from typing import Annotated, Any

import fastmcp
import pytest
from fastmcp.client.transports import StdioTransport
from mcp.shared.exceptions import UrlElicitationRequiredError
from pydantic import BaseModel, ConfigDict, Field

import emptyhanded
from emptyhanded import Empty, Err, Ok, Result, is_empty

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import Context as SdkContext
    from mcp.server.fastmcp import FastMCP as SdkServer
    from mcp.server.fastmcp.exceptions import ToolError as SdkToolError
else:
    from mcp.server.mcpserver import Context as SdkContext
    from mcp.server.mcpserver import MCPServer as SdkServer
    from mcp.server.mcpserver.exceptions import ToolError as SdkToolError

SECRET = "hunter2hunter2"
FAILED, NOTHING = Err("timeout").to_model(), Empty().to_model()


class Page(BaseModel):
    hits: list[int]
    total_count: int = Field(default=0, alias="totalCount")


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")
    hits: list[int]


@dataclasses.dataclass
class Rows:
    rows: list[int]


# A return annotation, a value with data and an empty one.
SHAPES = [
    ("list[dict]", [{"id": 1}], []),
    ("list", [1], []),
    ("int | None", 0, None),
    ("Page | None", Page(hits=[1]), None),
    ("str", "[1]", "[]"),
    ("str", '{"issues": [1]}', json.dumps({"total": 0, "issues": []}, indent=2)),
    ("dict", {"results": [1]}, {"results": []}),
    ("dict[str, int]", {"a": 1}, {}),
    ("dict[str, Any]", {"results": [1]}, {"results": []}),
    ("dict[str, list[int]]", {"results": [1]}, {"results": []}),
    ("Page", Page(hits=[1]), Page(hits=[])),
    ("Closed", Closed(hits=[1]), Closed(hits=[])),
    ("Rows", Rows([1]), Rows([])),
    ("Any", [1], []),
    (None, [1], []),
]


@pytest.fixture(params=["mcp", "fastmcp"])
def target(request):
    return request.param


def wrap(function, target, **options):
    return emptyhanded.tool(empty_when=is_empty, deliver=target, **options)(function)


def exchange(target, function):
    """List the tool and call it. Gives both as they travel."""
    if target == "mcp":
        server = SdkServer("shop")
    else:
        server = fastmcp.FastMCP("shop", mask_error_details=True)
    server.tool()(function)
    return talk(server, {"customer": "Ada"})


def talk(server, arguments):
    async def run():
        async with fastmcp.Client(server) as client:
            [listed] = await client.list_tools()
            return listed, await client.call_tool_mcp(listed.name, arguments)

    return [each.model_dump(by_alias=True, mode="json") for each in asyncio.run(run())]


def text_of(reply):
    [block] = reply["content"]
    return block["text"]


def make_tool(annotation, outcome, is_async=False):
    def orders(customer: Annotated[str, Field(description="Whose")], limit: int = 5):
        """List orders."""
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    if annotation:
        orders.__annotations__["return"] = annotation
    if not is_async:
        return orders

    @functools.wraps(orders)
    async def orders_async(*args, **kwargs):
        return orders(*args, **kwargs)

    return orders_async


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize(("annotation", "data", "empty"), SHAPES, ids=[s[0] for s in SHAPES])
def test_all_three_outcomes(target, annotation, data, empty, is_async):
    def both(outcome):
        function = make_tool(annotation, outcome, is_async)
        return exchange(target, function), exchange(target, wrap(function, target))

    before, after = both(data)
    assert after == before
    assert not after[1]["isError"]

    (_, before), (_, after) = both(empty)
    assert not after["isError"]
    assert text_of(after).startswith(NOTHING)
    structured = after["structuredContent"]
    assert (structured and {k: v for k, v in structured.items() if k != "note"}) == (
        before["structuredContent"]
    )

    _, (_, after) = both(TimeoutError(f"password={SECRET}"))
    assert after["isError"]
    assert text_of(after).endswith(FAILED)
    assert SECRET not in json.dumps(after)


def test_clients_that_read_only_structured_content_get_the_note(target):
    _, reply = exchange(target, wrap(make_tool("list[int]", []), target))
    assert reply["structuredContent"] == {"result": [], "note": NOTHING}


@pytest.mark.parametrize(("annotation", "data"), [("list[int]", [1]), ("Page", Page(hits=[1]))])
def test_a_partial_result(target, annotation, data):
    partial = Ok(data, missing="page 2")
    _, reply = exchange(target, wrap(make_tool(annotation, partial), target))
    assert (reply["isError"], text_of(reply)) == (False, partial.to_model())
    assert reply["structuredContent"]["note"] == partial.note


@pytest.mark.parametrize(
    ("declared", "plain", "data"),
    [
        (Result[list[int]], list[int], [1]),
        ("str | Empty | Err", str, "a"),
        (Result[dict[str, Any]], dict[str, Any], {"a": 1}),
    ],
)
def test_a_tool_that_returns_results_publishes_its_datas_schema(target, declared, plain, data):
    listed, reply = exchange(target, wrap(make_tool(declared, Empty()), target))
    assert listed == exchange(target, make_tool(plain, data))[0]
    assert (reply["isError"], text_of(reply)) == (False, NOTHING)


def test_an_empty_that_the_schema_forbids_keeps_its_text(target, caplog):
    _, reply = exchange(target, wrap(make_tool("Page", None), target))
    assert reply["isError"]
    assert text_of(reply).endswith(NOTHING)
    assert "add `| None`" in caplog.text


def test_an_authors_tool_error_keeps_its_message_scrubbed(target):
    kind = SdkToolError if target == "mcp" else fastmcp.exceptions.ToolError
    error = kind(f"Give a customer number (token={SECRET} )")
    _, reply = exchange(target, wrap(make_tool("str", error), target))
    assert reply["isError"]
    assert text_of(reply).endswith("Give a customer number (token=[redacted] )")


def test_context_is_injected_through_another_decorator(target):
    async def orders(ctx, customer: str) -> str:
        return json.dumps([type(ctx).__name__])

    orders.__annotations__["ctx"] = "SdkContext" if target == "mcp" else "fastmcp.Context"
    wrapped = wrap(orders, target)

    @functools.wraps(wrapped)
    async def guarded(ctx, *args, **kwargs):
        return await wrapped(ctx, *args, **kwargs)

    listed, reply = exchange(target, guarded)
    assert list(listed["inputSchema"]["properties"]) == ["customer"]
    assert text_of(reply) == f'["{SdkContext.__name__}"]'


def test_a_request_for_elicitation_passes_through(target):
    with pytest.raises(UrlElicitationRequiredError):
        wrap(make_tool("str", UrlElicitationRequiredError([])), target)("Ada")


def test_over_stdio_the_log_stays_off_the_wire(tmp_path):
    script, log = tmp_path / "server.py", tmp_path / "stderr.txt"
    script.write_text(
        f"from {SdkServer.__module__} import {SdkServer.__name__} as Server\n"
        "import emptyhanded\n"
        "server = Server('shop')\n"
        "@server.tool()\n"
        "@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver='mcp')\n"
        "def orders() -> list[int]:\n"
        "    raise TimeoutError('too slow')\n"
        "server.run()\n"
    )
    transport = StdioTransport(sys.executable, [str(script)], keep_alive=False, log_file=log)
    _, reply = talk(transport, {})
    assert reply["isError"]
    assert text_of(reply).endswith(FAILED)
    assert "TimeoutError: too slow" in log.read_text()


@pytest.mark.parametrize("schema", [None, {"type": "object", "required": ["hits"]}], ids=str)
def test_fastmcps_output_schema_counts_and_not_the_annotation(schema):
    server = fastmcp.FastMCP("shop")
    empty = {"hits": []} if schema else None
    server.tool(output_schema=schema)(
        wrap(make_tool("list[Page]" if schema else "Page", empty), "fastmcp")
    )
    _, reply = talk(server, {"customer": "Ada"})
    assert not reply["isError"]
    assert text_of(reply).startswith(NOTHING)
    assert (reply["structuredContent"] or {}).get("hits") == ([] if schema else None)
