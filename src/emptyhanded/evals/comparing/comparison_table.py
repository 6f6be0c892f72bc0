"""Runs side by side, as text, Markdown or JSON."""

import dataclasses
import json
from collections.abc import Callable, Iterator

from emptyhanded._terminal import columns, paint
from emptyhanded.evals.comparing.comparison import Row, SideBySide
from emptyhanded.evals.formats.markdown import code, table
from emptyhanded.evals.formats.text import one_line
from emptyhanded.evals.results.schema import SCHEMA_VERSION

_HEAD = ("Measure", "Run", "Rate, 95% interval", "Worse", "Better", "p")


def comparison_as(found: SideBySide, output_format: str, *, colour: bool = False) -> str:
    if output_format == "json":
        fields = {"schema_version": SCHEMA_VERSION, **dataclasses.asdict(found)}
        return json.dumps(fields, indent=2) + "\n"
    if output_format == "markdown":
        lines = [*table(_rows(found, code)), *_notes(found, code(found.runs[0]))]
        lines += [f"\n**Not to be trusted:** {code(problem)}" for problem in found.problems]
    else:
        lines = [*columns(_rows(found, one_line)), "", *_notes(found, one_line(found.runs[0]))]
        label = paint("Not to be trusted:", "bad", colour)
        lines += [f"{label} {one_line(problem, 600)}." for problem in found.problems]
    return "\n".join(lines) + "\n"


def _rows(found: SideBySide, shown: Callable[[str], str]) -> Iterator[tuple[str, ...]]:
    yield _HEAD
    for row in found.rows:
        left_out = f"; {row.rate.not_applicable:,} left out" if row.rate.not_applicable else ""
        measure = row.measure if row.run == found.runs[0] else ""
        yield (measure, shown(row.run), f"{row.rate}{left_out}", *_paired(row))


def _paired(row: Row) -> tuple[str, str, str]:
    if row.p is None:
        return "-", "-", "-"
    return f"{row.worse:,}", f"{row.better:,}", f"{row.p:.2g}"


def _notes(found: SideBySide, first: str) -> Iterator[str]:
    yield f"Worse and better count cases against {first}; p is McNemar's, exact and two-sided."
    if any(row.rate.not_applicable for row in found.rows):
        yield "A case is left out if it gave no answer that could be read, or no fault fired."
    if len(found.runs) > 2:
        yield "The best of several is partly luck: confirm it on other questions."
