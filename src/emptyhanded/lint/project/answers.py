"""Remembering what a file's names resolve to, until a file that had a say in it changes."""

import json
from collections.abc import Callable, Sequence, Set
from functools import partial
from typing import Any

from emptyhanded.lint.index.resolve import Package, Resolver
from emptyhanded.lint.index.summary import Module, Scope
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.imports import Layout
from emptyhanded.lint.project.workspace import File, Workspace

# A scope in JSON: the number of its file among the indexed ones, and its own among the scopes.
Address = tuple[int, ...]
# Brings a file's answers up to date, given the new address of each scope.
Renumber = Callable[[dict[str, Any], Callable[[int, int], Address]], dict[str, Any]]


class Atlas:
    """The indexed files, numbered. The same paths always get the same numbers."""

    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        self.files = sorted((f for f in files if f.is_indexed), key=lambda file: str(file.path))
        self.numbers = {file: number for number, file in enumerate(self.files)}
        self.key = digest("\0".join(str(file.path) for file in self.files))
        self._layout = Layout([file.path for file in self.files])
        self.resolver = Resolver(self)
        revised = workspace.take_revisions().items()
        self.revisions = {self.numbers[file]: each for file, each in revised if file.is_indexed}
        self._additions: dict[tuple[int, int], bool] = {}

    def file_of(self, scope: Scope) -> File:
        return self.workspace.file_of(scope.module)

    def scope(self, address: Sequence[int]) -> Any:
        return self.module(address[0]).scopes[address[1]]

    def address(self, scope: Scope) -> Address:
        return self.numbers[self.file_of(scope)], scope.number

    def module(self, file: int) -> Module:
        return self.workspace.module(self.files[file])

    def resolves_as_before(self, files: Set[int]) -> bool:
        """Whether the last edits left alone every search that went through only these files."""
        edited = files & self.revisions.keys()
        return all(self.revisions[each].is_quiet for each in edited) and not any(
            self._adds_to(each, other) for each in edited for other in files - {each}
        )

    def _adds_to(self, edited: int, other: int) -> bool:
        if (edited, other) not in self._additions:
            summary = partial(self.workspace.summary, self.files[other])
            self._additions[edited, other] = self.revisions[edited].adds_to(summary)
        return self._additions[edited, other]

    def renumbered(self, file: int, scope: int) -> Address:
        """Return where a scope is now, given its address before the last edits."""
        return file, self.revisions[file].renumbered(scope) if file in self.revisions else scope

    def top_level(self, importer: Module, level: int, name: str) -> Package | None:
        return self._layout.top_level(self.file_of(importer).path, level, name)

    def child(self, package: Package, name: str) -> Package | None:
        return self._layout.child(package, name)


class Inquiry:
    """One question about one file, and the files that its answer depends on."""

    def __init__(self, atlas: Atlas, file: File) -> None:
        self.atlas = atlas
        self.resolver = atlas.resolver
        self.own = atlas.workspace.module(file)
        self._consulted = {atlas.numbers[file]}

    def consult(self, scope: Scope) -> None:
        """Call this before resolving in a scope that did not come from the resolver."""
        self._consulted.add(self.atlas.address(scope)[0])

    def consult_subclasses(self, cls: Scope) -> None:
        """Who subclasses a file's classes is a second state of that file, numbered after all."""
        self._consulted.add(len(self.atlas.files) + self.atlas.address(cls)[0])

    def conclude(self) -> set[int]:
        return self._consulted | self.resolver.memo.conclude()


class Answers:
    """One kind of answers, for all files."""

    def __init__(
        self, atlas: Atlas, kind: str, states: Sequence[str], renumber: Renumber | None = None
    ) -> None:
        """`states` names, for each file, all that an answer may have learnt from it.

        With `renumber`, they must start with the files' digests, and answers outlast the edits
        that they cannot see.
        """
        self._renumber = renumber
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
            self._atlas.workspace.progress(len(self._records), len(self._atlas.files), "Linking")
            inquiry = Inquiry(self._atlas, file)
            answers[question] = work_out(inquiry)
            consulted |= inquiry.conclude()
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
            if self._renumber and self._outlasts(file, consulted, stamp):
                self._changed.add(file)
                return set(consulted), self._renumber(answers, self._atlas.renumbered)
        return set(), {}

    def _outlasts(self, file: File, consulted: list[int], stamp: str) -> bool:
        """Whether the answers held until the last edits, and can see none of them."""
        revisions = self._atlas.revisions
        if self._atlas.numbers[file] in revisions:
            return False
        before = [revisions[n].digest if n in revisions else self._states[n] for n in consulted]
        files = {number for number in consulted if number < len(self._atlas.files)}
        return stamp == digest("".join(before)) and self._atlas.resolves_as_before(files)

    def _stamp(self, consulted: list[int]) -> str:
        return digest("".join([self._states[number] for number in consulted]))
