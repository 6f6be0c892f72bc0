"""What a scope calls, and what becomes of each result."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from emptyhanded.lint.index.effects import HTTP_VERBS, is_logging, sounds_remote
from emptyhanded.lint.index.model import Call, Function, Scope, Use
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.index.registrations import may_register
from emptyhanded.lint.index.shapes import is_blank
from emptyhanded.lint.names import words

# One function's nodes by class, so that no question needs another walk. Bare names are left out.
Nodes = defaultdict[type, list[Any]]

_HTTP_KEYWORDS = frozenset({"params", "headers", "json", "timeout"})
_RESULTS = (ast.Call, ast.Await, ast.NamedExpr)
_NAMES = (ast.Name, ast.Attribute)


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
    is_local = isinstance(scope, Function) and bool(sites)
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


def _looks_like_request(call: ast.Call, keywords: tuple[str, ...]) -> bool:
    """Tell `api.get("/users")` from `dict.get`, whatever the object is called."""
    if type(call.func) is not ast.Attribute or call.func.attr not in HTTP_VERBS:
        return False
    if not _HTTP_KEYWORDS.isdisjoint(keywords):
        return True
    match call.args[:1]:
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
    for node in sorted(
        nodes[ast.If] + nodes[ast.IfExp] + nodes[ast.BoolOp], key=attrgetter("lineno")
    ):
        if (tested := _fallen_back_on(node)) is not None:
            uses[dotted_name(tested)] = Use.FALLEN_BACK_ON
        elif (tested := _collapsed(node)) is not None:
            uses[dotted_name(tested)] = Use.COLLAPSED
    if not uses:
        return uses
    assigned = (node for node in nodes[ast.Assign] if type(node.value) in _RESULTS)
    stored = {dotted_name(node.value): dotted_name(node.targets[0]) for node in assigned}
    stored |= {
        dotted_name(node.value): dotted_name(node.target)
        for node in nodes[ast.AnnAssign]
        if node.value
    }
    return {result: uses[name] for result, name in stored.items() if name in uses} | uses


def _fallen_back_on(node: ast.AST) -> ast.expr | None:
    """Return `x` from `x or other()` or `if not x: x = other()`."""
    if type(node) is ast.BoolOp and isinstance(node.op, ast.Or):
        tested, alternative = node.values[0], node.values[-1]
    elif type(node) is ast.If and type(node.test) is ast.UnaryOp:
        tested, alternative = node.test.operand, getattr(node.body[-1], "value", node.test)
    else:
        return None
    if not isinstance(alternative, ast.Call | ast.Await) or is_blank(alternative):
        return None
    steps = dotted_name(alternative).split(".()")
    is_attempt = any(sounds_remote(".()".join(steps[:end])) for end in range(1, len(steps)))
    return tested if is_attempt and not is_logging(dotted_name(alternative)) else None


def _collapsed(node: ast.AST) -> ast.expr | None:
    """Return `x` from `x or []`, `x if x else []` or `if not x: return []`."""
    if type(node) is ast.BoolOp:
        is_default = isinstance(node.op, ast.Or) and is_blank(node.values[-1])
        return node.values[0] if is_default else None
    if type(node) is ast.If and isinstance(last := node.body[-1], ast.Return):
        when_true, when_false = last.value, None
    elif type(node) is ast.IfExp:
        when_true, when_false = node.body, node.orelse
    else:
        return None
    match node.test:
        case ast.UnaryOp(op=ast.Not(), operand=tested) | ast.Compare(left=tested, ops=[ast.Is()]):
            return tested if is_blank(when_true) else None
        case ast.Compare(left=tested, ops=[ast.IsNot()]) | tested:
            return tested if is_blank(when_false) else None
