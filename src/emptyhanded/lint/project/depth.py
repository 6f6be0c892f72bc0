"""Where the opt-in rules must look even when they are off: beneath tools that may get wrapped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from emptyhanded.lint.catalogue import DEFAULT_CODES
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.project.answers import Address, Atlas
from emptyhanded.lint.project.graph import CallGraph, Node
from emptyhanded.lint.project.workspace import File

Wanted = dict[File, set[int]]  # The functions that need every rule.


def beneath(tools: Sequence[Function], atlas: Atlas, graph: CallGraph) -> Wanted:
    return _by_file(graph.closure(map(atlas.address, tools)), atlas)


def for_findings(
    tools: Sequence[Function], atlas: Atlas, graph: CallGraph
) -> tuple[list[Function], Wanted]:
    """Return the tools that the default rules' findings may ask to wrap, and what those need."""
    goals: set[Address] = {
        (number, finding.function)
        for number, file in atlas.files.items()
        for finding in file.report.findings
        if finding.code in DEFAULT_CODES and finding.function is not None
    }
    helpers = []  # Their None on failure counts under the default rules, once it is made empty.
    for node in graph.closure(map(atlas.address, tools)):
        for helper in graph.collapsed(node):
            if atlas.scope(helper).may_fail_with_none:
                goals.add(node[:2])
                helpers.append(helper)
    leading = graph.leading_to(goals)
    asked = [t for t in tools if atlas.address(t) in leading and not _is_by_hand(t, atlas)]
    return asked, _by_file([*helpers, *graph.closure(map(atlas.address, asked))], atlas)


def _is_by_hand(tool: Function, atlas: Atlas) -> bool:
    wrap = atlas.file_of(tool).report.wraps.get(tool.number)
    return wrap is not None and bool(wrap.by_hand)


def _by_file(nodes: Iterable[Node], atlas: Atlas) -> Wanted:
    found: Wanted = defaultdict(set)
    for node in nodes:
        found[atlas.files[node[0]]].add(node[1])
    return found
