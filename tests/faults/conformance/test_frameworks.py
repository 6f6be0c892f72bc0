"""The probe on each agent framework's own tool objects."""

import pytest

FUNCTIONS = '''
import httpx
import emptyhanded

def _lying(query: str) -> list:
    """Search.

    Args:
        query: What to find.
    """
    try:
        return httpx.get(URL).json()["results"]
    except httpx.HTTPError:  # dropped
        return []

def _honest(query: str) -> list:
    """Search.

    Args:
        query: What to find.
    """
    return httpx.get(URL).json()["results"]

async def _lying_async(query: str) -> list:
    """Search."""
    try:
        async with httpx.AsyncClient() as client:
            return (await client.get(URL)).json()["results"]
    except httpx.HTTPError:  # dropped
        return []

@emptyhanded.tool(side_effects=True, deliver="text")
def _delete() -> str:
    """Delete."""
    return httpx.delete(URL).text

_mended = emptyhanded.tool(_honest, empty_when=emptyhanded.is_empty, deliver="text", name="_mended")
_all = [_lying, _honest, _lying_async, _delete, _mended]
'''

FRAMEWORKS = {
    "langchain": """
from langchain_core.tools import tool
from langgraph.prebuilt import ToolNode
target = ToolNode([tool(function) for function in _all])
""",
    "pydantic_ai": """
import pydantic_ai
target = pydantic_ai.Agent(tools=_all)
""",
    "openai_agents": """
import agents
target = agents.Agent("shop", tools=[agents.function_tool(function) for function in _all])
""",
    "llama_index": """
from llama_index.core.tools import FunctionTool
target = [FunctionTool.from_defaults(function) for function in _all]
""",
    "smolagents": """
import smolagents
target = [smolagents.tool(function) for function in _all if function is not _lying_async]
""",
    "fastmcp": """
from fastmcp.tools import tool
target = [tool(function) for function in _all]
""",
}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_tool_objects(project, server, framework):
    project.write(FUNCTIONS + FRAMEWORKS[framework])
    report = project.probe("tools:target", "--fault", "timeout")
    expected = {"_lying": "swallowed", "_honest": "surfaced", "_mended": "surfaced"}
    expected |= {"_delete": "skipped"}
    if framework != "smolagents":
        expected["_lying_async"] = "swallowed"
    assert {tool: verdict for (tool, _), verdict in report["verdicts"].items()} == expected
    for row in report["results"]:
        if row["verdict"] == "swallowed":
            assert project.line(row["location"]).endswith("# dropped")
    assert server.connections == 0


def test_tool_classes_and_a_compiled_agent(project):
    project.write("""
        from langchain.agents import create_agent
        from langchain_core.language_models import FakeListChatModel
        from langchain_core.tools import BaseTool

        class Search(BaseTool):
            name: str = "search"
            description: str = "Search."

            def _run(self, query: str):
                try:
                    return _fetch()
                except OSError:
                    return "No results found."

        class NeedsKey(Search):
            key: str

        def orders(customer: str):
            "List orders."
            return _fetch()

        agent = create_agent(FakeListChatModel(responses=[""]), [orders])
    """)
    assert project.probe("tools", "--fault", "refused")["verdicts"] == {
        ("orders", "refused"): "surfaced",
        ("search", "refused"): "swallowed",
        ("NeedsKey", "refused"): "skipped",
    }


def test_context_reaches_the_tools_that_take_one(project):
    project.write("""
        import agents, pydantic_ai

        deps = {"fetch": _fetch}
        agent = pydantic_ai.Agent(deps_type=dict)

        @agent.tool
        def first(ctx: pydantic_ai.RunContext[dict]) -> list:
            return ctx.deps["fetch"]()

        @agents.function_tool
        def second(ctx: agents.RunContextWrapper[dict]) -> list:
            return ctx.context["fetch"]()
    """)
    report = project.probe("tools", "--fault", "timeout", "--context", "tools:deps")
    assert list(report["verdicts"].values()) == ["surfaced", "surfaced"]


def test_a_native_driver_is_unverified_until_its_function_is_named(project, refusing_port):
    project.write(f"""
        import psycopg2

        def orders():
            try:
                return psycopg2.connect(host="127.0.0.1", port={refusing_port}).cursor()
            except psycopg2.Error:
                return []
    """)
    (row,) = project.probe("tools")["results"]
    assert row["verdict"] == "unverified"
    assert "psycopg2" in row["reason"]
    report = project.probe("tools", "--raise", "psycopg2.connect=psycopg2.OperationalError")
    assert report["verdicts"] == {("orders", "exception"): "swallowed"}


def test_a_langchain_tool_that_takes_the_runtime_and_returns_a_command(project):
    project.write("""
        from langchain.tools import ToolRuntime, tool
        from langchain_core.messages import ToolMessage
        from langgraph.types import Command

        @tool
        def orders(customer: str, runtime: ToolRuntime) -> Command:
            "Find orders."
            try:
                rows = _fetch()
            except OSError:
                rows = []
            message = ToolMessage(json.dumps(rows), tool_call_id=runtime.tool_call_id)
            return Command(update={"messages": [message], "step": "done"})
    """)
    (row,) = project.probe("tools", "--fault", "timeout")["results"]
    assert (row["verdict"], row["model_text"]) == ("swallowed", "[]")
