"""Which searches an edit can affect, so that the other files need not be linked again.

Most edits change what a few names stand for, or none. An answer that never met those names still
holds, except that the file's scopes may have other numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from emptyhanded.lint.index.handles import is_unnamed
from emptyhanded.lint.index.packing import spells, unpack
from emptyhanded.lint.index.summary import Alias, Class, Function, Import, Module, Scope

# A local name goes with its function. Any other is known by its spelling alone.
_Name = str | tuple[Function, str]

_ABSENT = "absent"  # Unlike None, which is a name that is bound to something unknown.
_MOST_NAMES = 50  # Seeking more in the other files is slower than linking them again.


@dataclass
class Revision:
    """A file as it was last indexed, beside what it is now."""

    digest: str
    summary: str
    current: Callable[[], Module]

    @property
    def is_narrow(self) -> bool:
        """Whether a search can see the edit only by way of a name that another file spells."""
        return self._exported is not None

    def is_spelled_in(self, summary: Callable[[], str]) -> bool:
        """Whether a search that begins in this other file may see a narrow edit."""
        return any(spells(summary(), name) for name in self._exported or ())

    def is_passed_on_by(self, module: Module) -> bool:
        """Whether one that only goes through it may. That never reads its calls."""
        sources = {each for place in _visible(module) for each in _sources(*place)}
        return not sources.union(_always_read(module)).isdisjoint(self._exported or ())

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
    def _exported(self) -> list[str] | None:
        """The changed names that other files see, or None if the edit is not narrow."""
        module, twins = self._earlier, self._twins
        if any(cls not in twins for cls in module.classes):
            return None
        if any(_outline(old, twins) != _outline(new, {}) for old, new in twins.items()):
            return None
        changed = _with_dependants(set(self._changed()), module)
        names = [name for name in changed if isinstance(name, str)]
        is_wide = len(names) > _MOST_NAMES or any(map(is_unnamed, names))
        return names if not is_wide and changed.isdisjoint(_always_read(module)) else None

    def _changed(self) -> Iterator[_Name]:
        twins = self._twins
        for scope, name in _visible(self._earlier):
            if scope in twins and _meaning(scope, name, twins) != _meaning(twins[scope], name, {}):
                yield _known_as(scope, name)
        for old, new in twins.items():
            if not isinstance(old, Function):
                yield from new.bindings.keys() - old.bindings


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
    """Return what the resolver may read of a scope without having come to it by its name."""
    found: list[object] = [scope.parent and twins.get(scope.parent, scope.parent)]
    if isinstance(scope, Class):
        found += scope.bases
    elif isinstance(scope, Module):
        found += scope.star_imports
    return found


def _meaning(scope: Scope, name: str, twins: Mapping[Scope, Scope]) -> object:
    """Return all that the resolver reads when it looks up the name."""
    if isinstance(scope, Function) and name == scope.receiver:
        return scope.has_decorator("classmethod")
    match binding := scope.bindings.get(name, _ABSENT):
        case Alias():
            return binding._replace(scope=twins.get(binding.scope, binding.scope))
        case Function():
            decorators = [call.reference for call in binding.decorators]
            nested = [twins.get(each, each) for each in (binding, *binding.nested())]
            return nested, decorators, binding.returns, binding.is_stub
        case Class():
            return twins.get(binding, binding)
    return binding


def _with_dependants(changed: set[_Name], module: Module) -> set[_Name]:
    """Add each name in the module whose meaning is worked out from one of these."""
    dependants: dict[_Name, set[_Name]] = defaultdict(set)
    for scope, name in _visible(module) if changed else ():
        for source in _sources(scope, name):
            dependants[source].add(_known_as(scope, name))
    pending = list(changed)
    while pending:
        fresh = dependants[pending.pop()] - changed
        changed |= fresh
        pending += fresh
    return changed


def _visible(module: Module) -> list[tuple[Scope, str]]:
    """Return the names that another file can come to: a local only if one of those leads to it."""
    outer = (scope for scope in module.scopes if not isinstance(scope, Function))
    found = [(scope, name) for scope in outer for name in scope.bindings]
    found += dict.fromkeys(each for each in _always_read(module) if isinstance(each, tuple))
    seen = set(found)
    for scope, name in found:
        fresh = {each for each in _sources(scope, name) if isinstance(each, tuple)} - seen
        seen |= fresh
        found += fresh
    return found


def _always_read(module: Module) -> Iterator[_Name]:
    """A search may come to a class as another's subclass, and to a star import by any name."""
    for cls in module.classes:
        yield from _names_in(cls.bases, cls.parent)
    yield from _names_in([star.name for star in module.star_imports], None)


def _sources(scope: Scope, name: str) -> Iterable[_Name]:
    """Return the names that the resolver may look up next."""
    match binding := scope.bindings.get(name):
        case Alias():
            return _names_in(binding.references, binding.scope)
        case Function():
            return _names_in(binding.returns, binding)
        case Import():
            return _names_in([binding.name], None)
    return ()


def _names_in(references: list[str], scope: Scope | None) -> Iterator[_Name]:
    """Yield each step, and each place where a function might bind a first step."""
    for reference in references:
        yield from reference.split(".")
    while scope is not None:
        if isinstance(scope, Function):
            yield from ((scope, reference.partition(".")[0]) for reference in references)
        scope = scope.parent


def _known_as(scope: Scope, name: str) -> _Name:
    return (scope, name) if isinstance(scope, Function) else name
