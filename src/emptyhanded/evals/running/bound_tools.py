"""Tell apart tools that run the same code, by the values that each has bound to it."""

import functools
import inspect
from contextlib import suppress
from types import FrameType
from typing import Any

from emptyhanded.faults.tools.tool import layers, python_layers

_UNBOUND = object()


class BoundTool:
    """A listed tool, and what its frame holds: its closure, `self`, and a partial's arguments."""

    def __init__(self, name: str, function: Any) -> None:
        self.name = name
        body = python_layers(function)[-1]
        code = body.__code__
        self._cells = dict(zip(code.co_freevars, body.__closure__ or (), strict=True))
        self._values: dict[str, Any] = {}
        with suppress(TypeError, ValueError, NameError):
            parameters = inspect.signature(body).parameters.values()
            self._values = {p.name: p.default for p in parameters if p.default is not p.empty}
        positional: list[Any] = []
        for layer in layers(function):
            if isinstance(layer, functools.partial):
                positional = [*layer.args, *positional]
                self._values |= layer.keywords
            elif inspect.ismethod(layer):
                positional.insert(0, layer.__self__)
        self._values |= zip(code.co_varnames[: code.co_argcount], positional, strict=False)

    def likeness(self, frame: FrameType) -> int:
        values = dict(self._values)
        for name, cell in self._cells.items():
            with suppress(ValueError):  # The cell is empty.
                values[name] = cell.cell_contents
        held = frame.f_locals
        return sum(_same(held.get(name, _UNBOUND), value) for name, value in values.items())


def names_of(frame: FrameType, candidates: list[BoundTool]) -> list[str]:
    """The tools that the frame may be running. More than one means that it cannot be told."""
    if len(candidates) == 1:
        return [candidates[0].name]
    likeness = {tool: tool.likeness(frame) for tool in candidates}
    best = max(likeness.values())
    return list(dict.fromkeys(tool.name for tool in candidates if likeness[tool] == best))


def _same(held: Any, bound: Any) -> bool:
    # A framework may copy a default as it checks the arguments.
    return held is bound or (type(held) is type(bound) is str and held == bound)
