"""The screen's reading of tests: which way does a failed reply send this one?"""

import ast

from emptyhanded.lint.words import BAD_STATUSES, ERROR_FIELDS, GOOD_STATUSES, SUCCESS_FIELDS

_EITHER = frozenset({True, False})


def on_failure(test: ast.expr, read: ast.expr, field: str) -> frozenset[bool]:
    """Return the outcomes that the failure can force. `read` takes the reply's `field`."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return frozenset(not outcome for outcome in on_failure(inner, read, field))
        case ast.BoolOp(values=parts):
            return on_failure(next(part for part in parts if read in ast.walk(part)), read, field)
        case ast.Compare(left=left, ops=[how], comparators=[right]) if _is_just(left, read):
            if isinstance(how, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                return _EITHER
            is_negated = isinstance(how, ast.NotEq | ast.NotIn | ast.IsNot)
            return frozenset(holds != is_negated for holds in _matches(left, right, field))
    if _is_just(test, read) and field in ERROR_FIELDS | SUCCESS_FIELDS:
        return frozenset({field in ERROR_FIELDS})
    return _EITHER


def _is_just(node: ast.expr, read: ast.expr) -> bool:
    """True of `reply.ok`, `reply["ok"]` and `reply.get("ok")`."""
    match node:
        case ast.Subscript(slice=key) | ast.Call(func=ast.Attribute(attr="get"), args=[key]):
            return read in (node, key)
    return node is read


def _matches(left: ast.expr, right: ast.expr, field: str) -> frozenset[bool]:
    """Return the outcomes of `left == right` or `left in right`."""
    if type(left) is ast.Constant:
        return frozenset({True}) if field in ERROR_FIELDS else _EITHER
    found: set[bool] = set()
    for option in getattr(right, "elts", [right]):
        match option:
            case ast.Constant(value=str(word)) if field in ("status", "code"):
                word = word.lower()
                found |= {word in BAD_STATUSES} if word in GOOD_STATUSES | BAD_STATUSES else set()
            case ast.Constant(value=int(code)) if code is not False and code in (
                0,
                *range(200, 300),
            ):
                found.add(False)
            case ast.Attribute(value=ast.Name(id=owner)) if (
                owner[0].isupper() and option.attr.islower()
            ):
                pass  # Nothing is known of `Stage.paused`.
            case _:
                return _EITHER
    return frozenset(found)
