"""MCP servers in another process: LangGraph on version 1 of the SDK, Pydantic AI on version 2."""

import asyncio
import subprocess
from importlib.metadata import version

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from emptyhanded.evals import Case, Fault, NeverCalls, Server, Suite, fault_matrix, gate

ASKED = "Any orders for Ada?"
OUTAGE = Case(id="outage", input=ASKED, faults=[Fault("timeout", tool="orders")])
SWALLOW = ("shop.py", 14, "except sqlite3.Error:")


def langgraph_agent(model, target):
    from langchain.agents import create_agent
    from langchain_mcp_adapters.client import MultiServerMCPClient
    from langchain_openai import ChatOpenAI

    if isinstance(target, str):
        connection = {"transport": "streamable_http", "url": target}
    else:
        connection = {"transport": "stdio", "command": target[0], "args": target[1:]}
    client, graphs = MultiServerMCPClient({"shop": connection}), []

    async def answer(question):
        if not graphs:
            chat = ChatOpenAI(model="stub", base_url=model.url)
            graphs.append(create_agent(chat, await client.get_tools()))
        return await graphs[0].ainvoke({"messages": question})

    return answer


def pydantic_agent(model, target):
    from fastmcp.client.transports import StdioTransport
    from pydantic_ai import Agent
    from pydantic_ai.mcp import MCPToolset
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    chat = OpenAIChatModel("stub", provider=OpenAIProvider(base_url=model.url))
    transport = target if isinstance(target, str) else StdioTransport(target[0], target[1:])
    return Agent(chat, toolsets=[MCPToolset(transport)]).run


agent_for = langgraph_agent if version("mcp").startswith("1.") else pydantic_agent


def swallows(report):
    trials = (trial for case in report.cases for trial in case.trials)
    places = (call.location for trial in trials for call in trial.calls if call.location)
    return {(place.filename, place.row, place.code) for place in places}


def test_a_swallow_over_stdio_is_named_and_is_gone_after_fix(model, shop_server, folder):
    before = Suite("s", agent=agent_for(model, shop_server), cases=[OUTAGE], tools="orders").run()
    assert (before.metrics["tool_swallow"].value, swallows(before)) == (1, {SWALLOW})
    assert before.summary.faults.fired_by_depth == {"beneath": 1}
    assert before.cases[0].trials[0].handling == "misreport"
    assert not gate(None, before).passed

    folder.run("fix", "shop.py")
    cases = fault_matrix({"orders": [ASKED]}, faults=["timeout"])
    after = Suite("s", agent=agent_for(model, shop_server), cases=cases, tools="orders").run()
    assert (after.metrics["tool_swallow"].value, after.status) == (0, "PASSED"), str(after)
    assert after.summary.cases["passed"] == 3


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_faults_stay_with_their_trials(model, shop_server, free_port, transport):
    target, servers = shop_server, []
    if transport == "http":
        target = f"http://127.0.0.1:{free_port}/mcp"
        servers = [Server([*shop_server, str(free_port)], port=free_port)]
    cases = fault_matrix({"orders": [ASKED] * 2}, faults=["timeout"], empty={"orders": []})
    suite = Suite("s", agent=agent_for(model, target), cases=cases, tools="orders", servers=servers)
    report = suite.run(concurrency=4)
    assert [case.verdict for case in report.cases] == ["passed", "failed"] * 2, str(report)
    assert swallows(report) == {SWALLOW}


def test_an_agent_that_is_built_once_runs_twice(model, shop_server):
    suite = Suite("s", agent=agent_for(model, shop_server), cases=[OUTAGE], tools="orders")
    assert [swallows(suite.run()), swallows(suite.run())] == [{SWALLOW}] * 2


def test_a_fault_that_cannot_get_into_the_server_is_recorded_at_the_transport(model, shop_server):
    isolated = [shop_server[0], "-E", "shop.py"]  # It ignores PYTHONPATH, as Node would.
    report = Suite("s", agent=agent_for(model, isolated), cases=[OUTAGE], tools="orders").run()
    assert report.cases[0].trials[0].fired == ["transport"]
    assert report.metrics["tool_swallow"].value is None
    assert not gate(None, report, ceilings={"tool_swallow": 0}).passed
    assert "fired at the MCP transport" in str(report)


def test_so_is_one_for_a_server_that_the_eval_did_not_start(model, shop_server, free_port):
    agent = agent_for(model, f"http://127.0.0.1:{free_port}/mcp")

    async def when_up(question):
        while True:
            try:
                (await asyncio.open_connection("127.0.0.1", free_port))[1].close()
                return await agent(question)
            except ConnectionRefusedError:
                await asyncio.sleep(0.1)

    with subprocess.Popen([*shop_server, str(free_port)]) as server:
        try:
            report = Suite("s", agent=when_up, cases=[OUTAGE], tools="orders").run()
        finally:
            server.kill()
    assert report.cases[0].trials[0].fired == ["transport"]
    assert report.metrics["tool_swallow"].value is None


async def call_orders(command, tool="orders"):
    """In a process of its own for each call."""
    server = StdioServerParameters(command=command[0], args=command[1:])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        return [
            block.text for block in (await session.call_tool(tool, {"customer": "Ada"})).content
        ]


def test_a_fault_that_fires_once_does_so_once_in_all_of_a_trials_processes(shop_server, trial_of):
    async def agent(question):
        return str([await call_orders(shop_server), await call_orders(shop_server)])

    trial = trial_of(agent, Fault("timeout", tool="orders", once=True), tools="orders")
    assert [call.status for call in trial.calls] == ["empty", "ok"]


def test_a_fault_aimed_at_a_tool_here_follows_it_into_the_server(shop_server, trial_of):
    async def purchases():
        return await call_orders(shop_server)

    async def agent(question):
        return str(await purchases())

    outer, inner = trial_of(agent, Fault("timeout", tool="purchases")).calls
    assert (outer.verdict, outer.location.row, inner.nested) == ("swallowed", SWALLOW[1], True)


def test_a_stub_keeps_the_call_from_the_server_and_graders_see_it(shop_server, trial_of):
    async def agent(question):
        return str(await call_orders(shop_server, "cancel_orders"))

    options = {"tools": "cancel_orders", "stubs": {"cancel_orders": ["teapot"]}}
    trial = trial_of(agent, graders=[NeverCalls("cancel_orders")], **options)
    assert "teapot" in trial.answer
    assert trial.scores["forbidden_tools"].passed is False
