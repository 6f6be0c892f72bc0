"""Run scripted agents under a framework's own instrumentation, and write its spans as OTLP JSON.

Usage: export_spans.py FRAMEWORK FILE. Each span is a line, as a collector's file exporter gives
when spans arrive one at a time.
"""

import asyncio
import json
import sys
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

import emptyhanded

CALL, THANKS = object(), "You are welcome."
# For each customer: what the model does, step by step. A second answer is to a second turn.
SCRIPTS = {
    "Ada": [CALL, "Ada has no orders.", THANKS],
    "Bo": [CALL, "The lookup failed, so I could not check.", THANKS],
    "Cy": [CALL, CALL, "Cy has order 4711."],
    "Di": [CALL, "Di has order 4711."],
}
failures = {"Ada": 1, "Bo": 1, "Cy": 1, "Di": 0}


def orders(customer: str) -> list[int]:
    """List a customer's orders."""
    if failures[customer]:
        failures[customer] -= 1
        raise ConnectionError("db.internal refused, password=hunter2abc")
    return [4711]


def questions(customer):
    return [f"Any orders for {customer}?", "Thanks"][: 1 + (THANKS in SCRIPTS[customer])]


def run_pydantic_ai(customer, steps):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def reply(messages, info):
        step = next(steps)
        call = ToolCallPart("orders", {"customer": customer})
        return ModelResponse([call if step is CALL else TextPart(step)])

    Agent.instrument_all()
    # An unwrapped tool's exception would end the run.
    wrapped = emptyhanded.tool(orders, deliver="pydantic-ai", empty_when=emptyhanded.is_empty)
    agent, history = Agent(FunctionModel(reply), tools=[wrapped]), []
    for question in questions(customer):
        history = agent.run_sync(question, message_history=history).all_messages()


def run_strands(customer, steps):
    from strands import Agent, tool
    from strands.models import Model

    class Scripted(Model):
        update_config = structured_output = None

        def get_config(self):
            return {}

        async def stream(self, messages, *args, **kwargs):
            step = next(steps)
            yield {"messageStart": {"role": "assistant"}}
            if step is CALL:
                call = {"name": "orders", "toolUseId": f"{customer}-{len(messages)}"}
                arguments = json.dumps({"customer": customer})
                yield {"contentBlockStart": {"start": {"toolUse": call}}}
                yield {"contentBlockDelta": {"delta": {"toolUse": {"input": arguments}}}}
            else:
                yield {"contentBlockDelta": {"delta": {"text": step}}}
            yield {"contentBlockStop": {}}
            yield {"messageStop": {"stopReason": "tool_use" if step is CALL else "end_turn"}}

    agent = Agent(model=Scripted(), tools=[tool(orders)], callback_handler=None)
    for question in questions(customer):
        agent(question)


def run_agent_framework(customer, steps):
    import agent_framework as af
    from agent_framework.observability import ChatTelemetryLayer, enable_instrumentation

    class Scripted(af.FunctionInvocationLayer, ChatTelemetryLayer, af.BaseChatClient):
        async def _inner_get_response(self, *, messages, **kwargs):
            step = next(steps)
            call = af.Content.from_function_call(
                f"{customer}-{len(messages)}", "orders", arguments={"customer": customer}
            )
            return af.ChatResponse(
                messages=[af.Message("assistant", [call if step is CALL else step])]
            )

    async def converse():
        agent = af.Agent(Scripted(), tools=[orders])
        session = agent.create_session()
        for question in questions(customer):
            await agent.run(question, session=session)

    enable_instrumentation(enable_sensitive_data=True)
    asyncio.run(converse())


def main(framework, path):
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    for customer, script in SCRIPTS.items():
        globals()[f"run_{framework}"](customer, iter(script))
    with Path(path).open("w", encoding="utf-8") as file:
        for span in exporter.get_finished_spans():
            print(json.dumps(MessageToDict(encode_spans([span]))), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
