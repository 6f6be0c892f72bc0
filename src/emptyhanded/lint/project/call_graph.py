"""Who calls what. It works on addresses, so that a walk need not unpack a summary."""

from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.project.callees import Callees, ScopeCalls
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.queries import Address, ProjectIndex, QueryCache


class Node(NamedTuple):
    scope: Address
    receiver: Address | None = None  # For an inherited method, the class that it is called on.


class Edge(NamedTuple):
    caller: Node
    callee: Node
    reference: str
    line: int
    offset: int
    use: int


class CallGraph:
    def __init__(
        self, index: ProjectIndex, declarations: Declarations, calls: Mapping[Address, ScopeCalls]
    ) -> None:
        """`calls` holds those of every scope. An inherited method's are resolved on demand."""
        self._index = index
        self._declarations = declarations
        self._calls = calls
        self.queries = QueryCache(index, "inherited calls", declarations.subclass_states())
        self._edges: dict[Node, list[Edge]] = {}

    def edges(self, node: Node) -> list[Edge]:
        if node not in self._edges:
            self._edges[node] = [
                Edge(node, Node(function, receiver), reference, line, offset, use)
                for function, receiver, reference, line, offset, use in self._calls_of(node)[0]
            ]
        return self._edges[node]

    def callees(self, node: Node) -> list[Node]:
        return list(dict.fromkeys(edge.callee for edge in self.edges(node)))

    def calls_to(self, function: Address, *, in_tests: bool = False) -> list[Edge]:
        """Return the calls from the project's code, or else those from its tests."""
        return [
            edge
            for node in self._callers.get(function, ())
            if is_test(self._index.file_at(node.scope).path) == in_tests
            for edge in self.edges(node)
            if edge.callee.scope == function
        ]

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
        tools = (Node(self._index.address(tool)) for tool in self._declarations.tools)
        return list(self.closure(tools))

    def leading_to(self, goals: Container[Address]) -> set[Node]:
        """Return the nodes beneath tools from which one of these functions can be reached."""
        above = defaultdict(list)
        for node in self.beneath_tools:
            for callee in self.callees(node):
                above[callee].append(node)
        pending = [node for node in self.beneath_tools if node.scope in goals]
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
            for name in self._calls_of(node)[1]:
                if name not in names:
                    names.add(name)
                    yield from self.closure(map(Node, self._declarations.methods(name)), seen)

    @cached_property
    def _callers(self) -> Mapping[Address, Sequence[Node]]:
        """An inherited method may call on into the subclass that a tool uses it through."""
        found = defaultdict(list)
        inherited = [node for node in self.beneath_tools if node.receiver]
        for node in (*map(Node, self._calls), *inherited):
            for callee in {function for function, *_ in self._calls_of(node)[0]}:
                found[callee].append(node)
        return found

    def _calls_of(self, node: Node) -> ScopeCalls:
        if node.receiver is None:
            return self._calls.get(node.scope, ([], []))
        file, work_out = self._index.file_at(node.scope), partial(self._inherited_calls, node)
        found: ScopeCalls = self.queries.ask(file, f"{node.scope} {node.receiver}", work_out)
        return found

    def _inherited_calls(self, node: Node) -> ScopeCalls:
        assert node.receiver is not None
        receiver = self._index.scope(node.receiver)
        self._index.consult(receiver)
        return Callees(self._index, self._declarations).of(self._index.scope(node.scope), receiver)


def is_test(path: Path) -> bool:
    """A test that expects the swallow should fail after the fix, not prevent it."""
    return path.name.startswith(("test_", "conftest.")) or path.stem.endswith("_test")
