"""Which functions are worth parsing with libcst. It may pass too many, but never too few."""

import ast
from collections.abc import Sequence

from emptyhanded.lint.index.references import last_name, spell
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.words import (
    claims_absence,
    is_status_field,
    names_error,
    vocabulary,
)

_NEVER_OPERATIONAL = vocabulary("ImportError ModuleNotFoundError")
# A reply from one of these can be an unchecked failure, with no test to show for it.
_UNCHECKED_READS = vocabulary("json loads stdout communicate getoutput popen gather suppress")


def mark(function: Function, nodes: Sequence[ast.AST]) -> None:
    gives_value = function.is_generator or any(type(n) is ast.Return and n.value for n in nodes)
    function.may_drop_failure = gives_value and any(map(_may_drop_failure, nodes))
    function.tests_results = gives_value and any(type(n) in (ast.If, ast.IfExp) for n in nodes)


def _may_drop_failure(node: ast.AST) -> bool:
    if type(node) is ast.ExceptHandler:
        is_optional_import = node.type is not None and spell(node.type) in _NEVER_OPERATIONAL
        return not (is_optional_import or always_raises(node.body))
    if type(node) is ast.Attribute:
        return node.attr in _UNCHECKED_READS or is_status_field(node.attr)
    if type(node) is ast.Constant:
        return type(node.value) is str and node.value.isidentifier() and is_status_field(node.value)
    if type(node) is ast.With:
        return any(spell(item.context_expr).endswith("()") for item in node.items)
    if type(node) is ast.Call:
        return last_name(spell(node.func)) in ("isinstance", *_UNCHECKED_READS)
    return bool(getattr(node, "finalbody", None))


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
