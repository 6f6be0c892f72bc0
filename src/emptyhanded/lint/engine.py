"""Checking one file. The command line, flake8 and the codemod all come through here."""

import ast
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass, field

from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.findings import Finding, Rewrite, unchecked
from emptyhanded.lint.index.build import build
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Module, Risk, Use
from emptyhanded.lint.index.tools import Tool, find_tools, gives_result, result_calls
from emptyhanded.lint.noqa import Suppressions
from emptyhanded.lint.source import Source, UncheckedError, parse, room_to_recurse


@dataclass(frozen=True)
class Brief:
    """What the rules are told about a file. Its functions are given by their numbers."""

    conventions: Conventions = field(default_factory=Conventions)
    tools: Mapping[int, Tool] = field(default_factory=dict)
    result_calls: Mapping[int, frozenset[str]] = field(default_factory=dict)
    # Where the opt-in rules run too, or None for everywhere. They are most of the work.
    in_depth: Set[int] | None = None

    def is_in_depth(self, function: Function) -> bool:
        return self.in_depth is None or function.number in self.in_depth


@dataclass
class FileReport:
    """The findings, suppressed or not. The caller selects."""

    findings: list[Finding] = field(default_factory=list)
    # Each None on failure. One that is no EH106 still matters if a caller makes it empty.
    none_on_failure: list[Finding] = field(default_factory=list)
    wraps: dict[int, Rewrite] = field(default_factory=dict)  # For each tool, by its number.


def check_source(
    source: Source,
    name: str,
    conventions: Conventions = Conventions(),  # noqa: B008 - it is a tuple
    *,
    tree: ast.Module | None = None,
    opt_in: bool = True,
    rewrites: bool = True,
) -> FileReport:
    """Check a file by itself. Never raises: whatever goes wrong is an EH001."""
    try:
        module = index(source, name, tree)
        with _unchecked_on_failure():
            brief = _own_brief(module, conventions, None if opt_in else frozenset())
    except UncheckedError as error:
        return refused(error, source)
    return analyse(source, module, brief, rewrites=rewrites)


def index(source: Source, name: str, tree: ast.Module | None = None) -> Module:
    """`name` is the module's own. Raises only `UncheckedError`."""
    with _unchecked_on_failure():
        return build(tree or parse(source), name)


def analyse(source: Source, module: Module, brief: Brief, *, rewrites: bool = True) -> FileReport:
    """Run the rules. Never raises."""
    report = FileReport()
    try:
        with _unchecked_on_failure():
            resolver = Resolver()
            if chosen := candidates(module, brief, resolver):
                from emptyhanded.lint.inspection import inspect  # Imports libcst, which is slow.

                inspect(source, chosen, resolver, brief, report, rewrites=rewrites)
    except UncheckedError as error:
        report.findings.append(unchecked(error))
    suppressions = Suppressions(source)
    report.findings = suppressions.marked(report.findings)
    report.none_on_failure = suppressions.marked(report.none_on_failure)
    return report


def refused(error: UncheckedError, source: Source) -> FileReport:
    return FileReport(Suppressions(source).marked([unchecked(error)]))


def is_candidate(function: Function, brief: Brief) -> bool:
    return (
        function.risk >= (Risk.OPT_IN if brief.is_in_depth(function) else Risk.EMPTY)
        or function.number in brief.tools
        or function.number in brief.result_calls
    )


def candidates(module: Module, brief: Brief, resolver: Resolver) -> list[Function]:
    """Return the functions to analyse. What a None means may show only in a caller of theirs."""
    helpers = {f for f in module.functions if f.may_fail_with_none and brief.is_in_depth(f)}

    def calls_helper(function: Function) -> bool:
        calls = (call for call in function.calls if call.use is not Use.HANDED)
        return any(helpers.intersection(resolver.functions(function, c.reference)) for c in calls)

    return [
        function
        for function in module.functions
        if is_candidate(function, brief) or (helpers and function.risk and calls_helper(function))
    ]


def _own_brief(module: Module, conventions: Conventions, in_depth: Set[int] | None) -> Brief:
    resolver = Resolver()
    tools: dict[int, Tool] = {}
    for function, tool in find_tools(module, resolver, conventions.tool_decorators):
        tools[function.number] = tools.get(function.number, tool).combined(tool)
    has_results = any(gives_result(module.functions[number], resolver) for number in tools)
    calls = result_calls(module, resolver) if has_results else {}
    return Brief(conventions, tools, calls, in_depth)


@contextmanager
def _unchecked_on_failure() -> Iterator[None]:
    try:
        with room_to_recurse():
            yield
    except UncheckedError:
        raise
    except Exception as error:
        raise UncheckedError.from_crash(error) from error
