"""Recognise other packages' classes without importing them."""

from collections.abc import Iterator

_FRAMEWORKS = frozenset(
    {
        "fastmcp",
        "langchain",
        "langchain_core",
        "langgraph",
        "llama_index",
        "mcp",
        "mcp_types",
        "pydantic_ai",
        "smolagents",
    }
)


def lineage(value: object) -> Iterator[str]:
    """Yield "package.Class" for the value's class and each of its bases, nearest first."""
    return class_lineage(type(value))


def class_lineage(kind: type) -> Iterator[str]:
    for base in kind.__mro__:
        yield f"{_package(base)}.{base.__name__}"


def is_from_framework(value: object) -> bool:
    """Whether the value is one of an agent framework's own objects, such as a `Command`."""
    return _package(type(value)) in _FRAMEWORKS


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
