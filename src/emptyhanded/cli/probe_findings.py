"""Where the probe's proofs meet the linter's findings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from emptyhanded._usage import UsageError
from emptyhanded.faults.probe.rows import Location, Row
from emptyhanded.lint.catalogue import SWALLOW_CODES, UNCHECKED, Selection
from emptyhanded.lint.discovery import absolute
from emptyhanded.lint.engine import check_source
from emptyhanded.lint.reading import decode, read
from emptyhanded.lint.settings import SettingsFinder
from emptyhanded.lint.source import UncheckedError

Status = Literal["confirmed", "missed", "unchecked"]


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
    """Run the linter on each file by itself. One that it could not check is left out."""
    found: dict[str, list[Suspect]] = {}
    for filename in sorted(filenames):
        path = absolute(filename)
        try:
            settings = SettingsFinder().for_folder(path.parent)
            source = decode(read(path), path)
        except (UsageError, UncheckedError):  # noqa: EH105 - its rows then say "unchecked"
            continue
        codes = settings.rules_for(path, Selection()).codes
        findings = check_source(source, path.stem, settings.conventions, rewrites=False).findings
        if not any(finding.code == UNCHECKED for finding in findings):
            found[filename] = [
                Suspect(f.code, filename, f.span.start.line, f.is_suppressed or f.code not in codes)
                for f in findings
                if f.code in SWALLOW_CODES
            ]
    return found
