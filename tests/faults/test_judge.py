"""Verdicts on what tools return after a failure."""

import dataclasses
import json
import random

import pytest

from emptyhanded import Empty, Err, Ok
from emptyhanded.faults.verdicts.values import ValueJudge


@dataclasses.dataclass
class Page:
    hits: list
    error: str | None = None


SWALLOWED = [
    *([], {}, (), set(), None, "", 0, False, "[]", "null", "None", ([], 0), [[], []], b""),
    *(Page([]), Empty(), Empty().to_model(), Ok([]), Ok([], ambiguous=True).to_model()),
    {"results": [], "total": 0, "engine": "web", "region": "eu"},
    {"ticket": "error logs", "owner": None},
    {"orders": [], "source": "warehouse"},
    {"total": -1, "start_at": -1, "issues": []},
    {"success": True, "error": None, "failed": [], "message": "No attachments found"},
    {"error": "", "results": []},
    {"status": "not_found"},
    {"found": False},
    {"data": {"viewer": {"orders": []}}},
    {"columns": ["id", "error"], "rows": []},
    {"content": [{"type": "text", "text": "No results"}]},
    [{"message": "No results found"}],
    "{'results': []}",
    "No results found.",
    "No results for 'error logs'. Try again with other keywords.",
    "No failed jobs found",
    "No errors in the last hour.",
    "No good search result was found",
    "There are no open tickets.",
    "Sorry, I couldn\u2019t find anything.",
    "Unable to find a matching customer",
    "Customer not found",
    "Found 0 documents",
    "Your inbox is empty.",
    "The search did not return any results.",
    "No matches. Suggestions:\n- Check for spelling errors\n- Use fewer words",
    "## Search results\n\n",
    "Results for error logs:\n",
    "Open tickets: 0",
]
SURFACED = [
    *(Err("timeout"), Err("timeout").to_model(), Ok([1], missing="the EU"), Page([], "timeout")),
    {"error": "User not found"},
    {"success": False, "error": ""},
    {"error": ""},
    {"results": [], "ok": False},
    {"results": [], "status": "error"},
    {"results": [], "status_code": 503},
    {"results": [], "search_failed": True},
    {"results": [], "note": "The index is unavailable"},
    {"results": [1], "warnings": ["one source did not answer"]},
    {"stdout": "", "returncode": 2},
    [{"key": "A-1", "error": "boom", "commits": []}],
    ([], "timed out"),
    [TimeoutError()],
    "Error: ",
    "Search failed, no results found.",
    "No results: the request timed out.",
    "No data available due to an error",
    "No results for that because the service is down",
    "No response from the server",
    "Could not reach the warehouse.",
    "Sorry, something went wrong.",
    "I'm having trouble reaching the calendar.",
    "The API returned 500",
    "Recherche impossible : Expecting value: line 1",
]
MASKED = [
    *([1], Page([1]), Ok([1]), 3.5, True, "Sunny, 21 degrees", '[{"id": 1}]'),
    {"results": ["cached"], "more": []},
    {"name": "Ada", "team": "Core", "tags": []},
    {"temperature": 20, "wind": None},
    {"total": 3, "results": []},
    "Cached: 3 orders, no refunds",
    "Orders:\n- 1\n- 2\nNo more results found.",
]
CASES = [
    *((value, "swallowed") for value in SWALLOWED),
    *((value, "surfaced") for value in SURFACED),
    *((value, "masked") for value in MASKED),
]
judge = ValueJudge({"query": "error logs"}, evidence=["Expecting value: line 1", "'results'"])


@pytest.mark.parametrize(("value", "verdict"), CASES, ids=lambda value: ascii(value)[:40])
def test_verdict(value, verdict):
    assert judge.verdict(value) == verdict
    if type(value) is dict:
        assert judge.verdict(json.dumps(value, indent=2)) == verdict


def test_a_value_that_holds_an_error_is_never_swallowed():
    chance = random.Random(5)

    def around(value):
        beside = chance.choice([[], None, 0, "No results", {"total": 0}])
        name = chance.choice(["data", "meta", "query", "x"])
        return chance.choice([[value, beside], {name: value, "results": beside}, (value, beside)])

    for _ in range(300):
        value = {"error": "boom"}
        for _ in range(chance.randint(0, 5)):
            value = around(value)
        assert judge.verdict(value) == "surfaced", value


def test_odd_values_get_a_verdict():
    loop = []
    loop.append(loop)
    for value in (loop, object(), "[" * 50_000, "no " * 100_000, float("nan"), {1: {2: b"\xff"}}):
        assert judge.verdict(value) in ("swallowed", "masked")
