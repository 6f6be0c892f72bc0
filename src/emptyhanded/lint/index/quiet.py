"""The screen's reading of calls: could one fail without raising?"""

import ast
import builtins
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import Any

from emptyhanded.lint.index.aftermath import Lapse
from emptyhanded.lint.index.effects import HTTP_PACKAGES, HTTP_VERBS, is_address
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.references import called_name, last_name, spell
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.routes import route_to
from emptyhanded.lint.index.summary import Function

_QUIET_BLOCKS = ("suppress", "move_on_after")
_QUIET_CALLS = (*_QUIET_BLOCKS, "gather", "subprocess.run")
_BUILTINS = frozenset(dir(builtins))
_QUIET_METHODS = HTTP_VERBS | set(map(last_name, _QUIET_CALLS))


def quiet_calls(function: Function, nodes: Nodes, resolver: Resolver) -> Iterator[Lapse]:
    """Yield the calls that fail without raising."""
    for call in nodes[ast.Call]:
        name = called_name(call)
        if name in _QUIET_METHODS or (type(call.func) is ast.Name and name not in _BUILTINS):
            reference = spell(call.func)
            names = (reference, *resolver.external_names(function, reference))
            quiet = next(filter(_is_quiet, names), "")
            is_lookup = ".json.()." in quiet and not may_be_request(call)
            if quiet.endswith(_QUIET_BLOCKS):
                yield Lapse(call.lineno, [])
            elif quiet and not (is_lookup or _is_checked(call, last_name(quiet), nodes)):
                yield Lapse(call.lineno)


def _is_checked(call: ast.Call, name: str, nodes: Nodes) -> bool:
    """Whether it is plain that a failure raises, before anything can be returned."""
    options = {each.arg: each.value for each in call.keywords}
    if name == "gather":
        return "return_exceptions" not in options
    if name == "run":
        return getattr(options.get("check"), "value", None) is True
    block, position = route_to(call.lineno, nodes.body)[-1]
    target: ast.expr | None
    match block[position]:
        case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
            following = block[position + 1 :]
        case ast.With() | ast.AsyncWith() as node:
            value, target = node.items[-1].context_expr, node.items[-1].optional_vars
            following = node.body
        case _:
            return False
    if not target or call not in (value, getattr(value, "value", None)):
        return False
    straight: Iterator[Any] = takewhile(lambda node: type(node) is ast.Expr, following)
    return any(spell(node.value) == f"{spell(target)}.raise_for_status.()" for node in straight)


@lru_cache(maxsize=10_000)
def _is_quiet(name: str) -> bool:
    is_request = name.partition(".")[0] in HTTP_PACKAGES and last_name(name) in HTTP_VERBS
    return is_request or name.endswith(_QUIET_CALLS)


def may_be_request(call: ast.Call) -> bool:
    if any(type(argument) is ast.Starred for argument in call.args):
        return True
    if getattr(call.func, "attr", "") not in HTTP_VERBS:
        return False
    first = call.args[0] if call.args else call
    text = str(first.value) if isinstance(first, ast.Constant) else ""
    return bool(call.keywords) or type(first) is ast.JoinedStr or is_address(text, spell(first))
