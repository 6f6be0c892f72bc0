"""The kind of each client library's real exceptions, provoked on loopback."""

import asyncio
import socket
import socketserver
import struct
import threading

import aiohttp
import boto3
import botocore.config
import httpx
import httpx2
import psycopg
import pytest
import redis
import redis.backoff
import redis.retry
import requests
import sqlalchemy

from emptyhanded import tool

TIMEOUT, RATE_LIMIT = ("timeout", True), ("rate_limit", True)
OUTAGE, BROKEN = ("upstream", True), ("upstream", False)
PERMISSION, INVALID = ("permission", False), ("invalid_input", False)
NOT_FOUND = ("not_found", False)


def diagnosis(action, *args):
    result = tool(action)(*args)
    return result.kind, result.retryable


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@pytest.fixture
def listen():
    """Start a server that answers every read with `reply`, or with None stays silent."""
    servers = []

    def start(reply, close=False):
        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                while data := self.request.recv(65536):
                    if reply is not None:
                        self.request.sendall(reply(data) if callable(reply) else reply)
                    if close:
                        return

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.daemon_threads = True
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server.server_address[1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def with_library(library):
    def get(url, timeout=30):
        response = library.get(url, timeout=timeout)
        response.raise_for_status()
        return response.json()

    return get


def with_aiohttp(url, timeout=30):
    async def get():
        limit = aiohttp.ClientTimeout(total=timeout)
        async with aiohttp.ClientSession(timeout=limit) as session, session.get(url) as response:
            response.raise_for_status()
            return await response.json()

    return asyncio.run(get())


@pytest.mark.parametrize(
    "get",
    [with_library(httpx), with_library(httpx2), with_library(requests), with_aiohttp],
    ids=["httpx", "httpx2", "requests", "aiohttp"],
)
class TestHttp:
    HALF_A_BODY = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 9\r\n\r\n["

    def test_statuses(self, get, serve):
        url = serve(lambda handler: handler.reply(int(handler.path[1:]), {}))
        expected = {
            400: INVALID,
            401: PERMISSION,
            403: PERMISSION,
            404: NOT_FOUND,
            408: TIMEOUT,
            422: INVALID,
            429: RATE_LIMIT,
            500: OUTAGE,
            503: OUTAGE,
            504: TIMEOUT,
        }
        assert {status: diagnosis(get, f"{url}/{status}") for status in expected} == expected
        assert tool(get)(f"{url}/503").to_model().endswith("answered with HTTP 503.")

    def test_refused(self, get, closed_port):
        assert diagnosis(get, f"http://127.0.0.1:{closed_port}") == OUTAGE

    @pytest.mark.parametrize("reply", [None, HALF_A_BODY], ids=["silent", "stalled"])
    def test_timeouts(self, get, listen, reply):
        assert diagnosis(get, f"http://127.0.0.1:{listen(reply)}", 0.2) == TIMEOUT

    @pytest.mark.parametrize("reply", [b"", b"nonsense\r\n\r\n", HALF_A_BODY])
    def test_broken_connections(self, get, listen, reply):
        assert diagnosis(get, f"http://127.0.0.1:{listen(reply, close=True)}") == OUTAGE

    def test_malformed_json(self, get, serve):
        assert diagnosis(get, serve(lambda handler: handler.reply(200, b"<html>"))) == OUTAGE

    def test_a_url_without_a_scheme(self, get):
        assert diagnosis(get, "/orders") == ("internal", False)


class TestBoto3:
    def scan(self, url, timeout=30, limit=1):
        config = botocore.config.Config(retries={"total_max_attempts": 1}, read_timeout=timeout)
        session = boto3.Session("id", "secret", region_name="eu-west-1")
        client = session.client("dynamodb", endpoint_url=url, config=config)
        return client.scan(TableName="orders", Limit=limit)

    @pytest.mark.parametrize(
        ("status", "code", "expected"),
        [
            (400, "ProvisionedThroughputExceededException", RATE_LIMIT),
            (400, "ThrottlingException", RATE_LIMIT),
            (400, "AccessDeniedException", PERMISSION),
            (400, "ExpiredTokenException", PERMISSION),
            (400, "ResourceNotFoundException", NOT_FOUND),
            (400, "ValidationException", INVALID),
            (500, "InternalServerError", OUTAGE),
        ],
    )
    def test_error_codes(self, serve, status, code, expected):
        url = serve(lambda handler: handler.reply(status, {"__type": code}))
        assert diagnosis(self.scan, url) == expected

    def test_before_any_reply(self, closed_port, listen):
        assert diagnosis(self.scan, f"http://127.0.0.1:{closed_port}") == OUTAGE
        assert diagnosis(self.scan, f"http://127.0.0.1:{listen(None)}", 0.2) == TIMEOUT
        assert diagnosis(self.scan, f"http://127.0.0.1:{closed_port}", 1, "ten") == INVALID
        assert diagnosis(botocore.exceptions.NoCredentialsError) == PERMISSION


class TestRedis:
    def get(self, port, timeout=30):
        once = redis.retry.Retry(redis.backoff.NoBackoff(), 0)
        with redis.Redis("127.0.0.1", port, socket_timeout=timeout, retry=once) as client:
            return client.get("key")

    @pytest.mark.parametrize(
        ("reply", "expected"),
        [
            (b"-NOAUTH Authentication required.\r\n", PERMISSION),
            (b"-NOPERM this user has no permissions\r\n", PERMISSION),
            (b"-LOADING Redis is loading the dataset in memory\r\n", OUTAGE),
            (b"-WRONGTYPE Operation against a key holding the wrong kind of value\r\n", BROKEN),
        ],
    )
    def test_error_replies(self, listen, reply, expected):
        assert diagnosis(self.get, listen(reply)) == expected

    def test_before_any_reply(self, closed_port, listen):
        assert diagnosis(self.get, closed_port) == OUTAGE
        assert diagnosis(self.get, listen(None), 0.2) == TIMEOUT


def postgres(sqlstate, text, at_login=False):
    """Just enough of PostgreSQL's protocol to answer a login or a query with an error."""

    def message(kind, body):
        return kind + struct.pack("!i", len(body) + 4) + body

    error = message(b"E", f"SERROR\0C{sqlstate}\0M{text}\0\0".encode())
    ready = message(b"Z", b"I")

    def reply(data):
        if data.startswith(b"\0"):
            return error if at_login else message(b"R", bytes(4)) + ready
        return b"" if data.startswith(b"X") else error + ready

    return reply


def with_psycopg(port):
    address = f"postgresql://app@127.0.0.1:{port}/shop?sslmode=disable&gssencmode=disable"
    with psycopg.connect(address, autocommit=True) as connection:
        return connection.execute("select 1").fetchall()


class TestPsycopg:
    @pytest.mark.parametrize(
        ("sqlstate", "text", "expected"),
        [
            ("57014", "canceling statement due to statement timeout", TIMEOUT),
            ("55P03", "canceling statement due to lock timeout", TIMEOUT),
            ("40P01", "deadlock detected", OUTAGE),
            ("40001", "could not serialize access", OUTAGE),
            ("57P01", "terminating connection due to administrator command", OUTAGE),
            ("53300", "sorry, too many clients already", OUTAGE),
            ("42501", "permission denied for table orders", PERMISSION),
            ("42P01", 'relation "orders" does not exist', BROKEN),
            ("42601", "syntax error", BROKEN),
            ("25P02", "current transaction is aborted", BROKEN),
            ("25006", "cannot execute INSERT in a read-only transaction", PERMISSION),
            ("22P02", "invalid input syntax for type integer", INVALID),
            ("23505", "duplicate key value", INVALID),
        ],
    )
    def test_sqlstates_bare_and_wrapped_by_sqlalchemy(self, listen, sqlstate, text, expected):
        def wrapped(port):
            try:
                return with_psycopg(port)
            except psycopg.Error as error:
                raise sqlalchemy.exc.DBAPIError.instance("x", (), error, psycopg.Error) from error

        port = listen(postgres(sqlstate, text))
        assert diagnosis(with_psycopg, port) == diagnosis(wrapped, port) == expected

    def test_connecting(self, closed_port, listen):
        rejecting = postgres("28P01", 'password authentication failed for user "app"', True)
        assert diagnosis(with_psycopg, closed_port) == OUTAGE
        assert diagnosis(with_psycopg, listen(rejecting, close=True)) == PERMISSION


class TestSQLAlchemy:
    def test_refused(self, closed_port):
        engine = sqlalchemy.create_engine(f"postgresql+psycopg://app@127.0.0.1:{closed_port}/shop")
        assert diagnosis(engine.connect) == OUTAGE

    def test_on_sqlite(self, tmp_path):
        engine = sqlalchemy.create_engine(
            f"sqlite:///{tmp_path}/shop.db?timeout=0", pool_size=2, max_overflow=0, pool_timeout=0.1
        )
        with engine.connect() as writer, engine.connect() as reader:
            run = reader.exec_driver_sql
            writer.exec_driver_sql("create table t (timeout)")
            assert diagnosis(engine.connect) == TIMEOUT
            assert diagnosis(run, "select * from missing") == BROKEN
            assert diagnosis(lambda: run("select * from t").one()) == NOT_FOUND
            writer.exec_driver_sql("begin exclusive")
            assert diagnosis(run, "select timeout from t") == OUTAGE
        engine.dispose()
