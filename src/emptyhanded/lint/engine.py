"""Checking one file. The command line, flake8 and the codemod all come through here."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from emptyhanded.lint.findings import Finding, Rewrite, unchecked
from emptyhanded.lint.index.build import build
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Module, Use
from emptyhanded.lint.index.tools import Tool, find_tools, gives_result, result_calls
from emptyhanded.lint.noqa import Suppressions
from emptyhanded.lint.source import Source, UncheckedError, parse, room_to_recurse


@dataclass(frozen=True)
class Known:
    """What other files reveal about this one's functions, each given by its number."""

    tools: Mapping[int, Tool] = field(default_factory=dict)
    result_calls: Mapping[int, frozenset[str]] = field(default_factory=dict)


@dataclass
class FileReport:
    """Every finding of every rule, suppressed or not. The caller selects."""

    module: Module | None = None
    known: Known = field(default_factory=Known)
    findings: list[Finding] = field(default_factory=list)
    # Each None on failure. One that is no EH106 still matters if a caller makes it empty.
    none_on_failure: list[Finding] = field(default_factory=list)
    wraps: dict[int, Rewrite] = field(default_factory=dict)  # For each tool, by its number.


def check_source(
    source: Source,
    name: str,
    tool_decorators: Sequence[str] = (),
    *,
    tree: ast.Module | None = None,
    known: Known | None = None,
    index_only: bool = False,
    screen: bool = True,
) -> FileReport:
    """Never raises: whatever goes wrong is an EH001. `name` is the module's own."""
    report = FileReport()
    try:
        tree = tree or parse(source)
        with room_to_recurse():
            report.module = module = build(tree, name)
            resolver = Resolver()
            report.known = known or _known_from_file(module, resolver, tool_decorators)
            candidates = _candidates(module, resolver, report.known) if screen else module.functions
            if candidates and not index_only:
                from emptyhanded.lint.inspection import inspect  # Imports libcst, which is slow.

                inspect(source, candidates, resolver, report)
    except UncheckedError as error:
        report.findings.append(unchecked(error))
    except Exception as error:
        report.findings.append(unchecked(UncheckedError.from_crash(error)))
    suppressions = Suppressions(source)
    report.findings = suppressions.marked(report.findings)
    report.none_on_failure = suppressions.marked(report.none_on_failure)
    return report


def _known_from_file(module: Module, resolver: Resolver, tool_decorators: Sequence[str]) -> Known:
    tools: dict[int, Tool] = {}
    for function, tool in find_tools(module, resolver, tool_decorators):
        tools[function.number] = tools.get(function.number, tool).combined(tool)
    has_results = any(gives_result(module.functions[number], resolver) for number in tools)
    return Known(tools, result_calls(module, resolver) if has_results else {})


def _may_mislead_caller(function: Function) -> bool:
    return function.may_drop_failure or function.returns_error_dict


def _candidates(module: Module, resolver: Resolver, known: Known) -> list[Function]:
    has_suspects = any(map(_may_mislead_caller, module.functions))

    def calls_suspect(function: Function) -> bool:
        return any(
            _may_mislead_caller(helper)
            for call in function.calls
            if call.use is not Use.HANDED
            for helper in resolver.functions(function, call.reference)
        )

    return [
        function
        for function in module.functions
        if function.may_drop_failure
        or function.number in known.tools
        or function.number in known.result_calls
        or (has_suspects and function.gives_value and calls_suspect(function))
    ]
