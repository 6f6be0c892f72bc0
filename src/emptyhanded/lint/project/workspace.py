"""The files of a run, and keeping their reports up to date."""

import gc
import os
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.engine import FileReport, Known, check_source
from emptyhanded.lint.findings import unchecked
from emptyhanded.lint.source import Source, UncheckedError, decode, read

_BYTES_WORTH_A_POOL = 200_000
_BYTES_PER_TASK = 200_000


@dataclass(eq=False)
class File:
    path: Path
    codes: frozenset[str]  # The rules that apply to it.
    followed: frozenset[str]  # The rules whose findings tools are traced to.
    tool_decorators: tuple[str, ...] = ()
    is_checked: bool = True  # Otherwise it is only read for what the checked files call.
    data: bytes | None = None  # Read from `path` when first needed.
    is_analysed: bool = True  # The rules run on it, beyond the index.
    known: Known | None = None
    report: FileReport = field(default_factory=FileReport)

    @property
    def is_unchecked(self) -> bool:
        return any(finding.code == UNCHECKED for finding in self.report.findings)

    @property
    def source(self) -> Source:
        return _decoded(self.data or b"")


_decoded = lru_cache(maxsize=64)(decode)


class _Job(NamedTuple):
    data: bytes
    name: str
    tool_decorators: tuple[str, ...]
    known: Known | None
    index_only: bool


def refresh(files: Sequence[File]) -> None:
    """Check the files as they now are, on all cores if there is enough to do."""
    jobs: dict[File, _Job] = {}
    for file in files:
        try:
            if file.path.suffix == ".ipynb":  # Its JSON would parse, as one big dict.
                raise UncheckedError("it is a notebook, and those are not read yet")
            file.data = read(file.path) if file.data is None else file.data
        except UncheckedError as error:
            file.report = FileReport(findings=[unchecked(error)])
        else:
            jobs[file] = _Job(
                file.data, file.path.stem, file.tool_decorators, file.known, not file.is_analysed
            )
    is_small = sum(len(job.data) for job in jobs.values()) < _BYTES_WORTH_A_POOL
    work = list(jobs.values())
    reports = _run(work) if is_small or len(work) < 2 or _cores() < 2 else _run_in_pool(work)
    for file, report in zip(jobs, reports, strict=True):
        file.report = report


def _run(jobs: Sequence[_Job]) -> list[FileReport]:
    return [_check(job) for job in jobs]


def _check(job: _Job) -> FileReport:
    try:
        source = decode(job.data)
    except UncheckedError as error:
        return FileReport(findings=[unchecked(error)])
    return check_source(
        source, job.name, job.tool_decorators, known=job.known, index_only=job.index_only
    )


def _run_in_pool(jobs: Sequence[_Job]) -> list[FileReport]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    batches = list(_batches(jobs))
    try:
        pool = ProcessPoolExecutor(min(_cores(), len(batches), 61), initializer=_start_worker)
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        return _run(jobs)
    reports: list[FileReport] = []
    try:
        for batch in pool.map(_run, batches):
            reports += batch
    except BrokenExecutor:
        reports += _after_crash(jobs[len(reports) :])
    finally:
        pool.shutdown(cancel_futures=True)
    return reports


def _after_crash(jobs: Sequence[_Job]) -> list[FileReport]:
    """Halve the work until the file that killed a worker is alone."""
    if len(jobs) > 1:
        middle = len(jobs) // 2
        return _run_in_pool(jobs[:middle]) + _run_in_pool(jobs[middle:])
    return [FileReport(findings=[unchecked(UncheckedError("it crashed the parser"))])]


def _batches(jobs: Sequence[_Job]) -> Iterator[list[_Job]]:
    batch: list[_Job] = []
    size = 0
    limit = min(_BYTES_PER_TASK, sum(len(job.data) for job in jobs) // (4 * _cores()))
    for job in jobs:
        batch.append(job)
        size += len(job.data)
        if size > limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C for all.
    gc.freeze()
    collect_rarely()


def collect_rarely() -> None:
    """Syntax trees are millions of small objects, and the collector would rescan them all."""
    gc.set_threshold(200_000, 20, 100)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
