"""An exception from the user's code, in one line."""

import importlib
import traceback
from collections.abc import Callable
from pathlib import Path

from emptyhanded.runtime.scrub import excerpt

_OURS = str(Path(__file__).parents[2])
_IMPORTLIB = str(Path(importlib.__file__).parent)


def describe(error: BaseException, shown: Callable[[str], str] = str) -> str:
    """The exception and the line that raised it, in place of a traceback."""
    while len(inner := getattr(error, "exceptions", [])) == 1:
        error = inner[0]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(("<", _OURS, _IMPORTLIB))
    ]
    where = f" ({shown(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""
    return excerpt(f"{type(error).__name__}: {error}", 1000) + where
