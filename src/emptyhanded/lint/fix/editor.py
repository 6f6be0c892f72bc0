"""Edits to the statements of one function."""

import re
from collections.abc import Sequence

import libcst as cst

from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.imports import PRAGMA, lines_before
from emptyhanded.lint.source.cst import Statement, statements, walk
from emptyhanded.lint.source.text import Position, Source, Span

LINE_LENGTH = 88  # The default of black and ruff.


class CrowdedError(Exception):
    """There is no line to put a statement on, as after a semicolon."""


class Editor:
    def __init__(self, source: Source, fragment: Fragment) -> None:
        self.source = source
        self.fragment = fragment

    def replace(self, node: cst.CSTNode, content: str) -> Edit:
        return Edit(self.fragment.span(node), content)

    def text(self, node: cst.CSTNode) -> str:
        if type(node) is cst.Name and not node.lpar:  # Placing an expression is slow.
            return node.value
        if type(node) is cst.Attribute and not node.lpar:
            return self.fragment.code(node)
        return self.source.slice(self.fragment.span(node))

    def indent_of(self, node: cst.CSTNode) -> str:
        return self.indent_at(self.fragment.span(node).start.line)

    def indent_at(self, number: int) -> str:
        line = self.source.lines[number - 1].rpartition("\f")[2]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def lines_before(self, line: int, lines: Sequence[str]) -> Edit:
        return lines_before(self.source, line, list(lines))

    def lines_after(self, node: cst.CSTNode, lines: Sequence[str]) -> Edit:
        line = self.last_line(node)
        at = Position(line, len(self.source.lines[line - 1]))
        return Edit(Span(at, at), "".join(self.source.line_end(line) + text for text in lines))

    def last_line(self, node: cst.CSTNode) -> int:
        return self.fragment.span(node).end.line

    def delete_lines(self, first: int, last: int) -> Edit:
        return Edit(Span(Position(first, 0), Position(last + 1, 0)), "")

    def first_line(self, node: cst.CSTNode) -> int:
        return self.fragment.span(node).start.line

    @property
    def step(self) -> str:
        """One level of the function's own indentation."""
        function = self.fragment.node
        outer = self.indent_at(self.fragment.span(function.name).start.line)
        return self.indent_of(function.body.body[0]).removeprefix(outer) or "    "

    def comments(self, node: cst.CSTNode) -> list[str]:
        """Return the text of the comments on the node's lines, but none that is for a linter."""
        lines = self.source.lines[self.first_line(node) - 1 : self.last_line(node)]
        found = (re.search(r"(?:^|\s)#([^\"]*(?:\"[^\"]*\"[^\"]*)*)$", line) for line in lines)
        return [each[1].strip() for each in found if each and not PRAGMA.search(each[0])]

    def insert_before(self, node: cst.CSTNode, lines: Sequence[str]) -> Edit:
        """Put lines before a statement. One that shares its heading's line moves to its own."""
        start = self.fragment.span(node).start
        head, indent = self.source.lines[start.line - 1][: start.column], self.indent_of(node)
        if not head.strip():
            return self.lines_before(start.line, [indent + line for line in lines])
        if not head.rstrip().endswith(":"):
            raise CrowdedError
        newline = self.source.line_end(start.line) + indent + self.step
        colon = Position(start.line, len(head.rstrip()))
        return Edit(Span(colon, start), newline.join(["", *lines, ""]))

    def append_lines(self, block: cst.BaseSuite, lines: Sequence[str]) -> list[Edit]:
        last = block.body[-1]
        if isinstance(block, cst.IndentedBlock):
            return [self.lines_after(last, [self.indent_of(last) + line for line in lines])]
        indent = self.indent_of(last) + self.step
        opening = self.insert_before(statements(block)[0], [])
        return [opening, self.lines_after(last, [indent + line for line in lines])]

    def statement_around(self, node: cst.CSTNode) -> Statement:
        """Return the innermost statement that holds the node, or is it."""
        around = (each for each in walk(self.fragment.node.body) if isinstance(each, Statement))
        return next(each for each in reversed(list(around)) if node in set(walk(each)))

    def has_own_lines(self, statement: cst.CSTNode) -> bool:
        start, end = self.fragment.span(statement)
        after = self.source.lines[end.line - 1][end.column :].partition("#")[0]
        return not (self.source.lines[start.line - 1][: start.column] + after).strip()

    def fresh_name(self, wanted: str) -> str:
        """Return a name that the function does not use yet."""
        used = {
            node.value
            for node in walk(
                self.fragment.node.body, self.fragment.node.params, into_functions=True
            )
            if type(node) is cst.Name
        }
        while wanted in used:
            wanted += "_"
        return wanted

    def append(self, block: cst.BaseSuite, statement: str) -> Edit:
        last = block.body[-1]
        if isinstance(block, cst.SimpleStatementSuite):
            end = self.fragment.span(last).end
            return Edit(Span(end, end), f"; {statement}")
        return self.lines_after(last, [self.indent_of(last) + statement])

    def lift(self, owner: cst.CSTNode, first: int, moved: Sequence[cst.CSTNode]) -> list[Edit]:
        """Bring statements, and the comments from line `first` on, out to `owner`'s level."""
        outer, inner = self.indent_of(owner), self.indent_of(moved[0])
        inside_strings: set[int] = set()
        for node in walk(*moved, into_functions=True):
            is_string = type(node).__name__ in (
                "SimpleString",
                "FormattedString",
                "TemplatedString",
            )
            if is_string and "\n" in self.fragment.code(node):
                start, end = self.fragment.span(node)
                inside_strings.update(range(start.line + 1, end.line + 1))
        return [
            Edit(Span(Position(line, 0), Position(line, len(inner))), outer)
            for line in range(first, self.last_line(moved[-1]) + 1)
            if line not in inside_strings and self.source.lines[line - 1].startswith(inner)
        ]

    def unwrap(self, owner: cst.Try | cst.TryStar | cst.With | cst.Else) -> list[Edit]:
        """Remove a block's one-line heading, but not its comment, and bring its body out."""
        line = self.fragment.span(owner).start.line
        edits = [self.delete_lines(line, line), *self.lift(owner, line + 1, owner.body.body)]
        if comment := self._heading_comment(owner.body):
            edits.append(self.lines_before(line, [self.indent_of(owner) + comment]))
        return edits

    def can_unwrap(self, owner: cst.Try | cst.TryStar | cst.With | cst.Else) -> bool:
        line = self.source.lines[self.fragment.span(owner).start.line - 1]
        heading = line.removesuffix(self._heading_comment(owner.body))
        return heading.rstrip().endswith(":") and isinstance(owner.body, cst.IndentedBlock)

    @staticmethod
    def _heading_comment(block: cst.BaseSuite) -> str:
        comment = block.header.comment if isinstance(block, cst.IndentedBlock) else None
        return comment.value if comment else ""
