import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from emptyhanded.lint.catalogue import RULES, UNUSED_NOQA, Rule
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.project.workspace import File
from emptyhanded.lint.source.text import Position, Span
from emptyhanded.lint.suppress.coverage import Coverage
from emptyhanded.lint.suppress.noqa import INLINE, LogicalLine, Suppressions, logical_lines

RULE = Rule(
    code="EH002",
    name="unused-noqa",
    summary="A `# noqa` of ours suppresses nothing.",
    is_default=False,
    scope="file",
)

_OUR_CODE = re.compile(r"\bEH\d+\b", re.IGNORECASE)


class Unused(NamedTuple):
    entries: list[Entry]
    unjudged: int  # How many codes name a rule that did not run in full.


class _Mention(NamedTuple):
    code: str
    span: Span
    logical: LogicalLine
    is_read: bool


def find(coverage: Coverage, suppressed: Sequence[Entry]) -> Unused:
    hidden: dict[File, list[Finding]] = defaultdict(list)
    for entry in suppressed:
        hidden[entry.file].append(entry.finding)
    entries: list[Entry] = []
    unjudged = 0
    for file in coverage.files:
        if not (
            coverage.has(file, UNUSED_NOQA) and re.search(rb"(?i)# noqa:.*EH", file.data or b"")
        ):
            continue
        findings = []
        for mention in _mentions(file):
            rules = [code for code in RULES if code.startswith(mention.code)]
            if not rules:
                fault = "names no rule; correct it or remove it"
            elif not mention.is_read:
                fault = "is not read, as only a line's first `# noqa` is; move it there"
            elif any(_hides(mention, finding) for finding in hidden[file]):
                continue
            elif all(coverage.has(file, code) for code in rules):
                fault = "suppresses nothing, and would hide a new finding; remove it"
            else:
                unjudged += 1
                continue
            findings.append(Finding(UNUSED_NOQA, f"`# noqa: {mention.code}` {fault}", mention.span))
        marked = Suppressions(file.source).marked(findings)
        entries += [Entry(file, finding) for finding in marked if not finding.is_suppressed]
    return Unused(entries, unjudged)


def _mentions(file: File) -> Iterator[_Mention]:
    lines = file.source.lines
    for logical in logical_lines(lines):
        if logical.comment is None:
            continue
        line = lines[logical.last - 1]
        first = INLINE.search(logical.text(lines))
        for noqa in INLINE.finditer(line, logical.comment):
            is_read = first is not None and logical.column(lines, first.start()) == noqa.start()
            for code in _OUR_CODE.finditer(line, *noqa.span("codes")):
                start, end = (Position(logical.last, column) for column in code.span())
                yield _Mention(code[0], Span(start, end), logical, is_read)


def _hides(mention: _Mention, finding: Finding) -> bool:
    is_there = mention.logical.first <= finding.span.start.line <= mention.logical.last
    return is_there and finding.code.startswith(mention.code)
