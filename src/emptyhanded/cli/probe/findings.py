"""Compare the swallows that the probe proved with the linter's findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from emptyhanded._usage import UsageError
from emptyhanded.faults.probe.rows import Row
from emptyhanded.faults.tracing.blame import Location
from emptyhanded.lint.catalogue import SWALLOW_CODES, UNCHECKED, Selection
from emptyhanded.lint.engine import check_source
from emptyhanded.lint.project.neighbours import Neighbours
from emptyhanded.lint.project.run import Request, entries, load
from emptyhanded.lint.settings import SettingsFinder
from emptyhanded.lint.source.discovery import absolute
from emptyhanded.lint.source.reading import decode, read
from emptyhanded.lint.source.text import UncheckedError

Status = Literal["confirmed", "missed", "unchecked"]


@dataclass
class Finding:
    """A finding in a file where the probe saw a failure handled.

    Attributes:
        opt_in: Its rule is off by default, and the settings have not turned it on.
        contradicted_by: The tools that did not swallow a failure which passed through its line.
    """

    code: str
    filename: str
    row: int
    suppressed: bool
    opt_in: bool
    confirmed_by: list[str] = field(default_factory=list)
    contradicted_by: list[str] = field(default_factory=list)


class LintComparison:
    def __init__(self, rows: list[Row]) -> None:
        lines = (line for row in rows for line in (*row.drops, *row.handled_at))
        self._by_file = _check({line.filename for line in lines})
        unconfirmed = (row for row in rows if all(each.opt_in for each in self.confirmed(row)))
        self._add_from_project({drop.filename for row in unconfirmed for drop in row.drops})
        for row in rows:
            for finding in self.confirmed(row):
                _add(finding.confirmed_by, row.tool)
            for finding in (each for line in row.handled_at for each in self._at(line)):
                _add(finding.contradicted_by, row.tool)

    @property
    def findings(self) -> list[Finding]:
        return [finding for found in self._by_file.values() for finding in found]

    def confirmed(self, row: Row) -> list[Finding]:
        return [finding for drop in row.drops for finding in self._at(drop)]

    def status(self, row: Row) -> Status | None:
        if row.verdict != "swallowed":
            return None
        if self.confirmed(row):
            return "confirmed"
        checked = row.drops and row.drops[0].filename in self._by_file
        return "missed" if checked else "unchecked"

    def _add_from_project(self, filenames: set[str]) -> None:
        """`check` shows some findings only for a caller in another file. That is slower to see."""
        names = {absolute(name): name for name in filenames if name in self._by_file}
        try:
            shown = entries(load(Request(sorted(names)))) if names else []
        except UsageError:  # Another folder's settings are wrong, and each file's findings stand.
            return
        for entry in (each for each in shown if each.finding.code in SWALLOW_CODES):
            code, row = entry.finding.code, entry.finding.span.start.line
            filename = names[entry.file.path]
            findings = self._by_file[filename]
            findings[:] = [each for each in findings if (each.code, each.row) != (code, row)]
            findings.append(Finding(code, filename, row, suppressed=False, opt_in=False))
            findings.sort(key=lambda each: each.row)

    def _at(self, drop: Location) -> list[Finding]:
        findings = self._by_file.get(drop.filename, [])
        exact = [finding for finding in findings if finding.row == drop.row]
        return exact or [finding for finding in findings if finding.row in drop.nearby_rows]


def _add(tools: list[str], tool: str) -> None:
    if tool not in tools:
        tools.append(tool)


def _check(filenames: Iterable[str]) -> dict[str, list[Finding]]:
    """Run the linter on each file by itself. One that it could not check is left out."""
    found: dict[str, list[Finding]] = {}
    for filename in sorted(filenames):
        path = absolute(filename)
        try:
            settings = SettingsFinder().for_folder(path.parent)
            source = decode(read(path), path)
        except (UsageError, UncheckedError):  # noqa: EH105 - its rows then say "unchecked"
            continue
        rules = settings.rules_for(path, Selection())
        findings = check_source(
            source,
            path.stem,
            settings.conventions,
            importer_for=partial(Neighbours, path),
            rewrites=False,
        )
        if not any(finding.code == UNCHECKED for finding in findings):
            found[filename] = [
                Finding(
                    f.code,
                    filename,
                    f.span.start.line,
                    suppressed=f.is_suppressed or not rules.shows(f),
                    opt_in=not (rules.shows(f) or f.is_default),
                )
                for f in findings
                if f.code in SWALLOW_CODES
            ]
    return found
