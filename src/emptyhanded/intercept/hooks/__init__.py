"""A module per I/O library. Its `install` lets faults fail calls, and its `observe` reports them.

A hook is given the library's module, so it never imports a library that the program does not use.
"""

import importlib
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Literal, NamedTuple

from emptyhanded.intercept.patches import AfterImport, Patches

Use = Literal["faults", "watching"]


class _Hook(NamedTuple):
    """A module of this package, and the function in it that patches the library for each use."""

    module: str
    faults: str | None = "install"
    watching: str | None = "observe"


# By the name of the library's module.
_HOOKS = {
    "aiohttp": _Hook("aiohttp"),
    "aiosqlite": _Hook("threads", "install_aiosqlite", "observe_aiosqlite"),
    "asyncio": _Hook("threads"),
    "asyncio.base_events": _Hook("sockets", None, "observe_loop"),
    "asyncio.streams": _Hook("sockets", None, "observe_streams"),
    "asyncio.tasks": _Hook("waits", None),
    "asyncpg": _Hook("drivers", None, "observe_asyncpg"),
    "botocore.client": _Hook("urllib3", None, "observe_botocore"),
    "duckdb": _Hook("drivers", None, "observe_duckdb"),
    "grpc._channel": _Hook("drivers", None, "observe_grpc"),
    "http.client": _Hook("http_client"),
    "httpx": _Hook("httpx"),
    "httpx2": _Hook("httpx"),
    "multiprocessing.pool": _Hook("threads", "install_pool", "observe_pool"),
    "niquests": _Hook("urllib3", None, "observe_requests"),
    "psycopg": _Hook("psycopg"),
    "psycopg2": _Hook("drivers", None, "observe_psycopg2"),
    "pymongo": _Hook("drivers", None, "observe_pymongo"),
    "redis.asyncio.client": _Hook("redis", None),
    "redis.asyncio.cluster": _Hook("redis", None, "observe_cluster"),
    "redis.asyncio.connection": _Hook("redis", "install_async", None),
    "redis.client": _Hook("redis", None),
    "redis.cluster": _Hook("redis", None, "observe_cluster"),
    "redis.connection": _Hook("redis", watching=None),
    "requests": _Hook("urllib3", None, "observe_requests"),
    "socket": _Hook("sockets"),
    "sqlalchemy": _Hook("sqlalchemy"),
    "sqlite3": _Hook("sqlite"),
    "ssl": _Hook("sockets", "install_tls", "observe_tls"),
    "subprocess": _Hook("subprocess"),
    "time": _Hook("sleeps", watching=None),
    "urllib3": _Hook("urllib3"),
    "urllib3_future": _Hook("urllib3"),
    "uvloop": _Hook("threads", "install_uvloop", None),
}

# These do their I/O in compiled code, out of the sight of Python's sockets.
_NATIVE_DRIVERS = (
    *("MySQLdb", "_mysql_connector", "apsw", "confluent_kafka", "curl_cffi", "duckdb", "grpc"),
    *("mariadb", "primp", "psycopg2", "pycurl", "pymssql", "pyodbc", "zmq"),
)

_lock = threading.RLock()


class _Installer:
    """Patches each library for one use: now if it is loaded, or else when it is imported."""

    def __init__(self, use: Use) -> None:
        self.use = use
        self.users = 0
        self.broken: set[str] = set()
        self._names = [name for name, hook in _HOOKS.items() if getattr(hook, use)]
        self._finder = AfterImport(self._names, self._patch)
        self._patches = Patches()
        self._patched: set[ModuleType] = set()  # Not names: urllib3-future has two.

    def acquire(self) -> None:
        import asyncio  # noqa: F401  It brings in the standard modules that have hooks.

        with _lock:
            self.users += 1
            if self._finder not in sys.meta_path:
                sys.meta_path.insert(0, self._finder)
        for name in self._names:
            if (library := sys.modules.get(name)) and library not in self._patched:
                # Outside the lock, this waits for a thread that is half-way through the import.
                self._patch(name, importlib.import_module(name))

    def release(self) -> None:
        with _lock:
            self.users -= 1
            if self.users:
                return
            self._patches.undo()
            self._patched.clear()
            if self._finder in sys.meta_path:
                sys.meta_path.remove(self._finder)

    def _patch(self, name: str, library: ModuleType) -> None:
        hook = _HOOKS[name]
        module = importlib.import_module(f"{__name__}.{hook.module}")
        with _lock:
            if not self.users or library in self._patched:
                return
            try:
                getattr(module, getattr(hook, self.use))(self._patches, library)
            except (AttributeError, TypeError) as error:
                self.broken.add(name)
                action = "inject faults into" if self.use == "faults" else "watch"
                message = f"emptyhanded cannot {action} this version of {name}: {error}"
                warnings.warn(message, RuntimeWarning, stacklevel=1)
            self._patched.add(library)


_faults = _Installer("faults")
_watching = _Installer("watching")


@contextmanager
def installed() -> Iterator[None]:
    """Keep the faults' hooks in place. The last user to leave takes them all out."""
    try:
        _faults.acquire()
        yield
    finally:
        _faults.release()


def start_watching() -> None:
    """Put the observing hooks in place, for the life of the process."""
    _watching.acquire()


def blind_spots() -> list[str]:
    """Name the loaded libraries whose I/O a fault can miss."""
    return sorted(_faults.broken | {name for name in _NATIVE_DRIVERS if name in sys.modules})
