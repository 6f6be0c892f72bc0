"""Linking the files: which functions are tools, and what the rules must be told of each file."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.catalogue import DEFAULT_CODES
from emptyhanded.lint.engine import Brief
from emptyhanded.lint.index.summary import Function, Scope, Use
from emptyhanded.lint.index.tools import Tool
from emptyhanded.lint.project import depth
from emptyhanded.lint.project.answers import Atlas
from emptyhanded.lint.project.callers import Callers
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.graph import CallGraph
from emptyhanded.lint.project.swallows import Swallows
from emptyhanded.lint.project.workspace import File, Workspace
from emptyhanded.lint.source import room_to_recurse


class Caller(NamedTuple):
    scope: Scope
    line: int
    use: Use


def link(workspace: Workspace, files: Sequence[File], *, is_thorough: bool = True) -> "Project":
    """Link the indexed files, and run the rules on those that matter with what that reveals.

    Any dropped failure beneath a tool holds back its wrapper, whatever rules are on. Unless
    `is_thorough`, those of the opt-in rules are sought only for tools with something to report.
    """
    with room_to_recurse():
        project = Project(workspace, files)
        workspace.analyse(project.briefs(), lambda: project.graph.beneath_tools)
        tools = [tool for tool in project.tools if project.file_of(tool).is_checked]
        if is_thorough or any(file.followed - DEFAULT_CODES for file in files):
            wanted = depth.beneath(tools, project.atlas, project.graph)
        else:
            tools, wanted = depth.for_findings(tools, project.atlas, project.graph)
        wanted |= {file: file.report.shallow for file in files if file.has_opt_in_rules}
        workspace.deepen(wanted, lambda: project.find_callers(tools))
    return project


class Project:
    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        self.files = files
        self.atlas = Atlas(workspace, files)
        self._declarations = Declarations(self.atlas)
        self.graph = CallGraph(self.atlas, self._declarations)
        self.tools = self._declarations.tools
        self.swallows = Swallows(self.atlas, self.graph)
        self._search = Callers(self.atlas, self._declarations, self.graph)
        self._callers: dict[Function, list[Caller]] = {}

    def file_of(self, scope: Scope) -> File:
        return self.atlas.file_of(scope)

    def function(self, file: File, number: int) -> Function:
        return self.workspace.module(file).functions[number]

    def has_wrapper(self, function: Function) -> bool:
        return function in self._declarations.wrapped

    def callers(self, function: Function) -> list[Caller]:
        if function not in self._callers:
            edges = self._search.of(self.atlas.address(function))
            found = (Caller(self.atlas.scope(e.caller), e.line, Use(e.use)) for e in edges)
            self._callers[function] = list(dict.fromkeys(found))
        return self._callers[function]

    def remember(self) -> None:
        """Keep what has been worked out so far, for the next link."""
        self._declarations.answers.store()
        self.graph.answers.store()
        self._search.answers.store()
        self.workspace.cache.save()

    def discard(self) -> None:
        """Free its memory for the next link, whoever still refers to it."""
        vars(self.atlas).clear()  # It and its resolver refer to each other.
        vars(self).clear()

    def briefs(self) -> dict[File, Brief]:
        """A brief is the same whichever files are checked, so that all runs share one report."""
        tools: dict[File, dict[int, Tool]] = defaultdict(dict)
        for function, tool in self.tools.items():
            tools[self.file_of(function)][function.number] = tool
        return {
            file: Brief(file.conventions, tools[file], self._declarations.result_calls(file))
            for file in self._worth_analysing()
        }

    def find_callers(self, tools: Sequence[Function]) -> None:
        """Work out ahead of time those that a plan will ask for."""
        for tool in tools:
            wrap = self.file_of(tool).report.wraps.get(tool.number)
            if wrap and wrap.edits and not wrap.by_hand:
                self.callers(tool)

    def _worth_analysing(self) -> list[File]:
        reached: set[int] = set()
        if not all(file.is_checked for file in self.files):
            tools = [self.atlas.address(t) for t in self.tools if self.file_of(t).is_checked]
            reached = {node[0] for node in (*self.graph.closure(tools), *self.graph.guessed(tools))}
        return [f for number, f in self.atlas.files.items() if f.is_checked or number in reached]

    def unchecked_beneath(self, tool: Function) -> File | None:
        """Return a file that the tool calls into, and that could not be checked."""
        for node in self.graph.closure([self.atlas.address(tool)]) if self.unchecked else ():
            own = self.atlas.files[node[0]]
            if own.is_unchecked:
                return own
            for name in self._declarations.outside_names(own, node[1]) if self._unindexed else ():
                if name in self._unindexed:
                    return self._unindexed[name]
        return None

    @cached_property
    def unchecked(self) -> list[File]:
        return [file for file in self.files if file.is_unchecked]

    @cached_property
    def _unindexed(self) -> dict[str, File]:
        """By the name under which each would be imported."""
        return {
            file.path.parent.name if file.path.stem == "__init__" else file.path.stem: file
            for file in self.files
            if not file.is_indexed
        }
