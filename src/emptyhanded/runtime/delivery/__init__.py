"""Hand a result to a framework in the form that gets its text to the model."""

import typing
from collections.abc import Callable
from typing import Any, Literal

from emptyhanded.runtime.delivery.base import (
    Delivery,
    LlamaIndex,
    PydanticAI,
    Results,
    Strands,
    Text,
)
from emptyhanded.runtime.delivery.langchain import LangChain
from emptyhanded.runtime.delivery.mcp import FastMCP, MCPServer
from emptyhanded.runtime.delivery.smolagents import Smolagents

Target = Literal[
    "text",
    "langchain",
    "pydantic-ai",
    "openai-agents",
    "mcp",
    "fastmcp",
    "llamaindex",
    "smolagents",
    "strands",
]
TARGETS: tuple[str, ...] = typing.get_args(Target)

_DELIVERIES: dict[str | None, type[Delivery]] = {
    None: Results,
    "text": Text,
    "langchain": LangChain,
    "pydantic-ai": PydanticAI,
    "openai-agents": Text,
    "mcp": MCPServer,
    "fastmcp": FastMCP,
    "llamaindex": LlamaIndex,
    "smolagents": Smolagents,
    "strands": Strands,
}


def delivery_for(target: str | None, function: Callable[..., Any]) -> Delivery:
    return _DELIVERIES[target](function)
