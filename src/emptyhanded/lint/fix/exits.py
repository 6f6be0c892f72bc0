"""Putting a `raise` on each way out of a block. Branches for a true absence stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import libcst as cst

from emptyhanded.lint.analysis import exception_tests
from emptyhanded.lint.analysis.outcomes import Failure
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.editor import LINE_LENGTH, Editor
from emptyhanded.lint.source.cst import Statement, statements, walk


@dataclass(frozen=True)
class Raiser:
    editor: Editor
    statement: str
    when: str = ""  # A condition, if some of what gets here is a true absence.
    leaves: bool = True  # Otherwise the statement only records the failure, for later.

    def recording(self, statement: str) -> "Raiser":
        return replace(self, statement=statement, leaves=False)

    def at(self, way_out: Statement) -> Edit:
        """Raise in place of a `return` or the like, or just before it."""
        if self.leaves and not self.when:
            return self.editor.replace(way_out, self.statement)
        return self.editor.insert_before(way_out, self.lines(self.editor.indent_of(way_out)))

    def at_end(self, block: cst.BaseSuite) -> list[Edit]:
        last = statements(block)[-1]
        if isinstance(last, cst.Return | cst.Raise):
            return []
        if isinstance(last, cst.Pass) and self.when:
            return [self._in_place_of(last)]
        if isinstance(last, cst.Pass):
            return [self.editor.replace(last, self.statement)]
        if is_filler(last):
            return [self.at(last)]
        if isinstance(last, cst.If):
            answering = exception_tests.answering_branch(last.test)
            if answering is not None:
                return replace(self, when="").in_branch(last, not answering)
        if not self.when:
            return [self.editor.append(block, self.statement)]
        return self.editor.append_lines(block, self.lines(self.editor.indent_of(last)))

    def in_branch(self, node: cst.If, branch: bool) -> list[Edit]:
        if branch:
            return self.at_end(node.body)
        if isinstance(node.orelse, cst.If):
            answering = exception_tests.answering_branch(node.orelse.test)
            return self.in_branch(node.orelse, answering is False)
        if node.orelse:
            return self.at_end(node.orelse.body)
        indent, step = self.editor.indent_of(node), self.editor.step
        heading = f"elif {self.when}:" if self.when else "else:"
        return [self.editor.lines_after(node, [indent + heading, indent + step + self.statement])]

    def lines(self, indent: str) -> list[str]:
        if not self.when:
            return [self.statement]
        step = self.editor.step
        if len(f"{indent}if {self.when}:") <= LINE_LENGTH or not self.when.startswith("not ("):
            return [f"if {self.when}:", step + self.statement]
        inner = self.when.removeprefix("not (").removesuffix(")")
        parts = [inner]
        if len(indent + step + inner) > LINE_LENGTH:
            joint = " or " if ") or (" in inner else " and "
            parts = inner.replace(joint, f"\n{joint.lstrip()}").split("\n")
        return ["if not (", *(step + part for part in parts), "):", step + self.statement]

    def _in_place_of(self, node: Statement) -> Edit:
        span, indent = self.editor.fragment.span(node), self.editor.indent_of(node)
        if span.start.column > len(indent):
            return self.at(node)
        newline = self.editor.source.line_end(span.start.line) + indent
        return Edit(span, newline.join(self.lines(indent)))


def returns_within(node: cst.CSTNode, failure: Failure) -> list[cst.Return]:
    inside = set(walk(node))
    found = (each.node for each in failure.lying_exits if each.node and each.node in inside)
    return list(dict.fromkeys(found))


def falls_out(failure: Failure, returns: Sequence[cst.Return]) -> bool:
    return any(each.node not in returns for each in failure.lying_exits)


def is_filler(statement: Statement) -> bool:
    """Whether the statement only stands in for the work that failed."""
    match statement:
        case cst.Pass() | cst.Continue() | cst.Break() | cst.Expr(value=cst.Ellipsis()):
            return True
        case cst.Assign(targets=[cst.AssignTarget(target=cst.Name())], value=value):
            return not any(isinstance(part, cst.Call | cst.Await) for part in walk(value))
    return False
