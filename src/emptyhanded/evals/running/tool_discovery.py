"""Find the tools that a suite names, before anything is spent on running it."""

import gc
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.util import find_spec
from types import CodeType, FunctionType
from typing import Any

from emptyhanded._usage import did_you_mean
from emptyhanded.evals.cases.case import Case, Grader, own_graders
from emptyhanded.evals.cases.fault import Fault
from emptyhanded.evals.running.bound_tools import BoundTool
from emptyhanded.faults.tools.discovery import find_tools
from emptyhanded.faults.tools.loop import Loop
from emptyhanded.faults.tools.tool import declaration_of, layers, python_layers
from emptyhanded.intercept.hooks.dotted import patched_at
from emptyhanded.knowledge.libraries import UNTRACED, UNTRACED_IF_INSTALLED


@dataclass
class Toolbox:
    """The tools that can be found.

    Attributes:
        wrapped: The names of those under `@emptyhanded.tool`.
        plain: The names of the others, which are seen by tracing.
        by_code: The listed ones among those. Tools from one factory share their code.
        by_name: Those that are listed by name and are no function here. A framework's tool
            object may have that name, or a tool in another process.
        renamed: By the id of its declaration, the listed name of a wrapped tool that shares
            its own name with another.
        modules: Where the listed ones are defined. These are traced even in a library.
        acting: The names of the listed tools that have side effects.
        elsewhere: The listed names, if they may be those of tools in another process.
        agent: The agent's own code, which is no tool whatever its name.
    """

    wrapped: set[str] = field(default_factory=set)
    plain: set[str] = field(default_factory=set)
    by_code: dict[CodeType, list[BoundTool]] = field(default_factory=dict)
    by_name: set[str] = field(default_factory=set)
    renamed: dict[int, str] = field(default_factory=dict)
    modules: set[str] = field(default_factory=set)
    acting: set[str] = field(default_factory=set)
    elsewhere: set[str] = field(default_factory=set)
    agent: set[CodeType] = field(default_factory=set)
    suggestions: set[str] = field(default_factory=set)

    def problem_with_name(self, name: str) -> str | None:
        if name in self.wrapped or name in self.plain:
            return None
        hint = did_you_mean(name, self.suggestions) or (
            " If it is made or imported later, is named by a framework or runs in another "
            "process, list it in Suite(tools=...)."
        )
        return f"there is no tool `{name}`.{hint}"

    def problems_with(self, case: Case, shared: Sequence[Grader]) -> list[str]:
        names = [name for grader in (*shared, *own_graders(case)) for name in grader._tools]
        problems = [
            *map(self._problem_with_fault, case.faults),
            *map(self.problem_with_name, [*names, *case.fallback_tools]),
        ]
        return [problem for problem in problems if problem]

    def problems_with_stubs(self, stubs: Mapping[str, Any]) -> Iterator[str]:
        for name in sorted(self.acting | stubs.keys()):
            if problem := self.problem_with_name(name):
                yield f"stubs: {problem}"
            elif name not in self.wrapped | (self.elsewhere & self.by_name):
                yield f"`{name}` needs a stub, and only a tool under @emptyhanded.tool takes one."
            elif name not in stubs:
                yield f'`{name}` has side effects. Give it a stub: Suite(stubs={{"{name}": ...}}).'

    def _problem_with_fault(self, fault: Fault) -> str | None:
        name = str(fault.tool)
        if problem := self.problem_with_name(name):
            return problem
        if fault.depth == "tool" and name not in self.wrapped | self.elsewhere:
            remedy = (
                "Wrap it, or ask a question for which it really finds nothing, as "
                "fault_matrix(empty=...) does."
                if fault.kind == "empty"
                else "Wrap it, or leave `depth` out."
            )
            if "mcp" in sys.modules:
                remedy += f' If it is wrapped in an MCP server, write Suite(tools=["{name}"]).'
            return f"`{fault}` is injected by @emptyhanded.tool, which `{name}` lacks. {remedy}"
        if fault.at:
            try:
                with patched_at(fault.at):
                    pass
            except ValueError as error:
                return str(error)
        return None


def find_toolbox(
    listed: Sequence[Any],
    mentioned: set[str],
    agent: Any,
    stubs: Mapping[str, Any],
    *,
    has_servers: bool,
) -> Toolbox:
    box = Toolbox(agent=set(_codes(agent)))
    if not (listed or mentioned):
        return box
    gc.unfreeze()  # Frozen objects are not listed.
    functions = [each for each in gc.get_objects() if type(each) is FunctionType]
    bodies = {code for stub in stubs.values() if callable(stub) for code in _codes(stub)}
    for function in functions:
        if declared := function.__dict__.get("__emptyhanded__"):
            box.wrapped.add(declared.name)
            # After `safe = tool(search)`, the bare `search` may still be what the agent calls.
            body = [*layers(declared.function)][-1]
            if getattr(body, "__globals__", {}).get(declared.name) is not body:
                bodies.update(_codes(body))
    if objects := [each for each in listed if not isinstance(each, str)]:
        _add_listed(box, objects)
        box.suggestions = box.plain | box.wrapped
    else:
        codes = [
            code
            for function in functions
            if not is_library(function.__globals__)
            for code in _within(function.__code__)
        ]
        box.plain = {code.co_name for code in codes if code not in bodies}.intersection(mentioned)
        box.suggestions = {code.co_name for code in codes} | box.wrapped
    names = {each for each in listed if isinstance(each, str)}
    box.by_name = names - box.wrapped - box.plain
    box.plain |= names
    if has_servers or find_spec("mcp"):
        box.elsewhere = names
    return box


def is_library(namespace: Mapping[str, Any]) -> bool:
    package = str(namespace.get("__name__")).partition(".")[0]
    # Many projects have a package of their own called `agents` or `workflows`.
    is_installed = package in UNTRACED_IF_INSTALLED and "-packages" in str(
        namespace.get("__file__")
    )
    return is_installed or package in UNTRACED


def _add_listed(box: Toolbox, objects: list[Any]) -> None:
    with closing(Loop()) as loop:
        tools = [tool for each in objects for tool in find_tools(each, loop).tools.values()]
    declarations = [declaration_of(tool.function) for tool in tools]
    distinct = {id(declared): declared for declared in declarations if declared}
    namesakes = Counter(declared.name for declared in distinct.values())
    for tool, declared in zip(tools, declarations, strict=True):
        name = declared.name if declared and namesakes[declared.name] == 1 else tool.name
        if tool.side_effects:
            box.acting.add(name)
        if declared and name != declared.name:
            box.renamed[id(declared)] = name
            box.wrapped.add(name)
        if not declared:
            box.plain.add(tool.name)
            for body in python_layers(tool.function)[-1:]:
                box.by_code.setdefault(body.__code__, []).append(BoundTool(name, tool.function))
                box.modules.add(getattr(body, "__globals__", {}).get("__name__", ""))


def _codes(function: Any) -> list[CodeType]:
    return [layer.__code__ for layer in python_layers(function)]


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from _within(constant)
