"""One function as a libcst tree, and where its nodes are in the file."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import libcst as cst
from libcst.metadata import CodePosition, CodeRange, MetadataWrapper, PositionProvider

from emptyhanded.lint.index.model import Function
from emptyhanded.lint.names import vocabulary
from emptyhanded.lint.source.cst import children, walk
from emptyhanded.lint.source.nesting import refuse_deep
from emptyhanded.lint.source.parse import without_warnings
from emptyhanded.lint.source.text import MAX_DEPTH, Position, Source, Span, UncheckedError

# Statements that Python's own parser has one for one, in the same order.
_NAMED_ALIKE = vocabulary(
    "If Try ExceptHandler With For While Return Raise Assign AugAssign AnnAssign Expr Pass Break "
    "Continue"
)
_TWINS: dict[type, type] = {getattr(ast, name): getattr(cst, name) for name in _NAMED_ALIKE}
_TWINS |= {ast.AsyncWith: cst.With, ast.AsyncFor: cst.For}
_STATEMENT_LIKE = frozenset(
    {
        *_TWINS.values(),
        *(cst.IndentedBlock, cst.SimpleStatementLine, cst.SimpleStatementSuite, cst.Else),
        *(cst.Finally, cst.FunctionDef, cst.ClassDef, cst.Match, cst.MatchCase),
    }
)
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


class Fragment:
    """One function, parsed by libcst apart from the rest of its file."""

    def __init__(self, source: Source, function: Function) -> None:
        first = function.first_line
        while function.decorators and not source.lines[first - 1].lstrip().startswith("@"):
            first -= 1  # A bracketed decorator starts above its expression.
        lines = source.lines[first - 1 : function.last_line]
        is_indented = lines[0].rpartition("\f")[2].startswith((" ", "\t"))
        self._lines = ["if True:", *lines] if is_indented else lines
        self._source = source
        self._def_line = function.line
        self._shift = first - 1 - is_indented
        # libcst refuses an indented line that holds only a backslash.
        text = (
            "\n".join("" if line.strip() == "\\" else line for line in self._abridged(function))
            + "\n"
        )
        try:
            if text.count('"') + text.count("'") > 2 * MAX_DEPTH:
                refuse_deep(text)  # Adjacent strings nest in libcst, but not in the index's tree.
            self._module = cst.parse_module(text)
        except UncheckedError as error:
            raise UncheckedError(str(error), error.position.line + self._shift) from error
        except (cst.ParserSyntaxError, cst.CSTValidationError) as error:
            reason = f"libcst cannot parse `{function.name}`"
            raise UncheckedError(reason, function.line) from error
        self.node = next(n for n in walk(self._module) if type(n) is cst.FunctionDef)

    def _abridged(self, function: Function) -> list[str]:
        """Keep only the names in a long signature: the rest takes a seventh of libcst's time."""
        lines, (body, column) = self._lines, function.body_start
        start, end = function.line - self._shift - 1, body - self._shift - 1
        head = re.match(r"\s*(async +)?def +\w+", lines[start])
        if not head or end - start < 3 or lines[end][:column].strip():
            return lines
        returns = f" -> {function.annotation}" if function.annotation else ""
        signature = f"{head[0]}({', '.join(function.parameters)}){returns}:"
        return [*lines[:start], signature, *[""] * (end - start - 1), *lines[end:]]

    def code(self, node: cst.CSTNode) -> str:
        return self._module.code_for_node(node)

    def span(self, node: cst.CSTNode) -> Span:
        """Return where the node is in the whole file, without any brackets around it."""
        if node is self.node.name and (name := self._name_span()):
            return name
        return self._quick_span(node) or self._exact_span(node)

    def _quick_span(self, node: cst.CSTNode) -> Span | None:
        """Ask Python's parser, which places statements ten times as fast as libcst does."""
        if type(node) is cst.SimpleStatementLine or type(node) is cst.IndentedBlock:
            first, last = self._quick_span(node.body[0]), self._quick_span(node.body[-1])
            return first and last and Span(first.start, last.end)
        twin = self._twins.get(node) if type(node) in _TWINS.values() else None
        if twin is None or ";" in self._lines[twin.end_lineno - 1]:
            return None  # They differ on whose a final semicolon is.
        start = self._source.position(twin.lineno + self._shift, twin.col_offset)
        return Span(
            start, self._source.position(twin.end_lineno + self._shift, twin.end_col_offset)
        )

    @cached_property
    def _twins(self) -> dict[cst.CSTNode, Any]:
        try:
            with without_warnings():
                pending: list[Any] = [ast.parse("\n".join(self._lines))]
        except SyntaxError:  # It is newer syntax, which libcst then places.
            return {}
        theirs, ours = defaultdict(list), defaultdict(list)
        while pending:
            node = pending.pop()
            theirs[_TWINS.get(type(node))].append(node)
            pending += reversed([part for name in _BLOCKS for part in getattr(node, name, ())])
        pending.append(self._module)
        while pending:
            node = pending.pop()
            ours[type(node)].append(node)
            pending += reversed([part for part in children(node) if type(part) in _STATEMENT_LIKE])
        kinds = set(_TWINS.values())
        if any(len(ours[kind]) != len(theirs[kind]) for kind in kinds):
            return {}
        return {n: twin for kind in kinds for n, twin in zip(ours[kind], theirs[kind], strict=True)}

    def _exact_span(self, node: cst.CSTNode) -> Span:
        found = self._ranges[node]
        start = real_position(found.start, self._printed, self._lines, is_end=False)
        end = real_position(found.end, self._printed, self._lines, is_end=True)
        return Span(*(Position(line + self._shift, column) for line, column in (start, end)))

    def _name_span(self) -> Span | None:
        """Most tools need no other position, and working them all out is slow."""
        line = self._def_line
        found = re.search(r"\bdef\s+(\w+)", self._lines[line - self._shift - 1])
        return found and Span(Position(line, found.start(1)), Position(line, found.end(1)))

    @cached_property
    def _ranges(self) -> Mapping[cst.CSTNode, CodeRange]:
        return MetadataWrapper(self._module, unsafe_skip_copy=True).resolve(PositionProvider)

    @cached_property
    def _printed(self) -> list[str]:
        is_at_risk = any("\f" in line or " :" in line or "\\" in line for line in self._lines)
        return self._module.code.split("\n") if is_at_risk else self._lines


def real_position(
    at: CodePosition, printed: Sequence[str], real: Sequence[str], *, is_end: bool
) -> Position:
    """Correct a position, which libcst takes from its own printing: that drops some spaces."""
    if at.line > len(real):
        return Position(len(real), len(real[-1]))
    line = real[at.line - 1]
    if printed[at.line - 1] == line:
        return Position(at.line, at.column)
    before = len("".join(printed[at.line - 1][: at.column].split()))
    marks = [column for column, character in enumerate(line) if not character.isspace()]
    if is_end:
        return Position(at.line, marks[before - 1] + 1 if 0 < before <= len(marks) else 0)
    return Position(at.line, marks[before] if before < len(marks) else len(line))
