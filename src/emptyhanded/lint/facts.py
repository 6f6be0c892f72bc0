"""What each function gives its caller on a failure, carried up the calls to a fixed point."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, NamedTuple, TypeVar

from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.index.model import NOTHING_FOUND, Fate, Gives
from emptyhanded.lint.index.tools import Tool

Key = TypeVar("Key")  # Stands for a function.
_DEALT_WITH: frozenset[Fate] = frozenset({"handled", "fallback"})


class FunctionContext(NamedTuple):
    """What the rest of the project says about a function. Its calls are given by reference."""

    tool: Tool | None = None
    result_calls: tuple[str, ...] = ()  # Those that give our own Ok, Empty or Err.
    failing_calls: tuple[tuple[str, Gives], ...] = ()  # Those that fail without raising, and how.


class Flow(NamedTuple):
    """What the helper `reference` gives when it fails, and what this function makes of that."""

    reference: str
    gives: Gives
    fate: Fate


@dataclass
class FunctionReport:
    findings: list[Finding] = field(default_factory=list)  # Of every rule, suppressed or not.
    wrap: Rewrite | None = None  # For a tool.
    gives: list[Gives] = field(default_factory=list)  # By its own swallows, and by its helpers'.
    flows: list[Flow] = field(default_factory=list)
    is_entry_point: bool = False  # A framework or a model calls it, and handles nothing.


@dataclass
class Facts(Generic[Key]):
    """`callers` gives each function that calls one, with the reference that it calls by."""

    callers: Callable[[Key], Iterable[tuple[Key, str]]]
    reports: dict[Key, FunctionReport] = field(default_factory=dict)

    def gather(
        self,
        candidates: Mapping[Key, FunctionContext],
        analyse: Callable[[Mapping[Key, FunctionContext]], Mapping[Key, FunctionReport]],
        is_beneath_tool: Callable[[Key], bool],
    ) -> None:
        """Analyse the candidates, then each caller of a function that fails without raising."""
        contexts, pending = dict(candidates), set(candidates)
        while pending:
            ready = self._first(pending)
            fresh = analyse({each: contexts[each] for each in ready})
            self.reports.update(fresh)
            pending = pending - ready
            for function, report in fresh.items():
                for caller, reference in self.callers(function) if report.gives else ():
                    wanted = report.gives if is_beneath_tool(caller) else _own_gives(report)
                    context = contexts.get(caller, FunctionContext())
                    calls = {*context.failing_calls, *((reference, each) for each in wanted)}
                    if len(calls) > len(context.failing_calls):
                        contexts[caller] = context._replace(failing_calls=tuple(sorted(calls)))
                        pending.add(caller)
        for function, report in self.reports.items():
            report.findings = [self._weighed(function, each) for each in report.findings]

    def fates(self, caller: Key, reference: str, gives: Gives) -> set[Fate]:
        """Return what the caller makes of a helper's value. Unless it was followed, it passes."""
        flows = self.reports[caller].flows if caller in self.reports else ()
        return {flow.fate for flow in flows if flow[:2] == (reference, gives)} or {gives}

    def _first(self, pending: set[Key]) -> set[Key]:
        """Put off the callers of other pending functions, so that they are analysed only once."""
        waiting = {caller for each in pending for caller, _ in self.callers(each)}
        return pending - waiting or pending

    def _weighed(self, function: Key, finding: Finding) -> Finding:
        """A latent swallow counts once a caller empties it. None counts if all deal with it."""
        if finding.gives is None or self.reports[function].is_entry_point:
            return finding
        fates = {
            fate
            for caller, reference in self.callers(function)
            for fate in self.fates(caller, reference, finding.gives)
        }
        if finding.is_latent:
            return replace(finding, is_latent=fates.isdisjoint(NOTHING_FOUND))
        return replace(finding, is_latent=bool(fates) and fates <= _DEALT_WITH)


def _own_gives(report: FunctionReport) -> set[Gives]:
    """Away from tools, a value is followed only as far as it can make or clear a finding."""
    own = {finding.gives for finding in report.findings}
    return {each for each in report.gives if each in own or each in ("none", "error")}
