"""What the files declare, with their imports followed: tools, subclasses and methods."""

import json
from collections import defaultdict
from functools import cached_property, partial
from typing import Any

from emptyhanded.lint.index.resolve import Resolver
from emptyhanded.lint.index.summary import Class, Function
from emptyhanded.lint.index.tools import (
    Tool,
    combined,
    find_tools,
    gives_result,
    result_calls,
    wrapper_position,
)
from emptyhanded.lint.project.answers import Address, Answers, Atlas, Inquiry
from emptyhanded.lint.project.cache import digest
from emptyhanded.lint.project.revisions import by_lasting_name
from emptyhanded.lint.project.workspace import File


class Declarations:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        states = {n: f"{f.digest}{f.conventions.tool_decorators}" for n, f in atlas.files.items()}
        self.answers = Answers(atlas, "declarations", states)

    @cached_property
    def tools(self) -> dict[Function, Tool]:
        """What a file says of its own functions stands, unless the project knows the framework."""
        rows = [(at, Tool(*row)) for at, row in (*self._all("own tools"), *self._all("tools"))]
        return combined(
            (self._atlas.scope(at), tool._replace(options=tuple(tool.options))) for at, tool in rows
        )

    @cached_property
    def wrapped(self) -> set[Function]:
        """The functions that have our own decorator."""
        return {self._atlas.scope(address) for address, _ in self._all("wrapped")}

    def result_calls(self, file: File) -> dict[int, frozenset[str]]:
        if not self._has_results:
            return {}
        rows = self.answers.ask(file, "result calls", _result_calls)
        return {number: frozenset(references) for number, references in rows}

    def subclasses(self, cls: Class) -> list[Class]:
        return list(map(self._atlas.scope, self._subclasses.get(self._atlas.address(cls), ())))

    def methods(self, name: str) -> list[Address]:
        return self._methods.get(name, [])

    def mentioning(self, name: str) -> list[int]:
        """Return the files that may use a function by this name."""
        return self._mentioning.get(name, [])

    def outside_names(self, file: File, function: int) -> list[str]:
        """Return the steps of the unindexed imports through which a function calls."""
        names = self.answers.ask(file, "outside", _outside_names)
        return list(names[function])

    def subclass_states(self) -> dict[int, str]:
        """Name, for each file, the subclasses that its classes have anywhere.

        They go by name, since an edit that answers outlast may give one class another's number.
        """

        def name(file: int, own: int) -> tuple[int, str]:
            declared = self._declared[file]
            return file, declared["classes"][own - len(declared["methods"])]

        states: dict[int, list[object]] = defaultdict(list)
        for base, subclasses in self._subclasses.items():
            states[base[0]].append([name(*each) for each in (base, *subclasses)])
        return {-file: digest(json.dumps(state)) for file, state in states.items()}

    @cached_property
    def _has_results(self) -> bool:
        return any(gives for _, gives in self._all("wrapped"))

    @cached_property
    def _subclasses(self) -> dict[Address, list[Address]]:
        found: dict[Address, list[Address]] = defaultdict(list)
        for cls, bases in self._all("bases"):
            for base in bases:
                found[tuple(base)].append(cls)
        return found

    @cached_property
    def _methods(self) -> dict[str, list[Address]]:
        found: dict[str, list[Address]] = defaultdict(list)
        for file, declared in self._declared.items():
            for own, name in enumerate(declared["methods"]):
                found[name].append((file, own))
        return found

    @cached_property
    def _mentioning(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        for file, declared in self._declared.items():
            for name in declared["mentions"].split():
                found[name].append(file)
        return found

    def _all(self, topic: str) -> list[Any]:
        return [row for declared in self._declared.values() for row in declared[topic]]

    @cached_property
    def _declared(self) -> dict[int, dict[str, Any]]:
        return {
            number: self.answers.ask(file, "declared", partial(_declared, file))
            for number, file in self._atlas.files.items()
        }


def _declared(file: File, inquiry: Inquiry) -> dict[str, Any]:
    module, resolver, address = inquiry.own, inquiry.resolver, inquiry.atlas.address

    def tools(resolver: Resolver) -> list[tuple[Address, Tool]]:
        found = find_tools(module, resolver, file.conventions.tool_decorators)
        return [(address(function), tool) for function, tool in found]

    def bases(cls: Class) -> list[Address]:
        return [address(base) for base in resolver.ancestry(cls)[1:] if isinstance(base, Class)]

    return {
        "own tools": tools(Resolver()),
        "tools": tools(resolver),
        "wrapped": [
            (address(function), gives_result(function, resolver))
            for function in module.functions
            if wrapper_position(function, resolver) is not None
        ],
        "bases": [(address(cls), found) for cls in module.classes if (found := bases(cls))],
        "classes": list(by_lasting_name(module.classes)),
        "methods": [f.name if isinstance(f.parent, Class) else "" for f in module.functions],
        "mentions": module.mentions,
    }


def _result_calls(inquiry: Inquiry) -> list[tuple[int, list[str]]]:
    found = result_calls(inquiry.own, inquiry.resolver)
    return [(number, sorted(references)) for number, references in found.items()]


def _outside_names(inquiry: Inquiry) -> list[list[str]]:
    def steps(function: Function) -> set[str]:
        roots = {call.reference.partition(".")[0] for call in function.calls}
        names = (name for root in roots for name in inquiry.resolver.external_names(function, root))
        return {
            step for name in names if not name.startswith("builtins.") for step in name.split(".")
        }

    return [sorted(steps(function)) for function in inquiry.own.functions]
