"""Which functions are tools."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from emptyhanded.lint.conventions import is_listed
from emptyhanded.lint.index.frameworks import BY_NAME, LIST_KEYWORDS, Framework, framework_of
from emptyhanded.lint.index.model import Class, Function, Module, Registration, Use
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Instance, Many, Resolver, Symbol

# `@server.tool` marks a tool even when the server is made somewhere that we cannot see.
_INSTANCE_DECORATORS = ("tool", "tool_plain")
# These bodies receive a whole request, or must return the protocol's own envelope.
_PROTOCOL_ENTRIES = {"call_tool", "on_call_tool", "on_invoke_tool", "stream", "PythonAgentTool"}
_ENVELOPE_BASES = {"FastMCP", "LlamaIndex"}


class Tool(NamedTuple):
    framework_name: str | None = None
    decorator: int | None = None  # The position of the framework's decorator, from the top.
    speaks_protocol: bool = False
    options: tuple[str, ...] = ()  # The keywords that it was declared with.
    is_only_ours: bool = False  # Nothing but our wrapper marks it as a tool.
    is_shared: bool = False  # Between two frameworks.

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


def combined(declarations: Iterable[tuple[Function, Tool]]) -> dict[Function, Tool]:
    tools: dict[Function, Tool] = {}
    for function, tool in declarations:
        tools[function] = tools.get(function, tool).combined(tool)
    return tools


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
        if function.decorators and (tool := _decorated(function, resolver, own_decorators)):
            yield function, tool
    for cls in module.classes:
        yield from _methods(cls, resolver)
    for registration in module.registrations:
        yield from _registered(registration, resolver)
    yield from _module_tool(module)
    for function in module.functions:
        if wrapper_position(function, resolver) is not None:
            yield function, Tool(is_only_ours=True)


def _decorated(function: Function, resolver: Resolver, own: tuple[str, ...]) -> Tool | None:
    assert function.parent is not None
    ours = wrapper_position(function, resolver)
    for position, decorator in enumerate(function.decorators):
        if position == ours:
            continue
        spelled = decorator.reference.removesuffix(".()")
        symbols = resolver.resolve(function.parent, spelled)
        names = [s.name.removesuffix(".()") for s in symbols if isinstance(s, External)]
        for name in names:
            framework = framework_of(name)
            if framework and last_name(name) in framework.decorators:
                return Tool(
                    framework.name,
                    position,
                    last_name(name) in _PROTOCOL_ENTRIES,
                    decorator.keywords,
                )
        if last_name(spelled) in _INSTANCE_DECORATORS:
            # A project's subclass of a server may override `tool`.
            owners = [s.receiver for s in symbols if isinstance(s, Bound) and s.receiver]
            if framework := _inherited_framework(owners, resolver):
                return Tool(framework.name, position, options=decorator.keywords)
        if is_listed((spelled, *names), own):
            return Tool(None, position)
        on_unseen_object = (
            "." in spelled
            and last_name(spelled) in _INSTANCE_DECORATORS
            and not any(isinstance(symbol, Bound) for symbol in symbols)
            and not any(name.startswith("crewai.project.") for name in names)
        )
        if on_unseen_object:
            return Tool(None, position)
    return None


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
            is_protocol = name in _PROTOCOL_ENTRIES or framework.name in _ENVELOPE_BASES
            if isinstance(method := cls.bindings.get(name), Function):
                yield method, Tool(framework.name, None, is_protocol, tuple(cls.bindings))
        if last_name(base.name) == "BaseToolSpec":
            for name in _strings(cls.constants.get("spec_functions")):
                for method in _functions(resolver.member(Instance(cls), name)):
                    yield method, Tool(framework.name)


def _registered(call: Registration, resolver: Resolver) -> Iterator[tuple[Function, Tool]]:
    callee = call.callee.removesuffix(".()")
    names = resolver.external_names(call.scope, callee)
    classes = [s for s in resolver.resolve(call.scope, callee) if isinstance(s, Class)]
    framework = next(filter(None, map(framework_of, names)), None)
    framework = framework or _inherited_framework(classes, resolver)
    name = last_name(callee)
    if call.keyword not in LIST_KEYWORDS:
        known = (*framework.registrars, *framework.decorators) if framework else ("add_tool",)
        if name not in known or (name == "from_defaults" and "FunctionTool" not in callee):
            return
    is_protocol = bool(_PROTOCOL_ENTRIES & {name, call.keyword})
    tool = Tool(
        framework.name if framework else None, speaks_protocol=is_protocol, options=call.options
    )
    for reference in call.references:
        symbols = resolver.resolve(call.scope, reference)
        if name == "ComponentTool":
            symbols = resolver.resolve(call.scope, f"{reference}.run")
        yield from ((function, tool) for function in _functions(symbols))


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
