"""Which functions are tools."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from emptyhanded.knowledge.frameworks import (
    BY_NAME,
    FUNCTION_KEYWORDS,
    TOOL_KEYWORDS,
    Framework,
    framework_of,
)
from emptyhanded.lint.conventions import is_listed
from emptyhanded.lint.index.model import (
    KEPT,
    MEMBERS,
    Alias,
    Class,
    Function,
    Module,
    Registration,
    Scope,
    Use,
)
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.registrations import may_register
from emptyhanded.lint.index.resolve import Bound, External, Instance, Many, Resolver, Symbol
from emptyhanded.lint.names import words

# `@server.tool` marks a tool even when the server is made somewhere that we cannot see.
_INSTANCE_DECORATORS = ("tool", "tool_plain", "call_tool", "register_for_llm")
_DISPATCHING = {"call_tool", "on_call_tool"}
# As in `read_tools`, `TOOL_REGISTRY` and `ToolSpec`, but not `tool_hooks`.
_NAMES_TOOLS = re.compile(
    r"(\w+ )*tools?( (registry|map|mapping|table|list|dispatch\w*|handlers?|functions?|funcs?|fns?"
    r"|impl\w*|def|defs|definitions?|specs?|info|entry|names|by \w+))?"
)
_MOST_HELPERS = 4  # That may pass a function on before a framework gets it.


class Tool(NamedTuple):
    framework_name: str | None = None
    decorator: int | None = None  # The position of the framework's decorator, from the top.
    speaks_protocol: bool = False
    options: tuple[str, ...] = ()  # The keywords that it was declared with.
    is_only_ours: bool = False  # Nothing but our wrapper marks it as a tool.
    is_shared: bool = False  # Between two frameworks.
    is_dispatcher: bool = False  # It serves many tools, by name.
    kept_in: str = ""  # It is a tool only if the table or record of this name is one of tools.

    def combined(self, later: "Tool") -> "Tool":
        """Return what two declarations of one function add up to."""
        if self.framework_name and later.framework_name:
            is_shared = self.is_shared or self.framework_name != later.framework_name
            return self._replace(is_shared=is_shared)
        is_surer = later.framework_name or (self.is_only_ours and not later.is_only_ours)
        return later if is_surer else self

    @property
    def framework(self) -> Framework | None:
        return BY_NAME.get(self.framework_name or "")


def combined(
    declarations: Iterable[tuple[Function, Tool]], dispatch_tables: Container[str], is_agent: bool
) -> dict[Function, Tool]:
    """`is_agent` says whether the code imports a framework or a model's SDK."""
    tools: dict[Function, Tool] = {}
    for function, tool in declarations:
        table, tool = tool.kept_in, tool._replace(kept_in="")
        if not table or table in dispatch_tables or (is_agent and _names_tools(table)):
            tools[function] = tools.get(function, tool).combined(tool)
    return tools


def _names_tools(name: str) -> bool:
    return bool(_NAMES_TOOLS.fullmatch(" ".join(words(name))))


def wrapper_position(function: Function, resolver: Resolver) -> int | None:
    """Return the position of our own `@tool` among the function's decorators."""
    assert function.parent is not None
    for position, decorator in enumerate(function.decorators):
        names = resolver.external_names(function.parent, decorator.reference.removesuffix(".()"))
        if any(name.startswith("emptyhanded.") and last_name(name) == "tool" for name in names):
            return position
    return None


def result_calls(module: Module, resolver: Resolver) -> dict[int, tuple[str, ...]]:
    """Return, by function, the references by which it calls for an Ok, Empty or Err."""
    found = {
        function.number: frozenset(
            call.reference
            for call in function.calls
            for callee in resolver.functions(function, call.reference)
            if call.use is not Use.HANDED and gives_result(callee, resolver)
        )
        for function in module.functions
    }
    return {number: tuple(sorted(references)) for number, references in found.items() if references}


def gives_result(function: Function, resolver: Resolver) -> bool:
    position = wrapper_position(function, resolver)
    if position is None:
        return False
    outer = function.decorators[:position]
    is_exposed = all(each.reference in ("staticmethod", "classmethod") for each in outer)
    return is_exposed and {"deliver", "**"}.isdisjoint(function.decorators[position].keywords)


def find_tools(
    module: Module, resolver: Resolver, own_decorators: tuple[str, ...]
) -> Iterator[tuple[Function, Tool]]:
    """Yield the tools that `module` declares, best evidence first. Some may live elsewhere."""
    for function in module.functions:
        if function.decorators and not _is_wrapper(function):
            yield from ((function, tool) for tool in _decorated(function, resolver, own_decorators))
    for cls in module.classes:
        yield from _methods(cls, resolver)
    for registration in module.registrations:
        yield from _registered(registration, resolver)
    yield from _module_tool(module)
    for function in module.functions:
        if wrapper_position(function, resolver) is not None:
            yield function, Tool(is_only_ours=True)


def _decorated(function: Function, resolver: Resolver, own: tuple[str, ...]) -> Iterator[Tool]:
    assert function.parent is not None
    ours = wrapper_position(function, resolver)
    for position, decorator in enumerate(function.decorators):
        spelled = decorator.reference.removesuffix(".()")
        tool = _by_decorator(function.parent, spelled, resolver, own) if position != ours else None
        if tool is not None:
            options = decorator.keywords if tool.framework_name else ()
            yield tool._replace(decorator=position, options=options)
            if not tool.kept_in:
                return


def _by_decorator(
    scope: Scope, spelled: str, resolver: Resolver, own: tuple[str, ...] = (), depth: int = 0
) -> Tool | None:
    """Return what the decorator of this name makes of a function."""
    symbols, name = resolver.resolve(scope, spelled), last_name(spelled)
    outside = [s.name.removesuffix(".()") for s in symbols if isinstance(s, External)]
    for each in outside:
        framework = framework_of(each)
        if framework and last_name(each) in framework.decorators:
            return _entry(framework, last_name(each))
    definitions = [symbol for symbol in symbols if isinstance(symbol, Bound)]
    if name in _INSTANCE_DECORATORS:
        # A project's subclass of a server may override `tool`.
        owners = [each.receiver for each in definitions if each.receiver]
        if framework := _inherited_framework(owners, resolver):
            return _entry(framework, name)
    if is_listed((spelled, *outside), own):
        return Tool()
    for definition in definitions:
        parts = (definition.function, *definition.function.nested())
        for part in (each for each in parts if each.parameters and not _is_wrapper(each)):
            for _, tool in _passed_on(part, resolver, depth + 1):
                # A marker's own name may say more than that of the table that it fills.
                return tool._replace(kept_in=name) if tool.kept_in and _names_tools(name) else tool
    is_on_unseen_object = "." in spelled and name in _INSTANCE_DECORATORS and not definitions
    if is_on_unseen_object and not any(each.startswith("crewai.project.") for each in outside):
        return _entry(None, name)
    return None


def _entry(framework: Framework | None, *names: str | None) -> Tool:
    """A tool that was declared through these names: of a decorator, method, call or keyword."""
    is_dispatcher = not _DISPATCHING.isdisjoint(names)
    entries = framework.protocol_entries if framework else ()
    return Tool(
        framework.name if framework else None,
        speaks_protocol=is_dispatcher or any(name in entries for name in names),
        is_dispatcher=is_dispatcher,
    )


def _inherited_framework(classes: Sequence[Class], resolver: Resolver) -> Framework | None:
    bases = [base for cls in classes for base in resolver.ancestry(cls)]
    return next(
        filter(None, (framework_of(b.name) for b in bases if isinstance(b, External))), None
    )


def _methods(cls: Class, resolver: Resolver) -> Iterator[tuple[Function, Tool]]:
    for base in resolver.ancestry(cls):
        if not isinstance(base, External) or not (framework := framework_of(base.name)):
            continue
        for name in framework.bases.get(last_name(base.name), ()):
            if isinstance(method := cls.bindings.get(name), Function):
                yield method, _entry(framework, name)._replace(options=tuple(cls.bindings))
        if last_name(base.name) == "BaseToolSpec":
            for name in _strings(cls.constants.get("spec_functions")):
                for method in _functions(resolver.member(Instance(cls), name)):
                    yield method, Tool(framework.name)


def _registered(call: Registration, resolver: Resolver) -> Iterator[tuple[Function, Tool]]:
    step = ".run" if last_name(call.callee) == "ComponentTool" else ""
    symbols = [s for each in call.references for s in resolver.resolve(call.scope, each + step)]
    if call.keyword == MEMBERS:
        symbols = [member for owner in symbols for member in resolver.public_members(owner)]
    functions = [each for each in _functions(symbols) if not _is_wrapper(each)]
    if functions and (tool := _by_registration(call, resolver)):
        yield from ((each, tool) for each in functions if not (tool.kept_in and _makes_tools(each)))


def _makes_tools(function: Function) -> bool:
    """A table that is named for tools may hold their factories."""
    return words(function.annotation)[-1:] == ("tool",)


def _by_registration(call: Registration, resolver: Resolver, depth: int = 0) -> Tool | None:
    """Return what the call makes of a function that is given as this argument."""
    if call.keyword in (KEPT, MEMBERS):
        return Tool(kept_in=call.callee)
    callee = call.callee.removesuffix(".()")
    name, symbols = last_name(callee), resolver.resolve(call.scope, callee)
    classes = [symbol for symbol in symbols if isinstance(symbol, Class)]
    outside = [s.name for s in symbols if isinstance(s, External) and framework_of(s.name)]
    framework = framework_of(outside[0]) if outside else _inherited_framework(classes, resolver)
    if outside and outside[0].endswith(".()"):  # As in `decorate = mcp.tool(name="x")`.
        name = last_name(outside[0].removesuffix(".()"))
    known = (*framework.registrars, *framework.decorators) if framework else ("add_tool",)
    is_registrar = name in known and (name != "from_defaults" or "FunctionTool" in callee)
    if call.keyword in TOOL_KEYWORDS or (is_registrar and may_register(name, call.keyword)):
        return _entry(framework, name, call.keyword)._replace(options=call.options)
    if framework is not None:
        return None
    for helper in _functions(symbols) if callee == call.callee else ():
        for parameter, tool in _passed_on(helper, resolver, depth + 1):
            if _is_given_as(call, helper, parameter):
                return tool
    if call.keyword is not None and call.keyword not in FUNCTION_KEYWORDS:
        return None
    if classes:
        return Tool(kept_in=name)
    # A decorator that is called by hand, as in `mcp.tool(name="x")(search)` or `mcp.tool(search)`
    if callee != call.callee or name == "tool":
        return _by_decorator(call.scope, callee, resolver, depth=depth)
    return None


def _passed_on(helper: Function, resolver: Resolver, depth: int) -> Iterator[tuple[str, Tool]]:
    """Yield each parameter that the helper makes a tool of. It is "" where we cannot tell which."""
    if depth > _MOST_HELPERS:
        return
    for call in (each for each in helper.module.registrations if each.scope is helper):
        origins = [name for each in call.references for name in _origins(helper, each)]
        if call.keyword in TOOL_KEYWORDS:
            origins = list(filter(None, origins))  # Any other list is likely to be of schemas.
        if origins and (tool := _by_registration(call, resolver, depth)):
            yield from ((name, tool if name else _behind_a_wrapper(tool)) for name in origins)
    for inner in filter(_is_wrapper, helper.nested()):
        for decorator in inner.decorators:
            spelled = decorator.reference.removesuffix(".()")
            if tool := _by_decorator(helper, spelled, resolver, depth=depth):
                yield "", _behind_a_wrapper(tool)


def _behind_a_wrapper(tool: Tool) -> Tool:
    """The wrapper may change the result, so what the framework needs of it is not known."""
    return Tool(kept_in=tool.kept_in)


def _origins(helper: Function, reference: str, seen: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the parameters that a value in the helper comes from, or "" for a wrapper of one."""
    name = reference.partition(".")[0]
    binding = helper.bindings.get(name)
    if name == helper.receiver or name in seen or name not in helper.bindings:
        return
    if name in helper.parameters:
        yield name
    elif isinstance(binding, Alias):
        for each in binding.references:
            yield from [""] if each.endswith("()") else _origins(helper, each, (*seen, name))
    elif binding is None or (isinstance(binding, Function) and _is_wrapper(binding)):
        yield ""


def _is_given_as(call: Registration, helper: Function, parameter: str) -> bool:
    if call.keyword is not None:
        return call.keyword == parameter or (not parameter and call.keyword in FUNCTION_KEYWORDS)
    parameters = helper.parameters[1:] if helper.receiver else helper.parameters
    return not parameter or parameters[call.position : call.position + 1] == [parameter]


def _is_wrapper(function: Function) -> bool:
    """It stands for whichever function its helper is given, and that one is the tool."""
    helper = function.parent
    return (
        function.has_decorator("wraps") and isinstance(helper, Function) and bool(helper.parameters)
    )


def _module_tool(module: Module) -> Iterator[tuple[Function, Tool]]:
    """A Strands module holds `TOOL_SPEC` and a function of the name given there."""
    if "TOOL_SPEC" in module.bindings:
        spec = module.constants.get("TOOL_SPEC")
        name = spec.get("name") if isinstance(spec, dict) else module.name
        if isinstance(function := module.bindings.get(str(name)), Function):
            yield function, Tool("Strands", speaks_protocol=True)


def _functions(symbols: list[Symbol]) -> list[Function]:
    items = [symbol.item if isinstance(symbol, Many) else symbol for symbol in symbols]
    functions = [item.function for item in items if isinstance(item, Bound)]
    return [each for each in functions if not each.is_property]


def _strings(constant: object) -> list[str]:
    if isinstance(constant, list | tuple):
        return [text for item in constant for text in _strings(item)]
    return [constant] if isinstance(constant, str) else []
