"""All that may call a function. A missed caller would make an unsafe fix pass for safe.

The call graph has the calls whose target is known. Any other mention of the function's name may be
a call as well, unless it is known to stand for something else.
"""

import ast
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from emptyhanded.knowledge.libraries import IO_PACKAGES, MEMORY_PACKAGES
from emptyhanded.lint.fix.body import Body, parse_lines
from emptyhanded.lint.fix.importers import Importers
from emptyhanded.lint.index.model import Class, Function, Scope, Use
from emptyhanded.lint.index.references import dotted_name
from emptyhanded.lint.index.resolve import Bound, External, Instance, Symbol
from emptyhanded.lint.project.link import Project
from emptyhanded.lint.project.workspace import File

_DECLARATION = re.compile(r"\s*(#|import |from \S+ import )")
_COMPUTED_ATTRIBUTE = re.compile(rb"""getattr\([^,\n]+, *[^ "']""")
_INVOKERS = ("invoke", "ainvoke", "run", "arun")  # A tool class runs its body through these.
_UNTYPED = ("typing.", "builtins.getattr", "builtins.object", "collections.abc.", "contextvars.")


class Mention(NamedTuple):
    scope: Scope
    line: int
    offset: int
    reference: str
    use: Use = Use.CALLED
    is_certain: bool = True


class Callers:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = project.index.resolver
        self.known = cache(self._known_outside_tests)
        self.body = cache(self._body)
        self._files = Importers(project.index)
        self._outside_functions = lru_cache(maxsize=8)(self._nodes_outside_functions)
        self._mentions = cache(self._find_mentions)

    def of(self, function: Function) -> Iterator[Mention]:
        """Yield those outside the tests, the known ones first."""
        yield from self.known(function)
        yield from (c for c in self._possible(function) if not self._is_harmless(function, c))

    def _known_outside_tests(self, function: Function) -> list[Mention]:
        is_registered = function in self._project.tools and self._is_registered(function)
        return [
            call
            for call in self._known(function)
            if not (is_registered and call.use is Use.HANDED)
            if not self._files.is_test(self._project.file_of(call.scope))
            if not self._is_harmless(function, call)
        ]

    def _possible(self, function: Function) -> Iterator[Mention]:
        is_tool = function in self._project.tools
        seen = {(self._project.file_of(call.scope), call.line) for call in self._known(function)}
        for file in self._files_near(function, in_tests=False):
            for scope, node in self._mentions(file, function.name):
                if (file, node.lineno) not in seen and self._may_mean(function, scope, node):
                    yield Mention(
                        scope, node.lineno, node.col_offset, dotted_name(node), is_certain=False
                    )
        if is_tool and isinstance(function.parent, Class):
            yield from self._invocations(function.parent)

    def tests(self, function: Function) -> Iterator[tuple[File, Scope]]:
        """Yield the places in the tests that call it, or name it as a client would."""
        for call in self._known(function):
            if self._files.is_test(file := self._project.file_of(call.scope)):
                yield file, call.scope
        name = re.escape(function.name)
        is_tool = function in self._project.tools
        called = rf"(?<!def )\b{name}(\(|\.(fn|func|coroutine|a?invoke|a?run)\b)"
        requested = rf"""(tool\w*[(\[]|"name": |name=|^)\s*["']{name}["']"""
        by_name = re.compile(f"{called}|{requested}" if is_tool else rf"\.{name}\(")
        for file in self._files_near(function, in_tests=True):
            for number, line in enumerate(file.source.lines, 1):
                if function.name in line and by_name.search(line):
                    yield file, self._scope_at(file, number)

    def _is_harmless(self, function: Function, call: Mention) -> bool:
        """True of `self.f = lru_cache()(self.f)`, and of a demo under its own file's `__main__`."""
        if call.use is not Use.HANDED and call.is_certain and call.scope is not function.module:
            return False
        lines, name = self._project.file_of(call.scope).source.lines, re.escape(call.reference)
        statement = "\n".join(lines[max(call.line - 2, 0) : call.line])
        if re.search(rf"{name} = [\w.]*cache\w*(\(.*\))?\((\s*#.*)?\s*{name}\b", statement):
            return True
        if call.scope is not function.module:
            return False
        outer = (line for line in reversed(lines[: call.line]) if re.match(r"[^\s#]", line))
        return bool(re.match(r"if __name__ == .__main__.:", next(outer, "")))

    def _files_near(self, function: Function, *, in_tests: bool) -> Iterator[File]:
        home = self._project.file_of(function)
        for file in self._files.naming(function.name):
            if self._files.is_test(file) == in_tests and (
                file is home or self._files.can_meet(file, home)
            ):
                yield file

    def _known(self, function: Function) -> list[Mention]:
        graph, index = self._project.graph, self._project.index
        address = index.address(function)
        edges = [*graph.calls_to(address), *graph.calls_to(address, in_tests=True)]
        found = (
            Mention(index.scope(e.caller.scope), e.line, e.offset, e.reference, Use(e.use))
            for e in edges
        )
        return list(dict.fromkeys(found))

    def _is_registered(self, tool: Function) -> bool:
        """Whether it became a tool by being handed to something."""
        declared = self._project.tools[tool]
        return declared.decorator is None and not declared.is_only_ours

    def _body(self, function: Function) -> Body:
        return Body(self._project.file_of(function).source, function, self._resolver)

    def _find_mentions(self, file: File, name: str) -> list[tuple[Scope, ast.expr]]:
        pattern = re.compile(rf"(?<!def )\b{re.escape(name)}\b")
        lines = [
            number
            for number, line in enumerate(file.source.lines, 1)
            if name in line and pattern.search(line) and not _DECLARATION.match(line)
        ]
        found: list[tuple[Scope, ast.expr]] = []
        for scope in dict.fromkeys(self._scope_at(file, number) for number in lines):
            nodes = (
                self._outside_functions(file)
                if not isinstance(scope, Function)
                else self._nodes(scope)
            )
            found += [(scope, node) for node in _naming(nodes, name, file)]
        return found

    def _nodes(self, function: Function) -> list[ast.AST]:
        body = self.body(function)
        return [*ast.walk(getattr(body.node, "args", ast.Pass())), *body.nodes]

    def _scope_at(self, file: File, line: int) -> Scope:
        module = self._project.workspace.module(file)
        around = [each for each in module.functions if each.line <= line <= each.last_line]
        return max(around, key=lambda each: each.line) if around else module

    def _nodes_outside_functions(self, file: File) -> list[ast.AST]:
        found: list[ast.AST] = [parse_lines(file.source, 1, len(file.source.lines)) or ast.Pass()]
        for node in found:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                found += node.decorator_list
            elif not (isinstance(node, ast.Assign) and dotted_name(node.targets[0]) == "__all__"):
                found += ast.iter_child_nodes(node)
        return found

    def _may_mean(self, function: Function, scope: Scope, node: ast.expr) -> bool:
        if scope is function or (scope is function.parent and self._is_only_decorator(scope)):
            return False
        if function in self._project.tools and not self._is_run(scope, node):
            return False  # Tools are named in order to register them.
        if isinstance(node, ast.Constant):
            return not isinstance(function.parent, Function)
        symbols = self._resolver.resolve(scope, dotted_name(node))
        others = [each.function for each in symbols if isinstance(each, Bound)]
        if function in others:
            return True
        if not (isinstance(node, ast.Attribute) and isinstance(function.parent, Class)):
            return False
        if others:  # A call on the base class may reach an override.
            bases = self._resolver.ancestry(function.parent)
            return any(each.parent in bases or each.is_stub for each in others)
        return all(map(_is_untyped, symbols))

    def _is_only_decorator(self, scope: Scope) -> bool:
        """Then the wrapper that it returns is called only where the call graph says."""
        while isinstance(scope.parent, Function):
            scope = scope.parent
        if not isinstance(scope, Function) or scope in self._project.tools:
            return False
        uses = [
            self._project.file_of(each.scope).source.lines[each.line - 1] for each in self.of(scope)
        ]
        return bool(uses) and all(line.lstrip().startswith("@") for line in uses)

    def _is_run(self, scope: Scope, node: ast.expr) -> bool:
        if not isinstance(scope, Function):
            return False
        parent = self.body(scope).parents.get(node)
        return isinstance(parent, ast.Call) and parent.func is node

    def _invocations(self, cls: Class) -> Iterator[Mention]:
        for file in self._files.naming(cls.name):
            module = self._project.workspace.module(file)
            for scope in () if self._files.is_test(file) else module.scopes:
                for call in scope.calls:
                    owner, _, name = call.reference.rpartition(".")
                    if name in _INVOKERS and Instance(cls) in self._resolver.resolve(scope, owner):
                        yield Mention(scope, call.line, call.offset, call.reference)


def _naming(nodes: list[ast.AST], name: str, file: File) -> Iterator[ast.expr]:
    """Yield each read of the name, and each string that `getattr` may be given."""
    is_dynamic = bool(_COMPUTED_ATTRIBUTE.search(file.data or b""))
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            if (node.id if isinstance(node, ast.Name) else node.attr) == name:
                yield node
        elif isinstance(node, ast.Call) and dotted_name(node.func) == "getattr":
            yield from _strings(node.args[1:2], name)
        elif is_dynamic:
            yield from _strings(
                node.values if isinstance(node, ast.Dict) else getattr(node, "elts", []), name
            )


def _strings(nodes: list[ast.expr], text: str) -> list[ast.expr]:
    return [each for each in nodes if isinstance(each, ast.Constant) and each.value == text]


def _is_untyped(symbol: Symbol) -> bool:
    """A framework's context may hold the project's own object, under any attribute."""
    if not isinstance(symbol, External):
        return False
    is_library = symbol.name.partition(".")[0] in IO_PACKAGES | MEMORY_PACKAGES
    return (
        symbol.name.startswith(_UNTYPED)
        or ".[]" in symbol.name
        or ("()" in symbol.name and not is_library)
    )
