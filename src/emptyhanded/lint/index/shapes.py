"""Shapes of code that the index recognises without the flow analysis."""

import ast
from collections.abc import Sequence

from emptyhanded.lint.index.nodes import Nodes
from emptyhanded.lint.words import claims_absence, names_error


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
