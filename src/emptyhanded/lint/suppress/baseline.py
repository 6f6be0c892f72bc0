"""Comparing a run with a baseline: which findings are known, and which records are fixed."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from emptyhanded._usage import UsageError
from emptyhanded.lint.catalogue import REACHES_SWALLOW, SWALLOW_CODES, UNCHECKED
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.suppress import fingerprint
from emptyhanded.lint.suppress.baseline_file import Record
from emptyhanded.lint.suppress.coverage import Coverage


class Site(NamedTuple):
    """A record, and the findings that it stands for: one, or all the EH202 of a statement."""

    record: Record
    entries: list[Entry]


@dataclass(frozen=True)
class Comparison:
    known: list[Site]
    new: list[Site]
    fixed: list[Record]
    unjudged: list[Record]  # Not found, by a run that could not have found them.
    matched: list[Record]  # As they are stored, which may differ a little from `known`.


class Baseline:
    def __init__(self, path: Path, records: Sequence[Record]) -> None:
        self.path = path
        self.records = records
        self._root = os.path.realpath(path.parent)
        self._prefix = cache(self._prefix_of)

    def compare(
        self, found: Sequence[Entry], coverage: Coverage, folders: Sequence[Path]
    ) -> Comparison:
        """`folders` are those that were checked whole, so that a file missing there is gone."""
        waiting: dict[tuple[str, ...], list[Record]] = defaultdict(list)
        for record in self.records:
            waiting[_key(record)].append(record)
        known, matched = [], []
        new = list(self._sites(found))
        for is_alike in (_is_same, _is_mostly_same, _has_grown_or_shrunk):
            unmatched = []
            for site in new:
                records = waiting[_key(site.record)]
                if twin := next((each for each in records if is_alike(each, site.record)), None):
                    records.remove(twin)
                    known.append(site)
                    matched.append(twin)
                else:
                    unmatched.append(site)
            new = unmatched
        missing = [record for records in waiting.values() for record in records]
        gone = self._known_to_be_gone(missing, coverage, folders) if missing else set()
        fixed = [record for record in missing if record in gone]
        unjudged = [record for record in missing if record not in gone]
        return Comparison(known, new, fixed, unjudged, matched)

    def _known_to_be_gone(
        self, missing: Sequence[Record], coverage: Coverage, folders: Sequence[Path]
    ) -> set[Record]:
        files = {self._name(file.path): file for file in coverage.files}
        searched = [Path(os.path.realpath(folder)) for folder in folders]

        @cache
        def is_deleted(name: str) -> bool:
            path = Path(os.path.normpath(Path(self._root, name)))
            return any(map(path.is_relative_to, searched)) and not os.path.lexists(path)

        def was_judged(record: Record) -> bool:
            if record.path not in files:
                return is_deleted(record.path)
            return coverage.has(files[record.path], record.code) and all(
                name in files or is_deleted(name) for name in record.through
            )

        judged = set(filter(was_judged, missing))
        # A chain is not fixed while the swallow that it may end in is of a rule that did not run.
        doubted = {r.path for r in missing if r not in judged and r.code in SWALLOW_CODES}
        return {
            record
            for record in judged
            if record.code != REACHES_SWALLOW or doubted.isdisjoint((record.path, *record.through))
        }

    def _sites(self, found: Sequence[Entry]) -> Iterator[Site]:
        for entries in _grouped(found):
            first = entries[0]
            path, start = self._name(first.file.path), first.finding.span.start
            if first.finding.chain:
                at = ""
                calls = frozenset(entry.finding.chain[1].function for entry in entries)
            else:
                at = fingerprint.heading(first.file.source, start)
                calls = fingerprint.guarded_calls(first.file.source, start)
            steps = {self._name(step.path) for entry in entries for step in entry.finding.chain}
            lists = tuple(sorted(calls)), tuple(sorted(steps - {path}))
            yield Site(Record(path, first.function, first.finding.code, at, *lists), entries)

    def _name(self, file: Path) -> str:
        return self._prefix(file.parent) + file.name

    def _prefix_of(self, folder: Path) -> str:
        try:
            relative = Path(os.path.relpath(os.path.realpath(folder), self._root))
        except ValueError as error:
            raise UsageError(
                f"the baseline {self.path} is not on the drive of {folder}."
            ) from error
        return "".join(f"{part}/" for part in relative.parts)


def _grouped(found: Sequence[Entry]) -> list[list[Entry]]:
    """EH202 is reported by line, so a formatter that splits a statement can make two of one."""
    groups: list[list[Entry]] = []
    chains: list[Entry] = []
    for entry in found:
        if entry.finding.code == UNCHECKED:
            continue  # To accept it would be to accept whatever the file may come to hold.
        if entry.finding.code != REACHES_SWALLOW:
            groups.append([entry])
        elif chains and _share_a_statement(chains[-1], entry):
            chains.append(entry)
        else:
            chains = [entry]
            groups.append(chains)
    return groups


def _share_a_statement(earlier: Entry, later: Entry) -> bool:
    if (earlier.file.path, earlier.function) != (later.file.path, later.function):
        return False
    source = earlier.file.source
    end = fingerprint.statement_end(source, earlier.finding.span.start)
    return source.offset(later.finding.span.start) < end


def _key(record: Record) -> tuple[str, ...]:
    return record.path, record.function, record.code, record.at


def _is_same(stored: Record, current: Record) -> bool:
    return stored.calls == current.calls


def _is_mostly_same(stored: Record, current: Record) -> bool:
    before, now = set(stored.calls), set(current.calls)
    return len(before & now) > len(before ^ now)


def _has_grown_or_shrunk(stored: Record, current: Record) -> bool:
    fewer, more = sorted((set(stored.calls), set(current.calls)), key=len)
    return bool(fewer) and fewer <= more
