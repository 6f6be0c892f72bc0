"""Remembering what a file's names resolve to, until something that had a say in it changes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property, partial
from typing import Any

from emptyhanded.lint.index.memo import Ground
from emptyhanded.lint.index.resolve import Package, Resolver
from emptyhanded.lint.index.summary import Module, Scope
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.imports import Layout
from emptyhanded.lint.project.workspace import File, Workspace

# A scope in JSON: the number of its file, and its own among that file's scopes.
Address = tuple[int, ...]
# Brings a file's answers up to date, given the new address of each scope.
Renumber = Callable[[dict[str, Any], Callable[[int, int], Address]], dict[str, Any]]

_NOTHING = "-"  # The state of a file or a name that is not there.


class Atlas:
    """The indexed files, each numbered by its path alone, so that others may come and go."""

    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        indexed = sorted((f for f in files if f.is_indexed), key=lambda file: str(file.path))
        self.files = {int(digest(str(file.path))[:15], 16): file for file in indexed}
        self.numbers = {file: number for number, file in self.files.items()}
        self.digests = {number: file.digest for number, file in self.files.items()}
        self.resolver = Resolver(self)
        paths = {number: file.path for number, file in self.files.items()}
        self.layout = Layout(paths, self.resolver.memo.consult)
        revised = workspace.take_revisions().items()
        self.revisions = {self.numbers[file]: each for file, each in revised if file.is_indexed}
        self._passed_on: dict[tuple[int, int], bool] = {}

    def file_of(self, scope: Scope) -> File:
        return self.workspace.file_of(scope.module)

    def scope(self, address: Sequence[int]) -> Any:
        return self.module(address[0]).scopes[address[1]]

    def address(self, scope: Scope) -> Address:
        return self.numbers[self.file_of(scope)], scope.number

    def module(self, file: int) -> Module:
        return self.workspace.module(self.files[file])

    def in_order(self, addresses: Iterable[Address]) -> list[Address]:
        """Sort by path, since the numbers depend on where the project lies."""
        return sorted(addresses, key=lambda each: (self._ranks[each[0]], each))

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {number: rank for rank, number in enumerate(self.files)}

    def resolves_as_before(self, start: int, files: Set[int]) -> bool:
        """Whether the last edits left alone every search from `start` through only these files."""
        edited = files & self.revisions.keys()
        return (
            start not in edited
            and all(self.revisions[each].is_narrow for each in edited)
            and not any(self._is_spelled(each, start) for each in edited)
            and not any(self._is_passed_on(e, other) for e in edited for other in files - {e})
        )

    def _is_spelled(self, edited: int, other: int) -> bool:
        summary = partial(self.workspace.summary, self.files[other])
        return self.revisions[edited].is_spelled_in(summary)

    def _is_passed_on(self, edited: int, other: int) -> bool:
        if (edited, other) not in self._passed_on:
            # The spelling rules out most files without their being unpacked.
            self._passed_on[edited, other] = self._is_spelled(edited, other) and (
                self.revisions[edited].is_passed_on_by(self.module(other))
            )
        return self._passed_on[edited, other]

    def renumbered(self, file: int, scope: int) -> Address:
        """Return where a scope is now, given its address before the last edits."""
        return file, self.revisions[file].renumbered(scope) if file in self.revisions else scope

    def top_level(self, importer: Module, level: int, name: str) -> list[Package]:
        return self.layout.top_level(self.file_of(importer).path, level, name)

    def child(self, package: Package, name: str) -> Package | None:
        return self.layout.child(package, name)


class Inquiry:
    """One question about one file, and what its answer depends on."""

    def __init__(self, atlas: Atlas, file: File) -> None:
        self.atlas = atlas
        self.resolver = atlas.resolver
        self.own = atlas.workspace.module(file)
        self._consulted: set[Ground] = {atlas.numbers[file]}

    def consult(self, scope: Scope) -> None:
        """Call this before resolving in a scope that did not come from the resolver."""
        self._consulted.add(self.atlas.address(scope)[0])

    def consult_subclasses(self, cls: Scope) -> None:
        """Who subclasses a file's classes is a second state of it, under its number negated."""
        self._consulted.add(-self.atlas.address(cls)[0])

    def conclude(self) -> set[Ground]:
        return self._consulted | self.resolver.memo.conclude()


class Answers:
    """One kind of answers, for all files."""

    def __init__(
        self, atlas: Atlas, kind: str, states: Mapping[int, str], renumber: Renumber | None = None
    ) -> None:
        """`states` names, for each file, all that an answer may have learnt from it.

        With `renumber`, a file's own must be its digest, and answers outlast the edits
        that they cannot see.
        """
        self._renumber = renumber
        self._atlas = atlas
        self._kind = kind
        self._states: dict[Any, str] = {**states, **atlas.layout.states}
        self._records: dict[File, tuple[list[Ground], dict[str, Any]]] = {}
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
            consulted += inquiry.conclude().difference(consulted)
            self._changed.add(file)
        return answers[question]

    def store(self) -> None:
        for file in self._changed:
            consulted, answers = self._records[file]
            stamp = _stamp(consulted, self._states)
            text = json.dumps([consulted, stamp, answers], separators=(",", ":"))
            self._atlas.workspace.cache.put(file.path, self._kind, "", text)
        self._changed.clear()

    def _load(self, file: File) -> tuple[list[Ground], dict[str, Any]]:
        if text := self._atlas.workspace.cache.get(file.path, self._kind, ""):
            consulted, stamp, answers = json.loads(text)
            if stamp == _stamp(consulted, self._states):
                return consulted, answers
            if self._renumber and self._outlasts(file, consulted, stamp):
                self._changed.add(file)
                return consulted, self._renumber(answers, self._atlas.renumbered)
        return [], {}

    def _outlasts(self, file: File, consulted: list[Ground], stamp: str) -> bool:
        """Whether the answers held until the last edits, and can see none of them."""
        atlas = self._atlas
        return stamp == _stamp(consulted, self._earlier) and (
            atlas.resolves_as_before(atlas.numbers[file], atlas.files.keys() & consulted)
        )

    @cached_property
    def _earlier(self) -> dict[Any, str]:
        """The states as they were before the last edits."""
        return self._states | {n: each.digest for n, each in self._atlas.revisions.items()}


def _stamp(consulted: list[Ground], states: Mapping[Ground, str]) -> str:
    return digest("".join([states.get(each, _NOTHING) for each in consulted]))
