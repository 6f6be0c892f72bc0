"""One shape for every kind of tool, and the one for plain functions."""

import functools
import inspect
import sys
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from emptyhanded.runtime.signature import name_of

Schema = dict[str, Any]


@dataclass
class Tool:
    """A tool that can be probed.

    Attributes:
        call: Takes JSON arguments. Returns the tool's value or a `Reply`, or an awaitable of one.
        function: The author's function, where it can be found.
        marked: The framework's own mark that it changes something.
        hidden: Why a client cannot see it.
        unusable: Why no arguments can be made for these parameters, by name.
    """

    name: str
    schema: Schema
    call: Callable[[dict[str, Any]], Any]
    function: Any = None
    marked: bool = False
    hidden: str | None = None
    unusable: dict[str, str] = field(default_factory=dict)

    @property
    def side_effects(self) -> bool:
        declared = declaration_of(self.function)
        return self.marked or bool(declared and declared.side_effects)


def layers(function: Any) -> Iterator[Any]:
    """Yield the function, then what it wraps, and so on inwards."""
    seen = set()
    while function is not None and id(function) not in seen:
        seen.add(id(function))
        yield function
        is_partial = isinstance(function, functools.partial)
        function = function.func if is_partial else getattr(function, "__wrapped__", None)


def python_layers(function: Any) -> list[Any]:
    """The layers that have code. The last is the author's own."""
    return [layer for layer in layers(function) if hasattr(layer, "__code__")]


def declaration_of(function: Any) -> Any:
    """The record that `@emptyhanded.tool` left, if any."""
    records = (getattr(layer, "__emptyhanded__", None) for layer in layers(function))
    return next(filter(None, records), None)


def from_function(function: Callable[..., Any], name: str | None = None) -> Tool:
    declared = declaration_of(function)
    # A partial has chosen its keywords, and they stand as defaults.
    parameters = inspect.signature(function).parameters.values()
    named = [
        each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    namespace = getattr(sys.modules.get([*layers(function)][-1].__module__), "__dict__", {})
    schema: Schema = {"properties": {}, "required": [], "$defs": {}}
    schema["additionalProperties"] = any(each.kind is each.VAR_KEYWORD for each in parameters)
    adapters, unusable = {}, {}
    for parameter in named:
        required = parameter.default is parameter.empty
        schema["properties"][parameter.name] = {} if required else {"default": parameter.default}
        if required:
            schema["required"].append(parameter.name)
        try:
            adapter = adapters[parameter.name] = _adapter(parameter.annotation, namespace)
            own = adapter.json_schema()
        except (PydanticUserError, NameError, TypeError, SyntaxError, AttributeError):
            adapters.pop(parameter.name, None)
            if required:
                unusable[parameter.name] = inspect.formatannotation(parameter.annotation)
            continue
        schema["$defs"] |= own.pop("$defs", {})
        schema["properties"][parameter.name] |= own

    def call(arguments: dict[str, Any]) -> Any:
        values = {
            key: adapters[key].validate_python(value) if key in adapters else value
            for key, value in arguments.items()
        }
        by_position = [each for each in named if each.kind is each.POSITIONAL_ONLY]
        positional = [values.pop(each.name, each.default) for each in by_position]
        return function(*positional, **values)

    name = declared.name if declared else name or name_of(function)
    return Tool(name, schema, call, function, unusable=unusable)


def _adapter(annotation: Any, namespace: dict[str, Any]) -> TypeAdapter[Any]:
    if annotation is inspect.Parameter.empty:
        return TypeAdapter(Any)
    # One at a time, so that a name imported only for type checkers spoils only its own parameter.
    holder = type("Holder", (), {"__annotations__": {"value": annotation}})
    hints = typing.get_type_hints(holder, namespace, include_extras=True)
    return TypeAdapter(hints["value"])
