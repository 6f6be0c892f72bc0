"""The files of a run, and keeping their summaries and reports up to date."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from emptyhanded.lint import engine
from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.engine import Brief, FileReport
from emptyhanded.lint.index.packing import pack, unpack, unpack_calls, unpack_names, unpack_outline
from emptyhanded.lint.index.summary import Module
from emptyhanded.lint.project.cache import Cache, digest
from emptyhanded.lint.project.pool import run_all
from emptyhanded.lint.project.reports import pack_report, unpack_report
from emptyhanded.lint.reading import decode, read
from emptyhanded.lint.source import Place, Position, Source, UncheckedError

Progress = Callable[[int, int, str], None]  # How much is done, of how much, and of what work.
Result = TypeVar("Result")

_FILES_WITH_NAMES = 600
_CRASHED = UncheckedError("the process that was reading it crashed")


@dataclass(eq=False)
class File:
    path: Path
    codes: frozenset[str]  # The rules that apply to it.
    followed: frozenset[str]  # The rules whose findings tools are traced to.
    conventions: Conventions = field(default_factory=Conventions)
    is_checked: bool = True  # Otherwise it is only read for what the checked files call.
    data: bytes | None = None  # Read from `path` when first needed.
    digest: str = ""  # Of the data that was last indexed.
    is_indexed: bool = False
    report: FileReport = field(default_factory=FileReport)

    @property
    def is_unchecked(self) -> bool:
        return any(finding.code == UNCHECKED for finding in self.report.findings)

    @property
    def source(self) -> Source:
        return _decoded(self.data or b"", self.path)

    def place(self, at: Position) -> Place:
        try:
            return self.source.place(at)
        except UncheckedError:
            return Source("").place(at)

    def label(self, line: int) -> str:
        return self.place(Position(line, 0)).label


class _Job(NamedTuple):
    path: Path
    data: bytes
    summary: str = ""
    brief: Brief = Brief()


class Workspace:
    def __init__(self, cache: Cache, progress: Progress | None = None) -> None:
        self.cache = cache
        self.progress = progress or (lambda *_: None)
        self._outlines: dict[File, Module] = {}
        self._with_names: dict[Module, None] = {}
        self._with_calls: list[Module] = []
        self._owners: dict[Module, File] = {}

    def index(self, files: Sequence[File]) -> None:
        """Index the files as they now are. One that cannot be gets its EH001."""
        stale = []
        for file in files:
            self._outlines.pop(file, None)
            file.is_indexed, file.report = False, FileReport()
            try:
                file.data = read(file.path) if file.data is None else file.data
            except UncheckedError as error:
                file.report = engine.refused(error, Source(""))
                continue
            file.digest = digest(file.data)
            if self.cache.has(file.path, "summary", file.digest):
                file.is_indexed = True
            elif refusal := self.cache.get(file.path, "refusal", file.digest):
                file.report = unpack_report(refusal)
            else:
                stale.append(file)
        jobs = [_Job(file.path, file.data or b"") for file in stale]
        for file, result in zip(stale, self._run(_index, jobs, "Indexing"), strict=True):
            if isinstance(result, str):
                file.is_indexed = True
                self.cache.put(file.path, "summary", file.digest, result)
            else:
                self._note(file, "refusal", file.digest, result)

    def analyse(self, briefs: Mapping[File, Brief], meanwhile: Callable[[], object]) -> None:
        """Run the rules on indexed files, and `meanwhile` if workers leave this process idle."""
        jobs: dict[File, _Job] = {}
        for file, brief in briefs.items():
            key = _report_key(file, brief)
            if packed := self.cache.get(file.path, "report", key):
                file.report = unpack_report(packed)
            elif any(engine.is_candidate(each, brief) for each in self.outline(file).functions):
                jobs[file] = _Job(file.path, file.data or b"", self._summary(file), brief)
            else:
                self._note(file, "report", key, FileReport())
        # The largest go first, so that no core is left waiting for one at the end.
        files = sorted(jobs, key=lambda file: -len(jobs[file].data))
        reports = self._run(_analyse, [jobs[file] for file in files], "Checking", meanwhile)
        for file, report in zip(files, reports, strict=True):
            self._note(file, "report", _report_key(file, briefs[file]), report)

    def outline(self, file: File) -> Module:
        """Return an indexed file's functions and classes, perhaps without their names and calls."""
        if file not in self._outlines:
            self._outlines[file] = module = unpack_outline(self._summary(file))
            self._owners[module] = file
        return self._outlines[file]

    def with_names(self, file: File) -> Module:
        module = self.outline(file)
        if module not in self._with_names:
            unpack_names(self._summary(file), module)
        self._with_names[module] = self._with_names.pop(module, None)  # The latest goes last.
        return module

    def with_calls(self, file: File, only: int | None = None) -> Module:
        """Add the calls of all its scopes, or of the one with this number."""
        module = self.with_names(file)
        self._with_calls.append(module)
        numbers = range(len(module.scopes)) if only is None else [only]
        unpack_calls(self._summary(file), module, numbers)
        return module

    def trim(self) -> None:
        """Bound the memory: drop all calls, and the names of the files used longest ago."""
        while self._with_calls:
            for scope in self._with_calls.pop().scopes:
                scope.calls = []
        while len(self._with_names) > _FILES_WITH_NAMES:
            module = next(iter(self._with_names))
            del self._with_names[module]
            for scope in module.scopes:
                scope.bindings, scope.constants = {}, {}

    def file_of(self, module: Module) -> File:
        return self._owners[module]

    def _summary(self, file: File) -> str:
        packed = self.cache.get(file.path, "summary", file.digest)
        if packed is None:  # It is damaged, or another run has replaced it.
            packed = pack(engine.index(file.source, file.path.stem))
            self.cache.put(file.path, "summary", file.digest, packed)
        return packed

    def _note(self, file: File, kind: str, key: str, report: FileReport | None) -> None:
        file.report = report or engine.refused(_CRASHED, Source(""))
        if report and not any(finding.is_mishap for finding in report.findings):
            self.cache.put(file.path, kind, key, pack_report(report))

    def _run(
        self,
        work: Callable[[_Job], Result],
        jobs: Sequence[_Job],
        doing: str,
        meanwhile: Callable[[], object] | None = None,
    ) -> Iterator[Result | None]:
        with closing(run_all(work, jobs, lambda job: len(job.data), meanwhile)) as results:
            for done, result in enumerate(results, 1):
                self.progress(done, len(jobs), doing)
                yield result


def _index(job: _Job) -> str | FileReport:
    source = Source("")
    try:
        source = decode(job.data, job.path)
        return pack(engine.index(source, job.path.stem))
    except UncheckedError as error:
        return engine.refused(error, source)


def _analyse(job: _Job) -> FileReport:
    return engine.analyse(decode(job.data, job.path), unpack(job.summary), job.brief)


_decoded = lru_cache(maxsize=16)(decode)


def _report_key(file: File, brief: Brief) -> str:
    told = [brief.conventions, sorted(brief.tools.items()), sorted(brief.result_calls.items())]
    return digest(json.dumps([file.digest, told, brief.in_depth], default=sorted))
