"""The probe's results, and their two plain forms: text and JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, get_args

from emptyhanded._text import printable
from emptyhanded.cli.probe import summary
from emptyhanded.cli.probe.findings import LintComparison
from emptyhanded.cli.probe.table import styled, table
from emptyhanded.faults.probe.rows import Row, Run, Verdict

SCHEMA_VERSION = 1


@dataclass(frozen=True)
class Report:
    target: str
    runs: list[Run]
    comparison: LintComparison | None
    min_measured: float | None

    @property
    def rows(self) -> list[Row]:
        return [row for run in self.runs for row in run.rows]

    @property
    def warning(self) -> str | None:
        return summary.warning(self.runs, self.min_measured)

    @property
    def shortfall(self) -> str | None:
        return summary.shortfall(self.runs, self.min_measured)


def as_json(report: Report) -> str:
    counts = Counter(row.verdict for row in report.rows)
    comparison = report.comparison
    data = {
        "schema_version": SCHEMA_VERSION,
        "target": report.target,
        "warning": report.warning,
        "results": [_result(run, row, comparison) for run in report.runs for row in run.rows],
        "summary": {verdict: counts[verdict] for verdict in get_args(Verdict)},
        "findings": comparison and [asdict(finding) for finding in comparison.findings],
        "targets": [
            {
                "target": run.plan.target,
                "tools": len(run.tools()),
                "tried": len(run.tried),
                "measured": len(run.measured),
                "isolation": run.isolation,
                "problem": run.problem,
            }
            for run in report.runs
        ],
    }
    return json.dumps(data, indent=2) + "\n"


def _result(run: Run, row: Row, comparison: LintComparison | None) -> dict[str, Any]:
    hidden: Any = {"other_drops": True, "handled_at": True, "location": {"nearby_rows"}}
    return row.model_dump(exclude=hidden) | {
        "target": run.plan.target,
        "check": comparison and comparison.status(row),
        "rerun": summary.rerun_command(run.plan, [row]),
    }


def as_text(report: Report) -> str:
    sections: list[Iterable[str]] = []
    if report.warning:
        sections.append([styled(report.warning, "swallowed" if report.shortfall else "masked")])
    for run in report.runs:
        if len(report.runs) > 1:
            sections.append([styled(printable(f"== {run.plan.target}"), "bold")])
        sections += [table(run.rows), *_swallows(run, report.comparison), _notes(run)]
        sections.append(map(printable, _totals(run)))
    sections[-1] = [
        *sections[-1],
        *map(printable, summary.beside_check(report.rows, report.comparison)),
    ]
    return "\n\n".join(text for lines in sections if (text := "\n".join(lines))) + "\n"


def _totals(run: Run) -> list[str]:
    return "\n".join(filter(None, [run.isolation, *summary.totals(run)])).split("\n")


def _swallows(run: Run, comparison: LintComparison | None) -> Iterator[list[str]]:
    for made_up in (False, True):
        groups = summary.swallows(run, made_up=made_up)
        if groups and made_up:
            yield [styled(f"{summary.MADE_UP_HEADING}:", "bold")]
        for group in groups:
            verb = styled("swallowed", "masked" if group[0].caught else "swallowed")
            heading = f"{styled(printable(group[0].tool), 'bold')} {verb} {summary.deed(group)}"
            details = summary.details(run.plan, group, comparison)
            yield [heading, *(printable(f"  {key:<11}  {text}") for key, text in details)]


def _notes(run: Run) -> Iterator[str]:
    for verdict, tools, note in summary.notes(run):
        yield f"{styled(verdict, verdict)}: {printable(', '.join(tools))}"
        yield printable(f"  {note}")
