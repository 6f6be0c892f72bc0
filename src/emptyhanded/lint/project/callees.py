"""What one scope calls. A call is followed only when its target is known, never by a name alone."""

from collections.abc import Callable, Iterable, Iterator

from emptyhanded.lint.index.effects import sounds_remote
from emptyhanded.lint.index.references import last_name
from emptyhanded.lint.index.resolve import Bound, External, Instance, Symbol
from emptyhanded.lint.index.summary import Call, Class, Function, Scope, Use
from emptyhanded.lint.project.answers import Inquiry


class Callees:
    def __init__(self, inquiry: Inquiry, subclasses: Callable[[Class], list[Class]]) -> None:
        self._inquiry = inquiry
        self._resolver = inquiry.resolver
        self._subclasses = subclasses

    def known(
        self, scope: Scope, calls: list[Call], receiver: Class | None
    ) -> Iterator[tuple[Call, Bound]]:
        targets: dict[tuple[str, bool], list[Bound]] = {}
        for call in calls:
            key = (call.reference, call.use is Use.HANDED)
            if key not in targets:
                targets[key] = self._targets(scope, receiver, *key)
            for callee in targets[key]:
                yield call, callee
        if isinstance(scope, Function):
            yield from self._decorations(scope)

    def unknown(self, scope: Scope, calls: list[Call], receiver: Class | None) -> set[str]:
        """Return the names of the methods that it calls on objects of unknown class."""
        return {
            last_name(reference)
            for reference in {call.reference for call in calls}
            if "." in reference and sounds_remote(reference)
            if all(map(_is_untyped, self._resolver.resolve(scope, reference, receiver)))
        }

    def _targets(
        self, scope: Scope, receiver: Class | None, reference: str, is_handed: bool
    ) -> list[Bound]:
        root = reference.partition(".")[0]
        if root != "super" and all(
            type(s) is External for s in self._resolver.resolve(scope, root, receiver)
        ):
            return []  # Most calls are to libraries, or on objects of which nothing is known.
        owner, _, name = reference.rpartition(".")
        owners = self._resolver.resolve(scope, owner, receiver) if owner else []
        symbols = self._resolver.resolve(scope, reference, receiver)
        found = _bound(symbols) if is_handed else list(self._run_by(symbols))
        # `self.rows.items()` runs the property `rows`, and `search.invoke()` the tool `search`.
        found += _bound(owners)
        if all(callee.function.is_stub for callee in found):
            found += self._implementations(owners, name)
        return found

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
                self._inquiry.consult_subclasses(owner.of)
                for subclass in self._subclasses(owner.of):
                    self._inquiry.consult(subclass)
                    methods = _bound(self._resolver.member(Instance(subclass), name))
                    yield from (method for method in methods if not method.function.is_stub)

    def _decorations(self, function: Function) -> Iterator[tuple[Call, Bound]]:
        """Calling a decorated function runs the wrappers that its decorators define."""
        assert function.parent is not None
        for call in function.decorators:
            reference = call.reference.removesuffix(".()")
            for decorator in self._resolver.functions(function.parent, reference):
                yield from ((call, Bound(inner)) for inner in decorator.nested())


def _is_untyped(symbol: Symbol) -> bool:
    return isinstance(symbol, External) and symbol.name.startswith("typing.")


def _bound(symbols: Iterable[Symbol]) -> list[Bound]:
    return [symbol for symbol in symbols if isinstance(symbol, Bound)]
