"""The work on one file that needs the whole project's index, and may run in another process."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from emptyhanded.lint import engine
from emptyhanded.lint.facts import FunctionContext, FunctionReport
from emptyhanded.lint.index.candidates import is_candidate
from emptyhanded.lint.index.effects import Effects
from emptyhanded.lint.index.memo import Dependency
from emptyhanded.lint.index.serialize import release
from emptyhanded.lint.project.cache import Cache
from emptyhanded.lint.project.callees import Callees
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.queries import ProjectIndex
from emptyhanded.lint.project.workspace import File, Workspace
from emptyhanded.lint.source.text import room_to_recurse


class AnalysisJob(NamedTuple):
    file: int
    functions: Mapping[int, FunctionContext]


class Jobs:
    """Each job also returns all that it consulted, so that its result can be cached."""

    def __init__(self, index: ProjectIndex, declarations: Declarations) -> None:
        self._index = index
        self._declarations = declarations

    def link(self, file: int) -> tuple[dict[str, Any], set[Dependency]]:
        """Resolve the calls of each scope, and choose the functions to analyse."""
        module, resolver = self._index.module(file), self._index.resolver
        callees, effects = Callees(self._index, self._declarations), Effects(resolver)
        with room_to_recurse():
            calls = [callees.of(scope) for scope in module.scopes]
            chosen = [f.number for f in module.functions if is_candidate(f, resolver, effects)]
        release(module)
        answer = {"calls": calls, "functions": len(module.functions), "candidates": chosen}
        return answer, resolver.memo.conclude()

    def analyse(self, job: AnalysisJob) -> tuple[dict[int, FunctionReport], set[Dependency]]:
        file, module = self._index.files[job.file], self._index.module(job.file)
        functions = {module.functions[number]: told for number, told in job.functions.items()}
        reports = engine.analyse(file.source, functions, self._index.resolver, file.conventions)
        by_number = {function.number: report for function, report in reports.items()}
        return by_number, self._index.resolver.memo.conclude()

    def __reduce__(self) -> tuple[object, ...]:
        """A worker that is spawned, not forked, builds the index again from the cached text."""
        self._declarations.queries.store()
        return _rebuilt, (self._index.workspace.cache, list(self._index.numbers))


def _rebuilt(cache: Cache, files: Sequence[File]) -> Jobs:
    index = ProjectIndex(Workspace(cache), files)
    return Jobs(index, Declarations(index))
