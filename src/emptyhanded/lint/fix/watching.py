"""What a watching wrapper would get wrong about the code beneath a tool.

It takes any failed I/O before an empty answer for a swallow, which is wrong for a cache or a side
call. And it takes an empty answer with no failed I/O for the truth, which is wrong for a guard such
as `if not self.client: return []`.
"""

import ast
import builtins
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from emptyhanded.knowledge.exceptions import is_absence
from emptyhanded.knowledge.libraries import HTTP_PACKAGES
from emptyhanded.knowledge.phrases import find_absence
from emptyhanded.lint.findings import Edit
from emptyhanded.lint.fix.body import Body, filled_in, is_blank, names_in, walk
from emptyhanded.lint.fix.callers import Mention
from emptyhanded.lint.fix.hazards import hazard
from emptyhanded.lint.fix.imports import lines_before, our_package
from emptyhanded.lint.fix.routes import Routes
from emptyhanded.lint.fix.sites import Site
from emptyhanded.lint.index.effects import HTTP_VERBS, Effect, Effects, is_logging
from emptyhanded.lint.index.exceptions import Caught, caught
from emptyhanded.lint.index.model import Function, Use
from emptyhanded.lint.index.references import called_name, dotted_name, last_name
from emptyhanded.lint.names import has_word, names_write, vocabulary
from emptyhanded.lint.project.call_graph import Node
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.source.text import Position, Source, Span

_SIDE_WORK = vocabulary("metric metrics track audit notify record report emit telemetry ping")
_FILLS_STATE = vocabulary("refresh init connect start update")
_FILE_WORDS = vocabulary("open read readlines load listdir scandir iterdir")
_WRITTEN_BY_FIX = ("RuntimeError", "TypeError")


class Tolerance(NamedTuple):
    """A place where failed I/O does not raise."""

    line: int
    is_beside_other_work: bool
    side_call: list[ast.stmt]  # Its statements, if all that they do is to tell somebody.


@dataclass
class Outlook:
    doubt: str = ""
    side_calls: dict[Function, list[list[ast.stmt]]] = field(default_factory=dict)


class Watching:
    def __init__(self, project: Project, routes: Routes) -> None:
        self._project, self._routes = project, routes
        self._resolver = project.index.resolver
        self.outlook = cache(self._outlook)
        self._tolerances = cache(self._find_tolerances)
        self._guard = cache(self._blind_guard)
        self._raised = cache(self._own_errors)

    def own_error(self, tool: Function) -> str:
        """Name an error of the tool's own, which the wrapper would put in other words."""
        for function in self._beneath(tool):
            for name, is_absent in self._raised(function):
                if is_absent or (function is tool and name not in _WRITTEN_BY_FIX):
                    return f"the wrapper would reword the `{name}` that `{function.name}` raises"
        return ""

    def marked_optional(self, function: Function, blocks: list[list[ast.stmt]]) -> list[Edit]:
        source = self._project.file_of(function).source
        package, edits = our_package(function, source)
        return edits + [
            edit for block in blocks for edit in _within_optional(block, package, source)
        ]

    def _outlook(self, tool: Function) -> Outlook:
        found, beneath = Outlook(), self._beneath(tool)
        tolerant = [each for each in beneath if self._tolerances(each)]
        secondary = self._secondary(beneath, tolerant)
        for function in tolerant:
            for line, is_beside_other_work, side_call in self._tolerances(function):
                if not (is_beside_other_work or function in secondary):
                    continue  # It is the answer's only source, so its failure is the tool's.
                if side_call and self._project.file_of(function).is_checked:
                    found.side_calls.setdefault(function, []).append(side_call)
                else:
                    found.doubt = found.doubt or (
                        f"the failure that is let go at {self._place(function, line)} would turn a "
                        "true empty into an error; if it is harmless, put it in `optional()`"
                    )
        for function in beneath:
            if line := self._guard(function):
                place = self._place(function, line)
                found.doubt = found.doubt or f"{place} answers empty without looking"
        if not found.doubt and self._answers_from_memory(beneath):
            found.doubt = "it answers from memory, and a failure to load that would not be seen"
        return found

    def _beneath(self, tool: Function) -> dict[Function, list[tuple[Mention, Function]]]:
        """Return the tool and each function beneath it, with the calls that each makes."""
        index, graph = self._project.index, self._project.graph
        found: dict[Function, list[tuple[Mention, Function]]] = {}
        start = Node(index.address(tool))
        for node in (*graph.closure([start]), *graph.guessed([start])):
            if isinstance(scope := index.scope(node.scope), Function):
                found.setdefault(scope, []).extend(
                    (
                        Mention(scope, e.line, e.offset, e.reference, Use(e.use)),
                        index.scope(e.callee.scope),
                    )
                    for e in graph.edges(node)
                )
        return found

    def _secondary(
        self, beneath: dict[Function, list[tuple[Mention, Function]]], wanted: list[Function]
    ) -> set[Function]:
        """Return the functions that run beside other work, on the way to the wanted ones."""
        above, size = set(wanted), 0
        while size < (size := len(above)):
            above |= {f for f, calls in beneath.items() if any(c in above for _, c in calls)}
        called = {callee for calls in beneath.values() for _, callee in calls}
        found = set(list(beneath)[1:]) - called  # Only their names link these to the tool.
        for function in above:
            for call, callee in beneath[function]:
                site = self._routes.site(call) if callee in above else None
                if site and not _is_optional(site) and self._routes.hazard(call, callee):
                    found.add(callee)
        size = 0
        while size < (size := len(found)):
            found |= {callee for function in found for _, callee in beneath.get(function, ())}
        return found

    def _find_tolerances(self, function: Function) -> list[Tolerance]:
        text = self._text(function)
        if not any(word in text for word in ("except", "suppress", *HTTP_VERBS)):
            return []
        file, body = self._project.file_of(function), self._routes.callers.body(function)
        own = [f for f in file.findings if f.function == function.number and f.gives]
        swallows = {
            f.span.start.line
            for f in own
            if f.gives != "error" and not (f.is_suppressed or f.is_latent)
        }
        found = []
        for node in body.nodes:
            if isinstance(node, ast.Try | ast.With) and body.io_in(*node.body):
                site, catchers = Site(body, node), getattr(node, "handlers", [node])
                handlers = [
                    each
                    for each in catchers
                    if self._is_for_failures(function, each)
                    if _tries_elsewhere(site, each)
                    or (each.lineno not in swallows and _lets_go(each))
                ]
                if handlers and not _is_optional(site):
                    found.append(self._caught(body, site, node, handlers))
            elif not swallows and self._is_request(function, node):
                site = Site(body, node)
                if not (_is_optional(site) or _is_checked(site)):
                    block = [site.statement] if _is_side_call(site.statement) else []
                    found.append(Tolerance(site.statement.lineno, bool(hazard(site)), block))
        return found

    def _caught(
        self, body: Body, site: Site, node: ast.Try | ast.With, handlers: list[ast.ExceptHandler]
    ) -> Tolerance:
        reactions = (
            [] if isinstance(node, ast.With) else [s for each in handlers for s in each.body]
        )
        tries_again = bool(body.io_in(*reactions))
        leaves = bool(reactions) and all(isinstance(each.body[-1], ast.Return) for each in handlers)
        is_beside = tries_again or (not leaves and bool(hazard(site)))
        is_side_call = not tries_again and all(map(_is_side_call, node.body))
        return Tolerance(node.lineno, is_beside, node.body if is_side_call else [])

    def _is_for_failures(self, function: Function, catcher: ast.ExceptHandler | ast.With) -> bool:
        if isinstance(catcher, ast.With):
            return any(
                last_name(dotted_name(each.context_expr).removesuffix(".()")) == "suppress"
                for each in catcher.items
            )
        types = getattr(catcher.type, "elts", [catcher.type]) if catcher.type else []
        kinds = [caught(self._resolver, function, dotted_name(each)) for each in types]
        return max(kinds, default=Caught.ANYTHING) >= Caught.SPECIFIC

    def _is_request(self, function: Function, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call) or called_name(node) not in HTTP_VERBS:
            return False
        names = self._resolver.external_names(function, dotted_name(node.func))
        return any(
            n.partition(".")[0] in HTTP_PACKAGES and n.count("()") < 2 and "json" not in n
            for n in names
        )

    def _blind_guard(self, function: Function) -> int:
        """Return the line of an empty answer that depends on neither an argument nor a reply."""
        if not re.search(r"\b(if|except)\b", self._text(function)):
            return 0
        body = self._routes.callers.body(function)
        errors = {node.name for node in body.nodes if isinstance(node, ast.ExceptHandler)}
        given = {*function.bindings, *errors} - {function.receiver}
        for node in body.nodes:
            if isinstance(node, ast.Assign) and not body.io_in(node):
                is_state = bool(_read_names(node.value)) and given.isdisjoint(
                    _read_names(node.value)
                )
                given -= filled_in(node) if is_state else set()
            if isinstance(node, ast.ExceptHandler) and _lacks_the_means(body, node):
                return node.lineno
            if isinstance(node, ast.If | ast.IfExp) and _has_blank_way(body, node):
                tests = node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]
                if any(given.isdisjoint(_read_names(t)) and not body.io_in(t) for t in tests):
                    return node.lineno
        return 0

    def _answers_from_memory(self, beneath: Collection[Function]) -> bool:
        """Whether the data was loaded before the call, by code that may have dropped a failure."""
        effects = Effects(self._resolver)
        if any(effects.of_function(function) >= Effect.POSSIBLE for function in beneath):
            return False
        files = {self._project.file_of(function) for function in beneath}
        has_handler = any(re.search(rb"\bexcept\b|suppress\(", file.data or b"") for file in files)
        return has_handler or any(self._project.swallows.all())

    def _own_errors(self, function: Function) -> list[tuple[str, bool]]:
        """Return each class that it raises outside a handler, and whether for an absence."""
        if "raise " not in self._text(function):
            return []
        nodes = self._routes.callers.body(function).nodes
        found = []
        for node in nodes:
            if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
                name = called_name(node.exc)
                texts = (n.value for n in ast.walk(node) if isinstance(n, ast.Constant))
                is_absent = is_absence(name) or bool(find_absence(" x ".join(map(str, texts))))
                if is_absent or node.cause is None:
                    found.append((name, is_absent))
        return found

    def _text(self, function: Function) -> str:
        lines = self._project.file_of(function).source.lines
        return "\n".join(lines[function.line - 1 : function.last_line])

    def _place(self, function: Function, line: int) -> str:
        file = self._project.file_of(function)
        return f"{file.path.name}:{file.label(line)}"


def _lets_go(catcher: ast.ExceptHandler | ast.With) -> bool:
    """False if the handler raises for a failure, or keeps it in order to raise it later."""
    if isinstance(catcher, ast.With):
        return True
    return not any(
        isinstance(node, ast.Raise)
        or (isinstance(node, ast.Assign) and dotted_name(node.value) == catcher.name)
        for node in walk(*catcher.body)
    )


def _tries_elsewhere(site: Site, catcher: ast.ExceptHandler | ast.With) -> bool:
    """A retry of the same request clears the doubt, but a mirror or a fallback does not."""
    if isinstance(catcher, ast.With) or isinstance(catcher.body[-1], ast.Raise):
        return False
    loops = [node.iter for node in site.way if isinstance(node, ast.For | ast.AsyncFor)]
    goes_on = not isinstance(catcher.body[-1], ast.Return)
    has_next = goes_on and any(dotted_name(each) != "range.()" for each in loops)
    return has_next or bool(site.body.io_in(*catcher.body))


def _is_checked(site: Site) -> bool:
    """Whether a bad status of this request is made to raise, and nothing else is tried first."""
    if any(dotted_name(node).endswith(".raise_for_status.()") for node in site.way):
        return True
    inner = getattr(site.statement, "body", [])
    for node in walk(*inner, *site.following()):
        if isinstance(node, ast.Raise) or dotted_name(node).endswith(".raise_for_status.()"):
            return True
        if isinstance(node, ast.If) and names_in(node.test) & site.results:
            branches = (*node.body, *node.orelse)
            if any(called_name(call) in HTTP_VERBS for call in site.body.io_in(*branches)):
                return False
    return False


def _read_names(node: ast.AST) -> set[str]:
    return {name for name in names_in(node) if not hasattr(builtins, name)}


def _has_blank_way(body: Body, node: ast.If | ast.IfExp) -> bool:
    """Whether one way through the test gives an empty answer, where the other makes a call."""
    if isinstance(node, ast.IfExp):
        ways: list[list[ast.AST]] = [[node.body], [node.orelse]]
    else:
        ways = [[*node.body], [*node.orelse] or [*Site(body, node).following()]]
    blank = [way for way in ways if way and is_blank(_value_of(way[-1])) and not body.io_in(*way)]
    others = walk(*(part for way in ways if way not in blank for part in way))
    return len(blank) == 1 and any(isinstance(each, ast.Call) for each in others)


def _lacks_the_means(body: Body, handler: ast.ExceptHandler) -> bool:
    """Whether it answers empty for want of a library, or of a file that a later call needs."""
    if handler.type is None or not is_blank(_value_of(handler.body[-1])):
        return False
    caught = names_in(handler.type)
    calls = {called_name(call) for call in body.io_in(*getattr(body.node, "body", ()))}
    needs_more = any(not has_word(name, _FILE_WORDS) for name in calls)
    is_library = not caught.isdisjoint({"ImportError", "ModuleNotFoundError"})
    return is_library or ("FileNotFoundError" in caught and needs_more)


def _value_of(node: ast.AST) -> ast.expr | None:
    return (
        node.value if isinstance(node, ast.Return) else node if isinstance(node, ast.expr) else None
    )


def _is_optional(site: Site) -> bool:
    inner = (node for node in walk(site.node) if isinstance(node, ast.withitem))
    references = (
        *site.context_managers(),
        *(dotted_name(n.context_expr).removesuffix(".()") for n in inner),
    )
    return "optional" in map(last_name, references)


def _is_side_call(statement: ast.stmt) -> bool:
    reference = dotted_name(statement.value) if isinstance(statement, ast.Expr) else ""
    if not reference.endswith(".()"):
        return False
    reference = reference.removesuffix(".()")
    name = last_name(reference)
    tells = names_write(name) or any(has_word(step, _SIDE_WORK) for step in reference.split("."))
    return is_logging(reference) or (tells and not has_word(name, _FILLS_STATE))


def _within_optional(block: list[ast.stmt], package: str, source: Source) -> list[Edit]:
    first, last = block[0].lineno, block[-1].end_lineno or block[-1].lineno
    indent = source.lines[first - 1][: block[0].col_offset]
    if indent.strip():  # It shares its heading's line.
        outer = indent[: len(indent) - len(indent.lstrip())]
        step = "\t" if "\t" in outer else "    "
        colon, start = Position(first, len(indent.rstrip())), Position(first, len(indent))
        heading = f"{source.line_end(first)}{outer}{step}with {package}.optional(): "
        return [Edit(Span(colon, start), heading)]
    texts = (n for n in walk(*block) if isinstance(n, ast.Constant | ast.JoinedStr))
    inside = {line for n in texts for line in range(n.lineno + 1, (n.end_lineno or 0) + 1)}
    step = "\t" if "\t" in indent else "    "
    shifted = (
        n for n in range(first + 1, last + 1) if n not in inside and source.lines[n - 1].strip()
    )
    heading_line = lines_before(source, first, [f"{indent}with {package}.optional():"])
    return [
        heading_line._replace(content=heading_line.content + step),
        *(Edit(Span(Position(n, 0), Position(n, 0)), step) for n in shifted),
    ]
