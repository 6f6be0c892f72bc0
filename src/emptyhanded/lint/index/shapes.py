"""Shapes of code that the index recognises without the flow analysis."""

import ast
from collections.abc import Sequence

from emptyhanded.lint.names import claims_absence, names_error


def always_raises(body: Sequence[ast.stmt]) -> bool:
    """True only of the plain cases: the block ends by raising, and has no other way out."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        ends = always_raises(last.body) and always_raises(last.orelse)
    else:
        ends = isinstance(last, ast.Raise)
    exits = (ast.Return, ast.Continue, ast.Break)
    return ends and not any(isinstance(n, exits) for s in body[:-1] for n in ast.walk(s))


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
