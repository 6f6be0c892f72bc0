"""Shapes of code that the index recognises without the flow analysis."""

import ast
from collections.abc import Sequence

from emptyhanded.knowledge.phrases import find_absence
from emptyhanded.lint.index.effects import is_logging
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.names import names_raising

_MOST_TEMPLATES = 3
_LONGEST_TEMPLATE = 12  # In lines.


def always_raises(body: Sequence[ast.stmt]) -> bool:
    """True only of the plain cases: the block ends by raising, and has no other way out."""
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        ends = always_raises(last.body) and always_raises(last.orelse)
    else:
        ends = isinstance(last, ast.Raise)
    exits = (ast.Return, ast.Continue, ast.Break)
    return ends and not any(isinstance(n, exits) for s in body[:-1] for n in ast.walk(s))


def raising_flags(arguments: ast.arguments) -> list[str]:
    """Return the parameters, such as `reraise=True`, that make it raise unless told not to."""
    positional = zip(reversed(arguments.args), reversed(arguments.defaults), strict=False)
    defaults = [*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)]
    is_on = (each.arg for each, default in defaults if getattr(default, "value", None) is True)
    return list(filter(names_raising, is_on))


def templates(returns: Sequence[ast.Return]) -> list[str]:
    """Return the code of each result of a helper such as `empty_page(query)`.

    The analysis evaluates them at each call, so they are kept only if short and mostly literal.
    """
    values = [each.value for each in returns]
    if len(values) > _MOST_TEMPLATES or not all(map(_is_written_out, values)):
        return []
    return [ast.unparse(value) for value in values if value]


def _is_written_out(node: ast.expr | None) -> bool:
    if node is None or (node.end_lineno or 0) - node.lineno >= _LONGEST_TEMPLATE:
        return False
    match node:
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts):
            return not parts or any(map(_is_written_out, parts))
        case ast.Call(func=ast.Name(id=name), args=[], keywords=[]):
            return name[0].isupper() or name in ("list", "dict", "set", "tuple")
        case ast.Call(func=ast.Name() | ast.Attribute(attr="dumps")):
            return any(map(_is_written_out, [*node.args, *(each.value for each in node.keywords)]))
        case ast.JoinedStr(values=parts):
            return any(map(_is_written_out, parts[:2]))
        case ast.Constant(value=str(text)):
            return text in ("[]", "{}") or bool(find_absence(text + "x"))
    return False


def suppressed_by(function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    """Return the exceptions that an `__exit__`, or a generator around its `yield`, drops."""
    if function.name in ("__exit__", "__aexit__"):
        last = function.body[-1]
        drops = type(last) is ast.Return and getattr(last.value, "value", None) is True
        return ["Exception"] if drops else []
    return [
        dotted_name(each) if each else "Exception"
        for node in ast.walk(function)
        if type(node) is ast.Try
        and any(type(n) is ast.Yield for s in node.body for n in ast.walk(s))
        for handler in node.handlers
        if not any(type(n) is ast.Raise for n in ast.walk(handler)) and not _keeps_error(handler)
        for each in getattr(handler.type, "elts", [handler.type])
    ]


def _keeps_error(handler: ast.ExceptHandler) -> bool:
    """Whether it does more than log, as when it stores the error or converts it."""
    calls = (getattr(statement, "value", None) for statement in handler.body)
    names = [dotted_name(each.func) if type(each) is ast.Call else "" for each in calls if each]
    return not all(map(is_logging, names))
