"""Findings as GitHub's annotations and GitLab's Code Quality report."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence

from emptyhanded._text import printable
from emptyhanded.cli.places import repository_path
from emptyhanded.lint.catalogue import RULES, UNCHECKED, UNUSED_NOQA
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.suppress.fingerprint import heading

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_github(entry: Entry) -> str:
    finding = entry.finding
    path = repository_path(entry.file.path).as_posix()
    start, end = (entry.file.place(position) for position in finding.span)
    properties = {
        "title": f"emptyhanded ({finding.code})",
        "file": path,
        "line": start.line,
        "endLine": end.line,
    }
    if start.line == end.line and start.cell is None:  # GitHub takes columns only within one line.
        properties |= {"col": start.column, "endColumn": end.column}
    listed = ",".join(
        f"{key}={printable(str(value).translate(_IN_PROPERTY))}"
        for key, value in properties.items()
    )
    # The job's log shows the message alone, so that says where it is too.
    lines = [f"{path}:{start.label}:{start.column}: {finding.code} {finding.message}"]
    lines += [
        f"  {repository_path(file).as_posix()}:{place.label}: {function}"
        for file, function, place in finding.chain[1:]
    ]
    message = "\n".join(map(printable, lines)).translate(_IN_MESSAGE)
    return f"::error {listed}::{message}"


def as_gitlab(found: Sequence[Entry]) -> list[dict[str, object]]:
    issues: list[dict[str, object]] = []
    for entry, fingerprint in zip(found, fingerprints(found), strict=True):
        code = entry.finding.code
        start, end = (entry.file.place(position) for position in entry.finding.span)
        issues.append(
            {
                "schema_version": 1,
                "check_name": f"{code} {RULES[code].name}",
                "description": f"{code} {printable(entry.finding.message)}",
                "severity": "minor" if code == UNUSED_NOQA else "major",
                "fingerprint": fingerprint,
                "location": {
                    "path": repository_path(entry.file.path).as_posix(),
                    "lines": {"begin": start.line, "end": end.line},
                },
            }
        )
    return issues


def fingerprints(found: Sequence[Entry]) -> Iterator[str]:
    """Yield a different name for each finding, which outlasts moving and reformatting it."""
    seen: Counter[tuple[str, ...]] = Counter()
    for entry in found:
        code, start = entry.finding.code, entry.finding.span.start
        at = "" if code == UNCHECKED else heading(entry.file.source, start)
        key = (repository_path(entry.file.path).as_posix(), entry.function, code, at)
        seen[key] += 1
        yield hashlib.sha256(json.dumps([*key, seen[key]]).encode()).hexdigest()[:32]
