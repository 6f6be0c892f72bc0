"""Running the rules on a file's candidate functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import libcst as cst

from emptyhanded.lint.findings import Finding, Rewrite, unchecked
from emptyhanded.lint.flow.analysis import Analysis
from emptyhanded.lint.flow.context import Context
from emptyhanded.lint.flow.outcomes import Outcome
from emptyhanded.lint.flow.writes import forget_writes
from emptyhanded.lint.fragment import Fragment
from emptyhanded.lint.index.effects import Effects
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Risk
from emptyhanded.lint.index.tools import wrapper_position
from emptyhanded.lint.rewrites import raising, wrapping
from emptyhanded.lint.rewrites.editor import Editor
from emptyhanded.lint.rules import CHECKS
from emptyhanded.lint.rules.subject import Report, Subject
from emptyhanded.lint.source import Position, Source, Span, UncheckedError

if TYPE_CHECKING:
    from emptyhanded.lint.engine import Brief, FileReport

_MAX_HELPER_DEPTH = 20
_SEPARATE_ERR = Rewrite(
    'Put `if result.status == "error": ...` first',
    by_hand="only you know what this caller should do on a failure",
)


def inspect(
    source: Source,
    candidates: Sequence[Function],
    callers: Sequence[Function],
    resolver: Resolver,
    brief: Brief,
    report: FileReport,
    *,
    rewrites: bool,
    opt_in: bool,
) -> None:
    """Add the candidates' findings to `report`. The `callers` show what becomes of their Nones."""
    analyses = _Analyses(source, resolver, brief, opt_in=opt_in)
    analysed = [analysis for function in candidates if (analysis := analyses.of(function))]
    witnesses = filter(None, map(analyses.of, (*candidates, *callers)))
    collapsed = {helper for analysis in witnesses for helper in analysis.collapsed}
    report.findings += map(unchecked, analyses.errors[:1])
    for analysis in analysed:
        function = analysis.function
        position = wrapper_position(function, resolver)
        wrapper = None if position is None else analysis.fragment.node.decorators[position]
        tool = brief.tools.get(function.number)
        subject = Subject(analysis, tool, wrapper, function in collapsed)
        editor = Editor(source, analysis.fragment)
        _run_rules(subject, editor, report, rewrites=rewrites)
    forget_writes()


def _run_rules(subject: Subject, editor: Editor, report: FileReport, *, rewrites: bool) -> None:
    number = subject.analysis.function.number
    if subject.tool is not None and rewrites:
        report.wraps[number] = wrapping.rewrite(subject, editor)

    def rewrite(code: str, reported: Report) -> Rewrite:
        if reported.failure is not None:
            return raising.rewrite(reported.failure, subject.analysis, editor)
        if code == "EH203":
            return wrapping.with_is_empty(subject, reported.node, editor)
        return report.wraps[number] if code.startswith("EH2") else _SEPARATE_ERR

    def finding(code: str, reported: Report) -> Finding:
        span = _heading(reported.node, editor.fragment, editor.source)
        mending = rewrite(code, reported) if rewrites else None
        return Finding(code, reported.message, span, number, mending)

    for code, check in CHECKS.items():
        report.findings += [finding(code, reported) for reported in check(subject)]
    for failure in subject.failures(Outcome.FALSY) if rewrites else ():
        if failure.returns_none:
            reported = Report(failure.node, f"{subject.cause(failure)} becomes `None`", failure)
            report.none_on_failure.append(finding("EH106", reported))


class _Analyses:
    def __init__(self, source: Source, resolver: Resolver, brief: Brief, *, opt_in: bool) -> None:
        self._opt_in = opt_in
        self._brief = brief
        self.errors: list[UncheckedError] = []
        self._source = source
        self._resolver = resolver
        self._effects = Effects(resolver)
        self._done: dict[Function, Analysis | None] = {}
        self._depth = 0

    def of(self, function: Function) -> Analysis | None:
        if function not in self._done:
            self._done[function] = None  # A function that calls itself learns nothing from that.
            self._depth += 1
            try:
                results = self._brief.result_calls.get(function.number, frozenset())
                context = Context(
                    function, self._resolver, self._effects, self._brief.conventions, results
                )
                analysis = Analysis(Fragment(self._source, function), context)
                may_matter = function.risk is Risk.EMPTY or function.may_fail_with_none or results
                if self._opt_in or may_matter:
                    analysis.follow_failures(self._fails_with_none)
                self._done[function] = analysis
            except UncheckedError as error:
                self.errors.append(error)
            finally:
                self._depth -= 1
        return self._done[function]

    def _fails_with_none(self, helper: Function) -> bool:
        if not helper.may_fail_with_none or self._depth > _MAX_HELPER_DEPTH:
            return False
        analysis = self.of(helper)
        return analysis is not None and any(each.returns_none for each in analysis.failures)


def _heading(node: cst.CSTNode, fragment: Fragment, source: Source) -> Span:
    """Return the span to underline: of a compound statement, only its first line."""
    start, end = fragment.span(node)
    if not isinstance(node, cst.BaseExpression) or end.line > start.line:
        line = source.lines[start.line - 1]
        body = getattr(node, "body", None)
        if isinstance(body, cst.SimpleStatementSuite) and body.body:
            line = line[: max(fragment.span(body.body[0]).start.column, start.column)]
        elif isinstance(body, cst.IndentedBlock) and body.header.comment:
            line = line.removesuffix(body.header.comment.value)
        end = Position(start.line, len(line.rstrip()))
    return Span(start, end)
