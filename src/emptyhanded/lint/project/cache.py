"""Text kept between runs. It is only ever a shortcut: whatever goes wrong here is a miss."""

import hashlib
import os
import sqlite3
import sys
import zlib
from contextlib import closing, suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

_SCHEMA_VERSION = 1
_PATIENCE = 10  # Seconds to wait for another run that is writing.
_MARKERS = {
    ".gitignore": "*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}
_TABLE = """
    CREATE TABLE IF NOT EXISTS entries (
        path BLOB, kind TEXT, key TEXT, checksum INTEGER, value BLOB, PRIMARY KEY (path, kind)
    )
"""


def digest(data: bytes | str) -> str:
    raw = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return hashlib.sha256(raw).hexdigest()[:32]


class Cache:
    """Holds one value of each kind for a file, under a key made of all that it depends on."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, it lasts for this run."""
        self._file = folder and folder / f"check-{_SCHEMA_VERSION}.sqlite3"
        self._fresh: dict[tuple[bytes, str], tuple[str, str]] = {}
        self._unsaved: set[tuple[bytes, str]] = set()
        self._is_damaged = False
        self.is_saving = folder is not None

    def has(self, path: Path, kind: str, key: str) -> bool:
        slot = (os.fsencode(path), kind)
        if slot in self._fresh:
            return self._fresh[slot][0] == key
        return slot in self._keys and self._keys[slot] == _versioned(key)

    def get(self, path: Path, kind: str, key: str) -> str | None:
        slot = (os.fsencode(path), kind)
        if not self.has(path, kind, key):
            return None
        if slot in self._fresh:
            return self._fresh[slot][1]
        query = "SELECT checksum, value FROM entries WHERE path = ? AND kind = ?"
        for checksum, value in self._read(query, slot):
            # This also fails if another run has put in a value under another key meanwhile.
            if isinstance(value, bytes) and checksum == _checksum(slot, key, value):
                return value.decode()
        return None

    def put(self, path: Path, kind: str, key: str, value: str) -> None:
        slot = (os.fsencode(path), kind)
        self._fresh[slot] = (key, value)
        self._unsaved.add(slot)

    def save(self) -> None:
        if self._file and self._unsaved and self.is_saving:
            with suppress(OSError, sqlite3.Error):
                self._write(self._file)
        self._unsaved.clear()

    def _write(self, file: Path) -> None:
        if not file.parent.is_dir():
            file.parent.mkdir(parents=True, exist_ok=True)
            for name, text in _MARKERS.items():
                (file.parent / name).write_text(text, encoding="ascii")
        gone = [
            (path,)
            for path in {path for path, _ in self._keys}
            if not (isinstance(path, bytes) and os.path.lexists(path))
        ]
        if self._is_damaged or file.is_symlink():
            file.unlink()
            self._is_damaged = False
        with closing(sqlite3.connect(file, timeout=_PATIENCE)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # After a power cut, checksums tell.
            database.execute(_TABLE)
            database.executemany("DELETE FROM entries WHERE path = ?", gone)
            rows = map(self._row, sorted(self._unsaved))
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def _row(self, slot: tuple[bytes, str]) -> tuple[object, ...]:
        key, text = self._fresh[slot]
        value = text.encode()
        return *slot, _versioned(key), _checksum(slot, key, value), value

    @cached_property
    def _keys(self) -> dict[tuple[object, object], object]:
        rows = self._read("SELECT path, kind, key FROM entries")
        return {(path, kind): key for path, kind, key in rows}

    def _read(self, query: str, arguments: tuple[object, ...] = ()) -> list[tuple[object, ...]]:
        if self._file is None or not os.path.lexists(self._file):
            return []
        try:
            return self._reader.execute(query, arguments).fetchall()
        except (sqlite3.Error, UnicodeError) as error:  # noqa: EH101 - a miss is worked out afresh
            self._is_damaged |= "locked" not in str(error)
            return []

    @cached_property
    def _reader(self) -> sqlite3.Connection:
        assert self._file is not None
        return sqlite3.connect(f"{self._file.as_uri()}?mode=ro", timeout=_PATIENCE, uri=True)


def _checksum(slot: tuple[bytes, str], key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(repr((slot, _versioned(key))).encode()))


def _versioned(key: str) -> str:
    return _build() + key


@cache
def _build() -> str:
    """Name this very code, as a version number would not in an install from git."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    if (libcst := find_spec("libcst")) and libcst.origin:
        files += Path(libcst.origin).parent.glob("_version.py")
    return digest(b"".join([sys.version.encode(), *map(Path.read_bytes, files)]))[:16]
