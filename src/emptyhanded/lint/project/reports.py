"""Findings and reports in a form that suits JSON, for the cache."""

from typing import Any

from emptyhanded.lint.facts import FunctionReport
from emptyhanded.lint.findings import Edit, Finding, Rewrite
from emptyhanded.lint.source.text import Position, Span


def pack_report(report: FunctionReport) -> list[Any]:
    findings = [
        [f.code, f.message, f.span, f.function, f.rewrite, f.gives, f.is_latent, f.is_suppressed]
        for f in report.findings
    ]
    return [findings, report.wrap, report.gives, report.collapsed]


def unpack_report(packed: list[Any]) -> FunctionReport:
    findings, wrap, *rest = packed
    return FunctionReport(list(map(_finding, findings)), wrap and _rewrite(wrap), *rest)


def _finding(row: list[Any]) -> Finding:
    code, message, span, function, rewrite, *rest = row
    return Finding(code, message, _span(span), function, rewrite and _rewrite(rewrite), *rest)


def _rewrite(row: list[Any]) -> Rewrite:
    advice, edits, *rest = row
    return Rewrite(advice, tuple(Edit(_span(span), content) for span, content in edits), *rest)


def _span(row: list[list[int]]) -> Span:
    return Span(Position(*row[0]), Position(*row[1]))
