"""Fixing the files on disk without losing anybody's work."""

import os
from pathlib import Path

from emptyhanded._files import replace_atomically
from emptyhanded._usage import UsageError
from emptyhanded.lint.fix.apply import FixResult, mend
from emptyhanded.lint.project.run import Request, load


def mend_on_disk(request: Request, *, unsafe: bool) -> tuple[FixResult, dict[Path, str]]:
    """Return what was done, and why each file that had to be left alone was."""
    left_alone: dict[Path, str] = {}
    while True:
        mending = mend(load(request, frozen=left_alone.keys()), unsafe=unsafe)
        reasons = {f.path: _hindrance(f.path, data) for f, data in mending.originals.items()}
        hindered = {path: reason for path, reason in reasons.items() if reason}
        if not hindered:
            _write(mending)
            return mending, left_alone
        # Other files' edits may count on these, so plan again without them.
        left_alone |= hindered


def _hindrance(path: Path, original: bytes) -> str:
    try:
        if path.read_bytes() != original:
            return "it changed while it was being fixed"
    except OSError as error:
        return f"it cannot be read any more: {error.strerror}"
    is_writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    return "" if is_writable else "it is read-only"


def _write(mending: FixResult) -> None:
    # If this stops half-way, no tool should be left wrapped over a swallow.
    wrapped = {file for file, _ in mending.wrapped}
    for file in sorted(mending.originals, key=lambda each: each in wrapped):
        try:
            replace_atomically(file.path, file.data or b"")
        except OSError as error:
            message = f"cannot write {file.path}: {error.strerror}. Run `fix` again to finish."
            raise UsageError(message) from error
