"""Linking the files: which functions are tools, and which swallows each tool can reach."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.catalogue import DEFAULT_CODES
from emptyhanded.lint.engine import Brief
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.resolve import Bound
from emptyhanded.lint.index.summary import Function, Scope, Use
from emptyhanded.lint.index.tools import Tool
from emptyhanded.lint.project.answers import Atlas
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.graph import CallGraph, Edge
from emptyhanded.lint.project.workspace import File, Workspace
from emptyhanded.lint.source import room_to_recurse

_OPT_IN = frozenset({"EH105", "EH106", "EH205"})


class Reach(NamedTuple):
    """A swallow beneath a tool. With no edges, it is in the tool's own body."""

    way: tuple[Edge, ...]
    function: Function
    finding: Finding
    is_collapsed: bool = False  # It returns None, which a caller on the way turns into empty.


def link(workspace: Workspace, files: Sequence[File]) -> "Project":
    """Link the indexed files, and run the rules on those that matter with what that reveals."""
    with room_to_recurse():
        project = Project(workspace, files)
        briefs = project.briefs()
    workspace.analyse(briefs)
    return project


class Project:
    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        self.files = files
        self._atlas = Atlas(workspace, files)
        self._declarations = Declarations(self._atlas)
        self.graph = CallGraph(self._atlas, self._declarations)
        self.tools = self._declarations.tools
        self._reach: dict[Function, list[Reach]] = {}

    def file_of(self, scope: Scope) -> File:
        return self._atlas.file_of(scope)

    def function(self, file: File, number: int) -> Function:
        return self.workspace.outline(file).functions[number]

    def has_wrapper(self, function: Function) -> bool:
        return function in self._declarations.wrapped

    def remember(self) -> None:
        """Keep what has been worked out so far, for the next link."""
        self._declarations.answers.store()
        self.graph.answers.store()
        self.workspace.cache.save()

    def briefs(self) -> dict[File, Brief]:
        """A brief is the same whichever files are checked, so that all runs share one report."""
        tools: dict[File, dict[int, Tool]] = defaultdict(dict)
        for function, tool in self.tools.items():
            tools[self.file_of(function)][function.number] = tool
        # Any dropped failure beneath a tool holds back its wrapper, whatever rules are on.
        traced: dict[File, set[int]] = defaultdict(set)
        for function, _ in self.graph.closure(self.tools):
            if function.risk or function in self.tools:
                traced[self.file_of(function)].add(function.number)
        return {
            file: Brief(
                file.conventions,
                tools[file],
                self._declarations.result_calls(file),
                traced[file] if _OPT_IN.isdisjoint(file.codes) else None,
            )
            for file in self._worth_analysing()
        }

    def _worth_analysing(self) -> list[File]:
        reached: set[File] = set()
        if not all(file.is_checked for file in self.files):
            nodes = list(self.graph.closure(t for t in self.tools if self.file_of(t).is_checked))
            nodes += self.graph.closure(self.graph.namesakes(nodes))
            reached = {self.file_of(function) for function, _ in nodes if function.risk}
        return [file for file in self._atlas.files if file.is_checked or file in reached]

    def reach(self, tool: Function) -> list[Reach]:
        """Return the unsuppressed swallows in and beneath a tool, of opt-in rules too."""
        if tool not in self._reach:
            found = [Reach((), tool, finding) for finding in self.swallows.get(tool, ())]
            for first in self.graph.edges(Bound(tool)):
                for way in self.graph.beneath(first):
                    found += self._swallows_at(way)
            self._reach[tool] = found
        return self._reach[tool]

    def suspects(self, tool: Function) -> Iterator[Reach]:
        """Yield the swallows that the tool may reach through an object of unknown class.

        A shared name is too little to report a chain on, but enough to hold back a wrapper.
        """
        for function, _ in self.graph.closure(self.graph.namesakes(self.graph.closure([tool]))):
            for finding in self.swallows.get(function, ()):
                if finding.code in DEFAULT_CODES:
                    yield Reach((), function, finding)

    def unchecked_beneath(self, tool: Function) -> File | None:
        """Return a file that the tool calls into, and that could not be checked."""
        for function, _ in self.graph.closure([tool]) if self._unchecked else ():
            imported = self._declarations.outside_names(function)
            for file in self._unchecked:
                if file is self.file_of(function) or (
                    not file.is_indexed and file.path.stem in imported
                ):
                    return file
        return None

    @cached_property
    def _unchecked(self) -> list[File]:
        return [file for file in self.files if file.is_unchecked]

    @cached_property
    def swallows(self) -> dict[Function, list[Finding]]:
        found = defaultdict(list)
        for file in self.files:
            for finding in file.report.findings:
                if finding.code.startswith("EH1") and not finding.is_suppressed:
                    assert finding.function is not None
                    found[self.function(file, finding.function)].append(finding)
        return found

    def _swallows_at(self, way: tuple[Edge, ...]) -> Iterator[Reach]:
        function = way[-1].callee.function
        yield from (Reach(way, function, finding) for finding in self.swallows.get(function, ()))
        if len(way) == 1 and way[0].call.use is Use.COLLAPSED:
            yield from self._nones(way)
        for edge in self.graph.edges(way[-1].callee):
            if edge.call.use is Use.COLLAPSED:
                yield from self._nones((*way, edge))

    def _nones(self, way: tuple[Edge, ...], handovers: int = 4) -> Iterator[Reach]:
        """Find where the None that the last call may give is a failure's."""
        function = way[-1].callee.function
        for finding in self.file_of(function).report.none_on_failure:
            if finding.function == function.number and not finding.is_suppressed:
                yield Reach(way, function, finding, is_collapsed=True)
        for edge in self.graph.edges(way[-1].callee):
            if edge.call.use is Use.RETURNED and handovers:
                yield from self._nones((*way, edge), handovers - 1)
