import collections
import dataclasses
import itertools
import json
import random
import types
from xml.etree import ElementTree

import pytest
from pydantic import BaseModel, RootModel

from emptyhanded import is_empty, tool
from emptyhanded.runtime.emptiness import content_of


class Page(BaseModel):
    hits: list[str] = []
    total: int = 0
    next_cursor: str | None = None


@dataclasses.dataclass
class Found:
    query: str
    orders: list


Pair = collections.namedtuple("Pair", "rows count")

EMPTY_JSON = [
    None,
    [],
    {},
    {"results": []},
    {"worklogs": []},
    {"pages": []},
    {"data": None},
    {"results": [], "total": 0.0},
    {"users": [], "groups": []},
    {"data": {"search": None, "nodes": [], "totalCount": 0}},
    {"total": 0, "start_at": 0, "max_results": 50, "issues": []},
    {"total": -1, "startAt": 0, "maxResults": 50, "issues": [], "isLast": True},
    {"success": True, "error": None, "warnings": [], "query": "x", "orders": []},
    {"status": "ZERO_RESULTS", "results": []},
    {"orders": [], "message": "No orders this quarter."},
    {"results": [], "message": "Search completed successfully."},
    {"results": [], "message": "No results found for server logs"},
    {"success": True, "error": "", "results": []},
    {"code": 0, "msg": "", "data": []},
    {"columns": ["id", "name"], "rows": [], "row_count": 0},
    {"object": "list", "data": [], "has_more": False},
    {"count": 0, "next": None, "previous": None, "results": []},
    {"total_count": 0, "incomplete_results": False, "items": []},
    {"data": [], "meta": {"page": 1, "total": 0, "region": "eu"}},
    {"Items": [], "Count": 0, "ScannedCount": 9, "ResponseMetadata": {"HTTPStatusCode": 200}},
    {
        "took": 3,
        "timed_out": False,
        "_shards": {"total": 5, "successful": 5, "failed": 0},
        "hits": {"total": {"value": 0, "relation": "eq"}, "max_score": None, "hits": []},
    },
]
DATA_JSON = [
    0,
    0.0,
    False,
    "",
    [0],
    [[]],
    [None],
    {"count": 0},
    {"value": ""},
    {"results": [0]},
    {"results": 0},
    {"result": ""},
    {"result": False},
    {"middle_name": None},
    {"name": "Ada", "tags": []},
    {"id": 7, "items": [], "total": 0},
    {"balance": 0, "transactions": []},
    {"account": 0, "items": []},
    {"valid": True, "errors": []},
    {"errors": []},
    {"answer": "Paris", "results": []},
    {"users": [], "groups": ["admins"]},
    {"page": {"title": "Home"}, "children": []},
    {"columns": ["id"], "indexes": []},
    {"message": "Lunch at noon?", "attachments": []},
    {"status": "done", "subtasks": []},
    {"status": "failed", "logs": []},
    {"status": "pending", "results": []},
    {"failed": ["test_a"], "passed": []},
    {"errors": ["line 3: undefined name"], "fixed": []},
    {"metadata": {"author": "Ada"}, "sections": []},
    {"total": 120, "offset": 500, "results": []},
    {"id": 7, "status": "error", "results": []},
    {"build": 7, "status": "error", "results": []},
]
DOUBTFUL_JSON = [
    {"results": [], "has_more": True},
    {"results": [], "next_page_token": "abc"},
    {"data": [], "meta": {"total": 3}},
    {"results": [], "warnings": ["index is rebuilding"]},
    {"results": [], "message": "The search timed out."},
    {"results": [], "message": "No response from the server."},
    {"results": [], "message": "Bad Gateway"},
    {"results": [], "message": "no healthy upstream"},
    {"results": [], "message": "index not found"},
    {"results": [], "message": "इस तिमाही में कोई ऑर्डर नहीं है।"},
    {"results": [], "status": "OVER_QUERY_LIMIT"},
    {"results": [], "search_error": "boom"},
    {"rows": [], "jobComplete": False},
    {"id": 7, "status": "error", "artifacts": []},
    {"results": [], "_shards": {"total": 5, "failed": 2}},
]
FAILED_JSON = [
    {"rows": [], "error": "no such table: orders"},
    {"results": [], "error": "index not found"},
    {"results": [], "error": ""},
    {"results": [], "error": "boom", "source": "jira"},
    {"error": "timeout", "results": []},
    {"issues": [], "error": {"code": 500}},
    {"success": False, "projects": []},
    {"status": "error", "message": "Timed out.", "orders": []},
    {"status_code": 503, "items": []},
    {"data": None, "errors": [{"message": "boom"}]},
    {"timed_out": True, "hits": {"hits": []}},
]


def forms(value):
    return [value, json.dumps(value), json.dumps(value, indent=2)]


@pytest.mark.parametrize("value", EMPTY_JSON, ids=str)
def test_empty_values_and_their_json(value):
    assert [is_empty(form) for form in forms(value)] == [True] * 3


@pytest.mark.parametrize("value", DATA_JSON, ids=repr)
def test_data_and_its_json_stay_ok(value):
    echo = tool(lambda value: value, empty_when=is_empty)
    assert [is_empty(form) for form in forms(value)] == [False] * 3
    assert [echo(form).status for form in forms(value)] == ["ok"] * 3


@pytest.mark.parametrize("value", DOUBTFUL_JSON, ids=str)
@pytest.mark.parametrize("empty_when", [is_empty, lambda _: True], ids=["is_empty", "custom"])
def test_what_is_not_understood_or_not_finished_is_never_certified_empty(value, empty_when):
    echo = tool(lambda value: value, empty_when=empty_when)
    assert [echo(form).status for form in forms(value)] == ["ok"] * 3


def test_a_predicate_is_believed_beside_counts_of_other_things():
    found = {"matches": [], "files_count": 12, "branch": "main"}
    assert tool(lambda: found, empty_when=lambda r: not r["matches"])().status == "empty"


def test_only_so_many_fields_are_read():
    class Endless(dict):
        def items(self):
            return ((f"field{n}", []) for n in itertools.count())

    assert not is_empty(Endless(a=[]))


@pytest.mark.parametrize("value", FAILED_JSON, ids=str)
@pytest.mark.parametrize("empty_when", [is_empty, lambda _: True], ids=["is_empty", "custom"])
def test_an_envelope_that_reports_failure_is_never_certified_empty(value, empty_when):
    echo = tool(lambda value: value, empty_when=empty_when)
    assert not is_empty(value)
    assert [echo(form).status for form in forms(value)] == ["error"] * 3


@pytest.mark.parametrize(
    "value",
    [
        (),
        set(),
        frozenset(),
        range(0),
        collections.deque(),
        {}.keys(),
        types.MappingProxyType({"results": ()}),
        ([], 0),
        ([], None),
        Pair([], 0),
        Page(),
        RootModel[list[int]]([]),
        Found("x", []),
        types.SimpleNamespace(rows=[]),
        {"page": 1, "found_items": Page()},
    ],
    ids=repr,
)
def test_empty_python_values(value):
    assert is_empty(value) is True


@pytest.mark.parametrize(
    "value",
    [
        b"",
        " ",
        "No results found",
        "[] is a list",
        "{not json []}",
        (0, 0),
        ([], 3),
        ([], "timeout"),
        Page(hits=["a"]),
        Page(total=9),
        Found("x", [1]),
        Found,
        object(),
        ElementTree.fromstring("<price>9</price>"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_python_values_with_data(value):
    assert is_empty(value) is False


def test_the_wrapper_knows_an_echoed_argument_from_data():
    @tool(empty_when=is_empty)
    def issues(project, **extra):
        return {"project": project, "issues": [], **extra}

    assert not is_empty({"project": "OPS", "issues": []})
    assert issues("OPS").status == issues(project="OPS").status == "empty"
    assert issues("OPS", name="Ada").status == "ok"
    assert issues("OPS", archived=True).status == "ok"


def test_cycles_and_deep_nesting_count_as_data():
    cycle = {}
    cycle["data"] = cycle["meta"] = cycle
    assert not is_empty(cycle)
    assert not is_empty('{"a":' * 2500 + "[]" + "}" * 2500)


def test_the_wrappers_shortcut_agrees_with_is_empty():
    rng = random.Random(1)
    names = ["results", "orders", "errors", "total", "columns", "message", "id", "meta", "status"]
    values = [None, [], {}, [1], {"a": []}, 0, 3, "", "ok", "[]", True]
    for _ in range(2000):
        value = {rng.choice(names): rng.choice(values) for _ in range(rng.randrange(4))}
        for form in (value, json.dumps(value)):
            result = tool(lambda form=form: form, empty_when=is_empty)()
            assert (result.status == "empty") is is_empty(form), form
            assert (result.status == "error") is (content_of(form) == "failed"), form


def test_one_datum_anywhere_makes_any_envelope_data():
    rng = random.Random(1)
    envelopes = [value for value in EMPTY_JSON if isinstance(value, dict)]
    for _ in range(500):
        envelope = json.loads(json.dumps(rng.choice(envelopes)))
        fields = list(envelope.items())
        datum = rng.choice([0, False, "", "x", [0], {"k": 1.5, "v": 2}])
        fields.insert(rng.randint(0, len(fields)), (f"field{rng.randrange(99)}", datum))
        assert not is_empty(dict(fields)), fields
