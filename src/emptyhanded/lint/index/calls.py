"""What a scope calls, and what becomes of each result."""

import ast
from collections.abc import Iterator
from operator import attrgetter

from emptyhanded.lint.index.effects import is_logging, sounds_remote
from emptyhanded.lint.index.frameworks import may_register
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.references import spell
from emptyhanded.lint.index.shapes import is_blank
from emptyhanded.lint.index.summary import Call, Function, Scope, Use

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
    awaited = set(map(spell, nodes[ast.Await])) if is_local else set()
    for site in sites:
        if isinstance(site, ast.Dict):
            handed = site.values
        else:
            callee = spell(site.func)
            result = f"{callee}.()"
            use, keywords = uses.get(result, Use.CALLED), keywords_of(site)
            yield Call(callee, site.lineno, site.col_offset, use, result in awaited, keywords)
            handed = [] if not site.args or may_register(callee, None) else site.args
            if keywords:
                named = (each for each in site.keywords if not may_register(callee, each.arg))
                handed = [*handed, *(each.value for each in named)]
        # A name that is passed or stored may be a function, unless it is a local that is unknown.
        for value in handed:
            if type(value) in _NAMES:
                name = spell(value)
                if not is_local or scope.bindings.get(name, True):
                    yield Call(name, value.lineno, value.col_offset, Use.HANDED)


def _uses(nodes: Nodes) -> dict[str, Use]:
    """Return what becomes of each result, by its spelling: a call's, or a variable's."""
    uses = {spell(node.value): Use.RETURNED for node in nodes[ast.Return] if node.value}
    for node in sorted(nodes.of(ast.If, ast.IfExp, ast.BoolOp), key=attrgetter("lineno")):
        if (tested := _fallen_back_on(node)) is not None:
            uses[spell(tested)] = Use.FALLEN_BACK_ON
        elif (tested := _collapsed(node)) is not None:
            uses[spell(tested)] = Use.COLLAPSED
    if not uses:
        return uses
    assigned = (node for node in nodes[ast.Assign] if type(node.value) in _RESULTS)
    stored = {spell(node.value): spell(node.targets[0]) for node in assigned}
    stored |= {spell(node.value): spell(node.target) for node in nodes[ast.AnnAssign] if node.value}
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
    steps = spell(alternative).split(".()")
    is_attempt = any(sounds_remote(".()".join(steps[:end])) for end in range(1, len(steps)))
    return tested if is_attempt and not is_logging(spell(alternative)) else None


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
