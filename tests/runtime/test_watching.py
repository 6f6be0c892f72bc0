"""Watching, with the standard library's clients. conformance/ has the other libraries."""

import asyncio
import contextlib
import gc
import json
import linecache
import logging
import os
import random
import socket
import sqlite3
import subprocess
import sys
import threading
import time
import urllib.request
import weakref
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import pytest

from emptyhanded import AmbiguousEmptyError, Empty, Err, Ok, is_empty, on_result, optional, tool
from emptyhanded.faults import Fault, inject
from emptyhanded.intercept.observing import observe_calls
from emptyhanded.intercept.patches import Patches

watched = tool(empty_when=is_empty, watch=True)


def get(url, timeout=10, data=None):
    with urllib.request.urlopen(url, data, timeout) as response:
        return json.load(response)


def query(sql="SELECT * FROM missing"):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        return db.execute(sql).fetchall()


def fail_quietly():
    try:
        return query()
    except sqlite3.Error:  # The handler
        return []


def after_failure(value, **options):
    def lookup(customer):
        fail_quietly()
        return value

    return tool(lookup, **{"empty_when": is_empty, "watch": True} | options)("Ada")


@pytest.mark.parametrize(
    ("path", "expected"),
    {
        **{"500": "upstream", "503": "upstream", "429": "rate_limit", "400": "invalid_input"},
        **{"401": "permission", "403": "permission", "hangup": "upstream", "cut": "upstream"},
        **{"silent": "timeout", "stalled": "timeout"},
        **{"200": "empty", "404": "empty", "410": "empty"},
    }.items(),
)
def test_http(url, swallow, path, expected):
    timeout = 0.1 if expected == "timeout" else 10
    assert swallow(lambda: get(f"{url}/{path}", timeout)) == expected


def test_only_the_same_request_makes_a_failure_good(url, swallow):
    assert swallow(*[lambda: get(f"{url}/500,429,200")] * 3) == "empty"
    assert swallow(*[lambda: get(f"{url}/500,404")] * 2) == "empty"
    assert swallow(*[lambda: get(f"{url}/200,500")] * 2) == "upstream"
    assert swallow(lambda: get(f"{url}/500"), lambda: get(f"{url}/200")) == "upstream"
    posts = [lambda body=body: get(f"{url}/503,200", data=body) for body in (b"eu", b"us")]
    assert swallow(*posts) == "upstream"


def test_sockets(refusing_port, swallow):
    address = "127.0.0.1", refusing_port
    assert swallow(lambda: get(f"http://127.0.0.1:{refusing_port}")) == "upstream"
    assert swallow(lambda: socket.create_connection(address)) == "upstream"
    assert swallow(lambda: asyncio.run(asyncio.open_connection(*address))) == "upstream"
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        socket.create_connection(silent.getsockname(), timeout=0.01) as client,
    ):
        assert swallow(lambda: client.sendall(b"?")) == "empty"
        assert swallow(lambda: client.recv(1)) == "timeout"


def test_sqlite(tmp_path, swallow):
    assert swallow(query) == "upstream"
    assert swallow(lambda: query("SELECT 1 WHERE 0")) == "empty"
    assert swallow(lambda: sqlite3.connect(tmp_path / "absent" / "shop.db")) == "upstream"
    with (
        contextlib.closing(sqlite3.connect(tmp_path / "shop.db", isolation_level=None)) as writer,
        contextlib.closing(sqlite3.connect(tmp_path / "shop.db", timeout=0)) as reader,
        contextlib.closing(sqlite3.Connection(tmp_path / "shop.db", timeout=0)) as unhooked,
    ):
        writer.executescript("CREATE TABLE t (id PRIMARY KEY); INSERT INTO t VALUES (1)")
        assert swallow(lambda: writer.execute("INSERT INTO t VALUES (1)")) == "empty"
        writer.execute("BEGIN EXCLUSIVE")

        def read():
            return reader.execute("SELECT * FROM t").fetchall()

        assert swallow(read) == "upstream"
        assert swallow(lambda: unhooked.execute("SELECT * FROM t")) == "upstream"
        assert swallow(read, writer.commit, read) == "empty"


@pytest.mark.skipif(os.name != "posix", reason="These programs are POSIX's.")
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("grep absent /dev/null", "empty"),
        ("cat /dev/null | LC_ALL=C grep absent", "empty"),
        ("grep absent /no/such/file", "upstream"),
        ("cat /no/such/file", "upstream"),
        ("no-such-program", "upstream"),
        ("true", "empty"),
    ],
)
def test_programs(swallow, command, expected):
    async def run_async():
        process = await asyncio.create_subprocess_shell(command, stderr=subprocess.DEVNULL)
        await process.wait()

    assert swallow(lambda: subprocess.run(command, shell=True, capture_output=True)) == expected
    assert swallow(lambda: os.system(command)) == expected
    assert swallow(lambda: asyncio.run(run_async())) == expected
    if "|" not in command:
        assert swallow(lambda: subprocess.check_output(command.split())) == expected


def test_a_missing_file_is_an_answer(swallow, tmp_path):
    assert swallow((tmp_path / "absent").read_text) == "empty"


def test_waits_that_run_out(swallow):
    async def attempts(*delays):
        for delay in delays:
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(asyncio.sleep(delay), 0.01 if delay else 10)

    assert swallow(lambda: asyncio.run(attempts(10))) == "timeout"
    assert swallow(lambda: asyncio.run(attempts(10, 0))) == "empty"
    with ThreadPoolExecutor() as pool:
        job = pool.submit((released := threading.Event()).wait)
        assert swallow(lambda: job.result(0.01)) == "timeout"
        assert swallow(lambda: job.result(0.01), released.set, job.result) == "empty"


NOTHING = [
    *(None, [], {}, "", 0, False, "[]", Empty(), Ok([])),
    *("No orders found.", "Found 0 orders for Ada", "Error: customer not found", ["No results"]),
    {"customer": "Ada", "orders": [], "total": 0},
    {"success": True, "count": 0},
    {"results": [], "for": "ADA", "source": "jira", "cached": True},
    {"message": "No orders found"},
    '{"total": 0, "issues": [], "message": "कोई ऑर्डर नहीं"}',
    [{"type": "text", "text": "No results"}],
]
DATA = [
    *([1], [0], 3, True, "Ada has two orders.", {"id": 7, "tags": []}, {"success": True}),
    *("No orders: the database timed out.", "No results were harmed. " * 100),
    {"orders": [{"id": 7}], "refunds": []},
    {"answer": "Paris", "results": []},
    {"source": "print(1)"},
]


@pytest.mark.parametrize("value", NOTHING, ids=repr)
def test_nothing_after_a_failure_is_an_error(value):
    result = after_failure(value)
    assert (result.status, result.kind, result.cause) == ("error", "upstream", "OperationalError")


@pytest.mark.parametrize("value", DATA, ids=lambda value: repr(value)[:40])
def test_data_after_a_failure_is_unchanged_and_the_failure_on_record(value, outcomes):
    assert after_failure(value) == Ok(value)
    [(_, _, [failure])] = outcomes
    assert (failure.channel, failure.swallowed) == ("sqlite", False)


@pytest.mark.parametrize("options", [{}, {"never_empty": True}, {"side_effects": True}], ids=str)
def test_whatever_is_declared(options):
    assert after_failure([], empty_when=None, **options).status == "error"


def test_a_result_that_admits_the_failure_stays(outcomes):
    for own in (Err("permission"), Ok([], missing="the EU region")):
        assert after_failure(own) == own
    assert after_failure({"rows": [], "error": "broken"}).retryable is False  # The real kind
    assert not any(failure.swallowed for *_, failures in outcomes for failure in failures)


def test_an_exception_that_claims_absence_is_a_swallow_too(outcomes):
    @watched
    def key(room):
        fail_quietly()
        raise ValueError(f"Room {room} does not exist")

    assert key("7").kind == "upstream"
    assert "does not exist" not in key("7").to_model()
    assert outcomes[0][2][0].swallowed


def test_a_vague_exception_after_a_failure_takes_the_real_kind():
    @watched
    def search():
        fail_quietly()
        raise ValueError("The index gave no answer")

    assert (search().kind, search().hint) == ("upstream", "The index gave no answer")


def test_the_log_names_the_failure_and_the_line_that_dropped_it(caplog, outcomes):
    after_failure([])
    [(name, _, [failure])] = outcomes
    assert "# The handler" in linecache.getline(*failure.dropped_at[:2])
    assert (name, failure.called_at.function) == ("lookup", "query")
    [record] = caplog.records
    assert record.levelno == logging.ERROR
    assert "sqlite statement :memory: failed (OperationalError)" in record.message
    assert f"dropped at {__file__}:{failure.dropped_at.row} in fail_quietly" in record.message


def test_log_mode_only_reports(caplog, outcomes):
    assert after_failure([], watch="log") == Empty([])
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
    assert outcomes[0][2][0].swallowed
    with pytest.raises(AmbiguousEmptyError):
        after_failure([], watch="log", empty_when=None)


@pytest.mark.parametrize(
    ("setting", "option", "status"),
    [
        *[("", None, "empty"), ("1", None, "error"), ("1", "log", "error"), ("1", False, "empty")],
        *[("log", True, "empty"), ("0", True, "empty")],
    ],
)
def test_the_environment_sets_every_tool_that_has_not_opted_out(
    setting, option, status, monkeypatch
):
    monkeypatch.setenv("EMPTYHANDED_WATCH", setting)
    assert after_failure([], watch=option).status == status


def test_bad_settings_are_refused(monkeypatch):
    with pytest.raises(TypeError, match='True, False or "log"'):
        tool(watch="warn")
    monkeypatch.setenv("EMPTYHANDED_WATCH", "warn")
    with pytest.raises(ValueError, match="takes 1, log or 0"):
        tool(list)


def test_optional(swallow, outcomes):
    def metric():
        with optional(), ThreadPoolExecutor() as pool:
            pool.submit(fail_quietly).result()
            query()

    assert swallow(metric) == "empty"
    assert outcomes[0][2] == ()
    assert swallow(metric, query) == "upstream"


def test_a_tool_answers_for_the_tools_that_it_calls(swallow):
    assert swallow(watched(fail_quietly)) == swallow(tool(query)) == "upstream"


def test_tasks_threads_and_executors_are_followed(swallow):
    def in_thread():
        thread = threading.Thread(target=fail_quietly)
        thread.start()
        thread.join()

    async def in_task():
        await asyncio.gather(asyncio.to_thread(query), return_exceptions=True)

    async def in_executor():
        await asyncio.get_running_loop().run_in_executor(None, query)

    with ThreadPoolExecutor(1) as executor, ThreadPool(1) as pool:
        executor.submit(int).result()  # Its thread is older than the call.
        for step in (
            in_thread,
            lambda: asyncio.run(in_task()),
            lambda: asyncio.run(in_executor()),
            lambda: executor.submit(query).result(),
            lambda: pool.map(query, ["nonsense"]),
        ):
            assert swallow(step) == "upstream"


def test_a_returned_iterator_or_awaitable_is_part_of_the_call():
    async def nothing():
        return []

    def eager():
        fail_quietly()
        return nothing()

    assert asyncio.run(watched(eager)()).status == "error"
    assert watched(lambda: (row for _ in "a" for row in fail_quietly()))().status == "error"


def test_no_cross_talk_between_a_thousand_tasks_and_threads():
    rng = random.Random(1)
    fails = [rng.random() < 0.5 for _ in range(1000)]

    def work(fail):
        time.sleep(0)
        return fail_quietly() if fail else query("SELECT 1 WHERE 0")

    async def main(shared, callers):
        @watched
        async def in_task(fail):
            await asyncio.sleep(0)
            return await asyncio.get_running_loop().run_in_executor(shared, work, fail)

        in_thread = watched(lambda fail: shared.submit(work, fail).result())
        return await asyncio.gather(
            *(
                in_task(fail) if n % 2 else asyncio.wrap_future(callers.submit(in_thread, fail))
                for n, fail in enumerate(fails)
            )
        )

    with ThreadPoolExecutor(4) as shared, ThreadPoolExecutor(32) as callers:
        results = asyncio.run(main(shared, callers))
    assert [result.status for result in results] == ["error" if f else "empty" for f in fails]


def test_the_record_is_bounded_and_a_late_failure_still_counts(swallow, outcomes):
    assert swallow(*(lambda n=n: query(f"nonsense {n}") for n in range(150))) == "upstream"
    assert len(outcomes[0][2]) == 100


def test_the_record_holds_no_path_sql_or_frame(url, swallow, outcomes, caplog):
    class Local:
        pass

    def step():
        local = Local()
        references.append(weakref.ref(local))
        query("SELECT hunter2")

    references = []
    swallow(
        step, lambda: get(f"{url}/500/hunter2?key=hunter2"), lambda: os.system("A=hunter2 false")
    )
    gc.collect()
    assert len(outcomes[0][2]) == 3
    assert "hunter2" not in repr(outcomes) + outcomes[0][1].message + caplog.text
    assert references[0]() is None


def test_a_listener_cannot_break_a_call_and_can_be_removed(caplog):
    remove = on_result(lambda *_: 1 / 0)
    assert tool(lambda: [1])() == Ok([1])
    remove()
    tool(lambda: [1])()
    assert caplog.text.count("A listener failed") == 1


def test_a_listener_hears_every_outcome_before_delivery(outcomes):
    for value in ([1], [], TimeoutError()):
        tool(lambda value=value: value, empty_when=is_empty, deliver="text", name="t")()
    assert [(name, result.status, failures) for name, result, failures in outcomes] == [
        ("t", status, ()) for status in ("ok", "empty", "error")
    ]


@pytest.mark.parametrize(
    ("fault", "kind"), [("timeout", "timeout"), ("refused", "upstream"), ("http_429", "rate_limit")]
)
def test_injected_faults_are_seen(url, swallow, fault, kind):
    with inject(fault):
        assert swallow(lambda: get(f"{url}/200")) == kind
    with inject(Fault(fault, once=True)):
        assert swallow(*[lambda: get(f"{url}/200")] * 2) == "empty"


FIRST_WATCHED_INSIDE_INJECT = """
import http.client, sqlite3, sys, threading
from emptyhanded import is_empty, tool

def rows():
    try:
        return sqlite3.connect(":memory:").execute("SELECT 1 WHERE 0").fetchall()
    except sqlite3.Error:
        return []

def hooked():
    return http.client.HTTPConnection.getresponse, sqlite3.connect, threading.Thread.start

before = hooked()
tool(rows, empty_when=is_empty)()
assert hooked() == before and "emptyhanded.intercept.hooks" not in sys.modules

from emptyhanded.faults import inject
with inject("db_error"):
    rows = tool(rows, empty_when=is_empty, watch=True)
    print(rows().status)
print(rows().status)
with inject("db_error"):
    print(rows().status)
print(rows().status)
"""


def test_nothing_is_hooked_until_a_tool_asks_even_inside_inject():
    command = [sys.executable, "-c", FIRST_WATCHED_INSIDE_INJECT]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == ["error", "empty", "error", "empty"], done.stderr


def test_a_call_that_a_hook_cannot_describe_still_counts_and_is_unchanged(swallow):
    class Client:
        def send(self, error):
            if error:
                raise error
            return "reply"

    observe_calls(Patches(), Client, "send", lambda *_: 1 / 0)
    assert watched(lambda: Client().send(None))() == Ok("reply")
    assert watched(lambda: Client().send(TimeoutError()))().cause == "TimeoutError"
    assert swallow(lambda: Client().send(TimeoutError())) == "timeout"
