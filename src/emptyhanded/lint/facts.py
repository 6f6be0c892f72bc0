"""What each function gives its caller on a failure, carried up the calls to a fixed point."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.index.model import Gives
from emptyhanded.lint.index.tools import Tool

Key = TypeVar("Key")  # Stands for a function.


class FunctionContext(NamedTuple):
    """What the rest of the project says about a function. Its calls are given by reference."""

    tool: Tool | None = None
    result_calls: tuple[str, ...] = ()  # Those that give our own Ok, Empty or Err.
    failing_calls: tuple[tuple[str, Gives], ...] = ()  # Those that fail without raising, and how.


@dataclass
class FunctionReport:
    findings: list[Finding] = field(default_factory=list)  # Of every rule, suppressed or not.
    wrap: Rewrite | None = None  # For a tool.
    gives: list[Gives] = field(default_factory=list)
    collapsed: list[str] = field(default_factory=list)  # The calls whose None it makes empty.


def analyse_all(
    candidates: Mapping[Key, FunctionContext],
    callers: Callable[[Key], Iterable[tuple[Key, str]]],
    analyse: Callable[[Mapping[Key, FunctionContext]], Mapping[Key, FunctionReport]],
) -> dict[Key, FunctionReport]:
    """Analyse the candidates, then each caller of a function that fails without raising.

    `callers` gives each calling function with the reference that it calls by.
    """
    contexts, pending = dict(candidates), set(candidates)
    reports: dict[Key, FunctionReport] = {}
    while pending:
        # A function that nothing calls can wait until all is known, and be analysed only once.
        ready = {each for each in pending if any(callers(each))} or pending
        fresh = analyse({each: contexts[each] for each in ready})
        reports.update(fresh)
        pending = pending - ready
        for function, report in fresh.items():
            for caller, reference in callers(function) if report.gives else ():
                context = contexts.get(caller, FunctionContext())
                calls = {*context.failing_calls, *((reference, each) for each in report.gives)}
                if len(calls) > len(context.failing_calls):
                    contexts[caller] = context._replace(failing_calls=tuple(sorted(calls)))
                    pending.add(caller)
    for function, report in reports.items():
        if any(finding.is_latent for finding in report.findings) and any(
            caller in reports and reference in reports[caller].collapsed
            for caller, reference in callers(function)
        ):
            report.findings = [replace(each, is_latent=False) for each in report.findings]
    return reports
