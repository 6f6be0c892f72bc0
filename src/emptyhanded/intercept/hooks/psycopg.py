"""psycopg 3, sync and async, where a connection opens and where it waits for the server."""

import os
import re
import sys
from types import ModuleType
from typing import Any

from emptyhanded.intercept.fault import Kind
from emptyhanded.intercept.hooks.postgres_stand_in import start_stand_in
from emptyhanded.intercept.hooks.sql import SERVER_KINDS
from emptyhanded.intercept.observing import (
    Request,
    address,
    fingerprint_of,
    observe_calls,
    observe_errors,
)
from emptyhanded.intercept.patches import Patches
from emptyhanded.intercept.scope import Attempt, decide, injecting, passing, would_block

# Ending a transaction must work after a failure, or the connection could not be used again.
_HOUSEKEEPING = re.compile(r"_(commit|rollback|enter|exit|close|end_copy|set_\w+)_gen")

# Where each stand-in's connection was meant to go, by the stand-in's port.
_intended: dict[int, tuple[str, int | None]] = {}


def error_for(kind: Kind, driver: ModuleType, *, opening: bool, target: str) -> Exception:
    """psycopg2 has the same classes, so this serves it too."""
    if kind == "timeout":
        error: Exception = driver.errors.QueryCanceled(
            "canceling statement due to statement timeout"
        )
    elif kind == "db_error":
        error = driver.errors.IoError("could not read block 0: Input/output error")
    elif opening:
        error = driver.OperationalError(f"connection to {target} failed: Connection refused")
    else:
        error = driver.OperationalError("server closed the connection unexpectedly")
    return error


def install(patches: Patches, psycopg: ModuleType) -> None:
    # `psycopg.connect` is bound at import, so the patch goes on the first thing that it calls.
    @patches.wrap(psycopg.Connection, "_get_connection_params")
    def parameters(original: Any, *args: Any, **kwargs: Any) -> Any:
        return _open(original(*args, **kwargs))

    @patches.wrap(psycopg.AsyncConnection, "_get_connection_params")
    async def parameters_async(original: Any, *args: Any, **kwargs: Any) -> Any:
        return _open(await original(*args, **kwargs))

    @patches.wrap(psycopg.Connection, "wait")
    def wait(original: Any, connection: Any, gen: Any, *args: Any, **kwargs: Any) -> Any:
        _check(connection, gen)
        with passing():
            return original(connection, gen, *args, **kwargs)

    @patches.wrap(psycopg.AsyncConnection, "wait")
    async def wait_async(
        original: Any, connection: Any, gen: Any, *args: Any, **kwargs: Any
    ) -> Any:
        _check(connection, gen)
        with passing():
            return await original(connection, gen, *args, **kwargs)


def _open(parameters: dict[str, Any]) -> dict[str, Any]:
    if not injecting():
        return parameters
    host, port = _server(parameters)
    opening = Attempt("postgres", "connect", ("refused",), host, port, opening=True, harmless=True)
    if decide(opening):
        raise error_for("refused", sys.modules["psycopg"], opening=True, target=opening.target)
    if not would_block(_statement(host, port)):
        return parameters
    # Failing here would hide a swallow around the statement, and the real server is off limits.
    stand_in = start_stand_in()
    _intended[stand_in] = (host, port)
    return {
        **{"host": "127.0.0.1", "hostaddr": "127.0.0.1", "port": str(stand_in), "user": "none"},
        **{"sslmode": "disable", "gssencmode": "disable", "channel_binding": "disable"},
    }


def _server(parameters: dict[str, Any]) -> tuple[str, int | None]:
    host = str(parameters.get("host") or os.environ.get("PGHOST") or "localhost")
    port = str(parameters.get("port") or os.environ.get("PGPORT") or 5432)
    return host, int(port) if port.isdigit() else None


def _statement(host: str, port: int | None) -> Attempt:
    return Attempt("postgres", "statement", SERVER_KINDS, host, port)


def _check(connection: Any, steps: Any) -> None:
    if not injecting() or connection.closed:
        return
    if _HOUSEKEEPING.fullmatch(getattr(steps, "__name__", "")):
        return
    info = connection.info
    attempt = _statement(*_intended.get(info.port, (info.host, info.port)))
    if fault := decide(attempt):
        steps.close()
        raise error_for(fault.kind, sys.modules["psycopg"], opening=False, target=attempt.target)


def observe(patches: Patches, psycopg: ModuleType) -> None:
    def opening(conninfo: str = "", **options: Any) -> Request:
        parameters = psycopg.conninfo.conninfo_to_dict(conninfo) | options
        return Request("postgres", "connect", address(*_server(parameters)))

    def opening_on_class(cls: type, *args: Any, **kwargs: Any) -> Request:
        return opening(*args, **kwargs)

    observe_calls(patches, psycopg, "connect", opening)
    for connection in (psycopg.Connection, psycopg.AsyncConnection):
        observe_calls(patches, connection, "connect", opening_on_class)
    for cursor in (psycopg.Cursor, psycopg.AsyncCursor):
        observe_calls(patches, cursor, "execute", _describe_statement)
    observe_errors(patches, psycopg.DatabaseError, "postgres")  # Commits, copies and pools.


def _describe_statement(cursor: Any, query: Any, params: Any = None, **_: Any) -> Request:
    connection = cursor.connection
    was_closed = connection.closed and not connection.broken  # Then it has no address.
    target = "" if was_closed else address(connection.info.host, connection.info.port)
    return Request("postgres", "statement", target, fingerprint_of(query, params))
