"""Where a failure can start. Only those functions are worth parsing with libcst.

This filter knows nothing of empty values or of flow. It may pass too many, but never too few.
"""

import ast
import re
from collections.abc import Iterator

from emptyhanded.knowledge.libraries import HTTP_PACKAGES
from emptyhanded.knowledge.phrases import admits_failure
from emptyhanded.lint.index.calls import Nodes
from emptyhanded.lint.index.effects import HTTP_VERBS, Effect, Effects
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.model import Call, FailureSite, Function, Import, Use
from emptyhanded.lint.index.references import called_name, dotted_name, last_name
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import always_raises
from emptyhanded.lint.names import (
    MUTATORS,
    is_explicit_status_field,
    is_status_field,
    mentions_graphql,
    names_readiness,
    names_reply,
    names_state_check,
    status_field_of,
)

_QUIET_CALLS = ("suppress", "move_on_after", "subprocess.run")
_DECODING_ERROR = re.compile(r"JSONDecodeError|ParseError|XMLSyntaxError")
_QUIET_NAMES = frozenset(map(last_name, _QUIET_CALLS))


def failure_sites(function: Function, nodes: Nodes, resolver: Resolver) -> FailureSite:
    """Read the function's syntax, while its file is being indexed."""
    has_result = function.is_generator or any(node.value for node in nodes[ast.Return])
    if not (has_result or function.is_loader):
        return FailureSite.NONE
    return max(_sites(function, nodes, resolver), default=FailureSite.NONE)


def is_candidate(function: Function, resolver: Resolver, effects: Effects) -> bool:
    """Finish the decision, now that the function's imports can be followed."""
    match function.failure_sites:
        case FailureSite.CERTAIN:
            return True
        case FailureSite.IF_REMOTE if effects.of_function(function) >= Effect.POSSIBLE:
            return True
        case FailureSite.IF_REMOTE if any(map(names_reply, function.bindings)):
            return True
    return function.failure_sites >= FailureSite.IF_CALLEE and any(
        _fails_quietly(function, call, resolver) for call in function.calls
    )


def _fails_quietly(function: Function, call: Call, resolver: Resolver) -> bool:
    if call.use is Use.ENTERED and resolver.suppressors(function, call.reference):
        return True
    return last_name(call.reference) in HTTP_VERBS and any(
        name.partition(".")[0] in HTTP_PACKAGES
        for name in resolver.external_names(function, call.reference)
    )


def _sites(function: Function, nodes: Nodes, resolver: Resolver) -> Iterator[FailureSite]:
    harmless = {h for node in nodes[ast.Try] if _only_calls(node) for h in node.handlers}
    for handler in nodes[ast.ExceptHandler]:
        if not (handler in harmless or always_raises(handler.body) or _returns_error_text(handler)):
            yield _handler_site(handler, function, resolver)
    for block in (node.finalbody for node in nodes[ast.Try]):
        if any(
            type(n) in (ast.Return, ast.Break, ast.Continue) for s in block for n in ast.walk(s)
        ):
            yield FailureSite.CERTAIN
    if nodes[ast.withitem]:
        yield FailureSite.IF_CALLEE
    exceptions = {handler.name for handler in nodes[ast.ExceptHandler]}
    tested: list[ast.expr] = []
    names = [called_name(call) for call in nodes[ast.Call]]
    for call, name in zip(nodes[ast.Call], names, strict=True):
        if name in HTTP_VERBS and "raise_for_status" not in names:
            yield FailureSite.IF_CALLEE
        elif _fails_without_raising(call, name, function, resolver):
            yield FailureSite.CERTAIN
        elif name == "isinstance" and _names_json_container(call.args[-1]):
            tested.append(call.args[0])
    for owner, field in _fields_read(function, nodes):
        if is_explicit_status_field(field):
            if dotted_name(owner).partition(".")[0] not in exceptions:
                yield FailureSite.CERTAIN
        elif is_status_field(field) or (" " in field and admits_failure(field)):
            tested.append(owner)
    if any(_may_be_reply(each, function, exceptions) for each in tested):
        yield FailureSite.IF_REMOTE
    if any(mentions_graphql(each.value) for each in nodes[ast.Constant] if type(each.value) is str):
        yield FailureSite.IF_REMOTE
    if any(map(_may_test_readiness, nodes[ast.If])):
        yield FailureSite.IF_REMOTE


def _only_calls(node: ast.Try) -> bool:
    """True of a `try` around clean-up, where no part sets a variable, yields or leaves."""
    handled = [statement for handler in node.handlers for statement in handler.body]
    pending = [*node.body, *node.orelse, *handled]
    for statement in pending:
        if type(statement) is ast.If:
            pending += [*statement.body, *statement.orelse]
        elif type(statement) is ast.Expr:
            if last_name(dotted_name(statement.value).removesuffix(".()")) in (*MUTATORS, "?"):
                return False
        elif type(statement) not in (ast.Pass, ast.Raise):
            return False
    return True


def _returns_error_text(handler: ast.ExceptHandler) -> bool:
    """True of `return f"... {error}"`, which drops nothing and has no fields to misread."""
    *others, last = handler.body
    if type(last) is not ast.Return or not all(type(each) is ast.Expr for each in others):
        return False
    value = last.value
    is_text = type(value) is ast.JoinedStr or (
        type(value) is ast.Call and called_name(value) in ("dumps", "str")
    )
    return is_text and any(getattr(node, "id", "") == handler.name for node in ast.walk(last))


def _handler_site(node: ast.ExceptHandler, function: Function, resolver: Resolver) -> FailureSite:
    if node.type is None:
        return FailureSite.CERTAIN
    types = [each for each in ast.walk(node.type) if type(each) in (ast.Name, ast.Attribute)]
    types = [node.type] if type(node.type) is ast.Attribute else types
    kinds = (caught(resolver, function, dotted_name(each)) for each in types)
    worst = max(kinds, default=Caught.SPECIFIC)
    if worst >= Caught.SPECIFIC:
        return FailureSite.CERTAIN
    if any(_DECODING_ERROR.search(dotted_name(each)) for each in types):
        return FailureSite.CERTAIN  # A caller may be passing it a reply.
    return FailureSite.NONE if worst is Caught.ANSWER else FailureSite.IF_REMOTE


def _fails_without_raising(
    call: ast.Call, name: str, function: Function, resolver: Resolver
) -> bool:
    if name == "communicate":
        return True
    if name == "gather":
        return any(each.arg == "return_exceptions" for each in call.keywords)
    is_imported = type(function.module.bindings.get(name)) is Import  # Perhaps under an alias.
    if not is_imported and name not in _QUIET_NAMES:
        return False
    reference = dotted_name(call.func)
    names = (reference, *resolver.external_names(function, reference))
    return any(each.endswith(_QUIET_CALLS) for each in names)


def _may_test_readiness(node: ast.If) -> bool:
    """True of a guard such as `if not self.connected: return ...`."""
    if type(node.body[-1]) is not ast.Return:
        return False
    tests = node.test.values if type(node.test) is ast.BoolOp else [node.test]
    subjects = (getattr(test, "operand", None) or getattr(test, "left", None) for test in tests)
    names = (dotted_name(each) for each in subjects if each)
    return any(names_readiness(name) or names_state_check(name) for name in names)


def _names_json_container(types: ast.expr) -> bool:
    return any(type(n) is ast.Name and n.id in ("dict", "list") for n in ast.walk(types))


def _may_be_reply(node: ast.expr, function: Function, exceptions: set[str | None]) -> bool:
    """False of what is read from a global, an exception or an ordinary argument."""
    reference = dotted_name(node)
    root = reference.partition(".")[0]
    if root in exceptions:
        return False
    is_local = root in function.bindings and root not in function.parameters
    return is_local or root == "?" or "()" in reference or names_reply(reference)


def _fields_read(function: Function, nodes: Nodes) -> Iterator[tuple[ast.expr, str]]:
    """Yield the reply and `x` of `reply.x`, `reply["x"]`, `reply.get("x")` and `"x" in reply`."""
    # What is only copied or shown cannot decide anything.
    shown = {each.value for each in (*nodes[ast.keyword], *nodes[ast.FormattedValue])}
    shown.update(value for table in nodes[ast.Dict] for value in table.values)
    methods = {call.func for call in nodes[ast.Call] if call.args}  # As in `log.error("...")`.
    for node in nodes[ast.Attribute]:
        may_decide = node not in shown or is_explicit_status_field(node.attr)
        if type(node.ctx) is ast.Load and node not in methods and may_decide:
            yield node.value, node.attr
    for node in nodes[ast.Assign]:
        names = (getattr(each, "id", "") for each in getattr(node.targets[0], "elts", ()))
        yield from ((node.value, status_field_of(name)) for name in names)

    reads = (node for node in nodes[ast.Subscript] if type(node.ctx) is ast.Load)
    keyed = [(node, node.value, node.slice) for node in reads]
    keyed += [(node, node.comparators[0], node.left) for node in nodes[ast.Compare]]
    for call in (each for each in nodes[ast.Call] if each.args):
        if called_name(call) in ("get", "pop", "startswith"):
            keyed.append((call, getattr(call.func, "value", call), call.args[0]))
        elif called_name(call) == "getattr":
            keyed += [(call, call.args[0], key) for key in call.args[1:2]]
    for _, owner, key in (each for each in keyed if each[0] not in shown):
        if type(key) is ast.Constant and type(key.value) is str:
            yield owner, key.value
        elif type(key) is ast.Name and key.id.isupper():
            yield owner, str(function.module.constants.get(key.id, key.id))
