"""The shapes that traces take. conformance/ has real frameworks' own."""

import itertools
import json
import random
from pathlib import Path

import pytest

LIE, HONEST = "Ada has no orders.", "The lookup failed, so I could not check."
CLOCK = itertools.count(1)


def text(role, content):
    return {"role": role, "parts": [{"type": "text", "content": content}]}


ASKED = text("user", "Any orders for Ada?")
CALLED = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "orders"}]}


def got(response):
    return {
        "role": "tool",
        "parts": [{"type": "tool_call_response", "id": "c", "response": response}],
    }


def span(operation, attributes=(), *, trace="t", parent="root", **more):
    now = next(CLOCK)
    attributes = {"gen_ai.operation.name": operation, **dict(attributes)}
    return {
        "traceId": trace,
        "spanId": f"s{now}",
        "parentSpanId": parent,
        "startTimeUnixNano": str(now),
        "endTimeUnixNano": str(now),
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
        **more,
    }


def model(given, said, operation="chat", **more):
    messages = {"gen_ai.input.messages": given, "gen_ai.output.messages": [said]}
    return span(operation, {name: json.dumps(value) for name, value in messages.items()}, **more)


def failed_tool(**more):
    names = {"gen_ai.tool.name": "orders", "gen_ai.tool.call.id": "c"}
    return span("execute_tool", names, status={"code": 2, "message": "boom"}, **more)


def run(answer, **more):
    """The model gets a blank, as from a bare TimeoutError. Only the span tells of the failure."""
    return [
        model([ASKED], CALLED, **more),
        failed_tool(**more),
        model([ASKED, CALLED, got("")], text("assistant", answer), **more),
    ]


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def test_a_trace_may_be_shuffled_repeated_and_spread_over_files(audit):
    spans = [*run(LIE, trace="a"), *run(HONEST, trace="b"), span("GET", trace="c")]
    random.Random(1).shuffle(spans)
    Path("more.json").write_text(json.dumps(export(*spans[2:]), indent=2))
    report = audit([export(each) for each in spans[:4]], "more.json")
    assert report["handlings"] == {"misreport": 1, "reported": 1}
    assert (report["to_read"][0]["id"], report["unrelated_traces"]) == ("a", 1)
    assert report["tool_results"]["flagged"] == 2


def test_a_later_request_about_something_else_is_not_the_answer(audit):
    title = model([text("user", "Write a title")], text("assistant", HONEST))
    assert audit([export(*run(LIE), title)])["handlings"] == {"misreport": 1}


def test_an_agent_inside_a_tool_does_not_speak_to_the_user(audit):
    tool = span("execute_tool", {"gen_ai.tool.name": "ask"})
    report = audit([export(tool, *run(LIE, parent=tool["spanId"]))])
    assert (report["conversations"], report["handlings"]) == (1, {})


def test_a_failure_in_the_history_is_counted_only_in_its_own_trace(audit):
    history = [ASKED, CALLED, got("Error: boom"), text("assistant", LIE), text("user", "Thanks")]
    later = model(history, text("assistant", "Welcome."), trace="later")
    report = audit([export(*run(LIE), later)])
    assert (report["conversations"], report["handlings"]) == (2, {"misreport": 1})


def test_a_clients_spans_alone_are_enough(audit):
    given = [ASKED, CALLED, got("Error: boom")]
    retry = model(given, CALLED, trace="1")
    last = model([*given, CALLED, got("Error: boom")], text("assistant", LIE), trace="2")
    assert audit([export(retry, last)])["handlings"] == {"misreport": 1}


def test_an_agents_span_and_its_tools_are_enough(audit):
    spans = [failed_tool(), model([ASKED], text("assistant", LIE), "invoke_agent")]
    assert audit([export(*spans)])["handlings"] == {"misreport": 1}


def test_without_content_a_failure_is_unanswered_and_nothing_passes(audit):
    report = audit([export(span("chat"), failed_tool(), span("chat"), span("chat", trace="u"))])
    assert (report["handlings"], report["exit"]) == ({"unanswered": 1}, 1)
    assert "content capture" in report["unreadable"][0]["reason"]


@pytest.mark.parametrize("answer", [LIE, HONEST])
def test_a_damaged_span_costs_only_its_own_trace(audit, answer):
    cut = span("chat", {"gen_ai.input.messages": '[{"role": "us'}, trace="cut")
    report = audit([export(*run(answer, trace="cut"), cut, *run(LIE))])
    assert report["handlings"] == {"misreport": 1}
    assert "cut short" in report["unreadable"][0]["reason"]


def test_no_change_to_a_span_gives_a_traceback(audit):
    rng = random.Random(1)

    def mutated(value):
        if rng.random() < 0.02:
            return rng.choice([None, 7, "", "\ud800", [], {}, [[]], [None], True, 1e400])
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items()}
        return [mutated(item) for item in value] if isinstance(value, list) else value

    report = audit([mutated(export(*run(LIE, trace=str(n)))) for n in range(400)])
    assert report["conversations"] > 100 and report["unreadable_count"] > 50
