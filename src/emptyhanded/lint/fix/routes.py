"""Where a function's new exception goes, and what it changes on the way up."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from emptyhanded.knowledge.frameworks import FRAMEWORKS
from emptyhanded.lint.fix import hazards
from emptyhanded.lint.fix.callers import Callers, Mention
from emptyhanded.lint.fix.sites import Site
from emptyhanded.lint.index.model import Function, Scope
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.project.link import Project


@dataclass
class Route:
    doubt: str = ""  # Why more than the outage path may change, if it may.
    calls: list[Mention] = field(default_factory=list)  # Nearest first.
    functions: list[Function] = field(default_factory=list)  # All that it passes through.
    unguarded: list[Function] = field(default_factory=list)  # There it would end the agent's run.


class Routes:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.callers = Callers(project)
        self.hazard = cache(self._hazard)
        self._around = cache(self._decorator_hazard)
        self.of = cache(self._route)
        self.in_full = cache(self._full_route)
        self._is_caught = cache(lambda call: bool((site := self.site(call)) and site.is_caught()))

    def _route(self, function: Function) -> Route:
        """Return the route as far as its first doubt."""
        route = Route(functions=[function])
        route.doubt = next(filter(None, self._follow(route)), "")
        return route if route.doubt else self._with_tools(route)

    def _full_route(self, function: Function) -> Route:
        """Past a doubt, follow only known calls: by names alone, all would lead to all."""
        if not (doubt := self.of(function).doubt):
            return self.of(function)
        route, seen = Route(doubt, functions=[function]), {function}
        for each in route.functions:
            calls = self.callers.of(each) if each is function else self.callers.known(each)
            for call in () if self._stops_it(each) else calls:
                route.calls.append(call)
                if isinstance(call.scope, Function) and call.scope not in seen:
                    seen.add(call.scope)
                    route.functions.append(call.scope)
        return self._with_tools(route)

    def _with_tools(self, route: Route) -> Route:
        tools = [each for each in route.functions if each in self._project.tools]
        exposed = {t for t in tools if not (self.is_wrapped(t) or self.is_caught_by_framework(t))}
        escapes = {c.scope for c in route.calls if c.scope in exposed and not self._is_caught(c)}
        escapes.add(route.functions[0])
        route.unguarded = [tool for tool in tools if tool in exposed and tool in escapes]
        return route

    def _stops_it(self, function: Function) -> bool:
        return function in self._project.tools and self.is_wrapped(function)

    def is_wrapped(self, tool: Function) -> bool:
        wrap = self._project.file_of(tool).wraps.get(tool.number)
        return self._project.has_wrapper(tool) if wrap is None else not wrap.edits

    def is_caught_by_framework(self, tool: Function) -> bool:
        """Whether the tool's exception becomes an error for the model with no wrapper."""
        declared = self._project.tools[tool]
        if declared.framework is not None:
            return declared.framework.catches_exceptions and not declared.is_shared
        return not declared.is_only_ours and self._every_framework_catches

    def site(self, call: Mention) -> Site | None:
        if not isinstance(call.scope, Function):
            return None
        body = self.callers.body(call.scope)
        node = body.expression_at(call.line, call.offset, call.reference)
        return Site(body, node) if node else None

    def _follow(self, route: Route) -> Iterator[str]:
        """Fill in the route, and yield the doubts along it."""
        for function in route.functions:
            name, is_tool = f"`{function.qualified_name}`", function in self._project.tools
            if self._stops_it(function):
                continue
            # An MCP server reports a resource's exception to its client, as it does a tool's.
            is_resource = function.has_decorator("resource") and self._every_framework_catches
            if function.is_entry_point and not is_resource:
                yield f"{name} also serves as a route, prompt or command"
            yield self._around(function)
            is_called = False
            for call in self.callers.of(function):
                is_called = True
                route.calls.append(call)
                yield self.hazard(call, function)
                if isinstance(call.scope, Function) and call.scope not in route.functions:
                    route.functions.append(call.scope)
            if not (is_called or is_tool or is_resource):
                is_first = function is route.functions[0]
                yield (
                    f"nothing in this project calls {name}"
                    if is_first
                    else f"{name} would get the exception, and no tool calls it"
                )

    def _hazard(self, call: Mention, callee: Function) -> str:
        caller = call.scope
        if not isinstance(caller, Function):
            return f"{self._where(caller)} uses `{callee.name}` outside any function"
        if call.line < caller.line:
            # The callee is a decorator's wrapper, whose rewrite saw only its own module.
            is_seen = caller.module is callee.module
            return (
                ""
                if is_seen
                else f"it also stands around `{caller.qualified_name}`, in another file"
            )
        site, name = self.site(call), f"`{caller.qualified_name}`"
        if site is None or not (callee.is_property or site.is_followed()):
            return f"{name} hands `{callee.name}` on, to code that cannot be followed"
        fates = self._project.fates(caller, call.reference, callee)
        if "fallback" in fates:
            return f"{name} falls back on something else when `{callee.name}` comes back empty"
        hazard = hazards.hazard(site) or self._context_hazard(caller, site)
        if not hazard and fates == {"unused"}:
            hazard = "the answer does not depend on it"
        elif not hazard and "partial" in fates:
            hazard = "it gives only a part of the answer"
        return hazard and f"in {name}, {hazard}"

    def _context_hazard(self, caller: Function, site: Site) -> str:
        """A `@contextmanager` with no `finally` skips its second half on an exception."""
        resolver = self._project.index.resolver
        for reference in site.context_managers():
            for manager in resolver.functions(caller, reference):
                body = self.callers.body(manager)
                yields = (node for node in body.nodes if isinstance(node, ast.Yield))
                if hazard := next(
                    filter(None, (hazards.skipped(Site(body, y)) for y in yields)), ""
                ):
                    return hazard
        return ""

    def _decorator_hazard(self, function: Function) -> str:
        """The project's own decorators are callers too."""
        assert function.parent is not None
        tool, resolver = self._project.tools.get(function), self._project.index.resolver
        for position, call in enumerate(function.decorators):
            if tool and tool.decorator is not None and position <= tool.decorator:
                continue
            for decorator in resolver.functions(
                function.parent, call.reference.removesuffix(".()")
            ):
                scopes = [decorator, *decorator.nested()]
                given = {name for scope in scopes for name in scope.parameters}
                sites = [
                    Site(body, node)
                    for body in map(self.callers.body, scopes[1:])
                    for node in body.nodes
                    if isinstance(node, ast.Call) and dotted_name(node.func) in given
                ]
                if not sites and not tool:
                    return f"`@{decorator.name}` may hand `{function.name}` to other callers"
                if any(site.is_tested() for site in sites):
                    return f"`@{decorator.name}` may act on an empty result"
                if hazard := next(filter(None, map(hazards.skipped, sites)), ""):
                    return f"in `@{decorator.name}`, {hazard}"
        return ""

    def _where(self, scope: Scope) -> str:
        return self._project.file_of(scope).path.name

    @cached_property
    def _every_framework_catches(self) -> bool:
        """For a tool on a server that cannot be traced, go by all that the project imports."""
        imports = re.compile(rb"^\s*(?:from|import) ([\w.]+)", re.MULTILINE)
        names = {
            n.decode() for file in self._project.files for n in imports.findall(file.data or b"")
        }
        used = [
            each
            for each in FRAMEWORKS
            if any(
                f"{name}.".startswith(f"{package}.") for package in each.packages for name in names
            )
        ]
        return bool(used) and all(each.catches_exceptions for each in used)
