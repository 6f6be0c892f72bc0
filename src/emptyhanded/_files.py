"""Writing a file so that a crash leaves either the old one or the new."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from emptyhanded._usage import UsageError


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
        if target.exists():
            with suppress(PermissionError, AttributeError):  # Windows has no chown.
                os.chown(scratch, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, scratch)
        else:
            scratch.chmod(target.parent.stat().st_mode & 0o644)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_output(path: Path, data: bytes) -> None:
    """Write where the user asked, making the folder if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or a device is not to be replaced.
        else:
            replace_atomically(path, data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from None
