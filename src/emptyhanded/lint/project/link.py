"""Linking the files: which functions are tools, and which swallows each tool can reach."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.catalogue import DEFAULT_CODES
from emptyhanded.lint.engine import Known
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.resolve import Bound, Resolver
from emptyhanded.lint.index.summary import Function, Scope, Use
from emptyhanded.lint.index.tools import (
    Tool,
    find_tools,
    gives_result,
    result_calls,
    wrapper_position,
)
from emptyhanded.lint.project.graph import CallGraph, Edge
from emptyhanded.lint.project.imports import ProjectImporter
from emptyhanded.lint.project.workspace import File, refresh


class Reach(NamedTuple):
    """A swallow beneath a tool. With no edges, it is in the tool's own body."""

    way: tuple[Edge, ...]
    function: Function
    finding: Finding
    is_collapsed: bool = False  # It returns None, which a caller on the way turns into empty.


def link(files: Sequence[File]) -> "Project":
    """Link freshly indexed files, checking again those that the links tell something new."""
    project = Project(files)
    stale = project.learn()
    if not stale:
        return project
    refresh(stale)
    return Project(files)


class Project:
    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self._files = {file.report.module: file for file in files if file.report.module}
        self._resolver = Resolver(ProjectImporter({m: f.path for m, f in self._files.items()}))
        self.graph = CallGraph(list(self._files), self._resolver)
        self._suspects: dict[Function, list[Reach]] = {}
        self._reach: dict[Function, list[Reach]] = {}

    def file_of(self, scope: Scope) -> File:
        return self._files[scope.module]

    @cached_property
    def tools(self) -> dict[Function, Tool]:
        """What a file says of its own functions stands, unless the project knows the framework."""
        tools = {
            module.functions[number]: tool
            for module, file in self._files.items()
            for number, tool in file.report.known.tools.items()
        }
        for module, file in self._files.items():
            for function, tool in find_tools(module, self._resolver, file.tool_decorators):
                tools[function] = tools.get(function, tool).combined(tool)
        return tools

    def has_wrapper(self, function: Function) -> bool:
        return wrapper_position(function, self._resolver) is not None

    def learn(self) -> list[File]:
        """Tell each file what the others reveal, and return those whose reports are now stale."""
        tools: dict[File, dict[int, Tool]] = defaultdict(dict)
        for function, tool in self.tools.items():
            tools[self.file_of(function)][function.number] = tool
        has_results = any(gives_result(function, self._resolver) for function in self.tools)
        nodes: list[Bound] = []
        if not all(file.is_analysed for file in self.files):
            nodes = self.graph.closure(t for t in self.tools if self.file_of(t).is_checked)
            nodes += self.graph.closure(self.graph.namesakes(nodes))
        wanted = {self.file_of(node.function) for node in nodes if node.function.may_drop_failure}
        stale = []
        for module, file in self._files.items():
            calls = result_calls(module, self._resolver) if has_results and file.is_checked else {}
            file.known = Known(tools[file], calls)
            is_news = file.is_checked and file.known != file.report.known
            if is_news or (file in wanted and not file.is_analysed):
                file.is_analysed = True
                stale.append(file)
        return stale

    def reach(self, tool: Function) -> list[Reach]:
        """Return the unsuppressed swallows in and beneath a tool, of opt-in rules too."""
        if tool not in self._reach:
            found = [Reach((), tool, finding) for finding in self.swallows.get(tool, ())]
            for first in self.graph.edges(Bound(tool)):
                for way in self.graph.beneath(first):
                    found += self._swallows_at(way)
            self._reach[tool] = found
        return self._reach[tool]

    def suspects(self, tool: Function) -> list[Reach]:
        """Return the swallows that the tool may reach through an object of unknown class.

        A shared name is too little to report a chain on, but enough to hold back a wrapper.
        """
        if tool not in self._suspects:
            namesakes = self.graph.namesakes(self.graph.closure([tool]))
            self._suspects[tool] = [
                Reach((), function, finding)
                for function, _ in self.graph.closure(namesakes)
                for finding in self.swallows.get(function, ())
                if finding.code in DEFAULT_CODES
            ]
        return self._suspects[tool]

    def unchecked_beneath(self, tool: Function) -> File | None:
        """Return a file that the tool calls into, and that could not be checked."""
        for function, _ in self.graph.closure([tool]) if self._unchecked else ():
            roots = {call.reference.partition(".")[0] for call in function.calls}
            names = [
                name for root in roots for name in self._resolver.external_names(function, root)
            ]
            modules = {step for name in names for step in name.split(".")}
            for file in self._unchecked:
                if file is self.file_of(function) or (
                    not file.report.module and file.path.stem in modules
                ):
                    return file
        return None

    @cached_property
    def _unchecked(self) -> list[File]:
        return [file for file in self.files if file.is_unchecked]

    @cached_property
    def swallows(self) -> dict[Function, list[Finding]]:
        found = defaultdict(list)
        for module, file in self._files.items():
            for finding in file.report.findings:
                if finding.code.startswith("EH1") and not finding.is_suppressed:
                    assert finding.function is not None
                    found[module.functions[finding.function]].append(finding)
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
