"""Which rewrites may be applied, given who calls what."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from itertools import chain

from emptyhanded.lint.catalogue import REACHES_SWALLOW
from emptyhanded.lint.findings import Finding
from emptyhanded.lint.index.model import Class, Function, Scope, Use
from emptyhanded.lint.project.link import Caller, Project
from emptyhanded.lint.rules.eh202_tool_reaches_swallow import followed
from emptyhanded.lint.source.text import Span

_PASSED_ON = (Use.RETURNED, Use.HANDED)


class Safety(Enum):
    """Named as in ruff's JSON."""

    SAFE = "safe"
    UNSAFE = "unsafe"
    BY_HAND = "display-only"


class Plan:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._lasting: dict[Function, str] = {}
        self.tools = [tool for tool in project.tools if project.file_of(tool).is_checked]

    @cached_property
    def wanted(self) -> dict[Function, list[Finding]]:
        """The swallows to fix: those selected in the checked files, and collapsed Nones."""
        selected = [
            (function, finding)
            for _, function, finding, _ in self.project.swallows.all()
            if self._selects(function, finding.code)
        ]
        selected += [
            (reach.function, reach.finding)
            for tool in self.tools
            if self._selects(tool, REACHES_SWALLOW)
            for reach in self.project.swallows.of(tool)
            if followed(self.project, reach)
        ]
        found: dict[Function, dict[Span, Finding]] = defaultdict(dict)
        for function, finding in selected:
            if self.project.file_of(function).is_checked:
                found[function][finding.span] = finding
        return {function: list(by_span.values()) for function, by_span in found.items()}

    def swallow_safety(self, function: Function, finding: Finding) -> tuple[Safety, str]:
        """Return how safely the swallow can be made to raise, and if only by hand, why."""
        assert finding.rewrite is not None
        obstacle = self.obstacle(function) if function in self.project.tools else ""
        if finding.rewrite.by_hand or obstacle:
            return Safety.BY_HAND, finding.rewrite.by_hand or obstacle
        if not self.project.file_of(function).is_checked:
            return Safety.BY_HAND, "its file was not named in this run"
        return Safety.SAFE if function in self._safe else Safety.UNSAFE, ""

    def wrap_safety(self, tool: Function) -> tuple[Safety, str]:
        """Return how safely the tool can be wrapped, once the swallows beneath it are fixed."""
        if obstacle := self.obstacle(tool) or self._lasting_swallow(tool):
            return Safety.BY_HAND, obstacle
        is_safe = all(reach.function in self._safe for reach in self.project.swallows.of(tool))
        return Safety.SAFE if is_safe and self._is_understood(tool) else Safety.UNSAFE, ""

    def obstacle(self, tool: Function) -> str:
        """Say why the tool's own form or use rules out wrapping it, if it does."""
        wrap = self.project.file_of(tool).wraps.get(tool.number)
        if wrap is None:
            return "it could not be analysed"
        if wrap.by_hand or not wrap.edits:
            return wrap.by_hand
        if self.project.tools[tool].is_only_ours:
            return ""  # Its callers already get a result object.
        for caller, _, use in self.project.callers(tool):
            # `_arun` may pass on what `_run` gives: our text goes through a second wrapper as is.
            is_twin = caller.parent is tool.parent and isinstance(tool.parent, Class)
            if not (is_twin and caller in self.project.tools and use in _PASSED_ON):
                name = f"`{caller.qualified_name}`" if caller.parent else "its module"
                return f"{name} uses it as a plain function"
        return ""

    def exposed(self, function: Function, covered: set[Function]) -> Iterator[Caller]:
        """Yield the calls through which a new exception rises, up to `covered`, nearest first."""
        seen: set[Scope] = {function}
        pending = [function] if function not in covered else []
        while pending:
            for call in self.project.callers(pending.pop(0)):
                caller = call.scope
                if caller in seen or caller in covered:
                    continue
                seen.add(caller)
                yield call
                if isinstance(caller, Function):
                    pending.append(caller)

    def _lasting_swallow(self, tool: Function) -> str:
        """Name a swallow that no fix removes. Wrapping over it would certify failure as empty."""
        if tool not in self._lasting:
            self._lasting[tool] = self._find_lasting_swallow(tool)
        return self._lasting[tool]

    def _find_lasting_swallow(self, tool: Function) -> str:
        for reach in chain(self.project.swallows.of(tool), self.project.swallows.suspected(tool)):
            _, function, finding, _ = reach
            assert finding.rewrite is not None
            is_wanted = finding.span in (each.span for each in self.wanted.get(function, ()))
            is_fixed = not finding.rewrite.by_hand or finding.rewrite.is_in_helper
            if not (is_wanted and is_fixed) or (
                function is not tool and function in self.project.tools and self.obstacle(function)
            ):
                file = self.project.file_of(function)
                place = f"{file.path.name}:{file.label(finding.span.start.line)}"
                verb = "calls" if reach.way else "may call"
                who = "it" if function is tool else f"it {verb} `{function.qualified_name}`, which"
                return f"{who} still drops a failure ({finding.code} at {place})"
        unread = self.project.unchecked_beneath(tool)
        return f"it calls into {unread.path.name}, which was not checked" if unread else ""

    @cached_property
    def _safe(self) -> set[Function]:
        """The functions whose new exception only ever reaches tools that will be wrapped."""
        wrappable = {
            tool
            for tool in self.tools
            if self.project.swallows.of(tool)
            if not (self.obstacle(tool) or self._lasting_swallow(tool))
            if self._is_understood(tool)
        }
        beneath = {t: {reach.function for reach in self.project.swallows.of(t)} for t in wrappable}
        wrapped = {t for t in self.project.tools if self.is_wrapped(t)}
        safe = {function for functions in beneath.values() for function in functions}
        safe |= {
            r.function for t in wrapped for r in self.project.swallows.of(t)
        } & self.wanted.keys()
        while True:
            covered = wrapped | {tool for tool in wrappable if beneath[tool] <= safe}
            still = {function for function in safe if self.is_contained(function, covered)}
            if still == safe:
                return safe
            safe = still

    def is_contained(self, function: Function, covered: set[Function]) -> bool:
        """Whether every known way up from the function ends in a covered tool."""
        if function in covered:
            return True
        return all(
            isinstance(scope, Function) and self._is_plain_helper(scope)
            for scope in (function, *(call.scope for call in self.exposed(function, covered)))
        )

    def _is_plain_helper(self, function: Function) -> bool:
        callers = self.project.callers(function)
        # A caller that tries elsewhere when this comes back empty would stop doing so in an outage.
        has_fallback = any(call.use is Use.FALLEN_BACK_ON for call in callers)
        is_called_from_outside = function in self.project.tools or function.is_entry_point
        return bool(callers) and not (has_fallback or is_called_from_outside)

    def is_wrapped(self, tool: Function) -> bool:
        wrap = self.project.file_of(tool).wraps.get(tool.number)
        return self.project.has_wrapper(tool) if wrap is None else not wrap.edits

    def _is_understood(self, tool: Function) -> bool:
        """False if the tool may reach a swallow unseen, or `deliver="text"` is only a guess."""
        declared = self.project.tools[tool]
        is_known = declared.framework is not None or declared.is_only_ours
        return self.is_wrapped(tool) or (
            is_known and not any(self.project.swallows.suspected(tool))
        )

    def _selects(self, function: Function, code: str) -> bool:
        return code in self.project.file_of(function).codes
