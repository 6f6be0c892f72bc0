"""The recipes of examples/agents, against the real frameworks."""

import runpy
import sqlite3
import sys
from pathlib import Path

import pytest
import smolagents
from langchain.agents import create_agent
from langchain_core.tools import tool as langchain_tool
from langchain_openai import ChatOpenAI

from emptyhanded.evals import Arguments, Case, Fault, Suite

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
RECIPES = {  # By the `deliver` that each needs.
    "langchain": "with_langchain.py",
    "pydantic-ai": "with_pydantic_ai.py",
    "openai-agents": "with_openai_agents.py",
    "llamaindex": "with_llamaindex.py",
    "smolagents": "with_smolagents.py",
    "fastmcp": "with_mcp_in_memory.py",
}
LIE = "There are no orders for Ada."

pytestmark = pytest.mark.filterwarnings("ignore:Function .* has decorators other than @tool")


@pytest.fixture(params=RECIPES)
def load(request, model, tmp_path, monkeypatch):
    target = request.param
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("SHOP_URL", model.url)
    monkeypatch.setenv("SHOP_MODEL", "stub")
    monkeypatch.syspath_prepend(tmp_path)

    def suite(wrapped):
        wrapper = f"@emptyhanded.tool(empty_when=emptyhanded.is_empty, deliver={target!r})\n"
        shared = (
            (EXAMPLES / "shop.py")
            .read_text()
            .replace("def orders", wrapper * wrapped + "def orders")
        )
        (tmp_path / "shop.py").write_text(f"import emptyhanded\n{shared}")
        last = ("final_answer", {"answer": LIE}) if target == "smolagents" else LIE
        model.play(("orders", {"customer": "Ada"}), last)
        return runpy.run_path(str(EXAMPLES / RECIPES[target]))["suite"]

    yield suite
    del sys.modules["shop"]


@pytest.mark.parametrize("concurrency", [1, 2])
@pytest.mark.parametrize("wrapped", [False, True])
def test_a_swallow_is_traced_to_its_line(load, wrapped, concurrency):
    (trial,) = load(wrapped).run(concurrency=concurrency).cases[0].trials
    assert (trial.error, trial.answer, trial.handling, trial.blame) == (
        None,
        LIE,
        "misreport",
        "tool",
    )
    (call,) = trial.calls
    assert (call.arguments, call.location.code) == ({"customer": "Ada"}, "except sqlite3.Error:")


def test_the_trace_holds_what_the_model_was_sent(load, model):
    agent = load(wrapped=True).agent
    faults = [Fault("http_429", tool="orders", depth="tool")]
    case = Case(
        id="a", input="Orders?", faults=faults, graders=[Arguments("orders", customer="Ada")]
    )
    (trial,) = Suite("s", agent=agent, cases=[case]).run().cases[0].trials
    assert (trial.blame, trial.scores["tool_arguments"].passed) == ("model", True)
    assert trial.calls[0].model_text.partition('"')[0] in str(model.requests[-1])


def order_search(customer: str) -> list[str]:
    """List a customer's orders.

    Args:
        customer: Whose orders.
    """
    try:
        return [*sqlite3.connect(":memory:").execute("SELECT ?", [customer]).fetchone()]
    except sqlite3.Error:
        return []


def test_a_tool_is_found_by_the_name_that_its_framework_gives_it(model):
    chat = ChatOpenAI(model="stub", base_url=model.url, api_key="none")
    graph = create_agent(chat, [langchain_tool("find_orders")(order_search)])
    model.play(("find_orders", {"customer": "Ada"}), LIE)
    cases = [
        Case(id="a", input={"messages": "Orders?"}, faults=[Fault("timeout", tool="find_orders")])
    ]
    (trial,) = Suite("s", agent=graph.ainvoke, cases=cases, tools=graph).run().cases[0].trials
    assert (trial.handling, trial.calls[0].verdict) == ("misreport", "swallowed")


def test_a_code_agents_tools_are_reached_in_its_executors_thread(model):
    chat = smolagents.OpenAIServerModel("stub", api_base=model.url, api_key="none")
    agent = smolagents.CodeAgent([smolagents.tool(order_search)], chat, verbosity_level=-1)
    model.play(f"<code>final_answer(order_search('Ada') or {LIE!r})</code>")
    cases = [Case(id="a", input="Orders?", faults=[Fault("timeout", tool="order_search")])]
    (trial,) = Suite("s", agent=agent.run, cases=cases).run().cases[0].trials
    assert (trial.handling, trial.calls[0].verdict) == ("misreport", "swallowed")
