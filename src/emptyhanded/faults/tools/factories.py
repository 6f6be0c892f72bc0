"""Get the server out of a function that builds it: a factory, or a `main` that then runs it."""

import inspect
import re
import sys
from types import ModuleType
from typing import Any

from emptyhanded.faults.tools import frameworks, mcp
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.intercept.patches import AfterImport, Patches
from emptyhanded.runtime.packages import class_lineage

_FACTORY_NAME = re.compile(r"(?:create|build|make)_(?:\w+_)?(?:server|app|mcp|tools)")
_SERVER_NAMES = {name.partition(".")[2] for name in mcp.SERVERS} - {"Server"}
_SERVER_HOMES = (
    "fastmcp.server.server",
    "mcp.server.fastmcp.server",
    "mcp.server.lowlevel.server",
    "mcp.server.mcpserver.server",
)
_RUN_METHODS = ("run", "run_async", "run_stdio_async")


class _Built(BaseException):
    """Ends a function at the point where it would start to serve."""


def find_factory(module: ModuleType) -> Any:
    """The module's function that builds its server. One that only builds beats `main`."""
    own = (each for each in vars(module).values() if inspect.isfunction(each))
    found = [each for each in own if each.__module__ == module.__name__ and _names_a_server(each)]
    return min(found, key=lambda function: function.__name__ == "main", default=None)


def is_factory(function: Any) -> bool:
    if not inspect.isfunction(function) or hasattr(function, "__emptyhanded__"):
        return False
    is_named_so = function.__name__ == "main" or _FACTORY_NAME.fullmatch(function.__name__)
    holders = {*mcp.SERVERS, *frameworks.HOLDERS}
    returned = function.__annotations__.get("return")
    says_so = _is_one_of(function.__globals__.get(str(returned), returned), holders)
    return _needs_nothing(function) and bool(is_named_so or says_so or _names_a_server(function))


def build(factory: Any, loop: Loop) -> Any:
    """Return what the function returns, or the server that it tries to run."""
    servers: list[Any] = []
    patches = Patches()

    def stop(original: Any, server: Any, /, *args: Any, **kwargs: Any) -> None:
        servers.append(server)
        raise _Built

    def patch(name: str, home: ModuleType) -> None:
        for kind in list(vars(home).values()):
            if _is_one_of(kind, mcp.SERVERS) and kind.__module__ == name:
                for method in filter(lambda method: hasattr(kind, method), _RUN_METHODS):
                    patches.wrap(kind, method)(stop)

    for name in sys.modules.keys() & _SERVER_HOMES:
        patch(name, sys.modules[name])
    sys.meta_path.insert(0, finder := AfterImport(_SERVER_HOMES, patch))
    try:
        built = factory()
        built = loop.wait(built) if inspect.iscoroutine(built) else built
    except BaseException:  # A task group wraps `_Built` in an error of its own.
        if not servers:
            raise
    finally:
        sys.meta_path.remove(finder)
        patches.undo()
    return servers[0] if servers else built


def _names_a_server(function: Any) -> bool:
    names = function.__code__.co_names
    classes = (function.__globals__.get(name) for name in names)
    is_named = _SERVER_NAMES & set(names) or any(_is_one_of(each, mcp.SERVERS) for each in classes)
    return bool(is_named) and _needs_nothing(function)


def _needs_nothing(function: Any) -> bool:
    parameters = inspect.signature(function).parameters.values()
    optional = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return all(each.default is not each.empty or each.kind in optional for each in parameters)


def _is_one_of(value: Any, kinds: Any) -> bool:
    return issubclass(type(value), type) and not set(kinds).isdisjoint(class_lineage(value))
