"""From a file's bytes to its `Source`."""

import io
import stat
import tokenize
from pathlib import Path

from emptyhanded.lint.source.text import MAX_BYTES, MAX_NOTEBOOK_BYTES, Source, UncheckedError

SUFFIXES = (".py", ".ipynb")


def is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")


def size_limit(path: Path) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES


def read(path: Path) -> bytes:
    """Stop one byte past the limit, which is enough for `decode` to refuse the file."""
    try:
        status = path.stat()
        if stat.S_ISFIFO(status.st_mode) and path.suffix in SUFFIXES:  # Nothing may ever come.
            raise UncheckedError("it is a named pipe")
        is_small = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_BYTES
        with path.open("rb") as file:
            return file.read(-1 if is_small else size_limit(path) + 1)
    except OSError as error:
        raise UncheckedError(f"it cannot be read: {error.strerror}") from error


def decode(data: bytes, path: Path) -> Source:
    if is_notebook(path):
        from emptyhanded.lint.source.notebooks.notebook import decode_notebook

        return decode_notebook(data)
    if len(data) > MAX_BYTES:
        raise UncheckedError(f"it is larger than {MAX_BYTES // 1_000_000} MB")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UncheckedError("it is UTF-16 or UTF-32, which Python cannot run; save it as UTF-8")
    encoding = "utf-8"
    try:
        try:
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        except SyntaxError:
            data.decode()  # Names the offending byte, if that was the cause.
            raise
        return Source(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        reason = f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding}"
        raise UncheckedError(f"{reason}; save it as UTF-8 or declare its coding", line) from error
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise UncheckedError(f"its coding line is wrong: {error}") from error
