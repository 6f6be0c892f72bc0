"""Where the opt-in rules must look even when they are off: beneath tools that may get wrapped."""

from collections import defaultdict
from collections.abc import Sequence

from emptyhanded.lint.catalogue import DEFAULT_CODES
from emptyhanded.lint.index.summary import Function
from emptyhanded.lint.project.answers import Address, Atlas
from emptyhanded.lint.project.graph import CallGraph
from emptyhanded.lint.project.workspace import File


def troubled(tools: Sequence[Function], atlas: Atlas, graph: CallGraph) -> list[Function]:
    """Return the tools that have a default rule's finding in or beneath them, or may get one."""
    goals: set[Address] = {
        (number, finding.function)
        for number, file in enumerate(atlas.files)
        for finding in file.report.findings
        if finding.code in DEFAULT_CODES and finding.function is not None
    }
    for node in graph.beneath_tools:
        if any(atlas.scope(callee).may_fail_with_none for callee in graph.collapsed(node)):
            goals.add(node[:2])
    found = graph.leading_to(goals)
    return [tool for tool in tools if atlas.address(tool) in found]


def beneath(tools: Sequence[Function], atlas: Atlas, graph: CallGraph) -> dict[File, set[int]]:
    found: dict[File, set[int]] = defaultdict(set)
    for node in graph.closure(map(atlas.address, tools)):
        found[atlas.files[node[0]]].add(node[1])
    return found
