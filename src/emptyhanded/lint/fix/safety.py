"""Which rewrites may be applied. Safe means that only the outage path changes."""

import ast
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from enum import Enum
from functools import cache, cached_property
from itertools import chain

from emptyhanded.lint.catalogue import ERROR_AS_SUCCESS, REACHES_SWALLOW, WRAP_CODES
from emptyhanded.lint.findings import Finding, Rewrite
from emptyhanded.lint.fix.hazards import takes_first_item
from emptyhanded.lint.fix.routes import Routes
from emptyhanded.lint.fix.watching import Watching
from emptyhanded.lint.index.model import Class, Function, Use
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.reach import Reach
from emptyhanded.lint.rules.eh202_tool_reaches_swallow import followed
from emptyhanded.lint.source.text import Span

WRAPPING_IS_OFF = "wrapping is turned off"

_PASSED_ON = (Use.RETURNED, Use.HANDED)
_ASK_FOR_A_WRAPPER = WRAP_CODES | {REACHES_SWALLOW, ERROR_AS_SUCCESS}


class Safety(Enum):
    """Named as in ruff's JSON."""

    SAFE = "safe"
    UNSAFE = "unsafe"
    BY_HAND = "display-only"


Verdict = tuple[Safety, str]  # With the reason, unless it is safe.


class Plan:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.routes = Routes(project)
        self.watching = Watching(project, self.routes)
        self.tools = [tool for tool in project.tools if project.file_of(tool).is_checked]
        self._obstacle = cache(self._find_obstacle)
        self._lasting_swallow = cache(self._find_lasting_swallow)
        self._wrapper_doubt = cache(self._find_wrapper_doubt)

    @cached_property
    def wanted(self) -> dict[Function, list[Finding]]:
        """The swallows to fix: those selected in the checked files, or beneath their tools."""
        selected = [
            (reach.function, reach.finding)
            for reach in self.project.swallows.all()
            if self.project.file_of(reach.function).rules.shows(reach.finding)
        ]
        selected += [
            (reach.function, reach.finding)
            for tool in self.tools
            if self.selects(tool, REACHES_SWALLOW)
            for reach in self.project.swallows.of(tool)
            if followed(self.project, reach)
        ]
        found: dict[Function, dict[Span, Finding]] = defaultdict(dict)
        for function, finding in selected:
            if self.project.file_of(function).is_checked:
                found[function][finding.span] = finding
        return {function: list(by_span.values()) for function, by_span in found.items()}

    def swallow_safety(self, function: Function, finding: Finding) -> Verdict:
        """Return how safely the swallow can be made to raise."""
        assert finding.rewrite is not None
        if obstacle := finding.rewrite.by_hand or self._ends_the_run(function):
            return Safety.BY_HAND, obstacle
        if not self.project.file_of(function).is_checked:
            return Safety.BY_HAND, "its file was not named in this run"
        doubt = self._raising_doubt(function, finding) or self._doubt_about_wrapping(
            self.routes.of(function).unguarded
        )
        return Safety.UNSAFE if doubt else Safety.SAFE, doubt

    def wrap_safety(self, tool: Function) -> Verdict:
        """Return how safely the tool can be wrapped, once the swallows beneath it are fixed."""
        if (
            obstacle := self._obstacle(tool)
            or self._switched_off(tool)
            or self._lasting_swallow(tool)
        ):
            return Safety.BY_HAND, obstacle
        doubt = self._doubt_about_wrapping([tool], start=tool)
        return Safety.UNSAFE if doubt else Safety.SAFE, doubt

    def flag_safety(
        self, tool: Function, finding: Finding, raising: Container[Function] = ()
    ) -> Verdict:
        """Return how safely the tool's own handler can be made to set the error flag.

        That is safe if it catches nothing but what these functions have just begun to raise.
        """
        assert finding.rewrite is not None
        if finding.rewrite.by_hand:
            return Safety.BY_HAND, finding.rewrite.by_hand
        if not (self.routes.is_caught_by_framework(tool) or self.routes.is_wrapped(tool)):
            safety, obstacle = self.wrap_safety(tool)
            if safety is Safety.BY_HAND:
                return safety, obstacle
        doubt = finding.rewrite.unsafe or self._tested(tool) or self.routes.of(tool).doubt
        if not doubt and (
            self.watching.own_error(tool) or not self._only_guards(tool, finding, raising)
        ):
            doubt = "all else that the handler catches would get the error flag too"
        return Safety.UNSAFE if doubt else Safety.SAFE, doubt

    def needed_wrapper(self, function: Function) -> Rewrite | None:
        """Return the wrapper that has to go with a new exception in the function, if any."""
        if function not in self.project.tools or self._switched_off(function):
            return None
        is_caught = self.routes.is_caught_by_framework(function)
        return None if is_caught else self.project.file_of(function).wraps.get(function.number)

    def beneath(self, tool: Function) -> list[Reach]:
        """Return the swallows that the tool reaches, or may reach."""
        return list(chain(self.project.swallows.of(tool), self.project.swallows.suspected(tool)))

    def guarded_calls(self, function: Function, finding: Finding) -> list[str]:
        """Return the I/O calls whose exceptions go to the finding's handler, if it is one."""
        body, line = self.routes.callers.body(function), finding.span.start.line
        for node in body.nodes:
            if isinstance(node, ast.Try) and any(each.lineno == line for each in node.handlers):
                return [dotted_name(call.func) for call in body.io_in(*node.body)]
        return []

    def selects(self, function: Function, code: str) -> bool:
        return code in self.project.file_of(function).codes

    def _raising_doubt(self, function: Function, finding: Finding) -> str:
        assert finding.rewrite is not None
        doubt = finding.rewrite.unsafe or self.routes.of(function).doubt
        return doubt or self._absence_in_helper(function, finding)

    def _absence_in_helper(self, function: Function, finding: Finding) -> str:
        """The rewrite saw the helpers' calls, but not what they do with the data."""
        line = self.project.file_of(function).source.lines[finding.span.start.line - 1]
        if not re.search(r"except:|\b(Base)?Exception\b", line):
            return ""
        resolver = self.project.index.resolver
        references = self.guarded_calls(function, finding)
        helpers = [each for name in references for each in resolver.functions(function, name)]
        for helper in helpers:
            if reason := takes_first_item(self.routes.callers.body(helper)):
                return f"in `{helper.qualified_name}`, {reason}"
            called = (
                f for call in helper.calls for f in resolver.functions(helper, call.reference)
            )
            helpers += [each for each in dict.fromkeys(called) if each not in helpers]
        return ""

    def _ends_the_run(self, function: Function) -> str:
        """A tool that can never be wrapped must not raise, unless its framework catches that."""
        is_at_risk = function in self.project.tools and not self.routes.is_caught_by_framework(
            function
        )
        return self._obstacle(function) if is_at_risk else ""

    def _doubt_about_wrapping(self, tools: list[Function], start: Function | None = None) -> str:
        """A tool's wrapper needs its swallows fixed, and each of those may need other wrappers."""
        pending = list(tools)
        for tool in pending:
            doubt = (
                self._obstacle(tool)
                or self._switched_off(tool)
                or self._lasting_swallow(tool)
                or self._wrapper_doubt(tool)
            )
            if doubt and tool is start:
                return doubt
            if doubt:
                harm = "the exception could end the agent's run"
                return f"{harm} unless `{tool.qualified_name}` is wrapped, and {doubt}"
            for reach in self.beneath(tool):
                assert reach.finding.rewrite is not None
                if reach.finding.rewrite.is_in_helper:
                    continue
                if doubt := self._raising_doubt(reach.function, reach.finding):
                    return f"`{reach.function.qualified_name}` must be fixed first, and {doubt}"
                pending += [t for t in self.routes.of(reach.function).unguarded if t not in pending]
        return ""

    def _switched_off(self, tool: Function) -> str:
        file = self.project.file_of(tool)
        if not file.is_checked:
            return "its file was not named in this run"
        return "" if file.may_wrap and file.codes & _ASK_FOR_A_WRAPPER else WRAPPING_IS_OFF

    def _find_wrapper_doubt(self, tool: Function) -> str:
        declared = self.project.tools[tool]
        if self.routes.is_wrapped(tool):
            return ""
        if declared.framework is None and not declared.is_only_ours:
            return 'its framework is not known, so `deliver="text"` is a guess'
        wrap = self.project.file_of(tool).wraps[tool.number]
        is_watched = any("watch=True" in edit.content for edit in wrap.edits)
        doubt = wrap.unsafe or (self.watching.outlook(tool).doubt if is_watched else "")
        if self.project.has_wrapper(tool):
            return doubt
        if self.routes.is_caught_by_framework(tool):
            return doubt or self.watching.own_error(tool) or self._tested(tool)
        return doubt or ("" if self.beneath(tool) else self._tested(tool))

    def _tested(self, tool: Function) -> str:
        for file, _ in self.routes.callers.tests(tool):
            return f"{file.path.name} calls it, and may expect its result as it is"
        return ""

    def _only_guards(self, tool: Function, finding: Finding, raising: Container[Function]) -> bool:
        calls, resolver = self.guarded_calls(tool, finding), self.project.index.resolver
        callees = [resolver.functions(tool, reference) for reference in calls]
        return bool(calls) and all(any(f in raising for f in each) for each in callees)

    def _find_obstacle(self, tool: Function) -> str:
        """Say why the tool's own form or use rules out wrapping it, if it does."""
        wrap = self.project.file_of(tool).wraps.get(tool.number)
        if wrap is None:
            return "it could not be analysed"
        if wrap.by_hand or not wrap.edits:
            return wrap.by_hand
        if self.project.tools[tool].is_only_ours:
            return ""  # Its callers already get a result object.
        return next(self._plain_uses(tool), "")

    def _plain_uses(self, tool: Function) -> Iterator[str]:
        for call in self.routes.callers.of(tool):
            caller = call.scope
            # `_arun` may pass on what `_run` gives: our text goes through a second wrapper as is.
            is_twin = caller.parent is tool.parent and isinstance(tool.parent, Class)
            if not (is_twin and caller in self.project.tools and call.use in _PASSED_ON):
                name = (
                    f"`{caller.qualified_name}`"
                    if caller.parent
                    else self.project.file_of(caller).path.name
                )
                yield f"{name} {'uses' if call.is_certain else 'may use'} it as a plain function"

    def _find_lasting_swallow(self, tool: Function) -> str:
        """Name a swallow that no fix removes. Wrapping over it would certify failure as empty."""
        for reach in self.beneath(tool):
            function, finding = reach.function, reach.finding
            assert finding.rewrite is not None
            is_wanted = finding.span in (each.span for each in self.wanted.get(function, ()))
            is_fixed = not finding.rewrite.by_hand or finding.rewrite.is_in_helper
            if not (is_wanted and is_fixed) or (
                function is not tool and self._ends_the_run(function)
            ):
                file = self.project.file_of(function)
                place = f"{file.path.name}:{file.label(finding.span.start.line)}"
                verb = "calls" if reach.way else "may call"
                who = "it" if function is tool else f"it {verb} `{function.qualified_name}`, which"
                return f"{who} still drops a failure ({finding.code} at {place})"
        unread = self.project.unchecked_beneath(tool)
        return f"it calls into {unread.path.name}, which was not checked" if unread else ""
