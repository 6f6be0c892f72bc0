"""A gate's result, and that result as text, Markdown or JSON."""

import dataclasses
import json
from dataclasses import dataclass, field

from emptyhanded._terminal import columns, paint
from emptyhanded.evals.formats.markdown import code, table
from emptyhanded.evals.formats.text import one_line
from emptyhanded.evals.results.schema import SCHEMA_VERSION
from emptyhanded.evals.results.summary import Metric

_HEAD = ("Metric", "Baseline", "Candidate", "Worse", "Better", "p")


@dataclass(frozen=True)
class Comparison:
    """One metric, paired case by case.

    Attributes:
        tested: A significant regression of this metric fails the gate.
        room: How many cases did well in the baseline, and so could get worse.
        lost: Cases that were measured in the baseline and no longer are.
    """

    baseline: Metric
    candidate: Metric
    tested: bool
    pairs: int
    room: int
    worse: list[str]
    better: list[str]
    p: float | None
    lost: list[str]
    gained: list[str]


@dataclass(frozen=True)
class Reason:
    code: str
    message: str


@dataclass(frozen=True)
class GateResult:
    """`reasons` says why the gate failed, and is empty if it passed."""

    suite: str
    alpha: float
    reasons: list[Reason]
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __str__(self) -> str:
        return gate_as(self, "text")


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
