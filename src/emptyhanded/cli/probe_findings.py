"""Where the probe's proofs meet the linter's findings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from emptyhanded.faults.probe.rows import Location, Row
from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.engine import check_source
from emptyhanded.lint.noqa import Suppressions
from emptyhanded.lint.source import UncheckedError, decode, read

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
        # None for a file that could not be checked.
        self._by_file: dict[str, list[Suspect] | None] = {}
        for row in rows:
            for suspect in self.confirmed(row):
                if row.tool not in suspect.confirmed_by:
                    suspect.confirmed_by.append(row.tool)

    @property
    def suspects(self) -> list[Suspect]:
        return [suspect for found in self._by_file.values() for suspect in found or ()]

    def confirmed(self, row: Row) -> list[Suspect]:
        drops = [row.location, *row.other_drops] if row.location else []
        return [suspect for drop in drops for suspect in self._at(drop)]

    def status(self, row: Row) -> Status | None:
        if row.verdict != "swallowed":
            return None
        if self.confirmed(row):
            return "confirmed"
        where = row.location
        checked = where and where.traced and self._by_file[where.filename] is not None
        return "missed" if checked else "unchecked"

    def _at(self, drop: Location) -> list[Suspect]:
        if drop.filename not in self._by_file:
            self._by_file[drop.filename] = _check(drop.filename)
        suspects = self._by_file[drop.filename] or []
        exact = [suspect for suspect in suspects if suspect.row == drop.row]
        return exact or [suspect for suspect in suspects if suspect.row in drop.nearby_rows]


def _check(filename: str) -> list[Suspect] | None:
    path = Path(filename)
    try:
        source = decode(read(path))
    except UncheckedError:
        return None
    findings = check_source(source, path.stem).findings
    if any(finding.code == UNCHECKED for finding in findings):
        return None
    noqa = Suppressions(source)
    rows = [(finding.code, finding.span.start.line) for finding in findings]
    return [
        Suspect(code, filename, row, noqa.cover(code, row))
        for code, row in rows
        if code.startswith(_SWALLOW_RULES)
    ]
