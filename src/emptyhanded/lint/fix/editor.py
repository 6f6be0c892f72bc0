"""Edits to the statements of one function."""

from collections.abc import Sequence

import libcst as cst

from emptyhanded.lint.analysis.fragment import Fragment
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.source.cst import walk
from emptyhanded.lint.source.text import Position, Source, Span


class Editor:
    def __init__(self, source: Source, fragment: Fragment) -> None:
        self.source = source
        self.fragment = fragment

    def replace(self, node: cst.CSTNode, content: str) -> Edit:
        return Edit(self.fragment.span(node), content)

    def text(self, node: cst.CSTNode) -> str:
        return self.source.slice(self.fragment.span(node))

    def indent_of(self, node: cst.CSTNode) -> str:
        return self.indent_at(self.fragment.span(node).start.line)

    def indent_at(self, number: int) -> str:
        line = self.source.lines[number - 1].rpartition("\f")[2]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def lines_before(self, line: int, lines: Sequence[str]) -> Edit:
        at = Position(line, 0)
        return Edit(Span(at, at), "".join(text + self.source.line_end(line) for text in lines))

    def lines_after(self, node: cst.CSTNode, lines: Sequence[str]) -> Edit:
        line = self.last_line(node)
        at = Position(line, len(self.source.lines[line - 1]))
        return Edit(Span(at, at), "".join(self.source.line_end(line) + text for text in lines))

    def last_line(self, node: cst.CSTNode) -> int:
        return self.fragment.span(node).end.line

    def delete_lines(self, first: int, last: int) -> Edit:
        return Edit(Span(Position(first, 0), Position(last + 1, 0)), "")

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
