"""A gate's result as text, Markdown or JSON."""

import dataclasses
import json

from emptyhanded._terminal import columns, paint
from emptyhanded.evals.gating import GateResult
from emptyhanded.evals.report import SCHEMA_VERSION
from emptyhanded.evals.reports.markdown import code, table
from emptyhanded.evals.reports.text import one_line

_HEAD = ("Metric", "Baseline", "Candidate", "Worse", "Better", "p")


def gate_as(result: GateResult, output_format: str, *, colour: bool = False) -> str:
    if output_format == "json":
        fields = {"schema_version": SCHEMA_VERSION, "passed": result.passed}
        return json.dumps(fields | dataclasses.asdict(result), indent=2) + "\n"
    rows = [
        (
            name,
            str(each.baseline),
            str(each.candidate),
            f"{len(each.worse):,}" if each.pairs else "-",
            f"{len(each.better):,}" if each.pairs else "-",
            "not gated" if not each.tested else "-" if each.p is None else f"{each.p:.2g}",
        )
        for name, each in result.comparisons.items()
    ]
    verdict = "Gate passed" if result.passed else "Gate failed"
    if output_format == "markdown":
        lines = [f"## {verdict}: {code(result.suite)}", ""]
        lines += [f"- **{each.code}:** {code(each.message)}" for each in result.reasons]
        lines += (
            ["", *table([_HEAD, *((code(name), *rest) for name, *rest in rows)])] if rows else []
        )
        lines += [f"- {code(note)}" for note in result.notes]
    else:
        lines = [*columns([_HEAD, *rows], "  "), ""] if rows else []
        lines += [f"Note: {one_line(note, 600)}" for note in result.notes]
        lines.append(paint(verdict, "good" if result.passed else "bad", colour))
        lines += [f"  {each.code}: {one_line(each.message, 600)}" for each in result.reasons]
    return "\n".join(lines) + "\n"
