"""sqlite3. Its types cannot be patched, so `connect` hands out subclasses."""

import functools
import gc
import sqlite3
from contextlib import suppress
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import Kind
from emptyhanded.intercept.hooks.sql import FILE_KINDS
from emptyhanded.intercept.observing import Request, fingerprint_of, observe_calls, observe_errors
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing

_ERRORS: dict[Kind, tuple[str, int, str]] = {
    "refused": ("unable to open database file", 14, "SQLITE_CANTOPEN"),
    "timeout": ("database is locked", 5, "SQLITE_BUSY"),
    "db_error": ("disk I/O error", 266, "SQLITE_IOERR_READ"),
}
_FACTORY_POSITION = 4  # Among the arguments of `connect` that follow the database.


def error_for(kind: Kind) -> Exception:
    message, code, name = _ERRORS[kind]
    error = sqlite3.OperationalError(message)
    if hasattr(sqlite3, name):  # From Python 3.11.
        vars(error).update(sqlite_errorcode=code, sqlite_errorname=name)
    return error


def _statement(database: str) -> Attempt:
    return Attempt("sqlite", "statement", FILE_KINDS, database)


def _guarded(name: str) -> Any:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        run = getattr(super(_Guarded, self), name)
        if not injecting():
            return run(*args, **kwargs)
        if fault := decide(_statement(_database_of(self))):
            raise error_for(fault.kind)
        with passing():
            return run(*args, **kwargs)

    return method


class _Guarded:
    execute = _guarded("execute")
    executemany = _guarded("executemany")
    executescript = _guarded("executescript")


class _GuardedConnection(_Guarded):
    _emptyhanded_database = ""

    def cursor(self, factory: Any = sqlite3.Cursor) -> Any:
        if isinstance(factory, type):
            factory = _subclass(_Guarded, factory)
        return super().cursor(factory)  # type: ignore[misc]


@functools.cache
def _subclass(guard: type, base: type) -> type:
    if issubclass(base, guard):
        return base
    return type(base.__name__, (guard, base), {"__module__": base.__module__})


def _name(database: object) -> str:
    return str(database).removeprefix("file:").partition("?")[0]


def _connect_as_subclass(original: Any, database: Any, *args: Any, **kwargs: Any) -> Any:
    positional = len(args) > _FACTORY_POSITION
    factory = args[_FACTORY_POSITION] if positional else kwargs.get("factory")
    if not isinstance(factory := factory or sqlite3.Connection, type):
        return original(database, *args, **kwargs)
    factory = _subclass(_GuardedConnection, factory)
    if positional:
        args = (*args[:_FACTORY_POSITION], factory, *args[_FACTORY_POSITION + 1 :])
    else:
        kwargs["factory"] = factory
    connection = original(database, *args, **kwargs)
    connection._emptyhanded_database = _name(database)
    return connection


def _database_of(owner: Any) -> str:
    connection: Any = owner.connection if isinstance(owner, sqlite3.Cursor) else owner
    return str(connection._emptyhanded_database)


def observe(patches: Patches, module: ModuleType) -> None:
    def opening(database: Any, *_: Any, **__: Any) -> Request:
        return Request("sqlite", "connect", _name(database))

    def statement(owner: Any, *sql_and_parameters: Any) -> Request:
        fingerprint = fingerprint_of(sql_and_parameters)
        return Request("sqlite", "statement", _database_of(owner), fingerprint)

    patches.wrap(module, "connect")(_connect_as_subclass)
    observe_calls(patches, module, "connect", opening)
    observe_calls(patches, _Guarded, "execute", statement)
    observe_errors(patches, module.DatabaseError, "sqlite")  # Also of connections already open.


def install(patches: Patches, module: ModuleType) -> None:
    @patches.wrap(module, "connect")
    def connect(original: Any, database: Any, *args: Any, **kwargs: Any) -> Any:
        # Blocking the opening would hide a swallow around the statement that follows.
        name = _name(database)
        if decide(Attempt("sqlite", "connect", ("refused",), name, opening=True, harmless=True)):
            raise error_for("refused")
        return _connect_as_subclass(original, database, *args, **kwargs)

    types = [sqlite3.Connection, *sqlite3.Connection.__subclasses__()]
    for found in gc.get_referrers(*types):
        if type(found) in types and not isinstance(found, _Guarded):
            # One that is closed, or belongs to another thread, refuses.
            with suppress(sqlite3.ProgrammingError):
                _guard_already_open(patches, found)


def _guard_already_open(patches: Patches, connection: sqlite3.Connection) -> None:
    """Have SQLite itself interrupt each statement that must fail, as that statement starts."""
    databases = sqlite3.Cursor(connection)
    databases.row_factory = None
    database = str(databases.execute("PRAGMA database_list").fetchall()[0][2] or ":memory:")

    def on_statement(sql: str) -> None:
        # The module's own BEGIN and the steps of a trigger are not the tool's calls.
        if not sql.startswith(("BEGIN", "COMMIT", "ROLLBACK", "--")) and decide(
            _statement(database)
        ):
            connection.interrupt()

    def release() -> None:
        with suppress(sqlite3.ProgrammingError):
            connection.set_trace_callback(None)

    connection.set_trace_callback(on_statement)
    patches.on_undo(release)
