"""Where a finding is, as users and other programs are told."""

import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

from emptyhanded.lint.source import Position


class Place(NamedTuple):
    """Both count from 1."""

    row: int
    column: int


def place(path: Path, position: Position) -> Place:
    """Every line number that `check` prints comes through here."""
    return Place(position.line, position.column + 1)


def repository_path(path: Path) -> Path:
    """Return the path from the repository's root, as CI services want it. Outside, absolute."""
    real, root = Path(os.path.realpath(path)), _root(Path.cwd())
    return real.relative_to(root) if real.is_relative_to(root) else real


@cache
def _root(here: Path) -> Path:
    return next((p for p in (here, *here.parents) if os.path.lexists(p / ".git")), here).resolve()
