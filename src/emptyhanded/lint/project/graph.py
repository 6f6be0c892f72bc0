"""Who calls whom. It works on addresses alone, so that a walk need not unpack any summary."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.index.summary import Class, Scope
from emptyhanded.lint.project.answers import Address, Answers, Atlas, Inquiry
from emptyhanded.lint.project.callees import Callees
from emptyhanded.lint.project.declarations import Declarations

# A function's address. For an inherited method, that of the class it is called on follows.
Node = tuple[int, ...]
# An edge's line, offset, use and callee, as one flat list; and the unknown objects' methods.
_Answer = tuple[list[Sequence[int]], list[str]]


class Edge(NamedTuple):
    caller: Node
    line: int
    offset: int
    use: int
    callee: Node


class CallGraph:
    def __init__(self, atlas: Atlas, declarations: Declarations) -> None:
        self._atlas = atlas
        self._declarations = declarations
        contents = [file.digest for file in atlas.files]
        self.answers = Answers(atlas, "calls", [*contents, *declarations.subclass_states()])
        self._by_file: dict[int, list[_Answer]] = {}
        self._callees: dict[Node, list[Node]] = {}

    def edges(self, node: Node) -> list[Edge]:
        return [_edge(node, row) for row in self._answer(node)[0]]

    def callees(self, node: Node) -> list[Node]:
        if node not in self._callees:
            self._callees[node] = list({tuple(row[3:]): None for row in self._answer(node)[0]})
        return self._callees[node]

    def closure(self, nodes: Iterable[Node], seen: set[Node] | None = None) -> Iterator[Node]:
        """Yield the nodes and all that they reach, nearest first, except those already `seen`."""
        seen = set() if seen is None else seen
        groups = [nodes]
        for group in groups:
            for node in group:
                if node not in seen:
                    seen.add(node)
                    yield node
                    groups.append(self.callees(node))

    @cached_property
    def beneath_tools(self) -> list[Node]:
        return list(self.closure(map(self._atlas.address, self._declarations.tools)))

    def leading_to(self, goals: Container[Address]) -> set[Node]:
        """Return the nodes beneath tools from which one of these functions can be reached."""
        above = defaultdict(list)
        for node in self.beneath_tools:
            for callee in self.callees(node):
                above[callee].append(node)
        pending = [node for node in self.beneath_tools if node[:2] in goals]
        found = set(pending)
        while pending:
            fresh = set(above[pending.pop()]) - found
            found |= fresh
            pending += fresh
        return found

    def ways(self, start: Node, within: Container[Node]) -> Iterator[tuple[Node, ...]]:
        """Yield the shortest way from `start` to each node that it reaches, nearest first."""
        seen = {start}
        queue: deque[tuple[Node, ...]] = deque([(start,)])
        while queue:
            way = queue.popleft()
            yield way
            for callee in self.callees(way[-1]):
                if callee not in seen and callee in within:
                    seen.add(callee)
                    queue.append((*way, callee))

    def guessed(self, starts: Iterable[Node]) -> Iterator[Node]:
        """Yield all that may be reached through a call on an unknown object, going by its name."""
        names: set[str] = set()
        seen: set[Node] = set()
        for node in self.closure(starts):
            for name in self._answer(node)[1]:
                if name not in names:
                    names.add(name)
                    yield from self.closure(self._declarations.methods(name), seen)

    def callers(self, function: Address) -> list[Edge]:
        rows = self.incoming.get(function, ())
        return list(dict.fromkeys(_edge(caller, row) for caller, row in rows))

    @cached_property
    def incoming(self) -> dict[Address, list[tuple[Node, Sequence[int]]]]:
        """This takes resolving every call in the project, outside its tests."""
        found: dict[Address, list[tuple[Node, Sequence[int]]]] = defaultdict(list)
        files = {n: None for n, file in enumerate(self._atlas.files) if not _is_test(file.path)}
        for file in files:
            for own, (rows, _) in enumerate(self._of_file(file)):
                for row in rows:
                    found[row[3], row[4]].append(((file, own), row))
        # An inherited method may call on into the subclass that a tool uses it through.
        for node in self.beneath_tools:
            for row in self._answer(node)[0] if node[2:] and node[0] in files else ():
                found[row[3], row[4]].append((node[:2], row))
        return found

    def _answer(self, node: Node) -> _Answer:
        if len(node) == 2:
            return self._of_file(node[0])[node[1]]
        file, question = self._atlas.files[node[0]], "{1} on {2} {3}".format(*node)
        found: _Answer = self.answers.ask(file, question, partial(self._work_out_one, node))
        return found

    def _of_file(self, file: int) -> list[_Answer]:
        if file not in self._by_file:
            self._atlas.workspace.progress(len(self._by_file), len(self._atlas.files), "Linking")
            self._by_file[file] = self.answers.ask(self._atlas.files[file], "all", self._work_out)
        return self._by_file[file]

    def _work_out(self, inquiry: Inquiry) -> list[_Answer]:
        return [self._calls(scope, None, inquiry) for scope in inquiry.with_calls().scopes]

    def _work_out_one(self, node: Node, inquiry: Inquiry) -> _Answer:
        receiver = self._atlas.scope(node[2:])
        inquiry.consult(receiver)
        return self._calls(inquiry.with_calls(node[1]).functions[node[1]], receiver, inquiry)

    def _calls(self, scope: Scope, receiver: Class | None, inquiry: Inquiry) -> _Answer:
        callees, address = Callees(inquiry, self._declarations.subclasses), self._atlas.address
        rows: list[Sequence[int]] = []
        for call, (function, given) in callees.known(scope, receiver):
            other = address(given) if given and given is not function.parent else ()
            if function is not scope:
                rows.append((call.line, call.offset, call.use, *address(function), *other))
        return rows, sorted(callees.unknown(scope, receiver))


def _is_test(path: Path) -> bool:
    """A test that expects the swallow should fail after the fix, not prevent it."""
    return path.name.startswith(("test_", "conftest.")) or path.stem.endswith("_test")


def _edge(caller: Node, row: Sequence[int]) -> Edge:
    return Edge(caller, row[0], row[1], row[2], tuple(row[3:]))
