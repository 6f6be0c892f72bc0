"""Checking the functions of one file. Every way of running the linter comes through here."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from emptyhanded.lint.catalogue import UNCHECKED
from emptyhanded.lint.conventions import Conventions
from emptyhanded.lint.facts import Facts, FunctionContext, FunctionReport
from emptyhanded.lint.findings import Finding, unchecked
from emptyhanded.lint.index.build import build
from emptyhanded.lint.index.candidates import is_candidate
from emptyhanded.lint.index.effects import Effects
from emptyhanded.lint.index.model import Function, Module
from emptyhanded.lint.index.resolve import Importer, Resolver
from emptyhanded.lint.index.tools import combined, find_tools, gives_result, result_calls
from emptyhanded.lint.interrupts import ctrl_c_put_off
from emptyhanded.lint.source.parse import parse
from emptyhanded.lint.source.text import Source, UncheckedError, room_to_recurse
from emptyhanded.lint.suppress.noqa import Suppressions


def check_source(
    source: Source,
    name: str,
    conventions: Conventions = Conventions(),  # noqa: B008 - it is a tuple
    *,
    tree: ast.Module | None = None,
    importer_for: Callable[[Module], Importer] | None = None,
    rewrites: bool = True,
) -> list[Finding]:
    """Return one file's findings, of every rule that needs no project. Never raises."""
    try:
        module = index(source, name, tree)
        with unchecked_on_failure():
            resolver = Resolver(importer_for(module) if importer_for else None)
            facts = Facts(_local_callers(module))
            facts.gather(
                _candidates(module, resolver, conventions),
                lambda wanted: analyse(source, wanted, resolver, conventions, rewrites=rewrites),
                is_beneath_tool=lambda function: False,
            )
    except UncheckedError as error:
        return refused(error, source)
    module.discard()
    return [each for each in merged(facts.reports.values()) if not each.is_latent]


def index(source: Source, name: str, tree: ast.Module | None = None) -> Module:
    """`name` is the module's own. Raises only `UncheckedError`."""
    with unchecked_on_failure():
        return build(tree or parse(source), name)


def analyse(
    source: Source,
    functions: Mapping[Function, FunctionContext],
    resolver: Resolver,
    conventions: Conventions,
    *,
    rewrites: bool = True,
) -> dict[Function, FunctionReport]:
    """Run the rules on these functions of one file. Whatever goes wrong is an EH001."""
    load_rules()
    from emptyhanded.lint.rules.run import run_rules

    suppressions, reports = Suppressions(source), {}
    for function, context in functions.items():
        try:
            with unchecked_on_failure():
                report = run_rules(
                    source, function, context, resolver, conventions, rewrites=rewrites
                )
        except UncheckedError as error:
            report = FunctionReport([unchecked(error)])
        report.findings = suppressions.marked(report.findings)
        reports[function] = report
    return reports


@cache
def load_rules() -> None:
    """Import libcst, which is slow. Workers started later need not each do so."""
    with ctrl_c_put_off():
        import_module("emptyhanded.lint.rules.run").function_rules()


def merged(reports: Iterable[FunctionReport]) -> list[Finding]:
    """Return a file's findings in order of position. One EH001 is enough."""
    found = [finding for report in reports for finding in report.findings]
    found.sort(key=lambda each: (each.span.start, each.code))
    first = next((each for each in found if each.code == UNCHECKED), None)
    return [each for each in found if each.code != UNCHECKED or each is first]


def refused(error: UncheckedError, source: Source) -> list[Finding]:
    return Suppressions(source).marked([unchecked(error)])


@contextmanager
def unchecked_on_failure() -> Iterator[None]:
    try:
        with room_to_recurse():
            yield
    except UncheckedError:
        raise
    except Exception as error:
        raise UncheckedError.from_crash(error) from error


def _candidates(
    module: Module, resolver: Resolver, conventions: Conventions
) -> dict[Function, FunctionContext]:
    local, effects = Resolver(), Effects(resolver)
    declared = find_tools(module, local, conventions.tool_decorators)
    tools = combined(declared, module.dispatch_tables, bool(module.agent_imports))
    has_results = any(gives_result(function, local) for function in tools)
    results = result_calls(module, local) if has_results else {}
    return {
        each: FunctionContext(tools.get(each), results.get(each.number, ()))
        for each in module.functions
        if each in tools or each.number in results or is_candidate(each, resolver, effects)
    }


def _local_callers(module: Module) -> Callable[[Function], list[tuple[Function, str]]]:
    @cache
    def by_callee() -> dict[Function, list[tuple[Function, str]]]:
        resolver, found = Resolver(), defaultdict(list)
        for caller in module.functions:
            for reference in {call.reference for call in caller.calls}:
                for callee in resolver.functions(caller, reference):
                    found[callee].append((caller, reference))
        return found

    return lambda function: by_callee()[function]
