"""The names by which a function can be reached, so that a search for its callers skips the rest.

A *handle* is the end of a reference that may stand for the function: its name, an alias of it, or
`make.()` where `make` returns it. This goes by spelling alone, so it finds too many.
"""

import re
from collections.abc import Iterator

from emptyhanded.lint.index.packing import scopes_mentioning
from emptyhanded.lint.index.summary import Alias, Function, Import, Module, Scope

_COLLECTION_STEP = re.compile(r"\.(\[\]|\*\w*|values\.\(\))")
_MOST_CALLS = 4  # In one handle, so that `make = make()` comes to an end.


def first_handles(function: Function) -> list[str]:
    """A decorator's name stands for the wrappers inside it as well."""
    outer = function.parent
    if isinstance(outer, Function) and outer.name != "__init__":
        return [function.name, *first_handles(outer)]
    return [function.name]


def is_unnamed(handle: str) -> bool:
    """Python runs these without their being spelled, so no name leads to their callers."""
    return name_in(handle) in ("__init__", "__call__")


def follow(module: Module, handle: str) -> tuple[list[int], list[str]]:
    """Return the scopes that may use the handle, and those made from it that other files see."""
    found, users, exported = [handle], set(), set()
    for known in found:
        word = name_in(known)
        for scope in scopes_mentioning(module, word):
            used = [each for each in _used(scope) if word in each]
            if any(known in (_end(each), _end(each.rpartition(".")[0])) for each in used):
                users.add(scope.number)  # `search.invoke()` runs `search` as well.
            for name, stands_for, is_exported in _links(scope):
                end = _end(stands_for) if word in stands_for else "?"
                made = name + known[len(end) :]
                if f"{known}.()".startswith(f"{end}.()") and made.count("()") <= _MOST_CALLS:
                    found += [] if made in found else [made]
                    exported |= {made} if is_exported else set()
    return sorted(users), sorted(exported - {handle})


def mentions(module: Module) -> str:
    """Return every name in the module's references, with spaces between them."""
    references = {reference for scope in module.scopes for reference in _used(scope)}
    references.update(link[1] for scope in module.scopes for link in _links(scope))
    return " ".join(sorted(set(".".join(references).split("."))))


def name_in(handle: str) -> str:
    return handle.partition(".")[0]


def _used(scope: Scope) -> list[str]:
    decorators = scope.decorators if isinstance(scope, Function) else ()
    named = [call.reference.removesuffix(".()") for call in decorators]
    return named + [call.reference for call in scope.calls]


def _links(scope: Scope) -> Iterator[tuple[str, str, bool]]:
    """Yield each name that stands for a reference, the reference, and if other files see it."""
    is_outer = not isinstance(scope, Function)
    for name, binding in scope.bindings.items():
        if type(binding) is Alias:
            for reference in binding.references:
                yield name, reference, is_outer
        elif type(binding) is Import and not binding.name.endswith(f".{name}"):
            yield name, binding.name, is_outer
    if isinstance(scope, Function) and scope.returns:
        names = [f"{scope.name}.()", *([scope.name] if scope.is_property else [])]
        yield from ((name, reference, True) for name in names for reference in scope.returns)


def _end(reference: str) -> str:
    """Return `make.()` for `self.makers.make.().[]`: a collection counts as its members."""
    bare = _COLLECTION_STEP.sub("", reference)
    return bare[bare.rstrip("().").rfind(".") + 1 :]
