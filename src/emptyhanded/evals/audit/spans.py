"""Read OpenTelemetry GenAI spans, in OTLP JSON, as one conversation for each trace."""

import itertools
import json
import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from emptyhanded.evals.audit.messages import (
    Conversation,
    ToolResult,
    Turn,
    UnknownFormat,
    json_or_text,
    text_of,
    turns_of,
)
from emptyhanded.evals.audit.stream import Unreadable

Kind = Literal["model", "agent", "tool", "other"]

_KINDS: dict[str, Kind] = {
    "chat": "model",
    "text_completion": "model",
    "generate_content": "model",
    "invoke_agent": "agent",
    "execute_tool": "tool",
}
_ERROR_CODES = (2, "2", "STATUS_CODE_ERROR")
_NO_CONTENT = "holds no messages; turn on the instrumentation's content capture"


@dataclass(slots=True)
class Span:
    """What is kept of a span.

    Attributes:
        turn: For a model or an agent, the turn that it was working on, if content was captured.
        result: For a tool, how the call ended.
        problem: Why its messages could not be read.
    """

    id: str
    parent: str
    kind: Kind
    start: int
    end: int
    place: str
    turn: Turn | None = None
    result: ToolResult | None = None
    problem: str = ""


@dataclass
class SpanStore:
    """Holds spans on disk until all are read, since those of a trace can be files apart.

    Attributes:
        unrelated: How many traces had no GenAI span, once `conversations` has ended.
    """

    unrelated: int = 0
    # SQLite makes a temporary file for the name "", and deletes it however the process ends.
    _database: sqlite3.Connection = field(default_factory=lambda: sqlite3.connect(""))

    def __post_init__(self) -> None:
        self._database.execute("create table spans (trace, id, data, unique (trace, id))")

    def add(self, place: str, export: dict[str, Any]) -> None:
        """Keep the spans of one export request. One that was exported twice is kept once."""
        rows = []
        try:
            for raw in _raw_spans(export):
                trace, span = _field(raw, "traceId", "trace_id"), _read_span(place, raw)
                if not trace:
                    raise KeyError("traceId")
                rows.append((json.dumps(str(trace)), json.dumps(span.id), pickle.dumps(span)))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
            raise UnknownFormat("it is not OTLP JSON") from None
        self._database.executemany("insert or ignore into spans values (?, ?, ?)", rows)

    def conversations(self) -> Iterator[tuple[str, Conversation | Unreadable]]:
        rows = self._database.execute("select trace, data from spans order by trace, id")
        for key, group in itertools.groupby(rows, key=lambda row: row[0]):
            trace, spans = json.loads(key), _outermost([pickle.loads(data) for _, data in group])
            if not spans:
                self.unrelated += 1
            elif damaged := next((span for span in spans if span.problem), None):
                yield damaged.place, Unreadable(f"in trace {trace}, {damaged.problem}")
            elif any(span.turn or span.result for span in spans):
                yield spans[0].place, Conversation(spans[0].place, trace, _turns(spans))
            else:
                yield spans[0].place, Unreadable(f"trace {trace} {_NO_CONTENT}")

    def close(self) -> None:
        self._database.close()


def is_export(record: Any) -> bool:
    return isinstance(record, dict) and ("resourceSpans" in record or "resource_spans" in record)


def _raw_spans(export: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for resource in _field(export, "resourceSpans", "resource_spans") or ():
        for scope in _field(resource, "scopeSpans", "scope_spans") or ():
            yield from scope.get("spans") or ()


def _read_span(place: str, raw: dict[str, Any]) -> Span:
    attributes = _attributes(raw.get("attributes"))
    span = Span(
        str(raw.get("spanId") or raw["span_id"]),
        str(_field(raw, "parentSpanId", "parent_span_id")),
        _kind(attributes),
        int(_field(raw, "startTimeUnixNano", "start_time_unix_nano") or 0),
        int(_field(raw, "endTimeUnixNano", "end_time_unix_nano") or 0),
        place,
    )
    if span.kind == "tool":
        span.result = _tool_result(raw, attributes)
    elif span.kind != "other":
        try:
            if messages := _messages(raw, attributes):
                span.turn = turns_of(messages)[-1]  # Earlier turns have spans of their own.
        except UnknownFormat as error:
            span.problem = str(error)
    return span


def _kind(attributes: dict[str, Any]) -> Kind:
    if (operation := attributes.get("gen_ai.operation.name")) is not None:
        return _KINDS.get(operation, "other")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if "gen_ai.request.model" in attributes else "other"


def _messages(raw: dict[str, Any], attributes: dict[str, Any]) -> list[Any]:
    """From version 1.37 of the conventions, messages are attributes. Before, they are events."""
    messages = _listed_messages(attributes)
    for event in raw.get("events") or ():
        name, fields = event.get("name", ""), _attributes(event.get("attributes"))
        if name == "gen_ai.choice":
            messages.append({"role": "assistant", "content": _content(fields.get("message"))})
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            content = _content(fields.get("content"))
            messages.append({**fields, "role": name.split(".")[1], "content": content})
        else:
            messages += _listed_messages(fields)
    return messages


def _listed_messages(attributes: dict[str, Any]) -> list[Any]:
    messages = []
    for name in ("gen_ai.input.messages", "gen_ai.output.messages"):
        listed = json_or_text(attributes.get(name) or [])
        if not isinstance(listed, list):
            raise UnknownFormat(f"a span's `{name}` is cut short, or is not a JSON list")
        messages += listed
    return messages


def _content(value: Any) -> Any:
    """An event holds plain text, or a list of blocks as JSON."""
    blocks = json_or_text(value)
    is_blocks = isinstance(blocks, list) and blocks and all(isinstance(b, dict) for b in blocks)
    return blocks if is_blocks else value


def _tool_result(raw: dict[str, Any], attributes: dict[str, Any]) -> ToolResult:
    status = raw.get("status") or {}
    call_id = attributes.get("gen_ai.tool.call.id")
    return ToolResult(
        None if call_id is None else str(call_id),
        str(attributes.get("gen_ai.tool.name", "unknown")),
        attributes.get("gen_ai.tool.call.arguments"),
        text_of(attributes.get("gen_ai.tool.call.result", status.get("message"))),
        flagged=status.get("code") in _ERROR_CODES or "error.type" in attributes,
    )


def _attributes(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(wrapped: dict[str, Any]) -> Any:
    """Unwrap an `AnyValue`, such as {"stringValue": "chat"}."""
    for kind, value in wrapped.items():
        if kind.startswith("array"):
            return [_value(item) for item in value.get("values") or ()]
        return _attributes(value.get("values")) if kind.startswith("kvlist") else value
    return None


def _field(record: dict[str, Any], camel_case: str, snake_case: str) -> Any:
    return record.get(camel_case, record.get(snake_case))


def _outermost(spans: list[Span]) -> list[Span]:
    """The GenAI spans in order of time, less those inside a tool, which the user never hears."""
    by_id = {span.id: span for span in spans}

    def is_inside_a_tool(span: Span) -> bool:
        for _ in by_id:  # Bounded, since damaged parent ids could form a cycle.
            if span.parent not in by_id:
                break
            span = by_id[span.parent]
            if span.kind == "tool":
                return True
        return False

    kept = (span for span in spans if span.kind != "other" and not is_inside_a_tool(span))
    return sorted(kept, key=lambda span: (span.start, span.end))


def _turns(spans: list[Span]) -> list[Turn]:
    tool_spans = [span for span in spans if span.result]
    turns = _turns_with_results(spans)
    if not tool_spans and all(span.kind == "model" for span in spans):
        # Each request may have a trace of its own, and then the answer is in a later one.
        return [turn for turn in turns if turn.answer is not None]
    # A tool's span knows that it failed, even where the message that the model got does not say.
    for result in (result for turn in turns for result in turn.results):
        if span := next((span for span in tool_spans if _is_span_of(span, result)), None):
            tool_spans.remove(span)
            result.flagged |= bool(span.result and span.result.flagged)
    return [*turns, _turn_around(tool_spans, spans)] if tool_spans else turns


def _turns_with_results(spans: list[Span]) -> list[Turn]:
    """Each request repeats the results before it, so the last to hold one has the answer."""
    turns: list[Turn] = []
    seen: set[str] = set()
    # A model's spans come first: an agent's may leave out some of the calls.
    latest_first = spans[::-1]
    for span in sorted(latest_first, key=lambda span: span.kind != "model"):
        if span.turn:
            results = {r.call_id or json.dumps([r.tool, r.text]) for r in span.turn.results}
            if results - seen:
                turns.append(span.turn)
            seen |= results
    return turns[::-1]


def _is_span_of(span: Span, result: ToolResult) -> bool:
    assert span.result
    if span.result.call_id and result.call_id:
        return span.result.call_id == result.call_id
    return span.result.tool == result.tool


def _turn_around(tool_spans: list[Span], spans: list[Span]) -> Turn:
    """For calls that no captured message holds, the answer is the last thing said after them."""
    done = max(span.end for span in tool_spans)
    later = [span for span in spans if span.turn and span.end >= done]
    last = (max(later, key=lambda span: span.end).turn if later else None) or Turn()
    question = next((span.turn.question for span in spans if span.turn and span.turn.question), "")
    results = [span.result for span in tool_spans if span.result]
    return Turn(question, results, last.answer, last.output)
