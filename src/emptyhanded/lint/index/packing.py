"""A summary as JSON, to pass between processes and to cache.

Each reader unpacks only the lines that it needs. The first is the outline of functions and
classes, the second has the names that they bind, and then each scope has one for its calls.
"""

import json
from collections.abc import Iterable
from typing import Any

from emptyhanded.lint.index.summary import (
    Alias,
    Binding,
    Call,
    Class,
    Function,
    Import,
    Module,
    Registration,
    Risk,
    Scope,
    Use,
)

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_USES = {use.value: use for use in Use}


def pack(module: Module) -> str:
    scopes = module.scopes
    numbers = {scope: number for number, scope in enumerate(scopes)}
    outline = [
        module.name,
        [numbers[scope.parent] for scope in scopes if scope.parent],
        [_function_row(function) for function in module.functions],
        [[cls.name, cls.bases] for cls in module.classes],
    ]
    names = [
        [{name: _binding_row(b, numbers) for name, b in s.bindings.items()} for s in scopes],
        [[number, scope.constants] for number, scope in enumerate(scopes) if scope.constants],
        [[numbers[each.scope], *each[1:]] for each in module.registrations],
        module.star_imports,
        module.plain_imports,
        module.import_slot,
    ]
    parts = (outline, names, *(scope.calls for scope in scopes))
    return "\n".join(map(_encode, parts))


def unpack(packed: str) -> Module:
    module = unpack_outline(packed)
    unpack_names(packed, module)
    unpack_calls(packed, module, range(len(module.scopes)))
    return module


def unpack_outline(packed: str) -> Module:
    name, parents, functions, classes = json.loads(packed[: packed.index("\n")])
    module = Module(name, None)
    module.functions = [_function(number, *row) for number, row in enumerate(functions)]
    module.classes = [Class(name, None, bases=bases) for name, bases in classes]
    scopes = module.scopes
    for scope, parent in zip(scopes[:-1], parents, strict=True):
        scope.parent = scopes[parent]
    return module


def unpack_names(packed: str, module: Module) -> None:
    """Add to the outline that was unpacked from the same text."""
    bindings, constants, registrations, stars, imports, slot = json.loads(packed.split("\n", 2)[1])
    scopes = module.scopes
    for scope, rows in zip(scopes, bindings, strict=True):
        scope.bindings = {
            n: row if row is None else _binding(row, scopes) for n, row in rows.items()
        }
    for number, values in constants:
        scopes[number].constants = values
    module.registrations = [
        Registration(scopes[scope], callee, keyword, tuple(options), references)
        for scope, callee, keyword, options, references in registrations
    ]
    module.star_imports = [Import(*row) for row in stars]
    module.plain_imports, module.import_slot = imports, tuple(slot)


def unpack_calls(packed: str, module: Module, numbers: Iterable[int]) -> None:
    """Add the calls of the scopes with these numbers."""
    scopes, lines = module.scopes, packed.split("\n")[2:]
    for number in numbers:
        scopes[number].calls = _calls(json.loads(lines[number]))


def _function_row(f: Function) -> list[object]:
    lines = [f.first_line, f.line, f.last_line]
    flags = [f.returns_error_dict, f.returns_blank, f.never_returns, f.is_stub, f.is_generator]
    flags.append(f.may_fail_with_none)
    return [
        f.name,
        lines,
        f.decorators,
        f.receiver,
        f.returns,
        f.annotation,
        f.risk,
        *map(int, flags),
    ]


def _function(
    number: int,
    name: str,
    lines: list[int],
    decorators: list[Any],
    receiver: str | None,
    returns: list[str],
    annotation: str,
    risk: int,
    *flags: int,
) -> Function:
    f = Function(
        name, None, number=number, receiver=receiver, returns=returns, annotation=annotation
    )
    f.first_line, f.line, f.last_line = lines
    f.decorators, f.risk = _calls(decorators), Risk(risk)
    f.returns_error_dict, f.returns_blank, f.never_returns = map(bool, flags[:3])
    f.is_stub, f.is_generator, f.may_fail_with_none = map(bool, flags[3:])
    return f


def _calls(rows: list[Any]) -> list[Call]:
    return [
        Call(reference, line, offset, _USES[use], awaited, tuple(keywords))
        for reference, line, offset, use, awaited, keywords in rows
    ]


def _binding_row(binding: Binding | None, numbers: dict[Scope, int]) -> object:
    if isinstance(binding, Alias):
        return numbers[binding.scope], binding.references, binding.is_list
    return numbers[binding] if isinstance(binding, Scope) else binding


def _binding(row: Any, scopes: list[Any]) -> Binding:
    if type(row) is int:
        definition: Function | Class = scopes[row]
        return definition
    return Import(*row) if len(row) == 2 else Alias(scopes[row[0]], row[1], row[2])
