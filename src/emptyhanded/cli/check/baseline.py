"""What `check` does with a baseline: hide what it holds, shrink it, or write it."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from emptyhanded._text import counted, some
from emptyhanded._usage import UsageError
from emptyhanded.cli.places import shown_path
from emptyhanded.lint.project.run import Entry
from emptyhanded.lint.suppress import baseline_file
from emptyhanded.lint.suppress.baseline import Baseline, Comparison
from emptyhanded.lint.suppress.coverage import Coverage


class Mode(Enum):
    READ = auto()  # For a buffer, which says nothing of the file on disk.
    SHRINK = auto()
    LOCKED = auto()
    WRITE = auto()


class Outcome(NamedTuple):
    shown: list[Entry]
    hidden: int
    notes: list[str]
    is_outdated: bool


class Baselines:
    """The baselines of a run. In a monorepo, each project may have its own."""

    def __init__(self, by_file: Mapping[Path, Path], mode: Mode) -> None:
        """Reads them at once, so that a bad one is refused before the slow part."""
        self._by_file = by_file
        self._mode = mode
        self._all = [
            Baseline(path, [] if self._is_to_be_made(path) else baseline_file.read(path))
            for path in sorted(set(by_file.values()))
        ]

    def apply(self, found: Sequence[Entry], coverage: Coverage, folders: Sequence[Path]) -> Outcome:
        governed: dict[Path | None, list[Entry]] = defaultdict(list)
        for entry in found:
            governed[self._by_file.get(entry.file.path)].append(entry)
        hidden: set[int] = set()
        notes: list[str] = []
        has_fixed = False
        for baseline in self._all:
            comparison = baseline.compare(governed[baseline.path], coverage, folders)
            sites = comparison.known + (comparison.new if self._mode is Mode.WRITE else [])
            hidden |= {id(entry) for site in sites for entry in site.entries}
            has_fixed |= bool(comparison.fixed)
            if self._mode is Mode.WRITE:
                notes.append(_write(baseline, comparison))
            elif comparison.fixed and self._mode is not Mode.READ:
                notes.append(self._shrink(baseline, comparison))
        shown = [entry for entry in found if id(entry) not in hidden]
        return Outcome(shown, len(hidden), notes, has_fixed and self._mode is Mode.LOCKED)

    def _is_to_be_made(self, path: Path) -> bool:
        return self._mode is Mode.WRITE and not os.path.lexists(path)

    def _shrink(self, baseline: Baseline, comparison: Comparison) -> str:
        name, count = shown_path(baseline.path), counted(len(comparison.fixed), "finding")
        where = some(sorted({record.path for record in comparison.fixed}), 3)
        outdated = f"{name} holds {count} no longer found ({where})"
        if comparison.new:  # They may be the same ones, in code that is half-way through a move.
            return f"{outdated}. If code only moved, record it again with `--write-baseline`."
        if self._mode is Mode.LOCKED:
            return f"{outdated}. Run `emptyhanded check` to shrink it, and commit it."
        if not os.access(baseline.path, os.W_OK):
            return f"{outdated}, but it is read-only."
        try:
            baseline_file.write(baseline.path, comparison.matched + comparison.unjudged)
        except UsageError as error:
            return f"{outdated}, but {error}"
        return f"Removed {counted(len(comparison.fixed), 'fixed finding')} from {name}."


def _write(baseline: Baseline, comparison: Comparison) -> str:
    records = [site.record for site in comparison.known + comparison.new] + comparison.unjudged
    if sorted(records) != sorted(baseline.records) or not baseline.path.exists():
        baseline_file.write(baseline.path, records)
    added = sum(len(site.entries) for site in comparison.new)
    changes = [f"{added:,} added", f"{len(comparison.fixed):,} removed"]
    if comparison.unjudged:
        changes.append(f"{len(comparison.unjudged):,} kept that this run did not cover")
    return f"Wrote {shown_path(baseline.path)}: {', '.join(changes)}."
