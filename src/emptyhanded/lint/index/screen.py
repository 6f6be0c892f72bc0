"""Which functions are worth parsing with libcst. It may pass too many, but never too few."""

import ast
from collections.abc import Sequence

from emptyhanded.lint.index.effects import HTTP_PACKAGES, HTTP_VERBS, Effect, Effects, is_address
from emptyhanded.lint.index.references import last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import always_raises
from emptyhanded.lint.index.summary import Function, Use
from emptyhanded.lint.words import (
    EXIT_STATUS_FIELDS,
    EXPLICIT_HTTP_FIELDS,
    field_name,
    is_status_field,
    names_reply,
    vocabulary,
)

_NEVER_OPERATIONAL = vocabulary(
    "ImportError ModuleNotFoundError AttributeError IndexError NotImplementedError StopIteration "
    "StopAsyncIteration KeyboardInterrupt FileNotFoundError asyncio.CancelledError"
)
_QUIET_CALLS = (
    "suppress",
    "move_on_after",
    "gather",
    "subprocess.run",
)  # These fail without raising.
_SELF_EVIDENT_FIELDS = EXPLICIT_HTTP_FIELDS | EXIT_STATUS_FIELDS
_JUMPS = (ast.Return, ast.Break, ast.Continue)
_BRANCHES = (ast.If, ast.IfExp, ast.Match, ast.comprehension)


def mark(
    function: Function, nodes: Sequence[ast.AST], resolver: Resolver, effects: Effects
) -> None:
    if not (function.is_generator or any(type(n) is ast.Return and n.value for n in nodes)):
        return
    function.gives_value = True
    function.may_drop_failure = (
        any(_may_drop_exception(node) for node in nodes if hasattr(node, "handlers"))
        or _may_fail_quietly(function, resolver)
        or _may_test_reply(function, nodes, effects)
    )


def _may_drop_exception(node: ast.AST) -> bool:
    assert isinstance(node, ast.stmt)
    cleanup = getattr(node, "finalbody", [])
    if any(isinstance(part, _JUMPS) for statement in cleanup for part in ast.walk(statement)):
        return True
    return not all(map(_is_honest, getattr(node, "handlers", [])))


def _is_honest(handler: ast.ExceptHandler) -> bool:
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    if all(each is not None and spell(each) in _NEVER_OPERATIONAL for each in types):
        return True
    *before, last = handler.body
    if isinstance(last, ast.Return) and all(isinstance(each, ast.Expr) for each in before):
        return _shows(last.value, handler.name)
    return always_raises(handler.body)


def _shows(value: ast.expr | None, exception: str | None) -> bool:
    """Whether the returned value plainly holds the exception."""
    match value:
        case ast.Name(id=name):
            return name == exception
        case ast.JoinedStr(values=parts) | ast.Dict(values=parts):
            return any(_shows(part, exception) for part in parts)
        case ast.FormattedValue(value=inner):
            return _shows(inner, exception)
        case ast.Call(args=[inner, *_]) if last_name(spell(value.func)) in ("str", "dumps"):
            return _shows(inner, exception)
    return False


def _may_fail_quietly(function: Function, resolver: Resolver) -> bool:
    for reference in {call.reference for call in function.calls if call.use is not Use.HANDED}:
        for name in (reference, *resolver.external_names(function, reference)):
            if name.endswith(_QUIET_CALLS):
                return True
            if name.partition(".")[0] in HTTP_PACKAGES and last_name(name) in HTTP_VERBS:
                return True
    return False


def _may_test_reply(function: Function, nodes: Sequence[ast.AST], effects: Effects) -> bool:
    if not any(type(node) in _BRANCHES for node in nodes):
        return False
    calls = [node for node in nodes if type(node) is ast.Call]
    with_arguments = {call.func for call in calls if call.args}
    dict_keys = {key for node in nodes if type(node) is ast.Dict for key in node.keys}
    fields = {n.attr for n in nodes if type(n) is ast.Attribute and n not in with_arguments}
    fields |= {
        node.value
        for node in nodes
        if type(node) is ast.Constant and type(node.value) is str and len(node.value) < 20
        if node not in dict_keys
    }
    statuses = {field_name(field) for field in fields if is_status_field(field)}
    if statuses & _SELF_EVIDENT_FIELDS:
        return True
    tests_type = any(map(_tests_container_type, calls))
    if not (statuses or tests_type):
        return False
    return (
        effects.of_function(function) >= (Effect.POSSIBLE if statuses else Effect.LIKELY)
        or any(map(_may_be_request, calls))
        or bool(statuses and any(map(names_reply, function.bindings)))
    )


def _tests_container_type(call: ast.Call) -> bool:
    if spell(call.func) != "isinstance" or len(call.args) != 2:
        return False
    return any(type(n) is ast.Name and n.id in ("dict", "list") for n in ast.walk(call.args[1]))


def _may_be_request(call: ast.Call) -> bool:
    if any(type(argument) is ast.Starred for argument in call.args):
        return True
    if last_name(spell(call.func)) not in HTTP_VERBS:
        return False
    first = call.args[0] if call.args else call
    text = str(first.value) if isinstance(first, ast.Constant) else ""
    return bool(call.keywords) or type(first) is ast.JoinedStr or is_address(text, spell(first))
