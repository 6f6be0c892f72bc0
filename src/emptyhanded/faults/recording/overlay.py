"""Copy-on-write for the working and home folders, in a process that the probe owns.

A tool reads the user's files as they are. What it writes, renames or deletes there changes only
a shadow tree, which each call starts without. Compiled code that opens files itself is not covered.
"""

import builtins
import os
import pathlib
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from emptyhanded.intercept.patches import Patches

_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_inside: ContextVar[bool] = ContextVar("emptyhanded_overlay", default=False)
_overlay: "_Overlay | None" = None
_patches = Patches()


def start_afresh(folder: str) -> None:
    """From now on writes go to `folder`, and the files that earlier calls wrote are gone."""
    global _overlay
    if _overlay is None:
        _overlay = _Overlay(Path(folder).resolve())
        _install(_overlay)
    with _unredirected():
        _overlay.reset()


@contextmanager
def _unredirected() -> Iterator[None]:
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)


class _Overlay:
    """Each method stands for a function of `os`. It is given the original and an absolute path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        home = Path.home()
        self._roots = {Path.cwd(), home, home.resolve()}
        self._temporary = Path(tempfile.gettempdir())
        self._deleted: set[Path] = set()
        self._descriptors: dict[int, Path] = {}

    def reset(self) -> None:
        # Folders stay: a tool may remember that it made one.
        self._deleted.clear()
        for path in list(self._folder.rglob("*")):
            if path.is_symlink() or not path.is_dir():
                path.unlink()

    def covered(self, given: Any, dir_fd: int | None = None) -> Path | None:
        if not isinstance(given, str | bytes | os.PathLike) or not os.fspath(given):
            return None
        start = Path.cwd() if dir_fd is None else self._descriptors.get(dir_fd)
        if start is None:
            return None
        path = Path(os.path.normpath(start / os.fsdecode(given)))
        is_relative = not Path(os.fsdecode(given)).is_absolute()
        if "__pycache__" in path.parts or path.is_relative_to(self._folder):
            return None
        # A temporary file is often handed to compiled code, which would not find it.
        holders = filter(path.is_relative_to, [self._temporary, *self._roots])
        is_users = max(holders, default=self._temporary) != self._temporary
        return path if is_relative or is_users or self._shadow(path).is_file() else None

    def read(self, original: Any, path: Path, *args: Any, **kwargs: Any) -> Any:
        return original(str(self._current(path)), *args, **kwargs)

    def change(self, original: Any, path: Path, *args: Any, **kwargs: Any) -> Any:
        return original(str(self._writable(path)), *args, **kwargs)

    def open(self, original: Any, path: Path, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        act = self.change if set(mode) & set("wax+") else self.read
        if opener := kwargs.get("opener"):  # As from tempfile, which then calls `os.open`.
            kwargs["opener"] = partial(_redirected, opener)
            return original(str(path), mode, *args, **kwargs)
        return act(original, path, mode, *args, **kwargs)

    def os_open(self, original: Any, path: Path, flags: int, *args: Any, **kwargs: Any) -> Any:
        act = self.change if flags & _WRITING_FLAGS else self.read
        descriptor = act(original, path, flags, *args, **kwargs)
        self._descriptors[descriptor] = path  # `shutil.rmtree` names files from an open folder.
        return descriptor

    def connect(self, original: Any, path: Path, *args: Any, **kwargs: Any) -> Any:
        """A database that exists is not copied, since its statements are blocked."""
        act = self.read if self._current(path).exists() else self.change
        return act(original, path, *args, **kwargs)

    def mkdir(self, original: Any, path: Path, *args: Any, **kwargs: Any) -> Any:
        act = self.read if self._current(path).exists() else self.change
        return act(original, path, *args, **kwargs)

    def remove(self, original: Any, path: Path) -> None:
        self._current(path).lstat()
        if os.path.lexists(self._shadow(path)):
            original(str(self._shadow(path)))
        self._deleted.add(path)

    def rename(self, original: Any, source: Any, destination: Any) -> None:
        old, new = self.covered(source), self.covered(destination)
        target = self._writable(new) if new else destination
        if old and self._current(old).is_dir() and old.is_dir():
            shutil.copytree(old, self._shadow(old), copy_function=_copy_new, dirs_exist_ok=True)
        shutil.move(self._writable(old) if old else source, target)
        self._deleted.update([old] if old else [])

    def link(self, original: Any, source: Any, destination: Any, *args: Any, **kwargs: Any) -> Any:
        old, new = self.covered(source), self.covered(destination)
        if old and original.__name__ == "link":
            source = self._writable(old)
        return original(source, self._writable(new) if new else destination, *args, **kwargs)

    def listdir(self, original: Any, path: Path) -> list[str]:
        return [entry.name for entry in self.scandir(os.scandir, path)]

    def scandir(self, original: Any, path: Path) -> "_Entries":
        entries = {}
        for folder in (self._current(path), *filter(Path.is_dir, [self._shadow(path)])):
            with original(str(folder)) as found:
                for entry in found:
                    if self._current(path / entry.name) == Path(entry.path):
                        entries[entry.name] = entry
        return _Entries(entries.values())

    def is_untouched(self, folder: Path) -> bool:
        return not self._deleted and not self._shadow(folder).exists()

    def _shadow(self, path: Path) -> Path:
        return self._folder / path.relative_to(path.anchor)

    def _current(self, path: Path) -> Path:
        """Where the path's content is now."""
        shadow = self._shadow(path)
        if not self._deleted.isdisjoint([path, *path.parents]):
            return shadow
        return shadow if os.path.lexists(shadow) and not path.is_dir() else path

    def _writable(self, path: Path) -> Path:
        current, shadow = self._current(path), self._shadow(path)
        if current.exists() and not (current.is_file() or current.is_dir()):
            return current  # A pipe or a device
        if self._current(path.parent).is_dir():
            shadow.parent.mkdir(parents=True, exist_ok=True)
        if current != shadow and current.is_file():
            shutil.copy2(current, shadow)
        elif current.is_dir():
            shadow.mkdir(exist_ok=True)
        return shadow


class _Entries:
    """What `os.scandir` returns: an iterator that is also a context manager."""

    def __init__(self, entries: Any) -> None:
        self._entries = iter(entries)

    def __iter__(self) -> "_Entries":
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    __enter__ = __iter__

    def close(self, *error: object) -> None:
        pass

    __exit__ = close


def _copy_new(source: str, destination: str) -> None:
    if not os.path.lexists(destination):
        shutil.copy2(source, destination)


def _redirected(function: Callable[..., Any], *args: Any) -> Any:
    token = _inside.set(False)
    try:
        return function(*args)
    finally:
        _inside.reset(token)


def _install(overlay: _Overlay) -> None:
    def one_path(method: Callable[..., Any], original: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _inside.get():
            return original(*args, **kwargs)
        named = [] if args else [name for name in ("file", "path", "database") if name in kwargs]
        given, rest = (kwargs[named[0]], ()) if named else (args[0] if args else ".", args[1:])
        with _unredirected():
            path = overlay.covered(given, kwargs.get("dir_fd"))
            if path and not stays_as_it_is(method, given, path, rest, kwargs):
                options = {key: kwargs[key] for key in kwargs.keys() - {"dir_fd", *named}}
                return method(original, path, *rest, **options)
        return original(*args, **kwargs)

    def stays_as_it_is(method: Any, given: Any, path: Path, rest: Any, options: Any) -> bool:
        """Calls that need no redirection keep their own path, which results and errors repeat."""
        if method == overlay.connect:
            return str(given).startswith((":memory:", "file:"))
        if method == overlay.open:
            mode = rest[0] if rest else options.get("mode", "r")
            return not set(mode) & set("wax+") and overlay.is_untouched(path)
        reads = (overlay.read, overlay.listdir, overlay.scandir)
        return method in reads and overlay.is_untouched(path)

    def two_paths(method: Callable[..., Any], original: Any, /, *args: Any, **kwargs: Any) -> Any:
        if _inside.get() or len(args) < 2 or kwargs.get("dst_dir_fd") is not None:
            return original(*args, **kwargs)
        with _unredirected():
            if not any(map(overlay.covered, args[:2])):
                return original(*args, **kwargs)
            return method(original, *args)

    replacements: dict[str, Any] = {
        **dict.fromkeys(("stat", "lstat", "access", "readlink"), partial(one_path, overlay.read)),
        **dict.fromkeys(("chmod", "utime", "truncate"), partial(one_path, overlay.change)),
        **dict.fromkeys(("remove", "unlink", "rmdir"), partial(one_path, overlay.remove)),
        **dict.fromkeys(("rename", "replace"), partial(two_paths, overlay.rename)),
        **dict.fromkeys(("link", "symlink"), partial(two_paths, overlay.link)),
        "mkdir": partial(one_path, overlay.mkdir),
        "listdir": partial(one_path, overlay.listdir),
        "scandir": partial(one_path, overlay.scandir),
        "open": partial(one_path, overlay.os_open),
    }
    for name, replacement in replacements.items():
        _patches.wrap(os, name)(replacement)
    _patches.wrap(builtins, "open")(partial(one_path, overlay.open))
    _patches.wrap(sqlite3, "connect")(partial(one_path, overlay.connect))
    # Python 3.10's pathlib holds copies of these functions.
    if accessor := getattr(pathlib, "_normal_accessor", None):
        for name in replacements.keys() & dir(accessor):
            setattr(accessor, name, builtins.open if name == "open" else getattr(os, name))
