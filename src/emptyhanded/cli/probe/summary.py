"""What every output format says about a run, as plain text."""

import linecache
import os
import shlex
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from emptyhanded._text import counted
from emptyhanded.cli.places import shown_path
from emptyhanded.cli.probe.findings import Finding, LintComparison
from emptyhanded.faults.probe.rows import Plan, Row, Run, Verdict
from emptyhanded.faults.tracing.blame import Location
from emptyhanded.intercept.fault import MADE_UP_BODIES
from emptyhanded.runtime.scrub import scrub

MADE_UP_HEADING = "Under 200 replies with a made-up bad body, which this API may never send"

_TEXT_SHOWN = 200
_FEW = 0.5


def shortfall(runs: list[Run], least: float | None) -> str | None:
    """Why these runs measured too little to pass."""
    measured, tried = _counts(runs)
    if not measured:
        return "No fault fired, so nothing was measured."
    if least and measured < least * tried - 1e-9:
        return f"{_coverage(runs)} That is below --min-measured, {least:.0%}."
    return None


def warning(runs: list[Run], least: float | None) -> str | None:
    """What a reader must know before anything else."""
    measured, tried = _counts(runs)
    return shortfall(runs, least) or (_coverage(runs) if measured < _FEW * tried else None)


def _counts(runs: list[Run]) -> tuple[int, int]:
    return sum(len(run.measured) for run in runs), sum(len(run.tried) for run in runs)


def _coverage(runs: list[Run]) -> str:
    measured, tried = _counts(runs)
    return f"Only {measured} of {counted(tried, 'tool')} could be measured."


def swallows(run: Run, *, made_up: bool) -> list[list[Row]]:
    """The swallowed and the caught rows, grouped by tool and by the line that dropped them."""
    groups: defaultdict[object, list[Row]] = defaultdict(list)
    rows = [row for row in run.rows if row.verdict == "swallowed" or row.caught]
    for row in rows:
        groups[row.tool, row.caught, place(row.location)].append(row)
    return [
        group
        for group in groups.values()
        if all(row.fault in MADE_UP_BODIES for row in group) == made_up
    ]


def deed(group: list[Row]) -> str:
    faults = ", ".join(str(row.fault) for row in group)
    return f"{faults}, and watching caught it" if group[0].caught else faults


def details(
    plan: Plan, group: list[Row], comparison: LintComparison | None
) -> Iterator[tuple[str, str]]:
    row = group[0]
    if (where := row.location) and where.traced:
        yield "dropped at", f"{place(where)}, in {where.function}"
        if source := linecache.getline(where.filename, where.row).strip():
            yield "", short(scrub(source))
    elif where:
        yield "dropped at", f"a line that was not traced; the tool is at {place(where)}"
    yield "model reads", short(row.model_text)
    if row.nth > 1:
        earlier = "were real" if plan.let_through else "had stand-in replies or stayed in memory"
        yield "when", f"call {row.nth} fails; those before it {earlier}"
    if row.reason:
        yield "because", row.reason
    if comparison and where and not row.caught:
        found = ", ".join(map(_confirmation, comparison.confirmed(row)))
        otherwise = "missed this" if comparison.status(row) == "missed" else "could not be compared"
        yield "check", found or otherwise
    yield "rerun", rerun_command(plan, group)


def _confirmation(finding: Finding) -> str:
    path = Path(shown_path(Path(finding.filename)))  # A long one was given just above.
    text = f"{finding.code} at {path.name if path.is_absolute() else path}:{finding.row}"
    if finding.opt_in:
        return f"only the opt-in {text} finds it (--extend-select {finding.code})"
    return f"confirmed {text}" + (" (hidden by noqa or settings)" if finding.suppressed else "")


def notes(run: Run) -> list[tuple[str, list[str], str]]:
    """Why rows were not measured, and what is odd about those that were: verdict, tools, note."""
    groups: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in run.rows:
        if row.reason and row.verdict != "swallowed":
            groups[row.verdict, row.reason][row.tool] = None
        elif row.verdict == "masked":
            reason = f"the model is not told of the failure, and reads {short(row.model_text)}"
            groups[row.verdict, reason][row.tool] = None
    ordered = sorted(groups.items(), key=lambda group: group[0][0])
    return [(verdict, list(tools), reason) for (verdict, reason), tools in ordered]


def totals(run: Run) -> Iterator[str]:
    if run.problem:
        yield f"Not probed: {run.problem}"
        return
    if not run.rows:
        hint = "" if run.plan.launch else " For a server, try `probe -- COMMAND`."
        yield f"No tools were found in {run.plan.target}, so nothing was measured.{hint}"
        return
    counts = Counter(row.verdict for row in run.rows if row.is_tool)
    tally = [f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict]]
    yield f"{counted(counts.total(), 'row')}: {', '.join(tally)}."
    if measured := len(run.measured):
        others = len(run.tools()) - measured
        rest = f" Not measured: {counted(others, 'tool')}." if others else ""
        swallowing = len(run.tools("swallowed"))
        yield f"{swallowing} of {counted(measured, 'tool')} measured swallowed a failure.{rest}"


def beside_check(rows: list[Row], comparison: LintComparison | None) -> Iterator[str]:
    if not comparison:
        return
    findings = comparison.findings
    if any(comparison.status(row) and row.location for row in rows):
        confirmed = [each for each in findings if each.confirmed_by]
        opt_in = sum(each.opt_in for each in confirmed)
        missed = {place(row.location) for row in rows if comparison.status(row) == "missed"}
        others = sum(not (each.confirmed_by or each.suppressed) for each in findings)
        parts = [
            f"{counted(len(confirmed) - opt_in, 'finding')} confirmed",
            *([f"{opt_in} found only by an opt-in rule"] if opt_in else []),
            f"{counted(len(missed), 'swallowing line')} missed",
            *([f"{counted(others, 'other finding')} in the same files unproven"] if others else []),
        ]
        yield f"check: {', '.join(parts)}."
    for each in findings:
        if each.contradicted_by and not (each.confirmed_by or each.suppressed):
            where = f"{shown_path(Path(each.filename))}:{each.row}"
            yield (
                f"check disagrees: it reports {each.code} at {where}, but the failures that "
                f"passed there did not empty the answer of {', '.join(each.contradicted_by)}."
            )


def rerun_command(plan: Plan, rows: list[Row]) -> str:
    """The command for these rows, which are of one tool, alone."""
    tool, launch = rows[0].tool, plan.launch
    words = ["emptyhanded", "probe"]
    if launch and launch.config:
        words += ["--config", launch.config, "--server", str(launch.name)]
    elif not launch:
        words.append(plan.target)
    words += ["--tool", tool]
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
    for option in (
        "context",
        "host",
        "let_through",
        "nth",
        "once",
        "no_sweep",
        "restart",
        "timeout",
    ):
        if (value := getattr(plan, option)) != getattr(defaults, option):
            words += [f"--{option.replace('_', '-')}", *([] if value is True else [str(value)])]
    # The target of a command is that command, quoted and without its secrets.
    return quoted(words) + (f" -- {plan.target}" if launch and not launch.config else "")


def quoted(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def place(location: Location | None) -> str:
    return f"{shown_path(Path(location.filename))}:{location.row}" if location else ""


def short(text: str | None) -> str:
    text = " ".join((text or "").split()) or "(nothing at all)"
    return text if len(text) <= _TEXT_SHOWN else text[: _TEXT_SHOWN - 1] + "…"
