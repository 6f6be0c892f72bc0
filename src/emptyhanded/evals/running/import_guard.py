"""Stop a suite file that runs its suite as soon as it is imported."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from emptyhanded._usage import UsageError
from emptyhanded.evals._util import shown_path

_importing = False
_refusal: str | None = None


class _Unguarded(BaseException):
    """Not an `Exception`, so that the file's own `except` does not carry on past it."""


@contextmanager
def importing_suites() -> Iterator[None]:
    global _importing, _refusal
    _importing, _refusal = True, None
    try:
        yield
    except _Unguarded:
        pass
    finally:
        _importing = False
    if _refusal:
        raise UsageError(_refusal)


def refuse_during_import(method: str) -> None:
    global _refusal
    if not _importing:
        return
    caller = sys._getframe(2)
    _refusal = (
        f"{shown_path(caller.f_code.co_filename)}:{caller.f_lineno} calls suite.{method}() as the "
        "file is imported. It was stopped before the agent was called. Put that line under "
        '`if __name__ == "__main__":`.'
    )
    raise _Unguarded
