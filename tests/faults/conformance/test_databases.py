"""Each database client raises the same from an injected fault as from a server that fails."""

import asyncio
import socket
import sqlite3
import uuid

import aiosqlite
import asyncpg
import psycopg
import pytest
import redis
import redis.asyncio
import sqlalchemy
from redis.backoff import ConstantBackoff, NoBackoff
from sqlalchemy.ext.asyncio import create_async_engine

from emptyhanded.faults import Fault, inject

KINDS = ["refused", "timeout", "db_error"]
# What makes a real PostgreSQL fail in each way.
REALLY = {
    "refused": "SELECT 1",  # Sent to a port that refuses.
    "timeout": "SELECT pg_sleep(5)",
    "db_error": "DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = 'io_error'; END $$",
}


def raised(call):
    with pytest.raises(Exception) as caught:
        call()
    error = caught.value
    return type(error), type(getattr(error, "orig", None))


def dsn(port):
    return f"host=127.0.0.1 port={port} user=postgres options='-c statement_timeout=300'"


@pytest.fixture
def rows_written(postgres_port):
    """Makes a table, and gives the statement that writes to it and a way to count its rows."""
    table = f"t{uuid.uuid4().hex}"
    with psycopg.connect(dsn(postgres_port), autocommit=True) as admin:
        admin.execute("SET statement_timeout = 0")
        admin.execute(f"CREATE TABLE {table} (n int)")
        yield (
            f"INSERT INTO {table} VALUES (1)",
            lambda: admin.execute(f"SELECT count(*) FROM {table}").fetchone()[0],
        )


@pytest.fixture(params=[psycopg.Connection, psycopg.AsyncConnection])
def connect(request, wait):
    opened = []

    def connect(port):
        opened.append(wait(request.param.connect(dsn(port), autocommit=True)))
        return opened[-1]

    yield connect
    for connection in opened:
        wait(connection.close())


@pytest.mark.parametrize("kind", KINDS)
def test_psycopg(kind, connect, wait, postgres_port, refusing_port, rows_written):
    insert, count = rows_written
    port = refusing_port if kind == "refused" else postgres_port
    real = raised(lambda: wait(connect(port).execute(REALLY[kind])))
    warm = connect(postgres_port)
    with inject(kind) as ledger:
        assert raised(lambda: wait(warm.execute(insert))) == real
        assert raised(lambda: wait(connect(postgres_port).execute(insert))) == real
    assert [hit.target for hit in ledger.hits] == [f"127.0.0.1:{postgres_port}"] * 2
    assert count() == 0
    wait(warm.execute(insert))
    assert count() == 1


@pytest.mark.parametrize("kind", ["timeout", "db_error"])
def test_blocked_psycopg_fails_at_the_statement_and_contacts_nobody(kind, connect, wait, server):
    with inject(Fault(kind, host=server.host), block=True) as ledger:
        connection = connect(server.port)
        with pytest.raises(psycopg.OperationalError):
            wait(connection.execute("SELECT 1"))
    assert (len(ledger.hits), server.connections) == (1, 0)
    # Kept past its scope, it must fail rather than answer with no rows.
    with pytest.raises(psycopg.OperationalError):
        wait(connection.execute("SELECT 1"))


def test_blocked_psycopg_has_transactions(server):
    with (
        inject("db_error", block=True),
        psycopg.connect(dsn(server.port)) as connection,
        pytest.raises(psycopg.errors.IoError),
        connection.transaction(),
        connection.transaction(),
    ):
        connection.execute("SELECT 1")


def copy(connection, insert):
    with connection.cursor().copy(f"COPY {insert.split()[2]} FROM STDIN") as rows:
        rows.write_row([1])


def in_pipeline(connection, insert):
    with connection.pipeline():
        connection.execute(insert)


@pytest.mark.parametrize(
    "write",
    [
        copy,
        in_pipeline,
        lambda connection, insert: connection.cursor().executemany(insert, [(), ()]),
        lambda connection, insert: list(connection.cursor().stream(f"{insert} RETURNING n")),
        lambda connection, insert: connection.cursor("named").execute("SELECT 1"),
    ],
)
def test_no_way_of_running_a_statement_escapes(write, postgres_port, rows_written):
    insert, count = rows_written
    connection = psycopg.connect(dsn(postgres_port), autocommit=True)
    with connection, inject("db_error"), pytest.raises(psycopg.errors.IoError):
        write(connection, insert)
    assert count() == 0


def engine_runner(driver, port, wait):
    url = f"postgresql+{driver}://postgres@127.0.0.1:{port}/postgres"
    if driver in ("psycopg", "psycopg2"):
        engine = sqlalchemy.create_engine(url, pool_pre_ping=True)

        def run(*statements):
            with engine.begin() as connection:
                for statement in statements:
                    connection.exec_driver_sql(statement)

        return engine, run
    engine = create_async_engine(url)

    async def run_async(statements):
        async with engine.begin() as connection:
            for statement in statements:
                await connection.exec_driver_sql(statement)

    return engine, lambda *statements: wait(run_async(statements))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "psycopg_async", "asyncpg"])
def test_sqlalchemy(driver, kind, wait, postgres_port, refusing_port, rows_written, server):
    insert, count = rows_written
    failing, run = engine_runner(
        driver, refusing_port if kind == "refused" else postgres_port, wait
    )
    real = raised(lambda: run("SET LOCAL statement_timeout = 100", REALLY[kind]))
    wait(failing.dispose())

    engine, run = engine_runner(driver, postgres_port, wait)
    with inject(kind):
        assert raised(lambda: run(insert)) == real
    run("SELECT 1")
    with inject(kind, block=True) as ledger:
        assert raised(lambda: run(insert)) == real
    assert [hit.channel for hit in ledger.hits] == ["sqlalchemy"]
    assert count() == 0
    with inject(Fault(kind, nth=3)) as ledger:
        run(insert, insert)
    assert (count(), ledger.hits) == (2, [])
    wait(engine.dispose())

    _, run = engine_runner(driver, server.port, wait)
    with inject(kind, block=True) as ledger:
        raised(lambda: run(insert))
    assert (len(ledger.hits), server.connections) == (1, 0)


def test_sqlalchemy_over_sqlite_fails_at_the_statement(tmp_path):
    path = tmp_path / "shop.db"
    holder = sqlite3.connect(path, isolation_level=None)
    holder.execute("CREATE TABLE orders (n)")
    holder.execute("BEGIN EXCLUSIVE")
    engine = sqlalchemy.create_engine(f"sqlite:///{path}", connect_args={"timeout": 0})
    query = sqlalchemy.text("SELECT * FROM orders")
    with engine.connect() as connection:
        real = raised(lambda: connection.execute(query))
    holder.close()
    engine.dispose()
    with inject("timeout", block=True), engine.connect() as connection:
        assert raised(lambda: connection.execute(query)) == real
    engine.dispose()


def test_aiosqlite_opened_before_the_fault(wait):
    with inject():
        database = wait(aiosqlite.connect(":memory:"))
        try:
            with inject("timeout"), pytest.raises(sqlite3.OperationalError, match="locked"):
                wait(database.execute("SELECT 1"))
            assert wait(database.execute_fetchall("SELECT 1")) == [(1,)]
        finally:
            wait(database.close())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("library", [redis, redis.asyncio], ids=["sync", "async"])
def test_redis(library, kind, wait, redis_port, refusing_port):
    def client(port):
        retry = library.retry.Retry(NoBackoff(), 0)
        return library.Redis(host="127.0.0.1", port=port, socket_timeout=0.5, retry=retry)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        ports = {"refused": refusing_port, "timeout": silent.getsockname()[1]}
        failing = client(ports.get(kind, redis_port))
        real = raised(lambda: wait(failing.eval("return redis.error_reply('ERR broken')", 0)))

    key, healthy = uuid.uuid4().hex, client(redis_port)
    for _ in ("cold", "warm"):
        with inject(kind) as ledger:
            assert raised(lambda: wait(healthy.incr(key))) == real
            assert raised(lambda: wait(healthy.pipeline().incr(key).execute())) == real
        assert {hit.channel for hit in ledger.hits} == {"redis"}
        assert wait(healthy.get(key)) is None
    for each in (failing, healthy):
        wait(getattr(each, "aclose", each.close)())


@pytest.mark.parametrize("library", [redis, redis.asyncio], ids=["sync", "async"])
def test_redis_retries_without_waiting(library, wait, redis_port):
    retry = library.retry.Retry(ConstantBackoff(3600), 2)
    client, key = library.Redis(host="127.0.0.1", port=redis_port, retry=retry), uuid.uuid4().hex
    with inject(Fault("timeout", nth=2, once=True)) as ledger:
        assert [wait(client.incr(key)) for _ in range(2)] == [1, 2]
    assert [call.outcome for call in ledger.calls] == ["passed", "faulted", "passed"]
    wait(getattr(client, "aclose", client.close)())


def test_the_backstop_stops_a_driver_that_has_no_seam(postgres_port, rows_written):
    insert, count = rows_written

    async def main():
        address = {"host": "127.0.0.1", "port": postgres_port, "user": "postgres"}
        warm = await asyncpg.connect(**address)
        with inject("http_500", block=True) as ledger:
            with pytest.raises(ConnectionRefusedError):
                await asyncpg.connect(**address)
            with pytest.raises(asyncpg.PostgresConnectionError):
                await warm.execute(insert)
        return ledger

    calls = asyncio.run(main()).calls
    assert {(call.channel, call.outcome) for call in calls} == {("socket", "blocked")}
    assert count() == 0
