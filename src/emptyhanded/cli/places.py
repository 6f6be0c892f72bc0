"""Paths as people and CI services want them."""

import os
from functools import cache
from pathlib import Path

from emptyhanded.lint.source.discovery import repository


def shown_path(path: Path) -> str:
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def repository_path(path: Path) -> Path:
    """Return the path from the repository's root, or if it lies outside, an absolute one."""
    real, root = Path(os.path.realpath(path)), repository_root()
    return real.relative_to(root) if real.is_relative_to(root) else real


def repository_root() -> Path:
    return _root(Path.cwd())


@cache
def _root(here: Path) -> Path:
    return (repository(here) or here).resolve()
