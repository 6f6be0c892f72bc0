"""Any other function, named by its dotted path."""

import inspect
import pkgutil
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import new_exception
from emptyhanded.intercept.patches import Patches, module_namespaces
from emptyhanded.intercept.scope import Attempt, decide

_lock = threading.Lock()
_users: Counter[str] = Counter()
_patches: dict[str, Patches] = {}


@contextmanager
def patched_at(path: str) -> Iterator[None]:
    owner, name = _resolve(path)
    with _lock:
        if not _users[path]:
            _patches[path] = _patch(path, owner, name)
        _users[path] += 1
    try:
        yield
    finally:
        with _lock:
            _users[path] -= 1
            if not _users[path]:
                _patches.pop(path).undo()


def _resolve(path: str) -> tuple[Any, str]:
    parent, _, name = path.replace(":", ".").rpartition(".")
    try:
        owner = pkgutil.resolve_name(parent)
        function = getattr(owner, name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot find `{path}`: {error}") from error
    if isinstance(function, type):
        raise ValueError(f"`{path}` is a class. Name one of its methods, or its `__init__`.")
    if not callable(function):
        raise ValueError(f"`{path}` is not a function.")
    return owner, name


def _patch(path: str, owner: Any, name: str) -> Patches:
    def check() -> None:
        if fault := decide(Attempt("function", path, ("exception",), harmless=True)):
            raise new_exception(fault)

    def call(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        check()
        return original(*args, **kwargs)

    async def call_async(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        check()
        return await original(*args, **kwargs)

    function = getattr(owner, name)
    replacement = call_async if inspect.iscoroutinefunction(function) else call
    patches = Patches()
    try:
        patches.wrap(owner, name)(replacement)
    except (TypeError, AttributeError, ValueError) as error:
        message = f"cannot patch `{path}` ({error}). Name the function of yours that calls it."
        raise ValueError(message) from error
    if isinstance(owner, ModuleType):
        for module, alias in _renamed_copies(function):
            patches.wrap(module, alias)(replacement)
    return patches


def _renamed_copies(function: object) -> Iterator[tuple[ModuleType, str]]:
    """Find each `from module import function as alias`."""
    for namespace in module_namespaces():
        for alias, value in list(namespace.items()):
            if value is function and (module := sys.modules.get(namespace.get("__name__", ""))):
                yield module, alias
