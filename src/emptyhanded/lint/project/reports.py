"""Findings and reports in a form that suits JSON, for the cache."""

from typing import Any

from emptyhanded.lint.facts import Flow, FunctionReport
from emptyhanded.lint.findings import Edit, Finding, Rewrite
from emptyhanded.lint.source.text import Position, Span

_PLAIN = ("gives", "is_latent", "is_promoted", "is_suppressed")


def pack_report(report: FunctionReport) -> list[Any]:
    findings = [
        [f.code, f.message, f.span, f.function, f.rewrite, *(getattr(f, name) for name in _PLAIN)]
        for f in report.findings
    ]
    return [findings, report.wrap, report.gives, report.flows, report.is_entry_point]


def unpack_report(packed: list[Any]) -> FunctionReport:
    findings, wrap, gives, flows, is_entry_point = packed
    found, flows = list(map(_finding, findings)), [Flow(*each) for each in flows]
    return FunctionReport(found, wrap and _rewrite(wrap), gives, flows, is_entry_point)


def _finding(row: list[Any]) -> Finding:
    code, message, span, function, rewrite, *rest = row
    return Finding(code, message, _span(span), function, rewrite and _rewrite(rewrite), *rest)


def _rewrite(row: list[Any]) -> Rewrite:
    advice, edits, *rest = row
    return Rewrite(advice, tuple(Edit(_span(span), content) for span, content in edits), *rest)


def _span(row: list[list[int]]) -> Span:
    return Span(Position(*row[0]), Position(*row[1]))
