"""Read a list of messages as turns: what the user asked, what the tools gave, what was answered.

The formats are OpenAI's (Chat Completions and Responses), Anthropic's, LangChain's and
OpenTelemetry's. Bedrock's blocks are read too, since Strands puts them in its spans.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_USER = ("user", "human")
_AGENT = ("assistant", "ai", "model")
_TOOL = ("tool", "function")
_INSTRUCTIONS = ("system", "developer")
_TEXTS = ("text", "input_text", "output_text", "refusal")
_CALLS = (
    *("tool_use", "server_tool_use", "mcp_tool_use"),
    *("tool_call", "function_call", "custom_tool_call"),
)
_RESULTS = ("tool_call_response", "function_call_output", "custom_tool_call_output")
# Through these tools, smolagents and Pydantic AI hand the user an answer.
_ANSWERING_TOOLS = ("final_answer", "final_result")


class UnknownFormat(ValueError):
    """A record is valid JSON, but not a conversation that we can read."""


@dataclass(slots=True)
class ToolResult:
    """One finished call. `flagged` means that the record itself marks it as an error."""

    call_id: str | None
    tool: str
    arguments: Any
    text: str
    flagged: bool = False


@dataclass(slots=True)
class Turn:
    """From one message of the user to the next.

    Attributes:
        answer: The agent's words after its last call, or None if the record stops before them.
        output: The answer as data, if it was given through a tool.
    """

    question: str = ""
    results: list[ToolResult] = field(default_factory=list)
    answer: str | None = None
    output: Any = None


@dataclass(slots=True)
class Conversation:
    place: str
    id: str | None
    turns: list[Turn]


def is_message(value: Any) -> bool:
    if not isinstance(value, dict) or "messages" in value:
        return False
    value = _with_role(value)
    return "role" in value or value.get("type") in ("message", "reasoning", *_CALLS, *_RESULTS)


def read_conversation(place: str, record: Any) -> Conversation:
    if isinstance(record, list):
        return Conversation(place, None, turns_of(record))
    if is_message(record):
        raise UnknownFormat("it is one message; put each conversation's messages in a list")
    request = record.get("request", record) if isinstance(record, dict) else None
    messages = _first(request, "messages", "input") if isinstance(request, dict) else None
    if isinstance(messages, str) and isinstance(_response(record).get("output"), list):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, list):
        raise UnknownFormat("it holds no list of `messages` and no `resourceSpans`")
    name = _first(record, "id", "conversation_id", "session_id", "thread_id")
    turns = turns_of([*messages, *_replies(_response(record))])
    return Conversation(place, None if name is None else str(name), turns)


def turns_of(messages: list[Any]) -> list[Turn]:
    transcript = _Transcript()
    for message in messages:
        transcript.add(message)
    return transcript.turns


def text_of(content: Any) -> str:
    """The text in a string or in a list of text blocks. Other data is written as JSON."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and content and all(map(_is_content_block, content)):
        return "\n".join(text_of(_first(block, "text", "content", "json")) for block in content)
    return json.dumps(content, ensure_ascii=False)


def json_or_text(value: Any) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


class _Transcript:
    def __init__(self) -> None:
        self.turns = [Turn()]
        self._calls: dict[str | None, tuple[str, Any]] = {}

    def add(self, message: Any) -> None:
        if not isinstance(message, dict):
            raise UnknownFormat("one of its messages is not an object")
        message = _with_role(message)
        role = message.get("role")
        if role is None and "type" in message:  # An item of the Responses API
            self._add_block(message)
        elif role in _TOOL and not any(map(_is_result, _blocks(message))):
            self._add_result(message)
        elif role in (*_USER, *_AGENT, *_TOOL):
            self._add_speech(role, message)
        elif role not in _INSTRUCTIONS:
            raise UnknownFormat(f"one of its messages has the role {role!r:.40}")

    def _add_speech(self, role: str, message: dict[str, Any]) -> None:
        said = [text_of(message["refusal"])] if message.get("refusal") else []
        calls = _listed(message.get("tool_calls") or message.get("function_call"))
        last_use = None
        for block in _blocks(message):
            if (text := _spoken(block)) is not None:
                said.append(text)
            elif self._add_block(block):
                last_use, said = block, []  # Words before a call are not yet the answer.
        for call in calls:
            self._add_call(call)
        turn = self.turns[-1]
        if role in _USER and last_use is None:
            self.turns.append(Turn("\n".join(said)))
        elif role in _AGENT and not calls and not _is_call(last_use) and turn.output is None:
            turn.answer = "\n".join(filter(None, [turn.answer, *said]))

    def _add_block(self, block: Any) -> bool:
        """Whether the block is a call or a result. Reasoning and images are neither."""
        if not isinstance(block, dict):
            return False
        if "functionResponse" in block or "function_response" in block:
            raise UnknownFormat("its messages are Gemini's, which are read only from spans")
        if _is_result(block):
            self._add_result(block.get("toolResult", block))
        elif _is_call(block):
            self._add_call(block.get("toolUse", block))
        else:
            return False
        return True

    def _add_call(self, call: Any) -> None:
        function = (call.get("function") or call) if isinstance(call, dict) else None
        if not isinstance(function, dict):
            raise UnknownFormat("one of its tool calls is not an object")
        name, arguments = str(function.get("name")), _first(function, "arguments", "input", "args")
        self._calls[_call_id(call)] = name, arguments
        turn = self.turns[-1]
        turn.answer = turn.output = None
        if name in _ANSWERING_TOOLS:
            turn.answer, turn.output = text_of(arguments), json_or_text(arguments)

    def _add_result(self, result: Any) -> None:
        if not isinstance(result, dict):
            raise UnknownFormat("one of its tool results is not an object")
        call_id = _call_id(result)
        name, arguments = self._calls.get(call_id, (str(result.get("name") or "unknown"), None))
        if name in _ANSWERING_TOOLS:
            return
        flagged = result.get("is_error") is True or result.get("status") in ("error", "failed")
        text = text_of(_first(result, "content", "output", "response", "result", "parts"))
        turn = self.turns[-1]
        turn.results.append(ToolResult(call_id, name, arguments, text, flagged))
        turn.answer = turn.output = None


def _with_role(message: dict[str, Any]) -> dict[str, Any]:
    """LangChain calls the role `type`, and two of its three serialisers nest the fields."""
    fields = _first(message, "kwargs", "data")
    fields = fields if isinstance(fields, dict) else message
    if "role" not in message and fields.get("type") in (*_USER, *_AGENT, *_TOOL, *_INSTRUCTIONS):
        return {**fields, "role": fields["type"]}
    return message


def _response(record: dict[str, Any]) -> dict[str, Any]:
    response = record.get("response")
    return response if isinstance(response, dict) else record


def _replies(response: dict[str, Any]) -> Iterator[Any]:
    """The model's reply, where a log keeps it beside the request."""
    if choices := _listed(response.get("choices")):
        yield choices[0].get("message") if isinstance(choices[0], dict) else choices[0]
    elif isinstance(output := response.get("output"), list):
        yield from output
    elif "role" in response:
        yield response


def _blocks(message: dict[str, Any]) -> list[Any]:
    return _listed(_first(message, "content", "parts"))


def _spoken(block: Any) -> str | None:
    if isinstance(block, dict) and block.get("type", "text" if "text" in block else "") in _TEXTS:
        block = _first(block, "text", "content", "refusal")
    return block if isinstance(block, str) else None


def _is_content_block(block: Any) -> bool:
    """Not a row of data that merely has a `text` or a `type`."""
    if not isinstance(block, dict):
        return False
    return block.get("type") in (*_TEXTS, "image") or list(block) in (["text"], ["json"])


def _is_call(block: Any) -> bool:
    return isinstance(block, dict) and ("toolUse" in block or block.get("type") in _CALLS)


def _is_result(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    kind = str(block.get("type"))
    return "toolResult" in block or kind in _RESULTS or kind.endswith("tool_result")


def _call_id(item: dict[str, Any]) -> str | None:
    found = _first(item, "tool_call_id", "tool_use_id", "toolUseId", "call_id", "id")
    return None if found is None else str(found)


def _first(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
