"""One function as `ast` sees it. Most callers of a swallow never had to be parsed with libcst."""

import ast
from collections.abc import Iterator
from functools import cached_property

from emptyhanded.knowledge.phrases import claims_absence
from emptyhanded.lint.index.effects import Effect, Effects
from emptyhanded.lint.index.model import Call, Function, Use
from emptyhanded.lint.index.references import called_name, dotted_name
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.names import MUTATORS, names_error, vocabulary
from emptyhanded.lint.source.parse import without_warnings
from emptyhanded.lint.source.text import Source

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
PROGRESS = vocabulary("debug info warning error report_progress sleep")  # As on an MCP context.

_AWAITERS = vocabulary("wait_for run_until_complete gather shield")
_IN_PLACE = MUTATORS | vocabulary("sort reverse pop remove discard raise_for_status")


class Body:
    def __init__(self, source: Source, function: Function, resolver: Resolver) -> None:
        self.function = function
        self._effects = Effects(resolver)
        tree = parse_lines(source, function.line, function.last_line)
        found = (node for node in ast.walk(tree or ast.Pass()) if isinstance(node, DEFINITIONS))
        self.node = next(found, None)
        self.nodes = list(walk(*self.node.body)) if self.node else []

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        owners = [self.node, *self.nodes] if self.node else []
        return {child: node for node in owners for child in ast.iter_child_nodes(node)}

    @cached_property
    def _calls(self) -> dict[tuple[int, int, str], Call]:
        calls = (call for call in self.function.calls if call.use is not Use.HANDED)
        return {(call.line, call.offset, call.reference): call for call in calls}

    def io_in(self, *roots: ast.AST) -> list[ast.Call]:
        return [node for node in walk(*roots) if isinstance(node, ast.Call) and self.does_io(node)]

    def does_io(self, node: ast.Call) -> bool:
        reference = dotted_name(node.func)
        if called_name(node) in PROGRESS | _AWAITERS or reference == "asyncio.run":
            return False
        call = self._calls.get((node.lineno, node.col_offset, reference), Call(reference, 0, 0))
        return self._effects.of_call(self.function, call) >= Effect.LIKELY

    def statements_at(self, line: int) -> list[ast.stmt]:
        """Return those that start on the line, or else the innermost one around it."""
        statements = [node for node in self.nodes if isinstance(node, ast.stmt)]
        around = [node for node in statements if node.lineno < line <= (node.end_lineno or 0)]
        return [node for node in statements if node.lineno == line] or around[-1:]

    def expression_at(self, line: int, offset: int, reference: str) -> ast.expr | None:
        """Return the call by this reference, or the reference itself if it is not called."""
        for node in self.nodes:
            is_there = (
                isinstance(node, ast.expr) and node.lineno == line and node.col_offset == offset
            )
            if is_there and dotted_name(node) in (reference, f"{reference}.()"):
                assert isinstance(node, ast.expr)
                return node
        return None


def parse_lines(source: Source, first: int, last: int) -> ast.Module | None:
    """Parse whole statements, keeping their positions. None if the syntax is too new."""
    lines = source.lines[first - 1 : last]
    is_indented = lines[0].startswith((" ", "\t"))
    head = "\n" * (first - 1 - is_indented) + "if True:\n" * is_indented
    try:
        with without_warnings():
            return ast.parse(head + "\n".join(lines))
    except SyntaxError:  # noqa: EH106 - a call that cannot be found is a doubt
        return None


def walk(*roots: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes from the top down, but none from a nested definition."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        if not isinstance(node, DEFINITIONS):
            yield node
            stack += reversed(list(ast.iter_child_nodes(node)))


def names_in(*roots: ast.AST) -> set[str]:
    return {node.id for node in walk(*roots) if isinstance(node, ast.Name)}


def filled_in(*roots: ast.AST) -> set[str]:
    """Return the variables that are assigned, added to, or given an item."""
    return {root_name(node) for node in walk(*roots) if is_store(node) or is_in_place(node)}


def root_name(node: ast.AST) -> str:
    return dotted_name(node).partition(".")[0]


def is_store(node: ast.AST) -> bool:
    is_place = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
    return is_place and not isinstance(getattr(node, "ctx", None), ast.Load)


def is_in_place(node: ast.AST) -> bool:
    """True of `rows.append(row)` and the like."""
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return is_method and dotted_name(node).split(".")[-2] in _IN_PLACE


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
