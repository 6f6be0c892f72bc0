"""Checking one file. The command line, flake8 and the codemod all come through here."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from emptyhanded.lint.findings import Finding, unchecked
from emptyhanded.lint.index.build import build
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Function, Module, Use
from emptyhanded.lint.index.tools import Tool, find_tools
from emptyhanded.lint.source import Source, UncheckedError, parse, room_to_recurse


@dataclass
class FileReport:
    """Every finding of every rule. Selection and `# noqa` are applied later."""

    module: Module | None = None
    findings: list[Finding] = field(default_factory=list)
    tools: Mapping[int, Tool] = field(default_factory=dict)  # By the line of the `def`.


def check_source(
    source: Source,
    name: str,
    tool_decorators: Sequence[str] = (),
    *,
    tree: ast.Module | None = None,
    screen: bool = True,
) -> FileReport:
    """Never raises: whatever goes wrong is an EH001. `name` is the module's own."""
    report = FileReport()
    try:
        with room_to_recurse():
            report.module = module = build(tree or parse(source), name)
            resolver = Resolver()
            tools: dict[int, Tool] = {}
            for function, tool in find_tools(module, resolver, tool_decorators):
                tools.setdefault(function.line, tool)
            report.tools = tools
            candidates = _candidates(module, resolver, tools) if screen else module.functions
            if candidates:
                from emptyhanded.lint.inspection import inspect  # Imports libcst, which is slow.

                inspect(source, candidates, resolver, report)
    except UncheckedError as error:
        report.findings.append(unchecked(error))
    except Exception as error:
        report.findings.append(unchecked(UncheckedError.from_crash(error)))
    report.findings.sort(key=lambda finding: (finding.span.start, finding.code))
    return report


def _candidates(module: Module, resolver: Resolver, tools: Mapping[int, Tool]) -> list[Function]:
    has_suspects = any(function.may_drop_failure for function in module.functions)

    def calls_suspect(function: Function) -> bool:
        return any(
            helper.may_drop_failure
            for call in function.calls
            if call.use is not Use.HANDED
            for helper in resolver.functions(function, call.reference)
        )

    return [
        function
        for function in module.functions
        if function.may_drop_failure
        or function.line in tools
        or (has_suspects and function.gives_value and calls_suspect(function))
    ]
