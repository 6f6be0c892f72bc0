"""What a scope calls, and what becomes of each result."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from emptyhanded.lint.index.effects import HTTP_VERBS
from emptyhanded.lint.index.model import Call, Function, Scope, Use
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.index.registrations import may_register
from emptyhanded.lint.names import words

# One function's nodes by class, so that no question needs another walk. Bare names are left out.
Nodes = defaultdict[type, list[Any]]

_HTTP_KEYWORDS = frozenset({"params", "headers", "json", "timeout"})
_RESULTS = (ast.Call, ast.Await, ast.NamedExpr)
_NAMES = (ast.Name, ast.Attribute)
_LOOPS = (ast.For, ast.comprehension)


class Calls:
    """They are spelled out when first read: in a check of one file alone, most never are."""

    def __init__(self, scope: Scope, nodes: Nodes) -> None:
        self.sites: list[ast.Call | ast.Dict] = []
        self._unread: tuple[Scope, Nodes] | None = scope, nodes
        self._calls: list[Call] = []

    def __iter__(self) -> Iterator[Call]:
        if self._unread:
            self._calls = list(_spelled(self.sites, *self._unread))
            self.sites, self._unread = [], None
        return iter(self._calls)


def keywords_of(node: ast.expr) -> tuple[str, ...]:
    has_any = type(node) is ast.Call and node.keywords
    return tuple([each.arg or "**" for each in has_any]) if has_any else ()


def _spelled(sites: list[ast.Call | ast.Dict], scope: Scope, nodes: Nodes) -> Iterator[Call]:
    is_local = isinstance(scope, Function)
    uses = _uses(nodes) if is_local else {}
    awaited = set(map(dotted_name, nodes[ast.Await])) if is_local else set()
    for site in sites:
        if isinstance(site, ast.Dict):
            handed = site.values
        else:
            callee = dotted_name(site.func)
            result = f"{callee}.()"
            use, keywords = uses.get(result, Use.CALLED), keywords_of(site)
            is_remote_style = result in awaited or _looks_like_request(site, keywords)
            yield Call(callee, site.lineno, site.col_offset, use, is_remote_style, keywords)
            handed = [] if not site.args or may_register(callee, None) else site.args
            if keywords:
                named = (each for each in site.keywords if not may_register(callee, each.arg))
                handed = [*handed, *(each.value for each in named)]
        # A name that is passed or stored may be a function, unless it is a local that is unknown.
        for value in handed:
            if type(value) in _NAMES:
                name = dotted_name(value)
                if not is_local or scope.bindings.get(name, True):
                    yield Call(name, value.lineno, value.col_offset, Use.HANDED)
    if is_local:
        yield from _implicit(nodes)


def _looks_like_request(call: ast.Call, keywords: tuple[str, ...]) -> bool:
    """Tell `api.get("/users")` from `dict.get`, whatever the object is called."""
    if type(call.func) is not ast.Attribute or call.func.attr not in HTTP_VERBS:
        return False
    if not _HTTP_KEYWORDS.isdisjoint(keywords):
        return True
    match call.args[:1]:
        case []:
            return call.func.attr == "get" and type(call.func.value) is not ast.Name
        case [ast.Constant(value=str(text))]:
            return "/" in text
        case [ast.JoinedStr(values=parts)]:
            return any(type(part) is ast.Constant and "/" in str(part.value) for part in parts)
        case [first]:
            return words(dotted_name(first))[-1:] in (("url",), ("endpoint",))
    return False


def _uses(nodes: Nodes) -> dict[str, Use]:
    """Return what becomes of each result, by its spelling: a call's, or a variable's."""
    uses = {dotted_name(node.value): Use.RETURNED for node in nodes[ast.Return] if node.value}
    for node in (*nodes[ast.Assign], *nodes[ast.AnnAssign]):
        target = node.targets[0] if type(node) is ast.Assign else node.target
        if type(node.value) in _RESULTS and dotted_name(target) in uses:
            uses[dotted_name(node.value)] = Use.RETURNED
    return uses | {dotted_name(item.context_expr): Use.ENTERED for item in nodes[ast.withitem]}


def _implicit(nodes: Nodes) -> Iterator[Call]:
    """Yield what may run with no call written: a property, or the `__iter__` of a loop."""
    loops = [each.iter for kind in _LOOPS for each in nodes[kind]]
    values = [each.value for each in (*nodes[ast.Return], *nodes[ast.Assign])]
    for value in (*values, *loops):
        if type(value) is ast.Attribute:
            yield Call(dotted_name(value), value.lineno, value.col_offset, Use.HANDED)
    for value in loops:
        if (name := dotted_name(value))[0] != "?":
            yield Call(f"{name}.__iter__", value.lineno, value.col_offset, Use.IMPLIED)
