"""For a CI system's test view."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from emptyhanded._text import printable
from emptyhanded.evals.formats import view
from emptyhanded.evals.formats.text import step_lines
from emptyhanded.evals.results.run_result import RunResult


def as_junit(report: RunResult) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name=printable(report.suite), timestamp=report.started)
    properties = SubElement(suite, "properties")
    for name, metric in view.metrics(report):
        SubElement(properties, "property", name=printable(name), value=view.metric_text(metric))
    counts = Counter[str]()

    def add(name: str, seconds: float, kind: str | None, message: str = "", body: str = "") -> None:
        names = {"classname": printable(report.suite), "name": printable(name)}
        element = SubElement(suite, "testcase", names, time=f"{seconds:.3f}")
        counts["tests"] += 1
        if kind:
            counts[kind] += 1
            SubElement(element, kind, message=printable(message)).text = body or None

    reasons = {name: reason for reason, ids in view.not_measured(report).items() for name in ids}
    for case in report.cases:
        seconds = sum(trial.seconds or 0 for trial in case.trials)
        if case.verdict == "failed":
            chain = view.chain(report, case)
            body = "\n".join(map(printable, step_lines(chain.steps)))
            add(case.id, seconds, "failure", chain.headline, body)
        elif case.verdict == "not_measured":
            is_error = case.must_pass or any(trial._problem for trial in case.trials)
            add(case.id, seconds, "error" if is_error else "skipped", reasons[case.id])
        else:
            add(case.id, seconds, None)
    # Skipped tests look green, and a run that measured nothing must not.
    too_little = report.nothing_measured or report._too_little_measured(report.max_unmeasured)
    if problem := "; ".join(report.summary.incomplete) or too_little:
        add("(the run)", 0, "error", problem)
    for element in (root, suite):
        element.attrib.update(
            tests=str(counts["tests"]),
            failures=str(counts["failure"]),
            errors=str(counts["error"]),
            time=f"{report.seconds:.3f}",
        )
    suite.set("skipped", str(counts["skipped"]))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
