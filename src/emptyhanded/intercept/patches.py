"""Replacing attributes, and putting them back."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Replacement = Callable[..., Any]
_INHERITED = object()


class Patches:
    def __init__(self) -> None:
        self._undo: list[Callable[[], None]] = []

    def wrap(self, owner: Any, name: str) -> Callable[[Replacement], None]:
        """Decorate a function that takes the original, then the original's arguments.

        A module's function is also replaced where `from module import name` has copied it.
        """

        def apply(replacement: Replacement) -> None:
            found = inspect.getattr_static(owner, name)
            binds_itself = isinstance(found, classmethod | staticmethod)
            original = found.__func__ if binds_itself else getattr(owner, name)
            wrapper: Any = _bind(replacement, original)
            if binds_itself:
                wrapper = type(found)(wrapper)
            elif isinstance(owner, ModuleType) and inspect.isbuiltin(original):
                # Like the builtin, it must not become a method where a class keeps it.
                wrapper = staticmethod(wrapper)
            self._set(owner, name, wrapper)
            if isinstance(owner, ModuleType):
                _swap_copies(name, original, wrapper)
                self.on_undo(lambda: _swap_copies(name, wrapper, original))

        return apply

    def _set(self, owner: Any, name: str, value: object) -> None:
        before = getattr(owner, "__dict__", {}).get(name, _INHERITED)
        setattr(owner, name, value)

        def restore() -> None:
            if getattr(owner, "__dict__", {}).get(name) is not value:
                return  # Someone has patched over ours, which does nothing outside a scope.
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


def _bind(replacement: Replacement, original: Any) -> Replacement:
    def call(*args: Any, **kwargs: Any) -> Any:
        return replacement(original, *args, **kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await replacement(original, *args, **kwargs)

    is_async = inspect.iscoroutinefunction(replacement)
    return functools.wraps(original)(call_async if is_async else call)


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
