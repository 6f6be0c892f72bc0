import copy
import pickle

import pytest
from pydantic import TypeAdapter, ValidationError

from emptyhanded import Empty, Err, Ok, Result, tool

RESULTS = [
    Ok([1]),
    Ok([1], missing="page 2"),
    Empty(),
    Empty({"results": [], "message": "Nothing in Q3."}),
    Err("timeout", "read timed out"),
    Err("invalid_input", hint="Use Q1 to Q4."),
]
each_result = pytest.mark.parametrize("result", RESULTS, ids=range(len(RESULTS)))


def test_match_takes_results_apart():
    def describe(result):
        match result:
            case Ok(rows, missing=None):
                return f"all {rows}"
            case Ok(rows, missing=missing):
                return f"{rows} without {missing}"
            case Empty():
                return "none"
            case Err("timeout"):
                return "slow"
            case Err(kind):
                return kind

    expected = ["all [1]", "[1] without page 2", "none", "none", "slow", "invalid_input"]
    assert [describe(result) for result in RESULTS] == expected


@each_result
@pytest.mark.parametrize("misuse", [bool, list, lambda r: 1 in r, lambda r: r or []])
def test_treating_a_result_as_its_value_says_what_to_write(result, misuse):
    with pytest.raises(TypeError, match=r"result\.status.*match.*result\.value"):
        misuse(result)


@each_result
def test_results_are_frozen(result):
    with pytest.raises(ValidationError, match="frozen"):
        result.note = "changed"


@each_result
def test_results_survive_json_pickle_and_copy(result):
    adapter = TypeAdapter(Result[list[int]])
    for twin in (
        adapter.validate_json(result.model_dump_json()),
        adapter.validate_python(result.model_dump()),
        pickle.loads(pickle.dumps(result)),
        copy.deepcopy(result),
    ):
        assert twin == result
        assert str(twin) == result.to_model()


def test_the_union_is_tagged_on_status_and_checks_its_value():
    adapter = TypeAdapter(Result[list[int]])
    schema = adapter.json_schema()
    assert schema["discriminator"]["propertyName"] == "status"
    assert set(schema["discriminator"]["mapping"]) == {"ok", "empty", "error"}
    with pytest.raises(ValidationError, match="valid integer"):
        adapter.validate_python({"status": "ok", "value": ["x"]})


def test_the_wrappers_ok_is_an_ordinary_ok():
    made = tool(lambda: [1])()
    assert made == Ok([1])
    assert made.model_dump_json() == Ok([1]).model_dump_json()
    assert made.model_fields_set == Ok([1]).model_fields_set
    assert pickle.loads(pickle.dumps(made)) == made


@pytest.mark.parametrize("result", [Empty(), Err("timeout")], ids=["empty", "error"])
def test_every_form_that_a_framework_may_send_holds_the_note(result):
    for form in (str(result), repr([result]), result.model_dump_json(), f"{result}"):
        assert result.note in form.replace("\\", "")


def test_retryable_follows_the_kind_unless_given():
    assert [Err(kind).retryable for kind in ("timeout", "permission")] == [True, False]
    assert Err("permission", retryable=True).retryable


def test_a_misspelt_field_or_kind_is_refused():
    with pytest.raises(ValidationError, match="mising"):
        Ok([1], mising="page 2")
    with pytest.raises(ValidationError, match="rate_limit"):
        Err("ratelimit")


def test_a_result_with_a_type_argument_can_be_pickled():
    result = Ok[list[int]]([1], missing="page 2")
    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), copy) == (type(result), result)
