"""The hooks that need only the standard library, each beside the real failure."""

import asyncio
import os
import platform
import socket
import sqlite3
import subprocess
import sys
import types
from contextlib import closing

import pytest

from emptyhanded.faults import Fault, inject


def raised(call):
    with pytest.raises(Exception) as caught:
        call()
    return type(caught.value), str(caught.value), getattr(caught.value, "sqlite_errorname", None)


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "shop.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE orders (n)")
    return path


def count(path):
    with closing(sqlite3.connect(path, timeout=0)) as connection:
        return connection.execute("SELECT count(*) FROM orders").fetchone()[0]


def test_sqlite_faults_match_the_real_failures(database, tmp_path):
    real = {"refused": raised(lambda: count(tmp_path / "missing" / "shop.db"))}
    with closing(sqlite3.connect(database, isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        real["timeout"] = raised(lambda: count(database))
    journal = tmp_path / "shop.db-journal"
    journal.mkdir()
    real["db_error"] = raised(lambda: count(database))
    journal.rmdir()
    for kind, failure in real.items():
        with inject(Fault(kind, host="shop.db")):
            assert raised(lambda: count(database)) == failure


class OwnConnection(sqlite3.Connection):
    pass


class OwnCursor(sqlite3.Cursor):
    pass


WRITES = [
    lambda connection: connection.execute("INSERT INTO orders VALUES (1)"),
    lambda connection: connection.executemany("INSERT INTO orders VALUES (?)", [(1,)]),
    lambda connection: connection.executescript("INSERT INTO orders VALUES (1);"),
    lambda connection: connection.cursor().execute("INSERT INTO orders VALUES (1)"),
    lambda connection: connection.cursor(OwnCursor).execute("INSERT INTO orders VALUES (1)"),
]


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("opened", ["inside", "before"])
@pytest.mark.parametrize("factory", [sqlite3.Connection, OwnConnection])
def test_no_sqlite_write_escapes(database, write, opened, factory):
    def connect():
        return sqlite3.connect(database, isolation_level=None, factory=factory)

    connection = connect() if opened == "before" else None
    with inject(Fault("db_error", nth=2, host="shop.db")) as ledger:
        connection = connection or connect()
        write(connection)
        with pytest.raises(sqlite3.OperationalError):
            write(connection)
    assert isinstance(connection, factory)
    assert (count(database), len(ledger.calls)) == (1, 2)
    write(connection)
    assert count(database) == 2
    connection.close()


def outcome(command, **options):
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True, **options)
    except subprocess.SubprocessError as error:
        assert error.cmd == command
        return type(error), getattr(error, "returncode", None), bool(error.stdout)


@pytest.mark.parametrize(
    ("kind", "real"), [("nonzero_exit", "echo no >&2; exit 2"), ("timeout", "exec sleep 30")]
)
@pytest.mark.parametrize("shell", [False, True])
def test_a_program_fails_as_a_real_one_does_and_never_runs(tmp_path, kind, real, shell):
    expected = outcome(real, shell=True, timeout=0.5)
    marker = tmp_path / "ran"
    command = f"KEY=secret touch {marker}" if shell else ["touch", marker]
    with inject(Fault(kind, host="touch")) as ledger:
        assert outcome(command, shell=shell, timeout=3600) == expected
    assert [str(hit) for hit in ledger.hits] == ["subprocess run touch"]
    assert not marker.exists()


def test_a_stalled_program_with_no_time_limit_is_seen_killed():
    with inject("timeout"):
        assert subprocess.run(["true"]).returncode == -9


def test_asyncio_programs_and_os_system():
    async def run():
        process = await asyncio.create_subprocess_exec("true", stderr=subprocess.PIPE)
        try:
            _, errors = await asyncio.wait_for(process.communicate(), 3600)
        except asyncio.TimeoutError:
            process.kill()
            await process.wait()
            return "timed out"
        return process.returncode, errors

    with inject("timeout"):
        assert asyncio.run(run()) == "timed out"
    with inject("nonzero_exit"):
        assert asyncio.run(run()) == (2, b"error: operation failed\n")
        assert os.waitstatus_to_exitcode(os.system("true")) == 2


def test_asking_about_the_machine_is_not_the_tools_io():
    with inject("nonzero_exit") as ledger:
        platform.architecture()
    assert ledger.calls == []


def test_the_backstop_fails_cold_and_warm_sockets(server, refusing_port):
    real = raised(lambda: socket.create_connection(("127.0.0.1", refusing_port)))
    address = ("127.0.0.1", server.port)
    with socket.create_connection(address) as warm, socket.socket() as cold:
        with inject("http_500", block=True) as ledger:
            assert raised(lambda: socket.create_connection(address)) == real
            assert raised(lambda: cold.connect(address)) == real
            assert cold.connect_ex(address) != 0
            assert raised(lambda: warm.sendall(b"GET / HTTP/1.0\r\n\r\n")) == real
            assert raised(lambda: asyncio.run(asyncio.open_connection(*address)))[0] is real[0]
        assert warm.recv(1) == b""
    assert [call.outcome for call in ledger.calls] == ["blocked"] * 5
    assert server.requests == 0


def test_the_backstop_stops_datagrams():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        with inject("timeout"), pytest.raises(TimeoutError):
            receiver.sendto(b"first", receiver.getsockname())
        receiver.sendto(b"second", receiver.getsockname())
        assert receiver.recv(10) == b"second"


@pytest.fixture
def warehouse(monkeypatch):
    module = types.ModuleType("warehouse")
    monkeypatch.setitem(sys.modules, "warehouse", module)
    source = """
def query(): return "rows"
async def query_async(): return "rows"
renamed = query
class Client:
    def method(self): return "rows"
    @classmethod
    def on_class(cls): return "rows"
    @staticmethod
    def static(): return "rows"
"""
    exec(source, vars(module))
    return module


@pytest.mark.parametrize(
    ("path", "call"),
    [
        ("query", lambda module: module.query()),
        ("query", lambda module: module.renamed()),
        ("query_async", lambda module: asyncio.run(module.query_async())),
        ("Client.method", lambda module: module.Client().method()),
        ("Client.on_class", lambda module: module.Client.on_class()),
        ("Client.static", lambda module: module.Client().static()),
    ],
)
def test_a_dotted_path_raises_the_named_error(warehouse, path, call):
    before = dict(vars(warehouse)), dict(vars(warehouse.Client))
    with inject(Fault("exception", at=f"warehouse.{path}", error=LookupError("gone"), nth=2)):
        assert call(warehouse) == "rows"
        with pytest.raises(LookupError, match="gone"):
            call(warehouse)
    assert (vars(warehouse), dict(vars(warehouse.Client))) == before


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("json.nothing", "cannot find"),
        ("nothing", "cannot find"),
        ("json.JSONDecoder", "is a class"),
        ("os.sep", "not a function"),
        ("sqlite3.Cursor.execute", "cannot patch"),
    ],
)
def test_a_bad_dotted_path_is_refused(path, message):
    with (
        pytest.raises(ValueError, match=message),
        inject(Fault("exception", at=path, error=OSError)),
    ):
        pass


def pair_over_loopback(*_):
    """How Windows, which has no pairs of its own, makes one."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        ours = socket.socket()
        ours.connect(listener.getsockname())
        return listener.accept()[0], ours


@pytest.mark.parametrize("is_older", [False, True], ids=["new loop", "older loop"])
def test_an_event_loops_own_sockets_are_spared(monkeypatch, is_older):
    monkeypatch.setattr(socket, "socketpair", pair_over_loopback)
    older = asyncio.new_event_loop() if is_older else None
    with (
        inject("refused", block=True) as ledger,
        closing(older or asyncio.new_event_loop()) as loop,
    ):
        assert loop.run_until_complete(asyncio.wait_for(asyncio.to_thread(int), 10)) == 0
    assert ledger.calls == []
