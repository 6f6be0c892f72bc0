"""Which swallows can empty a tool's answer: each blank value is followed up the calls."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, cast, get_args

from emptyhanded.lint.catalogue import DEFAULT_CODES, PROMOTABLE_CODES
from emptyhanded.lint.facts import Facts
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.model import NOTHING_FOUND, Fate, Function, Gives
from emptyhanded.lint.names import names_write
from emptyhanded.lint.project.call_graph import CallGraph, Edge, Node
from emptyhanded.lint.project.queries import Address, ProjectIndex

_GIVES = frozenset(get_args(Gives)) - {"error"}


class Emptying(NamedTuple):
    """A swallow, and the calls by which its value becomes a tool's answer."""

    calls: tuple[Edge, ...]  # From the tool down.
    function: Address
    finding: Finding


def emptied_answers(
    index: ProjectIndex, graph: CallGraph, facts: Facts[Address], tools: Iterable[Function]
) -> dict[Address, list[Emptying]]:
    """Return them by tool. An opt-in finding that empties an answer is promoted in `facts`."""
    by_address = {index.address(tool): tool for tool in tools}
    above: dict[Node, list[Edge]] = defaultdict(list)
    nodes: dict[Address, list[Node]] = defaultdict(list)
    for node in graph.beneath_tools:
        nodes[node.scope].append(node)
        for edge in graph.edges(node):
            above[edge.callee].append(edge)

    found: dict[Address, list[Emptying]] = defaultdict(list)
    for address in nodes.keys() & facts.reports.keys():
        findings = facts.reports[address].findings
        for position, finding in enumerate(findings):
            if finding.gives is None:
                continue
            arrivals = [
                (scope, calls, fate)
                for scope, calls, fate in _rise(nodes[address], finding.gives, above, facts)
                if scope in by_address
            ]
            if any(_reads_as_nothing(fate, by_address[tool]) for tool, _, fate in arrivals):
                is_promoted = finding.code in PROMOTABLE_CODES
                finding = replace(finding, is_latent=False, is_promoted=is_promoted)
                findings[position] = finding
            for tool, calls, fate in arrivals if not finding.is_latent else ():
                is_empty = _reads_as_nothing(fate, by_address[tool])
                if calls and (is_empty or _counts_in_part(finding, fate)):
                    found[tool].append(Emptying(calls, address, finding))
    return found


def _rise(
    starts: list[Node], gives: Gives, above: Mapping[Node, list[Edge]], facts: Facts[Address]
) -> Iterator[tuple[Address, tuple[Edge, ...], Gives]]:
    """Yield each function that the value gets to, the calls down from there, and what it gives."""
    seen = {(node, gives) for node in starts}
    queue: deque[tuple[Node, tuple[Edge, ...], Gives]] = deque((n, (), gives) for n in starts)
    yield starts[0].scope, (), gives
    while queue:
        node, calls, given = queue.popleft()
        for edge in above.get(node, ()):
            for fate in sorted(facts.fates(edge.caller.scope, edge.reference, given) & _GIVES):
                passed = cast("Gives", fate)
                yield edge.caller.scope, (edge, *calls), passed
                if (edge.caller, passed) not in seen:
                    seen.add((edge.caller, passed))
                    queue.append((edge.caller, (edge, *calls), passed))


def _reads_as_nothing(fate: Fate, tool: Function) -> bool:
    """A tool's None is an answer with no content, unless the tool is a command."""
    return fate in NOTHING_FOUND or (fate == "none" and not names_write(tool.name))


def _counts_in_part(finding: Finding, fate: Fate) -> bool:
    """Whether a part of the answer is empty, or the opt-in rule for such a swallow may be on."""
    return fate == "partial" or (fate == "falsy" and finding.code not in DEFAULT_CODES)
