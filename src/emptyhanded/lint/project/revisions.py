"""Edits that other files cannot see, and so need not be linked again for.

Most edits change what a function does, or add a definition. The answers that relied on the file
then still hold, except that its scopes may have other numbers.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from emptyhanded.lint.index.handles import is_unnamed
from emptyhanded.lint.index.packing import spells, unpack
from emptyhanded.lint.index.summary import Alias, Class, Function, Module, Scope

_ABSENT = "absent"  # Unlike None, which is a name that is bound to something unknown.


@dataclass
class Revision:
    """A file as it was last indexed, beside what it is now."""

    digest: str
    summary: str
    current: Callable[[], Module]

    @cached_property
    def is_quiet(self) -> bool:
        """Whether it only adds names, which nothing that was already in the file could mean."""
        added = self._added
        return not (
            added is None or any(map(is_unnamed, added)) or self.adds_to(lambda: self.summary)
        )

    def adds_to(self, summary: Callable[[], str]) -> bool:
        """Whether a search that went through this other file may now find more."""
        return any(spells(summary(), name) for name in self._added or ())

    def renumbered(self, scope: int) -> int:
        return self._twins[self._earlier.scopes[scope]].number

    @cached_property
    def _earlier(self) -> Module:
        return unpack(self.summary)

    @cached_property
    def _twins(self) -> dict[Scope, Scope]:
        """What has become of each scope that is still there."""
        before, now = by_lasting_name(self._earlier.scopes), by_lasting_name(self.current().scopes)
        return {scope: now[name] for name, scope in before.items() if name in now}

    @cached_property
    def _added(self) -> frozenset[str] | None:
        """The new names, or None if an old one has changed its meaning."""
        twins = self._twins
        if len(twins) < len(self._earlier.scopes):
            return None
        if any(_outline(old, twins) != _outline(new, {}) for old, new in twins.items()):
            return None
        for scope, name in _visible(self._earlier):
            if _meaning(scope, name, twins) != _meaning(twins[scope], name, {}):
                return None
        outer = ((old, new) for old, new in twins.items() if not isinstance(old, Function))
        return frozenset(name for old, new in outer for name in new.bindings.keys() - old.bindings)


def by_lasting_name(scopes: Iterable[Scope]) -> dict[str, Scope]:
    """Key scopes by what tells them apart from one version of their file to the next."""
    found: dict[str, Scope] = {}
    seen: Counter[str] = Counter()
    for scope in scopes:
        name = f"{type(scope).__name__} {scope.qualified_name}"
        found[f"{name} {seen[name]}"] = scope
        seen[name] += 1
    return found


def _outline(scope: Scope, twins: Mapping[Scope, Scope]) -> list[object]:
    """Return all that the resolver reads of a scope, apart from its names."""
    found: list[object] = [scope.parent and twins.get(scope.parent, scope.parent)]
    if isinstance(scope, Function):
        nested = [twins.get(b, b) for b in scope.bindings.values() if isinstance(b, Function)]
        decorators = [call.reference for call in scope.decorators]
        found += scope.receiver, scope.returns, scope.annotation, scope.is_stub, nested, decorators
    elif isinstance(scope, Class):
        found += scope.bases
    elif isinstance(scope, Module):
        found += scope.star_imports
    return found


def _meaning(scope: Scope, name: str, twins: Mapping[Scope, Scope]) -> object:
    binding = scope.bindings.get(name, _ABSENT)
    if isinstance(binding, Alias):
        return binding._replace(scope=twins.get(binding.scope, binding.scope))
    return twins.get(binding, binding) if isinstance(binding, Scope) else binding


def _visible(module: Module) -> Iterator[tuple[Scope, str]]:
    """Yield the names that another file can come to: a local only if a result leads to it."""
    outer = (scope for scope in module.scopes if not isinstance(scope, Function))
    found = [(scope, name) for scope in outer for name in scope.bindings]
    for function in module.functions:
        found += _locals(function, function.returns)
    for cls in module.classes:
        found += _locals(cls.parent, cls.bases)
    seen = set()
    for scope, name in found:
        if (scope, name) not in seen:
            seen.add((scope, name))
            yield scope, name
            if isinstance(alias := scope.bindings.get(name), Alias):
                found += _locals(alias.scope, alias.references)


def _locals(scope: Scope | None, references: list[str]) -> Iterator[tuple[Scope, str]]:
    """Yield each place where a function might bind the start of one of the references."""
    while scope is not None:
        if isinstance(scope, Function):
            yield from ((scope, reference.partition(".")[0]) for reference in references)
        scope = scope.parent
