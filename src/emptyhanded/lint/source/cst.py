"""Reading libcst trees."""

import dataclasses
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

import libcst as cst

Statement = cst.BaseSmallStatement | cst.BaseCompoundStatement
Handler = cst.ExceptHandler | cst.ExceptStarHandler
Try = cst.Try | cst.TryStar
Loop = cst.For | cst.While

_DEFINITIONS = frozenset({cst.FunctionDef, cst.ClassDef})
_LAYOUT = ("whitespace", "leading_lines", "lines_after", "header", "footer", "trailing")
_PUNCTUATION = {
    *("lpar", "rpar", "lbracket", "rbracket", "lbrace", "rbrace"),
    *("comma", "dot", "equal", "semicolon", "colon"),
}


@cache
def _child_fields(kind: type) -> tuple[str, ...]:
    names = [field.name for field in dataclasses.fields(kind)]
    return tuple(n for n in names if n not in _PUNCTUATION and not n.startswith(_LAYOUT))


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """Like `node.children` without the layout, and many times faster."""
    found: list[cst.CSTNode] = []
    for name in _child_fields(node.__class__):
        child = getattr(node, name)
        if type(child) is tuple or type(child) is list:
            found.extend(child)
        elif child is not None and hasattr(child, "__dataclass_fields__"):
            found.append(child)
    return found


def walk(*roots: cst.CSTNode, into_functions: bool = False) -> Iterator[cst.CSTNode]:
    """Yield the nodes from the top down. A nested function is yielded, but not entered."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        yield node
        kind = type(node)
        if kind is not cst.Name and (into_functions or kind not in _DEFINITIONS):
            stack += children(node)[::-1]


def statements(block: cst.BaseSuite | cst.Else | cst.Finally | cst.If | None) -> list[Statement]:
    """Return a block's statements, with `a; b` as two and an `elif` as one."""
    if block is None:
        return []
    if type(block) is cst.If:
        return [block]
    if type(block) is cst.Else or type(block) is cst.Finally:
        return statements(block.body)
    found: list[Any] = []
    for line in cast(cst.BaseSuite, block).body:
        found += line.body if type(line) is cst.SimpleStatementLine else [line]
    return found


def dotted_name(node: cst.CSTNode | None) -> str:
    """Spell an expression as the index does."""
    if type(node) is cst.Name:
        return node.value
    if type(node) is cst.Attribute:
        return f"{dotted_name(node.value)}.{node.attr.value}"
    if type(node) is cst.Call:
        return f"{dotted_name(node.func)}.()"
    if type(node) is cst.Subscript:
        return f"{dotted_name(node.value)}.[]"
    if type(node) is cst.Await:
        return dotted_name(node.expression)
    return dotted_name(node.value) if type(node) is cst.NamedExpr else "?"


def called(*roots: cst.CSTNode) -> list[str]:
    return [dotted_name(node.func) for node in walk(*roots) if type(node) is cst.Call]


def keyword(call: cst.CSTNode, name: str) -> cst.BaseExpression | None:
    arguments = call.args if isinstance(call, cst.Call) else ()
    return next((a.value for a in arguments if a.keyword and a.keyword.value == name), None)


def elements(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Return the members of `(A, B)` or `A | B`, or the expression alone."""
    if isinstance(node, cst.Tuple | cst.List):
        return [member for element in node.elements for member in elements(element.value)]
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.BitOr):
        return elements(node.left) + elements(node.right)
    return [node]


def placeholders(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """Return the expressions that an f-string shows."""
    if type(node) is cst.ConcatenatedString:
        return placeholders(node.left) + placeholders(node.right)
    parts = node.parts if type(node) is cst.FormattedString else ()
    return [part.expression for part in parts if type(part) is cst.FormattedStringExpression]


def text_of(node: cst.CSTNode | None) -> str | None:
    """Return a string literal as it is written, with `{}` for each placeholder."""
    match node:
        case cst.SimpleString():
            return node.raw_value
        case cst.ConcatenatedString():
            return f"{text_of(node.left) or ''}{text_of(node.right) or ''}"
        case cst.FormattedString():
            parts = node.parts
            return "".join(
                p.value if isinstance(p, cst.FormattedStringText) else "{}" for p in parts
            )
    return None
