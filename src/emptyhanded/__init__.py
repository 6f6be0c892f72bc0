"""A tool that comes back empty-handed must say why."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emptyhanded.runtime.decorator import tool
    from emptyhanded.runtime.emptiness import is_empty
    from emptyhanded.runtime.listeners import on_result
    from emptyhanded.runtime.outcome import AmbiguousEmptyError
    from emptyhanded.runtime.results import Empty, Err, ErrorKind, Ok, Result
    from emptyhanded.runtime.watching import optional
    from emptyhanded.runtime.wording import Wording, set_wording

__all__ = [
    "AmbiguousEmptyError",
    "Empty",
    "Err",
    "ErrorKind",
    "Ok",
    "Result",
    "Wording",
    "is_empty",
    "on_result",
    "optional",
    "set_wording",
    "tool",
]

# Loaded on first use, so that the linter never pays for pydantic.
_HOMES = {
    "AmbiguousEmptyError": "outcome",
    "Empty": "results",
    "Err": "results",
    "ErrorKind": "results",
    "Ok": "results",
    "Result": "results",
    "Wording": "wording",
    "is_empty": "emptiness",
    "on_result": "listeners",
    "optional": "watching",
    "set_wording": "wording",
    "tool": "decorator",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = importlib.import_module(f"{__name__}.runtime.{_HOMES[name]}")
        value = globals()[name] = getattr(home, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
