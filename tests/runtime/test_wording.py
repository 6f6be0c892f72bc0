import pytest

from emptyhanded import Empty, Err, Ok, Wording, is_empty, set_wording, tool
from emptyhanded.runtime.wording import is_empty_text, is_failure_text


def says(make, **options):
    return tool(make, **options)().to_model()


def time_out():
    raise TimeoutError


def test_the_default_texts():
    assert says(time_out) == (
        "TOOL FAILED: It is unknown whether matching data exists, so do not say that none exists. "
        'Trying again may help. Tell the user: "The lookup failed because it timed out, so I '
        'could not check."'
    )
    assert (
        says(list, empty_when=is_empty) == "NO RESULTS: The lookup succeeded and found nothing. "
        "You may tell the user that there are none."
    )


def test_a_tools_wording_beats_the_global_one_field_by_field():
    assert set_wording(Wording(error="Global: {reason}.", empty="Global nothing.")) is None
    own = Wording(empty="Own nothing.")
    assert says(list, empty_when=is_empty, wording=own) == "NO RESULTS: Own nothing."
    assert says(list, empty_when=is_empty) == "NO RESULTS: Global nothing."
    assert says(time_out, wording=own) == "TOOL FAILED: Global: it timed out."
    assert set_wording(None).empty == "Global nothing."
    assert "Global" not in says(time_out)


def test_every_text_can_be_replaced():
    own = Wording(
        error='{"kind": "{kind}"}', action_error="A", partial="P {missing}", ambiguous="?"
    )
    assert says(lambda: Err("timeout"), wording=own) == 'TOOL FAILED: {"kind": "timeout"}'
    assert says(time_out, wording=own, side_effects=True) == "TOOL FAILED: A"
    assert says(lambda: Ok(1, missing="{eu}"), wording=own) == "PARTIAL RESULT: P {eu}\n1"
    assert says(list, wording=own, strict=False) == "AMBIGUOUS RESULT: ?\n[]"


def test_a_note_on_one_result_beats_all_wording():
    result = Empty(note="The shop opened in May.")
    text = says(lambda: result, wording=Wording(empty="Own."))
    assert text == "NO RESULTS: The shop opened in May."


def test_texts_are_recognised_under_any_wording_and_a_frameworks_prefix():
    set_wording(Wording(error="खोज विफल रही।", empty="कुछ नहीं मिला।"))
    failed, empty = f"Error executing tool x: {Err('timeout')}", str(Empty())
    assert (is_failure_text(failed), is_empty_text(failed)) == (True, False)
    assert (is_failure_text(empty), is_empty_text(empty)) == (False, True)
    assert not is_empty_text("No results: try again")


def test_bad_wording_is_refused_when_it_is_written():
    with pytest.raises(ValueError, match=r"no placeholder \{message\}.*\{reason\}"):
        Wording(error="Failed: {message}")
    with pytest.raises(ValueError, match="takes a sentence"):
        Wording(empty=" ")
    with pytest.raises(TypeError, match="takes a Wording"):
        set_wording("Nothing.")
