"""Fixing the files on disk without losing anybody's work."""

import os
from pathlib import Path

from emptyhanded._files import replace_atomically
from emptyhanded._usage import UsageError
from emptyhanded.lint.fix.apply import Change, FixResult, apply_fixes
from emptyhanded.lint.project.run import Request, load


def fix_on_disk(request: Request, *, unsafe: bool) -> tuple[FixResult, dict[Path, str]]:
    """Return what was done, and why each file that had to be left alone was."""
    left_alone: dict[Path, str] = {}
    while True:
        result = apply_fixes(load(request, frozen=left_alone.keys()), unsafe=unsafe)
        reasons = {f.path: _write_obstacle(f.path, data) for f, data in result.originals.items()}
        unwritable = {path: reason for path, reason in reasons.items() if reason}
        if not unwritable:
            _write(result)
            return result, left_alone
        # Other files' edits may count on these, so plan again without them.
        left_alone |= unwritable


def _write_obstacle(path: Path, original: bytes) -> str:
    try:
        if path.read_bytes() != original:
            return "it changed while it was being fixed"
    except OSError as error:
        return f"it cannot be read any more: {error.strerror}"
    is_writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    return "" if is_writable else "it is read-only"


def _write(result: FixResult) -> None:
    # If this stops half-way, no tool should be left wrapped over a swallow.
    wrapped = {file for file, _ in result.changes[Change.WRAP]}
    for file in sorted(result.originals, key=lambda each: each in wrapped):
        try:
            replace_atomically(file.path, file.data or b"")
        except OSError as error:
            message = f"cannot write {file.path}: {error.strerror}. Run `fix` again to finish."
            raise UsageError(message) from error
