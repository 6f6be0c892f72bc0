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
from typing import Any

_Slot = tuple[str, str]  # A path and a kind.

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
# Large values are mostly summaries, few of which a run with little to do ever needs.
_SMALL_VALUES = """
    SELECT path, kind, key, checksum, CASE WHEN length(value) < 1500 THEN value END FROM entries
    WHERE typeof(path) = 'blob'
"""
_ONE_VALUE = "SELECT value FROM entries WHERE path = ? AND kind = ?"


def digest(data: bytes | str) -> str:
    raw = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return hashlib.sha256(raw).hexdigest()[:32]


class Cache:
    """Holds one value of each kind for a file, under a key made of all that it depends on."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, it lasts for this run."""
        self._file = folder and folder / f"check-{_SCHEMA_VERSION}.sqlite3"
        self._fresh: dict[_Slot, tuple[str, str]] = {}
        self._unsaved: set[_Slot] = set()
        self._asked: set[str] = set()
        self._readers: dict[int, sqlite3.Connection] = {}  # By process: none may cross a fork.
        self._is_damaged = False
        self.is_saving = True

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_readers": {}}

    @property
    def is_kept(self) -> bool:
        return self._file is not None and self.is_saving

    def has(self, path: Path, kind: str, key: str) -> bool:
        slot = (str(path), kind)
        self._asked.add(slot[0])
        if slot in self._fresh:
            return self._fresh[slot][0] == key
        return slot in self._stored and self._stored[slot][0] == _versioned(key)

    def get(self, path: Path, kind: str, key: str) -> str | None:
        slot = (str(path), kind)
        if not self.has(path, kind, key):
            return None
        if slot in self._fresh:
            return self._fresh[slot][1]
        _, checksum, value = self._stored[slot]
        if value is None:
            value = next(
                (row[0] for row in self._select(_ONE_VALUE, os.fsencode(path), kind)), None
            )
        # This also fails if another run has meanwhile stored a value under another key.
        is_whole = isinstance(value, bytes) and checksum == _checksum(key, value)
        return value.decode() if is_whole else None

    def put(self, path: Path, kind: str, key: str, value: str) -> None:
        slot = (str(path), kind)
        self._fresh[slot] = (key, value)
        self._unsaved.add(slot)

    def save(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.close()
        if self._file and self.is_saving and (self._unsaved or self._deleted):
            with suppress(OSError, sqlite3.Error):
                self._write(self._file)
        self._unsaved.clear()
        self._deleted = []  # Or each later save would write again.

    def _write(self, file: Path) -> None:
        if not file.parent.is_dir():
            file.parent.mkdir(parents=True, exist_ok=True)
            for name, text in _MARKERS.items():
                (file.parent / name).write_text(text, encoding="ascii")
        if self._is_damaged or file.is_symlink():
            file.unlink()
            self._is_damaged = False
        with closing(sqlite3.connect(file, timeout=_PATIENCE)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # After a power cut, checksums tell.
            database.execute(_TABLE)
            database.executemany("DELETE FROM entries WHERE path = ?", self._deleted)
            rows = map(self._row, sorted(self._unsaved))
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)

    def _row(self, slot: _Slot) -> tuple[object, ...]:
        key, text = self._fresh[slot]
        value = text.encode()
        return os.fsencode(slot[0]), slot[1], _versioned(key), _checksum(key, value), value

    @cached_property
    def _deleted(self) -> list[tuple[bytes]]:
        unused = {path for path, _ in self._stored} - self._asked
        return [(os.fsencode(path),) for path in unused if not os.path.lexists(path)]

    @cached_property
    def _stored(self) -> dict[_Slot, Any]:
        return {
            (os.fsdecode(path), kind): rest for path, kind, *rest in self._select(_SMALL_VALUES)
        }

    def _select(self, query: str, *arguments: object) -> list[Any]:
        if self._file is None or not os.path.lexists(self._file):
            return []
        try:
            process = os.getpid()
            if process not in self._readers:
                address = f"{self._file.as_uri()}?mode=ro"
                self._readers[process] = sqlite3.connect(address, timeout=_PATIENCE, uri=True)
            return self._readers[process].execute(query, arguments).fetchall()
        except (sqlite3.Error, ValueError) as error:  # noqa: EH101 - what is missing is redone
            self._is_damaged |= "locked" not in str(error)
            return []


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(_versioned(key).encode()))


def _versioned(key: str) -> str:
    return _build() + key


@cache
def _build() -> str:
    """Name this very code, as a version number would not in an install from git."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    if (libcst := find_spec("libcst")) and libcst.origin:
        files += Path(libcst.origin).parent.glob("_version.py")
    return digest(b"".join([sys.version.encode(), *map(Path.read_bytes, files)]))[:16]
