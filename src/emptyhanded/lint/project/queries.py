"""The project's index, and answers about a file that last until a file they consulted changes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from emptyhanded.lint.index.memo import Dependency
from emptyhanded.lint.index.model import Module, Scope
from emptyhanded.lint.index.resolve import Package, Resolver
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.imports import Layout
from emptyhanded.lint.project.workspace import File, Workspace

# A scope as one number, which suits JSON: its file's number, then its own within that file.
Address = int
_SCOPES_PER_FILE = 1 << 20  # More than a file of the largest size can hold.
_ABSENT = "-"  # The state of a file or a name that is not there.


class ProjectIndex:
    """The indexed files, each numbered by its path alone, so that others may come and go."""

    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        indexed = sorted((f for f in files if f.is_indexed), key=lambda file: str(file.path))
        self.files = {int(digest(str(file.path))[:14], 16): file for file in indexed}
        self.numbers = {file: number for number, file in self.files.items()}
        self.resolver = Resolver(self)
        paths = {number: file.path for number, file in self.files.items()}
        self.layout = Layout(paths, self.resolver.memo.consult)

    def file_of(self, scope: Scope) -> File:
        return self.workspace.file_of(scope.module)

    def file_at(self, address: Address) -> File:
        return self.files[address // _SCOPES_PER_FILE]

    def scope(self, address: Address) -> Any:
        return self.workspace.module(self.file_at(address)).scopes[scope_number(address)]

    def address(self, scope: Scope) -> Address:
        return self.address_in(self.file_of(scope), scope.number)

    def address_in(self, file: File, scope: int) -> Address:
        return self.numbers[file] * _SCOPES_PER_FILE + scope

    def consult(self, scope: Scope) -> None:
        """Call this before resolving in a scope that did not come from the resolver."""
        self.resolver.memo.consult(self.numbers[self.file_of(scope)])

    def module(self, file: int) -> Module:
        return self.workspace.module(self.files[file])

    def top_level(self, importer: Module, level: int, name: str) -> list[Package]:
        return self.layout.top_level(self.file_of(importer).path, level, name)

    def child(self, package: Package, name: str) -> Package | None:
        return self.layout.child(package, name)


def scope_number(address: Address) -> int:
    return address % _SCOPES_PER_FILE


class QueryCache:
    """The answers to one kind of question, for all files. Each must be fit for JSON."""

    def __init__(self, index: ProjectIndex, kind: str, states: Mapping[Dependency, str]) -> None:
        """`states` gives the state of each dependency that is neither a file nor a module name."""
        self._index = index
        self._kind = kind
        digests = {number: file.digest for number, file in index.files.items()}
        self._states: dict[Any, str] = {**digests, **index.layout.states, **states}
        self._records: dict[File, tuple[list[Dependency], dict[str, Any]]] = {}
        self._changed: set[File] = set()

    def answers(self, file: File) -> Mapping[str, Any]:
        if file not in self._records:
            self._records[file] = self._load(file)
        return self._records[file][1]

    def add(self, file: File, answers: Mapping[str, Any], used: Iterable[Dependency]) -> None:
        known = {**self.answers(file), **answers}
        consulted = {self._index.numbers[file], *self._records[file][0], *used}
        self._records[file] = list(consulted), known
        self._changed.add(file)

    def ask(self, file: File, question: str, work_out: Callable[[], object]) -> Any:
        """Return the answer, working it out if need be. Tuples may come back as lists."""
        if question not in self.answers(file):
            answer = work_out()
            self.add(file, {question: answer}, self._index.resolver.memo.conclude())
        return self.answers(file)[question]

    def store(self) -> None:
        for file in self._changed:
            consulted, answers = self._records[file]
            text = json.dumps([consulted, self._stamp(consulted), answers], separators=(",", ":"))
            self._index.workspace.cache.put(file.path, self._kind, repr(file.conventions), text)
        self._changed.clear()

    def _load(self, file: File) -> tuple[list[Dependency], dict[str, Any]]:
        if text := self._index.workspace.cache.get(file.path, self._kind, repr(file.conventions)):
            consulted, stamp, answers = json.loads(text)
            if stamp == self._stamp(consulted):
                return consulted, answers
        return [], {}

    def _stamp(self, consulted: list[Dependency]) -> str:
        return digest("".join([self._states.get(each, _ABSENT) for each in consulted]))
