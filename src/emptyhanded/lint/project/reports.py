"""A file's report as JSON, to pass between processes and to cache."""

import json
from typing import Any

from emptyhanded.lint.engine import FileReport
from emptyhanded.lint.findings import Edit, Finding, Rewrite
from emptyhanded.lint.source import Position, Span


def pack_report(report: FileReport) -> str:
    lists = [list(map(_finding_row, each)) for each in (report.findings, report.none_on_failure)]
    return json.dumps(
        [*lists, list(report.wraps.items()), sorted(report.shallow)], separators=(",", ":")
    )


def unpack_report(packed: str) -> FileReport:
    findings, nones, wraps, shallow = json.loads(packed)
    return FileReport(
        list(map(_finding, findings)),
        list(map(_finding, nones)),
        {number: _rewrite(row) for number, row in wraps},
        set(shallow),
    )


def _finding_row(f: Finding) -> list[object]:
    return [f.code, f.message, f.span, f.function, f.rewrite, f.is_suppressed]


def _finding(row: list[Any]) -> Finding:
    code, message, span, function, rewrite, is_suppressed = row
    rewrite = rewrite and _rewrite(rewrite)
    return Finding(code, message, _span(span), function, rewrite, is_suppressed=is_suppressed)


def _rewrite(row: list[Any]) -> Rewrite:
    advice, edits, *rest = row
    return Rewrite(advice, tuple(Edit(_span(span), content) for span, content in edits), *rest)


def _span(row: list[list[int]]) -> Span:
    return Span(Position(*row[0]), Position(*row[1]))
