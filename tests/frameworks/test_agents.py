"""What a model receives from each agent framework."""

import asyncio
import json
from typing import Annotated

import agents
import openai
import pydantic_ai
import pytest
import smolagents
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_anthropic import ChatAnthropic
from langchain_core.tools import ToolException
from langchain_core.tools import tool as langchain_tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
from llama_index.llms.openai_like import OpenAILike
from pydantic import Field
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

import emptyhanded
from emptyhanded import Empty, Err, Ok, is_empty

pytestmark = pytest.mark.filterwarnings("ignore:Function .* has decorators other than @tool")

SECRET = "hunter2hunter2"
FAILED, NOTHING = Err("timeout").to_model(), Empty().to_model()
PARTIAL = Ok([{"id": 1}], missing="the EU region")


def backend(customer):
    if customer == "down":
        raise TimeoutError(f"postgresql://app:{SECRET}@db/shop")
    return {"some": [{"id": 1}], "none": [], "partial": PARTIAL}[customer]


def orders(customer: str, limit: Annotated[int, Field(ge=1)] = 5) -> list[dict]:
    """List a customer's orders.

    Args:
        customer: Whose orders.
        limit: How many at most.
    """
    return backend(customer)


async def orders_async(customer: "str", limit: "int" = 5) -> "list[dict]":
    return backend(customer)


orders_async.__doc__ = orders.__doc__


def wrap(function, deliver):
    return emptyhanded.tool(empty_when=is_empty, deliver=deliver)(function)


def langchain_agent(function, model, anthropic=False, **options):
    if anthropic:
        chat = ChatAnthropic(model="stub", base_url=model.url, api_key="none", max_tokens=99)
    else:
        chat = ChatOpenAI(model="stub", base_url=model.url, api_key="none")
    return create_agent(chat, [langchain_tool(function)], **options)


def run_langchain(function, model, **options):
    agent, question = langchain_agent(function, model, **options), {"messages": "Orders?"}
    if asyncio.iscoroutinefunction(function):
        return asyncio.run(agent.ainvoke(question))["messages"][-1].text
    return agent.invoke(question)["messages"][-1].text


def run_pydantic_ai(function, model, anthropic=False, **options):
    if anthropic:
        provider = AnthropicProvider(base_url=model.url, api_key="none")
        chat = AnthropicModel("stub", provider=provider, settings={"max_tokens": 99})
    else:
        chat = OpenAIChatModel("stub", provider=OpenAIProvider(base_url=model.url, api_key="none"))
    return asyncio.run(pydantic_ai.Agent(chat, tools=[function], **options).run("Orders?")).output


def run_openai_agents(function, model):
    client = openai.AsyncOpenAI(base_url=model.url, api_key="none")
    chat = agents.OpenAIChatCompletionsModel("stub", client)
    agent = agents.Agent("shop", model=chat, tools=[agents.function_tool(function)])
    return asyncio.run(agents.Runner.run(agent, "Orders?")).final_output


def llamaindex_agent(function, model):
    chat = OpenAILike(
        model="stub",
        api_base=model.url,
        api_key="none",
        is_chat_model=True,
        is_function_calling_model=True,
    )
    return FunctionAgent(tools=[FunctionTool.from_defaults(function)], llm=chat, streaming=False)


def run_llamaindex(function, model):
    async def run():
        return await llamaindex_agent(function, model).run("Orders?")

    return str(asyncio.run(run()))


def smolagent(function, model, kind):
    chat = smolagents.OpenAIServerModel("stub", api_base=model.url, api_key="none")
    return kind([smolagents.tool(function)], chat, verbosity_level=-1, max_steps=6)


def run_smolagents(function, model):
    model.steps.append(("final_answer", {"answer": "done"}))
    return smolagent(function, model, smolagents.ToolCallingAgent).run("Orders?")


RUNNERS = {
    "langchain": run_langchain,
    "pydantic-ai": run_pydantic_ai,
    "openai-agents": run_openai_agents,
    "llamaindex": run_llamaindex,
    "smolagents": run_smolagents,
}
every_framework = pytest.mark.parametrize(
    ("framework", "function"),
    [
        (framework, function)
        for framework in RUNNERS
        for function in (orders, orders_async)
        if (framework, function) != ("smolagents", orders_async)  # It has no async tools.
    ],
)


def ask(model, framework, function, *customers, **options):
    """Have the model call the tool once for each customer. Gives the last message it received."""
    model.play(*((function.__name__, {"customer": customer}) for customer in customers))
    assert RUNNERS[framework](function, model, **options) == "done"
    assert len(model.requests) == len(customers) + 1
    return unescaped(model.last_message)


def unescaped(message):
    """The message as text, less the backslashes of JSON, which some frameworks apply twice."""
    return json.dumps(message).replace("\\", "")


@every_framework
def test_with_data_the_model_receives_exactly_what_it_did_before(model, framework, function):
    ask(model, framework, function, "some")
    before = model.requests
    assert "Whose orders" in json.dumps(before[0]["tools"])
    ask(model, framework, wrap(function, framework), "some")
    assert model.requests == before


@every_framework
def test_empty_and_partial_results_arrive_as_text(model, framework, function):
    wrapped = wrap(function, framework)
    assert NOTHING in ask(model, framework, wrapped, "none")
    message = ask(model, framework, wrapped, "partial")
    assert PARTIAL.note in message
    assert '[{"id":1}]' in message


@every_framework
def test_repeated_failures_arrive_as_text_and_the_run_goes_on(model, framework, function):
    assert FAILED in ask(model, framework, wrap(function, framework), "down", "down", "down")
    assert SECRET not in json.dumps(model.requests)


@pytest.mark.parametrize("framework", RUNNERS)
def test_plain_text_delivery_serves_any_framework(model, framework):
    wrapped = wrap(orders, "text")
    assert FAILED in ask(model, framework, wrapped, "down")
    assert NOTHING in ask(model, framework, wrapped, "none")


@pytest.mark.parametrize("framework", ["langchain", "pydantic-ai"])
@pytest.mark.parametrize("function", [orders, orders_async])
def test_anthropics_error_flag_is_set_for_failures_alone(model, framework, function):
    for customer in ("down", "none", "some"):
        ask(model, framework, wrap(function, framework), customer, anthropic=True)
        [block] = model.last_message["content"]
        assert block.get("is_error", False) is (customer == "down")


def langchain_context(customer: str, runtime: ToolRuntime) -> list[str]:
    """Look up."""
    return [f"got {type(runtime).__name__}"]


def pydantic_ai_context(ctx: "pydantic_ai.RunContext", customer: str) -> list[str]:
    return [f"got {type(ctx).__name__}"]


def openai_agents_context(ctx: "agents.RunContextWrapper", customer: str) -> list[str]:
    return [f"got {type(ctx).__name__}"]


async def llamaindex_context(ctx: Context, customer: str) -> list[str]:
    return [f"got {type(ctx).__name__}"]


@pytest.mark.parametrize(
    ("framework", "function", "injected"),
    [
        ("langchain", langchain_context, "ToolRuntime"),
        ("pydantic-ai", pydantic_ai_context, "RunContext"),
        ("openai-agents", openai_agents_context, "ToolContext"),
        ("llamaindex", llamaindex_context, "Context"),
    ],
)
def test_context_parameters_are_still_injected(model, framework, function, injected):
    assert f"got {injected}" in ask(model, framework, wrap(function, framework), "some")


@pytest.mark.parametrize(
    "build",
    [langchain_tool, agents.function_tool, smolagents.tool, FunctionTool.from_defaults],
)
def test_the_decorator_above_a_frameworks_is_refused(build):
    with pytest.raises(TypeError, match="beneath the framework's decorator"):
        emptyhanded.tool(build(orders))


class TestLangChain:
    def call(self, tool, customer):
        return tool.invoke(
            {"type": "tool_call", "id": "1", "name": tool.name, "args": {"customer": customer}}
        )

    def test_the_flag_is_set_in_a_hand_written_loop(self):
        tool = langchain_tool(wrap(orders, "langchain"))
        message = self.call(tool, "down")
        assert (message.status, message.content, message.tool_call_id) == ("error", FAILED, "1")
        assert tool.invoke({"customer": "down"}) == FAILED

    def test_content_and_artifact(self):
        @langchain_tool(response_format="content_and_artifact")
        @emptyhanded.tool(empty_when=lambda pair: not pair[1]["rows"], deliver="langchain")
        def search(customer: str) -> tuple[str, dict]:
            """Search."""
            return "Searched the archive.", {"rows": backend(customer), "private": "for the app"}

        failed, empty = self.call(search, "down"), self.call(search, "none")
        assert (failed.status, failed.content) == ("error", FAILED)
        assert empty.content == f"{NOTHING}\nSearched the archive."
        assert empty.artifact == {"rows": [], "private": "for the app"}
        assert self.call(search, "some").content == "Searched the archive."

    def test_an_authors_tool_exception_keeps_its_message(self):
        def search(customer: str) -> list:
            """Search."""
            raise ToolException("Give the customer's number, not the name.")

        message = self.call(langchain_tool(wrap(search, "langchain")), "Ada")
        assert message.status == "error"
        assert message.content.endswith("Give the customer's number, not the name.")

    def test_an_empty_command_is_not_an_empty_result(self):
        command = Command(update={})
        assert wrap(lambda: command, "langchain")() is command

    def test_a_pause_for_approval_passes_through(self, model):
        def refund(customer: str) -> list[str]:
            """Refund."""
            return [interrupt("Approve?")]

        agent = langchain_agent(wrap(refund, "langchain"), model, checkpointer=InMemorySaver())
        thread = {"configurable": {"thread_id": "1"}}
        model.play(("refund", {"customer": "Ada"}))
        assert agent.invoke({"messages": "Refund"}, thread)["__interrupt__"][0].value == "Approve?"
        agent.invoke(Command(resume="approved"), thread)
        assert "approved" in json.dumps(model.last_message)


class TestPydanticAI:
    def test_model_retry_passes_through(self, model):
        def search(customer: str) -> list:
            raise pydantic_ai.ModelRetry("Use the customer's number.")

        message = ask(model, "pydantic-ai", wrap(search, "pydantic-ai"), "Ada")
        assert "Use the customer's number." in message
        assert "TOOL FAILED" not in message

    @pytest.mark.parametrize("signal", [pydantic_ai.ApprovalRequired, pydantic_ai.CallDeferred])
    @pytest.mark.parametrize("grouped", [False, True])
    def test_deferrals_pass_through(self, signal, grouped):
        error = ExceptionGroup("", [TimeoutError(), signal()]) if grouped else signal()  # noqa: F821

        def refund():
            raise error

        with pytest.raises(type(error)):
            wrap(refund, "pydantic-ai")()


class TestLlamaIndex:
    def test_the_error_flag_is_set(self, model):
        async def run():
            agent = llamaindex_agent(wrap(orders, "llamaindex"), model)
            return [call.tool_output.is_error for call in (await agent.run("Orders?")).tool_calls]

        model.play(("orders", {"customer": "down"}), ("orders", {"customer": "none"}))
        assert asyncio.run(run()) == [True, False]

    def test_waiting_for_a_human_passes_through(self, model):
        async def refund(ctx: Context, customer: str) -> list[str]:
            answer = await ctx.wait_for_event(
                HumanResponseEvent, waiter_event=InputRequiredEvent(), waiter_id="1", timeout=30
            )
            return [answer.response]

        async def run():
            handler = llamaindex_agent(wrap(refund, "llamaindex"), model).run("Refund")
            async for event in handler.stream_events():
                if isinstance(event, InputRequiredEvent):
                    handler.ctx.send_event(HumanResponseEvent(response="approved"))
            await handler

        model.play(("refund", {"customer": "Ada"}))
        asyncio.run(run())
        assert "approved" in json.dumps(model.last_message)


class TestSmolagentsCode:
    def observe(self, model, function, code):
        model.play(f"<code>{code}</code>", "<code>final_answer('done')</code>")
        agent = smolagent(wrap(function, "smolagents"), model, smolagents.CodeAgent)
        assert agent.run("Orders?") == "done"
        return agent.memory.steps[1].error, unescaped(model.last_message)

    def test_an_empty_result_is_still_an_empty_list(self, model):
        error, message = self.observe(model, orders, "r = orders('none'); print(len(r), r)")
        assert error is None
        assert f"0 {NOTHING}" in message

    def test_an_empty_envelope_keeps_its_keys(self, model):
        def search(customer: str) -> dict:
            """Search.

            Args:
                customer: Whose orders.
            """
            return {"results": [], "total": 0}

        error, message = self.observe(model, search, "r = search('x'); print(r['total'], r)")
        assert error is None
        assert f"0 {NOTHING}" in message

    def test_a_failure_cannot_be_counted_as_results(self, model):
        error, message = self.observe(model, orders, "print('count', len(orders('down')))")
        assert error is not None
        assert FAILED in message
        assert SECRET not in message
