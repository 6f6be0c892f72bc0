"""Database drivers that are only watched. Faults reach them through SQLAlchemy or sockets."""

from types import ModuleType
from typing import Any

from emptyhanded.intercept.observing import Request, fingerprint_of, observe_calls, observe_errors
from emptyhanded.intercept.patches import Patches


def observe_asyncpg(patches: Patches, asyncpg: ModuleType) -> None:
    def opening(*_: Any, **__: Any) -> Request:
        return Request("postgres", "connect", "")

    def statement(connection: Any, *query_and_arguments: Any, **_: Any) -> Request:
        return Request("postgres", "statement", "", fingerprint_of(query_and_arguments))

    observe_calls(patches, asyncpg, "connect", opening)
    for name in ("execute", "executemany", "fetch", "fetchrow", "fetchval"):
        observe_calls(patches, asyncpg.Connection, name, statement)


def observe_psycopg2(patches: Patches, psycopg2: ModuleType) -> None:
    observe_errors(patches, psycopg2.DatabaseError, "postgres")
    observe_errors(patches, psycopg2.InterfaceError, "postgres")


def observe_duckdb(patches: Patches, duckdb: ModuleType) -> None:
    observe_errors(patches, duckdb.DatabaseError, "duckdb")


def observe_pymongo(patches: Patches, pymongo: ModuleType) -> None:
    # Its own threads do the connecting, so the caller learns of an outage only by this.
    observe_errors(patches, pymongo.errors.ServerSelectionTimeoutError, "mongodb")


def observe_grpc(patches: Patches, module: ModuleType) -> None:
    def calling(stub: Any, request: Any, *_: Any, **__: Any) -> Request:
        return Request("grpc", "call", "", fingerprint_of(stub._method, request))

    for name in ("__call__", "with_call"):
        observe_calls(patches, module._UnaryUnaryMultiCallable, name, calling)
