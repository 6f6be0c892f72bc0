"""Each driver against a real server."""

import asyncio
import contextlib
import functools
from concurrent.futures import ThreadPoolExecutor

import aiosqlite
import asyncpg
import duckdb
import grpc
import psycopg
import psycopg2
import pymongo
import pytest
import redis
import redis.asyncio
import sqlalchemy
from sqlalchemy.ext.asyncio import create_async_engine

from emptyhanded import tool


def with_dbapi(driver, address, sql):
    with contextlib.closing(driver.connect(f"postgresql://{address}")) as connection:
        connection.cursor().execute(sql)


async def with_psycopg_async(address, sql):
    async with await psycopg.AsyncConnection.connect(f"postgresql://{address}") as connection:
        await connection.execute(sql)


async def with_asyncpg(address, sql):
    connection = await asyncpg.connect(f"postgresql://{address}")
    try:
        await connection.execute(sql)
    finally:
        await connection.close()


def with_sqlalchemy(address, sql):
    url = f"postgresql+psycopg2://{address}"
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
        connection.execute(sqlalchemy.text(sql))


async def with_sqlalchemy_async(address, sql):
    engine = create_async_engine(f"postgresql+asyncpg://{address}", poolclass=sqlalchemy.NullPool)
    async with engine.connect() as connection:
        for statement in sql.split(";"):
            await connection.execute(sqlalchemy.text(statement))


DRIVERS = {
    "psycopg": functools.partial(with_dbapi, psycopg),
    "psycopg2": functools.partial(with_dbapi, psycopg2),
    "psycopg-async": lambda *call: asyncio.run(with_psycopg_async(*call)),
    "asyncpg": lambda *call: asyncio.run(with_asyncpg(*call)),
    "sqlalchemy": with_sqlalchemy,
    "sqlalchemy-async": lambda *call: asyncio.run(with_sqlalchemy_async(*call)),
}
STATEMENTS = {
    "SELECT 1 WHERE false": "empty",
    "CREATE TEMP TABLE t (id int UNIQUE); INSERT INTO t VALUES (1), (1)": "empty",
    "SELECT * FROM missing": "upstream",
    "SET statement_timeout = 20; SELECT pg_sleep(5)": "timeout",
    "SET ROLE pg_monitor; SELECT * FROM pg_authid": "permission",
    "SELECT pg_terminate_backend(pg_backend_pid())": "upstream",
}


@pytest.mark.parametrize("driver", DRIVERS)
def test_postgres(driver, postgres_port, refusing_port, swallow):
    def run(port, sql):
        return swallow(lambda: DRIVERS[driver](f"postgres@127.0.0.1:{port}/postgres", sql))

    assert {sql: run(postgres_port, sql) for sql in STATEMENTS} == STATEMENTS
    assert run(refusing_port, "SELECT 1") == "upstream"


@pytest.mark.parametrize("driver", [name for name in DRIVERS if name != "psycopg2"])
def test_a_statement_that_succeeds_when_it_is_retried(driver, postgres_port, swallow):
    address = f"postgres@127.0.0.1:{postgres_port}/postgres"
    with psycopg.connect(f"postgresql://{address}", autocommit=True) as holder:
        holder.execute("SELECT pg_advisory_lock(17)")

        def lock():
            DRIVERS[driver](address, "SET lock_timeout = 20; SELECT pg_advisory_xact_lock(17)")

        assert swallow(lock) == "timeout"
        assert (
            swallow(lock, lambda: holder.execute("SELECT pg_advisory_unlock(17)"), lock) == "empty"
        )


def with_redis(port, *command):
    with redis.Redis("127.0.0.1", port, socket_timeout=0.2, retry=None) as client:
        client.execute_command(*command)


def with_pipeline(port, *command):
    with redis.Redis("127.0.0.1", port, socket_timeout=0.2, retry=None) as client:
        client.pipeline(transaction=False).execute_command(*command).execute()


def with_redis_async(port, *command):
    async def run():
        options = {"port": port, "socket_timeout": 0.2, "retry": None}
        async with redis.asyncio.Redis(host="127.0.0.1", **options) as client:
            await client.execute_command(*command)

    asyncio.run(run())


@pytest.mark.parametrize("send", [with_redis, with_pipeline, with_redis_async])
def test_redis(send, redis_port, refusing_port, swallow):
    assert swallow(lambda: send(redis_port, "LRANGE", "absent", 0, -1)) == "empty"
    assert swallow(lambda: send(redis_port, "WAIT", 9, 5000)) == "timeout"
    assert swallow(lambda: send(refusing_port, "GET", "x")) == "upstream"
    send(redis_port, "SET", "watched", "text")
    read = functools.partial(send, redis_port, "LRANGE", "watched", 0, -1)
    assert swallow(read) == "upstream"
    assert swallow(read, lambda: send(redis_port, "DEL", "watched"), read) == "empty"


def test_embedded_databases(swallow):
    async def with_aiosqlite(sql):
        async with aiosqlite.connect(":memory:") as db:
            await db.execute(sql)

    for run in (duckdb.execute, lambda sql: asyncio.run(with_aiosqlite(sql))):
        assert swallow(functools.partial(run, "SELECT 1 WHERE false")) == "empty"
        assert swallow(functools.partial(run, "SELECT * FROM missing")) == "upstream"


def test_mongodb_out_of_reach(refusing_port, swallow):
    with pymongo.MongoClient("127.0.0.1", refusing_port, serverSelectionTimeoutMS=50) as client:
        assert swallow(client.shop.orders.find_one) == "timeout"


def test_grpc(swallow):
    def answer(request, context):
        context.abort(grpc.StatusCode[request.decode()], "as asked")

    methods = {"Get": grpc.unary_unary_rpc_method_handler(answer)}
    server = grpc.server(ThreadPoolExecutor(), [grpc.method_handlers_generic_handler("S", methods)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    kinds = {
        "UNAVAILABLE": "upstream",
        "DEADLINE_EXCEEDED": "timeout",
        "RESOURCE_EXHAUSTED": "rate_limit",
        "UNAUTHENTICATED": "permission",
        "NOT_FOUND": "not_found",
    }
    with grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        calls = {
            code: functools.partial(channel.unary_unary("/S/Get"), code.encode()) for code in kinds
        }
        raised = {code: tool(call, name="get")().kind for code, call in calls.items()}
        swallowed = {code: swallow(call) for code, call in calls.items()}
    server.stop(0)
    assert raised == kinds
    assert swallowed == kinds | {"NOT_FOUND": "empty"}
