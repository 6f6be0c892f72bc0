"""A buggy tool goes through `emptyhanded fix`, and then runs in its real framework."""

import asyncio
import json
import runpy
import sys

import agents
import fastmcp
import openai
import pytest
import smolagents
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai_like import OpenAILike
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from emptyhanded import Empty, Err
from emptyhanded.cli import main

CLIENT = """
import httpx

def search(url, customer):
    try:
        return httpx.get(f"{url}/{customer}").raise_for_status().json()
    except httpx.HTTPError:
        return []
"""
TOOL = '''
from order_client import search
{head}
def orders(customer: str) -> list[dict]:
    """List a customer's orders.

    Args:
        customer: Whose orders.
    """
    return search(URL, customer)
{tail}
'''
DECLARATIONS = {
    "langchain": ("from langchain.tools import tool\n@tool", ""),
    "pydantic-ai": ("from pydantic_ai import Agent\nagent = Agent()\n@agent.tool_plain", ""),
    "openai-agents": ("from agents import function_tool\n@function_tool", ""),
    "llamaindex": (
        "from llama_index.core.tools import FunctionTool",
        "declared = FunctionTool.from_defaults(orders)",
    ),
    "smolagents": ("from smolagents import tool\n@tool", ""),
    "mcp": (
        "from mcp.server.mcpserver import MCPServer\nserver = MCPServer('shop')\n@server.tool()",
        "",
    ),
    "fastmcp": ("from fastmcp import FastMCP\nserver = FastMCP('shop')\n@server.tool", ""),
    "text": ("def register(tools): ...", "register(tools=[orders])"),
}


def run_agent(framework, app, model):
    endpoint = {"base_url": model.url, "api_key": "none"}
    if framework == "langchain":
        agent = create_agent(ChatOpenAI(model="stub", **endpoint), [app["orders"]])
        agent.invoke({"messages": "Orders?"})
    elif framework == "pydantic-ai":
        chat = OpenAIChatModel("stub", provider=OpenAIProvider(**endpoint))
        asyncio.run(app["agent"].run("Orders?", model=chat))
    elif framework == "openai-agents":
        chat = agents.OpenAIChatCompletionsModel("stub", openai.AsyncOpenAI(**endpoint))
        agent = agents.Agent("shop", model=chat, tools=[app["orders"]])
        asyncio.run(agents.Runner.run(agent, "Orders?"))
    elif framework == "llamaindex":
        abilities = {"is_chat_model": True, "is_function_calling_model": True}
        chat = OpenAILike(model="stub", api_base=model.url, api_key="none", **abilities)

        async def run():
            await FunctionAgent(tools=[app["declared"]], llm=chat, streaming=False).run("Orders?")

        asyncio.run(run())
    else:
        model.steps.append(("final_answer", {"answer": "done"}))
        chat = smolagents.OpenAIServerModel("stub", api_base=model.url, api_key="none")
        smolagents.ToolCallingAgent([app["orders"]], chat, verbosity_level=-1).run("Orders?")


def received(framework, app, model, customer):
    """Return what the model, or the MCP client, gets from one call of the tool."""
    if framework == "text":
        return str(app["orders"](customer))
    if framework.endswith("mcp"):

        async def call():
            async with fastmcp.Client(app["server"]) as client:
                return await client.call_tool(
                    "orders", {"customer": customer}, raise_on_error=False
                )

        reply = asyncio.run(call())
        return f"{'flagged' if reply.is_error else ''} {[block.text for block in reply.content]}"
    model.play(("orders", {"customer": customer}))
    run_agent(framework, app, model)
    return json.dumps(model.last_message["content"]).replace("\\", "")  # Some encode it twice.


@pytest.mark.parametrize("framework", DECLARATIONS)
def test_all_three_outcomes_differ_after_the_fix(framework, model, serve, tmp_path, monkeypatch):
    replies = {"/some": (200, [{"id": "A17"}]), "/none": (200, []), "/down": (503, {})}
    url = serve(lambda request: request.reply(*replies[request.path]))
    head, tail = DECLARATIONS[framework]
    (tmp_path / "order_client.py").write_text(CLIENT)
    (tmp_path / "app.py").write_text(TOOL.format(head=f"URL = {url!r}\n{head}", tail=tail))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def outcomes():
        monkeypatch.delitem(sys.modules, "order_client", raising=False)
        app = runpy.run_path(str(tmp_path / "app.py"))
        return [received(framework, app, model, each) for each in ("some", "none", "down")]

    some_before, none, down = outcomes()
    assert none == down
    assert main(["fix", str(tmp_path), *["--unsafe-fixes"] * (framework == "text")]) == 0
    assert f'deliver="{framework}"' in (tmp_path / "app.py").read_text()
    some, none, down = outcomes()
    assert "A17" in some
    assert some == some_before
    assert Empty().to_model() in none
    assert Err("upstream").to_model() in down
    assert ("flagged" in down, "flagged" in none) == (framework.endswith("mcp"), False)
