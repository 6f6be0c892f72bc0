"""The plugin and the assertion, in real pytest runs."""

import asyncio
import sqlite3
import subprocess
import sys
import urllib.request
from contextlib import closing

import pytest

from emptyhanded import tool
from emptyhanded.faults import Fault, assert_no_swallow

SUITE = """
import pytest
from emptyhanded.faults import assert_no_swallow

def lying():
    try:
        return _fetch()
    except OSError:
        return []

@pytest.fixture
def cleans_up_with_io(fault):
    yield
    assert _fetch() == ["real"]

def test_block_passes(fault):
    with fault("http_500") as ledger, pytest.raises(OSError):
        _fetch()
    assert len(ledger.hits) == 1
    assert _fetch() == ["real"]

def test_rest_of_test_passes(fault, cleans_up_with_io):
    fault("timeout", nth=2)
    assert [lying(), lying()] == [["real"], []]

def test_unfired_fails(fault):
    with fault("db_error"):
        lying()

def test_own_failure_fails(fault):
    fault("timeout")
    assert 1 == 2

def test_honest_passes():
    assert_no_swallow(_fetch)

def test_lying_fails():
    assert_no_swallow(lying)
"""


def run_pytest(project, *options):
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_a_users_suite(project, options):
    project.write(SUITE, "test_tools.py")
    output = run_pytest(project, *options)
    for name in ("block_passes", "rest_of_test_passes", "honest_passes"):
        assert f"PASSED test_tools.py::test_{name}" in output
    assert "3 failed, 3 passed in" in output
    assert "the fault db_error never fired, so it tested nothing. Seen: http GET" in output
    assert "the fault timeout never fired" not in output
    assert "lying swallowed timeout, refused, http_500, http_429, http_401 at" in output


def test_a_suite_that_does_not_use_it_loads_only_the_plugin(project):
    project.write(
        """
        import sys
        def test_modules():
            ours = {name for name in sys.modules if name.startswith(("emptyhanded", "pydantic"))}
            assert ours == {"emptyhanded", "emptyhanded.pytest_plugin"}
        """,
        "test_tools.py",
    )
    assert "1 passed" in run_pytest(project)


@pytest.fixture
def fetch(server):
    return lambda: urllib.request.urlopen(server.url).read()


def test_a_tool_with_no_io_fails():
    with pytest.raises(AssertionError, match=r"never fired beneath .*: no I/O"):
        assert_no_swallow(lambda: [])


def test_a_fault_that_does_not_fit_fails(fetch):
    with pytest.raises(AssertionError, match=r"db_error never fired .* http GET .* \(blocked\)"):
        assert_no_swallow(fetch, faults=["timeout", "db_error"])


def test_an_allowed_host_calls_for_no_faults_of_its_own(fetch, server):
    def orders():
        fetch()
        with closing(sqlite3.connect(":memory:")) as db:
            return db.execute("SELECT 1").fetchall()

    assert_no_swallow(orders, allow=[server.host])
    assert server.requests == 4  # Once for each fault that fits SQLite, and once with none.


def test_a_later_call_is_reached_by_a_stand_in_or_by_letting_the_first_through(fetch, server):
    def orders():
        fetch()
        try:
            return [fetch()]
        except OSError:
            return []

    with pytest.raises(AssertionError, match="swallowed timeout at"):
        assert_no_swallow(orders, faults="timeout")
    assert server.requests == 0
    with pytest.raises(AssertionError, match="swallowed timeout from call 2"):
        assert_no_swallow(orders, faults=[Fault("timeout", nth=2)])
    assert server.requests == 1


def test_strict_mode_does_not_hide_a_swallow_and_async_tests_work(fetch):
    @tool
    async def orders():
        try:
            return await asyncio.to_thread(fetch)
        except OSError:
            return []

    async def async_test():
        assert_no_swallow(orders, faults=["refused"])

    with pytest.raises(AssertionError, match="orders swallowed refused"):
        asyncio.run(async_test())


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        (3, {}, "not a tool"),
        ([run_pytest, fetch], {"name": "run_pytes"}, "Did you mean `run_pytest`"),
        ([lambda: 1, lambda: 2], {}, "choose one tool"),
        (run_pytest, {"faults": []}, "nothing would be tested"),
        (run_pytest, {"arguments": {"projcet": 1}}, "Did you mean `project`"),
    ],
)
def test_misuse_is_explained(target, options, message):
    with pytest.raises(ValueError, match=message):
        assert_no_swallow(target, **options)
