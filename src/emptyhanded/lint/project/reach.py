"""Which swallows each tool can reach."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.catalogue import DEFAULT_CODES, SWALLOW_CODES
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.model import Function, Use
from emptyhanded.lint.project.call_graph import CallGraph, Edge, Node
from emptyhanded.lint.project.queries import Address, ProjectIndex

_MAX_HANDOVERS = 4  # How many functions may pass a None on before it is made empty.


class Reach(NamedTuple):
    """A swallow, and the way down to it from a tool. With no way, it is in the tool itself."""

    way: tuple[Node, ...]  # From the tool's callee on.
    function: Function
    finding: Finding
    is_collapsed: bool = False  # It returns None, which a caller on the way turns into empty.


class Reachability:
    """The unsuppressed ones, of opt-in rules too. Ask only once the rules have run."""

    def __init__(self, index: ProjectIndex, graph: CallGraph) -> None:
        self._index = index
        self._graph = graph
        self._of_tool: dict[Function, list[Reach]] = {}
        self._from_node: dict[Node, list[Reach]] = {}
        self._at_node: dict[Node, list[Reach]] = {}

    def all(self) -> Iterator[Reach]:
        for address in self._findings:
            yield from self._own(Node(address))

    def of(self, tool: Function) -> list[Reach]:
        """Return those in and beneath the tool."""
        if tool not in self._of_tool:
            beneath = [reach for _, reaches in self.by_call(tool) for reach in reaches]
            self._of_tool[tool] = [*self._own(Node(self._index.address(tool))), *beneath]
        return self._of_tool[tool]

    def by_call(self, tool: Function) -> Iterator[tuple[Edge, list[Reach]]]:
        node = Node(self._index.address(tool))
        for edge in self._graph.edges(node) if node in self._reaches_swallow else ():
            if edge.callee in self._reaches_swallow:
                nones = self._nones((edge.callee,)) if edge.use == Use.COLLAPSED else ()
                yield edge, [*self._from(edge.callee), *nones]

    def suspected(self, tool: Function) -> Iterator[Reach]:
        """Yield those that the tool may reach through an object of unknown class.

        A shared name is too little to report a chain on, but enough to hold back a wrapper.
        """
        for node in self._graph.guessed([Node(self._index.address(tool))]):
            if node.scope in self._findings:
                yield from (each for each in self._own(node) if each.finding.code in DEFAULT_CODES)

    def _from(self, start: Node) -> list[Reach]:
        if start not in self._from_node:
            self._from_node[start] = [
                Reach(way + reach.way, *reach[1:])
                for way in self._graph.ways(start, self._reaches_swallow)
                for reach in self._at(way[-1])
            ]
        return self._from_node[start]

    def _at(self, node: Node) -> list[Reach]:
        if node not in self._at_node:
            self._at_node[node] = found = self._own(node)
            for edge in self._graph.edges(node):
                if edge.use == Use.COLLAPSED:
                    found += self._nones((edge.callee,))
        return self._at_node[node]

    def _own(self, node: Node) -> list[Reach]:
        findings = (each for each in self._findings.get(node.scope, ()) if not each.is_latent)
        return [Reach((), self._index.scope(node.scope), each) for each in findings]

    def _nones(self, way: tuple[Node, ...]) -> Iterator[Reach]:
        """Find where the None that the way's last function may give is a failure's."""
        node = way[-1]
        for finding in self._findings.get(node.scope, ()):
            if finding.gives == "none":
                yield Reach(way, self._index.scope(node.scope), finding, is_collapsed=True)
        if len(way) <= _MAX_HANDOVERS and node in self._reaches_swallow:
            for callee in {
                e.callee: None for e in self._graph.edges(node) if e.use == Use.RETURNED
            }:
                yield from self._nones((*way, callee))

    @cached_property
    def _reaches_swallow(self) -> set[Node]:
        return self._graph.leading_to(self._findings)

    @cached_property
    def _findings(self) -> dict[Address, list[Finding]]:
        found: dict[Address, list[Finding]] = defaultdict(list)
        for file in self._index.numbers:
            for finding in file.findings:
                if finding.code in SWALLOW_CODES and not finding.is_suppressed:
                    assert finding.function is not None
                    found[self._index.address_in(file, finding.function)].append(finding)
        return found
