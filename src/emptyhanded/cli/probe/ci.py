"""The probe's results for CI: Markdown, JUnit XML and SARIF."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from os.path import isfile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from emptyhanded._text import printable, some
from emptyhanded.cli.check.sarif import Json, sarif_document, sarif_location, sarif_message
from emptyhanded.cli.probe import summary
from emptyhanded.cli.probe.findings import LintComparison
from emptyhanded.cli.probe.report import Report
from emptyhanded.cli.probe.table import cells
from emptyhanded.evals.formats.markdown import code, table
from emptyhanded.faults.probe.rows import Row, Run

_MARKDOWN_LENGTH = 60_000  # A comment on GitHub holds 65,536 characters.
_RULES = {
    "probe/swallowed": "A tool answered that there is no data after its dependency failed.",
    "probe/swallowed-bad-body": "A tool answered that there is no data after a bad 200 reply.",
}
_HELP = "Let the failure reach the model: raise it, or return an error that says what failed."


def as_markdown(report: Report) -> str:
    lines = [f"## Probe of {code(report.target)}", ""]
    lines += [f"**{report.warning}**", ""] if report.warning else []
    for run in report.runs:
        lines += [f"### {code(run.plan.target)}", ""] if len(report.runs) > 1 else []
        # Only a run with rows has totals that hold none of the user's text.
        totals = " ".join(summary.totals(run))
        lines += [totals if run.rows else code(totals), ""]
        lines += _markdown_of(run, report.comparison)
    lines += [f"- {code(line)}" for line in summary.beside_check(report.rows, report.comparison)]
    text = "\n".join(lines).rstrip()
    if len(text) > _MARKDOWN_LENGTH:
        text = text[:_MARKDOWN_LENGTH].rpartition("\n")[0] + "\n\nThe rest does not fit."
    return text + "\n"


def _markdown_of(run: Run, comparison: LintComparison | None) -> Iterator[str]:
    if grid := cells(run.rows):
        body = (
            [code(tool), *(f"**{each}**" if each == "swallowed" else each for each in verdicts)]
            for tool, *verdicts in grid[1:]
        )
        yield from table([grid[0], *body])
    for made_up in (False, True):
        groups = summary.swallows(run, made_up=made_up)
        if groups and made_up:
            yield from (f"#### {summary.MADE_UP_HEADING}", "")
        for group in groups:
            yield f"{code(group[0].tool)} **swallowed** {summary.deed(group)}"
            for key, text in summary.details(run.plan, group, comparison):
                yield f"- {key or 'source'}: {code(text)}"
            yield ""
    for verdict, tools, note in summary.notes(run):
        yield f"- {verdict}, {code(some(tools))}: {code(note)}"
    yield from ("", code(run.isolation), "") if run.isolation else [""]


def as_junit(report: Report) -> str:
    root = Element("testsuites")
    for run in report.runs:
        suite = SubElement(root, "testsuite", name=printable(run.plan.target))
        for row in filter(lambda row: row.is_tool, run.rows):
            names = {"classname": printable(row.tool), "name": row.fault or "(no fault)"}
            _describe(SubElement(suite, "testcase", names), run, row, report.comparison)
        # Skipped tests look green, and a run that measured too little must not.
        if problem := run.problem or (run is report.runs[-1] and report.shortfall):
            case = SubElement(suite, "testcase", classname="probe", name="(the run)")
            SubElement(case, "skipped" if run.is_remote else "error", message=printable(problem))
        _count(suite)
    _count(root)
    del root.attrib["skipped"]
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _describe(case: Element, run: Run, row: Row, comparison: LintComparison | None) -> None:
    details = summary.details(run.plan, [row], comparison)
    body = "\n".join(printable(f"{key:<11}  {text}") for key, text in details)
    if row.verdict == "swallowed":
        message = printable(f"the model reads {summary.short(row.model_text)}")
        SubElement(case, "failure", message=message).text = body
    elif not row.fired:
        SubElement(case, "skipped", message=printable(f"{row.verdict}: {row.reason}"))
    elif row.caught or row.verdict == "masked":
        SubElement(case, "system-out").text = f"{'caught' if row.caught else 'masked'}\n{body}"


def _count(element: Element) -> None:
    tags = Counter(each.tag for each in element.iter())
    names = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    element.attrib.update({name: str(tags[tag]) for name, tag in names.items()})


def as_sarif(report: Report) -> str:
    rules: list[Json] = [
        {
            "id": name,
            "shortDescription": {"text": text},
            "fullDescription": {"text": text},
            "help": {"text": _HELP},
        }
        for name, text in _RULES.items()
    ]
    results = [
        _sarif_result(run, group, made_up=made_up)
        for run in report.runs
        for made_up in (False, True)
        for group in summary.swallows(run, made_up=made_up)
        if not group[0].caught
    ]
    notes = [report.warning, *(run.problem for run in report.runs)]
    for run in report.runs:
        unmeasured = [tool for tool in run.tools() if tool not in run.measured]
        notes.append(f"Not measured: {', '.join(unmeasured)}" if unmeasured else None)
    invocation: Json = {
        # GitHub drops every result of an unsuccessful run.
        "executionSuccessful": bool(results) or not report.shortfall,
        "toolExecutionNotifications": [
            {"level": "warning", "message": sarif_message(note)} for note in notes if note
        ],
    }
    return json.dumps(sarif_document(rules, invocation, results), indent=2) + "\n"


def _sarif_result(run: Run, group: list[Row], *, made_up: bool) -> Json:
    row, where = group[0], group[0].location
    if where:
        location = sarif_location(Path(where.filename), where.function, {"startLine": where.row})
    else:
        location = sarif_location(_file_of(run), row.tool, {"startLine": 1})
    identity = [run.plan.target, row.tool, where and where.function, made_up]
    reads = summary.short(row.model_text)
    return {
        "ruleId": list(_RULES)[made_up],
        "ruleIndex": int(made_up),
        "level": "warning" if made_up else "error",
        "message": sarif_message(
            f"{row.tool} swallowed {summary.deed(group)}. The model reads: {reads}"
        ),
        "locations": [location],
        "partialFingerprints": {
            "emptyhanded/v1": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        },
    }


def _file_of(run: Run) -> Path:
    """GitHub needs a file for each result. With no line, it is the one that names the server."""
    launch = run.plan.launch
    words = [launch.config or "", *reversed(launch.command)] if launch else []
    return Path(next(filter(isfile, words), "README.md"))
