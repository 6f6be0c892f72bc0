"""The places in a file that may make tools of functions. `tools.py` decides which do."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from emptyhanded.knowledge.frameworks import (
    FUNCTION_KEYWORDS,
    REGISTRARS,
    SCHEMA_FIELDS,
    TOOL_CALL_FIELDS,
    TOOL_KEYWORDS,
    framework_of,
    is_model_sdk,
)
from emptyhanded.lint.index.model import KEPT, MEMBERS, Alias, Function, Module, Registration, Scope
from emptyhanded.lint.index.references import (
    called_name,
    dotted_name,
    last_name,
    members_of,
    values_of,
)
from emptyhanded.lint.names import has_word, vocabulary, words

Nodes = Mapping[type, list[Any]]

# Keeping the arguments of every call and the members of every table would make the index slow.
# So another file's helper or table is followed only if its name has one of these words.
_HELPER_WORDS = vocabulary("tool tools register expose")
_TABLE_WORDS = vocabulary("tool tools handlers registry functions funcs actions dispatch")

_DISPATCHER = re.compile(
    r"(call|execute|run|invoke|dispatch|handle|process)_(tool|function_call)|tool_call$"
)
_STORING_METHODS = vocabulary("append extend add update setdefault")
_COLLECTIONS = (ast.Dict, ast.List, ast.Tuple, ast.Set, ast.DictComp, ast.ListComp)


@lru_cache(maxsize=10_000)
def may_register(callee: str, keyword: str | None) -> bool:
    """Whether a framework may take this argument of this call as a tool."""
    if keyword in TOOL_KEYWORDS:
        return True
    name = last_name(callee.removesuffix(".()"))
    return name in REGISTRARS and (keyword is None or keyword in FUNCTION_KEYWORDS)


def note_registrations(
    module: Module, bodies: Mapping[Scope, Nodes], calls: Sequence[tuple[Scope, ast.Call, str]]
) -> None:
    """Fill in the module's `registrations`, `dispatch_tables` and `agent_imports`.

    `calls` holds each call with its scope and its `called_name`.
    """
    found = module.registrations
    for scope, call, name in calls:
        if _is_registering_name(name or _name_of(call)) or _names_its_tools(call):
            found += _arguments(scope, call)

    registering = {each.scope for each in found if may_register(each.callee, each.keyword)}
    registering.update(scope for scope, _, name in calls if name == "tool")
    tables: set[str] = set()
    for scope, nodes in bodies.items():
        if scope in registering:
            tables.update(_table_name(loop.iter) for loop in nodes[ast.For])
            found += _reflected(scope, nodes)
        if isinstance(scope, Function) and _is_dispatcher(scope, nodes):
            tables.update(_looked_up_by_name(scope, nodes))
    module.dispatch_tables = sorted(tables - {""})
    for scope, nodes in bodies.items():
        found += (each for each in _stores(scope, nodes, tables) if each.references)
        found += _named_in_strings(scope, nodes)

    helpers = {scope.name for scope in registering if not _is_registering_name(scope.name)}
    for scope, call, name in calls if helpers else ():
        if (name or _name_of(call)) in helpers:
            found += _arguments(scope, call)

    imported = {name for nodes in bodies.values() for name in _imported(nodes)}
    module.agent_imports = sorted(n for n in imported if framework_of(n) or is_model_sdk(n))


def _name_of(call: ast.Call) -> str:
    """Return `tool` for both `mcp.tool(search)` and `mcp.tool()(search)`."""
    return called_name(call.func if type(call.func) is ast.Call else call)


@lru_cache(maxsize=10_000)
def _is_registering_name(name: str) -> bool:
    return name in REGISTRARS or has_word(name, _HELPER_WORDS)


@lru_cache(maxsize=10_000)
def _is_table_name(name: str) -> bool:
    return has_word(name, _TABLE_WORDS)


def _names_its_tools(call: ast.Call) -> bool:
    if call.keywords and any(each.arg in TOOL_KEYWORDS for each in call.keywords):
        return True
    return len(call.args) > 1 and _is_mcp_tool_request(call.args[0])


def _is_mcp_tool_request(node: ast.expr) -> bool:
    """As in `server.add_request_handler("tools/call", Params, handler)`."""
    if type(node) is ast.Constant:
        return node.value == "tools/call"
    return getattr(node, "attr", getattr(node, "id", "")) == "CallToolRequest"


def _arguments(scope: Scope, call: ast.Call) -> Iterator[Registration]:
    callee, options = dotted_name(call.func), tuple(each.arg or "**" for each in call.keywords)
    if len(call.args) > 1 and _is_mcp_tool_request(call.args[0]):
        yield Registration(scope, callee, "on_call_tool", options, values_of(call.args[-1]))
        return
    given = [(None, each) for each in call.args] + [(k.arg, k.value) for k in call.keywords]
    for position, (keyword, value) in enumerate(given):
        references = _members(value) if type(value) is ast.Dict else members_of(value)
        if keyword not in TOOL_KEYWORDS:
            references += _beneath_wrappers(value)
        if references:
            yield Registration(scope, callee, keyword, options, references, position)


def _beneath_wrappers(value: ast.expr) -> list[str]:
    """Return `search` from `logged(retried(times=3)(search))`."""
    inner = value
    while type(inner) is ast.Call and inner.args and not _name_of(inner)[:1].isupper():
        inner = inner.args[0]
    return [] if inner is value else values_of(inner)


def _reflected(scope: Scope, nodes: Nodes) -> Iterator[Registration]:
    """Yield `api` from `for name in dir(api)`, unless a mark or a prefix chooses among them."""
    for call in nodes[ast.Call]:
        name, last = called_name(call), call.args[-1] if call.args else None
        is_prefix = name == "startswith" and getattr(last, "value", None) not in ("_", "__")
        if is_prefix or name == "hasattr" or (name == "getattr" and len(call.args) > 2):
            return
    for listing in (loop.iter for loop in nodes[ast.For] if type(loop.iter) is ast.Call):
        if called_name(listing) in ("dir", "getmembers") and listing.args:
            yield Registration(scope, "tools", MEMBERS, (), values_of(listing.args[0]))


def _is_dispatcher(function: Function, nodes: Nodes) -> bool:
    """Whether it is given a tool's name, by a protocol or in a model's reply."""
    if _DISPATCHER.search(function.name) or function.has_decorator("call_tool"):
        return True
    mentioned = [node.attr for node in nodes[ast.Attribute]]
    return not TOOL_CALL_FIELDS.isdisjoint(mentioned + [each.value for each in nodes[ast.Constant]])


def _looked_up_by_name(function: Function, nodes: Nodes) -> Iterator[str]:
    lookups = [(node.value, node.slice) for node in nodes[ast.Subscript]]
    lookups += [
        (call.func.value, call.args[0])
        for call in nodes[ast.Call]
        if getattr(call.func, "attr", "") == "get" and call.args
    ]
    for table, key in lookups:
        spelled = [ast.unparse(key)]
        if isinstance(alias := function.bindings.get(spelled[0]), Alias):
            spelled += alias.references
        is_name = any(words(each)[-1:] in (("name",), ("tool",)) for each in spelled)
        if is_name and type(key) is not ast.Constant:
            yield _table_name(table)


def _table_name(node: ast.expr) -> str:
    """Return `handlers` from `self.handlers.items()`."""
    if type(node) is ast.Call and called_name(node) in ("items", "values"):
        node = getattr(node.func, "value", node)
    return node.attr if type(node) is ast.Attribute else getattr(node, "id", "")


def _stores(scope: Scope, nodes: Nodes, dispatched: set[str]) -> Iterator[Registration]:
    """Yield what is put in a table, and what is marked, as by `function.is_tool = True`."""

    def kept(table: ast.expr, *values: ast.expr) -> Iterator[Registration]:
        name = _table_name(table)
        if name in dispatched or _is_table_name(name):
            yield Registration(scope, name, KEPT, (), [r for v in values for r in _members(v)])

    assignments = [(target, node.value) for node in nodes[ast.Assign] for target in node.targets]
    assignments += [(node.target, node.value) for node in nodes[ast.AnnAssign] if node.value]
    for target, value in assignments:
        if type(target) is ast.Subscript and _is_mcp_tool_request(target.slice):
            table = dotted_name(target.value)
            yield Registration(scope, table, "on_call_tool", (), values_of(value))
        elif type(target) is ast.Subscript:
            yield from kept(target.value, value)
        elif isinstance(value, _COLLECTIONS):
            yield from kept(target, value)
        if type(target) is ast.Attribute and "tool" in target.attr:
            yield from _marked(scope, target.value, target.attr)
    for call in nodes[ast.Call]:
        if type(call.func) is ast.Attribute and call.func.attr in _STORING_METHODS:
            yield from kept(call.func.value, *call.args)
        elif getattr(call.func, "id", "") == "setattr" and len(call.args) == 3:
            yield from _marked(scope, call.args[0], ast.unparse(call.args[1]))


def _marked(scope: Scope, owner: ast.expr, mark: str) -> Iterator[Registration]:
    if type(owner) is ast.Name and owner.id not in ("self", "cls") and "tool" in words(mark):
        yield Registration(scope, "tool", KEPT, (), [owner.id])


def _members(node: ast.expr) -> list[str]:
    """Return references to what a table holds, at any depth."""
    match node:
        case ast.Dict():
            # A record such as `{"function": search, "validator": check}` has only one body.
            bodies = [value for key, value in _fields(node).items() if key in FUNCTION_KEYWORDS]
            parts = bodies or node.values
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
            pass
        case ast.DictComp(value=item) | ast.ListComp(elt=item) | ast.Starred(value=item):
            parts = [item]
        case ast.Lambda(body=ast.Call(func=called)):
            parts = [called]
        case ast.Call() if called_name(node)[:1].isupper():
            parts = [*node.args, *(k.value for k in node.keywords if k.arg in FUNCTION_KEYWORDS)]
        case _:
            return values_of(node) + _beneath_wrappers(node)
    return [reference for part in parts for reference in _members(part)]


def _named_in_strings(scope: Scope, nodes: Nodes) -> Iterator[Registration]:
    """Yield the functions that a tool's schema names, and those that `getattr` takes by name."""
    for fields in map(_fields, nodes[ast.Dict]):
        name = getattr(fields.get("name"), "value", None)
        if isinstance(name, str) and name.isidentifier() and not SCHEMA_FIELDS.isdisjoint(fields):
            yield Registration(scope, "tools", KEPT, (), [name, f"self.{name}"])
    for call in nodes[ast.Call]:
        if getattr(call.func, "id", "") == "getattr" and len(call.args) > 1:
            owner, key = dotted_name(call.args[0]), scope.bindings.get(dotted_name(call.args[1]))
            for reference in key.references if isinstance(key, Alias) else ():
                table = last_name(reference.removesuffix(".[]"))
                constants = {**scope.module.constants, **(scope.parent or scope).constants}
                if isinstance(names := constants.get(table), list):
                    methods = [f"{owner}.{name}" for name in names if isinstance(name, str)]
                    yield Registration(scope, table, KEPT, (), methods)


def _fields(node: ast.Dict) -> dict[object, ast.expr]:
    pairs = zip(node.keys, node.values, strict=True)
    return {key.value: value for key, value in pairs if type(key) is ast.Constant}


def _imported(nodes: Nodes) -> Iterator[str]:
    for plain in nodes[ast.Import]:
        yield from (alias.name for alias in plain.names)
    for node in nodes[ast.ImportFrom]:
        if not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
