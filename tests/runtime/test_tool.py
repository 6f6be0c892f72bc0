import asyncio
import itertools
import logging
import sqlite3

import pytest
from pydantic import validate_call

from emptyhanded import AmbiguousEmptyError, Empty, Err, Ok, is_empty, tool


def returning(value, **options):
    return tool(lambda: value, name="lookup", **options)()


def raising(error, **options):
    def lookup():
        raise error

    return tool(lookup, **options)()


@pytest.mark.parametrize("value", [0, 0.0, False, "", b"", [0], {"count": 0}], ids=repr)
@pytest.mark.parametrize("options", [{}, {"empty_when": is_empty}], ids=["bare", "is_empty"])
def test_nothing_is_inferred_from_falsiness(value, options):
    result = returning(value, **options)
    assert result.status == "ok"
    assert result.value is value


def test_only_the_predicate_makes_a_value_empty():
    assert returning("none", empty_when=lambda text: text == "none") == Empty("none")
    assert returning([], empty_when=lambda rows: rows is None) == Ok([])
    assert returning([], never_empty=True) == Ok([])
    assert returning(None, never_empty=True) == Ok(None)


def test_error_when_is_checked_first(caplog):
    body = {"problem": "index offline", "results": []}
    result = returning(
        body, empty_when=lambda r: not r["results"], error_when=lambda r: r.get("problem")
    )
    assert (result.status, result.kind) == ("error", "upstream")
    assert "index offline" in result.message
    assert "index offline" in caplog.text
    assert "index offline" not in result.to_model()


def test_empty_keeps_what_stood_beside_the_collection():
    body = {"orders": [], "message": "No orders since March; try a longer period."}
    result = returning(body, empty_when=is_empty)
    assert result.value == body
    assert "try a longer period" in result.to_model()


@pytest.mark.parametrize(
    "result", [Ok([]), Ok([1], missing="EU"), Empty(), Err("timeout")], ids=range(4)
)
def test_a_tool_may_return_its_own_result(result):
    assert returning(result, error_when=lambda _: True) is result


def test_a_partial_result_tells_the_model_what_is_missing():
    text = returning(Ok([{"id": 1}], missing="orders from the EU region")).to_model()
    assert "incomplete. Missing: orders from the EU region." in text
    assert text.endswith('[{"id":1}]')
    assert Ok([1], missing=", ".join([])) == Ok([1])


def test_a_returned_exception_is_a_failure():
    assert returning(TimeoutError()).kind == "timeout"


@pytest.mark.parametrize(
    "options",
    [
        {"empty_when": lambda r: r["typo"]},
        {"error_when": lambda r: r["typo"]},
        {"empty_when": len},
        {"empty_when": lambda r: r["rows"]},
    ],
)
def test_a_broken_predicate_is_a_failure(options):
    assert returning({"rows": [1]}, **options).kind == "internal"


def test_a_failure_is_logged_with_its_traceback(caplog):
    raising(TimeoutError("slow"))
    [record] = caplog.records
    assert (record.name, record.levelno) == ("emptyhanded", logging.ERROR)
    assert "Tool lookup failed (timeout)" in caplog.text
    assert "raise error" in caplog.text
    assert "TimeoutError: slow" in caplog.text


def test_classify_error_overrides_the_kind_and_may_add_a_hint():
    assert raising(KeyError(), classify_error=lambda _: "rate_limit").retryable
    assert raising(TimeoutError(), classify_error=lambda _: None).kind == "timeout"
    result = raising(
        ValueError("Use Q1 to Q4."), classify_error=lambda e: Err("invalid_input", hint=str(e))
    )
    assert result.to_model().endswith("\nUse Q1 to Q4.")
    assert (result.cause, result.message) == ("ValueError", "Use Q1 to Q4.")


@pytest.mark.parametrize("broken", [lambda _: 1 / 0, lambda _: "nonsense", lambda _: Empty()])
def test_a_broken_classify_error_falls_back(broken, caplog):
    assert raising(TimeoutError(), classify_error=broken).kind == "timeout"
    assert "classify_error of tool lookup failed" in caplog.text


def test_wrong_arguments_are_named_to_the_model():
    @tool
    def revenue(quarter):
        return len()

    assert "'quarter'" in revenue().to_model()
    assert "'year'" in revenue("Q3", year=1).to_model()
    assert revenue().kind == "invalid_input"
    # The same complaint from within the body is not the model's fault.
    assert (revenue("Q3").kind, revenue("Q3").hint) == ("internal", None)


def test_validate_call_names_the_argument_too():
    @tool
    @validate_call
    def revenue(*, year: int):
        return year

    assert revenue(year="x").kind == "invalid_input"
    assert "year: Input should be a valid integer" in revenue(year="x").to_model()


def test_a_failed_action_is_not_offered_for_retry():
    result = raising(TimeoutError(), side_effects=True)
    assert not result.retryable
    assert "unknown whether it took effect" in result.to_model()


def test_an_iterator_is_read_inside_the_wrapper():
    def rows():
        yield 1
        raise TimeoutError

    assert returning(rows()).kind == "timeout"
    assert returning(filter(None, [0]), empty_when=is_empty).status == "empty"
    database = sqlite3.connect(":memory:")
    assert returning(database.execute("select 1")) == Ok([(1,)])
    database.close()


def test_an_endless_iterator_is_partial():
    result = returning(itertools.count())
    assert len(result.value) == 10_000
    assert result.missing == "everything after the first 10,000 items"


class TestStrictMode:
    undeclared = pytest.mark.parametrize(
        "value",
        [None, [], {}, (), set(), {"results": []}, "[]", {"error": "x", "results": []}],
        ids=repr,
    )

    @undeclared
    def test_raises_naming_the_tool_and_both_declarations(self, value):
        with pytest.raises(AmbiguousEmptyError, match=r"`lookup`.*empty_when=.*never_empty=True"):
            returning(value)

    @undeclared
    def test_off_for_one_tool_tells_the_model_and_the_log(self, value, caplog):
        result = returning(value, strict=False)
        assert (result.status, result.value, result.ambiguous) == ("ok", value, True)
        assert "Either nothing matched or the lookup failed" in result.to_model()
        assert [record.levelname for record in caplog.records] == ["WARNING"]

    def test_off_by_environment_even_after_decoration(self, monkeypatch):
        lookup = tool(lambda: [])
        monkeypatch.setenv("EMPTYHANDED_STRICT", "0")
        assert lookup().ambiguous
        monkeypatch.setenv("EMPTYHANDED_STRICT", "1")
        with pytest.raises(AmbiguousEmptyError):
            lookup()

    def test_none_is_not_covered_by_a_predicate_for_lists(self):
        with pytest.raises(AmbiguousEmptyError, match="does not cover"):
            returning(None, empty_when=lambda rows: rows == [])

    def test_an_action_may_return_nothing(self):
        assert returning(None, side_effects=True) == Ok(None)

    def test_it_reaches_the_author_through_an_outer_async_tool(self):
        @tool(never_empty=True)
        async def outer():
            return returning([])

        with pytest.raises(AmbiguousEmptyError):
            asyncio.run(outer())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"empty_wen": is_empty}, "Did you mean `empty_when`"),
        ({"empty_when": []}, "takes a plain function"),
        ({"error_when": asyncio.sleep}, "takes a plain function"),
        ({"empty_when": is_empty, "never_empty": True}, "not both"),
        ({"strict": "no"}, "takes a bool"),
        ({"wording": "Nothing."}, "takes a Wording"),
        ({"deliver": "pydantic_ai"}, "Did you mean `pydantic-ai`"),
    ],
)
def test_bad_options_are_refused_at_once(options, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        tool(**options)


def test_a_name_given_by_position_is_refused():
    with pytest.raises(TypeError, match="options by keyword"):
        tool("search")


def test_the_predicate_given_by_position_is_refused():
    with pytest.raises(TypeError, match="empty_when=is_empty"):
        tool(is_empty)
