"""The linter, the runtime and the probe are shown the same tools, and must say the same of each."""

import json
import runpy
import subprocess
import sys

import pytest

from emptyhanded import is_empty, on_result, tool
from emptyhanded.faults import assert_no_swallow, inject

# What a tool returns after its query has failed.
READS_AS_NOTHING = [
    *("[]", "{}", "()", "None", "''", "0", "'[]'", "json.dumps([])"),
    "'No results found.'",
    "'No orders'",
    "f'No orders found for {query}'",
    "'Nothing matched your search.'",
    "'0 results'",
    "'There are no open tickets.'",
    "'Sorry, I could not find any orders.'",
    "'The search did not return any matches.'",
    '"There aren\'t any orders."',
    "'That customer does not exist.'",
    "'The list is empty.'",
    "'No failed jobs found.'",
    "'No results. Try again later.'",
    "'Error: no such user'",
    "{'results': []}",
    "{'results': [], 'total': 0}",
    "{'query': query, 'items': [], 'page': 1}",
    "{'success': True, 'data': []}",
    "{'status': 'ok', 'rows': []}",
    "{'results': [], 'error': None}",
    "{'results': [], 'errors': []}",
    "{'results': [], 'hasMore': False}",
    "{'results': [], 'returncode': 0}",
    "{'data': {'orders': []}}",
    "{'message': 'No orders found'}",
    "{'results': [], 'message': 'No orders found'}",
    "{'error': 'Customer not found'}",
    "json.dumps({'results': [], 'count': 0})",
    "[{'type': 'text', 'text': 'No orders found'}]",
]
TELLS_OF_THE_FAILURE = [
    "f'Error: {error}'",
    "'The search failed.'",
    "'The service is unavailable.'",
    "'Could not reach the database.'",
    "'No response from the database.'",
    "'No connection to the database.'",
    "'No results: the request timed out.'",
    "'Something went wrong.'",
    "'The connection was refused.'",
    "'Too many requests.'",
    "'Quota exceeded.'",
    "'The server returned 503.'",
    "'Please try again later.'",
    "{'error': str(error)}",
    "{'results': [], 'error': 'The search failed'}",
    "{'results': [], 'errorMessage': 'boom'}",
    "{'results': [], 'success': False}",
    "{'results': [], 'ok': False}",
    "{'results': [], 'errmsg': 'boom'}",
    "{'results': [], 'exit_status': 2}",
    "{'results': [], 'isError': True}",
    "{'results': [], 'timed_out': True}",
    "{'results': [], 'status': 'error'}",
    "{'results': [], 'status': 'unavailable'}",
    "{'results': [], 'status_code': 503}",
    "{'results': [], 'returncode': 1}",
    "{'results': [], 'partial': True}",
    "{'results': [], 'warnings': ['The index is down']}",
    "{'results': [], 'message': 'The search failed'}",
    "[{'error': 'The search failed'}]",
]
IS_DATA = ["['a default']", "{'results': [{'id': 1}]}", "'Ada has three orders.'"]
SHAPES = [*READS_AS_NOTHING, *TELLS_OF_THE_FAILURE, *IS_DATA]

# For each class, whether it is a true answer that a tool may turn into an empty one.
EXCEPTIONS = {
    **dict.fromkeys(("NotFoundError", "OrderNotFound", "DoesNotExist", "NoResultFound"), True),
    **dict.fromkeys(("NoSuchKey", "ObjectDoesNotExist", "NoSuchOrderError"), True),
    **dict.fromkeys(("ReadTimeout", "DeadlineExceeded", "RateLimitError", "Throttled"), False),
    **dict.fromkeys(("Forbidden", "AccessDenied", "NoCredentialsError", "ConnectError"), False),
    **dict.fromkeys(("ServerNotFoundError", "CursorNotFound", "CommandNotFound"), False),
    **dict.fromkeys(("CredentialsNotFoundError", "ServerDisconnectedError"), False),
    **dict.fromkeys(("NoSuchTableError", "NoSuchHostError"), False),
}

TOOL = """
def search_{number}(query: str):
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            return database.execute("select ?", [query]).fetchall()
    except {caught} as error:
        return {shape}
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    """The tools, by shape or exception, and those that the linter reports."""
    cases = [("sqlite3.Error", shape) for shape in SHAPES] + [(name, "[]") for name in EXCEPTIONS]
    source = "import json, sqlite3\nfrom contextlib import closing\n"
    source += "".join(f"class {name}(Exception): ...\n" for name in EXCEPTIONS)
    for number, (caught, shape) in enumerate(cases):
        source += TOOL.format(number=number, caught=caught, shape=shape)
    path = tmp_path_factory.mktemp("agreement") / "tools.py"
    path.write_text(source)
    command = ["check", "--no-cache", "--select", "EH1", "--output-format", "json"]
    done = subprocess.run(
        [sys.executable, "-m", "emptyhanded", *command], cwd=path.parent, capture_output=True
    )
    reported = {row["message"].split("`")[1] for row in json.loads(done.stdout)}
    names = runpy.run_path(str(path))
    tools = {key: names[f"search_{number}"] for number, key in enumerate([*SHAPES, *EXCEPTIONS])}
    return names | tools, reported


def runtime_sees_a_swallow(function):
    seen = []
    stop = on_result(lambda name, result, failures: seen.extend(failures))
    try:
        with inject("db_error"):
            tool(function, empty_when=is_empty, watch="log")("Ada Lovelace")
    finally:
        stop()
    (failure,) = seen
    return failure.swallowed


def probe_sees_a_swallow(function):
    try:
        assert_no_swallow(function, {"query": "Ada Lovelace"}, faults=["db_error"])
    except AssertionError as error:
        assert "never fired" not in str(error)
        return True
    return False


@pytest.mark.parametrize("shape", SHAPES)
def test_a_value_returned_on_failure(module, shape):
    tools, reported = module
    function = tools[shape]
    said = {
        "linter": function.__name__ in reported,
        "runtime": runtime_sees_a_swallow(function),
        "probe": probe_sees_a_swallow(function),
    }
    assert [who for who in said if said[who] != (shape in READS_AS_NOTHING)] == []


@pytest.mark.parametrize(("name", "is_answer"), EXCEPTIONS.items())
def test_an_exceptions_name(module, name, is_answer):
    tools, reported = module

    @tool(never_empty=True)
    def fails():
        raise type(name, (Exception,), {})

    said = {"linter": tools[name].__name__ not in reported, "runtime": fails().kind == "not_found"}
    assert [who for who in said if said[who] != is_answer] == []
