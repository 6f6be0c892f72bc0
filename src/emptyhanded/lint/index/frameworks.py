"""How each agent framework declares a tool, and what it needs from our wrapper."""

from dataclasses import dataclass, field
from functools import lru_cache

from emptyhanded.lint.index.references import last_name


@dataclass(frozen=True, eq=False)
class Framework:
    name: str
    packages: tuple[str, ...]
    deliver: str = "text"
    decorators: tuple[str, ...] = ()
    # For each base class, the methods that are the tool's body.
    bases: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Calls whose arguments become tools. A `tools=` argument counts on any call.
    registrars: tuple[str, ...] = ()
    has_error_flag: bool = False
    # Why the codemod must not wrap this framework's tools.
    wrap_by_hand: str = ""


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
        has_error_flag=True,
    ),
    Framework(
        "Pydantic AI",
        ("pydantic_ai",),
        deliver="pydantic-ai",
        decorators=("tool", "tool_plain"),
        bases={"AbstractToolset": ("call_tool",), "WrapperToolset": ("call_tool",)},
        registrars=("Tool", "FunctionToolset", "add_function", "add_tool", "from_schema"),
        has_error_flag=True,
    ),
    Framework(
        "OpenAI Agents",
        ("agents",),
        deliver="openai-agents",
        decorators=("function_tool", "tool"),
        registrars=("FunctionTool",),
    ),
    Framework(
        "the MCP SDK",
        ("mcp",),
        deliver="mcp",
        decorators=("tool", "call_tool"),
        registrars=("add_tool", "from_function", "Server"),
        has_error_flag=True,
    ),
    Framework(
        "FastMCP",
        ("fastmcp",),
        deliver="fastmcp",
        decorators=("tool", "mcp_tool"),
        bases={"Tool": ("run",)},
        registrars=("add_tool", "from_function"),
        has_error_flag=True,
    ),
    Framework(
        "smolagents",
        ("smolagents",),
        deliver="smolagents",
        decorators=("tool",),
        bases={"Tool": ("forward",)},
        has_error_flag=True,
    ),
    Framework(
        "LlamaIndex",
        ("llama_index",),
        deliver="llamaindex",
        bases={"BaseTool": ("__call__",), "AsyncBaseTool": ("call", "acall")},
        registrars=("FunctionTool", "from_defaults", "from_tools_or_functions"),
        has_error_flag=True,
    ),
    Framework(
        "CrewAI",
        ("crewai.tools", "crewai_tools", "crewai.Agent"),
        decorators=("tool",),
        bases={"BaseTool": ("_run", "_arun")},
        registrars=("from_function",),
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
    ),
    Framework(
        "Strands",
        ("strands",),
        decorators=("tool",),
        bases={"AgentTool": ("stream",)},
        registrars=("PythonAgentTool",),
        has_error_flag=True,
    ),
    Framework(
        "AutoGen",
        ("autogen_core", "autogen_agentchat", "autogen_ext"),
        bases={"BaseTool": ("run",), "BaseStreamTool": ("run",), "BaseToolWithState": ("run",)},
        registrars=("FunctionTool",),
        has_error_flag=True,
    ),
    Framework(
        "the Claude Agent SDK",
        ("claude_agent_sdk",),
        decorators=("tool",),
        registrars=("SdkMcpTool",),
        has_error_flag=True,
        wrap_by_hand="it must return the protocol's dict",
    ),
    Framework(
        "Semantic Kernel",
        ("semantic_kernel",),
        decorators=("kernel_function",),
        registrars=("add_function", "from_method"),
    ),
    Framework(
        "Haystack",
        ("haystack",),
        decorators=("tool",),
        registrars=("Tool", "create_tool_from_function", "ComponentTool"),
        has_error_flag=True,
    ),
)
BY_NAME = {framework.name: framework for framework in FRAMEWORKS}

LIST_KEYWORDS = frozenset({"tools", "async_tools"})
_FUNCTION_KEYWORDS = frozenset(
    {
        *("fn", "async_fn", "func", "coroutine", "function", "async_function", "method", "c"),
        *("handler", "on_invoke_tool", "on_call_tool", "tool_func", "tool", "component"),
        *("name_or_fn", "name_or_callable", "tools_or_functions"),
    }
)
REGISTRARS = frozenset(name for each in FRAMEWORKS for name in (*each.registrars, *each.decorators))


@lru_cache(maxsize=10_000)
def may_register(callee: str, keyword: str | None) -> bool:
    if keyword in LIST_KEYWORDS:
        return True
    name = last_name(callee.removesuffix(".()"))
    return name in REGISTRARS and (keyword is None or keyword in _FUNCTION_KEYWORDS)


@lru_cache(maxsize=10_000)
def framework_of(external_name: str) -> Framework | None:
    for framework in FRAMEWORKS:
        if any(f"{external_name}.".startswith(f"{package}.") for package in framework.packages):
            return framework
    return None
