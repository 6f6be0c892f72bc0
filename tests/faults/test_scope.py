"""Aiming, the ledger, concurrency and clean-up, through the standard library's HTTP client."""

import asyncio
import http.client
import random
import socket
import sqlite3
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import emptyhanded
from emptyhanded.faults import Fault, inject
from emptyhanded.intercept.hooks import installed
from emptyhanded.intercept.ledger import MAX_CALLS


def status(server):
    try:
        with urllib.request.urlopen(server.url + "secret?token=secret", timeout=30) as response:
            return response.status
    except urllib.error.HTTPError as error:
        with error:
            return error.code
    except urllib.error.URLError as error:
        return type(error.reason)


def test_the_ledger_records_each_call_and_none_of_its_data(server):
    fault, spare = Fault("http_500", nth=2), Fault("db_error")
    with inject(fault, spare) as ledger:
        assert [status(server) for _ in range(3)] == [200, 500, 500]
    assert [call.outcome for call in ledger.calls] == ["passed", "faulted", "faulted"]
    assert [(hit.fault, str(hit)) for hit in ledger.hits] == [
        (fault, f"http GET {server.host}")
    ] * 2
    assert ledger.unfired == [spare]
    assert "secret" not in repr(ledger.calls)
    assert status(server) == 200


def test_nth_and_once_fail_exactly_the_calls_that_they_name():
    chance = random.Random(1)
    for _ in range(40):
        nth, once, calls = chance.randint(1, 6), chance.random() < 0.5, chance.randint(0, 8)
        failed = []
        with inject(Fault("db_error", nth=nth, once=once)) as ledger:
            for number in range(1, calls + 1):
                connection = sqlite3.connect(":memory:")
                try:
                    connection.execute("SELECT 1")
                except sqlite3.OperationalError:
                    failed.append(number)
                connection.close()
        assert failed == list(range(nth, calls + 1))[: 1 if once else None]
        assert bool(ledger.unfired) == (calls < nth)


def test_faults_that_fire_once_make_a_sequence(server):
    with inject(Fault("http_429", once=True), Fault("http_500", once=True)):
        assert [status(server) for _ in range(3)] == [429, 500, 200]


def test_hosts_are_aimed_at_blocked_or_allowed(start_server):
    aimed, other, model = (start_server() for _ in range(3))
    fault = Fault("http_500", host=aimed.host)
    with inject(fault):
        assert [status(each) for each in (aimed, other, model)] == [500, 200, 200]
    with inject(fault, block=True, allow=[model.host]):
        assert [status(each) for each in (aimed, other, model)] == [
            *(500, ConnectionRefusedError, 200)
        ]
    with inject(Fault("http_401", host="127.*"), allow=model.host):
        assert [status(each) for each in (aimed, model)] == [401, 200]


def test_an_inner_scope_comes_first_and_the_outer_still_holds(server):
    with inject("http_500"):
        with inject(Fault("http_429", once=True)):
            assert [status(server), status(server)] == [429, 500]
        assert status(server) == 500


def in_thread(function):
    results = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


def in_executor(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def in_loop(hand_over):
    async def main(function):
        return await hand_over(function)

    return lambda function: asyncio.run(main(function))


@pytest.mark.parametrize(
    "elsewhere",
    [
        in_thread,
        in_executor,
        in_loop(lambda function: asyncio.to_thread(function)),
        in_loop(lambda function: asyncio.get_running_loop().run_in_executor(None, function)),
    ],
)
def test_a_fault_aimed_at_a_tool_follows_its_work_and_no_other(server, elsewhere):
    def revenue():
        return elsewhere(lambda: status(server))

    def model():
        return elsewhere(lambda: status(server))

    with inject(Fault("http_500", tool="revenue")):
        assert [model(), revenue(), model()] == [200, 500, 200]
    with inject("http_500"):
        assert model() == 500


def test_a_tool_is_known_by_its_classs_name_and_not_confused_with_a_library(server):
    class Search:
        name = "request"

        def _run(self):
            return status(server)

    with inject(Fault("http_500", tool="request")):
        assert [status(server), Search()._run()] == [200, 500]


def test_a_pools_thread_is_not_tainted_by_the_scope_that_started_it(server):
    with ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(1) as outsider:
        ready = threading.Event()
        outside = outsider.submit(lambda: ready.wait() and pool.submit(status, server).result())
        with inject("http_500"):
            assert pool.submit(status, server).result() == 500
            ready.set()
            assert outside.result() == 200


def test_a_thousand_interleaved_scopes_keep_to_themselves(server):
    async def agent(number):
        kind, expected = [("http_500", 500), ("http_429", 429)][number % 2]
        with inject(kind) as ledger:
            await asyncio.sleep(0)
            during = await asyncio.to_thread(status, server)
        return during == expected, len(ledger.calls), await asyncio.to_thread(status, server)

    async def main():
        return await asyncio.gather(*map(agent, range(1000)))

    assert asyncio.run(main()) == [(True, 1, 200)] * 1000


def test_work_that_outlives_its_scope_is_real_and_reported(server):
    go, results = threading.Event(), []
    with installed():
        with inject("http_500") as ledger:
            thread = threading.Thread(target=lambda: go.wait() and results.append(status(server)))
            thread.start()
        go.set()
        thread.join()
    assert results == [200]
    assert [call.outcome for call in ledger.calls] == ["late"]


def test_sleeps_are_skipped_only_after_a_failure(server, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    for skip_sleeps in (True, False):
        with inject("http_500", skip_sleeps=skip_sleeps):
            time.sleep(1)
            status(server)
            time.sleep(2)
    assert slept == [1, 0, 1, 2]
    with inject("http_500"):
        status(server)
        assert asyncio.run(asyncio.wait_for(asyncio.sleep(3600, "woke"), 30)) == "woke"


def test_a_patched_builtin_still_is_no_method():
    with inject():

        class Clock:
            sleep = time.sleep

        assert Clock().sleep(0) is None


def test_nothing_stays_patched_even_after_an_error():
    owners = (socket, socket.socket, sqlite3, subprocess.Popen, time, asyncio, threading.Thread)
    owners += (http.client.HTTPConnection, ThreadPoolExecutor, asyncio.BaseEventLoop)

    def snapshot():
        return [dict(vars(owner)) for owner in owners], list(sys.meta_path)

    before = snapshot()
    with pytest.raises(ZeroDivisionError), inject("timeout"):
        assert snapshot() != before
        raise ZeroDivisionError
    assert snapshot() == before


def test_a_library_first_imported_inside_the_scope_is_covered():
    program = """
from emptyhanded.faults import inject
import sys
assert "sqlite3" not in sys.modules
with inject("timeout"):
    from sqlite3 import connect
    connect(":memory:").execute("SELECT 1")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.endswith("sqlite3.OperationalError: database is locked\n")


def test_the_ledger_is_bounded_but_never_loses_a_first_hit():
    with inject(Fault("db_error", nth=MAX_CALLS + 10)) as ledger:
        connection = sqlite3.connect(":memory:")
        with pytest.raises(sqlite3.OperationalError):
            while True:
                connection.execute("SELECT 1")
    connection.close()
    assert (len(ledger.calls), len(ledger.hits)) == (MAX_CALLS + 1, 1)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("timout", {}, "Did you mean `timeout`"),
        ("zzz", {}, "Choose from timeout"),
        ("timeout", {"nth": 0}, "counts calls from 1"),
        ("timeout", {"tool": len}, "takes a name"),
        ("timeout", {"host": "http://127.0.0.1"}, "not as a URL"),
        ("timeout", {"at": "json.loads"}, "belong to the fault"),
        ("exception", {"at": "json.loads"}, "needs `at`"),
        ("exception", {"at": "json.loads", "error": "ValueError"}, "takes an exception"),
        ("exception", {"at": "json.loads", "error": UnicodeDecodeError}, "needs arguments"),
    ],
)
def test_a_bad_fault_says_what_is_wrong(kind, options, message):
    with pytest.raises(ValueError, match=message):
        Fault(kind, **options)


@pytest.mark.parametrize("module", ["subprocess_tools", "threading_helpers", "http.clients"])
def test_a_module_whose_name_only_begins_like_a_librarys_holds_tools(server, module):
    namespace = {"__name__": module, "status": status}
    exec("def orders(server): return status(server)", namespace)
    with inject(Fault("http_500", tool="orders")):
        assert namespace["orders"](server) == 500


def test_faults_work_in_a_process_with_only_the_standard_library():
    code = f"""
import sys
sys.path.insert(0, {str(Path(emptyhanded.__file__).parents[1])!r})
import sqlite3
from emptyhanded.intercept.injection import inject
with inject("db_error"):
    try:
        sqlite3.connect(":memory:").execute("SELECT 1")
    except sqlite3.Error as error:
        print(error, "pydantic" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("disk I/O error False\n", "")
