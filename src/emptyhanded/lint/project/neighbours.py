"""Following one file's imports on demand, for flake8 and the probe, which load no project.

Without this a helper next door would be judged by its name, and flagged where `check` sees
that it does no I/O.
"""

from functools import cache, lru_cache
from pathlib import Path

from emptyhanded.lint.index.model import Module
from emptyhanded.lint.index.resolve import Package
from emptyhanded.lint.index.serialize import unpack
from emptyhanded.lint.project.imports import Layout
from emptyhanded.lint.project.workspace import packed_summary
from emptyhanded.lint.source.discovery import Discovery, project_root
from emptyhanded.lint.source.reading import decode, read
from emptyhanded.lint.source.text import UncheckedError


class Neighbours:
    """An importer that indexes a file only when a name leads into it."""

    def __init__(self, path: Path, own: Module) -> None:
        self._root = project_root(path.parent)
        self._path_of = {own: path}
        self._modules: dict[Path, Module] = {path: own}

    def top_level(self, importer: Module, level: int, name: str) -> list[Package]:
        return _layout(self._root).top_level(self._path_of[importer], level, name)

    def child(self, package: Package, name: str) -> Package | None:
        return _layout(self._root).child(package, name)

    def module(self, file: int) -> Module:
        path = _layout(self._root).paths[file]
        if path not in self._modules:
            try:
                module = unpack(_summary(read(path), path))
            except UncheckedError:  # That file gets its own EH001, when its turn comes.
                module = Module(path.stem, None)
            self._modules[path], self._path_of[module] = module, path
        return self._modules[path]


@cache
def _layout(root: Path) -> Layout:
    paths = Discovery().project_files([root / "__init__.py"])
    return Layout(dict(enumerate(paths, 1)), consult=lambda name: None)


@lru_cache(maxsize=2_000)
def _summary(data: bytes, path: Path) -> str:
    return packed_summary(decode(data, path), path)
