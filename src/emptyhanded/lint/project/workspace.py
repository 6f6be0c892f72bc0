"""The files of a run, and keeping their summaries and reports up to date."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from emptyhanded.lint import engine
from emptyhanded.lint.catalogue import DEFAULT_CODES, IN_DEPTH_CODES, UNCHECKED
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.engine import Brief, FileReport
from emptyhanded.lint.index.handles import mentions
from emptyhanded.lint.index.packing import pack, unpack
from emptyhanded.lint.index.summary import Module
from emptyhanded.lint.project.cache import Cache, digest
from emptyhanded.lint.project.pool import run_all
from emptyhanded.lint.project.reports import pack_report, unpack_report
from emptyhanded.lint.project.revisions import Revision
from emptyhanded.lint.reading import decode, read
from emptyhanded.lint.source import Place, Position, Source, UncheckedError

Progress = Callable[[int, int, str], None]  # How much is done, of how much, and of what work.
Result = TypeVar("Result")

_CRASH = UncheckedError("the process that was reading it crashed", is_mishap=True)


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
    def has_opt_in_rules(self) -> bool:
        return not IN_DEPTH_CODES.isdisjoint(self.codes)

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
    in_depth: Set[int] | None = None


class Workspace:
    def __init__(self, cache: Cache, progress: Progress | None = None) -> None:
        self.cache = cache
        self.progress = progress or (lambda *_: None)
        self._modules: dict[File, Module] = {}
        self._briefs: dict[File, Brief] = {}
        self._owners: dict[Module, File] = {}
        self._revisions: dict[File, Revision] = {}

    def index(self, files: Sequence[File]) -> None:
        """Index the files as they now are. One that cannot be gets its EH001."""
        stale = []
        for file in files:
            if outdated := self._modules.pop(file, None):
                del self._owners[outdated]
                outdated.discard()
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
        # A file that is checked by itself loads libcst only once it is known to need it.
        is_handler_ahead = any(f.is_checked and b"except" in (f.data or b"") for f in stale)
        meanwhile = engine.load_rules if is_handler_ahead and len(files) > 1 else None
        results = self._run(_index, jobs, "Indexing", meanwhile)
        for file, result in zip(stale, results, strict=True):
            if isinstance(result, str):
                file.is_indexed = True
                if last := self.cache.last(file.path, "summary"):
                    self._revisions[file] = Revision(*last, partial(self.module, file))
                self.cache.put(file.path, "summary", file.digest, result)
                self.module(file)  # It is unpacked now because the workers are still busy.
            else:
                file.report = result or engine.refused(_CRASH, Source(""))
                self._store(file, "refusal", file.digest)

    def take_revisions(self) -> dict[File, Revision]:
        """Return the files that were indexed anew since this was last asked."""
        found, self._revisions = self._revisions, {}
        return found

    def analyse(self, briefs: Mapping[File, Brief], meanwhile: Callable[[], object]) -> None:
        """Run the rules on indexed files, as far as their own findings need."""
        jobs: dict[File, _Job] = {}
        for file, brief in briefs.items():
            self._briefs[file] = brief
            if packed := self.cache.get(file.path, "report", self._report_key(file)):
                file.report = unpack_report(packed)
                continue
            module, file.report = self.module(file), FileReport()
            in_depth = set(range(len(module.functions))) if file.has_opt_in_rules else None
            chosen, shallow = engine.candidates(module, brief, in_depth)
            if chosen:
                jobs[file] = self._job(file, in_depth)
            else:
                file.report = FileReport(shallow=shallow)
                self._store(file, "report", self._report_key(file))
        self._check(jobs, meanwhile)

    def deepen(self, wanted: Mapping[File, Set[int]], meanwhile: Callable[[], object]) -> None:
        """Learn all that is left to learn of these functions, in files that have been analysed."""
        left = {file: file.report.shallow & numbers for file, numbers in wanted.items()}
        jobs = {file: self._job(file, numbers) for file, numbers in left.items() if numbers}
        self._check(jobs, meanwhile)

    def _job(self, file: File, in_depth: Set[int] | None) -> _Job:
        return _Job(file.path, file.data or b"", self.summary(file), self._briefs[file], in_depth)

    def _check(self, jobs: Mapping[File, _Job], meanwhile: Callable[[], object]) -> None:
        # The largest go first, so that no core is left waiting for one at the end.
        files = sorted(jobs, key=lambda file: -len(jobs[file].data))
        reports = self._run(_analyse, [jobs[file] for file in files], "Checking", meanwhile)
        for file, report in zip(files, reports, strict=True):
            report, in_depth = report or engine.refused(_CRASH, Source("")), jobs[file].in_depth
            file.report = report if in_depth is None else file.report.deepened(in_depth, report)
            if in_depth is None or not self._shows_depth(file):
                self._store(file, "report", self._report_key(file))

    def _shows_depth(self, file: File) -> bool:
        """Whether a run that looks less deep would print more for having this report."""
        chosen, _ = engine.candidates(self.module(file), self._briefs[file], None)
        always = {function.number for function in chosen}
        findings = file.report.findings
        return any(each.code in DEFAULT_CODES and each.function not in always for each in findings)

    def _report_key(self, file: File) -> str:
        brief = self._briefs[file]
        told = [brief.conventions, sorted(brief.tools.items()), sorted(brief.result_calls.items())]
        return digest(json.dumps([file.digest, told], default=sorted))

    def module(self, file: File) -> Module:
        """Return an indexed file's summary."""
        if file not in self._modules:
            self._modules[file] = module = unpack(self.summary(file))
            self._owners[module] = file
        return self._modules[file]

    def file_of(self, module: Module) -> File:
        return self._owners[module]

    def summary(self, file: File) -> str:
        """Return it still packed."""
        packed = self.cache.get(file.path, "summary", file.digest)
        if packed is None:  # It is damaged, or another run has replaced it.
            packed = _packed(file.source, file.path)
            self.cache.put(file.path, "summary", file.digest, packed)
        return packed

    def _store(self, file: File, kind: str, key: str) -> None:
        if not any(finding.is_mishap for finding in file.report.findings):
            self.cache.put(file.path, kind, key, pack_report(file.report))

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
        return _packed(source, job.path)
    except UncheckedError as error:
        return engine.refused(error, source)


def _packed(source: Source, path: Path) -> str:
    module = engine.index(source, path.stem)
    module.mentions = mentions(module)
    packed = pack(module)
    module.discard()
    return packed


def _analyse(job: _Job) -> FileReport:
    return engine.analyse(decode(job.data, job.path), unpack(job.summary), job.brief, job.in_depth)


_decoded = lru_cache(maxsize=16)(decode)
