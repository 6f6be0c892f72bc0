"""SQLAlchemy, sync and async, over any driver. The driver's error goes through its own handling."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import Kind
from emptyhanded.intercept.hooks import psycopg
from emptyhanded.intercept.hooks.errors import connection_refused
from emptyhanded.intercept.hooks.sql import FILE_KINDS, SERVER_KINDS
from emptyhanded.intercept.observing import Request, fingerprint_of, observe_calls
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing, would_block

_MESSAGES: dict[Kind, str] = {
    "refused": "could not connect to the server: Connection refused",
    "timeout": "the statement timed out",
    "db_error": "the statement failed: Input/output error",
}


def install(patches: Patches, sqlalchemy: ModuleType) -> None:
    @patches.wrap(sqlalchemy.engine.Engine, "raw_connection")
    def connect(original: Any, engine: Any, *args: Any, **kwargs: Any) -> Any:
        if injecting() and (fault := decide(attempt := _opening(engine))):
            raise _driver_error(engine.dialect, fault.kind, attempt)
        with passing():
            return original(engine, *args, **kwargs)

    @patches.wrap(sqlalchemy.engine.Connection, "_execute_context")
    def execute(
        original: Any, connection: Any, dialect: Any, make: Any, sql: Any, *args: Any, **kwargs: Any
    ) -> Any:
        if injecting() and (fault := decide(attempt := _statement(connection.engine))):
            try:
                raise _driver_error(dialect, fault.kind, attempt)
            except Exception as error:
                with passing():
                    connection._handle_dbapi_exception(error, str(sql), None, None, None)
        with passing():
            return original(connection, dialect, make, sql, *args, **kwargs)

    def housekeeping(original: Any, *args: Any, **kwargs: Any) -> Any:
        with passing():
            return original(*args, **kwargs)

    for name in ("do_commit", "do_rollback", "do_close"):
        patches.wrap(sqlalchemy.engine.default.DefaultDialect, name)(housekeeping)


def _statement(engine: Any) -> Attempt:
    url = engine.url
    if engine.dialect.name == "sqlite":
        return Attempt("sqlalchemy", "statement", FILE_KINDS, url.database or ":memory:")
    return Attempt("sqlalchemy", "statement", SERVER_KINDS, url.host or "localhost", url.port)


def _opening(engine: Any) -> Attempt:
    statement = _statement(engine)
    pooled = getattr(engine.pool, "checkedin", lambda: 0)() > 0
    harmless = pooled or engine.dialect.name == "sqlite"
    # A blocked engine with nothing in its pool never gets to a statement, so it fails here.
    fits = SERVER_KINDS if not harmless and would_block(statement) else SERVER_KINDS[:1]
    return Attempt(
        "sqlalchemy", "connect", fits, statement.host, statement.port, True, harmless=harmless
    )


def _driver_error(dialect: Any, kind: Kind, attempt: Attempt) -> Exception:
    if dialect.name == "sqlite":
        error: Exception = import_module(f"{__package__}.sqlite").error_for(kind)
    elif (driver := dialect.driver.removesuffix("_async")) in ("psycopg", "psycopg2"):
        error = psycopg.error_for(
            kind, sys.modules[driver], opening=attempt.opening, target=attempt.target
        )
    elif driver == "asyncpg" and kind == "refused" and attempt.opening:
        error = connection_refused()  # asyncpg lets the socket's error out as it is.
    else:
        error = dialect.loaded_dbapi.OperationalError(_MESSAGES[kind])
    return error


def observe(patches: Patches, sqlalchemy: ModuleType) -> None:
    def opening(engine: Any, *_: Any, **__: Any) -> Request:
        return Request("sqlalchemy", "connect", _statement(engine).target)

    def statement(
        connection: Any, dialect: Any, make: Any, sql: Any, parameters: Any, *rest: Any, **_: Any
    ) -> Request:
        # The values written into an expression arrive as a list of its bound parameters.
        lists = (each for each in rest if isinstance(each, list))
        bound = [getattr(item, "effective_value", None) for each in lists for item in each]
        target = _statement(connection.engine).target
        return Request(
            "sqlalchemy", "statement", target, fingerprint_of(str(sql), parameters, bound)
        )

    observe_calls(patches, sqlalchemy.engine.Engine, "raw_connection", opening)
    observe_calls(patches, sqlalchemy.engine.Connection, "_execute_context", statement)
