"""What a project says of its own code, which the linter could not tell by reading it."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple


class Conventions(NamedTuple):
    """Each holds dotted names, in which `*` is a wildcard."""

    tool_decorators: tuple[str, ...] = ()
    raising_helpers: tuple[str, ...] = ()
    absence_exceptions: tuple[str, ...] = ()


def is_listed(names: Iterable[str], patterns: tuple[str, ...]) -> bool:
    """Whether any of the names that something goes by is among the patterns."""
    return bool(patterns) and any(_matches(name, each) for name in names for each in patterns)


def _matches(name: str, pattern: str) -> bool:
    """Either may be the other's tail, since relative imports and local names lack a package."""
    name = name.replace(".()", "").lstrip(".").removeprefix("builtins.")
    return fnmatchcase(f".{name}", f"*.{pattern}") or f".{pattern}".endswith(f".{name}")
