"""Who calls whom."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from emptyhanded.lint.index.resolve import Bound
from emptyhanded.lint.index.summary import Class, Function, Scope, Use
from emptyhanded.lint.project.answers import Address, Answers, Atlas, Inquiry
from emptyhanded.lint.project.callees import Callees
from emptyhanded.lint.project.declarations import Declarations


class Site(NamedTuple):
    line: int
    offset: int
    use: Use


class Edge(NamedTuple):
    caller: Scope
    call: Site
    callee: Bound


class _Calls(NamedTuple):
    """One scope's answer."""

    # The callee's address, the call's line, offset and use, and the address of any other receiver.
    known: list[Sequence[Any]]
    unknown: list[str]


class CallGraph:
    def __init__(self, atlas: Atlas, declarations: Declarations) -> None:
        self._atlas = atlas
        self._declarations = declarations
        self.answers = Answers(atlas, "calls", json.dumps(declarations.hierarchy))
        self._edges: dict[Bound, list[Edge]] = {}

    def edges(self, node: Bound) -> list[Edge]:
        if node not in self._edges:
            rows = self._calls(*node).known
            self._edges[node] = [self._edge(node.function, row) for row in rows]
        return self._edges[node]

    def beneath(self, first: Edge) -> Iterator[tuple[Edge, ...]]:
        """Yield the shortest way to each function that the call reaches, nearest first."""
        seen = {first.callee}
        queue: deque[tuple[Edge, ...]] = deque([(first,)])
        while queue:
            way = queue.popleft()
            yield way
            for edge in self.edges(way[-1].callee):
                if edge.callee not in seen:
                    seen.add(edge.callee)
                    queue.append((*way, edge))

    def closure(self, functions: Iterable[Function]) -> Iterator[Bound]:
        """Yield the functions and all that they reach, nearest first."""
        found = list(dict.fromkeys(map(Bound, functions)))
        seen = set(found)
        yield from found
        for node in found:
            for edge in self.edges(node):
                if edge.callee not in seen:
                    seen.add(edge.callee)
                    found.append(edge.callee)
                    yield edge.callee

    def namesakes(self, nodes: Iterable[Bound]) -> list[Function]:
        """Return the methods that these functions' calls on unknown objects might be, by name."""
        names = {name for node in nodes for name in self._calls(*node).unknown}
        return [method for name in sorted(names) for method in self._declarations.methods(name)]

    def callers(self, function: Function) -> list[Edge]:
        rows = self._callers.get(tuple(self._atlas.address(function)), ())
        return list(dict.fromkeys(self._edge(self._atlas.scope(at), row) for at, row in rows))

    @cached_property
    def _callers(self) -> dict[Address, list[tuple[Address, Sequence[Any]]]]:
        found: dict[Address, list[tuple[Address, Sequence[Any]]]] = defaultdict(list)
        for file in range(len(self._atlas.files)):
            self._atlas.workspace.progress(file, len(self._atlas.files), "Linking")
            for own, (rows, _) in enumerate(self._of_file(file)):
                for row in rows:
                    found[row[0], row[1]].append(((file, own), row))
        # An inherited method may call on into the subclass that a tool uses it through.
        for function, receiver in self.closure(self._declarations.tools):
            for row in self._calls(function, receiver).known if receiver else ():
                found[row[0], row[1]].append((self._atlas.address(function), row))
        return found

    def _edge(self, caller: Scope, row: Sequence[Any]) -> Edge:
        receiver = self._atlas.scope(row[5:]) if len(row) > 5 else None
        site = Site(row[2], row[3], Use(row[4]))
        return Edge(caller, site, Bound(self._atlas.scope(row), receiver))

    def _calls(self, function: Function, receiver: Class | None) -> _Calls:
        file, own = self._atlas.address(function)
        if receiver is None:
            return _Calls(*self._of_file(file)[own])
        question = "{} on {} {}".format(own, *self._atlas.address(receiver))
        work_out = partial(self._work_out, function, receiver)
        return _Calls(*self.answers.ask(self._atlas.files[file], question, work_out))

    def _of_file(self, file: int) -> list[_Calls]:
        found: list[_Calls] = self.answers.ask(self._atlas.files[file], "all", self._work_out_all)
        return found

    def _work_out_all(self, inquiry: Inquiry) -> list[_Calls]:
        return [self._work_out(scope, None, inquiry) for scope in inquiry.own.scopes]

    def _work_out(self, scope: Scope, receiver: Class | None, inquiry: Inquiry) -> _Calls:
        if receiver:
            inquiry.consult(receiver)
        callees, address = Callees(inquiry, self._declarations.subclasses), self._atlas.address
        rows: list[Sequence[Any]] = []
        for call, (function, given) in callees.known(scope, receiver):
            other = address(given) if given and given is not function.parent else ()
            if function is not scope:
                rows.append((*address(function), call.line, call.offset, call.use, *other))
        return _Calls(rows, sorted(callees.unknown(scope, receiver)))
