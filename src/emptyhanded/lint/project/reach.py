"""Which swallows each tool can reach."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.catalogue import SWALLOW_CODES
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.model import Function
from emptyhanded.lint.project.answers import Emptying
from emptyhanded.lint.project.call_graph import CallGraph, Edge, Node
from emptyhanded.lint.project.queries import Address, ProjectIndex


class Reach(NamedTuple):
    """A swallow, and the way down to it from a tool. With no way, it is in the tool itself."""

    way: tuple[Node, ...]  # From the tool's callee on.
    function: Function
    finding: Finding


class Reachability:
    """The unsuppressed ones, of opt-in rules too. Ask only once the rules have run."""

    def __init__(
        self, index: ProjectIndex, graph: CallGraph, answers: Mapping[Address, list[Emptying]]
    ) -> None:
        self._answers = answers
        self._index = index
        self._graph = graph
        self._of_tool: dict[Function, list[Reach]] = {}
        self._from_node: dict[Node, list[Reach]] = {}

    def all(self) -> Iterator[Reach]:
        for address in self._findings:
            yield from self._own(Node(address))

    def of(self, tool: Function) -> list[Reach]:
        """Return those in and beneath the tool, whatever becomes of their values."""
        if tool not in self._of_tool:
            node = Node(self._index.address(tool))
            callees = (each for each in self._graph.callees(node) if each in self._reaches_swallow)
            self._of_tool[tool] = [*self._own(node), *(r for c in callees for r in self._from(c))]
        return self._of_tool[tool]

    def emptying(self, tool: Function) -> Iterator[tuple[tuple[Edge, ...], Reach]]:
        """Yield those beneath the tool that can empty its answer, with the calls down to each."""
        for calls, function, finding in self._answers.get(self._index.address(tool), ()):
            if not finding.is_suppressed:
                way = tuple(edge.callee for edge in calls)
                yield calls, Reach(way, self._index.scope(function), finding)

    def suspected(self, tool: Function) -> Iterator[Reach]:
        """Yield those that the tool may reach through an object of unknown class.

        A shared name is too little to report a chain on, but enough to hold back a wrapper.
        """
        for node in self._graph.guessed([Node(self._index.address(tool))]):
            if node.scope in self._findings:
                yield from (each for each in self._own(node) if each.finding.is_default)

    def _from(self, start: Node) -> list[Reach]:
        if start not in self._from_node:
            self._from_node[start] = [
                reach._replace(way=way)
                for way in self._graph.ways(start, self._reaches_swallow)
                for reach in self._own(way[-1])
            ]
        return self._from_node[start]

    def _own(self, node: Node) -> list[Reach]:
        findings = (each for each in self._findings.get(node.scope, ()) if not each.is_latent)
        return [Reach((), self._index.scope(node.scope), each) for each in findings]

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
