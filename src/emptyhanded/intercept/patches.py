"""Replacing attributes, and putting them back."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Replacement = Callable[..., Any]
_INHERITED = object()


@dataclass
class Original:
    """What an observing hook calls. A fault's hook takes its place here for a while."""

    function: Callable[..., Any]


_observed: dict[tuple[int, str], Original] = {}


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], None]] = []

    def wrap(self, owner: Any, name: str) -> Callable[[Replacement], None]:
        """Decorate a function that takes the original, then the original's arguments.

        A module's function is also replaced where `from module import name` has copied it.
        """
        if original := _observed.get((id(owner), name)):
            owner, name = original, "function"
        return lambda replacement: self._replace(owner, name, partial(self._bind, replacement))

    def wrap_above_faults(
        self, owner: Any, name: str, hook: Callable[[Original], Replacement]
    ) -> None:
        """Put `hook(original)` in place for good. Later calls of `wrap` patch beneath it."""

        def wrapper(function: Any) -> Replacement:
            original = _observed[id(owner), name] = Original(function)
            return hook(original)

        self._replace(owner, name, wrapper)

    def _replace(self, owner: Any, name: str, wrap: Callable[[Any], Replacement]) -> None:
        found = inspect.getattr_static(owner, name)
        binds_itself = isinstance(found, classmethod | staticmethod)
        original = found.__func__ if binds_itself else getattr(owner, name)
        wrapper: Any = functools.wraps(original)(wrap(original))
        if binds_itself:
            wrapper = type(found)(wrapper)
        elif isinstance(owner, ModuleType) and inspect.isbuiltin(original):
            # Like the builtin, it must not become a method where a class keeps it.
            wrapper = staticmethod(wrapper)
        self._set(owner, name, wrapper)
        if isinstance(owner, ModuleType):
            _swap_copies(name, original, wrapper)
            self.on_undo(lambda: _swap_copies(name, wrapper, original))

    def _bind(self, replacement: Replacement, original: Any) -> Replacement:
        target: Replacement = partial(replacement, original)

        def call(*args: Any, **kwargs: Any) -> Any:
            return target(*args, **kwargs)

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            return await target(*args, **kwargs)

        def switch_off() -> None:
            # The wrapper stays in the chain if another library has patched over it.
            nonlocal target
            target = original

        self.on_undo(switch_off)
        return call_async if inspect.iscoroutinefunction(replacement) else call

    def _set(self, owner: Any, name: str, value: object) -> None:
        before = getattr(owner, "__dict__", {}).get(name, _INHERITED)
        setattr(owner, name, value)

        def restore() -> None:
            if getattr(owner, "__dict__", {}).get(name) is not value:
                return  # Another library has patched over our wrapper.
            if before is _INHERITED:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

        self.on_undo(restore)

    def on_undo(self, action: Callable[[], None]) -> None:
        self._undo.append(action)

    def undo(self) -> None:
        while self._undo:
            self._undo.pop()()


def module_namespaces() -> Iterator[dict[str, Any]]:
    for module in list(sys.modules.values()):
        # Neither `isinstance` nor `vars`: both would wake a lazily loaded module.
        if issubclass(type(module), ModuleType):
            yield object.__getattribute__(module, "__dict__")


def _swap_copies(name: str, old: object, new: object) -> None:
    for namespace in module_namespaces():
        if namespace.get(name) is old:
            namespace[name] = new


class AfterImport(MetaPathFinder):
    """Calls `then` with each of the named modules as soon as it has been imported."""

    def __init__(self, names: Sequence[str], then: Callable[[str, ModuleType], None]) -> None:
        self._names = names
        self._then = then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._names or self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target)
            if spec and spec.loader:
                spec.loader = _NotifyingLoader(spec, spec.loader, self._then)
            if spec:
                return spec
        return None


class _NotifyingLoader(Loader):
    def __init__(
        self, spec: ModuleSpec, loader: Loader, then: Callable[[str, ModuleType], None]
    ) -> None:
        self._spec = spec
        self._loader = loader
        self._then = then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        self._then(self._spec.name, module)
