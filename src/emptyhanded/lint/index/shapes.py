"""Shapes of code that the index recognises without the flow analysis."""

import ast
from collections.abc import Sequence
from operator import attrgetter

from emptyhanded.lint.index.effects import is_logging, sounds_remote
from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.index.references import spell
from emptyhanded.lint.index.summary import Call, Use
from emptyhanded.lint.words import claims_absence, names_error

_RESULTS = (ast.Call, ast.Await, ast.NamedExpr)


def with_uses(calls: list[Call], nodes: Nodes) -> list[Call]:
    """Say of each call whether it is awaited, and what becomes of its result."""
    if not calls:
        return calls
    awaited = set(map(spell, nodes[ast.Await]))
    assigned = (node for node in nodes[ast.Assign] if type(node.value) in _RESULTS)
    stored = {spell(node.value): spell(node.targets[0]) for node in assigned}
    stored |= {spell(node.value): spell(node.target) for node in nodes[ast.AnnAssign] if node.value}
    # By the result's spelling: a call's, or a variable's.
    uses = {spell(node.value): Use.RETURNED for node in nodes[ast.Return] if node.value}
    for node in sorted(nodes.of(ast.If, ast.IfExp, ast.BoolOp), key=attrgetter("lineno")):
        if (tested := _fallen_back_on(node)) is not None:
            uses[spell(tested)] = Use.FALLEN_BACK_ON
        elif (tested := _collapsed(node)) is not None:
            uses[spell(tested)] = Use.COLLAPSED

    uses = {result: uses[name] for result, name in stored.items() if name in uses} | uses
    told = {result.removesuffix(".()") for result in (*uses, *awaited)}

    def described(call: Call) -> Call:
        reference, line, offset, _, _, keywords = call
        result = f"{reference}.()"
        use = uses.get(result, Use.CALLED)
        return Call(reference, line, offset, use, result in awaited, keywords)

    return [described(c) if c.reference in told and c.use is not Use.HANDED else c for c in calls]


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


def returns_error_dict(nodes: Nodes) -> bool:
    """True of a function with `except ...: return {"error": ...}`."""
    handlers = nodes[ast.ExceptHandler]
    returned = [h.body[-1].value for h in handlers if isinstance(h.body[-1], ast.Return)]
    keys = [key for value in returned if isinstance(value, ast.Dict) for key in value.keys]
    return any(isinstance(key, ast.Constant) and key.value == "error" for key in keys)


def always_raises(body: Sequence[ast.stmt]) -> bool:
    """True only of the plain cases: the block ends by raising, and has no other way out."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        ends = always_raises(last.body) and always_raises(last.orelse)
    else:
        ends = isinstance(last, ast.Raise)
    exits = (ast.Return, ast.Continue, ast.Break)
    return ends and not any(isinstance(n, exits) for s in body[:-1] for n in ast.walk(s))


def ends(block: Sequence[ast.stmt]) -> bool:
    """True only where it is plain that the block cannot run off its end."""
    match block[-1] if block else None:
        case ast.If(body=body, orelse=orelse):
            return ends(body) and ends(orelse)
        case ast.Try(body=body, handlers=handlers, orelse=orelse):
            return (ends(body) or ends(orelse)) and all(ends(each.body) for each in handlers)
        case last:
            return isinstance(last, ast.Raise | ast.Return)


def is_blank(node: ast.expr | None) -> bool:
    """True of `[]`, `list()`, "No rows found" and the like."""
    match node:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]):
            return True
        case ast.Call(func=ast.Name(id="list" | "dict" | "set" | "tuple"), args=[], keywords=[]):
            return True
        case ast.Call(func=ast.Attribute(attr="dumps"), args=[inner, *_]):
            return is_blank(inner)
        case ast.Dict(keys=keys, values=values):
            names = [key.value for key in keys if isinstance(key, ast.Constant)]
            return any(map(is_blank, values)) and not any(names_error(str(n)) for n in names)
        case ast.Constant(value=str(text)):
            return text in ("[]", "{}") or claims_absence(text)
        case ast.JoinedStr(values=parts):
            return claims_absence(
                "".join(str(p.value) if type(p) is ast.Constant else "{}" for p in parts)
            )
    return False
