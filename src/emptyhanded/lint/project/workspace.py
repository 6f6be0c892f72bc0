"""The files of a run, and keeping their summaries up to date."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from emptyhanded.lint import engine
from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.facts import FunctionReport
from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.index.model import Module
from emptyhanded.lint.index.serialize import pack, unpack
from emptyhanded.lint.project.cache import Cache, digest
from emptyhanded.lint.project.reports import pack_report, unpack_report
from emptyhanded.lint.project.workers import run_all
from emptyhanded.lint.settings import Rules
from emptyhanded.lint.source.reading import decode, read
from emptyhanded.lint.source.text import Place, Position, Source, UncheckedError

Progress = Callable[[int, int, str], None]  # How much is done, of how much, and of what work.
Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(eq=False)
class File:
    path: Path
    rules: Rules
    conventions: Conventions = field(default_factory=Conventions)
    is_checked: bool = True  # Otherwise it is only read for what the checked files call.
    data: bytes | None = None  # Read from `path` when first needed.
    may_wrap: bool = True  # Whether `fix` may add the wrapper to its tools.
    digest: str = ""  # Of the data that was last indexed.
    is_indexed: bool = False
    findings: list[Finding] = field(default_factory=list)  # Of every rule, suppressed or not.
    wraps: dict[int, Rewrite] = field(default_factory=dict)  # For each tool, by its number.

    @property
    def codes(self) -> frozenset[str]:
        return self.rules.codes

    @property
    def is_unchecked(self) -> bool:
        return any(finding.code == UNCHECKED for finding in self.findings)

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


class Workspace:
    def __init__(self, cache: Cache, progress: Progress | None = None) -> None:
        self.cache = cache
        self._progress = progress or (lambda *_: None)
        self._modules: dict[File, Module] = {}
        self._owners: dict[Module, File] = {}

    def index(self, files: Sequence[File]) -> None:
        """Index the files as they now are. One that cannot be gets its EH001."""
        stale = []
        for file in files:
            if outdated := self._modules.pop(file, None):
                del self._owners[outdated]
                outdated.discard()
            file.is_indexed, file.findings, file.wraps = False, [], {}
            try:
                file.data = read(file.path) if file.data is None else file.data
            except UncheckedError as error:
                file.findings = engine.refused(error, Source(""))
                continue
            file.digest = digest(file.data)
            if self.cache.has(file.path, "summary", file.digest):
                file.is_indexed = True
            elif refusal := self.cache.get(file.path, "refusal", file.digest):
                file.findings = unpack_report(json.loads(refusal)).findings
            else:
                stale.append(file)
        # A file that is checked by itself loads libcst only once it is known to need it.
        is_handler_ahead = any(f.is_checked and b"except" in (f.data or b"") for f in stale)
        meanwhile = engine.load_rules if is_handler_ahead and len(files) > 1 else None
        results = self.run(_index, stale, lambda f: len(f.data or b""), "Indexing", meanwhile)
        for file, result in zip(stale, results, strict=True):
            if isinstance(result, str):
                file.is_indexed = True
                self.cache.put(file.path, "summary", file.digest, result)
                self.module(file)  # It is unpacked now because the workers are still busy.
                continue
            file.findings = result or crashed()
            if not any(finding.is_transient for finding in file.findings):
                refusal = json.dumps(pack_report(FunctionReport(file.findings)))
                self.cache.put(file.path, "refusal", file.digest, refusal)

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
            packed = packed_summary(file.source, file.path)
            self.cache.put(file.path, "summary", file.digest, packed)
        return packed

    def run(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        size: Callable[[Job], int],
        doing: str,
        meanwhile: Callable[[], object] | None = None,
    ) -> Iterator[Result | None]:
        """Yield each job's result, or None for one whose worker died."""
        with closing(run_all(work, jobs, size, meanwhile)) as results:
            for done, result in enumerate(results, 1):
                self._progress(done, len(jobs), doing)
                yield result


def crashed() -> list[Finding]:
    error = UncheckedError("the process that was reading it crashed", is_transient=True)
    return engine.refused(error, Source(""))


def _index(file: File) -> str | list[Finding]:
    source = Source("")
    try:
        source = decode(file.data or b"", file.path)
        return packed_summary(source, file.path)
    except UncheckedError as error:
        return engine.refused(error, source)


def packed_summary(source: Source, path: Path) -> str:
    module = engine.index(source, path.stem)
    packed = pack(module)
    module.discard()
    return packed


_decoded = lru_cache(maxsize=16)(decode)
