"""What one scope calls. A call is followed only when its target is known, never by a name alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from emptyhanded.lint.index.effects import sounds_remote
from emptyhanded.lint.index.model import Call, Class, Function, Scope, Use
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Instance, Symbol
from emptyhanded.lint.project.declarations import Declarations
from emptyhanded.lint.project.queries import Address, ProjectIndex


class ResolvedCall(NamedTuple):
    function: Address
    receiver: Address | None  # The class that an inherited method is called on.
    reference: str
    line: int
    offset: int
    use: int


# A scope's known calls, and the names of the methods that it calls on unknown objects.
ScopeCalls = tuple[list[ResolvedCall], list[str]]


class Callees:
    def __init__(self, index: ProjectIndex, declarations: Declarations) -> None:
        self._index = index
        self._resolver = index.resolver
        self._subclasses = declarations.subclasses

    def of(self, scope: Scope, receiver: Class | None = None) -> ScopeCalls:
        calls, address = list(scope.calls), self._index.address
        known = []
        for call, (function, given) in self._known(scope, calls, receiver):
            other = address(given) if given and given is not function.parent else None
            if function is not scope:
                site = (call.reference, call.line, call.offset, call.use)
                known.append(ResolvedCall(address(function), other, *site))
        return known, sorted(self._unknown(scope, calls, receiver))

    def _known(
        self, scope: Scope, calls: list[Call], receiver: Class | None
    ) -> Iterator[tuple[Call, Bound]]:
        targets: dict[tuple[str, bool], tuple[list[Bound], list[Bound]]] = {}
        last: tuple[Call, list[Bound]] | None = None  # Its arguments follow it among the calls.
        for call in calls:
            key = (call.reference, call.use is Use.HANDED)
            if key not in targets:
                targets[key] = self._targets(scope, receiver, *key)
            called, implied = targets[key]
            yield from ((call, callee) for callee in called)
            if call.use < Use.HANDED:
                last = call, called
            elif last and last[1]:
                methods = self._used_by(
                    last[1], self._resolver.resolve(scope, call.reference, receiver)
                )
                yield from ((last[0], method) for method in methods)
            yield from ((call._replace(use=Use.IMPLIED), callee) for callee in implied)
        if isinstance(scope, Function):
            yield from self._decorations(scope)

    def _used_by(self, helpers: list[Bound], argument: list[Symbol]) -> Iterator[Bound]:
        """Yield the argument's methods that a helper calls on a parameter with no annotation."""
        for instance in (each for each in argument if isinstance(each, Instance)):
            for helper, _ in helpers:
                self._index.consult(helper)
                untyped = {name for name in helper.parameters if helper.bindings[name] is None}
                untyped.discard(helper.receiver or "")
                steps = (call.reference.partition(".") for call in helper.calls)
                for name in sorted({name for owner, _, name in steps if owner in untyped}):
                    yield from _bound(self._resolver.member(instance, name))

    def _unknown(self, scope: Scope, calls: list[Call], receiver: Class | None) -> set[str]:
        """Return the names of the methods that it calls on objects of unknown class."""
        return {
            last_name(reference)
            for reference in {call.reference for call in calls}
            if "." in reference and sounds_remote(reference)
            if all(map(_is_untyped, self._resolver.resolve(scope, reference, receiver)))
        }

    def _targets(
        self, scope: Scope, receiver: Class | None, reference: str, is_handed: bool
    ) -> tuple[list[Bound], list[Bound]]:
        """Return the functions that the reference stands for, and those that run on the way."""
        root = reference.partition(".")[0]
        if root != "super" and all(
            type(s) is External for s in self._resolver.resolve(scope, root, receiver)
        ):
            return [], []  # Most calls are to libraries, or on objects of which nothing is known.
        owner, _, name = reference.rpartition(".")
        owners = self._resolver.resolve(scope, owner, receiver) if owner else []
        symbols = self._resolver.resolve(scope, reference, receiver)
        found = _bound(symbols) if is_handed else list(self._run_by(symbols))
        # `self.rows.items()` runs the property `rows`, and `search.invoke()` the tool `search`.
        implied = _bound(owners)
        if all(callee.function.is_stub for callee in (*found, *implied)):
            found += self._implementations(owners, name)
        return found, implied

    def _run_by(self, symbols: Iterable[Symbol]) -> Iterator[Bound]:
        for symbol in symbols:
            if isinstance(symbol, Class):
                yield from _bound(self._resolver.member(Instance(symbol), "__init__"))
            elif isinstance(symbol, Instance):
                yield from _bound(self._resolver.member(symbol, "__call__"))
            elif isinstance(symbol, Bound):
                yield symbol

    def _implementations(self, owners: Iterable[Symbol], name: str) -> Iterator[Bound]:
        """Find an abstract method, or one that a mixin expects, in the subclasses."""
        for owner in owners:
            if isinstance(owner, Instance) and owner.after is None:
                for subclass in self._subclasses(owner.of):
                    self._index.consult(subclass)
                    methods = _bound(self._resolver.member(Instance(subclass), name))
                    yield from (method for method in methods if not method.function.is_stub)

    def _decorations(self, function: Function) -> Iterator[tuple[Call, Bound]]:
        """Calling a decorated function runs the wrappers that its decorators define."""
        assert function.parent is not None
        for call in function.decorators:
            reference = call.reference.removesuffix(".()")
            for decorator in self._resolver.functions(function.parent, reference):
                yield from (
                    (call._replace(use=Use.IMPLIED), Bound(inner)) for inner in decorator.nested()
                )


def _is_untyped(symbol: Symbol) -> bool:
    return isinstance(symbol, External) and symbol.name.startswith("typing.")


def _bound(symbols: Iterable[Symbol]) -> list[Bound]:
    return [symbol for symbol in symbols if isinstance(symbol, Bound)]
