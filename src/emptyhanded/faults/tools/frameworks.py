"""The agent frameworks' tool objects, each called the way that its framework calls it."""

import inspect
import json
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any, get_origin

from emptyhanded.faults.tools.tool import Tool
from emptyhanded.faults.verdicts.replies import Reply

_CALL_ID = "call_1"


def _langchain(tool: Any, context: Any) -> Tool:
    schema = tool.tool_call_schema

    def reply(message: Any) -> Any:
        update = getattr(message, "update", None)
        if isinstance(update, dict):  # A `Command`, whose message is what the model reads.
            told = [each for each in update.get("messages", ()) if hasattr(each, "tool_call_id")]
            message = told[-1] if told else message
        if not hasattr(message, "status"):
            return message
        content = message.content
        text = content if isinstance(content, str) else json.dumps(content, default=str)
        return Reply(content, text, message.status == "error")

    def call(arguments: dict[str, Any]) -> Any:
        arguments = arguments | _langgraph_runtime(tool, context)
        request = {"type": "tool_call", "id": _CALL_ID, "name": tool.name, "args": arguments}
        try:
            return reply(tool.invoke(request))
        except NotImplementedError:  # How a tool says that it is async only.
            return _then(tool.ainvoke(request), reply)

    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None) or tool._run
    return Tool(
        tool.name,
        schema if isinstance(schema, dict) else schema.model_json_schema(),
        call,
        function,
    )


def _langgraph_runtime(tool: Any, context: Any) -> dict[str, Any]:
    """What LangGraph's tool node would inject for a parameter of the type `ToolRuntime`."""
    fields = getattr(tool.args_schema, "model_fields", {})
    kinds = {name: get_origin(each.annotation) or each.annotation for name, each in fields.items()}
    given = {
        "state": {"messages": []},
        "context": context,
        "config": {},
        "stream_writer": lambda chunk: None,
        "tool_call_id": _CALL_ID,
        "store": None,
    }
    runtimes = (name for name in kinds if getattr(kinds[name], "__name__", "") == "ToolRuntime")
    return {name: kinds[name](**given) for name in runtimes}


def _pydantic_ai(tool: Any, context: Any) -> Tool:
    schema = tool.function_schema
    run_context = import_module("pydantic_ai").RunContext(
        deps=context,
        model=import_module("pydantic_ai.models.test").TestModel(),
        usage=import_module("pydantic_ai.usage").RunUsage(),
    )

    def call(arguments: dict[str, Any]) -> Any:
        return _then(
            schema.call(schema.validator.validate_python(arguments), run_context),
            lambda value: getattr(value, "return_value", value),
        )

    return Tool(tool.name, schema.json_schema, call, tool.function, bool(tool.requires_approval))


def _openai_agents(tool: Any, context: Any) -> Tool:
    def call(arguments: dict[str, Any]) -> Any:
        text = json.dumps(arguments)
        tool_context = import_module("agents.tool_context").ToolContext(
            context, tool_name=tool.name, tool_call_id=_CALL_ID, tool_arguments=text
        )
        return _then(tool.on_invoke_tool(tool_context, text), _as_str)

    function = getattr(tool, "__wrapped__", None) or _enclosed(tool.on_invoke_tool)
    needs_approval = bool(getattr(tool, "needs_approval", False))  # Older versions have none.
    return Tool(tool.name, tool.params_json_schema, call, function, needs_approval)


def _enclosed(invoke: Any) -> Any:
    """Older versions of the Agents SDK hold the author's function only in two closures."""
    for name in ("_on_invoke_tool_impl", "the_func"):
        is_function = inspect.isfunction(invoke)
        invoke = inspect.getclosurevars(invoke).nonlocals.get(name) if is_function else None
    return invoke


def _llama_index(tool: Any, context: Any) -> Tool:
    def reply(output: Any) -> Reply:
        return Reply(output.raw_output, output.content, output.is_error)

    def call(arguments: dict[str, Any]) -> Any:
        if hasattr(tool, "acall"):
            return _then(tool.acall(**arguments), reply)
        return reply(tool(**arguments))

    function = getattr(tool, "real_fn", None)
    return Tool(tool.metadata.get_name(), tool.metadata.get_parameters_dict(), call, function)


def _smolagents(tool: Any, context: Any) -> Tool:
    required = [name for name, field in tool.inputs.items() if not field.get("nullable")]
    schema = {"properties": tool.inputs, "required": required}
    return Tool(tool.name, schema, lambda arguments: _as_str(tool(**arguments)), tool.forward)


def _as_str(value: Any) -> Reply:
    return Reply(value, str(value))


async def _then(pending: Awaitable[Any], convert: Callable[[Any], Any]) -> Any:
    return convert(await pending)


# By "package.Class", so that no framework is imported in order to recognise it.
TOOLS: dict[str, Callable[[Any, Any], Tool]] = {
    "langchain_core.BaseTool": _langchain,
    "pydantic_ai.Tool": _pydantic_ai,
    "agents.FunctionTool": _openai_agents,
    "llama_index.BaseTool": _llama_index,
    "smolagents.Tool": _smolagents,
}

# What holds tools, and how to get them out.
HOLDERS: dict[str, Callable[[Any], Any]] = {
    "langchain_core.BaseToolkit": lambda toolkit: toolkit.get_tools(),
    "langgraph.ToolNode": lambda node: node.tools_by_name,
    "langgraph.Pregel": lambda graph: [
        node.bound for node in graph.nodes.values() if hasattr(node.bound, "tools_by_name")
    ],
    "pydantic_ai.AbstractAgent": lambda agent: agent.toolsets,
    "pydantic_ai.FunctionToolset": lambda toolset: toolset.tools,
    "pydantic_ai.WrapperToolset": lambda toolset: [toolset.wrapped],
    "pydantic_ai.CombinedToolset": lambda toolset: toolset.toolsets,
    "agents.AgentBase": lambda agent: agent.tools,
    "llama_index.BaseToolSpec": lambda spec: spec.to_tool_list(),
    "llama_index.BaseWorkflowAgent": lambda agent: agent.tools or [],
    "smolagents.MultiStepAgent": lambda agent: [
        tool for name, tool in agent.tools.items() if name != "final_answer"
    ],
}
