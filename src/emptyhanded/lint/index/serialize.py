"""A summary as JSON, to pass between processes and to cache.

The first line is the outline of functions and classes. Then each scope has three: its details, its
names and its calls. Those are unpacked only when they are used, and most never are.
"""

import json
from array import array
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from emptyhanded.lint.index.model import (
    Alias,
    Binding,
    Call,
    Class,
    FailureSite,
    Function,
    Import,
    Module,
    Registration,
    Scope,
    Use,
)

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().raw_decode
_USES = {use.value: use for use in Use}
_SITES = tuple(FailureSite)
_FUNCTION_DETAILS = (
    *("first_line", "line", "last_line", "body_start", "parameters", "receiver"),
    *("returns", "annotation", "templates", "suppresses"),
    *("never_returns", "may_raise", "raising_flags", "is_stub", "is_loader"),
    *("is_generator", "streams"),
)
_MODULE_DETAILS = (
    *("plain_imports", "import_slot", "has_raising_client"),
    *("dispatch_tables", "agent_imports"),
)
_DETAILS, _NAMES, _CALLS = range(3)


def pack(module: Module) -> str:
    scopes = module.scopes
    numbers = {scope: number for number, scope in enumerate(scopes)}
    parts: list[object] = []
    for scope in scopes:
        names = {name: b and _binding_row(b, numbers) for name, b in scope.bindings.items()}
        details = [getattr(scope, name) for name in _details_of(scope)]
        parts += details, [names, scope.constants], list(scope.calls)
    lines = [_encode(part) if part else "[]" for part in parts]
    outline = [
        [scope.name for scope in scopes],
        [numbers[scope.parent] for scope in scopes if scope.parent],
        [[function.decorators, function.failure_sites] for function in module.functions],
        [cls.bases for cls in module.classes],
        [[numbers[each.scope], *each[1:]] for each in module.registrations],
        module.star_imports,
        list(map(len, lines)),
    ]
    return "\n".join([_encode(outline), *lines])


def unpack(packed: str) -> Module:
    (names, parents, functions, classes, registrations, stars, lengths), end = _decode(packed)
    kinds: list[Any] = [_Function] * len(functions) + [_Class] * len(classes) + [_Module]
    # `__init__` would fill in the parts that are still packed.
    scopes: list[Any] = [object.__new__(kind) for kind in kinds]
    starts = array("L", accumulate((length + 1 for length in lengths), initial=end + 1))
    stored = _Stored(packed, starts, scopes)
    for number, scope in enumerate(scopes):
        scope.name, scope.number, scope.stored = names[number], number, stored
        scope.parent = scopes[parents[number]] if number < len(parents) else None
    module: Module = scopes[-1]
    module.functions, module.classes = scopes[: len(functions)], scopes[len(functions) : -1]
    for function, (decorators, sites) in zip(module.functions, functions, strict=True):
        function.decorators, function.failure_sites = _calls(decorators), _SITES[sites]
    for cls, bases in zip(module.classes, classes, strict=True):
        cls.bases = bases
    module.registrations = [
        Registration(scopes[scope], callee, keyword, tuple(options), *rest)
        for scope, callee, keyword, options, *rest in registrations
    ]
    module.star_imports = [Import(*row) for row in stars]
    return module


def release(module: Module) -> None:
    """Free the local names of an unpacked module. They are unpacked again if need be."""
    for function in module.functions:
        for name in ("bindings", "constants"):
            vars(function).pop(name, None)


class _Stored(NamedTuple):
    text: str
    starts: Sequence[int]  # Of the lines after the first.
    scopes: list[Any]

    def read(self, scope: Scope, part: int) -> Any:
        return _decode(self.text, self.starts[3 * scope.number + part])[0]


class _Packed:
    """Stands for a field until it is first read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, scope: Any, _: type) -> Any:
        stored = scope.stored
        if self._name == "calls":  # They take much memory, so they are not kept.
            return _calls(stored.read(scope, _CALLS))
        if self._name in ("bindings", "constants"):
            rows, scope.constants = stored.read(scope, _NAMES)
            scope.bindings = {
                name: row if row is None else _binding(row, stored.scopes)
                for name, row in rows.items()
            }
        else:
            for name, value in zip(_details_of(scope), stored.read(scope, _DETAILS), strict=True):
                setattr(scope, name, value)
        return getattr(scope, self._name)


def _lazy(base: type, details: Sequence[str] = ()) -> type:
    fields = ("bindings", "constants", "calls", *details)
    return type(base.__name__, (base,), {name: _Packed(name) for name in fields})


_Function = _lazy(Function, _FUNCTION_DETAILS)
_Class = _lazy(Class)
_Module = _lazy(Module, _MODULE_DETAILS)


def _details_of(scope: Scope) -> Sequence[str]:
    if isinstance(scope, Function):
        return _FUNCTION_DETAILS
    return _MODULE_DETAILS if isinstance(scope, Module) else ()


def _calls(rows: list[Any]) -> list[Call]:
    return [
        Call(reference, line, offset, _USES[use], is_remote_style, tuple(keywords))
        for reference, line, offset, use, is_remote_style, keywords in rows
    ]


def _binding_row(binding: Binding, numbers: dict[Scope, int]) -> object:
    if isinstance(binding, Alias):
        return numbers[binding.scope], binding.references, binding.is_list
    return numbers[binding] if isinstance(binding, Scope) else binding


def _binding(row: Any, scopes: list[Any]) -> Binding:
    if type(row) is int:
        definition: Function | Class = scopes[row]
        return definition
    return Import(*row) if len(row) == 2 else Alias(scopes[row[0]], row[1], row[2])
