"""Linking the indexed files, and running the rules with what that reveals."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from emptyhanded.lint import engine
from emptyhanded.lint.facts import Facts, FunctionContext, FunctionReport
from emptyhanded.lint.index.model import Fate, Function, Scope, Use
from emptyhanded.lint.project.answers import emptied_answers
from emptyhanded.lint.project.call_graph import CallGraph, Node, is_test
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.jobs import AnalysisJob, Jobs
from emptyhanded.lint.project.queries import Address, ProjectIndex, QueryCache, scope_number
from emptyhanded.lint.project.reach import Reachability
from emptyhanded.lint.project.reports import pack_report, unpack_report
from emptyhanded.lint.project.workspace import File, Workspace, crashed
from emptyhanded.lint.source.text import room_to_recurse

_BYTES_PER_LINE = 150  # Analysing a line takes about as long as indexing so many bytes.


class Caller(NamedTuple):
    scope: Scope
    line: int
    use: Use


class Project:
    """Making one fills in each indexed file's findings."""

    def __init__(self, workspace: Workspace, files: Sequence[File]) -> None:
        self.workspace = workspace
        self.files = files
        self.index = ProjectIndex(workspace, files)
        self._declarations = Declarations(self.index)
        self._jobs = Jobs(self.index, self._declarations)
        self._callers: dict[Function, list[Caller]] = {}
        with room_to_recurse():
            self.tools = self._declarations.tools
            self._queries = QueryCache(self.index, "analysis", self._declarations.subclass_states())
            self._links = self._link()
            calls = {
                self.index.address_in(file, number): each
                for file, link in self._links.items()
                for number, each in enumerate(link["calls"])
                if any(each)
            }
            self.graph = CallGraph(self.index, self._declarations, calls)
            self._facts = Facts(cache(self._calling))
            beneath_tools = {node.scope for node in self.graph.beneath_tools}
            self._facts.gather(self._candidates(), self._analyse, beneath_tools.__contains__)
            answers = emptied_answers(self.index, self.graph, self._facts, self.tools)
            self._report(self._facts.reports)
        self.swallows = Reachability(self.index, self.graph, answers)

    def file_of(self, scope: Scope) -> File:
        return self.index.file_of(scope)

    def function(self, file: File, number: int) -> Function:
        return self.workspace.module(file).functions[number]

    def has_wrapper(self, function: Function) -> bool:
        return function in self._declarations.wrapped

    def agent_imports(self, file: File) -> list[str]:
        return self._declarations.agent_imports(file)

    def callers(self, function: Function) -> list[Caller]:
        """Return the calls to a function from outside the tests."""
        if function not in self._callers:
            edges = self.graph.calls_to(self.index.address(function))
            found = (Caller(self.index.scope(e.caller.scope), e.line, Use(e.use)) for e in edges)
            self._callers[function] = list(dict.fromkeys(found))
        return self._callers[function]

    def fates(self, caller: Scope, reference: str, callee: Function) -> set[Fate]:
        """Return what a caller makes of the values that the callee gives in place of raising."""
        report = self._facts.reports.get(self.index.address(callee))
        address = self.index.address(caller)
        given = (each for each in (report.gives if report else ()) if each != "error")
        return {fate for each in given for fate in self._facts.fates(address, reference, each)}

    def remember(self) -> None:
        """Keep what has been worked out so far, for the next link."""
        for queries in (self._declarations.queries, self._queries, self.graph.queries):
            queries.store()
        self.workspace.cache.save()

    def discard(self) -> None:
        """Free its memory for the next link, whoever still refers to it."""
        vars(self.index).clear()  # The index and its resolver refer to each other.
        vars(self).clear()

    def unchecked_beneath(self, tool: Function) -> File | None:
        """Return a file that the tool calls into, and that could not be checked."""
        for node in self.graph.closure([Node(self.index.address(tool))]) if self.unchecked else ():
            own = self.index.file_at(node.scope)
            if own.is_unchecked:
                return own
            for name in self._declarations.outside_names(node.scope) if self._unindexed else ():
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

    def _link(self) -> dict[File, dict[str, Any]]:
        files, answers = self.index.files, self._queries.answers
        stale = [number for number, file in files.items() if "link" not in answers(file)]
        results = self.workspace.run(
            self._jobs.link, stale, lambda number: len(files[number].data or b"") // 3, "Linking"
        )
        for number, result in zip(stale, results, strict=True):
            if result is None:
                files[number].findings = crashed()
            else:
                self._queries.add(files[number], {"link": result[0]}, result[1])
        return {file: answers(file)["link"] for file in files.values() if "link" in answers(file)}

    def _candidates(self) -> dict[Address, FunctionContext]:
        found = {
            self.index.address_in(file, number): FunctionContext()
            for file, link in self._links.items()
            for number in link["candidates"]
        }
        for function, tool in self.tools.items():
            found[self.index.address(function)] = FunctionContext(tool)
        for wrapped in self._declarations.giving_results:
            edges = (*self.graph.calls_to(wrapped), *self.graph.calls_to(wrapped, in_tests=True))
            for edge in (each for each in edges if each.use < Use.HANDED):
                context = found.get(edge.caller.scope, FunctionContext())
                calls = sorted({*context.result_calls, edge.reference})
                found[edge.caller.scope] = context._replace(result_calls=tuple(calls))
        if all(file.is_checked for file in self._links):
            return found
        relevant = self._relevant()
        return {address: found[address] for address in found if address in relevant}

    def _relevant(self) -> set[Address]:
        """The checked files' functions, and all that they or any tool can call."""
        checked = (
            Node(self.index.address_in(file, number))
            for file, link in self._links.items()
            if file.is_checked
            for number in range(link["functions"])
        )
        starts = [*checked, *self.graph.beneath_tools]
        nodes = (*self.graph.closure(starts), *self.graph.guessed(self.graph.beneath_tools))
        return {node.scope for node in nodes}

    def _calling(self, function: Address) -> list[tuple[Address, str]]:
        """Return each scope that calls this function, and the reference that it calls by."""
        edges = self.graph.calls_to(function, in_tests=is_test(self.index.file_at(function).path))
        return list(dict.fromkeys((edge.caller.scope, edge.reference) for edge in edges))

    def _is_function(self, scope: Address) -> bool:
        link = self._links.get(self.index.file_at(scope))
        return link is not None and scope_number(scope) < link["functions"]

    def _analyse(self, wanted: Mapping[Address, FunctionContext]) -> dict[Address, FunctionReport]:
        reports: dict[Address, FunctionReport] = {}
        stale: dict[File, dict[int, FunctionContext]] = defaultdict(dict)
        for address, context in wanted.items():
            if not self._is_function(address):
                continue
            file, number = self.index.file_at(address), scope_number(address)
            if packed := self._queries.answers(file).get(_question(number, context)):
                reports[address] = unpack_report(packed)
            else:
                stale[file][number] = context
        jobs = [AnalysisJob(self.index.numbers[file], each) for file, each in stale.items()]
        jobs.sort(key=self._size, reverse=True)  # So that no core waits for a large one at the end.
        if jobs:
            engine.load_rules()
        results = self.workspace.run(self._jobs.analyse, jobs, self._size, "Checking")
        for job, result in zip(jobs, results, strict=True):
            file = self.index.files[job.file]
            fresh, consulted = result or ({n: FunctionReport(crashed()) for n in job.functions}, ())
            reports.update({self.index.address_in(file, n): each for n, each in fresh.items()})
            answers = {
                _question(number, job.functions[number]): pack_report(report)
                for number, report in fresh.items()
                if not any(finding.is_transient for finding in report.findings)
            }
            self._queries.add(file, answers, consulted)
        return reports

    def _size(self, job: AnalysisJob) -> int:
        functions = (self.index.module(job.file).functions[number] for number in job.functions)
        lines = sum(each.last_line - each.line + 1 for each in functions)
        return max(_BYTES_PER_LINE * lines, len(self.index.files[job.file].data or b""))

    def _report(self, reports: Mapping[Address, FunctionReport]) -> None:
        by_file: dict[File, dict[int, FunctionReport]] = defaultdict(dict)
        for address, report in reports.items():
            by_file[self.index.file_at(address)][scope_number(address)] = report
        for file in self._links:
            file.findings = engine.merged(by_file[file].values())
            file.wraps = {number: each.wrap for number, each in by_file[file].items() if each.wrap}


def _question(function: int, context: FunctionContext) -> str:
    return f"{function} {tuple(context)}"
