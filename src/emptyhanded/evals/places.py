"""Where something happened, as a report gives it."""

import os
from contextlib import suppress
from pathlib import Path

from emptyhanded.faults.tracing import exceptions


def shown_path(filename: str) -> str:
    """Relative where it can be, so that a committed report is the same on every machine."""
    with suppress(ValueError):
        return Path(filename).resolve().relative_to(Path.cwd().resolve()).as_posix()
    return filename.rpartition(f"site-packages{os.sep}")[2]


def describe(error: BaseException) -> str:
    return exceptions.describe(error, shown_path)
