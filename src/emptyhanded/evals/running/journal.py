"""Each trial goes to disk as it ends, so that a killed run loses nothing."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from emptyhanded._usage import UsageError
from emptyhanded.evals.report import Report
from emptyhanded.evals.results.case_result import Lock
from emptyhanded.evals.results.schema import SCHEMA_VERSION, adapter
from emptyhanded.evals.results.trial import Trial

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


@dataclass(slots=True)
class Entry:
    case: str
    trial: Trial


def journal_of(output: Path) -> Path:
    return output.with_name(f"{output.name}.journal")


class Journal:
    """A header that says which run this is, then a line for each trial."""

    def __init__(self, output: Path, report: Report, *, resume: bool) -> None:
        self.path = journal_of(output)
        self._header = {
            "schema_version": SCHEMA_VERSION,
            "suite": report.suite,
            "lock": adapter(Lock).dump_python(report.lock, mode="json"),
            "repeats": report.repeats,
            "shard": [*report.shards, report.shard_count],
        }
        self._dump = adapter(Entry).dump_json
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b")
            try:
                self._lock(output)
                self.earlier = self._start(resume)
            except BaseException:
                self.close()
                raise
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror}.") from None

    def add(self, case: str, trial: Trial) -> None:
        try:
            self._file.write(self._dump(Entry(case, trial)) + b"\n")
            self._file.flush()
        except OSError as error:
            raise UsageError(f"cannot write {self.path}: {error.strerror}.") from None

    def close(self) -> None:
        with suppress(OSError):  # It tries again to write what `add` has already complained of.
            self._file.close()

    def delete(self) -> None:
        if sys.platform == "win32":  # It cannot delete an open file.
            self.close()
        self.path.unlink(missing_ok=True)

    def _lock(self, output: Path) -> None:
        """The system lets go when the process ends, however it ends."""
        try:
            if sys.platform == "win32":
                self._file.seek(0)
                msvcrt.locking(self._file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = os.path.samestat(os.fstat(self._file.fileno()), self.path.stat())
        except (BlockingIOError, PermissionError, FileNotFoundError):
            is_ours = False
        if not is_ours:
            raise UsageError(f"another eval is writing {output}. Choose another --output.")

    def _start(self, resume: bool) -> list[Entry]:
        self._file.seek(0)
        header = self._file.readline()
        entries = list(self._entries())
        if not entries:
            self._file.truncate(0)
            self._file.write(json.dumps(self._header).encode() + b"\n")
        elif not resume:
            raise UsageError(
                f"{self.path} holds {len(entries):,} trials of an unfinished run. "
                "Go on from there with --resume (resume=True), or delete that file."
            )
        elif changed := self._changed(header):
            raise UsageError(
                f"cannot resume from {self.path}: its `{changed}` is not this run's. "
                "Put that back, or delete the file."
            )
        else:
            self._file.write(b"\n")  # The kill may have cut the last line short.
        return entries

    def _entries(self) -> Iterator[Entry]:
        for line in self._file:
            try:
                yield adapter(Entry).validate_json(line)
            except ValidationError:
                continue  # That trial is run again.

    def _changed(self, line: bytes) -> str | None:
        try:
            stored: dict[str, Any] = dict(json.loads(line))
        except (ValueError, TypeError):
            return "header"
        return next((key for key, value in self._header.items() if stored.get(key) != value), None)
