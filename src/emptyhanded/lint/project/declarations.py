"""What the files declare, with their imports followed: tools, subclasses and methods."""

from collections import defaultdict
from functools import cached_property, partial
from typing import Any

from emptyhanded.lint.index.memo import Dependency
from emptyhanded.lint.index.model import Class, Function
from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.tools import (
    Tool,
    combined,
    find_tools,
    gives_result,
    wrapper_position,
)
from emptyhanded.lint.project.queries import Address, ProjectIndex, QueryCache
from emptyhanded.lint.project.workspace import File


class Declarations:
    def __init__(self, index: ProjectIndex) -> None:
        self._index = index
        self.queries = QueryCache(index, "declarations", {})

    @cached_property
    def tools(self) -> dict[Function, Tool]:
        """What a file says of its own functions stands, unless the project knows the framework."""
        rows = [(at, Tool(*row)) for at, row in (*self._all("own tools"), *self._all("tools"))]
        declared = [(self._index.scope(at), t._replace(options=tuple(t.options))) for at, t in rows]
        return combined(declared, set(self._all("tables")), bool(self._all("agent imports")))

    def agent_imports(self, file: File) -> list[str]:
        """Return what the file imports from frameworks and from models' SDKs."""
        return list(self._declared[file]["agent imports"])

    @cached_property
    def wrapped(self) -> set[Function]:
        """The functions that have our own decorator."""
        return {self._index.scope(address) for address, _ in self._all("wrapped")}

    @cached_property
    def giving_results(self) -> list[Address]:
        """The functions whose callers get an Ok, Empty or Err."""
        return [address for address, gives in self._all("wrapped") if gives]

    def subclasses(self, cls: Class) -> list[Class]:
        address = self._index.address(cls)
        self._index.resolver.memo.consult(_subclasses_of(address))
        return list(map(self._index.scope, self._subclasses.get(address, ())))

    def subclass_states(self) -> dict[Dependency, str]:
        return {_subclasses_of(base): str(found) for base, found in self._subclasses.items()}

    def methods(self, name: str) -> list[Address]:
        return self._methods.get(name, [])

    def outside_names(self, function: Address) -> list[str]:
        """Return the steps of the unindexed imports through which a function calls."""
        work_out = partial(_outside_names, self._index.scope(function), self._index.resolver)
        return list(self.queries.ask(self._index.file_at(function), str(function), work_out))

    @cached_property
    def _subclasses(self) -> dict[Address, list[Address]]:
        found: dict[Address, list[Address]] = defaultdict(list)
        for cls, bases in self._all("bases"):
            for base in bases:
                found[base].append(cls)
        return found

    @cached_property
    def _methods(self) -> dict[str, list[Address]]:
        found: dict[str, list[Address]] = defaultdict(list)
        for file, declared in self._declared.items():
            for number, name in enumerate(declared["methods"]):
                found[name].append(self._index.address_in(file, number))
        return found

    def _all(self, topic: str) -> list[Any]:
        return [row for declared in self._declared.values() for row in declared[topic]]

    @cached_property
    def _declared(self) -> dict[File, dict[str, Any]]:
        return {
            file: self.queries.ask(file, "declared", partial(_declared, self._index, file))
            for file in self._index.numbers
        }


def _subclasses_of(cls: Address) -> Dependency:
    return f"subclasses of {cls}"


def _declared(index: ProjectIndex, file: File) -> dict[str, Any]:
    module, resolver, address = index.workspace.module(file), index.resolver, index.address

    def tools(resolver: Resolver) -> list[tuple[Address, Tool]]:
        found = find_tools(module, resolver, file.conventions.tool_decorators)
        return [(address(function), tool) for function, tool in found]

    def bases(cls: Class) -> list[Address]:
        return [address(base) for base in resolver.ancestry(cls)[1:] if isinstance(base, Class)]

    return {
        "own tools": tools(Resolver()),
        "tools": tools(resolver),
        "tables": module.dispatch_tables,
        "agent imports": [
            name
            for name in module.agent_imports
            if not index.top_level(module, 0, name.partition(".")[0])
        ],
        "wrapped": [
            (address(function), gives_result(function, resolver))
            for function in module.functions
            if wrapper_position(function, resolver) is not None
        ],
        "bases": [(address(cls), found) for cls in module.classes if (found := bases(cls))],
        "methods": [f.name if isinstance(f.parent, Class) else "" for f in module.functions],
    }


def _outside_names(function: Function, resolver: Resolver) -> list[str]:
    roots = {call.reference.partition(".")[0] for call in function.calls}
    names = (name for root in roots for name in resolver.external_names(function, root))
    outside = (name for name in names if not name.startswith("builtins."))
    return sorted({step for name in outside for step in name.split(".")})
