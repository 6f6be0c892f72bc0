"""Remembering what a file's names resolve to, until a file that had a say in it changes."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from emptyhanded.lint.index.resolve import Package, Resolver
from emptyhanded.lint.index.summary import Module, Scope
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.imports import Layout
from emptyhanded.lint.project.workspace import File, Workspace

# A scope in JSON: the number of its file among the indexed ones, and its own among the scopes.
Address = tuple[int, ...]


class Atlas:
    """The indexed files, numbered. The same paths always get the same numbers."""

    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        self.files = sorted((f for f in files if f.is_indexed), key=lambda file: str(file.path))
        self.numbers = {file: number for number, file in enumerate(self.files)}
        self.key = digest("\0".join(str(file.path) for file in self.files))
        self.layout = Layout([file.path for file in self.files])
        self._scopes: dict[int, list[Scope]] = {}
        self._addresses: dict[Scope, Address] = {}

    def file_of(self, scope: Scope) -> File:
        return self.workspace.file_of(scope.module)

    def scope(self, address: Sequence[int]) -> Any:
        return self._scopes_of(address[0])[address[1]]

    def address(self, scope: Scope) -> Address:
        if scope not in self._addresses:
            self._scopes_of(self.numbers[self.file_of(scope)])
        return self._addresses[scope]

    def _scopes_of(self, file: int) -> list[Scope]:
        if file not in self._scopes:
            self._scopes[file] = scopes = self.workspace.outline(self.files[file]).scopes
            self._addresses.update((scope, (file, own)) for own, scope in enumerate(scopes))
        return self._scopes[file]


class Inquiry:
    """Resolves names for one question, and notes each file that it looks into."""

    def __init__(self, atlas: Atlas, file: File) -> None:
        self.atlas = atlas
        self.consulted: set[int] = set()
        self._file = file
        self.own = self.module(atlas.numbers[file])
        self.resolver = Resolver(self)

    def module(self, file: int) -> Module:
        self.consulted.add(file)
        return self.atlas.workspace.with_names(self.atlas.files[file])

    def with_calls(self, only: int | None = None) -> Module:
        return self.atlas.workspace.with_calls(self._file, only)

    def consult(self, scope: Scope) -> None:
        """Call this before resolving in a scope that did not come from the resolver."""
        self.module(self.atlas.address(scope)[0])

    def consult_subclasses(self, cls: Scope) -> None:
        """Who subclasses a file's classes is a second state of that file, numbered after all."""
        self.consulted.add(len(self.atlas.files) + self.atlas.address(cls)[0])

    def top_level(self, importer: Module, level: int, name: str) -> Package | None:
        return self.atlas.layout.top_level(self.atlas.file_of(importer).path, level, name)

    def child(self, package: Package, name: str) -> Package | None:
        return self.atlas.layout.child(package, name)


class Answers:
    """One kind of answers, for all files."""

    def __init__(self, atlas: Atlas, kind: str, states: Sequence[str]) -> None:
        """`states` names, for each file, all that an answer may have learnt from it."""
        self._atlas = atlas
        self._kind = kind
        self._states = states
        self._records: dict[File, tuple[set[int], dict[str, Any]]] = {}
        self._changed: set[File] = set()

    def ask(self, file: File, question: str, work_out: Callable[[Inquiry], object]) -> Any:
        """Return the answer, which must be fit for JSON. Tuples may come back as lists."""
        if file not in self._records:
            self._records[file] = self._load(file)
        consulted, answers = self._records[file]
        if question not in answers:
            self._atlas.workspace.trim()
            inquiry = Inquiry(self._atlas, file)
            answers[question] = work_out(inquiry)
            consulted |= inquiry.consulted
            del inquiry.resolver  # They refer to each other, and the collector is off.
            self._changed.add(file)
        return answers[question]

    def store(self) -> None:
        for file in self._changed:
            consulted, answers = self._records[file]
            numbers = sorted(consulted)
            text = json.dumps([numbers, self._stamp(numbers), answers], separators=(",", ":"))
            self._atlas.workspace.cache.put(file.path, self._kind, self._atlas.key, text)
        self._changed.clear()

    def _load(self, file: File) -> tuple[set[int], dict[str, Any]]:
        if text := self._atlas.workspace.cache.get(file.path, self._kind, self._atlas.key):
            consulted, stamp, answers = json.loads(text)
            if stamp == self._stamp(consulted):
                return set(consulted), answers
        return set(), {}

    def _stamp(self, consulted: list[int]) -> str:
        return digest("".join([self._states[number] for number in consulted]))
