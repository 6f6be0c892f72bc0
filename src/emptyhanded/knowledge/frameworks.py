"""One record for each agent framework. docs/contributing.md says how to add one."""

import functools
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Framework:
    """How a framework declares a tool, and what it needs from our wrapper.

    Running code is recognised by "package.Class", with the top-level package only, so that no
    framework has to be imported.

    Attributes:
        packages: The dotted prefixes of its imports.
        deliver: The `deliver=` that `fix` writes for its tools.
        decorators: The last names of the decorators that make a function a tool.
        bases: For each base class of tools, the methods that are the tool's body.
        registrars: Calls whose arguments become tools. A `tools=` argument counts on any call.
        keywords: The names under which its registrars take a function, beyond the usual ones.
        protocol_entries: Those of the above whose function receives a whole request, or must
            return the protocol's own envelope.
        has_error_flag: Whether it can mark a tool's result as an error.
        catches_exceptions: Whether a tool's exception reaches the model, and the run goes on.
        wrap_by_hand: Why `fix` must not wrap its tools.
        tool_classes: What its decorator returns in place of the function.
        signals: Exceptions that steer the run, which our wrapper must let through.
        model_errors: Exceptions whose message is written for the model.
        envelope_packages: Packages whose objects, such as a `Command`, a tool may return. Their
            fields are the framework's business, and do not say whether there is data.
        results: For each class of a run's result, where its final answer is: the first of these
            attributes that is not None.
    """

    name: str
    packages: tuple[str, ...]
    deliver: str = "text"
    decorators: tuple[str, ...] = ()
    bases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    registrars: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    protocol_entries: tuple[str, ...] = ()
    has_error_flag: bool = False
    catches_exceptions: bool = False
    wrap_by_hand: str = ""
    tool_classes: tuple[str, ...] = ()
    signals: tuple[str, ...] = ()
    model_errors: tuple[str, ...] = ()
    envelope_packages: tuple[str, ...] = ()
    results: dict[str, tuple[str, ...]] = field(default_factory=dict)


FRAMEWORKS = (
    Framework(
        "LangChain",
        ("langchain", "langchain_core", "langchain_classic", "langchain_community", "langgraph"),
        deliver="langchain",
        decorators=("tool",),
        bases={"BaseTool": ("_run", "_arun"), "StructuredTool": ("_run", "_arun")},
        registrars=(
            *("from_function", "Tool", "StructuredTool", "ToolNode", "bind_tools"),
            *("create_agent", "create_react_agent"),
        ),
        keywords=("coroutine", "name_or_callable"),
        has_error_flag=True,
        tool_classes=("langchain_core.BaseTool",),
        signals=("langgraph.GraphBubbleUp",),
        model_errors=("langchain_core.ToolException",),
        envelope_packages=("langchain", "langchain_core", "langgraph"),
    ),
    Framework(
        "Pydantic AI",
        ("pydantic_ai",),
        deliver="pydantic-ai",
        decorators=("tool", "tool_plain"),
        bases={"AbstractToolset": ("call_tool",), "WrapperToolset": ("call_tool",)},
        registrars=("Tool", "FunctionToolset", "add_function", "add_tool", "from_schema"),
        protocol_entries=("call_tool",),
        has_error_flag=True,
        tool_classes=("pydantic_ai.Tool",),
        signals=(
            "pydantic_ai.ApprovalRequired",
            "pydantic_ai.CallDeferred",
            "pydantic_ai.ModelRetry",
            "pydantic_ai.RunCancelled",
            "pydantic_ai.SkipToolExecution",
            "pydantic_ai.ToolFailed",
            "pydantic_ai.UsageLimitExceeded",
        ),
        envelope_packages=("pydantic_ai",),
        results={
            "pydantic_ai.AgentRunResult": ("output",),
            "pydantic_ai.AgentRunResultEvent": ("result",),
        },
    ),
    Framework(
        "OpenAI Agents",
        ("agents",),
        deliver="openai-agents",
        decorators=("function_tool", "tool"),
        registrars=("FunctionTool",),
        keywords=("on_invoke_tool",),
        protocol_entries=("on_invoke_tool",),
        tool_classes=("agents.FunctionTool",),
        catches_exceptions=True,
        results={"agents.RunResultBase": ("final_output",)},
    ),
    Framework(
        "the MCP SDK",
        ("mcp",),
        deliver="mcp",
        decorators=("tool", "call_tool"),
        registrars=("add_tool", "from_function", "Server"),
        protocol_entries=("call_tool",),
        has_error_flag=True,
        signals=("mcp.UrlElicitationRequiredError",),
        model_errors=("mcp.ToolError", "mcp.ResourceError"),
        envelope_packages=("mcp", "mcp_types"),
        catches_exceptions=True,
    ),
    Framework(
        "FastMCP",
        ("fastmcp",),
        deliver="fastmcp",
        decorators=("tool", "mcp_tool"),
        bases={"Tool": ("run",)},
        registrars=("add_tool", "from_function"),
        keywords=("name_or_fn",),
        protocol_entries=("run",),
        has_error_flag=True,
        tool_classes=("fastmcp.Tool",),
        model_errors=("fastmcp.ToolError", "fastmcp.ResourceError"),
        envelope_packages=("fastmcp",),
        catches_exceptions=True,
    ),
    Framework(
        "smolagents",
        ("smolagents",),
        deliver="smolagents",
        decorators=("tool",),
        bases={"Tool": ("forward",)},
        has_error_flag=True,
        tool_classes=("smolagents.Tool",),
        envelope_packages=("smolagents",),
        catches_exceptions=True,
        results={"smolagents.RunResult": ("output",), "smolagents.FinalAnswerStep": ("output",)},
    ),
    Framework(
        "LlamaIndex",
        ("llama_index",),
        deliver="llamaindex",
        bases={"BaseTool": ("__call__",), "AsyncBaseTool": ("call", "acall")},
        registrars=("FunctionTool", "from_defaults", "from_tools_or_functions"),
        keywords=("async_fn", "tools_or_functions"),
        protocol_entries=("__call__", "call", "acall"),
        has_error_flag=True,
        tool_classes=("llama_index.BaseTool",),
        signals=("workflows.WaitingForEvent",),
        envelope_packages=("llama_index",),
        catches_exceptions=True,
        results={
            "llama_index.AgentOutput": ("structured_response", "response"),
            "llama_index.AgentChatResponse": ("response",),
        },
    ),
    Framework(
        "CrewAI",
        ("crewai.tools", "crewai_tools", "crewai.Agent"),
        decorators=("tool",),
        bases={"BaseTool": ("_run", "_arun")},
        registrars=("from_function",),
        catches_exceptions=True,
        results={
            "crewai.CrewOutput": ("pydantic", "json_dict", "raw"),
            "crewai.TaskOutput": ("pydantic", "json_dict", "raw"),
            "crewai.LiteAgentOutput": ("pydantic", "raw"),
        },
    ),
    Framework(
        "Google ADK",
        ("google.adk",),
        bases={"BaseTool": ("run_async",)},
        registrars=("FunctionTool", "LongRunningFunctionTool"),
    ),
    Framework(
        "Agno",
        ("agno",),
        decorators=("tool",),
        registrars=("register", "from_callable"),
        keywords=("c",),
        signals=(
            "agno.AgentRunException",
            "agno.RetryAgentRun",
            "agno.RunCancelledException",
            "agno.StopAgentRun",
        ),
        catches_exceptions=True,
        results={
            "agno.RunOutput": ("content",),
            "agno.TeamRunOutput": ("content",),
            "agno.WorkflowRunOutput": ("content",),
        },
    ),
    Framework(
        "Strands",
        ("strands",),
        deliver="strands",
        decorators=("tool",),
        bases={"AgentTool": ("stream",)},
        registrars=("PythonAgentTool",),
        keywords=("tool_func",),
        protocol_entries=("stream", "PythonAgentTool"),
        has_error_flag=True,
        signals=("strands.InterruptException",),
        catches_exceptions=True,
        results={"strands.AgentResult": ("structured_output", "message")},
    ),
    Framework(
        "AutoGen",
        ("autogen_core", "autogen_agentchat", "autogen_ext"),
        bases={"BaseTool": ("run",), "BaseStreamTool": ("run",), "BaseToolWithState": ("run",)},
        registrars=("FunctionTool",),
        has_error_flag=True,
        catches_exceptions=True,
    ),
    Framework(
        "the Claude Agent SDK",
        ("claude_agent_sdk",),
        decorators=("tool",),
        registrars=("SdkMcpTool",),
        has_error_flag=True,
        wrap_by_hand="it must return the protocol's dict",
        catches_exceptions=True,
    ),
    Framework(
        "Semantic Kernel",
        ("semantic_kernel",),
        decorators=("kernel_function",),
        registrars=("add_function", "from_method"),
        catches_exceptions=True,
    ),
    Framework(
        "Haystack",
        ("haystack",),
        decorators=("tool",),
        registrars=("Tool", "create_tool_from_function", "ComponentTool"),
        keywords=("async_function", "component"),
        has_error_flag=True,
        catches_exceptions=True,
    ),
    Framework(
        "Agent Framework",
        ("agent_framework",),
        decorators=("tool", "ai_function"),
        registrars=("FunctionTool", "AIFunction"),
        signals=(
            "agent_framework.MiddlewareFailure",
            "agent_framework.MiddlewareTermination",
            "agent_framework.UserInputRequiredException",
        ),
    ),
    Framework(
        "the Anthropic SDK",
        ("anthropic",),
        decorators=("beta_tool", "beta_async_tool"),
        bases={"BetaBuiltinFunctionTool": ("call",), "BetaAsyncBuiltinFunctionTool": ("call",)},
        has_error_flag=True,
        model_errors=("anthropic.ToolError",),
    ),
    Framework(
        "LiveKit Agents",
        ("livekit.agents",),
        decorators=("function_tool",),
        has_error_flag=True,
        signals=("livekit.StopResponse",),
        model_errors=("livekit.ToolError",),
    ),
    Framework("DSPy", ("dspy",), registrars=("Tool", "ReAct", "ReActV2")),
    Framework(
        "AG2",
        ("ag2", "autogen"),
        decorators=("tool", "register_for_llm", "register_for_execution"),
        registrars=(
            *("register_function", "Tool", "Toolkit", "add_tool"),
            *("ConversableAgent", "AssistantAgent", "UserProxyAgent"),
        ),
        keywords=("func_or_tool", "functions", "function_map"),
        signals=("ag2.HumanInputError",),
    ),
    Framework(
        "Pipecat",
        ("pipecat",),
        decorators=("tool", "tool_options"),
        registrars=("register_function", "register_direct_function", "ToolsSchema"),
        keywords=("standard_tools",),
        wrap_by_hand="it gives its result to a callback",
    ),
    Framework(
        "Qwen-Agent",
        ("qwen_agent",),
        bases={"BaseTool": ("call",), "BaseToolWithFileAccess": ("call",)},
    ),
)
BY_NAME = {framework.name: framework for framework in FRAMEWORKS}

REGISTRARS = frozenset(name for each in FRAMEWORKS for name in (*each.registrars, *each.decorators))
FUNCTION_KEYWORDS = frozenset({"f", "fn", "func", "function", "method", "handler", "tool"}).union(
    *(each.keywords for each in FRAMEWORKS)
)
TOOL_KEYWORDS = frozenset({"tools", "async_tools", "on_call_tool"})  # These count on any call.

# With one of these alone, a program dispatches the model's calls itself, by reading these fields.
_MODEL_SDKS = ("openai", "anthropic", "litellm", "ollama", "groq", "mistralai", "google.genai")
TOOL_CALL_FIELDS = frozenset({"tool_calls", "tool_use", "function_call", "function_calls"})
SCHEMA_FIELDS = frozenset({"parameters", "input_schema"})  # Beside "name", they describe a tool.

TOOL_CLASSES = frozenset(name for each in FRAMEWORKS for name in each.tool_classes)
ENVELOPE_PACKAGES = frozenset(name for each in FRAMEWORKS for name in each.envelope_packages)
RESULTS = {kind: fields for each in FRAMEWORKS for kind, fields in each.results.items()}
# In a frame of one of these methods, `self.name` is the name of the tool. The other bodies in
# `bases` have names too common to go by, such as `run`.
TOOL_METHODS = frozenset({"_run", "_arun", "forward"})


@functools.lru_cache(maxsize=10_000)
def framework_of(dotted_name: str) -> Framework | None:
    """The framework that a name such as "mcp.server.FastMCP" belongs to."""
    for framework in FRAMEWORKS:
        if _is_within(dotted_name, framework.packages):
            return framework
    return None


@functools.lru_cache(maxsize=10_000)
def is_model_sdk(dotted_name: str) -> bool:
    return _is_within(dotted_name, _MODEL_SDKS)


def _is_within(dotted_name: str, packages: tuple[str, ...]) -> bool:
    return any(f"{dotted_name}.".startswith(f"{package}.") for package in packages)
