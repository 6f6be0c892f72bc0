"""The standard library's exceptions. tests/frameworks has those of the client libraries."""

import asyncio
import contextlib
import json
import socket
import sqlite3
import subprocess
import sys
import urllib.request

import pytest
from pydantic import TypeAdapter

from emptyhanded import tool

if sys.version_info < (3, 11):
    from exceptiongroup import BaseExceptionGroup, ExceptionGroup


def diagnosis(action):
    result = tool(action)()
    return result.kind, result.retryable


def throw(error, cause=None):
    if cause:
        raise error from cause
    raise error


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (TimeoutError(), ("timeout", True)),
        (asyncio.TimeoutError(), ("timeout", True)),
        (subprocess.TimeoutExpired("grep", 1), ("timeout", True)),
        (subprocess.CalledProcessError(2, "grep"), ("upstream", False)),
        (ConnectionResetError(), ("upstream", True)),
        (socket.gaierror(), ("upstream", True)),
        (PermissionError(), ("permission", False)),
        (FileNotFoundError(), ("not_found", False)),
        (ModuleNotFoundError(), ("internal", False)),
        (ValueError(), ("invalid_input", False)),
        (KeyError(), ("internal", False)),
        (type("RateLimitExceeded", (Exception,), {})(), ("rate_limit", True)),
        (ExceptionGroup("", [TimeoutError()]), ("timeout", True)),
        (
            ExceptionGroup("", [KeyError(), ExceptionGroup("", [TimeoutError()])]),
            ("timeout", False),
        ),
    ],
    ids=repr,
)
def test_kinds(error, expected):
    assert diagnosis(lambda: throw(error)) == expected


def test_a_malformed_reply_is_not_the_models_fault():
    assert diagnosis(lambda: json.loads("<html>")) == ("upstream", True)
    assert diagnosis(lambda: TypeAdapter(int).validate_python("x")) == ("upstream", False)


def test_a_refused_connection_through_urllib():
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert diagnosis(lambda: opener.open(url)) == ("upstream", True)


def test_sqlite(tmp_path):
    path = tmp_path / "shop.db"
    with (
        contextlib.closing(sqlite3.connect(path, isolation_level=None)) as writer,
        contextlib.closing(sqlite3.connect(path, timeout=0)) as reader,
        contextlib.closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as read_only,
    ):
        writer.executescript("create table t (id primary key); insert into t values (1)")
        insert = "insert into t values (1)"
        assert diagnosis(lambda: writer.execute("select * from timeouts")) == ("upstream", False)
        assert diagnosis(lambda: writer.execute("selec")) == ("upstream", False)
        assert diagnosis(lambda: writer.execute(insert)) == ("invalid_input", False)
        assert diagnosis(lambda: read_only.execute(insert)) == ("permission", False)
        writer.execute("begin exclusive")
        assert diagnosis(lambda: reader.execute("select * from t")) == ("upstream", True)


def test_a_wrapped_exception_is_known_by_its_cause():
    def implicit():
        try:
            raise TimeoutError
        except TimeoutError:
            throw(ValueError("search failed"))

    assert diagnosis(lambda: throw(RuntimeError(), PermissionError())) == ("permission", False)
    assert diagnosis(implicit) == ("timeout", True)


def test_an_exception_that_the_caller_was_handling_is_not_a_cause():
    try:
        raise TimeoutError
    except TimeoutError:
        assert diagnosis(lambda: throw(KeyError())) == ("internal", False)


def test_a_hostile_exception_is_still_a_failure():
    class Hostile(Exception):
        def __str__(self):
            raise RuntimeError

        @property
        def response(self):
            raise RuntimeError

    error = Hostile()
    error.__cause__ = error
    assert diagnosis(lambda: throw(error)) == ("internal", False)


@pytest.mark.parametrize(
    "signal",
    [
        KeyboardInterrupt(),
        SystemExit(),
        GeneratorExit(),
        asyncio.CancelledError(),
        BaseExceptionGroup("", [TimeoutError(), KeyboardInterrupt()]),
    ],
    ids=repr,
)
def test_interrupts_pass_through(signal):
    with pytest.raises(type(signal)):
        tool(lambda: throw(signal))()


def test_a_namesake_of_a_frameworks_signal_is_a_failure():
    class ModelRetry(Exception):
        pass

    assert diagnosis(lambda: throw(ModelRetry())) == ("internal", False)


def test_a_missing_program_says_nothing_about_the_data():
    assert diagnosis(lambda: subprocess.run(["no-such-program"])) == ("upstream", False)
