"""Who calls whom. A call is followed only when its target is known, never by a name alone."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from emptyhanded.lint.index.effects import sounds_remote
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Instance, Resolver, Symbol
from emptyhanded.lint.index.summary import Call, Class, Function, Module, Scope, Use


class Edge(NamedTuple):
    caller: Scope
    call: Call
    callee: Bound


class CallGraph:
    def __init__(self, modules: Sequence[Module], resolver: Resolver) -> None:
        self._modules = modules
        self._resolver = resolver
        self._unresolved_names: dict[Bound, set[str]] = {}
        self._edges: dict[Bound, list[Edge]] = {}

    def edges(self, node: Bound) -> list[Edge]:
        if node not in self._edges:
            function = node.function
            found = [*self._calls(function, node.receiver), *self._decorations(function)]
            self._edges[node] = [edge for edge in found if edge.callee.function is not function]
        return self._edges[node]

    def beneath(self, first: Edge) -> Iterator[tuple[Edge, ...]]:
        """Yield the shortest way to each function that the call reaches, nearest first."""
        seen = {first.callee}
        queue: deque[tuple[Edge, ...]] = deque([(first,)])
        while queue:
            way = queue.popleft()
            yield way
            for edge in self.edges(way[-1].callee):
                if edge.callee not in seen:
                    seen.add(edge.callee)
                    queue.append((*way, edge))

    def closure(self, functions: Iterable[Function]) -> list[Bound]:
        """Return the functions and all that they reach."""
        found = list(dict.fromkeys(map(Bound, functions)))
        seen = set(found)
        for node in found:
            fresh = {edge.callee: None for edge in self.edges(node) if edge.callee not in seen}
            seen.update(fresh)
            found.extend(fresh)
        return found

    def namesakes(self, nodes: Iterable[Bound]) -> list[Function]:
        """Return the methods that these functions' calls on unknown objects might be, by name."""
        names = {name for node in nodes for name in self._unresolved(node)}
        return [method for name in sorted(names) for method in self._methods.get(name, ())]

    def _unresolved(self, node: Bound) -> set[str]:
        if node not in self._unresolved_names:
            function, receiver = node
            self._unresolved_names[node] = {
                last_name(reference)
                for reference, *_ in function.calls
                if "." in reference and sounds_remote(reference)
                if all(map(_is_untyped, self._resolver.resolve(function, reference, receiver)))
            }
        return self._unresolved_names[node]

    @cached_property
    def _methods(self) -> dict[str, list[Function]]:
        found = defaultdict(list)
        for module in self._modules:
            for function in module.functions:
                if isinstance(function.parent, Class):
                    found[function.name].append(function)
        return found

    def callers(self, function: Function) -> list[Edge]:
        return self._callers.get(function, [])

    @cached_property
    def _callers(self) -> dict[Function, list[Edge]]:
        edges: list[Edge] = []
        for module in self._modules:
            for scope in (module, *module.classes):
                edges += self._calls(scope, None)
            for function in module.functions:
                self.edges(Bound(function))
        found = defaultdict(list)
        for edge in dict.fromkeys([*edges, *(e for each in self._edges.values() for e in each)]):
            found[edge.callee.function].append(edge)
        return found

    def _calls(self, scope: Scope, receiver: Class | None) -> Iterator[Edge]:
        for call in scope.calls:
            symbols = self._resolver.resolve(scope, call.reference, receiver)
            if len(symbols) == 1 and type(symbols[0]) is External and "()" not in symbols[0].name:
                continue  # Most calls are to builtins and libraries.
            if call.use is Use.HANDED:
                symbols = [symbol for symbol in symbols if isinstance(symbol, Bound)]
            callees = [*self._callees(symbols), *self._properties(scope, call, receiver)]
            if all(callee.function.is_stub for callee in callees):
                callees += self._implementations(scope, call.reference, receiver)
            yield from (Edge(scope, call, callee) for callee in callees)

    def _callees(self, symbols: Iterable[Symbol]) -> Iterator[Bound]:
        for symbol in symbols:
            if isinstance(symbol, Class):
                yield from _bound(self._resolver.member(Instance(symbol), "__init__"))
            elif isinstance(symbol, Instance):
                yield from _bound(self._resolver.member(symbol, "__call__"))
            elif isinstance(symbol, Bound):
                yield symbol

    def _properties(self, scope: Scope, call: Call, receiver: Class | None) -> list[Bound]:
        """`self.rows.items()` runs the property `rows`, and `search.invoke()` the tool `search`."""
        owner = call.reference.rpartition(".")[0]
        return _bound(self._resolver.resolve(scope, owner, receiver)) if owner else []

    def _implementations(self, scope: Scope, reference: str, receiver: Class | None) -> list[Bound]:
        """Find an abstract method, or one that a mixin expects, in the subclasses."""
        owner, _, name = reference.rpartition(".")
        if not owner:
            return []
        return [
            method
            for symbol in self._resolver.resolve(scope, owner, receiver)
            if isinstance(symbol, Instance) and symbol.after is None
            for subclass in self._subclasses.get(symbol.of, ())
            for method in _bound(self._resolver.member(Instance(subclass), name))
            if not method.function.is_stub
        ]

    @cached_property
    def _subclasses(self) -> dict[Class, list[Class]]:
        found = defaultdict(list)
        for cls in (cls for module in self._modules for cls in module.classes):
            for base in self._resolver.ancestry(cls)[1:]:
                if isinstance(base, Class):
                    found[base].append(cls)
        return found

    def _decorations(self, function: Function) -> Iterator[Edge]:
        """Calling a decorated function runs the wrappers that its decorators define."""
        assert function.parent is not None
        for call in function.decorators:
            reference = call.reference.removesuffix(".()")
            for decorator in self._resolver.functions(function.parent, reference):
                yield from (Edge(function, call, Bound(inner)) for inner in _nested(decorator))


def _is_untyped(symbol: Symbol) -> bool:
    return isinstance(symbol, External) and symbol.name.startswith("typing.")


def _nested(function: Function) -> Iterator[Function]:
    for binding in function.bindings.values():
        if isinstance(binding, Function):
            yield binding
            yield from _nested(binding)


def _bound(symbols: Iterable[Symbol]) -> list[Bound]:
    return [symbol for symbol in symbols if isinstance(symbol, Bound)]
