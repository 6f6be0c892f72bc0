"""One walk over a file's `ast`, to fill in its summary."""

import ast
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from emptyhanded.lint.index.calls import Calls, Nodes, keywords_of
from emptyhanded.lint.index.candidates import failure_sites
from emptyhanded.lint.index.import_slot import import_slot
from emptyhanded.lint.index.model import (
    Alias,
    Call,
    Class,
    Function,
    Import,
    Module,
    Scope,
    starts_empty,
)
from emptyhanded.lint.index.references import (
    annotation_text,
    called_name,
    dotted_name,
    entries_of,
    instances_of,
    last_name,
    members_of,
    values_of,
)
from emptyhanded.lint.index.registrations import note_registrations
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.shapes import always_raises, raising_flags, suppressed_by, templates
from emptyhanded.lint.names import names_loader, names_raising, vocabulary
from emptyhanded.lint.source.text import MAX_DEPTH, TOO_DEEP, UncheckedError

AnyFunction = ast.FunctionDef | ast.AsyncFunctionDef
_SCOPES = frozenset({ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef})
_LEAF_FIELDS = vocabulary("ctx op ops attr arg name names module level conversion type_comment")
_RAISING_OPTIONS = vocabulary("raise_for_status event_hooks hooks")
_MAX_ALTERNATIVES = 8


def build(tree: ast.Module, name: str) -> Module:
    module = Module(name, None, import_slot=import_slot(tree))
    for statement in tree.body:
        for alias in statement.names if isinstance(statement, ast.Import) else ():
            module.plain_imports[alias.asname or alias.name.partition(".")[0]] = statement.lineno
    builder = _Builder(module)
    builder.visit(tree, 0)
    bodies: dict[Scope, Nodes] = {module: builder.nodes}
    note_registrations(module, bodies | builder.bodies, builder.all_calls)
    resolver = Resolver()
    for function, nodes in builder.bodies.items():
        function.failure_sites = failure_sites(function, nodes, resolver)
    return module


class _Builder:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.scope: Scope = module
        self.globals: set[tuple[Scope, str]] = set()
        self.nodes: Nodes = defaultdict(list)  # Those of the current function.
        self.bodies: dict[Function, Nodes] = {}
        self.all_calls: list[tuple[Scope, ast.Call, str]] = []
        self.calls = module.calls = Calls(module, self.nodes)  # Those of the current scope.

    def visit(self, node: Any, depth: int) -> None:
        """This runs for each of a project's millions of nodes, so it does its own descending."""
        kind: Any = type(node)
        if kind is ast.Name:
            if type(node.ctx) is ast.Store and (self.scope, node.id) not in self.globals:
                self.scope.bindings.setdefault(node.id, None)
            return
        self.nodes[kind].append(node)
        if kind is ast.Constant:
            return
        if depth >= MAX_DEPTH:
            raise UncheckedError(TOO_DEEP, getattr(node, "lineno", 1))
        depth += 1
        if kind in _SCOPES:
            enter = self.class_ if kind is ast.ClassDef else self.function
            enter(node, depth)
            return
        fields, note = _steps(kind)
        for name in fields:
            child = getattr(node, name)
            if type(child) is list:
                for item in child:
                    self.visit(item, depth)
            elif child is not None:
                self.visit(child, depth)
        if note is not None:
            note(self, node)

    def function(self, node: AnyFunction, depth: int) -> None:
        outer, outer_nodes, outer_calls = self.scope, self.nodes, self.calls
        start = node.body[0]
        function = Function(
            node.name,
            outer,
            number=len(self.module.functions),
            first_line=min(part.lineno for part in (node, *node.decorator_list)),
            line=node.lineno,
            last_line=node.end_lineno or node.lineno,
            body_start=(0, 0) if type(start) in _SCOPES else (start.lineno, start.col_offset),
            decorators=[
                Call(dotted_name(d), d.lineno, d.col_offset, keywords=keywords_of(d))
                for d in node.decorator_list
            ],
        )
        self.module.functions.append(function)
        if not function.has_decorator("setter", "deleter"):
            outer.bindings[node.name] = function
        _bind_parameters(function, node.args)

        self.scope, self.nodes = function, defaultdict(list)
        self.calls = function.calls = Calls(function, self.nodes)
        for statement in node.body:
            self.visit(statement, depth)
        _describe_result(function, node, self.nodes)
        self.bodies[function] = self.nodes
        self.scope, self.nodes, self.calls = outer, outer_nodes, outer_calls
        for part in (node.args, node.returns, *node.decorator_list):
            if part is not None:
                self.visit(part, depth)

    def class_(self, node: ast.ClassDef, depth: int) -> None:
        outer, outer_calls = self.scope, self.calls
        bases = [dotted_name(base).removesuffix(".[]") for base in node.bases]
        self.scope = outer.bindings[node.name] = found = Class(node.name, outer, bases=bases)
        self.calls = found.calls = Calls(found, self.nodes)
        self.module.classes.append(found)
        for part in (*node.bases, *node.keywords, *node.body, *node.decorator_list):
            self.visit(part, depth)
        self.scope, self.calls = outer, outer_calls

    def import_(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self.bind_import(alias.asname or top, Import(0, alias.name if alias.asname else top))

    def import_from(self, node: ast.ImportFrom) -> None:
        for alias in node.names:
            if alias.name == "*":
                self.module.star_imports.append(Import(node.level, node.module or ""))
            else:
                name = f"{node.module}.{alias.name}" if node.module else alias.name
                self.bind_import(alias.asname or alias.name, Import(node.level, name))

    def bind_import(self, name: str, imported: Import) -> None:
        # The first wins: a second is nearly always the fallback for a missing package.
        if not isinstance(self.scope.bindings.get(name), Import):
            self.scope.bindings[name] = imported

    def assign(self, node: ast.Assign) -> None:
        for target in node.targets:
            self.bind_value(target, node.value)

    def annotated_assign(self, node: ast.AnnAssign) -> None:
        if node.value is not None:
            self.bind_value(node.target, node.value)
        self.bind(node.target, instances_of(node.annotation))

    def augmented_assign(self, node: ast.AugAssign) -> None:
        self.add_members(node.target, node.value)

    def named_expression(self, node: ast.NamedExpr) -> None:
        self.bind_value(node.target, node.value)

    def with_item(self, node: ast.withitem) -> None:
        if node.optional_vars is not None:
            self.bind(node.optional_vars, values_of(node.context_expr))

    def loop(self, node: ast.For | ast.AsyncFor | ast.comprehension) -> None:
        members = members_of(node.iter)
        is_written_out = isinstance(node.iter, ast.List | ast.Tuple)
        self.bind(node.target, members if is_written_out else [f"{each}.[]" for each in members])

    def table(self, node: ast.Dict) -> None:
        self.calls.sites.append(node)

    def global_(self, node: ast.Global) -> None:
        self.globals.update((self.scope, name) for name in node.names)

    def call(self, node: ast.Call) -> None:
        self.calls.sites.append(node)
        name = called_name(node)
        self.all_calls.append((self.scope, node, name))
        if name in ("append", "extend") and type(node.func) is ast.Attribute:
            for value in node.args:
                self.add_members(node.func.value, value)
        keywords = keywords_of(node)
        if not _RAISING_OPTIONS.isdisjoint(keywords):
            self.module.has_raising_client = True

    def bind_value(self, target: ast.expr, value: ast.expr) -> None:
        if self.scope.name == "__init__" and _is_empty_display(value):
            owner, name = self.owner_of(target)
            if isinstance(owner, Class):
                owner.constants[starts_empty(name)] = True
                owner.bindings.setdefault(name, None)
        if isinstance(target, ast.Name) and not isinstance(self.scope, Function):
            _note_constant(self.scope, target.id, value)
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for part, part_value in zip(target.elts, value.elts, strict=False):
                self.bind_value(part, part_value)
        elif isinstance(value, ast.Dict) and (entries := entries_of(value)):
            self.bind(target, [f"{each}.*" for each in entries])
        elif isinstance(value, ast.List | ast.Tuple):
            self.bind(target, members_of(value), is_list=True)
        else:
            self.bind(target, values_of(value))

    def bind(self, target: ast.expr, references: list[str], *, is_list: bool = False) -> None:
        owner, name = self.owner_of(target)
        if owner is None or not (references or is_list):
            return
        known = owner.bindings.get(name)
        if known is None:
            owner.bindings[name] = Alias(self.scope, references, is_list)
        elif isinstance(known, Alias) and known.scope is not self.scope:
            # An alias is read with one method's names. Those of the class body work in any.
            if not known.references or not isinstance(known.scope, Function):
                merged = [*references, *known.references]
                owner.bindings[name] = Alias(self.scope, merged, is_list or known.is_list)
        elif isinstance(known, Alias) and len(known.references) < _MAX_ALTERNATIVES:
            known.references.extend(r for r in references if r not in known.references)

    def add_members(self, target: ast.expr, value: ast.expr) -> None:
        owner, name = self.owner_of(target)
        known = owner.bindings.get(name) if owner else None
        if isinstance(known, Alias) and known.is_list:
            known.references.extend(members_of(value))

    def owner_of(self, target: ast.expr) -> tuple[Scope | None, str]:
        """Return the scope and name that a store to `target` sets: `self.x` is the class's."""
        scope = self.scope
        if isinstance(target, ast.Name):
            return self.module if (scope, target.id) in self.globals else scope, target.id
        if (
            isinstance(target, ast.Attribute)
            and isinstance(scope, Function)
            and dotted_name(target.value) == scope.receiver
        ):
            return scope.parent, target.attr
        return None, ""


_NOTES: dict[type, Callable[[_Builder, Any], None]] = {
    ast.Import: _Builder.import_,
    ast.ImportFrom: _Builder.import_from,
    ast.Assign: _Builder.assign,
    ast.AnnAssign: _Builder.annotated_assign,
    ast.AugAssign: _Builder.augmented_assign,
    ast.NamedExpr: _Builder.named_expression,
    ast.withitem: _Builder.with_item,
    ast.For: _Builder.loop,
    ast.AsyncFor: _Builder.loop,
    ast.comprehension: _Builder.loop,
    ast.Call: _Builder.call,
    ast.Dict: _Builder.table,
    ast.Global: _Builder.global_,
}


@cache
def _steps(kind: type) -> tuple[list[str], Callable[[_Builder, Any], None] | None]:
    """Return the fields that may hold nodes, and what to note once those are visited."""
    fields = [name for name in getattr(kind, "_fields", ()) if name not in _LEAF_FIELDS]
    return fields, _NOTES.get(kind)


def _bind_parameters(function: Function, arguments: ast.arguments) -> None:
    positional = [*arguments.posonlyargs, *arguments.args]
    if positional and isinstance(function.parent, Class):
        function.receiver = None if function.has_decorator("staticmethod") else positional[0].arg
    function.parameters = [each.arg for each in (*positional, *arguments.kwonlyargs)]
    for parameter in (*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg):
        if parameter is not None:
            kinds = instances_of(parameter.annotation) if parameter.annotation else []
            function.bindings[parameter.arg] = Alias(function, kinds) if kinds else None


def _note_constant(scope: Scope, name: str, value: ast.expr) -> None:
    """Remember `NO_RESULTS = "..."` and the like. Only capitals promise that it stays so."""
    if name.isupper() or name == "spec_functions":
        try:
            scope.constants[name] = _as_json(ast.literal_eval(value))
        except (ValueError, TypeError, OverflowError):
            scope.constants.pop(name, None)


def _is_empty_display(node: ast.expr) -> bool:
    return (type(node) is ast.List and not node.elts) or (type(node) is ast.Dict and not node.keys)


def _as_json(constant: object) -> object:
    if isinstance(constant, dict):
        return {str(key): _as_json(value) for key, value in constant.items()}
    if isinstance(constant, list | tuple | set):
        items = list(map(_as_json, constant))
        return sorted(items, key=repr) if isinstance(constant, set) else items
    if isinstance(constant, int) and constant.bit_length() < 64:
        return constant
    if constant is None or isinstance(constant, str | float):
        return constant
    raise ValueError("JSON has no such value")


def _describe_result(function: Function, node: AnyFunction, nodes: Nodes) -> None:
    returns = nodes[ast.Return]
    function.is_generator = bool(nodes[ast.Yield] or nodes[ast.YieldFrom])
    loops = (*nodes[ast.For], *nodes[ast.AsyncFor], *nodes[ast.While])
    function.streams = bool(nodes[ast.YieldFrom]) or any(
        loop.lineno <= each.lineno <= loop.end_lineno for each in nodes[ast.Yield] for loop in loops
    )
    if node.returns is not None:
        function.annotation = annotation_text(node.returns)
        function.returns = instances_of(node.returns)
    else:
        values = [r for each in returns if each.value for r in values_of(each.value)]
        function.returns = values[:_MAX_ALTERNATIVES]

    is_procedure = not function.is_generator and not any(each.value for each in returns)
    function.is_loader = is_procedure and bool(function.receiver) and names_loader(node.name)
    function.templates = templates(returns)
    if function.is_context_manager or node.name in ("__exit__", "__aexit__"):
        function.suppresses = suppressed_by(node)

    body = [s for s in node.body if not (type(s) is ast.Expr and type(s.value) is ast.Constant)]
    function.is_stub = all(
        isinstance(s, ast.Pass)
        or (isinstance(s, ast.Raise) and "NotImplemented" in dotted_name(s.exc or s))
        for s in body
    )
    called = (called_name(each.value) for each in nodes[ast.Expr] if type(each.value) is ast.Call)
    function.may_raise = bool(nodes[ast.Raise]) or any(map(names_raising, called))
    function.raising_flags = raising_flags(node.args) if function.may_raise else []
    function.never_returns = last_name(function.annotation) in ("NoReturn", "Never") or (
        not (returns or function.is_stub or function.is_generator) and always_raises(body)
    )
