"""Paths as CI services want them."""

import os
from functools import cache
from pathlib import Path


def repository_path(path: Path) -> Path:
    """Return the path from the repository's root, or if it lies outside, an absolute one."""
    real, root = Path(os.path.realpath(path)), _root(Path.cwd())
    return real.relative_to(root) if real.is_relative_to(root) else real


@cache
def _root(here: Path) -> Path:
    return next((p for p in (here, *here.parents) if os.path.lexists(p / ".git")), here).resolve()
