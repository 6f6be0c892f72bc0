"""Who calls a function, outside the tests."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from emptyhanded.lint.index import handles
from emptyhanded.lint.index.packing import release
from emptyhanded.lint.project.answers import Address, Answers, Atlas, Inquiry
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.graph import CallGraph, Edge, Node


class Callers:
    """Resolving every call in a project is slow, so names narrow the search where they can."""

    def __init__(self, atlas: Atlas, declarations: Declarations, graph: CallGraph) -> None:
        self._atlas = atlas
        self._declarations = declarations
        self._graph = graph
        self.answers = Answers(atlas, "handles", atlas.digests)
        self._by_handle: dict[str, tuple[set[Node], set[str]]] = {}
        self._visits = 0

    def of(self, function: Address) -> list[Edge]:
        suspects = self._atlas.in_order(self._suspects(function))
        nodes = (*suspects, *self._inherited.get(function, ()))
        edges = (edge for node in nodes for edge in self._graph.edges(node, to=function))
        return list(dict.fromkeys(edge._replace(caller=edge.caller[:2]) for edge in edges))

    def _suspects(self, function: Address) -> set[Node]:
        found: set[Node] = set()
        pending = handles.first_handles(self._atlas.scope(function))
        seen = set(pending)
        for handle in pending:
            is_slower = self._visits > len(self._atlas.files)
            if is_slower or handles.is_unnamed(handle):
                return set(self._resolved.get(function, ()))
            users, made = self._uses(handle)
            found |= users
            pending += made - seen
            seen |= made
        return found

    def _uses(self, handle: str) -> tuple[set[Node], set[str]]:
        if handle not in self._by_handle:
            self._by_handle[handle] = set(), set()
            users, made = self._by_handle[handle]
            for file in self._declarations.mentioning(handles.name_in(handle)):
                self._visits += 1
                scopes, more = self.answers.ask(
                    self._atlas.files[file], handle, partial(_follow, handle)
                )
                users.update((file, own) for own in scopes if self._is_code(file))
                made.update(more)
        return self._by_handle[handle]

    @cached_property
    def _resolved(self) -> dict[Address, list[Node]]:
        found: dict[Address, list[Node]] = defaultdict(list)
        for file in filter(self._is_code, self._atlas.files):
            module = self._atlas.module(file)
            self._add_callers(found, [(file, scope.number) for scope in module.scopes])
            release(module)
        return found

    @cached_property
    def _inherited(self) -> dict[Address, list[Node]]:
        """An inherited method may call on into the subclass that a tool uses it through."""
        found: dict[Address, list[Node]] = defaultdict(list)
        nodes = self._graph.beneath_tools
        self._add_callers(found, [node for node in nodes if node[2:] and self._is_code(node[0])])
        return found

    def _add_callers(self, found: dict[Address, list[Node]], nodes: Sequence[Node]) -> None:
        for node in nodes:
            for callee in {each[:2] for each in self._graph.callees(node)}:
                found[callee].append(node)

    def _is_code(self, file: int) -> bool:
        return not _is_test(self._atlas.files[file].path)


def _follow(handle: str, inquiry: Inquiry) -> object:
    return handles.follow(inquiry.own, handle)


def _is_test(path: Path) -> bool:
    """A test that expects the swallow should fail after the fix, not prevent it."""
    return path.name.startswith(("test_", "conftest.")) or path.stem.endswith("_test")
