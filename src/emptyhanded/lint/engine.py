"""Checking one file. The command line, flake8 and the codemod all come through here."""

import ast
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module

from emptyhanded.lint.catalogue import DEFAULT_CODES, UNCHECKED
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.findings import Finding, Rewrite, unchecked
from emptyhanded.lint.index.build import build
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Module, Risk, Use
from emptyhanded.lint.index.tools import (
    Tool,
    combined,
    find_tools,
    gives_result,
    is_plain,
    result_calls,
)
from emptyhanded.lint.interrupts import ctrl_c_put_off
from emptyhanded.lint.noqa import Suppressions
from emptyhanded.lint.source import Source, UncheckedError, parse, room_to_recurse


@dataclass(frozen=True)
class Brief:
    """What the rules are told about a file. Its functions are given by their numbers."""

    conventions: Conventions = field(default_factory=Conventions)
    tools: Mapping[int, Tool] = field(default_factory=dict)
    result_calls: Mapping[int, frozenset[str]] = field(default_factory=dict)


@dataclass
class FileReport:
    """The findings, suppressed or not. The caller selects."""

    findings: list[Finding] = field(default_factory=list)
    # Each None on failure. One that is no EH106 still matters if a caller makes it empty.
    none_on_failure: list[Finding] = field(default_factory=list)
    wraps: dict[int, Rewrite] = field(default_factory=dict)  # For each tool, by its number.
    # The functions that may still lack an opt-in rule's finding, a None on failure or a wrap.
    shallow: set[int] = field(default_factory=set)

    def deepened(self, functions: Set[int], deeper: "FileReport") -> "FileReport":
        """Return it with a later look at these functions in place of what it had for them."""

        def merged(old: list[Finding], new: list[Finding]) -> list[Finding]:
            kept = [each for each in old if each.function not in functions]
            if any(each.code == UNCHECKED for each in kept):  # One is enough.
                new = [each for each in new if each.code != UNCHECKED]
            return sorted([*kept, *new], key=lambda each: (each.span.start, each.code))

        return FileReport(
            merged(self.findings, deeper.findings),
            merged(self.none_on_failure, deeper.none_on_failure),
            self.wraps | deeper.wraps,
            self.shallow - functions,
        )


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
            brief = _own_brief(module, conventions)
    except UncheckedError as error:
        return refused(error, source)
    everything = set(range(len(module.functions))) if opt_in else None
    report = analyse(source, module, brief, everything, rewrites=rewrites, opt_in=opt_in)
    module.discard()
    report.findings = [each for each in report.findings if opt_in or each.code in DEFAULT_CODES]
    return report


def index(source: Source, name: str, tree: ast.Module | None = None) -> Module:
    """`name` is the module's own. Raises only `UncheckedError`."""
    with _unchecked_on_failure():
        return build(tree or parse(source), name)


def analyse(
    source: Source,
    module: Module,
    brief: Brief,
    in_depth: Set[int] | None = None,
    *,
    rewrites: bool = True,
    opt_in: bool = True,
) -> FileReport:
    """Run the rules where the default ones need it, or else on `in_depth` alone. Never raises.

    Without `opt_in`, only the default rules' findings are complete.
    """
    report = FileReport()
    try:
        with _unchecked_on_failure():
            resolver = Resolver()
            chosen, report.shallow = candidates(module, brief, in_depth)
            callers = [] if in_depth is None else _callers_of_nones(chosen, module, resolver)
            if chosen:
                load_rules()
                from emptyhanded.lint.inspection import inspect

                inspect(
                    source,
                    chosen,
                    callers,
                    resolver,
                    brief,
                    report,
                    rewrites=rewrites,
                    opt_in=opt_in,
                )
            if in_depth is None:  # What a None means may show only in a caller.
                report.shallow |= {
                    f.function for f in report.none_on_failure if f.function is not None
                }
    except UncheckedError as error:
        report.findings.append(unchecked(error))
    suppressions = Suppressions(source)
    report.findings = suppressions.marked(report.findings)
    report.none_on_failure = suppressions.marked(report.none_on_failure)
    return report


@cache
def load_rules() -> None:
    """Import libcst, which is slow. Workers started later need not each do so."""
    with ctrl_c_put_off():
        import_module("emptyhanded.lint.inspection")


def refused(error: UncheckedError, source: Source) -> FileReport:
    return FileReport(Suppressions(source).marked([unchecked(error)]))


def candidates(
    module: Module, brief: Brief, in_depth: Set[int] | None
) -> tuple[list[Function], set[int]]:
    """Return the functions to analyse now, and the others of which there is more to learn."""
    chosen, others = [], set()
    for function in module.functions:
        number = function.number
        is_tool = number in brief.tools
        if not (function.risk or is_tool or number in brief.result_calls):
            continue
        is_urgent = (
            function.risk is Risk.EMPTY
            or number in brief.result_calls
            or (is_tool and not is_plain(function, brief.tools[number]))
        )
        if is_urgent if in_depth is None else number in in_depth:
            chosen.append(function)
        else:
            others.add(number)
    return chosen, others


def _callers_of_nones(chosen: list[Function], module: Module, resolver: Resolver) -> list[Function]:
    helpers = {function for function in chosen if function.may_fail_with_none}

    def calls_helper(function: Function) -> bool:
        calls = (call for call in function.calls if call.use is not Use.HANDED)
        return any(helpers.intersection(resolver.functions(function, c.reference)) for c in calls)

    return [each for each in module.functions if helpers and each.risk and calls_helper(each)]


def _own_brief(module: Module, conventions: Conventions) -> Brief:
    resolver = Resolver()
    tools = combined(find_tools(module, resolver, conventions.tool_decorators))
    has_results = any(gives_result(function, resolver) for function in tools)
    calls = result_calls(module, resolver) if has_results else {}
    return Brief(conventions, {function.number: tool for function, tool in tools.items()}, calls)


@contextmanager
def _unchecked_on_failure() -> Iterator[None]:
    try:
        with room_to_recurse():
            yield
    except UncheckedError:
        raise
    except Exception as error:
        raise UncheckedError.from_crash(error) from error
