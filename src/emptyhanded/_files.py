"""Writing a file so that a crash leaves either the old one or the new."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def replace_atomically(path: Path, data: bytes) -> None:
    """Keeps the file's mode and, where allowed, its owner. A link stays a link."""
    target = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".emptyhanded-")
    scratch = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(PermissionError, AttributeError):  # Windows has no chown.
            os.chown(scratch, target.stat().st_uid, target.stat().st_gid)
        shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
