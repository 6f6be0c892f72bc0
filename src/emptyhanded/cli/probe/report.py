"""What `emptyhanded probe` prints: the table and the swallows, or JSON."""

import json
import linecache
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from emptyhanded._text import counted, printable
from emptyhanded.cli.places import shown_path
from emptyhanded.cli.probe.findings import LintComparison
from emptyhanded.cli.probe.table import styled, table
from emptyhanded.faults.probe.rows import Plan, Row, Verdict
from emptyhanded.faults.tracing.blame import Location
from emptyhanded.runtime.scrub import scrub

SCHEMA_VERSION = 1

_TEXT_SHOWN = 200


def print_json(plan: Plan, rows: list[Row], comparison: LintComparison | None) -> None:
    counts = Counter(row.verdict for row in rows)
    report = {
        "schema_version": SCHEMA_VERSION,
        "target": plan.target,
        "results": [_result(plan, row, comparison) for row in rows],
        "summary": {verdict: counts[verdict] for verdict in get_args(Verdict)},
        "findings": comparison and [asdict(finding) for finding in comparison.findings],
    }
    print(json.dumps(report, indent=2))


def _result(plan: Plan, row: Row, comparison: LintComparison | None) -> dict[str, Any]:
    result = row.model_dump(exclude={"other_drops": True, "location": {"nearby_rows"}})
    return result | {
        "check": comparison and comparison.status(row),
        "rerun": rerun_command(plan, [row]),
    }


def rerun_command(plan: Plan, rows: list[Row]) -> str:
    """The command for these rows, which are of one tool, alone."""
    tool = rows[0].tool
    words = ["emptyhanded", "probe", plan.target, "--tool", tool]
    faults = [row.fault for row in rows if row.fault]
    if named := [fault for fault in faults if fault != "exception"]:
        words += ["--fault", ",".join(named)]
    for function, error in plan.raising.items() if "exception" in faults else ():
        words += ["--raise", f"{function}={error}"]
    for name, value in plan.arguments.items():
        if name.rpartition(".")[0] in ("", tool):
            words += ["--arg", scrub(f"{name}={value}")]
    for host in plan.allow:
        words += ["--allow-host", host]
    defaults = Plan(target=plan.target)
    for option in ("context", "host", "let_through", "nth", "once", "timeout"):
        if (value := getattr(plan, option)) != getattr(defaults, option):
            words += [f"--{option.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)


def print_text(plan: Plan, rows: list[Row], comparison: LintComparison | None) -> None:
    sections: list[Iterable[str]] = [table(rows), *_swallows(plan, rows, comparison), _notes(rows)]
    sections.append(
        [*_summary(plan, rows), *(_check_summary(rows, comparison) if comparison else ())]
    )
    print("\n\n".join(text for lines in sections if (text := "\n".join(lines))))


def _swallows(
    plan: Plan, rows: list[Row], comparison: LintComparison | None
) -> Iterator[list[str]]:
    """A paragraph for each tool, with an entry for each line that dropped a failure."""
    by_tool: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.verdict == "swallowed":
            by_tool[row.tool].append(row)
    for tool, swallowed in by_tool.items():
        lines = []
        for place in dict.fromkeys(_place(row.location) for row in swallowed):
            group = [row for row in swallowed if _place(row.location) == place]
            faults = ", ".join(str(row.fault) for row in group)
            lines.append(f"{styled(tool, 'bold')} {styled('swallowed', 'swallowed')} {faults}")
            lines += [
                printable(f"  {key:<11}  {text}") for key, text in _details(group[0], comparison)
            ]
        yield [*lines, printable(f"  {'rerun':<11}  {rerun_command(plan, swallowed)}")]


def _details(row: Row, comparison: LintComparison | None) -> Iterator[tuple[str, str]]:
    if (where := row.location) and where.traced:
        yield "dropped at", f"{_place(where)}, in {where.function}"
        if source := linecache.getline(where.filename, where.row).strip():
            yield "", _short(scrub(source))
    else:
        yield "dropped at", f"a line that was not traced; the tool is at {_place(where)}"
    yield "model reads", _short(row.model_text)
    if comparison:
        found = ", ".join(
            f"{each.code} at {shown_path(Path(each.filename))}:{each.row}"
            + (" (hidden by noqa or settings)" if each.suppressed else "")
            for each in comparison.confirmed(row)
        )
        otherwise = "missed this" if comparison.status(row) == "missed" else "could not be compared"
        yield "check", f"confirmed {found}" if found else otherwise


def _check_summary(rows: list[Row], comparison: LintComparison) -> Iterator[str]:
    if not any(row.verdict == "swallowed" for row in rows):
        return
    confirmed = sum(bool(finding.confirmed_by) for finding in comparison.findings)
    missed = {_place(row.location) for row in rows if comparison.status(row) == "missed"}
    others = sum(not (each.confirmed_by or each.suppressed) for each in comparison.findings)
    yield (
        f"check: {counted(confirmed, 'finding')} confirmed, "
        f"{counted(len(missed), 'swallowing line')} missed"
        + (f", {counted(others, 'other finding')} in the same files unproven." if others else ".")
    )


def _place(location: Location | None) -> str:
    return (
        f"{shown_path(Path(location.filename))}:{location.row}" if location else "an unknown place"
    )


def _short(text: str | None) -> str:
    text = " ".join((text or "").split()) or "(nothing at all)"
    return text if len(text) <= _TEXT_SHOWN else text[: _TEXT_SHOWN - 1] + "…"


def _notes(rows: list[Row]) -> Iterator[str]:
    """Why rows were not measured, and what is odd about those that were."""
    groups: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in rows:
        if row.reason:
            groups[row.verdict, row.reason][row.tool] = None
        elif row.verdict == "masked":
            reason = f"the model is not told of the failure, and reads {_short(row.model_text)}"
            groups[row.verdict, reason][row.tool] = None
    for (verdict, reason), tools in sorted(groups.items(), key=lambda group: group[0][0]):
        yield f"{styled(verdict, verdict)}: {printable(', '.join(tools))}"
        yield printable(f"  {reason}")


def _summary(plan: Plan, rows: list[Row]) -> Iterator[str]:
    if not rows:
        yield printable(f"No tools were found in {plan.target}, so nothing was measured.")
        return
    counts = Counter(row.verdict for row in rows)
    tally = [f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict]]
    yield f"{counted(len(rows), 'row')}: {', '.join(tally)}."
    tools = {row.tool for row in rows}
    measured = {row.tool for row in rows if row.fired}
    swallowing = {row.tool for row in rows if row.verdict == "swallowed"}
    if not measured:
        yield styled("No fault fired, so nothing was measured.", "swallowed")
        return
    rest = f" Not measured: {counted(len(tools - measured), 'tool')}." if tools - measured else ""
    outcome = f"{len(swallowing)} of {counted(len(measured), 'tool')} measured swallowed a failure."
    yield styled(outcome, "swallowed" if swallowing else "surfaced") + rest
