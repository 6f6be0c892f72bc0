"""Find the tools in a module or an object."""

import functools
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from emptyhanded.faults.tools import frameworks, mcp
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import Tool, declaration_of, from_function, layers
from emptyhanded.runtime.packages import class_lineage, lineage

UNDECLARED = "not registered as a tool, in a module that registers others"
_COLLECTIONS = (list, tuple, dict)


@dataclass
class Found:
    """The tools by name, and why some of them should run only if they are named."""

    tools: dict[str, Tool] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    registered: bool = False  # Whether a module gave some of them to a framework.


def find_tools(target: Any, loop: Loop, context: Any = None) -> Found:
    finder = _Finder(loop, context)
    if isinstance(target, ModuleType):
        finder.search(target)
    else:
        finder.take(target() if isinstance(target, type) else target)
    return finder.found


def is_one_tool(target: Any) -> bool:
    return _is_function(target) or bool(_is(target, {*frameworks.TOOLS, "fastmcp.Tool"}))


class _Finder:
    def __init__(self, loop: Loop, context: Any) -> None:
        self.found = Found()
        self._loop = loop
        self._context = context
        self._seen: dict[int, Any] = {}  # Holding each object keeps its id from being reused.

    def search(self, module: ModuleType) -> None:
        members = {name: value for name, value in vars(module).items() if name[:2] != "__"}
        listed = [value for value in members.values() if type(value) in _COLLECTIONS]
        candidates = [*members.values(), *(item for each in listed for item in _items(each))]
        servers = [self._serve(value) for value in candidates if _is(value, mcp.SERVERS)]
        # The largest first, so that a mounted server's tools are taken from the one that mounts it.
        for tools in sorted(servers, key=len, reverse=True):
            self._add(tools)
        for value in candidates:
            if _is_frameworks(value):
                self.take(value)
        self._instantiate_tool_classes(module, members)
        registers_tools = self.found.registered = bool(self.found.tools)
        for name, value in members.items():
            if type(value) in _COLLECTIONS and name.lower().endswith("tools"):
                self.take(value)
        exported = members.keys() & getattr(module, "__all__", members)
        for name, value in members.items():
            if not _is_function(value):
                continue
            if declaration_of(value):
                self._add([from_function(value)])
            elif name in exported and _is_own_function(name, value, module):
                self._add([from_function(value, name)], UNDECLARED if registers_tools else None)

    def take(self, value: Any, *, nested: bool = False) -> None:
        """Take the tool that `value` is, or those that it holds."""
        if _is(value, mcp.SERVERS):
            self._add(self._serve(value))
        elif not self._is_new(value):
            return
        elif kind := _is(value, frameworks.TOOLS):
            self._add([frameworks.TOOLS[kind](value, self._context)])
        elif kind := _is(value, frameworks.HOLDERS):
            self.take(list(_items(frameworks.HOLDERS[kind](value))), nested=True)
        elif _is_standalone_fastmcp(value):
            # One that a server has registered may need that server, as a background task does.
            if not any(value in layers(tool.function) for tool in self.found.tools.values()):
                self.take(import_module("fastmcp").FastMCP("probe", tools=[value]))
        elif isinstance(value, _COLLECTIONS):
            for item in _items(value):
                self.take(item, nested=True)
        elif _is_function(value) or (callable(value) and not nested):
            self._add([from_function(value)])
        elif not nested:
            methods = (name for name in dir(type(value)) if not name.startswith("_"))
            for name in methods:
                if inspect.isfunction(getattr(type(value), name)):
                    self._add([from_function(getattr(value, name))])

    def _instantiate_tool_classes(self, module: ModuleType, members: dict[str, Any]) -> None:
        have = {type(value) for value in self._seen.values()}
        for name, value in members.items():
            if not issubclass(type(value), type) or value.__module__ != module.__name__:
                continue
            if value in have or inspect.isabstract(value):
                continue
            if {*class_lineage(value)} & {*frameworks.TOOLS, "llama_index.BaseToolSpec"}:
                # Building it is the call, so that naming it shows why it cannot be built.
                try:
                    self.take(value())
                except Exception as error:
                    why = f"a tool class that cannot be built as it is ({type(error).__name__})"
                    self._add([Tool(name, {}, lambda _, kind=value: kind())], why)  # type: ignore[misc]

    def _serve(self, server: Any) -> list[Tool]:
        return self._loop.enter(mcp.Session(server).tools()) if self._is_new(server) else []

    def _is_new(self, value: Any) -> bool:
        is_new = id(value) not in self._seen
        self._seen[id(value)] = value
        return is_new

    def _add(self, tools: list[Tool], doubt: str | None = None) -> None:
        """Add those that were not already found by another way."""
        known = list(self.found.tools.values())
        for tool in tools:
            if any(_is_same(tool, other) for other in known):
                continue
            name, number = tool.name, 1
            while tool.name in self.found.tools:
                number += 1
                tool.name = f"{name}#{number}"
            self.found.tools[tool.name] = tool
            if doubt:
                self.found.doubts[tool.name] = doubt


def _is_same(new: Tool, known: Tool) -> bool:
    """A wrapper of the author's makes another tool. One that a framework adds keeps the name."""
    inside = list(layers(known.function))
    return new.function in (inside if new.name == known.name else inside[:1])


def _is(value: Any, kinds: Any) -> str | None:
    return next((kind for kind in lineage(value) if kind in kinds), None)


def _is_frameworks(value: Any) -> bool:
    is_known = _is(value, frameworks.TOOLS) or _is(value, frameworks.HOLDERS)
    return bool(is_known) or _is_standalone_fastmcp(value)


def _is_standalone_fastmcp(value: Any) -> bool:
    if not _is_function(value):
        return bool(_is(value, {"fastmcp.Tool"}))
    return getattr(getattr(value, "__fastmcp__", None), "type", None) == "tool"


def _is_function(value: Any) -> bool:
    # By its type alone, since a lazy proxy comes to life when it is asked for an attribute.
    kinds = {"builtins.function", "builtins.method", "functools.partial"}
    return bool(_is(value, kinds | {"functools._lru_cache_wrapper"}))


def _is_own_function(name: str, value: Any, module: ModuleType) -> bool:
    is_own = isinstance(value, functools.partial) or value.__module__ == module.__name__
    return (is_own or hasattr(module, "__all__")) and name[0] != "_" and name != "main"


def _items(collection: Any) -> Iterator[Any]:
    return iter(collection.values() if isinstance(collection, dict) else collection)
