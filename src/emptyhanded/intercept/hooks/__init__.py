"""A module per library, each patching the place below its retries where I/O begins.

A hook is given the library's module, so it never imports a library that the program does not use.
"""

import importlib
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from emptyhanded.intercept.patches import AfterImport, Patches

# The library's module, and the function here that patches it.
_SEAMS = {
    "aiohttp": "aiohttp.install",
    "aiosqlite": "threads.install_aiosqlite",
    "asyncio": "threads.install",
    "http.client": "http_client.install",
    "httpx": "httpx.install",
    "httpx2": "httpx.install",
    "psycopg": "psycopg.install",
    "redis.asyncio.connection": "redis.install_async",
    "redis.connection": "redis.install",
    "socket": "sockets.install",
    "sqlalchemy": "sqlalchemy.install",
    "sqlite3": "sqlite.install",
    "ssl": "sockets.install_tls",
    "subprocess": "subprocess.install",
    "time": "sleeps.install",
    "urllib3": "http_client.install_urllib3",
    "uvloop": "threads.install_uvloop",
}

# These do their I/O in compiled code, out of the sight of Python's sockets.
_NATIVE_DRIVERS = (
    *("MySQLdb", "_mysql_connector", "apsw", "confluent_kafka", "curl_cffi", "duckdb", "grpc"),
    *("mariadb", "primp", "psycopg2", "pycurl", "pymssql", "pyodbc", "zmq"),
)

_lock = threading.RLock()
_users = 0
_patches = Patches()
_patched: set[str] = set()
_broken: set[str] = set()


@contextmanager
def installed() -> Iterator[None]:
    """Keep the hooks in place. The last user to leave takes them all out."""
    global _users
    with _lock:
        _users += 1
    try:
        _install()
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _patches.undo()
                _patched.clear()


def blind_spots() -> list[str]:
    """Name the loaded libraries whose I/O can go unseen."""
    return sorted(_broken | {name for name in _NATIVE_DRIVERS if name in sys.modules})


def _install() -> None:
    import asyncio  # noqa: F401  It brings in the standard modules that have hooks.

    with _lock:
        if "import" not in _patched:
            _patched.add("import")
            hook = AfterImport(list(_SEAMS), _patch)
            sys.meta_path.insert(0, hook)
            _patches.on_undo(lambda: sys.meta_path.remove(hook) if hook in sys.meta_path else None)
    for name in _SEAMS:
        if name not in _patched and sys.modules.get(name):
            # Outside the lock, this waits for another thread that is half-way through the import.
            _patch(name, importlib.import_module(name))


def _patch(name: str, library: ModuleType) -> None:
    module, _, function = _SEAMS[name].partition(".")
    install = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    with _lock:
        if not _users or name in _patched:
            return
        try:
            install(_patches, library)
        except AttributeError as error:
            _broken.add(name)
            message = f"emptyhanded cannot inject faults into this version of {name}: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        _patched.add(name)
