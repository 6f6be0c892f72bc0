"""Where a failure can start. Only those functions are worth parsing with libcst.

This filter knows nothing of empty values or of paths. It may pass too many, but never too few.
"""

import ast
from collections.abc import Iterator

from emptyhanded.knowledge.libraries import HTTP_PACKAGES
from emptyhanded.lint.index.calls import Nodes
from emptyhanded.lint.index.effects import HTTP_VERBS, Effect, Effects
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.model import FailureSite, Function, Import
from emptyhanded.lint.index.references import called_name, dotted_name, last_name
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import always_raises
from emptyhanded.lint.names import is_explicit_status_field, is_status_field, names_reply

_QUIET_CALLS = ("suppress", "move_on_after", "subprocess.run")
_QUIET_NAMES = frozenset(map(last_name, _QUIET_CALLS))


def failure_sites(function: Function, nodes: Nodes, resolver: Resolver) -> FailureSite:
    """Read the function's syntax, while its file is being indexed."""
    if not function.is_generator and not any(node.value for node in nodes[ast.Return]):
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
    return function.failure_sites >= FailureSite.IF_HTTP and any(
        name.partition(".")[0] in HTTP_PACKAGES
        for call in function.calls
        if last_name(call.reference) in HTTP_VERBS
        for name in resolver.external_names(function, call.reference)
    )


def _sites(function: Function, nodes: Nodes, resolver: Resolver) -> Iterator[FailureSite]:
    for handler in nodes[ast.ExceptHandler]:
        if not always_raises(handler.body):
            yield _handler_site(handler, function, resolver)
    for block in (node.finalbody for node in nodes[ast.Try]):
        if any(
            type(n) in (ast.Return, ast.Break, ast.Continue) for s in block for n in ast.walk(s)
        ):
            yield FailureSite.CERTAIN
    names = [called_name(call) for call in nodes[ast.Call]]
    for call, name in zip(nodes[ast.Call], names, strict=True):
        if name in HTTP_VERBS and "raise_for_status" not in names:
            yield FailureSite.IF_HTTP
        elif _fails_without_raising(call, name, function, resolver):
            yield FailureSite.CERTAIN
        elif name == "isinstance" and _names_json_container(call.args[-1]):
            yield FailureSite.IF_REMOTE
    for field in filter(is_status_field, _fields_read(function, nodes)):
        yield FailureSite.CERTAIN if is_explicit_status_field(field) else FailureSite.IF_REMOTE


def _handler_site(node: ast.ExceptHandler, function: Function, resolver: Resolver) -> FailureSite:
    if node.type is None:
        return FailureSite.CERTAIN
    types = [each for each in ast.walk(node.type) if type(each) in (ast.Name, ast.Attribute)]
    types = [node.type] if type(node.type) is ast.Attribute else types
    kinds = (caught(resolver, function, dotted_name(each)) for each in types)
    worst = max(kinds, default=Caught.SPECIFIC)
    if worst >= Caught.SPECIFIC:
        return FailureSite.CERTAIN
    return FailureSite.NONE if worst is Caught.ANSWER else FailureSite.IF_REMOTE


def _fails_without_raising(
    call: ast.Call, name: str, function: Function, resolver: Resolver
) -> bool:
    if name == "gather":
        return any(each.arg == "return_exceptions" for each in call.keywords)
    is_imported = type(function.module.bindings.get(name)) is Import  # Perhaps under an alias.
    if not is_imported and name not in _QUIET_NAMES:
        return False
    reference = dotted_name(call.func)
    names = (reference, *resolver.external_names(function, reference))
    return any(each.endswith(_QUIET_CALLS) for each in names)


def _names_json_container(types: ast.expr) -> bool:
    return any(type(n) is ast.Name and n.id in ("dict", "list") for n in ast.walk(types))


def _fields_read(function: Function, nodes: Nodes) -> set[str]:
    """Return `x` for each `reply.x`, `reply["x"]`, `reply.get("x")` and `"x" in reply`."""
    keys = [node.slice for node in nodes[ast.Subscript] if type(node.ctx) is ast.Load]
    keys += [node.left for node in nodes[ast.Compare]]
    for call in nodes[ast.Call]:
        keys += call.args[:2] if called_name(call) in ("get", "pop", "getattr") else ()
    found = {key.value for key in keys if type(key) is ast.Constant and type(key.value) is str}
    named = (key.id for key in keys if type(key) is ast.Name and key.id.isupper())
    found |= {str(function.module.constants.get(name, name)) for name in named}
    methods = {call.func for call in nodes[ast.Call] if call.args}  # As in `log.error("...")`.
    attributes = (node for node in nodes[ast.Attribute] if type(node.ctx) is ast.Load)
    return found | {node.attr for node in attributes if node not in methods}
