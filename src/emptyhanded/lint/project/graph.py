"""What each function calls. It works on addresses, so that a walk need not unpack a summary."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from emptyhanded.lint.index.summary import Use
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
        states = atlas.digests | declarations.subclass_states()
        self.answers = Answers(atlas, "calls", states, _renumbered)
        self._answers: dict[Node, _Answer] = {}
        self._callees: dict[Node, list[Node]] = {}

    def edges(self, node: Node, to: Address | None = None) -> list[Edge]:
        rows = (row for row in self._answer(node)[0] if to is None or (row[3], row[4]) == to)
        return [Edge(node, row[0], row[1], row[2], tuple(row[3:])) for row in rows]

    def callees(self, node: Node) -> list[Node]:
        if node not in self._callees:
            self._callees[node] = list({tuple(row[3:]): None for row in self._answer(node)[0]})
        return self._callees[node]

    def collapsed(self, node: Node) -> Iterator[Node]:
        """Yield the functions whose None this one would make empty, if need be at second hand."""
        found = [tuple(row[3:]) for row in self._answer(node)[0] if row[2] == Use.COLLAPSED]
        for callee in found:
            yield callee
            returned = (row for row in self._answer(callee)[0] if row[2] == Use.RETURNED)
            found += {tuple(row[3:]) for row in returned}.difference(found)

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
        """A tool at a time, so that what the resolver remembers is soon of use again."""
        seen: set[Node] = set()
        tools = self._atlas.in_order(map(self._atlas.address, self._declarations.tools))
        return [node for tool in tools for node in self.closure([tool], seen)]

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

    def _answer(self, node: Node) -> _Answer:
        if node not in self._answers:
            file, question = self._atlas.files[node[0]], " ".join(map(str, node[1:]))
            self._answers[node] = self.answers.ask(file, question, partial(self._work_out, node))
        return self._answers[node]

    def _work_out(self, node: Node, inquiry: Inquiry) -> _Answer:
        scope, receiver = self._atlas.scope(node), None
        if node[2:]:
            inquiry.consult(receiver := self._atlas.scope(node[2:]))
        callees, address = Callees(inquiry, self._declarations.subclasses), self._atlas.address
        rows: list[Sequence[int]] = []
        calls = list(scope.calls)
        for call, (function, given) in callees.known(scope, calls, receiver):
            other = address(given) if given and given is not function.parent else ()
            if function is not scope:
                rows.append((call.line, call.offset, call.use, *address(function), *other))
        return rows, sorted(callees.unknown(scope, calls, receiver))


def _renumbered(
    answers: dict[str, _Answer], moved: Callable[[int, int], Address]
) -> dict[str, _Answer]:
    def each(numbers: Sequence[int]) -> list[int]:
        return [
            n for address in zip(numbers[::2], numbers[1::2], strict=True) for n in moved(*address)
        ]

    found: dict[str, _Answer] = {}
    for question, (rows, unknown) in answers.items():
        own, *receiver = map(int, question.split())
        renamed = " ".join(map(str, [own, *each(receiver)]))
        found[renamed] = [[*row[:3], *each(row[3:])] for row in rows], unknown
    return found
