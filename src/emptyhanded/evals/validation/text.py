"""A validation, for a terminal."""

from collections import defaultdict
from collections.abc import Iterator

from emptyhanded._terminal import columns, paint
from emptyhanded._text import counted, printable, some
from emptyhanded.evals.formats.text import one_line
from emptyhanded.evals.validation.findings import Finding, Validation
from emptyhanded.evals.validation.grading import NEEDS_THE_JUDGE

_WIDEST = 1000


def validation_text(validation: Validation, *, colour: bool = False) -> str:
    lines = []
    # Cases with the same findings are listed together, and none is left out.
    groups: defaultdict[tuple[str, tuple[Finding, ...]], list[str]] = defaultdict(list)
    for case in validation.cases:
        if case.verdict != "OK":
            groups[case.verdict, tuple(case.findings)].append(case.id)
    for (verdict, findings), ids in sorted(groups.items(), key=lambda group: group[0][0]):
        style = "bad" if verdict == "BROKEN_TASK_OR_GRADER" or validation.strict else "warning"
        lines.append(f"{paint(verdict, style, colour)} {printable(', '.join(ids))}")
        lines += [*(line for finding in findings for line in _finding(finding)), ""]
    heading = f"Suite {validation.suite}: {counted(len(validation.cases), 'case')}"
    lines.append(paint(heading, "bold", colour))
    lines += columns(((name, f"{count:,}") for name, count in validation.counts.items()), "  ")
    lines += ["", *(f"  {one_line(fact, _WIDEST)}" for fact in _facts(validation)), ""]
    lines.append(paint(validation.status, "good" if validation.passed else "bad", colour))
    lines += [f"  {one_line(reason, _WIDEST)}" for reason in validation.reasons]
    return "\n".join(lines) + "\n"


def _finding(finding: Finding) -> Iterator[str]:
    grader = f"grader {one_line(finding.grader)}: " if finding.grader else ""
    yield f"  {grader}{one_line(finding.message, _WIDEST)}"
    if finding.output:
        yield f"    output: {one_line(finding.output)}"
    yield from (f"    | {printable(line)}" for line in (finding.traceback or "").splitlines())


def _facts(validation: Validation) -> Iterator[str]:
    share = f"{validation.informative}/{validation.validated} validated"
    informative = share if validation.contrast else "not measured (contrast was off)"
    yield f"effective informative cases: {informative}"
    yield f"cases with a reference: {validation._referenced}/{len(validation.cases)}"
    if rubrics := validation.skipped_judge_graders:
        yield f"skipped without --judges: {some(rubrics, 20)}"
    ran = {name for case in validation.cases for name in case.graders}
    unchecked = dict.fromkeys(
        name.partition(" ")[0]
        for case in validation.cases
        for name, reason in case.skipped.items()
        if name not in ran and reason != NEEDS_THE_JUDGE
    )
    if unchecked:
        yield f"graders that could not be tried on any reference: {some(list(unchecked), 20)}"
    if validation.judge:
        yield f"judge: {validation.judge}"
