"""Where the probe's proofs meet the linter's findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from emptyhanded._usage import UsageError
from emptyhanded.faults.probe.rows import Location, Row
from emptyhanded.lint.discovery import absolute
from emptyhanded.lint.project.run import Request, load
from emptyhanded.lint.project.workspace import collect_rarely

Status = Literal["confirmed", "missed", "unchecked"]

_SWALLOW_RULES = "EH1"


@dataclass
class Suspect:
    """A finding in a file where the probe saw a failure dropped."""

    code: str
    filename: str
    row: int
    suppressed: bool
    confirmed_by: list[str] = field(default_factory=list)


class Meeting:
    def __init__(self, rows: list[Row]) -> None:
        self._by_file = _check({drop.filename for row in rows for drop in row.drops})
        for row in rows:
            for suspect in self.confirmed(row):
                if row.tool not in suspect.confirmed_by:
                    suspect.confirmed_by.append(row.tool)

    @property
    def suspects(self) -> list[Suspect]:
        return [suspect for found in self._by_file.values() for suspect in found]

    def confirmed(self, row: Row) -> list[Suspect]:
        return [suspect for drop in row.drops for suspect in self._at(drop)]

    def status(self, row: Row) -> Status | None:
        if row.verdict != "swallowed":
            return None
        if self.confirmed(row):
            return "confirmed"
        checked = row.drops and row.drops[0].filename in self._by_file
        return "missed" if checked else "unchecked"

    def _at(self, drop: Location) -> list[Suspect]:
        suspects = self._by_file.get(drop.filename, [])
        exact = [suspect for suspect in suspects if suspect.row == drop.row]
        return exact or [suspect for suspect in suspects if suspect.row in drop.nearby_rows]


def _check(filenames: Iterable[str]) -> dict[str, list[Suspect]]:
    """Run the linter as `check` does. A file that it could not check is left out."""
    names = {absolute(filename): filename for filename in sorted(filenames)}
    if not names:
        return {}
    collect_rarely()
    try:
        project = load(Request(list(names)))
    except UsageError:  # noqa: EH101 - each row then says "unchecked", and the verdicts stand
        return {}
    return {
        names[file.path]: [
            Suspect(
                finding.code,
                names[file.path],
                finding.span.start.line,
                suppressed=finding.is_suppressed or finding.code not in file.codes,
            )
            for finding in file.report.findings
            if finding.code.startswith(_SWALLOW_RULES)
        ]
        for file in project.files
        if file.is_checked and not file.is_unchecked
    }
