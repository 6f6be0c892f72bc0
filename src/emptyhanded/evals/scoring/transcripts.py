"""Find an agent's last words in a framework's result, a list of messages or a stream of events.

Only what is known to be the agent's text is taken. An event of an unknown kind is passed over.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from emptyhanded.knowledge.frameworks import RESULTS
from emptyhanded.runtime.packages import lineage
from emptyhanded.runtime.wording import is_empty_text, is_failure_text

# Where data keeps the words for the user, the likeliest first.
ANSWER_KEYS = ("answer", "final_answer", "final_output", "reply", "response", "output")

_AGENT = ("assistant", "model", "ai", "aimessagechunk", "response")
_OTHERS = ("user", "human", "system", "developer", "tool", "function", "request")
_LABEL_KEYS = ("event", "event_kind", "part_kind", "type")
_TEXT_KEYS = ("delta", "content_delta", "text", "token", "content", "data", *ANSWER_KEYS)
_INNER_KEYS = ("data", "delta", "chunk", "part", "result", "output", "message", "response")
_TOOL_EVENT = re.compile(r"tool|function")
_NOT_FOR_THE_USER = re.compile(r"reason|think|thought|intermediate|error|input")
_WHOLE_TEXT = re.compile(r"answer|final|done|complete")
_PIECE_OF_TEXT = re.compile(r"text|token|content|chunk|delta|message|^$")
_SSE_FIELD = re.compile(r"(event|data|id|retry|): ?(.*)")
_MAX_DEPTH = 8


class _Said(NamedTuple):
    """`other` is a tool's call or result, or someone else's message. It ends an answer."""

    kind: Literal["whole", "piece", "other"]
    content: Any = None


def is_transcript(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_speaker(item) or _result_fields(item) for item in value)
    return bool(_result_fields(value) or _speaker(value) or _messages(value))


def is_sse(text: str) -> bool:
    """Whether the text is a stream of server-sent events."""
    if not text.startswith(("data:", "event:", "id:", "retry:", ":")) or "\n" not in text:
        return False
    fields = [_SSE_FIELD.fullmatch(line) for line in text.splitlines() if line]
    return all(fields) and any(field and field[1] == "data" for field in fields)


def last_words(value: Any) -> Any:
    """The text or structured output after the last tool call, or None if there is none."""
    events = list(value) if isinstance(value, list | tuple | Iterator) else [value]
    if all(isinstance(event, str | bytes) for event in events):
        text = _joined(events)
        if not is_sse(text):
            return text
        events = list(_sse_events(text))
    words, is_streaming = None, False
    for kind, content in (said for event in events for said in _read(event, 0)):
        words = f"{words}{content}" if kind == "piece" and is_streaming else content
        is_streaming = kind == "piece"
    if words is None and isinstance(value, Mapping):
        return next((value[key] for key in ANSWER_KEYS if value.get(key)), None)
    return words


def _read(event: Any, depth: int) -> Iterable[_Said]:
    if isinstance(event, str):
        return [_Said("piece", event)] if depth == 0 else []
    if event is None or depth > _MAX_DEPTH:
        return []
    if fields := _result_fields(event):
        return [_Said("whole", _output_of(event, fields))]
    if speaker := _speaker(event):
        return _from_message(event, speaker)
    if messages := _messages(event):
        if structured := _get(event, "structured_response"):
            return [_Said("whole", structured)]
        return _from_messages(messages, depth)
    if isinstance(event, tuple):  # LangGraph puts a mode or metadata beside each event.
        return [said for part in event for said in _read(part, depth + 1)]
    return _from_event(event, depth)


def _from_messages(messages: list[Any], depth: int) -> Iterable[_Said]:
    last = messages[-1]
    if isinstance(last, str):
        return [_Said("whole", last)]
    if isinstance(last, tuple) and len(last) == 2:
        last = {"role": last[0], "content": last[1]}
    elif isinstance(last, Mapping) and last.keys() == {"content"}:
        last = {"role": "assistant", **last}
    return _read(last, depth + 1)


def _from_message(message: Any, speaker: str) -> Iterable[_Said]:
    body = _body(message)
    content = _get(body, "content") or _get(body, "parts") or _get(body, "refusal") or ""
    blocks = content if isinstance(content, list) else [content]
    calls_tool = _get(body, "tool_calls") or _get(body, "tool_call_chunks")
    if speaker in _OTHERS or calls_tool or any(map(_is_tool_block, blocks)):
        return [_Said("other")]
    text = "".join(map(_text_of, blocks))
    if speaker == "aimessagechunk" or _get(message, "partial"):
        return [_Said("piece", text)] if text else []
    return [_Said("whole", _get(body, "parsed") or text)]


def _from_event(event: Any, depth: int) -> Iterable[_Said]:
    label = _label(event)
    if _TOOL_EVENT.search(label) or any(_get(event, key) for key in ("tool", "tool_calls")):
        return [_Said("other")]
    if _NOT_FOR_THE_USER.search(label) or _is_thinking(event):
        return []
    text = next((found for key in _TEXT_KEYS if isinstance(found := _get(event, key), str)), "")
    if is_failure_text(text) or is_empty_text(text) or (not label and _get(event, "name")):
        return [_Said("other")]  # A tool's result, under a name of the application's own.
    if text and _WHOLE_TEXT.search(label):
        return [_Said("whole", text)]
    if text and _PIECE_OF_TEXT.search(label):
        return [_Said("piece", text)]
    inner = [_get(event, key) for key in _INNER_KEYS]
    if isinstance(event, Mapping):  # LangGraph's updates are by node.
        inner += [update for update in event.values() if _messages(update)]
    is_about_text = _PIECE_OF_TEXT.search(label) or label in ("part_start", "part_delta")
    known = (part for part in inner if is_about_text or _holds_transcript(part))
    return [said for part in known for said in _read(part, depth + 1)]


def _holds_transcript(part: Any) -> bool:
    return any(map(is_transcript, [part, *(_get(part, key) for key in _INNER_KEYS)]))


def _result_fields(value: Any) -> tuple[str, ...]:
    return next((RESULTS[kind] for kind in lineage(value) if kind in RESULTS), ())


def _output_of(result: Any, fields: tuple[str, ...]) -> Any:
    outputs = (getattr(result, field, None) for field in fields)
    output = next((each for each in outputs if each is not None), None)
    # Agno puts the error of a run that failed where its answer would be.
    if str(getattr(getattr(result, "status", None), "value", "")).lower() == "error":
        raise RuntimeError(f"the agent's run failed: {output}")
    return output


def _messages(value: Any) -> list[Any]:
    """Those of a graph's state, or of a reply from OpenAI's Chat or Responses API."""
    if isinstance(messages := _get(value, "messages"), list):
        is_state = isinstance(value, Mapping) or any(map(_speaker, messages))
        return messages if is_state else []
    if _get(value, "object") == "response":
        return list(_get(value, "output") or ())
    choices = _get(value, "choices")
    first = choices[0] if isinstance(choices, list) and choices else None
    if delta := _get(first, "delta"):
        return [{"delta": _get(delta, "content"), "tool_calls": _get(delta, "tool_calls")}]
    return [message] if (message := _get(first, "message")) else []


def _body(message: Any) -> Any:
    """An event of Google's ADK holds its message."""
    content = _get(message, "content")
    return content if _get(content, "role") and _get(content, "parts") is not None else message


def _speaker(message: Any) -> str | None:
    """Who wrote it, if it is a message."""
    body = _body(message)
    if not any(_has(body, key) for key in ("content", "parts", "tool_calls")):
        return None
    role = _get(body, "role") or _get(body, "type") or _get(body, "kind")
    name = str(getattr(role, "value", role)).lower()
    return name if name in _AGENT or name in _OTHERS else None


def _is_tool_block(block: Any) -> bool:
    keys = ("function_call", "function_response", "toolUse", "toolResult")
    return bool(_TOOL_EVENT.search(_label(block))) or any(_get(block, key) for key in keys)


def _is_thinking(part: Any) -> bool:
    kind = _get(part, "part_delta_kind") or _label(part)
    return _get(part, "thought") is True or bool(_NOT_FOR_THE_USER.search(kind))


def _text_of(block: Any) -> str:
    if isinstance(block, str):
        return block
    text = _get(block, "text") or _get(block, "content") or _get(block, "refusal")
    return text if isinstance(text, str) and not _is_thinking(block) else ""


def _label(event: Any) -> str:
    labels = (_get(event, key) for key in _LABEL_KEYS)
    return next((label.lower() for label in labels if isinstance(label, str)), "")


def _get(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, Mapping) else getattr(value, key, None)


def _has(value: Any, key: str) -> bool:
    return key in value if isinstance(value, Mapping) else hasattr(value, key)


def _joined(pieces: list[Any]) -> str:
    if all(isinstance(piece, bytes) for piece in pieces):
        lines, text = (glue.join(pieces).decode(errors="replace") for glue in (b"\n", b""))
    else:
        lines, text = "\n".join(pieces), "".join(pieces)
    return lines if not is_sse(text) and is_sse(lines) else text  # As `iter_lines` gives them.


def _sse_events(text: str) -> Iterator[Any]:
    for block in re.split(r"\n\n+", text.replace("\r\n", "\n")):
        fields = [field for line in block.split("\n") if (field := _SSE_FIELD.fullmatch(line))]
        name = next((field[2] for field in fields if field[1] == "event"), "")
        data = "\n".join(field[2] for field in fields if field[1] == "data")
        if data == "[DONE]":
            continue
        try:
            parsed = json.loads(data)
        except (ValueError, RecursionError):
            parsed = data
        if isinstance(parsed, dict):
            yield {"event": name, **parsed} if name not in ("", "message") else parsed
        else:
            yield {"event": name, "data": parsed if isinstance(parsed, str) else data}
